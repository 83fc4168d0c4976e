/* A store is one kind of state outside the rows, such as the hierarchy or the resources. It fills
 * in this table, and whatever works on a whole world loops over the stores and names none. Every
 * function is optional. The stores themselves are in src/stores/.
 *
 * Each `plan_` function does all that can fail, and changes nothing that can be seen. The function
 * of the same name then makes the change, and cannot fail. False means that there is no memory. */
#ifndef FR_WORLD_STORE_H
#define FR_WORLD_STORE_H

#include "world/storage/component_manager.h"

struct fr_clone_set;    /* world/change/clone.h */
struct fr_image_column; /* persist/snapshot/image_column.h */
struct fr_transfer;     /* persist/snapshot/transfer.h */
struct fr_hasher;       /* persist/compare/hasher.h */
struct fr_comparison;   /* persist/compare/difference.h */
struct fr_encoder;      /* persist/save/encoder.h */
struct fr_cursor;       /* persist/save/cursor.h */
struct fr_save;         /* persist/save/parsed.h */
struct fr_section;
struct fr_loader; /* persist/save/loader.h */

/* The first member of each store. */
typedef struct fr_store {
    const struct fr_store_type *type;
    struct fr_world *world;
    uint32_t watcher; /* its bit, for fr_components_watch and fr_world.entity_stores */
} fr_store;

/* The first member of each store's image: its state outside any registry, in a snapshot or on its
 * way in from a save. The rest of an image starts as zeroes. */
typedef struct fr_store_image {
    const struct fr_store_type *type;
    /* Optional: a large array of plain values, which a snapshot keeps with the columns of its rows.
     */
    struct fr_image_column *column;
} fr_store_image;

/* Some entities that gain or lose a type. */
typedef struct fr_type_change {
    fr_component *component;
    const fr_entity *entities;
    uint32_t count;
} fr_type_change;

/* The entity manager's `free_end` and `retired` at some moment, which tell who was freed since. */
typedef struct fr_free_mark {
    uint64_t free_end;
    uint32_t retired;
} fr_free_mark;

typedef struct fr_store_type {
    /* ---- Entities. Only for a store whose bit is in fr_world.entity_stores. ---- */

    /* A store *holds* an entity whose destruction concerns it. This gives the place of the first
     * such, or else `count`. It may read no row, as a batch of departures may be under way. */
    size_t (*first_held)(const fr_store *store, const fr_entity *entities, size_t count);
    /* An entity's dependants are cloned and destroyed with it. */
    bool (*list_dependants)(const fr_store *store, fr_entity entity, fr_entity_array *list);
    /* Its direct ones, one by one. FR_NO_ENTITY precedes the first, and follows the last. */
    fr_entity (*next_dependant)(const fr_store *store, fr_entity entity, fr_entity previous);
    void (*destroy_dependants)(fr_store *store, fr_entity entity);
    /* The entity has lost its row, and will be freed or away. Later stores hear first. */
    void (*forget_entity)(fr_store *store, fr_entity entity);
    /* Follows the destruction of an entity and its dependants, which is then complete, unless the
     * entity concerned no store and ran none of the game's code. */
    void (*after_destroy)(fr_store *store, fr_free_mark before);
    bool (*plan_clone)(fr_store *store, const struct fr_clone_set *set);
    void (*clone)(fr_store *store, const struct fr_clone_set *set);

    /* ---- The types that it watches ---- */

    /* At most `total` entities gain the type in this batch of changes. Also makes room for them to
     * lose it again, which therefore needs no plan. */
    bool (*plan_gain)(fr_store *store, const fr_type_change *change, size_t total);
    void (*gain)(fr_store *store, const fr_type_change *change);
    /* Entities that are destroyed may be gone already, if they concerned no store. */
    void (*lose)(fr_store *store, const fr_type_change *change);
    /* Follows `lose` once the type is gone, unless the entities went too. */
    void (*after_removal)(fr_store *store, const fr_type_change *change);

    /* ---- Types and systems that come and go ---- */

    /* The registry has begun to hold the type, of which there are no values. Passes may be
     * running. After a failure it is called again at the next try. */
    bool (*adopt)(fr_store *store, fr_component *component);
    bool (*has_values)(const fr_store *store, const fr_component *component);
    void (*drop_values)(fr_store *store, fr_component *component);
    void (*forget_reader)(fr_store *store, uint64_t reader);

    /* ---- Images. A store without one may still have `restore`, and is given NULL. ---- */

    size_t image_size;
    fr_result (*plan_take)(fr_store *store, fr_store_image *image, const struct fr_transfer *how);
    void (*take)(fr_store *store, fr_store_image *image, const struct fr_transfer *how);
    /* Precedes all plans of a restore or a replacing load, for a store that must hear of them. The
     * second follows if that fails, whether or not the first was reached. */
    fr_result (*begin_restore)(fr_store *store, fr_store_image *image);
    void (*cancel_begin)(fr_store *store);
    /* These two also serve a load. If it merges, they add the image to what the store has. */
    fr_result (*plan_restore)(fr_store *store, fr_store_image *image,
                              const struct fr_transfer *how);
    void (*restore)(fr_store *store, fr_store_image *image, const struct fr_transfer *how);
    /* Around a restore or a replacing load that can no longer fail, while the world is whole. */
    void (*before_restore)(fr_store *store);
    void (*after_restore)(fr_store *store);
    /* Follows a merge, once all is in place: tells the observers. */
    void (*notify_merge)(fr_store *store, const fr_store_image *image);
    /* Undoes either plan, whether it succeeded, failed or was never begun. */
    void (*cancel)(fr_store *store, fr_store_image *image, const struct fr_transfer *how);
    /* `env`, in whose scope hooks run, may be NULL. */
    void (*release_image)(fr_store_image *image, fr_memory *memory, fr_env *env);

    /* ---- Equality. An empty store adds nothing to the hash, unless it did in 1.0. ---- */

    bool hashed_before_rows;
    fr_result (*hash)(const fr_store *store, struct fr_hasher *hasher);
    /* Adds the same bytes for a snapshot. Without it, hashing one needs a restore elsewhere. */
    fr_result (*hash_image)(const fr_store_image *image, struct fr_hasher *hasher);
    const char *hash_part; /* "fr.Name", for all that precedes an fr_hash_begin_type */
    /* True to stop, having found a difference or failed. */
    bool (*differs)(const fr_store *first, const fr_store *second, struct fr_comparison *state);

    /* ---- Saves ---- */

    const char *section; /* its tag of four bytes */
    /* Only a store that format 1 lacks has this, and its section is left out when it is empty. */
    bool (*is_empty)(const fr_store *store);
    void (*list_types)(const fr_store *store, struct fr_encoder *encoder);
    fr_result (*write)(const fr_store *store, struct fr_encoder *encoder);
    /* The section of the encoder's part. A store without this is in no part. */
    fr_result (*write_part)(const fr_store *store, struct fr_encoder *encoder);
    /* Checks the section in full, knowing nothing of any registry. Faults go in the cursor. */
    void (*parse)(struct fr_cursor *cursor, const struct fr_save *save, struct fr_section *section);
    /* Decodes what `parse` found, which is nothing if the section was left out, under the handles
     * that the entities will have. */
    fr_result (*read)(const fr_store *store, const struct fr_section *section,
                      struct fr_loader *loader, fr_store_image *image);
    /* A part is back and its observers are told: does what destroys would have done to it. */
    void (*after_return)(fr_store *store, const fr_store_image *image, const struct fr_save *part);

    /* ---- Memory ---- */

    size_t (*measure)(const fr_store *store);
    void (*trim)(fr_store *store);
    /* The rows are gone: drops all that belongs to the world, and stays usable. */
    void (*clear)(fr_store *store);
    /* Follows `clear`. */
    void (*destroy)(fr_store *store);
} fr_store_type;

#endif
