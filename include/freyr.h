/* Freyr: a parallel, deterministic entity-component-system. This header is its reference.
 * docs/concepts.md defines driver, pass, view, phase, sync point and hook, and docs/rules.md says
 * in full when changes take effect.
 *
 * Conventions
 *   - A zero field in a descriptor means "the default". Descriptors and names are copied.
 *   - A call that fails changes nothing, returns an error, NULL, false or 0, sets fr_last_error
 *     and tells the registry's on_error.
 *   - Every id and handle uses 0 for "none". An out-parameter may be NULL.
 *   - Structs and enums only ever grow at the end. Names that end in _ are private.
 *
 * Each function names where it may be called. Anywhere else it fails with FR_ERROR_STATE.
 *   [any]     On any thread, at any time.
 *   [async]   On the driver (the thread that calls fr_registry_update) and in async callbacks.
 *   [driver]  On the driver, systems, iterations and listeners included; not in async callbacks.
 *   [synced]  On the driver, outside iterations and sync points. Runs a sync point first.
 *   [idle]    On the driver, outside frames, iterations and sync points.
 * A type's hooks, and listeners called on other threads, may use only [any] functions.
 *
 * Any call may fail with FR_ERROR_ARGUMENT or FR_ERROR_MEMORY; other failures are listed.
 * A "structural" call is recorded for the next sync point when made in a frame, an iteration, an
 * async callback, an observer or a sync point. Anywhere else it takes effect at once.
 */
#ifndef FREYR_H
#define FREYR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A program written for one version compiles and works with every later one. */
#define FR_VERSION_MAJOR 1
#define FR_VERSION_MINOR 1
#define FR_VERSION_PATCH 0
#define FR_VERSION (FR_VERSION_MAJOR * 10000 + FR_VERSION_MINOR * 100 + FR_VERSION_PATCH)

#ifdef __cplusplus
extern "C++" {
#include <initializer_list>
#include <type_traits>
}
extern "C" {
#endif

/* Each GNU extension in this file has a standard fallback, which FR_PORTABLE forces. */
#if defined(__GNUC__) && !defined(FR_PORTABLE)
#define FR_GNU_ 1
#else
#define FR_GNU_ 0
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility push(default)
#endif

/* [any] The FR_VERSION that the library was built with. A shared library suits only code that was
 * compiled for its minor version: fr_version() / 100 == FR_VERSION / 100. */
uint32_t fr_version(void);

/* ---- Errors ------------------------------------------------------------------------------- */

typedef enum fr_result {
    FR_OK = 0,
    FR_ERROR_ARGUMENT,  /* NULL, NaN, out of range, a malformed descriptor */
    FR_ERROR_STALE,     /* the entity is not alive */
    FR_ERROR_NOT_FOUND, /* no such pipeline, system, service or listener */
    FR_ERROR_EXISTS,    /* that name is taken */
    FR_ERROR_STATE,     /* not allowed at this point, such as an update inside an update */
    FR_ERROR_ACCESS,    /* the query did not declare this access */
    FR_ERROR_LIMIT,
    FR_ERROR_MEMORY,
    FR_ERROR_USER,  /* for your own callbacks to return */
    FR_ERROR_IO,    /* a file could not be read or written */
    FR_ERROR_FORMAT /* a save or scene is malformed, foreign, newer, or cannot be converted */
} fr_result;

/* [any] The enumerator's name, such as "FR_ERROR_STALE". */
const char *fr_result_name(fr_result result);

/* [any] The calling thread's latest failure. The message names the things involved and the
 * remedy, and lasts until the thread's next failure. */
fr_result fr_last_error(void);
const char *fr_last_error_message(void);

/* ---- Types -------------------------------------------------------------------------------- */

/* A component, tag, resource or event type. The same name, size and alignment give the same id
 * anywhere in the process, in any source file, registry or plugin. Ids are dense from 1. Names
 * that begin with "fr." are the library's. A registry holds one layout per name: a call that
 * brings it a second one fails with FR_ERROR_EXISTS. */
typedef uint32_t fr_type;

typedef struct fr_type_info {
    const char *name;
    size_t size; /* 0 for a tag */
    size_t alignment;
} fr_type_info;

/* [any] For types made at run time; C code uses FR_TYPE and FR_TAG. The alignment is a power of
 * two that divides the size. FR_ERROR_LIMIT past 255 bytes of name, 16 MiB of size, an alignment
 * of 4,096 or 65,535 types. */
fr_type fr_type_define(const char *name, size_t size, size_t alignment);
/* [any] False, which is no failure, if there is no such type. */
bool fr_type_get(fr_type type, fr_type_info *info);

/* Writes a struct, its type and its description at once, in a header if you like:
 *     FR_STRUCT(Car, (float, speed), (char, plate, 8), (Wheel, wheels, 4), (fr_entity, driver));
 * A member is its type, its name and up to two array lengths. The type is a built-in number or one
 * of <stdint.h>, fr_entity, a type from one of the next five macros, FR_AS or FR_OMITTED. The two
 * kinds of list take up to 256 items. */
#define FR_STRUCT(T, ...) FR_STRUCT_(T, #T, FR_SPELLING_(T), __VA_ARGS__)
#define FR_STRUCT_NAMED(T, name, ...) FR_STRUCT_(T, name, NULL, __VA_ARGS__)
/* FR_ENUM(Mood, CALM, ANGRY, (AFRAID, 10)); FR_FLAGS(Layers, (LAND, 1), (SEA, 2)); The type of
 * flags is uint32_t. */
#define FR_ENUM(T, ...)                                                                            \
    typedef enum T {                                                                               \
        FR_EACH_(FR_CONSTANT_, T, __VA_ARGS__)                                                     \
    } T;                                                                                           \
    FR_ENUM_(T, #T, false, __VA_ARGS__)
#define FR_FLAGS(T, ...)                                                                           \
    typedef uint32_t T;                                                                            \
    enum {                                                                                         \
        FR_EACH_(FR_FLAG_, T, __VA_ARGS__)                                                         \
    };                                                                                             \
    FR_ENUM_(T, #T, true, __VA_ARGS__)
/* For a struct that is written elsewhere: FR_TYPE_DESCRIBED(Vec, FR_FIELD(Vec, x), ...); */
#define FR_TYPE_DESCRIBED(T, ...) FR_FIELDS_(T, #T, FR_SPELLING_(T), __VA_ARGS__)
/* A member of one type that is described as another: (FR_AS(uint8_t, Mood), mood), or
 * (FR_AS(UnitHandle, fr_entity), target). */
#define FR_AS(type, described) (type, described)
/* A member that is no part of the game's state: (FR_OMITTED(Texture *), texture). */
#define FR_OMITTED(type) (type, fr_omitted_)

/* `FR_TYPE(Position);` follows the typedef of a type that has no description, or gets it from
 * fr_layout_register. In C++, types of one name in different scopes are different layouts of that
 * name, unless FR_TYPE_NAMED gives it. */
#define FR_TYPE(T) FR_TYPE_(T, #T)
#define FR_TYPE_NAMED(T, name) FR_TYPE_NAMED_(T, name)
#define FR_TAG(T) FR_TAG_(T, #T)
/* Defines the type on first use. A load, or a search by name, does so for a name that is otherwise
 * unknown; with a compiler other than GCC or Clang, evaluate FR_ID before those. */
#define FR_ID(T) FR_ID_(T)

typedef struct fr_declaration_ {
    fr_type_info info;
    const char *spelling; /* in C++, a signature that has "T = " and the type's full name */
    const struct fr_field *fields;
    const struct fr_enumerator *enumerators;
    size_t count;
    bool flags;
} fr_declaration_;

/* Both define the type unless `*cached` holds its id already, and access `*cached` atomically. */
fr_type fr_type_cache_(fr_type *cached, const char *name, size_t size, size_t alignment);
fr_type fr_type_declare_(fr_type *cached, const fr_declaration_ *declaration);

/* Each file lists the types that it declares, for as long as its code is loaded. */
typedef struct fr_announcement_ {
    const char *name;
    fr_type (*id)(void);
    bool described;
    struct fr_announcement_ *next, **link;
    bool (*clear_padding)(void *value, size_t size, size_t alignment); /* may be NULL */
} fr_announcement_;

void fr_type_announce_(fr_announcement_ *announcement, bool loaded);

#if FR_GNU_
#define FR_UNUSED_ __attribute__((unused))
#define FR_CACHED_(cached) __atomic_load_n(&(cached), __ATOMIC_ACQUIRE)
#define FR_LOAD_(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#else
#define FR_UNUSED_
#define FR_CACHED_(cached) 0
#define FR_LOAD_(address) (*(address))
#endif

#define FR_ID_(T) fr_id_##T##_()
#define FR_DECLARE_(T, name, size, alignment)                                                      \
    FR_UNUSED_ static inline fr_type fr_id_##T##_(void) {                                          \
        static fr_type fr_cached_;                                                                 \
        const fr_type fr_known_ = FR_CACHED_(fr_cached_);                                          \
        return fr_known_ != 0 ? fr_known_ : fr_type_cache_(&fr_cached_, name, size, alignment);    \
    }                                                                                              \
    struct fr_semicolon_

/* A value of some type. NULL data stands for all zeroes, and is what a tag has. */
typedef struct fr_value {
    fr_type type;
    const void *data;
} fr_value;

/* The last argument is a braced initialiser or an expression of type T. FR_VALUE points to a
 * temporary, so write it in the call that takes it. In an array, use {FR_ID(T), &variable}. */
/* clang-format off */
#define FR_VALUE(T, ...) {FR_ID(T), FR_KEPT_(T, __VA_ARGS__)}
#define FR_ZERO(T) {FR_ID(T), NULL}
/* clang-format on */

/* ---- Registry ----------------------------------------------------------------------------- */

typedef struct fr_registry fr_registry;

/* An index and a generation: once destroyed, a handle never names another entity. */
typedef uint64_t fr_entity;
#define FR_NO_ENTITY FR_CAST_(fr_entity, 0)

/* Called from any of the registry's threads. `allocate` may return NULL. Set both or neither. */
typedef struct fr_allocator {
    void *(*allocate)(void *context, size_t size, size_t alignment);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} fr_allocator;

typedef struct fr_registry_desc {
    uint32_t max_entities;   /* alive at once; default 16,777,216; unused room costs nothing */
    uint32_t thread_count;   /* the caller included; default: the CPUs the process may use,
                              * within its container's quota; always 1 on the web without threads */
    uint32_t chunk_capacity; /* entities per chunk; default: chosen per archetype */
    float max_lag;           /* most seconds that a pipeline may fall behind; default 0.25 */
    bool strict_determinism; /* refuse the calls whose outcome depends on thread timing */
    fr_allocator allocator;
    /* Told of each failure, on the thread that met it. The default prints to stderr, and
     * of a failure that repeats only a count. */
    void (*on_error)(void *context, fr_result result, const char *message);
    void *error_context;
    bool checked; /* for development: slow, and tells on_error of the mistakes in fr_check */
} fr_registry_desc;

/* [any] NULL desc: all defaults. FR_ERROR_LIMIT past 2^30 entities or 256 threads, or if a thread
 * cannot be started. */
fr_registry *fr_registry_create(const fr_registry_desc *desc);
/* [idle] Finishes passes, discards what is recorded or posted, then destroys the systems, the
 * entities and the services. Not from one of its own callbacks. NULL does nothing. */
void fr_registry_destroy(fr_registry *registry);

/* [idle] Runs one frame. Returns the first failure of the frame's own steps or of an async
 * callback. Not from one of its own callbacks. */
fr_result fr_registry_update(fr_registry *registry, float dt);

/* [synced] A sync point, now: finishes async work, applies recorded changes, delivers posted
 * events. Returns the first failure among them, or FR_ERROR_LIMIT if they never run dry. */
fr_result fr_registry_execute_tasks(fr_registry *registry);

/* [driver] Only finishes async work, and returns its first failure. What it recorded stays
 * recorded. */
fr_result fr_registry_wait(fr_registry *registry);

/* [idle] Constructs the systems that are still waiting for it. Each update begins with this.
 * FR_ERROR_NOT_FOUND for a missing dependency, FR_ERROR_STATE for a cycle, or what an `init`
 * returned; the systems in that chain are unregistered and the others built. */
fr_result fr_registry_build(fr_registry *registry);

/* [any] Says that an exception or a longjmp has ended the callbacks that this thread was in. Until
 * then it seems to be in them still. Never call it from one. FR_ERROR_STATE if they left a change,
 * an `init` or a pass half done: the registry can then only be destroyed. */
fr_result fr_registry_recover(fr_registry *registry);

/* [any] How many threads run async callbacks, the driver included. */
uint32_t fr_registry_thread_count(const fr_registry *registry);

typedef struct fr_memory_info {
    size_t total_bytes;  /* all that the registry has allocated, snapshots aside */
    size_t chunk_bytes;  /* of that, component storage */
    size_t row_bytes;    /* of the component storage, what entities occupy */
    size_t entity_bytes; /* entity records and the free list */
    size_t archetypes;   /* empty ones included */
    size_t store_bytes;  /* sparse values, the hierarchy, names, resources, change ticks and logs */
} fr_memory_info;

/* [driver] Says where the memory is. */
fr_result fr_registry_memory(const fr_registry *registry, fr_memory_info *info);
/* [idle] Gives back spare chunks, empty archetypes and idle buffers. The world stays the same.
 * A removal log keeps its room while an array from fr_component_removed still lasts. */
fr_result fr_registry_trim(fr_registry *registry);

/* ---- Components --------------------------------------------------------------------------- */

/* Plain data needs no registration. A component that owns something registers before first use.
 * A successful add or create takes over the value it is given; a spawn copies it. Without `move`,
 * values move by memcpy. Without `construct`, all zeroes must be a valid value, and is never
 * copied. */
typedef struct fr_component_desc {
    fr_type type;
    fr_result (*copy)(void *context, void *to, const void *from); /* `to` is uninitialised */
    void (*destroy)(void *context, void *value);                  /* exactly once for each value */
    void *context;
    /* Keeps the type out of the archetypes. Adding or removing it then moves no row, and a value
     * stays at one address until it is removed, or a restore or load replaces it. It has no column:
     * use FR_ROW. It changes row order, so peers must agree on it. */
    bool sparse;
    /* The type belongs to this process, and is sparse. It is in no hash, comparison, snapshot, save
     * or clone. A restore leaves it on the entities that survive; a replacing load destroys it on
     * all. As a resource it survives both. It is settled when `sparse` is. */
    bool local;
    /* These two cannot fail, call nothing in the registry, and may run on any thread. With either,
     * a post takes its event over as an add does, and it is destroyed after its delivery.
     *
     * `construct` makes the value that NULL data stands for. All zeroes is then no special value.
     * `move` gives a value a new address: `to` is uninitialised, and `from` is not used again, nor
     * destroyed. A value that is taken over is moved from, so it is not one in the registry. */
    void (*construct)(void *context, void *value);
    void (*move)(void *context, void *to, void *from);
} fr_component_desc;

/* [driver] Registering a type again replaces its hooks, as a reloaded plugin must. Giving a type
 * its first hooks while values of it exist is FR_ERROR_STATE, as is adding or dropping `construct`
 * or `move` then. So is changing `sparse` once an entity has had the type, or a query has named it.
 */
fr_result fr_component_register(fr_registry *registry, const fr_component_desc *desc);
/* [idle] Takes the type off every entity, removes its resource, and forgets its hooks, its
 * description and its name. */
fr_result fr_component_unregister(fr_registry *registry, fr_type type);

/* ---- Views -------------------------------------------------------------------------------- */

/* Consecutive rows of one chunk: what a callback works on. Never empty. */
typedef struct fr_view {
    fr_registry *registry;
    const fr_entity *entities;
    uint32_t count;
    uint32_t thread; /* below fr_registry_thread_count; for per-thread scratch space */
    size_t offset;   /* rows that come before this view in the whole iteration */
    float dt;        /* what the calling system was given; 0 outside a frame */
    uint64_t private_[9];
} fr_view;

typedef void (*fr_view_fn)(const fr_view *view, void *context);

/* The context of a callback that may run later: a copy made now (64-byte aligned, and shared by
 * all the views), or a pointer that stays valid until the next sync point. */
typedef struct fr_context {
    void *data;
    size_t copy_size;
} fr_context;

#define FR_COPY(variable) FR_CONTEXT_(FR_ADDRESS_(variable), sizeof(variable))
#define FR_BORROW(pointer) FR_CONTEXT_(pointer, 0)
#define FR_NO_CONTEXT FR_CONTEXT_(NULL, 0)

/* [async] An array of view->count values, or NULL for a tag or an absent optional component.
 * FR_ERROR_ACCESS for a sparse type, and unless the query reads the type or, for _mut, writes it.
 * _mut marks the view's values as changed. */
const void *fr_view_column(const fr_view *view, fr_type type);
void *fr_view_column_mut(const fr_view *view, fr_type type);
/* [async] Whether the view's entities have the type, declared or not. For a sparse type it is
 * FR_ERROR_ACCESS unless the query's terms settle the answer. */
bool fr_view_has(const fr_view *view, fr_type type);
/* [async] One row's value of a declared type, sparse or not; NULL for a tag or if the entity lacks
 * it. Fails as a column does if it is not declared, and for a row past the count. _mut marks that
 * row alone. */
const void *fr_view_value(const fr_view *view, fr_type type, uint32_t row);
void *fr_view_value_mut(const fr_view *view, fr_type type, uint32_t row);

#define FR_COLUMN(view, T) FR_CAST_(const T *, fr_view_column(view, FR_ID(T)))
#define FR_COLUMN_MUT(view, T) FR_CAST_(T *, fr_view_column_mut(view, FR_ID(T)))
#define FR_ROW(view, T, row) FR_CAST_(const T *, fr_view_value(view, FR_ID(T), row))
#define FR_ROW_MUT(view, T, row) FR_CAST_(T *, fr_view_value_mut(view, FR_ID(T), row))

/* ---- Entities ----------------------------------------------------------------------------- */

/* [async] Structural. Returns the handle at once, even where the components have to wait for a
 * sync point. FR_ERROR_LIMIT past max_entities or 1,024 components. In an async callback the
 * handle depends on timing, so strict_determinism makes that FR_ERROR_STATE. */
fr_entity fr_entity_create(fr_registry *registry, const fr_value *values, size_t value_count);
/* [driver] Structural. fr_entity_create under a given handle, such as a server's. FR_ERROR_STALE if
 * its index has had that generation and lost it, or a later one; otherwise FR_ERROR_EXISTS while an
 * entity has the index. FR_ERROR_LIMIT for an index past max_entities. */
fr_result fr_entity_create_as(fr_registry *registry, fr_entity entity, const fr_value *values,
                              size_t value_count);
/* [async] Structural. Destroys the entity and its descendants. FR_ERROR_STALE if it is dead. */
fr_result fr_entity_destroy(fr_registry *registry, fr_entity entity);
/* [async] True from its creation until its destruction is applied. */
bool fr_entity_alive(const fr_registry *registry, fr_entity entity);
/* [driver] Whether the driver has asked to destroy it since the last sync point. */
bool fr_entity_dying(const fr_registry *registry, fr_entity entity);
/* [async] Recorded changes count once applied. */
size_t fr_entity_count(const fr_registry *registry);
/* [any] Small, and unique among the living. */
uint32_t fr_entity_index(fr_entity entity);

/* [async] Structural. Adds the components in one move, replacing the values of those the entity
 * already has. FR_ERROR_STALE if it is dead, FR_ERROR_LIMIT past 1,024 components. */
fr_result fr_entity_add(fr_registry *registry, fr_entity entity, const fr_value *values,
                        size_t value_count);
/* [async] Structural. Removing a component that is not there succeeds. FR_ERROR_STALE if the
 * entity is dead. */
fr_result fr_entity_remove(fr_registry *registry, fr_entity entity, fr_type type);

/* [any] Wraps a handle for one call of add, remove, destroy, set_parent, set_enabled, set_name or
 * fr_prefab_make. If the entity is dead, that call then succeeds and does nothing, but destroys the
 * values it was given. To any other call it is a dead handle, so do not store it.
 *     FR_ADD(r, fr_entity_if_alive(target), Burning, {3}) */
fr_entity fr_entity_if_alive(fr_entity entity);

/* [async] A dead entity or a missing component gives false or NULL, and is not a failure. A tag
 * has no value to get. The pointer lasts until the next sync point, immediate change, or queuing
 * of a pass that uses the type. In an async callback, a get of a type not declared with
 * FR_LOOKUP, and any get_mut, is FR_ERROR_ACCESS. get_mut marks the value as changed. */
bool fr_entity_has(const fr_registry *registry, fr_entity entity, fr_type type);
const void *fr_entity_get(fr_registry *registry, fr_entity entity, fr_type type);
void *fr_entity_get_mut(fr_registry *registry, fr_entity entity, fr_type type);

/* [async] fr_entity_get for each entity, faster as the memory is fetched ahead. Fills in a pointer
 * or NULL for each, and returns how many are not NULL. A few hundred at a time stay in the cache.
 */
size_t fr_entity_get_many(fr_registry *registry, const fr_entity *entities, size_t count,
                          fr_type type, const void **values);

/* Gets of one type, whose access is checked once. Make it in the callback that uses it. */
typedef struct fr_lookup {
    fr_registry *registry;
    fr_type type;
    const uint64_t *step_;
    uint64_t checked_step_;
    uint32_t record_count_;
    uint32_t block_count_;
    const uint64_t *records_;
    char *const *columns_;
    size_t size_;
} fr_lookup;

/* [async] Fails as fr_entity_get does. On the driver it first finishes the passes. */
fr_lookup fr_lookup_of(fr_registry *registry, fr_type type);

/* [async] fr_entity_get, inline. Used anywhere but where it was made, it checks each get in full.
 */
static inline const void *fr_lookup_get(const fr_lookup *lookup, fr_entity entity);

/* Many entities of one archetype. They get their handles when the spawn is applied. */
typedef struct fr_spawn_desc {
    size_t count;
    const fr_value *values; /* what each entity starts with */
    size_t value_count;
    fr_view_fn init; /* optional: a sequential iteration over the new rows, all writable */
    fr_context context;
} fr_spawn_desc;

/* [async] Structural, and deterministic anywhere. FR_ERROR_LIMIT past max_entities, or what a
 * `copy` hook returned. A non-zero value with `destroy` but no `copy` is FR_ERROR_ARGUMENT. */
fr_result fr_entity_spawn(fr_registry *registry, const fr_spawn_desc *desc);

/* FR_CREATE(r, FR_VALUE(Position, {1, 2}), FR_ZERO(Velocity), FR_ZERO(Enemy)) */
#define FR_CREATE(registry, ...) fr_entity_create(registry, FR_LIST_(fr_value, __VA_ARGS__))
#define FR_SPAWN(registry, count, ...)                                                             \
    fr_entity_spawn(registry, FR_DESC_(fr_spawn_desc, FR_COUNT_(count),                            \
                                       FR_LIST_(fr_value, __VA_ARGS__), NULL, {NULL, 0}))
#define FR_ADD(registry, entity, T, ...)                                                           \
    fr_entity_add(registry, entity, FR_LIST_(fr_value, FR_VALUE(T, __VA_ARGS__)))
#define FR_ADD_TAG(registry, entity, T)                                                            \
    fr_entity_add(registry, entity, FR_LIST_(fr_value, FR_ZERO(T)))
#define FR_REMOVE(registry, entity, T) fr_entity_remove(registry, entity, FR_ID(T))
#define FR_HAS(registry, entity, T) fr_entity_has(registry, entity, FR_ID(T))
#define FR_GET(registry, entity, T) FR_CAST_(const T *, fr_entity_get(registry, entity, FR_ID(T)))
#define FR_GET_MUT(registry, entity, T) FR_CAST_(T *, fr_entity_get_mut(registry, entity, FR_ID(T)))

/* Queries skip entities that have one of these tags, unless a term names the tag. To disable an
 * entity: FR_ADD_TAG(r, e, fr_disabled). To match both kinds: FR_READ_OPTIONAL(fr_disabled). */
FR_DECLARE_(fr_disabled, "fr.Disabled", 0, 1);
FR_DECLARE_(fr_prefab, "fr.Prefab", 0, 1);

/* ---- Resources ---------------------------------------------------------------------------- */

/* [async] Structural. Sets the registry's one value of this type, which is not a tag. Takes over
 * the value, as an add does. */
fr_result fr_resource_set(fr_registry *registry, fr_type type, const void *value);
/* [async] Structural. Removing a resource that is not there succeeds. */
fr_result fr_resource_remove(fr_registry *registry, fr_type type);
/* [async] NULL, which is no failure, if it is not set. The pointer lasts as a component's does.
 * FR_ERROR_ACCESS in an async callback whose query does not declare that use of the resource. */
const void *fr_resource_get(fr_registry *registry, fr_type type);
void *fr_resource_get_mut(fr_registry *registry, fr_type type);
/* [driver] Whether it was set, removed or got for writing since the calling system last asked. As
 * with FR_CHANGED, the first answer is true. */
bool fr_resource_changed(fr_registry *registry, fr_type type);

#define FR_SET_RESOURCE(registry, T, ...)                                                          \
    fr_resource_set(registry, FR_ID(T), FR_PTR_(T, __VA_ARGS__))
#define FR_RESOURCE(registry, T) FR_CAST_(const T *, fr_resource_get(registry, FR_ID(T)))
#define FR_RESOURCE_MUT(registry, T) FR_CAST_(T *, fr_resource_get_mut(registry, FR_ID(T)))

/* ---- Queries ------------------------------------------------------------------------------ */

typedef struct fr_query fr_query;

typedef enum fr_term_kind {
    FR_TERM_READ = 1,
    FR_TERM_WRITE,
    FR_TERM_READ_OPTIONAL,
    FR_TERM_WRITE_OPTIONAL,
    FR_TERM_WITH,          /* must have it; no access */
    FR_TERM_WITHOUT,       /* must not have it */
    FR_TERM_LOOKUP,        /* no filter: an async callback may read it on any entity */
    FR_TERM_ANY,           /* starts a group of which it must have one; may read it */
    FR_TERM_OR,            /* the next member of the group just before it; may read it */
    FR_TERM_CHANGED,       /* reads it; only rows where it was added, replaced or written */
    FR_TERM_ADDED,         /* reads it; only rows where it was added */
    FR_TERM_READ_RESOURCE, /* no filter: an async callback may read the resource */
    FR_TERM_WRITE_RESOURCE /* ... or write it; the pass then runs its views in order */
} fr_term_kind;

/* A type may be named once by the first six kinds, and once more by each of: LOOKUP; ANY or OR;
 * CHANGED or ADDED; a resource kind.
 *
 * CHANGED and ADDED are exact to the entity. They pass the rows for which any one of them holds
 * since the calling system last ran this query (code outside systems is one more reader); a first
 * run passes every row. A reader does not see what it wrote through the query's own columns.
 * view->offset counts the skipped rows too. */
typedef struct fr_term {
    fr_type type;
    fr_term_kind kind;
} fr_term;

/* clang-format off */
#define FR_READ(T) {FR_ID(T), FR_TERM_READ}
#define FR_WRITE(T) {FR_ID(T), FR_TERM_WRITE}
#define FR_READ_OPTIONAL(T) {FR_ID(T), FR_TERM_READ_OPTIONAL}
#define FR_WRITE_OPTIONAL(T) {FR_ID(T), FR_TERM_WRITE_OPTIONAL}
#define FR_WITH(T) {FR_ID(T), FR_TERM_WITH}
#define FR_WITHOUT(T) {FR_ID(T), FR_TERM_WITHOUT}
#define FR_LOOKUP(T) {FR_ID(T), FR_TERM_LOOKUP}
#define FR_ANY(T) {FR_ID(T), FR_TERM_ANY} /* FR_ANY(Cat), FR_OR(Dog), FR_OR(Fox) */
#define FR_OR(T) {FR_ID(T), FR_TERM_OR}
#define FR_CHANGED(T) {FR_ID(T), FR_TERM_CHANGED}
#define FR_ADDED(T) {FR_ID(T), FR_TERM_ADDED}
#define FR_READ_RESOURCE(T) {FR_ID(T), FR_TERM_READ_RESOURCE}
#define FR_WRITE_RESOURCE(T) {FR_ID(T), FR_TERM_WRITE_RESOURCE}
/* clang-format on */

#define FR_MAX_TERMS 32

typedef struct fr_query_desc {
    const char *name;            /* tells readers apart, and is in messages; may be NULL */
    fr_term terms[FR_MAX_TERMS]; /* at least one READ, WRITE, WITH, ANY, CHANGED or ADDED */
    uint32_t batch_size;         /* most rows in one async view; lower it for heavy callbacks */
} fr_query_desc;

/* [driver] Equal descriptors give the same query, so a system may ask each frame or keep the
 * pointer. It stays up to date as archetypes appear, and lasts as long as the registry unless
 * every get of it is released. */
fr_query *fr_query_get(fr_registry *registry, const fr_query_desc *desc);
/* [driver] For tools that make queries as they go. Undoes one fr_query_get, whose pointer you may
 * not use again. Passes and loops that have begun run to their end. NULL does nothing. */
fr_result fr_query_release(fr_query *query);

/* FR_QUERY(r, FR_WRITE(Position), FR_READ(Velocity), FR_WITHOUT(Frozen)) */
#define FR_QUERY(registry, ...)                                                                    \
    fr_query_get(registry, FR_DESC_(fr_query_desc, NULL, {__VA_ARGS__}, FR_FEW_TERMS_(__VA_ARGS__)))

/* [async] Runs now, on the calling thread. May nest. Outside a frame, the outermost iteration
 * that recorded a change ends with a sync point and returns its result. In an async callback it
 * is FR_ERROR_ACCESS unless it only reads types that the pass declared with FR_LOOKUP, and has no
 * CHANGED or ADDED term. */
fr_result fr_query_each(fr_query *query, fr_view_fn fn, void *context);

/* [driver] Queues a pass for the thread pool. FR_ERROR_STATE inside an iteration or an observer;
 * FR_ERROR_ACCESS if the query both writes a type and looks it up. */
fr_result fr_query_each_async(fr_query *query, fr_view_fn fn, fr_context context);

/* [async] fr_query_each as a loop: for (fr_view v = fr_query_begin(q); fr_query_next(&v);) {...}
 * Call fr_query_end when leaving early; after the loop has run out it does nothing. A loop left
 * open is closed, with FR_ERROR_STATE, when the callback that opened it returns. If
 * fr_query_begin fails, the loop is empty. */
fr_view fr_query_begin(fr_query *query);
bool fr_query_next(fr_view *view);
void fr_query_end(fr_view *view);

/* [async] fr_query_each and fr_query_begin for those of `entities` that match, in that order; dead
 * ones are passed over. view->offset is the view's place in the list, which must last until the
 * iteration ends. CHANGED and ADDED terms apply without using the changes up. */
fr_result fr_query_each_of(fr_query *query, const fr_entity *entities, size_t count, fr_view_fn fn,
                           void *context);
fr_view fr_query_begin_of(fr_query *query, const fr_entity *entities, size_t count);
/* [driver] The same as a pass, which fails as fr_query_each_async does. It copies the list.
 * FR_ERROR_ARGUMENT if that has a living entity twice. */
fr_result fr_query_each_of_async(fr_query *query, const fr_entity *entities, size_t count,
                                 fr_view_fn fn, fr_context context);

/* [async] These four and fr_query_destroy_all apply CHANGED and ADDED terms without using the
 * changes up; with such a term they are FR_ERROR_ACCESS in an async callback. */
size_t fr_query_count(const fr_query *query);
fr_entity fr_query_first(const fr_query *query);
fr_entity fr_query_unique(const fr_query *query); /* FR_NO_ENTITY unless exactly one matches */
/* Copies up to `capacity` handles out, in iteration order, and returns how many match in all. */
size_t fr_query_entities(const fr_query *query, fr_entity *entities, size_t capacity);
/* [async] Whether fr_query_entities would list it, and fails as that does. It takes the same time
 * however many match. */
bool fr_query_matches(const fr_query *query, fr_entity entity);
/* [async] Structural. fr_entity_destroy of every entity that matches now, or of none. */
fr_result fr_query_destroy_all(fr_query *query);

/* Each view is folded, as an async callback, into a partial result of its own that starts as a
 * copy of `identity`. The driver then combines the partials into the total, in view order. */
typedef struct fr_reduce_desc {
    size_t size;          /* of a partial; they are 64-byte aligned */
    const void *identity; /* default: zeroes */
    void (*fold)(const fr_view *view, void *partial, void *context);
    void (*combine)(void *total, const void *partial, void *context);
    void *context;
} fr_reduce_desc;

/* [driver] Runs a pass and waits for it; `total` is the same, bit for bit, at any thread count.
 * Fails as fr_query_each_async does, or with the first failure in `fold`. */
fr_result fr_query_reduce(fr_query *query, const fr_reduce_desc *desc, void *total);

/* ---- Other work for the thread pool ------------------------------------------------------- */

/* [driver] Runs `fn` over pieces of [0, count), each at most `batch_size` long (0: a default), and
 * returns when all are done, with the first failure among them. `fn` is an async callback with no
 * declared components. */
typedef void (*fr_range_fn)(size_t begin, size_t end, uint32_t thread, void *context);
fr_result fr_parallel_for(fr_registry *registry, size_t count, size_t batch_size, fr_range_fn fn,
                          void *context);

/* ---- Removals and observers --------------------------------------------------------------- */

/* [driver] The entities that lost the type, by removal or destruction, since the calling system
 * last asked, oldest first. Its first call starts the log and gives none, so make it in `init`.
 * The array lasts until the next sync point or immediate change. */
fr_result fr_component_removed(fr_registry *registry, fr_type type, const fr_entity **entities,
                               size_t *count);
/* [driver] Closes the calling system's log of that type, if it has one, and ends its array. */
fr_result fr_component_removed_end(fr_registry *registry, fr_type type);

typedef struct fr_observer {
    uint64_t value;
} fr_observer;

typedef struct fr_change {
    fr_entity entity;
    fr_type type;
    const void *value;    /* the new value, or the one about to be removed; NULL for a tag */
    const void *previous; /* the replaced value; otherwise NULL */
} fr_change;

typedef void (*fr_change_fn)(fr_registry *registry, const fr_change *change, void *context);

/* Observers run on the driver as each change is applied, under the rules of an iteration: type by
 * type, and a type's in the order they were registered. Writes in place, restores, loads that
 * replace the world and fr_registry_destroy call none. */
typedef struct fr_observer_desc {
    fr_type type;
    fr_change_fn on_add;     /* after the add, create, spawn (and its `init`) or clone */
    fr_change_fn on_replace; /* after an add of a type that the entity had */
    fr_change_fn on_remove;  /* before the remove or destroy */
    void *context;
} fr_observer_desc;

/* [driver] One registered by a system or service ends with it, as a subscription does. */
fr_result fr_observer_register(fr_registry *registry, const fr_observer_desc *desc,
                               fr_observer *observer);
/* [driver] FR_ERROR_NOT_FOUND, without a call of on_error, if it is not registered. */
fr_result fr_observer_unregister(fr_registry *registry, fr_observer observer);

/* ---- Monitors ----------------------------------------------------------------------------- */

typedef struct fr_monitor {
    uint64_t value;
} fr_monitor;

typedef void (*fr_monitor_fn)(fr_registry *registry, fr_entity entity, void *context);

/* Keeps something outside the world, such as physics bodies, in step with what a query matches.
 * Enters and leaves pair up whatever the cause, restores and loads included. The callbacks run on
 * the driver, under the rules of an iteration. They may change only local types, and that takes
 * effect at once. Any other change, a post, or a change filter is FR_ERROR_STATE there. */
typedef struct fr_monitor_desc {
    fr_query *query;        /* with no change filter and no local type */
    fr_monitor_fn on_enter; /* after the observers of the change */
    fr_monitor_fn on_leave; /* while the values can still be read */
    void *context;
} fr_monitor_desc;

/* [driver] All that matches now enters. One registered by a system or service ends with it, before
 * its `destroy`. FR_ERROR_STATE inside an iteration or an observer. */
fr_result fr_monitor_register(fr_registry *registry, const fr_monitor_desc *desc,
                              fr_monitor *monitor);
/* [driver] All that has entered leaves. FR_ERROR_NOT_FOUND, without a call of on_error, if it is
 * not registered; FR_ERROR_STATE inside an iteration or an observer. */
fr_result fr_monitor_unregister(fr_registry *registry, fr_monitor monitor);

/* ---- Hierarchy, clones and prefabs -------------------------------------------------------- */

/* [async] Structural. Makes `child` the last child of `parent`, or a root if that is
 * FR_NO_ENTITY. FR_ERROR_STALE if either is dead. A link that would close a cycle is
 * FR_ERROR_ARGUMENT, from the sync point if it was recorded. What observers attach to a tree that
 * is being destroyed goes with it. */
fr_result fr_entity_set_parent(fr_registry *registry, fr_entity child, fr_entity parent);

/* Every child has this sparse type, for queries, gets, observers and removal logs. Among the values
 * of a create, spawn, clone or instance, it attaches the new entities before observers see them, or
 * is FR_ERROR_STALE. To add, remove, write or register it is FR_ERROR_ARGUMENT. fr_entity_types
 * leaves it out. */
typedef struct fr_parent {
    fr_entity entity;
} fr_parent;

/* [async] FR_NO_ENTITY, which is no failure, if there is none or the entity is dead. */
fr_entity fr_entity_parent(const fr_registry *registry, fr_entity entity);
fr_entity fr_entity_first_child(const fr_registry *registry, fr_entity entity);
fr_entity fr_entity_next_sibling(const fr_registry *registry, fr_entity entity);

/* [async] Structural. Removes or adds fr_disabled on `root` and its present descendants, all or
 * none. FR_ERROR_STALE if it is dead. */
fr_result fr_entity_set_enabled(fr_registry *registry, fr_entity root, bool enabled);

/* An async callback with no declared components. `parent_world` is NULL unless the entity has a
 * parent that has both types. */
typedef void (*fr_propagate_fn)(void *world, const void *local, const void *parent_world,
                                void *context);

typedef struct fr_propagate_desc {
    fr_type local;
    fr_type world;
    fr_propagate_fn fn;
    void *context;
} fr_propagate_desc;

/* [driver] Computes `world` for the entities that have both types, parents first, in parallel, and
 * returns when done. It recomputes an entity only if its `local`, or an ancestor's, has changed
 * since the last call with these two types, if it has a new parent, or if `fn` is another function.
 * Disabled entities and prefabs take part.
 * FR_ERROR_STATE inside an iteration or an observer. */
fr_result fr_hierarchy_propagate(fr_registry *registry, const fr_propagate_desc *desc);

/* [async] Structural, and fails as fr_entity_create and fr_entity_spawn do, or with
 * FR_ERROR_STALE. Copies `source` and its descendants, as they are when the change is applied,
 * through their `copy` hooks; the copy is a root. Described handles that point into the subtree
 * point into the copy. `values` are then added to the copy's root, and taken over. */
fr_entity fr_entity_clone(fr_registry *registry, fr_entity source, const fr_value *values,
                          size_t value_count);

/* [async] Structural. Tags `root` and its present descendants fr_prefab, so that queries skip
 * them. FR_ERROR_STALE if it is dead. */
fr_result fr_prefab_make(fr_registry *registry, fr_entity root);
/* [async] fr_entity_clone, but the copies are not tagged fr_prefab. */
fr_entity fr_prefab_instantiate(fr_registry *registry, fr_entity prefab, const fr_value *values,
                                size_t value_count);
/* [async] Structural, and deterministic anywhere. desc->count instances, all or none: the values
 * are copied over each root's, and `init` iterates over the roots. */
fr_result fr_prefab_spawn(fr_registry *registry, fr_entity prefab, const fr_spawn_desc *desc);

/* FR_INSTANTIATE(r, turret, FR_VALUE(Position, {4, 2})) */
#define FR_INSTANTIATE(registry, prefab, ...)                                                      \
    fr_prefab_instantiate(registry, prefab, FR_LIST_(fr_value, __VA_ARGS__))

/* ---- Names and paths ---------------------------------------------------------------------- */

/* [async] Structural. A name is UTF-8 without '/', and need not be unique. NULL or "" takes it
 * away. FR_ERROR_STALE if the entity is dead, FR_ERROR_LIMIT past 255 bytes. Copies of a subtree
 * keep the names of all but its root. */
fr_result fr_entity_set_name(fr_registry *registry, fr_entity entity, const char *name);
/* [async] NULL, which is no failure, if it has none or is dead. The text lasts until the next sync
 * point or immediate change. */
const char *fr_entity_name(const fr_registry *registry, fr_entity entity);
/* [async] Prints its path as snprintf does, and returns the whole length: "bertha/left". The path
 * starts at the root, or at the nearest entity without a name, as its handle: "#7.1/left". It is
 * empty for a dead entity. */
size_t fr_entity_path(const fr_registry *registry, fr_entity entity, char *text, size_t capacity);
/* [async] Follows a path from the children of `parent`, or from the roots if that is FR_NO_ENTITY.
 * Where siblings share a name it takes the lowest entity index. FR_NO_ENTITY, which is no failure,
 * if there is none or `parent` is dead. */
fr_entity fr_entity_find(const fr_registry *registry, fr_entity parent, const char *path);

/* ---- Services ----------------------------------------------------------------------------- */

/* Before `init` runs, the pointer at `offset` in the state is set to that service or system. */
typedef struct fr_injection {
    const char *name;
    size_t offset;
} fr_injection;

/* Compiles only for a pointer field. */
/* clang-format off */
#define FR_INJECT(State, field, name)                                                              \
    {name, offsetof(State, field) + FR_NEEDS_POINTER_(FR_MEMBER_(State, field))}
/* clang-format on */
#define FR_MAX_INJECTIONS 16

/* A singleton: an `instance` that stays yours, or state that is constructed when first needed. */
typedef struct fr_service_desc {
    const char *name;
    void *instance;
    size_t state_size;
    const void *initial_state; /* copied at registration; default: zeroes */
    fr_injection inject[FR_MAX_INJECTIONS];
    fr_result (*init)(fr_registry *registry, void *self);
    void (*destroy)(fr_registry *registry, void *self); /* only after a successful init */
} fr_service_desc;

/* [driver] FR_ERROR_EXISTS if a service or system has the name. */
fr_result fr_service_register(fr_registry *registry, const fr_service_desc *desc);
/* [driver] FR_ERROR_NOT_FOUND; FR_ERROR_STATE while something constructed has it injected. */
fr_result fr_service_unregister(fr_registry *registry, const char *name);
/* [driver] The service, or a system's state, constructed if need be. FR_ERROR_NOT_FOUND, or fails
 * as fr_registry_build does. */
void *fr_service_get(fr_registry *registry, const char *name);

/* ---- Systems and pipelines ---------------------------------------------------------------- */

typedef struct fr_system_id {
    uint32_t value; /* dense from 1, and the same for the same name throughout the process */
} fr_system_id;

typedef struct fr_pipeline_id {
    uint32_t value; /* stable, and never reused by its registry */
} fr_pipeline_id;

/* A system is a service with phase functions. Every function is optional. */
typedef struct fr_system_vtable {
    const char *name;
    size_t state_size;
    const void *initial_state;
    fr_injection inject[FR_MAX_INJECTIONS];
    fr_result (*init)(fr_registry *registry, void *self);
    void (*destroy)(fr_registry *registry, void *self);
    void (*pre_update)(fr_registry *registry, void *self, float dt);
    void (*update)(fr_registry *registry, void *self, float dt);
    void (*post_update)(fr_registry *registry, void *self, float dt);
    void (*reload)(fr_registry *registry, void *self); /* see fr_system_replace */
} fr_system_vtable;

#define FR_MAX_LISTED_SYSTEMS 256

typedef struct fr_pipeline_desc {
    const char *name; /* default: "Pipeline <id>" */
    float rate;       /* in Hz; 0 or less: every frame */
    bool catch_up;    /* run as often in a frame as the rate asks, instead of once at most */
    /* In running order. One that is already registered is shared. fr_system_register adds more. */
    const fr_system_vtable *systems[FR_MAX_LISTED_SYSTEMS];
    /* What its systems have yet to read is part of the world, in snapshots and saves: changes,
     * additions, removals, and what they would propagate. So are its rate, and whether it and they
     * are enabled. Systems of other pipelines present the world. Listing one in both is
     * FR_ERROR_ARGUMENT. */
    bool simulation;
} fr_pipeline_desc;

/* Its pointers last until the next edit of a pipeline or system. */
typedef struct fr_pipeline_info {
    const char *name;
    float rate;
    float interval; /* seconds; 0 for every frame */
    float alpha;    /* accumulated time over interval, 0 to 1, for render interpolation */
    bool catch_up;
    bool enabled;
    const fr_system_id *systems;
    size_t system_count;
    bool simulation;
} fr_pipeline_info;

/* An `index` is the position that the item ends up at. Past the end means last. */
#define FR_APPEND SIZE_MAX

/* [driver] Edits show at once, but a running frame keeps its schedule. An absent pipeline is
 * FR_ERROR_NOT_FOUND. Registering is FR_ERROR_EXISTS if a service has a listed system's name.
 * Unregistering takes along the systems that no other pipeline lists, and fails as
 * fr_system_unregister does. Disabling clears the accumulator; changing the rate keeps it. A
 * simulation pipeline that is disabled runs no further step, even in the same frame. */
fr_result fr_pipeline_register(fr_registry *registry, const fr_pipeline_desc *desc, size_t index,
                               fr_pipeline_id *id);
fr_result fr_pipeline_unregister(fr_registry *registry, fr_pipeline_id id);
fr_result fr_pipeline_move(fr_registry *registry, fr_pipeline_id id, size_t index);
fr_result fr_pipeline_set_name(fr_registry *registry, fr_pipeline_id id, const char *name);
fr_result fr_pipeline_set_rate(fr_registry *registry, fr_pipeline_id id, float rate);
fr_result fr_pipeline_set_enabled(fr_registry *registry, fr_pipeline_id id, bool enabled);

/* [idle] A frame of this pipeline alone, even if disabled, with this dt; no accumulator changes.
 * For an editor's single step, and for replaying ticks. Fails as fr_registry_update does. */
fr_result fr_pipeline_run(fr_registry *registry, fr_pipeline_id id, float dt);

/* [driver] Look-ups go in execution order. False means "none", and is not a failure. */
size_t fr_pipeline_count(const fr_registry *registry);
bool fr_pipeline_at(const fr_registry *registry, size_t index, fr_pipeline_id *id);
bool fr_pipeline_find(const fr_registry *registry, const char *name, fr_pipeline_id *id);
bool fr_pipeline_containing(const fr_registry *registry, fr_system_id system, fr_pipeline_id *id);
bool fr_pipeline_get(const fr_registry *registry, fr_pipeline_id id, fr_pipeline_info *info);

/* [any] The id for a name, registered or not. FR_ERROR_LIMIT past 255 bytes or 65,535 names. */
fr_system_id fr_system_id_of(const char *name);
/* [any] NULL, which is no failure, for an id that was never given out. */
const char *fr_system_name(fr_system_id system);

/* [driver] FR_ERROR_EXISTS if the name is taken; FR_ERROR_NOT_FOUND for an absent pipeline. */
fr_result fr_system_register(fr_registry *registry, const fr_system_vtable *vtable,
                             fr_pipeline_id pipeline, size_t index);
/* [driver] Takes it out of every pipeline. In a frame, its `destroy` runs when the frame ends.
 * FR_ERROR_NOT_FOUND; FR_ERROR_STATE while something constructed has it injected. */
fr_result fr_system_unregister(fr_registry *registry, fr_system_id system);
/* [idle] Swaps in the functions of a rebuilt plugin, keeping state and place. The name
 * (FR_ERROR_NOT_FOUND) and state_size must match. The old subscriptions, observers and monitors
 * end, and `reload` runs in place of `destroy` and `init`. FR_ERROR_EXISTS, and nothing changes,
 * if the new build has changed or dropped a registered C++ type that needs the old one's code. */
fr_result fr_system_replace(fr_registry *registry, const fr_system_vtable *vtable);
/* [driver] Afterwards only that pipeline lists the system. FR_ERROR_NOT_FOUND if either is absent.
 * One that enters or leaves the simulation starts afresh as a reader of changes and removals. */
fr_result fr_system_move(fr_registry *registry, fr_system_id system, fr_pipeline_id pipeline,
                         size_t index);
/* [driver] From now on the phase functions of a disabled system do not run. Its listeners,
 * observers and monitors do, and its unread changes wait. FR_ERROR_NOT_FOUND. */
fr_result fr_system_set_enabled(fr_registry *registry, fr_system_id system, bool enabled);
/* [driver] Both are false, which is no failure, for a system that is not registered. */
bool fr_system_enabled(const fr_registry *registry, fr_system_id system);
bool fr_system_registered(const fr_registry *registry, fr_system_id system);

/* The commonest system: its `update` runs `fn` over one query. */
typedef struct fr_each_desc {
    const char *name;
    fr_query *query;
    fr_view_fn fn;
    fr_context context; /* a copy made now, or a pointer that lasts as long as the system */
    bool sequential;    /* run it with fr_query_each, and not as a pass */
} fr_each_desc;

/* [driver] Fails as fr_system_register does, or with FR_ERROR_ACCESS if it is to be a pass and the
 * query cannot be one. */
fr_result fr_system_register_each(fr_registry *registry, const fr_each_desc *desc,
                                  fr_pipeline_id pipeline, size_t index);

/* Appends a system that is named after the function, and runs it as a pass:
 * FR_SYSTEM(r, pipeline, move, FR_WRITE(Position), FR_READ(Velocity)) */
#define FR_SYSTEM(registry, pipeline, fn, ...)                                                     \
    fr_system_append_(registry, pipeline, #fn, fn, FR_DESC_(fr_query_desc, NULL, {__VA_ARGS__}, 0))
fr_result fr_system_append_(fr_registry *registry, fr_pipeline_id pipeline, const char *name,
                            fr_view_fn fn, const fr_query_desc *query);

/* ---- Events ------------------------------------------------------------------------------- */

typedef struct fr_listener {
    uint64_t value;
} fr_listener;

/* Runs under the rules of whoever sent the event. */
typedef void (*fr_event_fn)(fr_registry *registry, const void *event, void *context);

/* [any] Made in a listener or async callback, it is pending until the next flush. Made by a system
 * or service, it ends with it. With strict_determinism, subscribing, unsubscribing and sending are
 * FR_ERROR_STATE in an async callback. */
fr_result fr_event_subscribe(fr_registry *registry, fr_type type, fr_event_fn fn, void *context,
                             fr_listener *listener);
/* [any] Outside listeners and async callbacks it waits for calls under way on other threads, so
 * the context can be freed. FR_ERROR_NOT_FOUND, without a call of on_error, if it is gone. */
fr_result fr_event_unsubscribe(fr_registry *registry, fr_listener listener);

/* [any] Calls the listeners now, on the calling thread, in the order they subscribed. A NULL event
 * stands for all zeroes. The 65th nested send is FR_ERROR_LIMIT. */
fr_result fr_event_send(fr_registry *registry, fr_type type, const void *event);
/* [any] Copies the event; the driving thread delivers it at the next sync point. */
fr_result fr_event_post(fr_registry *registry, fr_type type, const void *event);
/* [driver] Activates pending listeners and drops expired ones. Each update does this. */
fr_result fr_event_flush(fr_registry *registry);

#define FR_SEND(registry, T, ...) fr_event_send(registry, FR_ID(T), FR_PTR_(T, __VA_ARGS__))
#define FR_POST(registry, T, ...) fr_event_post(registry, FR_ID(T), FR_PTR_(T, __VA_ARGS__))

/* ---- Inspection, for editors -------------------------------------------------------------- */

/* Its pointers last until the next structural change. */
typedef struct fr_archetype_info {
    const char *name; /* its types' names, sorted: "Position, Velocity" */
    size_t entity_count;
    size_t chunk_count; /* those in use */
    const fr_type *types;
    size_t type_count;
} fr_archetype_info;

typedef void (*fr_archetype_fn)(const fr_archetype_info *info, void *context);

/* [async] Only archetypes that hold entities count. An entity without components is in none. */
size_t fr_archetype_count(const fr_registry *registry);
/* [driver] An iteration over them, in the order that queries use. */
fr_result fr_archetype_each(fr_registry *registry, fr_archetype_fn fn, void *context);
/* [driver] False, which is no failure, if the entity is dead or has no components. */
bool fr_archetype_of(const fr_registry *registry, fr_entity entity, fr_archetype_info *info);

/* [driver] Both copy up to `capacity` handles out and return how many there are in all: those of
 * the archetype that has info->types, in row order; or every entity, in order of index. */
size_t fr_archetype_entities(const fr_registry *registry, const fr_archetype_info *info,
                             fr_entity *entities, size_t capacity);
size_t fr_entity_list(const fr_registry *registry, fr_entity *entities, size_t capacity);

/* [async] Copies out up to `capacity` of the entity's types, sparse ones included, in order of
 * name, and returns how many it has. 0, which is no failure, if it is dead. */
size_t fr_entity_types(const fr_registry *registry, fr_entity entity, fr_type *types,
                       size_t capacity);

/* [driver] The type that the registry holds under this name; failing that, or with a NULL
 * registry, the one defined last. 0, which is no failure, if there is none. */
fr_type fr_type_find(const fr_registry *registry, const char *name);

/* ---- Debugging ---------------------------------------------------------------------------- */

/* [driver] These three print lines for a person, as snprintf does, and return the length of the
 * whole text, or 0 if they fail. They run no sync point, and use up no changes. The wording may
 * change, so do not parse it. */

/* Its types and values, parent and children, and what is recorded for it; or that it is dead. */
size_t fr_entity_print(fr_registry *registry, fr_entity entity, char *text, size_t capacity);
/* Whether the query matches the entity; if not, each term that rejects it; and what is recorded for
 * it. CHANGED and ADDED terms are answered for the caller, and for each system that has run it. */
size_t fr_query_explain(const fr_query *query, fr_entity entity, char *text, size_t capacity);
/* The systems that have read or written the type, and how: in queries, as a resource, in
 * propagations, observers and removal logs. Gets, adds and removes leave no trace. */
size_t fr_type_print_users(fr_registry *registry, fr_type type, char *text, size_t capacity);

/* What a checked registry looks for: see docs/checked-mode.md. Each finding goes to on_error once,
 * as FR_ERROR_STATE with a message that ends in its kind. It is no failure: the call goes ahead. */
typedef enum fr_check {
    FR_CHECK_MISSING_MEMBER = 1, /* a description leaves out more than padding */
    FR_CHECK_PLAIN_HANDLE,       /* a field that is described as a number holds handles */
    FR_CHECK_PADDING,            /* a type that has padding and no description is hashed */
    FR_CHECK_CONST_WRITE,        /* a value changed, and nobody asked to write it */
    FR_CHECK_KEPT_POINTER,       /* a write through a pointer that a structural change ended */
    FR_CHECK_DEAD_BORROW,        /* a pass borrows a local of a function that has returned */
    FR_CHECK_SHARED_CONTEXT,     /* a pass writes a context that a later one borrows too */
    FR_CHECK_LOST_REPLACE,       /* adds from stale reads replace one value in one sync point */
    FR_CHECK_SYSTEM_NAME,        /* two different vtables have one name */
    FR_CHECK_PREFAB_CHILD,       /* an entity that is no prefab is attached under one */
    FR_CHECK_PRESENTER_WRITE,    /* a presenting system changes the simulation */
    FR_CHECK_LOCAL_READ,         /* a simulation system reads a local type */
    FR_CHECK_DOUBLE_DESTROY      /* an owning value is replaced by a copy of itself */
} fr_check;

/* [driver] Stops the reports of one kind about a type (0: any) in a system (NULL: any, or none).
 * Silencing FR_CHECK_PRESENTER_WRITE for a type declares it as input. An unchecked registry only
 * checks the arguments. */
fr_result fr_check_silence(fr_registry *registry, fr_check check, fr_type type, const char *system);

/* ---- Field descriptions ------------------------------------------------------------------- */

typedef enum fr_field_kind {
    FR_FIELD_BOOL = 1,
    FR_FIELD_CHAR,     /* an array of them prints as text */
    FR_FIELD_SIGNED,   /* 1, 2, 4 or 8 bytes */
    FR_FIELD_UNSIGNED, /* 1, 2, 4 or 8 bytes */
    FR_FIELD_FLOAT,    /* 4 or 8 bytes */
    FR_FIELD_ENTITY,
    FR_FIELD_STRUCT, /* of `type`, which is described first */
    FR_FIELD_ENUM,   /* 1, 2, 4 or 8 bytes, named by the enum `type`, which is described first */
    FR_FIELD_OMITTED /* left out on purpose: saves, hashes and comparisons pass over it */
} fr_field_kind;

typedef struct fr_field {
    const char *name;
    fr_field_kind kind;
    fr_type type; /* for FR_FIELD_STRUCT and FR_FIELD_ENUM */
    size_t offset;
    size_t size;  /* of one element */
    size_t count; /* of elements; 1 unless it is an array */
} fr_field;

/* FR_FIELD and FR_ARRAY find out what kind of number the member holds. A member of the wrong type
 * for a macro does not compile. */
#define FR_FIELD(T, member) FR_FIELD_(T, member, member, FR_KIND_(FR_MEMBER_(T, member)), 0, 0)
#define FR_ARRAY(T, member)                                                                        \
    FR_FIELD_(T, member, member[0], FR_KIND_(FR_MEMBER_(T, member)[0]), 0,                         \
              FR_NEEDS_ARRAY_(FR_MEMBER_(T, member)))
/* These two take one element or an array. */
#define FR_HANDLE(T, member)                                                                       \
    FR_ELEMENTS_(T, member, FR_FIELD_ENTITY, 0, sizeof(fr_entity),                                 \
                 FR_NEEDS_HANDLES_(FR_MEMBER_(T, member)))
#define FR_NESTED(T, member, U)                                                                    \
    FR_ELEMENTS_(T, member, FR_FIELD_STRUCT, FR_ID(U), sizeof(U),                                  \
                 FR_NEEDS_STRUCTS_(FR_MEMBER_(T, member), U))
/* The member is of the enum type E, or is an integer of any size that holds E's values. */
#define FR_ENUM_FIELD(T, member, E)                                                                \
    FR_FIELD_(T, member, member, FR_FIELD_ENUM, FR_ID(E), FR_NEEDS_INTEGER_(FR_MEMBER_(T, member)))
#define FR_ENUM_ARRAY(T, member, E)                                                                \
    FR_FIELD_(T, member, member[0], FR_FIELD_ENUM, FR_ID(E),                                       \
              FR_NEEDS_ARRAY_(FR_MEMBER_(T, member)) +                                             \
                  FR_NEEDS_INTEGER_(FR_MEMBER_(T, member)[0]))
/* A member of any type that is no part of the game's state, such as a cache. */
#define FR_OMIT(T, member) FR_FIELD_(T, member, member, FR_FIELD_OMITTED, 0, 0)

#define FR_FIELD_(T, member, element, kind, type, check)                                           \
    FR_ELEMENTS_(T, member, kind, type, sizeof(FR_MEMBER_(T, element)), check)
/* clang-format off */
#define FR_ELEMENTS_(T, member, kind, type, size, check)                                           \
    {#member, kind, type, offsetof(T, member) + (check), size,                                     \
     sizeof(FR_MEMBER_(T, member)) / (size)}
/* clang-format on */

typedef struct fr_writer fr_writer;

typedef struct fr_layout_desc {
    fr_type type;
    const fr_field *fields; /* one for every member; FR_OMIT marks those that do not count */
    size_t field_count;
    const void *defaults; /* a value whose fields fill in those that a save lacks; default: zero */
    /* For what a value owns; set both or neither. They are hooks, and are not called for
     * an all-zero value. `load` gets the value with its fields set and the bytes `save` wrote. */
    fr_result (*save)(void *context, const void *value, fr_writer *writer);
    fr_result (*load)(void *context, void *value, const void *bytes, size_t size);
    void *context;
    /* How scenes spell what a value owns. Without any, they hold the bytes that `save` writes. */
    const struct fr_text_member *text_members;
    size_t text_member_count;
} fr_layout_desc;

/* [driver] Describes a type to this registry, replacing any earlier description. With no fields,
 * an enum or a type that was declared with a description keeps the fields that it has. */
fr_result fr_layout_register(fr_registry *registry, const fr_layout_desc *desc);
/* [driver] False, which is no failure, if the type is not described. The pointers last until it is
 * described again or unregistered. Omitted members come last. */
bool fr_layout_get(const fr_registry *registry, fr_type type, fr_layout_desc *desc);
/* [any] For `save` hooks: appends bytes. */
fr_result fr_writer_put(fr_writer *writer, const void *bytes, size_t size);

/* [driver] Prints a value as snprintf does, and returns the length of the whole text:
 * "{x: 1, y: 2}". A type that is not described prints as hexadecimal bytes. */
size_t fr_value_print(const fr_registry *registry, fr_type type, const void *value, char *text,
                      size_t capacity);

/* FR_DESCRIBE(r, Turret, FR_FIELD(Turret, range), FR_HANDLE(Turret, target)) */
#define FR_DESCRIBE(registry, T, ...)                                                              \
    fr_layout_register(registry,                                                                   \
                       FR_DESC_(fr_layout_desc, FR_ID(T), FR_LIST_(fr_field, __VA_ARGS__), NULL,   \
                                NULL, NULL, NULL, NULL, 0))

typedef struct fr_enumerator {
    const char *name;
    int64_t value;
} fr_enumerator;

/* Saves match an enum's values by name. Several names may have one value; the first is printed. */
typedef struct fr_enum_desc {
    fr_type type; /* of 1, 2, 4 or 8 bytes */
    const fr_enumerator *enumerators;
    size_t enumerator_count;
    bool flags; /* a value is any of them, or-ed together */
} fr_enum_desc;

/* [driver] Describes an enum to this registry, replacing its earlier names. As a component it has
 * one field, "value". FR_ERROR_LIMIT past 65,535 names, or 256 for flags. */
fr_result fr_enum_register(fr_registry *registry, const fr_enum_desc *desc);
/* [driver] As fr_layout_get, for a type that is described as an enum. */
bool fr_enum_get(const fr_registry *registry, fr_type type, fr_enum_desc *desc);

/* ---- Indexes and relations ---------------------------------------------------------------- */

/* The entities that have a type, in order of one field and then of entity index. It follows every
 * change by itself, and is in no snapshot, save or hash. */
typedef struct fr_index fr_index;

typedef struct fr_index_desc {
    fr_type type; /* described already */
    /* A number, enum, text or handle: "squad", "position.y", "wheels[2].radius". Each element of an
     * array on the way that has no subscript is a key. The two zeroes of a float are one key, and
     * all NaNs are one, the last. */
    const char *field;
    bool include_disabled;
    bool include_prefabs;
} fr_index_desc;

/* [driver] Equal descriptors give the same index, so a system may ask each frame or keep the
 * pointer. FR_ERROR_NOT_FOUND, with a list of the fields, if the type has no such field. */
fr_index *fr_index_get(fr_registry *registry, const fr_index_desc *desc);
/* [driver] Undoes one fr_index_get, and ends the index with the last. Optional: an index also ends
 * with its registry. NULL does nothing. */
fr_result fr_index_release(fr_index *index);

/* FR_INDEX(r, Pose, position.y). A misspelt field does not compile. */
#define FR_INDEX(registry, T, field)                                                               \
    fr_index_get(registry, FR_DESC_(fr_index_desc, FR_ID(T), FR_PATH_(T, field), false, false))
#define FR_PATH_(T, field) (&#field[0 * sizeof(char[sizeof(FR_MEMBER_(T, field))])])

/* [async] These copy up to `capacity` handles out, and return how many there are in all. A key
 * points to one element of the field's type, or to text. An entity is listed once for each distinct
 * key that it has. A write through a pointer that was obtained before an earlier one of these calls
 * may show only from the next sync point. In an async callback they need FR_LOOKUP of the type
 * (FR_ERROR_ACCESS). They fail as fr_index_get does while the field is no longer described. */
size_t fr_index_find(fr_index *index, const void *key, fr_entity *entities, size_t capacity);
size_t fr_index_count(fr_index *index, const void *key);
/* From `low` to `high`, inclusive; NULL leaves that end open. The second gives the same list
 * backwards, from its last entity on. */
size_t fr_index_range(fr_index *index, const void *low, const void *high, fr_entity *entities,
                      size_t capacity);
size_t fr_index_range_reversed(fr_index *index, const void *low, const void *high,
                               fr_entity *entities, size_t capacity);
/* [async] fr_index_find without an array, and fails as that does. Gives the first entity with the
 * key if `after` is FR_NO_ENTITY, else the next by entity index; `after` may have left or died.
 *     for (fr_entity e = FR_NO_ENTITY; (e = fr_index_next(members, &squad, e));) {...} */
fr_entity fr_index_next(fr_index *index, const void *key, fr_entity after);

typedef enum fr_relation_rule {
    FR_CLEAR_FIELD,      /* writes FR_NO_ENTITY over each element that names the target */
    FR_REMOVE_COMPONENT, /* with no memory for that, it clears the field and reports it */
    FR_DESTROY_HOLDER    /* with its descendants; not for a local type */
} fr_relation_rule;

/* What becomes of the entities, disabled ones and prefabs too, whose field holds the handle of an
 * entity that is destroyed. It happens straight after that destroy, in order of entity index. */
typedef struct fr_relation_desc {
    fr_type type;
    const char *field; /* a handle or an array of them, named as for an index */
    fr_relation_rule on_target_destroyed;
} fr_relation_desc;

/* [driver] It lasts until the type is unregistered. Fails as fr_index_get does, or with
 * FR_ERROR_EXISTS if the field has another rule. */
fr_result fr_relation_register(fr_registry *registry, const fr_relation_desc *desc);

/* FR_RELATION(r, InChest, chest, FR_DESTROY_HOLDER) */
#define FR_RELATION(registry, T, field, rule)                                                      \
    fr_relation_register(registry, FR_DESC_(fr_relation_desc, FR_ID(T), FR_PATH_(T, field), rule))

/* ---- Snapshots and hashes ----------------------------------------------------------------- */

/* The world at one moment: components, row order, generations, the free list, who is away,
 * resources, hierarchy, names, the pipelines' accumulators, and what simulation systems have yet to
 * read. Not the state of systems and services. */
typedef struct fr_snapshot fr_snapshot;

typedef struct fr_snapshot_desc {
    bool without_time; /* leave the accumulators out, so that a restore keeps real-time pacing */
} fr_snapshot_desc;

/* [any] An empty snapshot that uses the registry's allocator. It may outlive the registry, but
 * not the hooks of the owning components that it holds. NULL desc: all defaults. */
fr_snapshot *fr_snapshot_create(fr_registry *registry, const fr_snapshot_desc *desc);
/* [any] NULL does nothing. */
void fr_snapshot_destroy(fr_snapshot *snapshot);

/* [synced] Replaces what the snapshot holds, copying only what changed since it last matched this
 * registry. FR_ERROR_STATE for a non-zero value with `destroy` but no `copy`, or what a `copy`
 * returned. */
fr_result fr_snapshot_take(fr_registry *registry, fr_snapshot *snapshot);
/* [synced] Makes the world, of this registry or another, what the snapshot holds. Simulation
 * systems then see what they would have seen; other readers see everything as changed.
 * FR_ERROR_STATE if nothing was taken or the registry's hooks do not fit, FR_ERROR_LIMIT past
 * max_entities, or what a `copy` returned. */
fr_result fr_snapshot_restore(fr_registry *registry, fr_snapshot *snapshot);

/* [synced] Equal for equal worlds on any run, build, platform and thread count. It covers what a
 * snapshot holds except accumulators and the simulation's readers and switches; of a described type
 * only the fields and what `save` writes. An owning type that is not described counts only by its
 * presence. */
fr_result fr_world_hash(fr_registry *registry, uint64_t *hash);

typedef struct fr_difference {
    bool found;
    fr_entity entity; /* FR_NO_ENTITY for a resource or the free list */
    fr_type type;     /* 0 unless a component or resource differs */
    char field[256];  /* its path, such as "wheels[2].radius"; empty if there is none */
    char text[512];   /* all of it in words, with both values */
} fr_difference;

/* [synced] for both. Finds the first place at which they differ in what fr_world_hash covers. */
fr_result fr_world_compare(fr_registry *first, fr_registry *second, fr_difference *difference);

/* ---- Finding a desync --------------------------------------------------------------------- */

/* [driver] The fr_world_hash of the world that the snapshot holds, by this registry's descriptions.
 * It runs no sync point, and leaves the world alone. FR_ERROR_STATE if nothing was taken, or what a
 * `save` returned. */
fr_result fr_snapshot_hash(fr_registry *registry, fr_snapshot *snapshot, uint64_t *hash);

/* One part of what a world's hash covers: who has a type and with what value, in any row order; or
 * "fr.Entities", "fr.Hierarchy", "fr.Names" or "fr.Rows". Worlds are equal exactly when all their
 * parts are. */
typedef struct fr_hash_part {
    const char *name; /* it lasts as long as the process */
    fr_type type;     /* 0 if the part is no type */
    uint64_t hash;
} fr_hash_part;

/* Copies out up to `capacity` parts, in order of name, and sets `count` to how many there are. It
 * is otherwise as fr_snapshot_hash [driver], or with a NULL snapshot as fr_world_hash [synced]. */
fr_result fr_world_hash_parts(fr_registry *registry, fr_snapshot *snapshot, fr_hash_part *parts,
                              size_t capacity, size_t *count);

typedef struct fr_verify_desc {
    fr_pipeline_id pipeline;
    uint32_t ticks; /* default 60 */
    float dt;       /* default: the pipeline's interval, or 1/60 if it has none */
    /* Optional: gives a tick its input, and must give the same each time it is asked. */
    void (*before_tick)(fr_registry *registry, uint32_t tick, void *context);
    void *context;
    /* It rolls back early whenever its copies of the world pass this size; default 256 MiB. */
    size_t max_bytes;
} fr_verify_desc;

typedef struct fr_desync {
    bool found;
    uint32_t tick;       /* from 0 */
    fr_system_id system; /* 0 for before_tick, or a callback whose system is not certain */
    fr_difference difference;
    char text[1024]; /* all of it in words */
} fr_desync;

/* [idle] Plays the pipeline for some ticks, rolls back, plays them again, and names the first place
 * at which the plays differ, or at which an async callback creates an entity. It ends by restoring
 * the world as it found it. Finding a desync is no failure; the call fails as a snapshot or
 * fr_pipeline_run does. Not from one of the registry's own callbacks. */
fr_result fr_pipeline_verify(fr_registry *registry, const fr_verify_desc *desc, fr_desync *desync);

/* ---- Save files --------------------------------------------------------------------------- */

typedef struct fr_bytes {
    void *data;
    size_t size;
} fr_bytes;

/* [synced] Encodes the world as docs/save-format.md describes. FR_ERROR_STATE, by name, for an
 * owning type without `save`, or what a `save` returned. */
fr_result fr_world_save(fr_registry *registry, fr_bytes *bytes);
/* [any] Releases what fr_world_save gave, and empties `bytes`. */
void fr_bytes_release(fr_registry *registry, fr_bytes *bytes);
/* [synced] Replaces the file atomically: after FR_ERROR_IO or a crash, the old one is whole. */
fr_result fr_world_save_file(fr_registry *registry, const char *path);

typedef struct fr_load_desc {
    /* Add the saved entities under new handles instead of replacing the world. Described handles
     * are remapped, or become FR_NO_ENTITY; resources that the world has stay as they are. */
    bool merge;
    bool skip_unknown; /* pass over unknown types and fields that cannot be converted */
    /* Optional: an iteration over the loaded entities, once all are in place. */
    void (*on_entity)(void *context, fr_entity saved, fr_entity loaded);
    void *context;
} fr_load_desc;

/* [synced] NULL desc: replace the world, keeping handles. FR_ERROR_FORMAT for a bad save or an
 * impossible conversion, FR_ERROR_NOT_FOUND for an unknown type, FR_ERROR_LIMIT past max_entities,
 * FR_ERROR_IO, or what a `load` returned. */
fr_result fr_world_load(fr_registry *registry, const void *data, size_t size,
                        const fr_load_desc *desc);
fr_result fr_world_load_file(fr_registry *registry, const char *path, const fr_load_desc *desc);

/* ---- Parts of a world --------------------------------------------------------------------- */

/* A part is `roots` and their descendants, with their components, names and links; not resources or
 * local types. The list may repeat an entity, or hold descendants of another. These calls take time
 * by the size of the part, and are FR_ERROR_STALE if a root is not alive. */

/* [synced] As fr_world_save and fr_world_save_file. Load the part with `merge`. */
fr_result fr_part_save(fr_registry *registry, const fr_entity *roots, size_t count,
                       fr_bytes *bytes);
fr_result fr_part_save_file(fr_registry *registry, const fr_entity *roots, size_t count,
                            const char *path);

/* [synced] for both. Adds the part to another registry as a merging load would, but values go over
 * whole, through `copy`. `arrived[i]` gets the new handle of `roots[i]`; the two may be one array.
 * FR_ERROR_STATE unless a type has hooks in both registries or neither; otherwise it fails as
 * fr_entity_clone does. */
fr_result fr_part_copy(fr_registry *from, const fr_entity *roots, size_t count, fr_registry *to,
                       fr_entity *arrived);
/* The same, and destroys the originals. `to` takes over their values, without `copy` or `destroy`.
 */
fr_result fr_part_move(fr_registry *from, const fr_entity *roots, size_t count, fr_registry *to,
                       fr_entity *arrived);

/* [synced] Saves the part, and takes it out of the world. Its entities are then away: not alive,
 * but their handles are kept for them, in hashes, snapshots and saves too. Observers, monitors and
 * removal logs see them go. Relations do not. */
fr_result fr_part_stream_out(fr_registry *registry, const fr_entity *roots, size_t count,
                             fr_bytes *bytes);
fr_result fr_part_stream_out_file(fr_registry *registry, const fr_entity *roots, size_t count,
                                  const char *path);
/* [synced] Brings them back under their handles and parents. Where a parent or a relation's target
 * was destroyed meanwhile, that then takes effect. Fails as a load does, whose `merge` it ignores;
 * FR_ERROR_STALE unless exactly this part is away; FR_ERROR_STATE while a parent is away. */
fr_result fr_part_stream_in(fr_registry *registry, const void *data, size_t size,
                            const fr_load_desc *desc);
fr_result fr_part_stream_in_file(fr_registry *registry, const char *path, const fr_load_desc *desc);
/* [synced] Destroys the whole part that the entity is away in, so relations to it apply.
 * FR_ERROR_STALE unless it is away. */
fr_result fr_part_discard(fr_registry *registry, fr_entity entity);

/* [async] Also true in the observers and monitors that see it leave and return. */
bool fr_entity_away(const fr_registry *registry, fr_entity entity);
/* [async] A hash of the part that the entity is away in, to file its bytes under. 0, which is no
 * failure, unless it is away. */
uint64_t fr_part_id(const fr_registry *registry, fr_entity entity);
/* [driver] Copies out up to `capacity` handles, and returns how many parts are away: of each part
 * the entity with the lowest index, in order of index. */
size_t fr_part_list(const fr_registry *registry, fr_entity *entities, size_t capacity);

/* ---- Scenes ------------------------------------------------------------------------------- */

/* A scene is entities, prefabs and resources as JSON: see docs/scenes.md. */
typedef struct fr_scene_desc {
    /* Optional: the world then remembers the scene under this name, in snapshots and saves too, so
     * that it can be reloaded and unloaded. */
    const char *name;
    fr_entity parent; /* of what the scene has at its top */
    /* Optional: the scene's entities become the children of one new prefab, which is put here. */
    fr_entity *prefab;
    const char *source; /* what messages call the text; default: the file's path, or "scene" */
} fr_scene_desc;

/* [synced] Adds a scene to the world, all of it or none. NULL desc: all defaults. FR_ERROR_FORMAT
 * or FR_ERROR_LIMIT with the line and column, FR_ERROR_EXISTS if a scene has the name,
 * FR_ERROR_STALE if the parent is dead, FR_ERROR_IO, or what a hook returned. */
fr_result fr_scene_load(fr_registry *registry, const void *text, size_t size,
                        const fr_scene_desc *desc);
fr_result fr_scene_load_file(fr_registry *registry, const char *path, const fr_scene_desc *desc);
/* [synced] Makes the changes by which the text differs from the one that this scene had, all or
 * none. Its entities keep their handles. FR_ERROR_NOT_FOUND, FR_ERROR_STATE if its parent or an
 * entity that an edit concerns is away, or fails as a load does. */
fr_result fr_scene_reload(fr_registry *registry, const char *name, const void *text, size_t size);
fr_result fr_scene_reload_file(fr_registry *registry, const char *name, const char *path);
/* [synced] Destroys the scene's entities and prefabs with their descendants, and forgets it. Its
 * resources stay. FR_ERROR_NOT_FOUND; FR_ERROR_STATE while any of them is away. */
fr_result fr_scene_unload(fr_registry *registry, const char *name);
/* [driver] Whether the world has a scene of that name. */
bool fr_scene_loaded(const fr_registry *registry, const char *name);

typedef struct fr_scene_write_desc {
    /* These with their descendants, and no resources. NULL: the whole world. */
    const fr_entity *entities;
    size_t entity_count;
    const char *schema;         /* optional: the value of "$schema" */
    bool clear_outside_handles; /* write null for each handle to an entity not written */
} fr_scene_write_desc;

/* [synced] Writes a scene that loads to the same values, bit for bit. The text is followed by a
 * zero, and is for fr_bytes_release. NULL desc: all defaults. FR_ERROR_STALE for a dead entity,
 * FR_ERROR_LIMIT past a scene's limits, or what a hook returned. FR_ERROR_STATE for an owning type
 * with neither text members nor `save`, or a handle to an outside entity that no path names. */
fr_result fr_scene_write(fr_registry *registry, const fr_scene_write_desc *desc, fr_bytes *text);
/* [synced] Replaces the file as fr_world_save_file does. */
fr_result fr_scene_write_file(fr_registry *registry, const fr_scene_write_desc *desc,
                              const char *path);

/* [driver] Writes a JSON Schema of the scenes that the registry can load, in the same two ways. */
fr_result fr_scene_schema(fr_registry *registry, fr_bytes *text);
fr_result fr_scene_schema_file(fr_registry *registry, const char *path);

typedef enum fr_json_kind {
    FR_JSON_NULL = 1,
    FR_JSON_BOOL,
    FR_JSON_NUMBER,
    FR_JSON_STRING,
    FR_JSON_ARRAY,
    FR_JSON_OBJECT
} fr_json_kind;

/* One value in a scene. It and its pointers last until the `read` hook returns. */
typedef struct fr_json {
    fr_json_kind kind;
    const char *key;  /* in its object; otherwise NULL */
    const char *text; /* a string's bytes, followed by a zero; otherwise NULL */
    size_t count;     /* of a string's bytes, or the items of an array or object */
    void *reader_;
    uint32_t at_, end_;
} fr_json;

typedef struct fr_json_writer fr_json_writer;

/* A member that owns memory, such as a string or a list. Its functions are hooks, and get
 * the description's context. As with `save`, those of a nested type are not called. */
typedef struct fr_text_member {
    const char *name; /* NULL if it is the whole value: the type then has no other, and no fields */
    size_t offset;
    fr_json_kind kind; /* the one that scenes may give it; 0: any */
    /* Replaces what the member holds, and leaves it fit for `destroy` even on failure. If a reload
     * finds the member taken out, it gets an empty value of its kind, or null. */
    fr_result (*read)(void *context, void *member, const fr_json *json);
    fr_result (*write)(void *context, const void *member, fr_json_writer *writer); /* one value */
} fr_text_member;

/* The rest are for those two hooks. A failure of any fails the load or the write too. */

/* for (fr_json item = fr_json_first(json); item.kind != 0; item = fr_json_next(&item)) {...} */
fr_json fr_json_first(const fr_json *json);
fr_json fr_json_next(const fr_json *item);
/* Reads numbers, enums, handles or structs, with their text members, into that field of `value`.
 * The field needs no name: &(fr_field){.kind = FR_FIELD_FLOAT, .size = 4} is one float. */
fr_result fr_json_read(const fr_json *json, const fr_field *field, void *value);
/* Fails with FR_ERROR_FORMAT at this value's line and column. */
fr_result fr_json_refuse(const fr_json *json, const char *message);

/* Each writes one value. `key` is for an item of an object, and is NULL elsewhere. */
fr_result fr_json_write(fr_json_writer *writer, const char *key, const fr_field *field,
                        const void *value);
/* Any bytes make a string; NULL makes null. */
fr_result fr_json_write_text(fr_json_writer *writer, const char *key, const char *text,
                             size_t size);
/* An array or an object, whose items follow until fr_json_end. */
fr_result fr_json_begin(fr_json_writer *writer, const char *key, fr_json_kind kind);
fr_result fr_json_end(fr_json_writer *writer);

/* ---- Profiler ----------------------------------------------------------------------------- */

typedef struct fr_profiler_desc {
    size_t max_bytes; /* for all threads' zones, the oldest giving way; default 16 MiB */
    /* Optional, both or neither: told of each zone on the thread that runs it, to forward it to
     * another profiler. They may not call the registry. */
    void (*begin)(void *context, const char *name, uint32_t thread);
    void (*end)(void *context, uint32_t thread);
    void *context;
} fr_profiler_desc;

/* [idle] Starts afresh. NULL desc: all defaults. */
fr_result fr_profiler_start(fr_registry *registry, const fr_profiler_desc *desc);
/* [idle] The zones stay until the next start or fr_registry_trim. */
fr_result fr_profiler_stop(fr_registry *registry);
/* [idle] Writes the zones as Chrome trace JSON, running or stopped. FR_ERROR_STATE if there was no
 * start, or FR_ERROR_IO. */
fr_result fr_profiler_write(fr_registry *registry, const char *path);

/* [async] A zone of your own. They nest, and one left open ends with the callback that
 * began it. Both do nothing while the profiler is off. */
void fr_zone_begin(fr_registry *registry, const char *name);
void fr_zone_end(fr_registry *registry);

/* Totals since the profiler started: subtract two readings for an overlay. */
typedef struct fr_system_timing {
    double hook_seconds;  /* in its phase functions, less the async work done meanwhile */
    double async_seconds; /* in the async work that it started, over all threads */
    uint64_t calls;       /* of its phase functions */
} fr_system_timing;

/* [driver] False, which is no failure, if the system is not registered. */
bool fr_profiler_timing(const fr_registry *registry, fr_system_id system, fr_system_timing *timing);
/* [driver] What it was started with. False, which is no failure, unless it is running. */
bool fr_profiler_get(const fr_registry *registry, fr_profiler_desc *desc);

/* ---- Tools -------------------------------------------------------------------------------- */

/* An editor, console or inspector that works between a game's frames, and needs no place in its
 * loop. The callbacks are optional. They may make [idle] calls, but not attach or detach a tool or
 * destroy the registry. The failures of those calls are the tool's own: on_error is not told, and
 * the game's fr_last_error stays as it was. */
typedef struct fr_tool_desc {
    const char *name;
    /* Begins each fr_registry_update, whose `*dt` it may change, and each fr_pipeline_run, where
     * `dt` is NULL. Frames that a tool or fr_pipeline_verify runs do not call it. */
    void (*before_frame)(fr_registry *registry, void *context, float *dt);
    void (*on_detach)(fr_registry *registry, void *context); /* also begins fr_registry_destroy */
    void *context;
    /* Ends each fr_component_unregister, a tool's too, of a type that the registry had registered
     * or used, whether or not it owns anything. The type's code may be unloaded next. */
    void (*on_unregister)(fr_registry *registry, void *context, fr_type type);
} fr_tool_desc;

/* [idle] Tools run in the order they were attached. FR_ERROR_EXISTS if the name is taken. */
fr_result fr_tool_attach(fr_registry *registry, const fr_tool_desc *desc);
/* [idle] FR_ERROR_NOT_FOUND, without a call of on_error, if it is not attached. */
fr_result fr_tool_detach(fr_registry *registry, const char *name);
/* [any] Fails as a call named `call` would: sets fr_last_error, tells on_error, and returns
 * `result`. The registry may be NULL. FR_OK does nothing. */
fr_result fr_tool_fail(fr_registry *registry, const char *call, fr_result result,
                       const char *message);

/* [driver] The living entity with the lowest index from `index` on, or FR_NO_ENTITY. It lets a walk
 * over a large world stop, and go on in a later frame. */
fr_entity fr_entity_seek(const fr_registry *registry, uint32_t index);
/* [driver] How the type is registered, or would be as plain data. False, which is no failure, if
 * the registry has not used it. */
bool fr_component_get(const fr_registry *registry, fr_type type, fr_component_desc *desc);
/* [driver] How many entities have the type, disabled ones and prefabs included. */
size_t fr_component_count(const fr_registry *registry, fr_type type);
/* [driver] What fr_type_print_users knows of one system, as terms in order of type name. A type has
 * the first of WRITE, READ, WITH and WITHOUT that applies, and then of WRITE_RESOURCE and
 * READ_RESOURCE. Copies out up to `capacity`, and returns how many there are; 0, which is no
 * failure, if the system is not registered. */
size_t fr_system_terms(const fr_registry *registry, fr_system_id system, fr_term *terms,
                       size_t capacity);
/* [any] The bytes that it has allocated, without what its values own. 0 for NULL. */
size_t fr_snapshot_size(const fr_snapshot *snapshot);

/* ---- The explorer, in the optional archive freyr::explorer -------------------------------- */

typedef struct fr_explorer_desc {
    const char *title;    /* for the page */
    uint32_t port;        /* on 127.0.0.1; default: any free one */
    bool paused;          /* the first frame waits for the page */
    bool record;          /* from the first frame on, even with no page open */
    size_t history_bytes; /* for the recorded frames; default 256 MiB */
    /* Seconds after which a stalled request is refused, and a silent page counts as closed;
     * default 5. */
    float timeout;
    /* Optional. A pause holds the driver at the start of a frame, and calls this up to 60 times a
     * second, as a tool's callback, to keep a window alive. Returning false ends the pause. */
    bool (*while_paused)(fr_registry *registry, void *context);
    void *context;
} fr_explorer_desc;

/* [idle] Serves a web page that shows and edits the running game, and returns its address, which
 * lasts until the explorer stops. NULL desc: all defaults. FR_ERROR_IO if the port is taken,
 * FR_ERROR_EXISTS if the registry has an explorer. */
const char *fr_explorer_start(fr_registry *registry, const fr_explorer_desc *desc);
/* [idle] Optional: it also stops with its registry. Fails as fr_tool_detach does. */
fr_result fr_explorer_stop(fr_registry *registry);

/* ---- What the C++ interface asks of the library ------------------------------------------- */

/* A member of a described type: a field, or a list of items. A list's `field` has its own size and
 * the kind of its innermost items. */
typedef struct fr_shape_ {
    fr_field field;
    bool is_owned; /* it is or holds a list */
    bool is_text;  /* a list of char */
    /* For a struct that owns something: the first has its name, and the second calls `with` on its
     * members. */
    const char *signature;
    fr_type (*describe)(fr_type (*with)(const struct fr_shape_ *members, size_t count));
    struct fr_shape_ (*item)(void);
    char *(*items)(char *list, size_t *count);
    bool (*refill)(char *list, size_t count); /* with new items */
    void (*swap)(char *list, char *other);
    fr_result (*read)(void *context, void *member, const fr_json *json);
    fr_result (*write)(void *context, const void *member, fr_json_writer *writer);
} fr_shape_;

/* Calls `id`, but not for an owning type while the library only looks at shapes. */
fr_type fr_shape_id_(fr_type (*id)(void), bool is_owned);
/* What `read` and `write` call. The shape's offset is 0. */
fr_result fr_shape_read_(const fr_shape_ *shape, void *member, const fr_json *json);
fr_result fr_shape_write_(const fr_shape_ *shape, const void *member, fr_json_writer *writer);

/* What an FR_TYPE has said of a C++ type. */
typedef struct fr_c_name_ {
    const char *name;         /* NULL unless it is known at start-up */
    const char *word, *rival; /* its typedef, and another that has an FR_TYPE too */
    fr_type (*id)(void);
    bool described;
} fr_c_name_;

/* Each program or plugin has one for each C++ type. The library fills it in from `id` on. */
typedef struct fr_class_desc_ {
    fr_announcement_ announcement;
    const char *signature, *given_name;
    const void *module;
    size_t size, alignment;
    bool is_built_in;
    fr_type id;
    bool is_portable;
    struct fr_class *defined;
    struct fr_class_desc_ *next;
    char name[256];
} fr_class_desc_;

typedef struct fr_class_body_ {
    fr_component_desc hooks;
    bool lacks_default;
    const void *defaults;
    const fr_shape_ *members;
    size_t member_count;
    const fr_c_name_ *in_c;
    bool is_polymorphic;
} fr_class_body_;

void fr_class_announce_(fr_class_desc_ *desc, bool loaded);
fr_type fr_class_define_(fr_class_desc_ *desc, const fr_class_body_ *body);
fr_result fr_class_register_(fr_registry *registry, const fr_class_desc_ *desc, bool sparse,
                             bool local);

typedef enum fr_closure_kind_ {
    FR_CLOSURE_WORK_, /* a system, a pass or a spawn */
    FR_CLOSURE_LISTENER_,
    FR_CLOSURE_OBSERVER_,
    FR_CLOSURE_MONITOR_
} fr_closure_kind_;

/* The head of a lambda on the heap. */
typedef struct fr_closure_ {
    void (*release)(struct fr_closure_ *self);
    fr_registry *registry; /* NULL once that is gone */
    fr_closure_kind_ kind;
    uint64_t id;
    bool is_held;   /* by the game, which will end it */
    bool is_muted;  /* it ended where it could not be unregistered */
    bool has_ended; /* with the system that made it */
    struct fr_closure_ *next, **link;
} fr_closure_;

/* The first makes it last no longer than its registry, or the system that is calling, unless it is
 * held. The second unregisters it, and releases it once nothing can be running it. */
void fr_closure_keep_(fr_closure_ *closure);
void fr_closure_end_(fr_closure_ *closure);
/* fr_system_register_each, whose context is a closure that it takes over. With no query, `fn` runs
 * once, on a view without rows. */
fr_result fr_closure_system_(fr_registry *registry, const fr_each_desc *desc,
                             fr_pipeline_id pipeline);
/* The column, or NULL with `*by_row` set for a sparse type. */
void *fr_view_cells_(const fr_view *view, fr_type type, bool writes, bool *by_row);

/* The head of an exception that a callback threw. The library fills it in from `next` on. */
typedef struct fr_exception_ {
    void (*release)(struct fr_exception_ *self);
    const void *module; /* whose code that is */
    struct fr_exception_ *next;
    const void *thread;
    size_t serial;
    uint64_t step;
    size_t row;
    char what[256]; /* empty, or a colon and its own message */
} fr_exception_;

/* How many there have been. A call takes those since it began, and those of the passes that it
 * waited for; it gets the first in program order. */
const size_t *fr_exception_count_(const fr_registry *registry);
void fr_exception_keep_(fr_registry *registry, fr_exception_ *exception, const char *what,
                        bool ends_async);
fr_exception_ *fr_exception_take_(fr_registry *registry, size_t since, bool with_passes);
/* Frees those that no call has taken, while their code is still there. */
void fr_module_end_(const void *module);

#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility pop
#endif

/* ---- What the macros are made of, in each language ---------------------------------------- */

/* A file that only includes declarations must link without the library. */
#if FR_GNU_ && defined(__ELF__)
/* NOLINTNEXTLINE(readability-redundant-declaration): it adds the attribute */
extern void fr_type_announce_(fr_announcement_ *announcement, bool loaded) __attribute__((weak));
#define FR_LINKED_(function) ((function) != NULL)
#else
#define FR_LINKED_(function) true
#endif

/* For checked mode: which bits of a type are padding, if the compiler can say. It refuses a struct
 * that ends in a flexible array, so FR_TYPE asks only where FR_EXACT_PADDING is defined. */
/* clang-format off */
#define FR_NO_PROBE_DEFINED_(T)
#define FR_NO_PROBE_NAME_(T) FR_NULL_
#if FR_GNU_ && defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define FR_PADDING_PROBE_DEFINED_(T)                                                               \
    static bool fr_clear_padding_##T##_(void *fr_value_, size_t fr_size_, size_t fr_alignment_) {  \
        typedef struct { T fr_member_; } fr_whole_;                                                \
        if (fr_size_ != sizeof(fr_whole_) || fr_alignment_ != FR_ALIGNOF_(fr_whole_)) {            \
            return false;                                                                          \
        }                                                                                          \
        __builtin_clear_padding(FR_CAST_(fr_whole_ *, fr_value_));                                 \
        return true;                                                                               \
    }
#define FR_PADDING_PROBE_NAME_(T) fr_clear_padding_##T##_
#else
#define FR_PADDING_PROBE_DEFINED_(T)
#define FR_PADDING_PROBE_NAME_(T) FR_NULL_
#endif
#ifdef FR_EXACT_PADDING
#define FR_PLAIN_PROBE_DEFINED_(T) FR_PADDING_PROBE_DEFINED_(T)
#define FR_PLAIN_PROBE_NAME_(T) FR_PADDING_PROBE_NAME_(T)
#else
#define FR_PLAIN_PROBE_DEFINED_(T)
#define FR_PLAIN_PROBE_NAME_(T) FR_NULL_
#endif
/* clang-format on */

#define FR_NO_POINTER_ "FR_INJECT needs a member that is a pointer"
#define FR_NO_ARRAY_ "the member is not an array; for a pointer use FR_OMIT, or save and load"
#define FR_NO_HANDLES_ "a handle is an fr_entity, and the member holds something else"
#define FR_NO_STRUCTS_ "the member is not of the nested type, nor an array of it"
#define FR_NO_INTEGER_ "an enum is kept in an enum or an integer"
#define FR_NO_FIT_ "FR_AS needs an integer for an enum, and the same size for a struct"
#define FR_IS_INTEGER_(kind) ((kind) >= FR_FIELD_CHAR && (kind) <= FR_FIELD_UNSIGNED)
/* A name that is computed may not be ready at start-up. */
#if FR_GNU_
#define FR_LITERAL_(name) (__builtin_constant_p(name) ? (name) : FR_CAST_(const char *, NULL))
#else
#define FR_LITERAL_(name) NULL
#endif

#ifndef __cplusplus

#if FR_GNU_
#define FR_ANNOUNCE_(T, name, described, probe)                                                    \
    probe##DEFINED_(T) static fr_announcement_ fr_announcement_##T##_ = {                          \
        FR_LITERAL_(name), fr_id_##T##_, described, NULL, NULL, probe##NAME_(T)};                  \
    FR_ANNOUNCER_(constructor, T, true) FR_ANNOUNCER_(destructor, T, false) struct fr_semicolon_
#define FR_ANNOUNCER_(when, T, loaded)                                                             \
    __attribute__((when)) static void fr_##when##_##T##_(void) {                                   \
        if (FR_LINKED_(fr_type_announce_)) {                                                       \
            fr_type_announce_(&fr_announcement_##T##_, loaded);                                    \
        }                                                                                          \
    }
#define FR_HAS_TYPE_(value, T) __builtin_types_compatible_p(__typeof__(value), T)
#define FR_IS_ARRAY_(value) (!FR_HAS_TYPE_(value, __typeof__((void)0, (value))))
#define FR_IS_POINTER_(value)                                                                      \
    (__builtin_classify_type(value) == __builtin_classify_type("") && !FR_IS_ARRAY_(value))
#define FR_IS_WHOLE_(value) (__builtin_classify_type(value) == __builtin_classify_type(0))
/* The first element of an array; anything else, itself. */
#define FR_ELEMENT_(value) __builtin_choose_expr(FR_IS_ARRAY_(value), value, &(value))[0]
#define FR_ARE_HANDLES_(value)                                                                     \
    (_Alignof(__typeof__(value)) >= _Alignof(fr_entity) && !FR_IS_POINTER_(FR_ELEMENT_(value)) &&  \
     !FR_HAS_TYPE_(FR_ELEMENT_(value), double))
#define FR_ARE_OF_(value, T)                                                                       \
    (FR_HAS_TYPE_(value, T) || FR_HAS_TYPE_(FR_ELEMENT_(value), T) ||                              \
     FR_IS_ARRAY_(FR_ELEMENT_(value)))
#else
#define FR_IS_ARRAY_(value) true
#define FR_IS_POINTER_(value) (sizeof((value) == (void *)1) > 0)
#define FR_IS_WHOLE_(value) true
#define FR_ARE_HANDLES_(value) true
#define FR_ARE_OF_(value, T) true
#endif

/* Each check is a constant 0, or a compile error. */
#define FR_CHECK_(condition, message)                                                              \
    (0 * sizeof(struct {                                                                           \
         _Static_assert(condition, message);                                                       \
         char fr_member_;                                                                          \
     }))
#define FR_NEEDS_POINTER_(member) FR_CHECK_(FR_IS_POINTER_(member), FR_NO_POINTER_)
#define FR_NEEDS_ARRAY_(member) FR_CHECK_(FR_IS_ARRAY_(member), FR_NO_ARRAY_)
#define FR_NEEDS_HANDLES_(member)                                                                  \
    FR_CHECK_(sizeof(member) % sizeof(fr_entity) == 0 && FR_ARE_HANDLES_(member), FR_NO_HANDLES_)
#define FR_NEEDS_STRUCTS_(member, T)                                                               \
    FR_CHECK_(sizeof(member) % sizeof(T) == 0 && FR_ARE_OF_(member, T), FR_NO_STRUCTS_)
#define FR_NEEDS_INTEGER_(member) FR_CHECK_(FR_IS_INTEGER_(FR_KIND_(member)), FR_NO_INTEGER_)
#define FR_NEEDS_FIT_(value, T, kind)                                                              \
    FR_CHECK_((int)(kind) == FR_FIELD_STRUCT ? sizeof(value) == sizeof(T) : FR_IS_WHOLE_(value),   \
              FR_NO_FIT_)
/* The array's size is negative if a query has more than FR_MAX_TERMS terms. */
#define FR_FEW_TERMS_(...)                                                                         \
    (0 *                                                                                           \
     sizeof(                                                                                       \
         char[sizeof((const fr_term[]){__VA_ARGS__}) <= FR_MAX_TERMS * sizeof(fr_term) ? 1 : -1]))

#define FR_TYPE_(T, name) FR_TYPE_NAMED_(T, name)
#define FR_TYPE_NAMED_(T, name)                                                                    \
    FR_DECLARE_(T, name, sizeof(T), _Alignof(T[1]));                                               \
    FR_ANNOUNCE_(T, name, false, FR_PLAIN_PROBE_)
#define FR_TAG_(T, name)                                                                           \
    FR_DECLARE_(T, name, 0, 1);                                                                    \
    FR_ANNOUNCE_(T, name, false, FR_NO_PROBE_)
#define FR_MOVABLE_(T) struct fr_semicolon_
#define FR_IN_C_(T, name, described) struct fr_semicolon_
#define FR_ALIGNOF_(T) _Alignof(T)
#define FR_ASSERT_ _Static_assert
#define FR_TAKES_CHAR_(F) _Generic((F)0, void (*)(char) : 1, default : 0)
#define FR_NULL_ NULL
#define FR_SPELLING_(T) NULL
#define FR_COUNT_(count) ((size_t)(+(count)))
#define FR_KEPT_(T, ...) FR_PTR_(T, __VA_ARGS__)
#define FR_CAST_(T, value) ((T)(value))
#define FR_PTR_(T, ...) ((const T[1]){__VA_ARGS__})
#define FR_DESC_(T, ...) (&(const T){__VA_ARGS__})
#define FR_LIST_(T, ...) (const T[]){__VA_ARGS__}, sizeof((const T[]){__VA_ARGS__}) / sizeof(T)
#define FR_ADDRESS_(variable) ((void *)&(variable))
#define FR_CONTEXT_(data, size) ((fr_context){(data), (size)})
#define FR_MEMBER_(T, member) (((T *)0)->member)
/* clang-format off */
#define FR_KIND_(member)                                                                           \
    _Generic((member), bool: FR_FIELD_BOOL, char: FR_FIELD_CHAR,                                   \
             signed char: FR_FIELD_SIGNED, unsigned char: FR_FIELD_UNSIGNED,                       \
             short: FR_FIELD_SIGNED, unsigned short: FR_FIELD_UNSIGNED,                            \
             int: FR_FIELD_SIGNED, unsigned: FR_FIELD_UNSIGNED,                                    \
             long: FR_FIELD_SIGNED, unsigned long: FR_FIELD_UNSIGNED,                              \
             long long: FR_FIELD_SIGNED, unsigned long long: FR_FIELD_UNSIGNED,                    \
             float: FR_FIELD_FLOAT, double: FR_FIELD_FLOAT)
/* clang-format on */

#else
} /* extern "C" */

extern "C++" {
/* The temporaries that these point to last until the end of the calling expression. */
template <typename T> const T *fr_pointer_(const T &value) {
    return &value;
}

/* A temporary that may be wanted after its expression has ended, as in an array of FR_VALUE. Its
 * pointer is to a copy, in room that each place in the source has on each thread. A call that
 * comes back to that place within the expression gets the temporary itself. */
template <typename T> struct fr_room_ {
    alignas(T) unsigned char bytes[sizeof(T)];
    bool taken;
};

template <typename T, typename Place> static fr_room_<T> *fr_room_of_() {
    static thread_local fr_room_<T> room;
    return &room;
}

template <typename T, typename Place> struct fr_temporary_ {
    const T *value;
    fr_room_<T> *room = nullptr;

    explicit fr_temporary_(const T *temporary) : value(temporary) {
    }
    fr_temporary_(const fr_temporary_ &) = delete;
    ~fr_temporary_() {
        if (room != nullptr) {
            room->taken = false;
        }
    }
    operator const void *() {
        if (fr_room_of_<T, Place>()->taken) {
            const T *volatile nested = value; /* or gcc warns of this case at every use */
            return nested;
        }
        room = fr_room_of_<T, Place>();
        room->taken = true;
        for (size_t i = 0; i < sizeof(T); i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): padding may be */
            room->bytes[i] = reinterpret_cast<const unsigned char *>(value)[i];
        }
        return room->bytes;
    }
};

template <typename T, typename Place> const T *fr_keep_(Place /*place*/, const T &value) {
    return &value;
}

template <typename T, typename Place> auto fr_keep_(Place /*place*/, const T &&value) {
    return fr_temporary_<T, Place>(&value);
}

/* The lists of FR_CREATE and the like end with their expression, so they need no copies. */
struct fr_listed_value_ : fr_value {
    fr_listed_value_(fr_type id, const void *pointer) : fr_value{id, pointer} {
    }
    template <typename T, typename Place>
    fr_listed_value_(fr_type id, fr_temporary_<T, Place> &&kept) : fr_value{id, kept.value} {
    }
    fr_listed_value_(const fr_value &value) : fr_value(value) {
    }
};

template <typename T> struct fr_list_ {
    template <int = 0> static const T *items(const std::initializer_list<T> &list) {
        return list.begin();
    }
    static const fr_value *items(const std::initializer_list<fr_listed_value_> &list) {
        return list.begin();
    }
    /* The second look at a list is never run. It is not in a sizeof, which allows no lambda. */
    template <size_t N> static char (*shape(const T (&/*list*/)[N]))[N] {
        return nullptr;
    }
    template <size_t N> static size_t count(char (* /*shape*/)[N]) {
        return N;
    }
};

template <char First, typename T> void *fr_address_(const void *variable) {
    static_assert(std::is_trivially_copyable<T>::value, "FR_COPY copies with memcpy");
    static_assert(First != '&', "FR_COPY takes a variable, not its address");
    return const_cast<void *>(variable);
}

template <typename T> const char *fr_spelling_() {
#if FR_GNU_
    return __PRETTY_FUNCTION__;
#else
    return nullptr;
#endif
}

#if FR_GNU_ && !defined(_WIN32)
#define FR_HIDDEN_ __attribute__((visibility("hidden")))
#else
#define FR_HIDDEN_
#endif

/* By this, fr::id finds the name that a C header gave the type. Hidden, as are all statics that a
 * template has: a plugin must have its own, and GCC would otherwise keep it from being unloaded. */
template <typename T> struct FR_HIDDEN_ fr_in_c_ {
    static inline fr_c_name_ known;

    static bool is_same(const char *a, const char *b) noexcept {
        return *a == *b && (*a == '\0' || is_same(a + 1, b + 1));
    }
    static bool note(const char *word, const char *name, fr_type (*id)(), bool described) noexcept {
        if (!std::is_class<T>::value && !std::is_union<T>::value && !std::is_enum<T>::value) {
            return false;
        }
        if (known.id == nullptr) {
            known = {name, word, nullptr, id, described};
        } else if (!is_same(word, known.word)) {
            known.rival = word;
        }
        return true;
    }
};

struct fr_announcer_ : fr_announcement_ {
    fr_announcer_(const char *text, fr_type (*function)(), bool has_fields,
                  bool (*probe)(void *, size_t, size_t)) noexcept
        : fr_announcement_{text, function, has_fields, nullptr, nullptr, probe} {
        announce(true);
    }
    ~fr_announcer_() {
        announce(false);
    }
    void announce(bool loaded) noexcept {
        if (FR_LINKED_(fr_type_announce_)) {
            fr_type_announce_(this, loaded);
        }
    }
};

template <typename T> constexpr fr_field_kind fr_kind_() {
    if constexpr (std::is_enum<T>::value) {
        return fr_kind_<std::underlying_type_t<T>>();
    } else {
        static_assert(std::is_arithmetic<T>::value, "use FR_ARRAY, FR_HANDLE or FR_NESTED");
        return std::is_same<T, bool>::value       ? FR_FIELD_BOOL
               : std::is_same<T, char>::value     ? FR_FIELD_CHAR
               : std::is_floating_point<T>::value ? FR_FIELD_FLOAT
               : std::is_signed<T>::value         ? FR_FIELD_SIGNED
                                                  : FR_FIELD_UNSIGNED;
    }
}

/* Each check is a constant 0, or a compile error. */
template <typename Member, typename Plain = std::remove_cv_t<std::remove_reference_t<Member>>,
          typename Element = std::remove_all_extents_t<Plain>>
struct fr_needs_ {
    static constexpr size_t pointer() {
        static_assert(std::is_pointer<Plain>::value, FR_NO_POINTER_);
        return 0;
    }
    static constexpr size_t array() {
        static_assert(!std::is_pointer<Plain>::value, FR_NO_ARRAY_);
        return 0;
    }
    static constexpr size_t handles() {
        static_assert(alignof(Element) >= alignof(fr_entity) && !std::is_pointer<Element>::value &&
                          !std::is_floating_point<Element>::value,
                      FR_NO_HANDLES_);
        return 0;
    }
    template <typename T> static constexpr size_t structs() {
        static_assert(sizeof(Plain) % sizeof(T) == 0 && holds<T, Plain>(0), FR_NO_STRUCTS_);
        return 0;
    }
    static constexpr size_t integer() {
        static_assert(FR_IS_INTEGER_(fr_kind_<Plain>()), FR_NO_INTEGER_);
        return 0;
    }
    template <typename T, int Kind> static constexpr size_t fit() {
        static_assert(Kind == FR_FIELD_STRUCT
                          ? sizeof(Plain) == sizeof(T)
                          : std::is_integral<Plain>::value || std::is_enum<Plain>::value,
                      FR_NO_FIT_);
        return 0;
    }

    /* Whether it is a T, or anything whose subscripts lead to one, pointers aside. */
    template <typename T, typename U, typename Item = decltype(std::declval<U &>()[0])>
    static constexpr bool holds(int /*preferred*/) {
        using Inner = std::remove_cv_t<std::remove_reference_t<Item>>;
        if constexpr (std::is_pointer<U>::value || std::is_same<T, U>::value ||
                      std::is_base_of<T, U>::value || sizeof(Inner) > sizeof(U) ||
                      std::is_same<Inner, U>::value) {
            return holds<T, U>(0L);
        } else {
            return holds<T, Inner>(0);
        }
    }
    template <typename T, typename U> static constexpr bool holds(long /*otherwise*/) {
        return std::is_same<T, U>::value ||
               (std::is_base_of<T, U>::value && sizeof(T) == sizeof(U));
    }
};
}

#define FR_NEEDS_POINTER_(member) fr_needs_<decltype(member)>::pointer()
#define FR_NEEDS_ARRAY_(member) fr_needs_<decltype(member)>::array()
#define FR_NEEDS_HANDLES_(member) fr_needs_<decltype(member)>::handles()
#define FR_NEEDS_STRUCTS_(member, T) fr_needs_<decltype(member)>::template structs<T>()
#define FR_NEEDS_INTEGER_(member) fr_needs_<decltype(member)>::integer()
#define FR_NEEDS_FIT_(value, T, kind) fr_needs_<decltype(value)>::template fit<T, kind>()
#define FR_FEW_TERMS_(...) 0

#if FR_GNU_
#define FR_ANNOUNCE_(T, name, described, probe)                                                    \
    probe##DEFINED_(T) static inline fr_announcer_ fr_announcement_##T##_ {                        \
        FR_LITERAL_(name), fr_id_##T##_, described, probe##NAME_(T)                                \
    }
#endif
#define FR_IN_C_(T, name, described)                                                               \
    FR_UNUSED_ static inline const bool fr_noted_##T##_ =                                          \
        fr_in_c_<T>::note(#T, FR_LITERAL_(name), fr_id_##T##_, described)
#define FR_TYPE_(T, name) FR_PLAIN_(T, name, FR_SPELLING_(T))
#define FR_TYPE_NAMED_(T, name) FR_PLAIN_(T, name, nullptr)
#define FR_PLAIN_(T, name, spelling)                                                               \
    FR_MOVABLE_(T);                                                                                \
    FR_DEFINE_(T, name, false, FR_PLAIN_PROBE_, (), {name, sizeof(T), alignof(T)}, spelling,       \
               nullptr, nullptr, 0, false);                                                        \
    FR_IN_C_(T, name, false)
#define FR_TAG_(T, name)                                                                           \
    struct fr_tag_##T##_;                                                                          \
    FR_DEFINE_(T, name, false, FR_NO_PROBE_, (), {name, 0, 1}, FR_SPELLING_(fr_tag_##T##_),        \
               nullptr, nullptr, 0, false)
#define FR_MOVABLE_(T)                                                                             \
    static_assert(std::is_trivially_copyable<T>::value, #T " cannot be moved by memcpy")
#define FR_ALIGNOF_(T) alignof(T)
#define FR_ASSERT_ static_assert
#define FR_TAKES_CHAR_(F) (std::is_same<F, void (*)(char)>::value)
#define FR_NULL_ nullptr
#define FR_SPELLING_(T) fr_spelling_<T>()
#define FR_COUNT_(count) static_cast<size_t>(count)
#define FR_KEPT_(T, ...) fr_keep_<T>([] {}, __VA_ARGS__)
#define FR_CAST_(T, value) static_cast<T>(value)
#define FR_PTR_(T, ...) fr_pointer_<T>(__VA_ARGS__)
#define FR_DESC_(T, ...) fr_pointer_<T>({__VA_ARGS__})
#define FR_LIST_(T, ...)                                                                           \
    fr_list_<T>::items({__VA_ARGS__}),                                                             \
        fr_list_<T>::count(true ? nullptr : fr_list_<T>::shape({__VA_ARGS__}))
#define FR_ADDRESS_(variable)                                                                      \
    (fr_address_<*#variable, std::remove_reference_t<decltype(variable)>>(                         \
        fr_keep_([] {}, variable)))
#define FR_CONTEXT_(data, size) (fr_context{(data), (size)})
#define FR_MEMBER_(T, member) (static_cast<T *>(nullptr)->member)
#define FR_KIND_(member) fr_kind_<std::decay_t<decltype(member)>>()

#endif

#if !FR_GNU_
#define FR_ANNOUNCE_(T, name, described, probe) struct fr_semicolon_
#endif

/* ---- What FR_STRUCT and FR_ENUM are made of ----------------------------------------------- */

/* clang-format off */
/* The last arguments fill in an fr_declaration_, which may point to what `locals` declares. */
#define FR_DEFINE_(T, name, described, probe, locals, ...)                                         \
    FR_UNUSED_ static inline fr_type fr_define_##T##_(fr_type *fr_cached_) {                       \
        FR_OPEN_ locals                                                                            \
        const fr_declaration_ fr_declared_ = {__VA_ARGS__};                                        \
        return fr_type_declare_(fr_cached_, &fr_declared_);                                        \
    }                                                                                              \
    FR_UNUSED_ static inline fr_type fr_id_##T##_(void) {                                          \
        static fr_type fr_cached_;                                                                 \
        const fr_type fr_known_ = FR_CACHED_(fr_cached_);                                          \
        return fr_known_ != 0 ? fr_known_ : fr_define_##T##_(&fr_cached_);                         \
    }                                                                                              \
    FR_ANNOUNCE_(T, name, described, probe)
#define FR_DESCRIBED_(T, name, spelling, kind, items, fields, enumerators, flags)                  \
    FR_MOVABLE_(T);                                                                                \
    enum { fr_described_##T##_ = kind };                                                           \
    FR_DEFINE_(T, name, true, FR_PADDING_PROBE_, items, {name, sizeof(T), FR_ALIGNOF_(T)},         \
               spelling, fields, enumerators, sizeof fr_items_ / sizeof fr_items_[0], flags);     \
    FR_IN_C_(T, name, true)
#define FR_FIELDS_(T, name, spelling, ...)                                                         \
    FR_DESCRIBED_(T, name, spelling, FR_FIELD_STRUCT,                                              \
                  (const fr_field fr_items_[] = {__VA_ARGS__};), fr_items_, NULL, false)
#define FR_STRUCT_(T, name, spelling, ...)                                                         \
    typedef struct T { FR_EACH_(FR_DECLARATOR_, T, __VA_ARGS__) } T;                               \
    FR_FIELDS_(T, name, spelling, FR_EACH_(FR_ITEM_, T, __VA_ARGS__))
#define FR_ENUM_(T, name, flags, ...)                                                              \
    FR_DESCRIBED_(T, name, NULL, FR_FIELD_ENUM,                                                    \
                  (const fr_enumerator fr_items_[] = {FR_EACH_(FR_NAME_, T, __VA_ARGS__)};),       \
                  NULL, fr_items_, flags)

/* One enumerator: a name, or (name, value). The suffixes are those of FR_SHAPE_. */
#define FR_CONSTANT_00_(T, name) name,
#define FR_CONSTANT_11_(T, pair) FR_FIRST_ pair = FR_LAST_ pair,
#define FR_FLAG_00_(T, name) name = fr_write_each_flag_as_name_and_value_in_parentheses_,
#define FR_FLAG_11_(T, pair) FR_CONSTANT_11_(T, pair)
#define FR_NAME_00_(T, name) {#name, name},
#define FR_NAME_11_(T, pair) FR_APPLY_(FR_NAME_00_, T, FR_FIRST_ pair)

/* One member: (type, name, lengths), where the type may be (type, described). */
#define FR_DECLARATOR_11_(T, member)                                                               \
    FR_APPLY_(FR_IF_NAMED_(FR_DECLARE_MEMBER_, FR_NO_NAME_, member), FR_OPEN_ member, , , , )
#define FR_IF_NAMED_(named, nameless, member)                                                      \
    FR_JOIN_(FR_JOIN_(FR_CHOOSE_, FR_OPENS_(FR_PICK_(FR_OPEN_ member, (), ~))), _)(named, nameless)
#define FR_CHOOSE_0_(first, second) first
#define FR_CHOOSE_1_(first, second) second
#define FR_NO_NAME_(...)                                                                           \
    FR_ASSERT_(0, "write a member as its type, a comma and its name, as in (int, x)");
/* As a parameter, only a plain name has the type that stands before it. */
#define FR_NO_ARRAY_POINTER_OR_BIT_FIELD_(name)                                                    \
    FR_ASSERT_(FR_TAKES_CHAR_(void (*)(char name)),                                                \
               #name " is no plain name; write an array as (char, name, 3), and a pointer as "     \
               "(FR_OMITTED(char *), name)");
#define FR_DECLARE_MEMBER_(type, name, rows, columns, more, ...)                                   \
    FR_NO_ARRAY_POINTER_OR_BIT_FIELD_(name)                                                        \
    FR_BY_SHAPE_(FR_C_TYPE_, type) name FR_BY_SHAPE_(FR_LENGTH_, rows)                             \
    FR_BY_SHAPE_(FR_LENGTH_, columns) FR_UNLESS_EMPTY_(FR_TOO_MANY_, more, )();
#define FR_TOO_MANY_() [fr_a_member_has_at_most_two_lengths_]
#define FR_ITEM_11_(T, member)                                                                     \
    FR_APPLY_(FR_IF_NAMED_(FR_DESCRIBE_MEMBER_, FR_NOTHING_, member), T, FR_OPEN_ member, )
#define FR_DESCRIBE_MEMBER_(T, type, name, ...)                                                    \
    FR_MEMBER_AS_(T, name, FR_BY_SHAPE_(FR_C_TYPE_, type), FR_BY_SHAPE_(FR_DESCRIBED_TYPE_, type)),
#define FR_C_TYPE_00_(type) type
#define FR_C_TYPE_11_(pair) FR_FIRST_ pair
#define FR_DESCRIBED_TYPE_00_(type) type
#define FR_DESCRIBED_TYPE_11_(pair) FR_LAST_ pair
#define FR_LENGTH_00_(length) [length]
#define FR_LENGTH_01_(length)
#define FR_LENGTH_11_(length) [length]

/* The first word of the described type picks the field. Any other word must be a declared type. */
#define FR_MEMBER_AS_(T, name, C, D)                                                               \
    FR_PICK_(FR_JOIN_(FR_WORD_, D), FR_AS_DECLARED_, ~)(T, name, C, D)
#define FR_AS_NUMBER_(T, name, C, D)                                                               \
    FR_ELEMENTS_(T, name, FR_KIND_(FR_SAMPLE_(C)), 0, sizeof(C), 0)
#define FR_AS_HANDLE_(T, name, C, D) FR_HANDLE(T, name)
#define FR_AS_OMITTED_(T, name, C, D) FR_OMIT(T, name)
#define FR_AS_DECLARED_(T, name, C, D)                                                             \
    FR_ELEMENTS_(T, name, FR_CAST_(fr_field_kind, fr_described_##D##_), FR_ID_(D), sizeof(C),       \
                 FR_NEEDS_FIT_(FR_SAMPLE_(C), D, fr_described_##D##_))
#define FR_SAMPLE_(C) (*FR_CAST_(C *, NULL))
#define FR_WORD_fr_entity ~, FR_AS_HANDLE_,
#define FR_WORD_fr_omitted_ ~, FR_AS_OMITTED_,
#define FR_WORD_bool ~, FR_AS_NUMBER_,
#define FR_WORD__Bool ~, FR_AS_NUMBER_, /* NOLINT(bugprone-reserved-identifier) */
#define FR_WORD_char ~, FR_AS_NUMBER_,
#define FR_WORD_signed ~, FR_AS_NUMBER_,
#define FR_WORD_unsigned ~, FR_AS_NUMBER_,
#define FR_WORD_short ~, FR_AS_NUMBER_,
#define FR_WORD_int ~, FR_AS_NUMBER_,
#define FR_WORD_long ~, FR_AS_NUMBER_,
#define FR_WORD_float ~, FR_AS_NUMBER_,
#define FR_WORD_double ~, FR_AS_NUMBER_,
#define FR_WORD_size_t ~, FR_AS_NUMBER_,
#define FR_WORD_ptrdiff_t ~, FR_AS_NUMBER_,
#define FR_WORD_int8_t ~, FR_AS_NUMBER_,
#define FR_WORD_int16_t ~, FR_AS_NUMBER_,
#define FR_WORD_int32_t ~, FR_AS_NUMBER_,
#define FR_WORD_int64_t ~, FR_AS_NUMBER_,
#define FR_WORD_uint8_t ~, FR_AS_NUMBER_,
#define FR_WORD_uint16_t ~, FR_AS_NUMBER_,
#define FR_WORD_uint32_t ~, FR_AS_NUMBER_,
#define FR_WORD_uint64_t ~, FR_AS_NUMBER_,
#define FR_WORD_intptr_t ~, FR_AS_NUMBER_,
#define FR_WORD_uintptr_t ~, FR_AS_NUMBER_,

#define FR_OPEN_(...) __VA_ARGS__
#define FR_FIRST_(first, second) first
#define FR_LAST_(first, second) second
#define FR_APPLY_(macro, ...) macro(__VA_ARGS__)
#define FR_JOIN_(first, second) FR_PASTE_(first, second)
#define FR_PASTE_(first, second) first##second
#define FR_PICK_(...) FR_SECOND_(__VA_ARGS__)
#define FR_SECOND_(first, second, ...) second
/* 11_ for an argument in parentheses, 01_ for an empty one, and 00_ for any other. */
#define FR_SHAPE_(x) FR_JOIN_(FR_JOIN_(FR_OPENS_(x), FR_OPENS_(x ())), _)
#define FR_OPENS_(x) FR_PICK_(FR_PROBE_ x, 0, ~)
#define FR_PROBE_(...) ~, 1,
#define FR_BY_SHAPE_(macro, x) FR_JOIN_(macro, FR_SHAPE_(x))(x)

/* Calls `m`, with the suffix of its shape, for each of up to 256 items. */
#define FR_EACH_(m, T, ...)                                                                        \
    FR_64_(m, T, __VA_ARGS__) FR_64_(m, T, FR_PAST_64_(__VA_ARGS__))                               \
    FR_64_(m, T, FR_PAST_64_(FR_PAST_64_(__VA_ARGS__)))                                            \
    FR_64_(m, T, FR_PAST_64_(FR_PAST_64_(FR_PAST_64_(__VA_ARGS__))))
#define FR_64_(m, T, ...)                                                                          \
    FR_16_(m, T, __VA_ARGS__, ) FR_16_(m, T, FR_PAST_(__VA_ARGS__))                                \
    FR_16_(m, T, FR_PAST_(FR_PAST_(__VA_ARGS__)))                                                  \
    FR_16_(m, T, FR_PAST_(FR_PAST_(FR_PAST_(__VA_ARGS__))))
#define FR_16_(m, T, ...)                                                                          \
    FR_UNLESS_EMPTY_(FR_ALL_, __VA_ARGS__, )(m, T, __VA_ARGS__, , , , , , , , , , , , , , , , )
#define FR_ALL_(m, T, a, b, c, d, e, f, g, h, i, j, k, l, n, o, p, q, ...)                         \
    FR_4_(m, T, a, b, c, d) FR_4_(m, T, e, f, g, h) FR_4_(m, T, i, j, k, l) FR_4_(m, T, n, o, p, q)
#define FR_4_(m, T, a, b, c, d) FR_1_(m, T, a) FR_1_(m, T, b) FR_1_(m, T, c) FR_1_(m, T, d)
#define FR_1_(m, T, x) FR_UNLESS_EMPTY_(FR_JOIN_(m, FR_SHAPE_(x)), x, )(T, x)
#define FR_UNLESS_EMPTY_(macro, x, ...) FR_PICK_(FR_JOIN_(FR_EMPTY_, FR_SHAPE_(x)), macro, ~)
#define FR_EMPTY_01_ ~, FR_NOTHING_,
#define FR_NOTHING_(...)
#define FR_PAST_64_(...) FR_PAST_(FR_PAST_(FR_PAST_(FR_PAST_(__VA_ARGS__))))
/* It leaves two commas at least, as clang-cl takes a lone one for no separator. */
#define FR_PAST_(...) FR_DROP_(__VA_ARGS__, , , , , , , , , , , , , , , , , , )
#define FR_DROP_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) __VA_ARGS__
/* clang-format on */

FR_TYPE_NAMED(fr_parent, "fr.Parent");

/* A record's bits are generation:32, block:24, row:8. */
static inline const void *fr_lookup_get(const fr_lookup *lookup, fr_entity entity) {
    const uint32_t index = FR_CAST_(uint32_t, entity);
    if (FR_LOAD_(lookup->step_) == lookup->checked_step_ && index < lookup->record_count_) {
        /* Another generation leaves high bits, which put it past every block. */
        const uint64_t location = FR_LOAD_(&lookup->records_[index]) ^ (entity ^ index);
        if (location >> 8 < lookup->block_count_) {
            const char *column = lookup->columns_[location >> 8];
            if (column) {
                return column + (location & 255U) * lookup->size_;
            }
        }
    }
    return fr_entity_get(lookup->registry, entity, lookup->type);
}

/* ==== The C++ interface: see docs/cpp.md ==================================================== */

/* Each call is the C call of that name, under its rules and with its results. A program that has
 * an `fr` of its own defines FR_NO_NAMESPACE. */
#if defined(__cplusplus) && !defined(FR_NO_NAMESPACE)
extern "C++" {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define FR_EXCEPTIONS_
#include <exception>
#endif
#include <new>
#include <utility>

/* Describes a struct, after it and in its namespace, or inside it after `friend`:
 *     FR_MEMBERS(Hero, name, level, items, FR_OMITTED(texture));
 * A member is a number, an enum, an fr::entity, a described struct, or an array, string or vector
 * of those. */
/* clang-format off */
#define FR_MEMBERS(T, ...)                                                                         \
    FR_UNUSED_ inline fr_type fr_describe_(fr_members_of_<T> fr_type_) {                           \
        const fr_shape_ fr_shapes_[] = {FR_EACH_(FR_SHAPE_OF_, T, __VA_ARGS__)};                   \
        return fr_type_.define(fr_shapes_, sizeof fr_shapes_ / sizeof *fr_shapes_);                \
    }                                                                                              \
    static_assert(true, "")
#define FR_SHAPE_OF_00_(T, name) ::fr::detail::member<T, false>(#name, &T::name),
#define FR_SHAPE_OF_11_(T, pair) FR_APPLY_(FR_SHAPE_OMITTED_, T, FR_FIRST_ pair)
#define FR_SHAPE_OMITTED_(T, name) ::fr::detail::member<T, true>(#name, &T::name),
/* clang-format on */

/* In no namespace, so that a type from another library can be described outside its own. */
template <typename T> struct fr_members_of_ {
    fr_type (*define)(const fr_shape_ *members, size_t count);
};

/* These judge a template by what one instance of it happens to be. */
/* NOLINTBEGIN(bugprone-branch-clone, bugprone-exception-escape, readability-non-const-parameter) */
namespace fr {

/* ---- What a lambda can take, besides components ---- */

namespace detail {
struct special {};
template <typename T> using bare = std::remove_cv_t<std::remove_reference_t<T>>;
} // namespace detail

/* An fr_entity, and converts both ways. */
struct entity : detail::special {
    fr_entity handle = FR_NO_ENTITY;

    constexpr entity() = default;
    constexpr entity(fr_entity given) : handle(given) {
    }
    constexpr operator fr_entity() const {
        return handle;
    }
};

struct dt : detail::special {
    float seconds;

    constexpr operator float() const {
        return seconds;
    }
};

/* How many rows come before this one in the whole iteration or spawn. */
struct row : detail::special {
    size_t number;

    constexpr operator size_t() const {
        return number;
    }
};

template <fr_term_kind First, fr_term_kind Rest, typename... T> struct filter : detail::special {};
template <typename... T> using with = filter<FR_TERM_WITH, FR_TERM_WITH, T...>;
template <typename... T> using without = filter<FR_TERM_WITHOUT, FR_TERM_WITHOUT, T...>;
template <typename... T> using any = filter<FR_TERM_ANY, FR_TERM_OR, T...>;
template <typename... T> using changed = filter<FR_TERM_CHANGED, FR_TERM_CHANGED, T...>;
template <typename... T> using added = filter<FR_TERM_ADDED, FR_TERM_ADDED, T...>;
template <uint32_t Rows> struct batch_size : detail::special {};

/* Reads a T of any entity: nullptr if it has none. */
template <typename T> struct lookup : detail::special {
    fr_lookup raw;

    const T *operator()(entity of) const {
        return static_cast<const T *>(fr_lookup_get(&raw, of));
    }
};

/* resource<const T> reads it, and resource<T> writes. While it is not set the lambda is skipped. */
template <typename T> struct resource : detail::special {
    T *value;

    T &operator*() const {
        return *value;
    }
    T *operator->() const {
        return value;
    }
};

/* For on_replace: the value that was replaced. */
template <typename T> struct previous : resource<const T> {};

class commands;
class registry;
template <typename... Terms> class view;

/* ---- Types ---- */

/* Overrides a type's qualified name. Put it before the type's first use, outside any namespace:
 *     template <> inline constexpr const char *fr::name<Grid<8>> = "game.Grid8"; */
template <typename T> inline constexpr const char *name = nullptr;

struct disabled {};
struct prefab {};
using parent = fr_parent;
template <> inline constexpr const char *name<disabled> = "fr.Disabled";
template <> inline constexpr const char *name<prefab> = "fr.Prefab";

enum class storage {
    rows,
    sparse,
    local
};

template <typename T> fr_type id();

namespace detail {

template <typename T>
constexpr bool is_plain = std::is_trivially_copy_constructible_v<T>
    &&std::is_trivially_move_constructible_v<T> &&std::is_trivially_destructible_v<T>;
template <typename T> constexpr bool is_tag = std::is_empty_v<T> &&is_plain<bare<T>>;
template <typename T> constexpr bool is_special = std::is_base_of_v<special, T>;

template <template <typename> class Test, typename T, typename = void> constexpr bool has = false;
template <template <typename> class Test, typename T>
inline constexpr bool has<Test, T, std::void_t<Test<T>>> = true;
template <typename T> using members = decltype(fr_describe_(fr_members_of_<T>{}));
template <typename T> using item = typename T::value_type;
template <typename T> using second = typename T::second_type;
template <typename T>
using resizing = decltype(std::declval<T &>().resize(0), *std::declval<T &>().data());

/* A vector of move-only items claims that it can be copied, and so does a struct that has one. So
 * this looks inside, by initialising the struct from values that convert to anything. */
template <typename T, int Depth = 6> constexpr bool can_copy();

template <int Depth> struct copyable {
    template <typename T, std::enable_if_t<can_copy<T, Depth>(), int> = 0> operator T() const;
    template <typename T, std::enable_if_t<!can_copy<T, Depth>(), int> = 0>
    operator T() const = delete;
};

template <typename T, typename From, typename Indices, typename = void>
constexpr bool takes = false;
template <typename T, typename From, size_t... I>
inline constexpr bool
    takes<T, From, std::index_sequence<I...>, std::void_t<decltype(T{(void(I), From{})...})>> =
        true;

/* Too few values do not fit if a later member has no default. */
template <typename T, int Depth, size_t Count = 1, bool Fitted = false>
constexpr bool can_copy_members() {
    using values = std::make_index_sequence<Count>;
    constexpr bool fits = takes<T, copyable<0>, values>;
    if constexpr (Count > 48 || (Fitted && !fits)) {
        return true;
    } else if constexpr (fits && !takes<T, copyable<Depth>, values>) {
        return false;
    } else {
        return can_copy_members<T, Depth, Count + 1, fits>();
    }
}

template <typename T, int Depth> constexpr bool can_copy() {
    if constexpr (Depth == 0) {
        return true;
    } else if constexpr (!std::is_copy_constructible_v<T> || is_plain<T>) {
        return std::is_copy_constructible_v<T>;
    } else if constexpr (has<item, T>) {
        return can_copy<item<T>, Depth - 1>();
    } else if constexpr (has<second, T>) {
        return can_copy<second<T>, Depth - 1>();
    } else if constexpr (std::is_aggregate_v<T>) {
        return can_copy_members<T, Depth - 1>();
    } else {
        return true;
    }
}

struct FR_HIDDEN_ this_module {
    static inline char key;
};

/* ---- Exceptions: caught at the edge of each callback, and thrown again by the call ---- */

#ifdef FR_EXCEPTIONS_
struct FR_HIDDEN_ exception : fr_exception_ {
    std::exception_ptr caught = std::current_exception();

    exception() : fr_exception_() {
        static const struct ending {
            ~ending() {
                fr_module_end_(&this_module::key);
            }
        } at_unloading;
        module = &this_module::key;
        release = [](fr_exception_ *self) { delete static_cast<exception *>(self); };
    }
};

/* For a handler. */
FR_HIDDEN_ inline void keep_exception(fr_registry *raw, bool ends_async) noexcept {
    auto *kept = new (std::nothrow) exception;
    try {
        throw;
    } catch (const std::exception &error) {
        fr_exception_keep_(raw, kept, error.what(), ends_async);
    } catch (...) {
        fr_exception_keep_(raw, kept, nullptr, ends_async);
    }
}

/* False if it threw. */
template <typename Body> bool guard(fr_registry *raw, bool ends_async, const Body &body) noexcept {
    try {
        body();
        return true;
    } catch (...) {
        keep_exception(raw, ends_async);
        return false;
    }
}

inline void rethrow(fr_registry *raw, size_t since, bool with_passes) {
    if (fr_exception_ *first = fr_exception_take_(raw, since, with_passes)) {
        const std::exception_ptr caught = static_cast<exception *>(first)->caught;
        first->release(first);
        std::rethrow_exception(caught);
    }
}
#else
template <typename Body> bool guard(fr_registry * /*raw*/, bool /*ends_async*/, const Body &body) {
    body();
    return true;
}

inline void rethrow(fr_registry * /*raw*/, size_t /*since*/, bool /*with_passes*/) {
}
#endif

/* ---- A type's hooks and members ---- */

template <typename T> constexpr const char *signature() {
#if defined(_MSC_VER) && !defined(__clang__)
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

template <typename T> fr_component_desc hooks_of() {
    fr_component_desc hooks{};
    hooks.construct = [](void *, [[maybe_unused]] void *value) noexcept {
        if constexpr (std::is_default_constructible_v<T>) {
            ::new (value) T();
        }
    };
    hooks.move = [](void *, void *to, void *from) noexcept {
        ::new (to) T(std::move(*static_cast<T *>(from)));
        static_cast<T *>(from)->~T();
    };
    hooks.destroy = [](void *, void *value) noexcept { static_cast<T *>(value)->~T(); };
    if constexpr (can_copy<T>()) {
        hooks.copy = [](void *, void *to, const void *from) noexcept {
            const auto copy = [&] { ::new (to) T(*static_cast<const T *>(from)); };
            return guard(nullptr, false, copy) ? FR_OK : FR_ERROR_USER;
        };
    }
    return hooks;
}

template <typename T> struct FR_HIDDEN_ type {
    static_assert(!std::is_pointer_v<T> && !std::is_array_v<T> && !is_special<T>,
                  "this cannot be a component, resource or event; put it in a struct");
    static_assert(std::is_move_constructible_v<T> || std::is_array_v<T>,
                  "a component must be movable; keep what is not in a std::unique_ptr");
    static_assert(!has<members, T> || std::is_default_constructible_v<T>,
                  "a type with FR_MEMBERS needs a default constructor, to be loaded");

    static fr_type define(const fr_shape_ *shapes, size_t count) {
        static_cast<void>(&announced);
        fr_class_body_ body{
            {}, false, nullptr, shapes, count, &fr_in_c_<T>::known, std::is_polymorphic_v<T>};
        if constexpr (!is_plain<T> && std::is_move_constructible_v<T>) {
            body.hooks = hooks_of<T>();
            body.lacks_default = !std::is_default_constructible_v<T>;
        } else if constexpr (has<members, T> && std::is_default_constructible_v<T>) {
            static const T defaults = T();
            body.defaults = std::is_trivially_default_constructible_v<T> ? nullptr : &defaults;
        }
        return fr_class_define_(&desc, &body);
    }
    static fr_type first_id() {
        if constexpr (has<members, T>) {
            return fr_describe_(fr_members_of_<T>{define});
        } else {
            return define(nullptr, 0);
        }
    }
    /* Not id<T>, which a loader may bind to another module's copy. */
    static fr_type own_id() {
#if FR_GNU_
        const fr_type known = FR_CACHED_(desc.id);
#else
        const fr_type known = *static_cast<const volatile fr_type *>(&desc.id);
#endif
        return known != 0 ? known : first_id();
    }
    static constexpr fr_class_desc_ blank() noexcept {
        fr_class_desc_ made{};
        made.announcement.id = own_id;
        made.announcement.described = has<members, T>;
        made.signature = signature<T>();
        made.given_name = name<T>;
        made.module = &this_module::key;
        made.size = is_tag<T> ? 0 : sizeof(T);
        made.alignment = is_tag<T> ? 1 : alignof(T);
        made.is_built_in = std::is_fundamental_v<T>;
        return made;
    }
    static inline fr_class_desc_ desc = blank();

    /* From start-up on, so that a load finds a type that has not been used yet. */
    static inline struct announcer {
        announcer() noexcept {
            fr_class_announce_(&desc, true);
        }
        ~announcer() {
            fr_class_announce_(&desc, false);
        }
    } announced;
};

/* For std::array. */
template <typename T> constexpr size_t length = 0;
template <template <typename, size_t> class Array, typename T, size_t N>
inline constexpr size_t
    length<Array<T, N>> = sizeof(Array<T, N>) == N * sizeof(T) && has<item, Array<T, N>> ? N : 0;

template <typename T> constexpr bool is_list = has<resizing, T> && !is_plain<T> && !has<members, T>;

/* Plain data may be described in C, which does not show here; but std::optional and its like never
 * are. */
template <typename T> constexpr bool is_standard() {
    const char *at = signature<T>();
    while (*at != '\0' && *at != '=') {
        at++;
    }
    const char *prefix = "= std::";
    while (*prefix != '\0' && *at == *prefix) {
        at++;
        prefix++;
    }
    return *prefix == '\0';
}

template <typename T> constexpr fr_field_kind kind_of() {
    if constexpr (std::is_array_v<T>) {
        return kind_of<std::remove_extent_t<T>>();
    } else if constexpr (length<T> != 0 || is_list<T>) {
        return kind_of<item<T>>();
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
        static_assert(sizeof(T) <= 8, "FR_MEMBERS takes numbers of up to 64 bits");
        return fr_kind_<T>();
    } else {
        static_assert(std::is_class_v<T> && (has<members, T> || (is_plain<T> && !is_standard<T>())),
                      "FR_MEMBERS takes numbers, enums, fr::entity, described structs, arrays, "
                      "strings and vectors; wrap any other member in FR_OMITTED");
        return std::is_same_v<T, entity> ? FR_FIELD_ENTITY : FR_FIELD_STRUCT;
    }
}

template <typename T> fr_shape_ shape_of() {
    fr_shape_ shape{};
    shape.field = {nullptr, kind_of<T>(), 0, 0, sizeof(T), 1};
    if constexpr (std::is_array_v<T> || length<T> != 0) {
        using element = bare<decltype(std::declval<T &>()[0])>;
        shape = shape_of<element>();
        shape.field.count = sizeof(T) / shape.field.size;
    } else if constexpr (is_list<T>) {
        shape.is_owned = true;
        shape.is_text = std::is_same_v<item<T>, char>;
        shape.item = shape_of<item<T>>;
        shape.items = [](char *list, size_t *count) noexcept {
            *count = reinterpret_cast<T *>(list)->size();
            return reinterpret_cast<char *>(reinterpret_cast<T *>(list)->data());
        };
        shape.refill = [](char *list, size_t count) noexcept {
            return guard(nullptr, false, [&] {
                reinterpret_cast<T *>(list)->clear();
                reinterpret_cast<T *>(list)->resize(count);
            });
        };
        shape.swap = [](char *list, char *other) noexcept {
            std::swap(*reinterpret_cast<T *>(list), *reinterpret_cast<T *>(other));
        };
    } else if constexpr (std::is_enum_v<T>) {
        if (fr_in_c_<T>::known.described) {
            shape.field.kind = FR_FIELD_ENUM;
            shape.field.type = id<T>();
        }
    } else if constexpr (std::is_class_v<T> && !std::is_same_v<T, entity>) {
        shape.is_owned = !is_plain<T>;
        shape.field.type = fr_shape_id_(id<T>, shape.is_owned);
        if constexpr (!is_plain<T>) {
            shape.signature = signature<T>();
            shape.describe = [](fr_type (*with)(const fr_shape_ *, size_t)) {
                return fr_describe_(fr_members_of_<T>{with});
            };
        }
    }
    return shape;
}

/* Not by offsetof, which is only for standard layouts. The room is never read. */
template <typename T, bool Omitted, typename Member, typename Base>
#if FR_GNU_
__attribute__((no_sanitize("vptr")))
#endif
fr_shape_
member(const char *text, Member Base::*pointer) {
    fr_shape_ shape{};
    if constexpr (Omitted) {
        shape.field = {nullptr, FR_FIELD_OMITTED, 0, 0, sizeof(Member), 1};
    } else {
        static_assert(!std::is_const_v<Member>,
                      "a load cannot write a const member; wrap it in FR_OMITTED");
        shape = shape_of<std::remove_cv_t<Member>>();
    }
    if constexpr (!Omitted && !is_plain<std::remove_all_extents_t<Member>>) {
        shape.read = [](void *, void *value, const fr_json *json) {
            const fr_shape_ own = shape_of<Member>();
            return fr_shape_read_(&own, value, json);
        };
        shape.write = [](void *, const void *value, fr_json_writer *writer) {
            const fr_shape_ own = shape_of<Member>();
            return fr_shape_write_(&own, value, writer);
        };
    }
    alignas(T) char room[sizeof(T)];
    const char *at = &reinterpret_cast<const char &>(reinterpret_cast<T *>(room)->*pointer);
    shape.field.name = text;
    shape.field.offset = static_cast<size_t>(at - room);
    return shape;
}

} // namespace detail

/* The fr_type of T, for the C calls. A type with FR_TYPE has the same one in both languages. */
template <typename T> fr_type id() {
    return detail::type<detail::bare<T>>::own_id();
}

/* ---- Terms: what each kind of parameter declares, and where it gets its value ---- */

namespace detail {

template <typename... T> struct list {};

/* What a listener, an observer or a monitor is told. */
struct news {
    fr_registry *raw;
    fr_entity subject;
    const void *value; /* nullptr: get it from the entity */
    const void *old;
};

struct declaration {
    fr_query_desc desc{};
    size_t count = 0;

    void add(fr_type type, fr_term_kind kind) {
        desc.terms[count++] = {type, kind};
    }
};

/* `open` starts a view, or gives false to skip it. If a type is sparse, `seek` then precedes each
 * row, which is at(0). `hear` is in place of both for a callback about one entity or event. */
struct basic_term {
    using component = void;
    static constexpr size_t count = 0;     /* of the query's terms */
    static constexpr bool selects = false; /* whether it requires a type */
    static constexpr bool per_row = true;  /* whether it means nothing without a query */
    static constexpr bool binds = true;    /* whether it has a name in a structured binding */
    static constexpr bool in_news = true;  /* whether it has `hear` */

    static void declare(declaration & /*query*/) {
    }
    static bool open(const fr_view & /*rows*/, bool * /*by_row*/) {
        return true;
    }
    static void seek(const fr_view & /*rows*/, uint32_t /*row*/) {
    }
    static void hear(const news & /*told*/) {
    }
};

template <typename T, bool Optional> struct value_term : basic_term {
    static constexpr bool writes = !std::is_const_v<T>;
    T *column = nullptr;
    T *cells = nullptr;
    bool sparse = false;

    static void declare(declaration &query) {
        query.add(id<T>(), Optional ? (writes ? FR_TERM_WRITE_OPTIONAL : FR_TERM_READ_OPTIONAL)
                                    : (writes ? FR_TERM_WRITE : FR_TERM_READ));
    }
    bool open(const fr_view &rows, bool *by_row) {
        bool found_sparse = false;
        cells = column = static_cast<T *>(fr_view_cells_(&rows, id<T>(), writes, &found_sparse));
        sparse = found_sparse;
        *by_row = *by_row || sparse;
        return Optional || cells != nullptr || sparse;
    }
    void seek(const fr_view &rows, uint32_t row) {
        if constexpr (writes) { /* by row, or a reader inside the loop would miss the later ones */
            cells = static_cast<T *>(fr_view_value_mut(&rows, id<T>(), row));
        } else if (sparse) {
            cells = static_cast<T *>(fr_view_value(&rows, id<T>(), row));
        } else {
            cells = !Optional || column != nullptr ? column + row : nullptr;
        }
    }
    void hear(const news &told) {
        cells = static_cast<T *>(
            told.value != nullptr ? told.value : fr_entity_get(told.raw, told.subject, id<T>()));
    }
    decltype(auto) at(size_t i) const {
        if constexpr (Optional) {
            return cells != nullptr ? cells + i : nullptr;
        } else {
            return cells[i];
        }
    }
};

template <typename T, bool Optional> struct tag_term : basic_term {
    static constexpr bool binds = Optional;
    bare<T> tag{};
    bool present = false;
    bool sparse = false;

    static void declare(declaration &query) {
        query.add(id<T>(), Optional ? FR_TERM_READ_OPTIONAL : FR_TERM_WITH);
    }
    bool open(const fr_view &rows, bool *by_row) {
        if (Optional) {
            bool found_sparse = false;
            fr_view_cells_(&rows, id<T>(), false, &found_sparse);
            sparse = found_sparse;
            *by_row = *by_row || sparse;
            present = !sparse && fr_view_has(&rows, id<T>());
        }
        return true;
    }
    void seek(const fr_view &rows, uint32_t row) {
        if (Optional && sparse) {
            hear({rows.registry, rows.entities[row], nullptr, nullptr});
        }
    }
    void hear(const news &told) {
        present = Optional && fr_entity_has(told.raw, told.subject, id<T>());
    }
    decltype(auto) at(size_t /*i*/) {
        if constexpr (Optional) {
            return present ? &tag : nullptr;
        } else {
            return (tag);
        }
    }
};

template <typename T, bool Optional>
struct component_term
    : std::conditional_t<is_tag<T>, tag_term<T, Optional>, value_term<T, Optional>> {
    using component = T;
    static constexpr size_t count = 1;
    static constexpr bool selects = !Optional;
};

template <typename T> struct term : component_term<T, false> {};
template <typename T> struct term<T *> : component_term<T, true> {};

/* One whose value is the same for all of a view. */
template <typename T> struct constant_term : basic_term {
    T value{};

    T &at(size_t /*i*/) {
        return value;
    }
};

template <> struct term<entity> : basic_term {
    const fr_entity *handles = nullptr;

    bool open(const fr_view &rows, bool * /*by_row*/) {
        handles = rows.entities;
        return true;
    }
    void seek(const fr_view &rows, uint32_t row) {
        handles = rows.entities + row;
    }
    void hear(const news &told) {
        handles = &told.subject;
    }
    [[nodiscard]] entity at(size_t i) const {
        return handles[i];
    }
};

template <> struct term<row> : basic_term {
    static constexpr bool in_news = false;
    size_t first = 0;

    bool open(const fr_view &rows, bool * /*by_row*/) {
        first = rows.offset;
        return true;
    }
    void seek(const fr_view &rows, uint32_t number) {
        first = rows.offset + number;
    }
    [[nodiscard]] row at(size_t i) const {
        return {{}, first + i};
    }
};

template <> struct term<dt> : constant_term<dt> {
    static constexpr bool per_row = false;
    static constexpr bool in_news = false;

    bool open(const fr_view &rows, bool * /*by_row*/) {
        value.seconds = rows.dt;
        return true;
    }
};

template <fr_term_kind First, fr_term_kind Rest, typename... T>
struct term<filter<First, Rest, T...>> : constant_term<filter<First, Rest, T...>> {
    static constexpr size_t count = sizeof...(T);
    static constexpr bool selects = First != FR_TERM_WITHOUT && count > 0;
    static constexpr bool binds = false;

    static void declare(declaration &query) {
        const size_t first = query.count;
        (query.add(id<T>(), query.count == first ? First : Rest), ...);
    }
};

template <uint32_t Rows> struct term<batch_size<Rows>> : constant_term<batch_size<Rows>> {
    static constexpr bool binds = false;

    static void declare(declaration &query) {
        query.desc.batch_size = Rows;
    }
};

template <typename T> struct term<lookup<T>> : constant_term<lookup<T>> {
    static constexpr size_t count = 1;
    static constexpr bool per_row = false;
    static constexpr bool in_news = false;

    static void declare(declaration &query) {
        query.add(id<T>(), FR_TERM_LOOKUP);
    }
    bool open(const fr_view &rows, bool * /*by_row*/) {
        this->value.raw = fr_lookup_of(rows.registry, id<T>());
        return true;
    }
};

template <typename T> T *get_resource(fr_registry *raw) {
    if constexpr (std::is_const_v<T>) {
        return static_cast<T *>(fr_resource_get(raw, id<T>()));
    } else {
        return static_cast<T *>(fr_resource_get_mut(raw, id<T>()));
    }
}

template <typename T> struct term<resource<T>> : constant_term<resource<T>> {
    static constexpr size_t count = 1;
    static constexpr bool per_row = false;
    static constexpr bool in_news = false;

    static void declare(declaration &query) {
        query.add(id<T>(), std::is_const_v<T> ? FR_TERM_READ_RESOURCE : FR_TERM_WRITE_RESOURCE);
    }
    bool open(const fr_view &rows, bool * /*by_row*/) {
        this->value.value = get_resource<T>(rows.registry);
        return this->value.value != nullptr;
    }
};

template <typename T> struct term<previous<T>> : constant_term<previous<T>> {
    void hear(const news &told) {
        this->value.value = static_cast<const T *>(told.old);
    }
};

template <typename Handle> struct handle_term : constant_term<Handle> {
    static constexpr bool per_row = false;

    bool open(const fr_view &rows, bool * /*by_row*/) {
        this->value = Handle(rows.registry);
        return true;
    }
    void hear(const news &told) {
        this->value = Handle(told.raw);
    }
};

template <typename T> constexpr bool is_previous = false;
template <typename T> inline constexpr bool is_previous<previous<T>> = true;
template <typename T, typename... Among>
constexpr size_t times = (0 + ... + std::is_same_v<T, Among>);
template <typename Term> using component_of = typename term<Term>::component;
template <typename Term> constexpr bool is_component = !std::is_void_v<component_of<Term>>;
template <typename Term>
constexpr bool writes = is_component<Term> && !std::is_const_v<component_of<Term>> &&
                        !std::is_empty_v<component_of<Term>>;

/* A float is surely meant as the time step, and an fr_entity as the handle. */
template <typename... T> constexpr bool check_no_number() {
    constexpr bool none = !(false || ... || std::is_arithmetic_v<std::remove_pointer_t<bare<T>>>);
    static_assert(none, "take fr::dt for the time step and fr::entity for the handle; put any "
                        "other number in a struct");
    return none;
}

/* A list of terms, which are written as for fr::query. */
template <typename... Term> struct terms {
    static constexpr bool per_row = (false || ... || term<Term>::per_row);
    static constexpr size_t components = (0 + ... + is_component<Term>);
    template <typename T> static constexpr bool has_term = times<T, Term...> != 0;
    template <typename T>
    static constexpr size_t naming = times<bare<T>, bare<component_of<Term>>...>;
    template <typename T>
    static constexpr bool looks_up = has_term<lookup<T>> || has_term<lookup<const T>>;
    template <typename T>
    static constexpr bool may_write = has_term<bare<T>> || has_term<bare<T> *>;

    template <bool Async> static void check() {
        check_no_number<Term...>();
        static_assert((true && ... && (!is_component<Term> || naming<component_of<Term>> == 1)),
                      "a component is named twice; drop one");
        static_assert((0 + ... + term<Term>::count) <= FR_MAX_TERMS,
                      "a query has at most 32 terms");
        static_assert(!(false || ... || is_previous<Term>), "only on_replace has an fr::previous");
        static_assert(!Async || !has_term<registry>,
                      "a pass cannot take fr::registry; take fr::commands, fr::lookup or "
                      "fr::resource, or make it sequential");
        static_assert(!Async || !(false || ... || (writes<Term> && looks_up<component_of<Term>>)),
                      "a pass cannot both write a type and look it up; write to a second type, or "
                      "make it sequential");
    }
    static fr_query *query(fr_registry *raw, const char *label = nullptr) {
        static_assert((false || ... || term<Term>::selects),
                      "a query must require a component: take a T &, a const T &, or fr::with<T>");
        declaration made;
        made.desc.name = label;
        (term<Term>::declare(made), ...);
        return fr_query_get(raw, &made.desc);
    }

    /* The lambda is called in one place, so that it is inlined, in a loop that can be vectorised.
     */
    template <typename Fn, typename... Lead>
    static void run(const fr_view &rows, Fn &fn, term<Term>... each, Lead &...lead) {
        bool is_sparse = false;
        if (!(true && ... && each.open(rows, &is_sparse))) {
            return;
        }
        const bool by_row = is_sparse;
        const uint32_t end = per_row ? rows.count : 1;
        const size_t length = by_row ? 1 : end;
        uint32_t row = 0;
        do {
            if (by_row) {
                (each.seek(rows, row), ...);
            }
            for (size_t i = 0; i < length; i++) {
                fn(lead..., each.at(i)...);
            }
        } while (by_row && ++row < end);
    }
    template <typename Fn, typename... Lead>
    static void visit(const fr_view &rows, Fn &fn, Lead &...lead) {
        run<Fn, Lead...>(rows, fn, term<Term>()..., lead...);
    }

    template <typename Fn> static void tell(const news &told, Fn &fn) {
        constexpr bool valid = (true && ... && (term<Term>::in_news && !writes<Term>));
        static_assert(valid, "a listener, observer or monitor takes const components, fr::entity "
                             "and fr::registry");
        if constexpr (valid) {
            guard(told.raw, false, [&] {
                [&](term<Term>... each) {
                    (each.hear(told), ...);
                    fn(each.at(0)...);
                }(term<Term>()...);
            });
        }
    }
    /* Of its one component. */
    static fr_type subject() {
        static_assert(components == 1 && (0 + ... + term<Term>::count) == 1,
                      "a listener or observer takes one const T &, which says what it is for");
        declaration made;
        (term<Term>::declare(made), ...);
        return made.desc.terms[0].type;
    }
    template <typename Other> static constexpr bool are_among() {
        return (true && ... &&
                (!is_component<Term> || !term<Term>::selects || Other::template has_term<Term>));
    }
};

template <typename... Term> struct view_terms : terms<Term...> {
    template <typename Fn, typename... Lead>
    static void visit(const fr_view &rows, Fn &fn, Lead &...lead) {
        view<Term...> whole(rows);
        fn(lead..., whole);
    }
};

/* ---- From a lambda to its terms ---- */

template <typename R, typename... A> list<A...> parameters(R (*fn)(A...));
template <typename R, typename C, typename... A> list<A...> parameters(R (C::*fn)(A...));
template <typename R, typename C, typename... A> list<A...> parameters(R (C::*fn)(A...) const);
template <typename Fn> auto parameters(const Fn &fn) -> decltype(parameters(&Fn::operator()));
template <typename Fn> using parameters_of = decltype(parameters(std::declval<Fn>()));

template <typename A>
using term_for = std::conditional_t<is_special<bare<A>> || std::is_pointer_v<bare<A>>, bare<A>,
                                    std::remove_reference_t<A>>;
template <typename A>
constexpr bool is_passed_well = std::is_lvalue_reference_v<A> || std::is_pointer_v<A> ||
                                is_special<bare<A>> || std::is_empty_v<A>;
template <typename A>
constexpr bool is_world =
    std::is_base_of_v<registry, bare<A>> && !std::is_same_v<registry, bare<A>>;

template <typename... Term> struct terms_of_list { using type = terms<Term...>; };
template <typename... Term> struct terms_of_list<view<Term...>> {
    using type = view_terms<Term...>;
};

template <typename... A> auto terms_of_parameters(list<A...> /*all*/) {
    constexpr bool well = (true && ... && is_passed_well<A>);
    constexpr bool worldly = (false || ... || is_world<A>);
    constexpr bool numberless = check_no_number<A...>();
    static_assert(well || !numberless,
                  "take a component as T & to write it, or as const T & to read it");
    static_assert(!worldly, "take fr::registry, or capture the world");
    if constexpr (well && numberless && !worldly) {
        return typename terms_of_list<term_for<A>...>::type();
    }
}

template <typename First, typename... A> list<A...> rest(list<First, A...> all);

/* void after a mistake, so that its message is the only one. */
template <typename Fn, bool SkipFirst> auto terms_of_lambda() {
    static_assert(has<parameters_of, Fn>, "pass a lambda whose parameters have types, not auto");
    if constexpr (has<parameters_of, Fn> && SkipFirst) {
        return terms_of_parameters(decltype(rest(parameters_of<Fn>()))());
    } else if constexpr (has<parameters_of, Fn>) {
        return terms_of_parameters(parameters_of<Fn>());
    }
}

template <typename Fn, bool SkipFirst = false>
using terms_of = decltype(terms_of_lambda<Fn, SkipFirst>());
template <typename Fn> constexpr bool is_usable = !std::is_void_v<terms_of<Fn>>;

template <typename Fn, typename... A> void check_shared(list<A...> /*all*/) {
    static_assert(std::is_invocable_v<const Fn &, A...>,
                  "threads share a parallel lambda, so it cannot be mutable");
}

template <typename Fn, bool Async> void on_view(const fr_view *rows, void *fn) noexcept {
    terms_of<Fn>::template check<Async>();
    if constexpr (Async) {
        check_shared<Fn>(parameters_of<Fn>());
    }
    guard(rows->registry, Async, [&] { terms_of<Fn>::visit(*rows, *static_cast<Fn *>(fn)); });
}

template <typename Fn> struct closure : fr_closure_ {
    Fn fn;

    closure(fr_registry *raw, fr_closure_kind_ what, Fn &&given)
        : fr_closure_(), fn(std::move(given)) {
        release = [](fr_closure_ *self) { delete static_cast<closure *>(self); };
        registry = raw;
        kind = what;
    }
    /* nullptr if it has ended. */
    static Fn *of(void *context) {
        auto *self = static_cast<closure *>(static_cast<fr_closure_ *>(context));
        return FR_LOAD_(&self->is_muted) ? nullptr : &self->fn;
    }
};

/* The context of work that may run later: a copy of the lambda, on the heap if need be. */
template <typename Fn> struct lent {
    fr_context context;
    closure<Fn> *kept = nullptr;

    lent(fr_registry *raw, Fn &fn) : context{&fn, sizeof fn} {
        if constexpr (!is_plain<Fn> || alignof(Fn) > 64) {
            kept = new closure<Fn>(raw, FR_CLOSURE_WORK_, std::move(fn));
            context = {&kept->fn, 0};
        }
    }
    lent(const lent &) = delete;
    ~lent() {
        if (kept != nullptr) {
            fr_closure_end_(kept);
        }
    }
};

/* A value for a call that takes it over, which moves from it and so ends its life. */
template <typename T, bool Plain = is_plain<T>> struct handed {
    alignas(T) unsigned char room[sizeof(T)];
    bool taken = false;

    template <typename From> handed(special /*unlike a copy*/, From &&from) {
        constexpr bool possible =
            std::is_same_v<From, T> ? std::is_move_constructible_v<T> : can_copy<T>();
        static_assert(possible || std::is_same_v<From, T>,
                      "this type cannot be copied; std::move it");
        if constexpr (possible) {
            ::new (static_cast<void *>(room)) T(std::forward<From>(from));
        }
    }
    handed(const handed &) = delete;
    ~handed() {
        if (!taken) {
            std::launder(reinterpret_cast<T *>(room))->~T();
        }
    }
    [[nodiscard]] fr_value value() const {
        return {id<T>(), room};
    }
};

template <typename T> fr_value value_of(const T &value) {
    return {id<T>(), is_tag<T> ? nullptr : &reinterpret_cast<const char &>(value)};
}

template <typename T> struct handed<T, true> {
    const T &held;
    bool taken = false;

    handed(special /*unlike a copy*/, const T &from) : held(from) {
    }
    [[nodiscard]] fr_value value() const {
        return value_of(held);
    }
};

/* A new value for a component that a spawn's lambda takes, unless the spawn has one. */
template <typename T, bool Wanted> struct fresh {
    static void append(fr_value * /*values*/, size_t & /*count*/) {
    }
};

template <typename T> struct fresh<T, true> {
    std::conditional_t<is_plain<T>, T, char> plain{};

    void append(fr_value *values, size_t &count) const {
        values[count++] = {id<T>(), is_plain<T> ? &plain : nullptr};
    }
};

/* ---- Range-for ---- */

template <size_t I, typename Term> struct place : term<Term> {};

template <typename Indices, typename... Term> struct cursor_of;
template <size_t... I, typename... Term>
struct cursor_of<std::index_sequence<I...>, Term...> : place<I, Term>... {
    static constexpr size_t bound = (0 + ... + term<Term>::binds);
    const fr_view *rows = nullptr;
    uint32_t index = 0;
    uint32_t end = 0;
    bool by_row = false;

    bool start(const fr_view &next) {
        rows = &next;
        index = 0;
        by_row = false;
        end = (true && ... && place<I, Term>::open(next, &by_row)) ? next.count : 0;
        return arrive();
    }
    bool arrive() {
        if (by_row && index < end) {
            (place<I, Term>::seek(*rows, index), ...);
        }
        return index < end;
    }
    static constexpr size_t place_of(size_t name) {
        size_t found = 0;
        size_t seen = 0;
        ((found = term<Term>::binds && seen++ == name ? I : found), ...);
        return found;
    }
    template <size_t At, typename T> static place<At, T> &pick(place<At, T> &found) {
        return found;
    }
    template <size_t Name> decltype(auto) get() {
        return pick<place_of(Name)>(*this).at(by_row ? 0 : index);
    }
};

template <typename... Term> using cursor = cursor_of<std::index_sequence_for<Term...>, Term...>;

/* What `auto [a, b]` takes apart. An iterator gives it as const, so that `auto &` binds too. */
template <typename Cursor> struct binding {
    Cursor *at;

    template <size_t Name> [[nodiscard]] decltype(auto) get() const {
        return at->template get<Name>();
    }
    /* for (Position &p : query) */
    using first = decltype(std::declval<Cursor &>().template get<0>());
    operator first() const {
        static_assert(Cursor::bound == 1,
                      "name each term of the loop, as in for (auto [a, b] : query)");
        return get<0>();
    }
};

struct sentinel {};

template <typename... Term> struct view_iterator {
    cursor<Term...> at;

    explicit view_iterator(const fr_view &rows) {
        at.start(rows);
    }
    const binding<cursor<Term...>> operator*() { /* NOLINT(readability-const-return-type) */
        return {&at};
    }
    void operator++() {
        at.index++;
        at.arrive();
    }
    bool operator!=(sentinel /*end*/) const {
        return at.index < at.end;
    }
};

/* Ends its loop however that is left. */
template <typename... Term> struct query_iterator {
    fr_view rows;
    cursor<Term...> at;

    explicit query_iterator(fr_query *raw) : rows(fr_query_begin(raw)) {
        next_view();
    }
    query_iterator(const query_iterator &) = delete;
    ~query_iterator() {
        fr_query_end(&rows);
    }
    void next_view() {
        fr_registry *raw = rows.registry;
        const size_t since = FR_LOAD_(fr_exception_count_(raw));
        while (fr_query_next(&rows)) {
            if (at.start(rows)) {
                return;
            }
        }
        rethrow(raw, since, false);
    }
    const binding<cursor<Term...>> operator*() { /* NOLINT(readability-const-return-type) */
        return {&at};
    }
    void operator++() {
        at.index++;
        if (!at.arrive()) {
            next_view();
        }
    }
    bool operator!=(sentinel /*end*/) const {
        return at.index < at.end;
    }
};

} // namespace detail

/* ---- Queries and views ---- */

/* A term is T to write, const T to read, a pointer to either if it is optional, or any of the
 * parameter types above. A binding names all but the filters and the required tags:
 *     for (auto [p, v] : world.query<Position, const Velocity, fr::without<Frozen>>()) {...} */
template <typename... Terms> class query {
  public:
    explicit query(fr_registry *raw, const char *label = nullptr)
        : raw_(detail::terms<Terms...>::query(raw, label)) {
        detail::terms<Terms...>::template check<false>();
    }
    [[nodiscard]] fr_query *raw() const {
        return raw_;
    }
    operator fr_query *() const {
        return raw_;
    }
    [[nodiscard]] size_t count() const {
        return fr_query_count(raw_);
    }
    [[nodiscard]] entity first() const {
        return fr_query_first(raw_);
    }
    [[nodiscard]] detail::query_iterator<Terms...> begin() const {
        return detail::query_iterator<Terms...>(raw_);
    }
    [[nodiscard]] detail::sentinel end() const {
        return {};
    }

  private:
    fr_query *raw_;
};

/* A lambda that takes only this is called once for each view. Its terms are as for a query. */
template <typename... Terms> class view : detail::special {
    using declared = detail::terms<Terms...>;

  public:
    explicit view(const fr_view &rows) : raw_(&rows) {
    }
    [[nodiscard]] const fr_view *raw() const {
        return raw_;
    }
    [[nodiscard]] size_t size() const {
        return raw_->count;
    }
    [[nodiscard]] const fr_entity *entities() const {
        return raw_->entities;
    }
    [[nodiscard]] float dt() const {
        return raw_->dt;
    }
    template <typename Commands = fr::commands> [[nodiscard]] Commands commands() const {
        return Commands(raw_->registry);
    }
    /* column<const T>() reads and column<T>() writes; nullptr if an optional one is absent. */
    template <typename T> [[nodiscard]] T *column() const {
        static_assert(declared::template naming<T> != 0,
                      "the view does not declare this component");
        static_assert(std::is_const_v<T> || declared::template may_write<T> ||
                          declared::template naming<T> == 0,
                      "the view only reads this component; ask for column<const T>()");
        if constexpr (std::is_const_v<T>) {
            return static_cast<T *>(fr_view_column(raw_, id<T>()));
        } else {
            return static_cast<T *>(fr_view_column_mut(raw_, id<T>()));
        }
    }
    template <typename T> [[nodiscard]] fr::lookup<T> lookup() const {
        static_assert(declared::template looks_up<detail::bare<T>>,
                      "the view does not declare this fr::lookup");
        return {{}, fr_lookup_of(raw_->registry, id<T>())};
    }
    /* nullptr if it is not set. */
    template <typename T> [[nodiscard]] T *resource() const {
        static_assert(declared::template has_term<fr::resource<T>> ||
                          declared::template has_term<fr::resource<detail::bare<T>>>,
                      "the view does not declare this fr::resource, or only reads it");
        return detail::get_resource<T>(raw_->registry);
    }
    [[nodiscard]] detail::view_iterator<Terms...> begin() const {
        return detail::view_iterator<Terms...>(*raw_);
    }
    [[nodiscard]] detail::sentinel end() const {
        return {};
    }

  private:
    const fr_view *raw_;
};

/* ---- Ownership ---- */

/* A listener, observer or monitor, which ends with this. It may outlive its world. */
class [[nodiscard]] subscription {
  public:
    subscription() = default;
    explicit subscription(fr_closure_ *closure) : closure_(closure) {
    }
    subscription(subscription &&other) noexcept : closure_(std::exchange(other.closure_, nullptr)) {
    }
    subscription &operator=(subscription other) noexcept {
        std::swap(closure_, other.closure_);
        return *this;
    }
    ~subscription() {
        reset();
    }
    /* False if it is empty, as after a failure. */
    explicit operator bool() const {
        return closure_ != nullptr;
    }
    void reset() noexcept {
        if (closure_ != nullptr) {
            fr_closure_end_(std::exchange(closure_, nullptr));
        }
    }
    /* Lets it last as long as the world, or the system that made it. */
    void keep() noexcept {
        if (closure_ != nullptr && closure_->registry != nullptr) {
            std::exchange(closure_, nullptr)->is_held = false;
        }
    }

  private:
    fr_closure_ *closure_ = nullptr;
};

/* It may outlive its world. */
class snapshot {
  public:
    snapshot() = default;
    explicit snapshot(fr_registry *raw, const fr_snapshot_desc &desc = {})
        : raw_(fr_snapshot_create(raw, &desc)) {
    }
    snapshot(snapshot &&other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {
    }
    snapshot &operator=(snapshot other) noexcept {
        std::swap(raw_, other.raw_);
        return *this;
    }
    ~snapshot() {
        fr_snapshot_destroy(raw_);
    }
    [[nodiscard]] fr_snapshot *raw() const {
        return raw_;
    }
    operator fr_snapshot *() const {
        return raw_;
    }

  private:
    fr_snapshot *raw_ = nullptr;
};

/* ---- The world ---- */

/* NOLINTBEGIN(readability-make-member-function-const): what changes the world is not const */

/* What a pass may do with a registry: structural changes, events, and questions about structure.
 * It does not own the registry, and any C call takes it in place of one. */
class commands : detail::special {
  public:
    commands() : commands(nullptr) {
    }
    explicit commands(fr_registry *raw) : raw_(raw), thrown_(fr_exception_count_(raw)) {
    }
    [[nodiscard]] fr_registry *raw() const {
        return raw_;
    }
    operator fr_registry *() const {
        return raw_;
    }
    /* Makes any C call, and throws what its callbacks threw: call(fr_component_unregister, type).
     */
    template <typename Function, typename... Arguments>
    auto call(Function function, Arguments &&...arguments) {
        return rethrowing(false, [&] { return function(raw_, arguments...); });
    }

    template <typename... T> entity create(T &&...values) {
        return give([&](const fr_value *all, size_t n) { return fr_entity_create(raw_, all, n); },
                    std::forward<T>(values)...);
    }
    fr_result destroy(entity subject) {
        return call(fr_entity_destroy, subject);
    }
    template <typename... T> fr_result add(entity to, T &&...values) {
        return give([&](const fr_value *all, size_t n) { return fr_entity_add(raw_, to, all, n); },
                    std::forward<T>(values)...);
    }
    /* add<Frozen>(entity) */
    template <typename T> fr_result add(entity to) {
        return add(to, T());
    }
    template <typename T> fr_result remove(entity from) {
        return call(fr_entity_remove, from, id<T>());
    }
    [[nodiscard]] bool alive(entity subject) const {
        return fr_entity_alive(raw_, subject);
    }
    template <typename T> [[nodiscard]] bool has(entity subject) const {
        return fr_entity_has(raw_, subject, id<T>());
    }
    [[nodiscard]] size_t count() const {
        return fr_entity_count(raw_);
    }

    template <typename... T> fr_result spawn(size_t count, const T &...values) {
        return spawn_from(FR_NO_ENTITY, {count, nullptr, 0, nullptr, {}}, values...);
    }
    /* `init` then visits them. The components that it takes are added too, newly constructed. */
    template <typename Fn, typename... T>
    fr_result spawn_each(size_t count, Fn init, const T &...values) {
        if constexpr (detail::is_usable<Fn>) {
            const detail::lent<Fn> lent(raw_, init);
            return spawn_with(detail::terms_of<Fn>(), FR_NO_ENTITY,
                              {count, nullptr, 0, detail::on_view<Fn, false>, lent.context},
                              values...);
        } else {
            return FR_ERROR_ARGUMENT;
        }
    }

    template <typename... T> entity clone(entity source, T &&...values) {
        return give(
            [&](const fr_value *all, size_t n) { return fr_entity_clone(raw_, source, all, n); },
            std::forward<T>(values)...);
    }
    fr_result make_prefab(entity root) {
        return call(fr_prefab_make, root);
    }
    template <typename... T> entity instantiate(entity root, T &&...values) {
        return give([&](const fr_value *all,
                        size_t n) { return fr_prefab_instantiate(raw_, root, all, n); },
                    std::forward<T>(values)...);
    }
    template <typename... T>
    fr_result spawn_instances(entity root, size_t count, const T &...values) {
        /* fr_entity_if_alive(FR_NO_ENTITY) is dead too, but cannot be taken for "no prefab". */
        return spawn_from(root != FR_NO_ENTITY ? root.handle : fr_entity_if_alive(root),
                          {count, nullptr, 0, nullptr, {}}, values...);
    }

    fr_result set_parent(entity child, entity to) {
        return call(fr_entity_set_parent, child, to);
    }
    [[nodiscard]] entity parent_of(entity child) const {
        return fr_entity_parent(raw_, child);
    }
    [[nodiscard]] entity first_child(entity of) const {
        return fr_entity_first_child(raw_, of);
    }
    [[nodiscard]] entity next_sibling(entity of) const {
        return fr_entity_next_sibling(raw_, of);
    }
    fr_result set_enabled(entity root, bool enabled) {
        return call(fr_entity_set_enabled, root, enabled);
    }
    fr_result set_name(entity subject, const char *text) {
        return call(fr_entity_set_name, subject, text);
    }
    [[nodiscard]] const char *name_of(entity subject) const {
        return fr_entity_name(raw_, subject);
    }
    [[nodiscard]] entity find(const char *path, entity from = {}) const {
        return fr_entity_find(raw_, from, path);
    }

    template <typename T> fr_result set_resource(T &&value) {
        static_assert(!detail::is_tag<detail::bare<T>>, "a resource needs a member");
        return give([&](const fr_value *one,
                        size_t) { return fr_resource_set(raw_, one->type, one->data); },
                    std::forward<T>(value));
    }
    template <typename T> fr_result remove_resource() {
        return call(fr_resource_remove, id<T>());
    }

    template <typename T> fr_result send(const T &event) {
        return call(fr_event_send, id<T>(), detail::value_of(event).data);
    }
    template <typename T> fr_result post(T &&event) {
        return give(
            [&](const fr_value *one, size_t) { return fr_event_post(raw_, one->type, one->data); },
            std::forward<T>(event));
    }

  protected:
    template <typename Call>
    auto rethrowing(bool with_passes, const Call &body) -> decltype(body()) {
        const size_t since = FR_LOAD_(thrown_);
        const auto result = body();
        if (with_passes || FR_LOAD_(thrown_) != since) {
            detail::rethrow(raw_, since, with_passes);
        }
        return result;
    }

  private:
    static bool succeeded(fr_result result) {
        return result == FR_OK;
    }
    static bool succeeded(fr_entity made) {
        return made != FR_NO_ENTITY;
    }
    template <typename Call, typename... T> auto give(const Call &body, T &&...values) {
        return give_handed(
            body, detail::handed<detail::bare<T>>(detail::special(), std::forward<T>(values))...);
    }
    template <typename Call, typename... Handed>
    auto give_handed(const Call &body, Handed &&...each) {
        static_assert((true && ... && (detail::times<Handed, Handed...> == 1)),
                      "a component is given twice; drop one");
        const fr_value values[sizeof...(each) + (sizeof...(each) == 0)] = {each.value()...};
        return rethrowing(false, [&] {
            const auto result = body(values, sizeof...(each));
            ((each.taken = succeeded(result)), ...);
            return result;
        });
    }
    template <typename... Term, typename... T>
    fr_result spawn_with(detail::terms<Term...> /*taken*/, fr_entity root, fr_spawn_desc desc,
                         const T &...given) {
        static_assert((true && ... && detail::can_copy<T>()),
                      "a spawn copies its values; let spawn_each construct this one");
        fr_value values[sizeof...(Term) + sizeof...(T) + 1] = {detail::value_of(given)...};
        desc.values = values;
        desc.value_count = sizeof...(T);
        return [&](const auto &...fresh) {
            (fresh.append(values, desc.value_count), ...);
            return root != FR_NO_ENTITY ? call(fr_prefab_spawn, root, &desc)
                                        : call(fr_entity_spawn, &desc);
        }(detail::fresh < detail::bare<detail::component_of<Term>>,
               detail::is_component<Term> &&
                   detail::times<detail::bare<detail::component_of<Term>>, T...> == 0 > ()...);
    }
    template <typename... T>
    fr_result spawn_from(fr_entity root, fr_spawn_desc desc, const T &...given) {
        return spawn_with(detail::terms<>(), root, desc, given...);
    }

    fr_registry *raw_;
    const size_t *thrown_;
};

/* All of a registry, without owning it: for a sequential lambda, or fr::registry(raw) in a plugin.
 */
class registry : public commands {
  public:
    using commands::commands;

    /* Optional: before a type's first use, to say how it is stored; and after a plugin's reload. */
    template <typename T> FR_HIDDEN_ fr_result component(storage where = storage::rows) {
        /* Not by id<T>(), which in a plugin may be the host's. */
        detail::type<T>::own_id();
        return fr_class_register_(raw(), &detail::type<T>::desc, where == storage::sparse,
                                  where == storage::local);
    }
    template <typename T> [[nodiscard]] const T *get(entity of) const {
        static_assert(!detail::is_tag<T>, "a tag has no value; ask with has<T>()");
        return static_cast<const T *>(fr_entity_get(raw(), of, id<T>()));
    }
    template <typename T> [[nodiscard]] T *get_mut(entity of) {
        static_assert(!detail::is_tag<T>, "a tag has no value; ask with has<T>()");
        return static_cast<T *>(fr_entity_get_mut(raw(), of, id<T>()));
    }
    template <typename T> [[nodiscard]] const T *resource() const {
        return detail::get_resource<const T>(raw());
    }
    template <typename T> [[nodiscard]] T *resource_mut() {
        return detail::get_resource<T>(raw());
    }

    /* Queries of different names are different readers of changes. */
    template <typename... Terms>
    [[nodiscard]] fr::query<Terms...> query(const char *label = nullptr) {
        return fr::query<Terms...>(raw(), label);
    }
    /* An exception ends it, as it would a loop. */
    template <typename Fn> fr_result each(Fn fn) {
        if constexpr (detail::is_usable<Fn>) {
            using terms = detail::terms_of<Fn>;
            terms::template check<false>();
            bool going = true;
            auto step = [&](const fr_view *some) {
                going = going && detail::guard(raw(), false, [&] { terms::visit(*some, fn); });
            };
            fr_query *rows = terms::query(raw());
            return rows == nullptr ? fr_last_error() : rethrowing(false, [&] {
                return fr_query_each(rows, forward_to<decltype(step), const fr_view *>, &step);
            });
        } else {
            return FR_ERROR_ARGUMENT;
        }
    }
    template <typename Fn> fr_result each_async(Fn fn) {
        if constexpr (detail::is_usable<Fn>) {
            const detail::lent<Fn> lent(raw(), fn);
            fr_query *rows = detail::terms_of<Fn>::query(raw());
            return rows == nullptr
                       ? fr_last_error()
                       : fr_query_each_async(rows, detail::on_view<Fn, true>, lent.context);
        } else {
            return FR_ERROR_ARGUMENT;
        }
    }
    /* fold(T &partial, terms...) runs as a pass; combine(T, T) gives two partials' total. After a
     * failure the result is `identity`. */
    template <typename T, typename Fold, typename Combine>
    [[nodiscard]] T reduce(T identity, Fold fold, Combine combine) {
        static_assert(detail::is_plain<T> && alignof(T) <= 64, "a partial result is plain data");
        using terms = detail::terms_of<Fold, true>;
        T total = identity;
        if constexpr (!std::is_void_v<terms>) {
            terms::template check<true>();
            detail::check_shared<Fold>(detail::parameters_of<Fold>());
            struct work {
                fr_registry *raw;
                Fold &fold;
                Combine &combine;
            } context{raw(), fold, combine};
            fr_reduce_desc desc{sizeof(T), &identity, nullptr, nullptr, &context};
            desc.fold = [](const fr_view *rows, void *partial, void *self) noexcept {
                detail::guard(rows->registry, true, [&] {
                    terms::visit(*rows, static_cast<work *>(self)->fold,
                                 *static_cast<T *>(partial));
                });
            };
            desc.combine = [](void *sum, const void *partial, void *self) noexcept {
                detail::guard(static_cast<work *>(self)->raw, false, [&] {
                    ::new (sum) T(static_cast<work *>(self)->combine(
                        T(*static_cast<T *>(sum)), *static_cast<const T *>(partial)));
                });
            };
            fr_query *rows = terms::query(raw());
            const auto body = [&] { return fr_query_reduce(rows, &desc, &total); };
            return rows != nullptr && rethrowing(false, body) == FR_OK ? total : identity;
        }
        return total;
    }
    /* fn(size_t begin, size_t end) */
    template <typename Fn> fr_result parallel_for(size_t count, const Fn &fn, size_t batch = 0) {
        auto step = [&](size_t begin, size_t end, uint32_t /*thread*/) {
            detail::guard(raw(), true, [&] { fn(begin, end); });
        };
        return call(fr_parallel_for, count, batch,
                    forward_to<decltype(step), size_t, size_t, uint32_t>, &step);
    }
    /* fn(World &world, const Local &local, const World *parent_world) */
    template <typename Local, typename World, typename Fn> fr_result propagate(const Fn &fn) {
        auto step = [&](void *result, const void *local, const void *above) {
            detail::guard(raw(), true, [&] {
                fn(*static_cast<World *>(result), *static_cast<const Local *>(local),
                   static_cast<const World *>(above));
            });
        };
        const fr_propagate_desc desc{id<Local>(), id<World>(),
                                     forward_to<decltype(step), void *, const void *, const void *>,
                                     &step};
        return call(fr_hierarchy_propagate, &desc);
    }

    /* The pipeline of that name, which is appended with this rate if there is none. */
    fr_pipeline_id pipeline(const char *text = "Main", float rate = 0, bool catch_up = false) {
        fr_pipeline_id found{};
        if (!fr_pipeline_find(raw(), text, &found)) {
            fr_pipeline_desc desc{};
            desc.name = text;
            desc.rate = rate;
            desc.catch_up = catch_up;
            fr_pipeline_register(raw(), &desc, FR_APPEND, &found);
        }
        return found;
    }
    /* Appends a system that runs as a pass, by default to the pipeline "Main". A lambda that takes
     * no component and no filter runs once instead, on the driver. */
    template <typename Fn> fr_result system(const char *text, Fn fn, fr_pipeline_id in = {}) {
        return add_system<true>(text, std::move(fn), in);
    }
    template <typename Fn>
    fr_result sequential_system(const char *text, Fn fn, fr_pipeline_id in = {}) {
        return add_system<false>(text, std::move(fn), in);
    }

    /* These four also throw what the passes that they waited for threw. */
    fr_result update(float seconds) {
        return rethrowing(true, [&] { return fr_registry_update(raw(), seconds); });
    }
    fr_result run(fr_pipeline_id which, float seconds) {
        return rethrowing(true, [&] { return fr_pipeline_run(raw(), which, seconds); });
    }
    fr_result wait() {
        return rethrowing(true, [&] { return fr_registry_wait(raw()); });
    }
    fr_result execute_tasks() {
        return rethrowing(true, [&] { return fr_registry_execute_tasks(raw()); });
    }

    /* Each takes a const T &, which says what it is for, and may take fr::registry. An observer may
     * also take fr::entity. */
    template <typename Fn> subscription listen(Fn fn) {
        return subscribe(
            FR_CLOSURE_LISTENER_, std::move(fn), [&](fr_closure_ *context, uint64_t *made) {
                fr_result result = FR_ERROR_ARGUMENT;
                if constexpr (detail::is_usable<Fn>) {
                    using terms = detail::terms_of<Fn>;
                    static_assert(!terms::template has_term<entity>,
                                  "an event has no entity; put one in it");
                    terms::template check<false>();
                    const auto hear = [](fr_registry *from, const void *event,
                                         void *self) noexcept {
                        if (Fn *listener = detail::closure<Fn>::of(self)) {
                            terms::tell({from, FR_NO_ENTITY, event, nullptr}, *listener);
                        }
                    };
                    fr_listener listener{};
                    result = fr_event_subscribe(raw(), terms::subject(), hear, context, &listener);
                    *made = listener.value;
                }
                return result;
            });
    }
    template <typename Fn> subscription on_add(Fn fn) {
        return observe<&fr_observer_desc::on_add>(std::move(fn));
    }
    template <typename Fn> subscription on_replace(Fn fn) {
        return observe<&fr_observer_desc::on_replace>(std::move(fn));
    }
    template <typename Fn> subscription on_remove(Fn fn) {
        return observe<&fr_observer_desc::on_remove>(std::move(fn));
    }
    /* The parameters of `on_enter` give the query. */
    template <typename Enter, typename Leave> subscription monitor(Enter on_enter, Leave on_leave) {
        using both = std::pair<Enter, Leave>;
        return subscribe(
            FR_CLOSURE_MONITOR_, both(std::move(on_enter), std::move(on_leave)),
            [&](fr_closure_ *context, uint64_t *made) {
                fr_result result = FR_ERROR_ARGUMENT;
                if constexpr (detail::is_usable<Enter> && detail::is_usable<Leave>) {
                    detail::terms_of<Enter>::template check<false>();
                    detail::terms_of<Leave>::template check<false>();
                    static_assert(
                        detail::terms_of<Leave>::template are_among<detail::terms_of<Enter>>(),
                        "on_leave takes a component that on_enter does not");
                    const fr_monitor_desc desc{detail::terms_of<Enter>::query(raw()),
                                               on_match<both, 0>, on_match<both, 1>, context};
                    fr_monitor added{};
                    result = fr_monitor_register(raw(), &desc, &added);
                    *made = added.value;
                }
                return result;
            });
    }

    template <typename T> [[nodiscard]] fr_index *index(const char *field) {
        const fr_index_desc desc{id<T>(), field, false, false};
        return fr_index_get(raw(), &desc);
    }
    template <typename T> fr_result relation(const char *field, fr_relation_rule rule) {
        const fr_relation_desc desc{id<T>(), field, rule};
        return fr_relation_register(raw(), &desc);
    }

    fr_result take(fr_snapshot *into) {
        return call(fr_snapshot_take, into);
    }
    fr_result restore(fr_snapshot *from) {
        return call(fr_snapshot_restore, from);
    }
    /* 0 after a failure. */
    [[nodiscard]] uint64_t hash() {
        uint64_t value = 0;
        return call(fr_world_hash, &value) == FR_OK ? value : 0;
    }
    /* `Bytes` is a string, or a vector of bytes. */
    template <typename Bytes> fr_result save(Bytes &into) {
        return write_into(into, [&](fr_bytes *made) { return call(fr_world_save, made); });
    }
    template <typename Bytes> fr_result load(const Bytes &from, const fr_load_desc &desc = {}) {
        return call(fr_world_load, from.data(), from.size(), &desc);
    }
    fr_result save_file(const char *path) {
        return call(fr_world_save_file, path);
    }
    fr_result load_file(const char *path, const fr_load_desc &desc = {}) {
        return call(fr_world_load_file, path, &desc);
    }
    fr_result load_scene(const char *text, size_t size, const fr_scene_desc &desc = {}) {
        return call(fr_scene_load, text, size, &desc);
    }
    template <typename Text>
    fr_result load_scene(const Text &text, const fr_scene_desc &desc = {}) {
        static_assert(sizeof *text.data() == 1, "pass a string, or a vector of bytes");
        return load_scene(reinterpret_cast<const char *>(text.data()), text.size(), desc);
    }
    fr_result load_scene_file(const char *path, const fr_scene_desc &desc = {}) {
        return call(fr_scene_load_file, path, &desc);
    }
    template <typename Bytes>
    fr_result write_scene(Bytes &into, const fr_scene_write_desc &desc = {}) {
        return write_into(into, [&](fr_bytes *made) { return call(fr_scene_write, &desc, made); });
    }

  private:
    template <typename Step, typename... A>
    static void forward_to(A... arguments, void *step) noexcept {
        (*static_cast<Step *>(step))(arguments...);
    }
    template <typename Bytes, typename Write>
    fr_result write_into(Bytes &into, const Write &write) {
        struct owner {
            fr_registry *raw;
            fr_bytes bytes;
            ~owner() {
                fr_bytes_release(raw, &bytes);
            }
        } made{raw(), {}};
        const fr_result result = write(&made.bytes);
        if (result == FR_OK) {
            const auto *first = static_cast<const typename Bytes::value_type *>(made.bytes.data);
            static_assert(sizeof *first == 1, "pass a string, or a vector of bytes");
            into.assign(first, first + made.bytes.size);
        }
        return result;
    }
    template <bool Parallel, typename Fn>
    fr_result add_system(const char *text, Fn fn, fr_pipeline_id in) {
        if constexpr (detail::is_usable<Fn>) {
            using terms = detail::terms_of<Fn>;
            fr_each_desc desc{};
            desc.name = text;
            desc.sequential = !Parallel;
            desc.fn = [](const fr_view *rows, void *self) noexcept {
                auto *held = static_cast<detail::closure<Fn> *>(static_cast<fr_closure_ *>(self));
                detail::on_view<Fn, Parallel && terms::per_row>(rows, &held->fn);
            };
            if constexpr (terms::per_row) {
                desc.query = terms::query(raw());
                if (desc.query == nullptr) {
                    return fr_last_error();
                }
            }
            in = in.value != 0 ? in : pipeline();
            fr_closure_ *context = new detail::closure<Fn>(raw(), FR_CLOSURE_WORK_, std::move(fn));
            desc.context.data = context;
            return fr_closure_system_(raw(), &desc, in);
        } else {
            return FR_ERROR_ARGUMENT;
        }
    }
    template <typename Fn, typename Register>
    subscription subscribe(fr_closure_kind_ kind, Fn fn, const Register &body) {
        subscription made;
        fr_closure_ *context = new detail::closure<Fn>(raw(), kind, std::move(fn));
        context->is_held = true;
        rethrowing(false, [&] {
            const fr_result result = body(context, &context->id);
            if (result == FR_OK) {
                fr_closure_keep_(context);
                made = subscription(context);
            } else {
                context->release(context);
            }
            return result;
        });
        return made;
    }
    template <fr_change_fn fr_observer_desc::*When, typename Fn> subscription observe(Fn fn) {
        return subscribe(
            FR_CLOSURE_OBSERVER_, std::move(fn), [&](fr_closure_ *context, uint64_t *made) {
                fr_result result = FR_ERROR_ARGUMENT;
                if constexpr (detail::is_usable<Fn>) {
                    using terms = detail::terms_of<Fn>;
                    if constexpr (When != &fr_observer_desc::on_replace) {
                        terms::template check<false>();
                    }
                    fr_observer_desc desc{terms::subject(), nullptr, nullptr, nullptr, context};
                    desc.*
                        When = [](fr_registry *from, const fr_change *change, void *self) noexcept {
                        if (Fn *observer = detail::closure<Fn>::of(self)) {
                            terms::tell({from, change->entity, change->value, change->previous},
                                        *observer);
                        }
                    };
                    fr_observer observer{};
                    result = fr_observer_register(raw(), &desc, &observer);
                    *made = observer.value;
                }
                return result;
            });
    }
    template <typename Both, size_t Which>
    static void on_match(fr_registry *from, fr_entity subject, void *self) noexcept {
        if (Both *both = detail::closure<Both>::of(self)) {
            detail::terms_of<std::tuple_element_t<Which, Both>>::tell(
                {from, subject, nullptr, nullptr}, std::get<Which>(*both));
        }
    }
};

/* NOLINTEND(readability-make-member-function-const) */

/* A registry that ends with this. It is null, and tests as false, if it could not be made. */
class world : public registry {
  public:
    world() : registry(fr_registry_create(nullptr)) {
    }
    explicit world(const fr_registry_desc &desc) : registry(fr_registry_create(&desc)) {
    }
    world(world &&other) noexcept : registry(std::exchange<registry>(other, registry())) {
    }
    world &operator=(world other) noexcept {
        std::swap<registry>(*this, other);
        return *this;
    }
    ~world() {
        fr_registry_destroy(raw());
    }
};

namespace detail {
template <> struct term<commands> : handle_term<commands> {};
template <> struct term<registry> : handle_term<registry> {};
} // namespace detail

} // namespace fr
/* NOLINTEND(bugprone-branch-clone, bugprone-exception-escape, readability-non-const-parameter) */

template <typename Cursor>
struct std::tuple_size<fr::detail::binding<Cursor>>
    : std::integral_constant<size_t, Cursor::bound> {};
template <size_t Name, typename Cursor>
struct std::tuple_element<Name, fr::detail::binding<Cursor>> {
    using type = decltype(std::declval<Cursor &>().template get<Name>());
};
}
#endif

#endif
