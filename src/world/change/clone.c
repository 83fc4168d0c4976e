/* The values are copied into reserved rows first, so that a failing `copy` hook can be undone
 * before any entity exists. */
#include "world/change/clone.h"

#include "world/change/move.h"
#include "world/field/layout.h"

/* Goes with one of the sources. */
typedef struct fr_clone_member {
    fr_map_node node; /* by the source's handle */
    fr_edge *edge;    /* from the root, with all the types of its copies, by name */
    /* Its copy in instance k is row `first + k * stride` there. */
    uint32_t first;
    uint32_t stride;
    uint64_t plain_types; /* a bit for each of the edge's first 64 */
    bool all_plain;
} member;

typedef struct cloning {
    fr_world *world;
    const fr_clone *clone;
    fr_clone_set set;
    size_t total;
    size_t instance; /* whose handles are being remapped */
} cloning;

fr_entity fr_clone_set_copy_of(const fr_clone_set *set, size_t instance, fr_entity entity) {
    for (fr_map_node *node = fr_map_first(&set->by_source, fr_mix(0, entity)); node != NULL;
         node = fr_map_next(node)) {
        const size_t index = (size_t)((const member *)node - set->members);
        if (set->sources[index] == entity) {
            return set->copies[instance * set->source_count + index];
        }
    }
    return entity;
}

static const member *member_of(const cloning *job, size_t copy) {
    return &job->set.members[copy % job->set.source_count];
}

FR_INLINE uint32_t position_of(const member *original, size_t instance) {
    return original->first + (uint32_t)instance * original->stride;
}

/* Where a copy's value of one of its edge's types goes. */
FR_INLINE char *cell_of(const cloning *job, size_t source, size_t instance,
                        const fr_edge_type *type) {
    const member *original = &job->set.members[source];
    const uint32_t position = position_of(original, instance);
    const fr_row row = type->to != NULL ? fr_row_at(original->edge->target, position) : (fr_row){0};
    return fr_move_cell(type, row, job->set.copies[instance * job->set.source_count + source]);
}

/* How many instances from that one on have their copies of the member in neighbouring rows. */
static uint32_t count_adjacent(const cloning *job, const member *original, uint32_t instance) {
    const fr_archetype *target = original->edge->target;
    return original->stride == 1 && target->type_count > 0
               ? fr_span_at(target, position_of(original, instance),
                            position_of(original, job->set.instances))
                     .count
               : 1;
}

/* The one that begins with that copy, and has no entities after the last. The copies of a lone
 * entity are one move. */
static fr_move move_of(const cloning *job, size_t copy) {
    const size_t count = job->set.source_count == 1 ? job->total - copy : copy < job->total;
    return (fr_move){member_of(job, copy)->edge, job->set.copies + copy, (uint32_t)count};
}

static size_t first_copy(const cloning *job, fr_move move) {
    return (size_t)(move.entities - job->set.copies);
}

#define EACH_MOVE(move, job)                                                                       \
    for (fr_move move = move_of(job, 0); move.count > 0;                                           \
         move = move_of(job, first_copy(job, move) + move.count))

/* Only a root has any. */
static const fr_value *override_of(const cloning *job, size_t source, fr_type type) {
    for (size_t i = 0; source == 0 && i < job->clone->value_count; i++) {
        if (job->clone->values[i].type == type) {
            return &job->clone->values[i];
        }
    }
    return NULL;
}

/* ---- Plan ---- */

/* `target` has the copy's other types. */
static FR_NOINLINE fr_result find_sparse_edge(const cloning *job, size_t index,
                                              const fr_archetype *target, const fr_link *sparse,
                                              fr_edge **edge) {
    fr_component_manager *components = job->world->components;
    fr_value types[FR_MAX_COMPONENTS + 1];
    size_t count = 0;
    for (; count < target->type_count; count++) {
        types[count] = (fr_value){target->types[count], NULL};
    }
    for (; sparse != NULL && count <= FR_MAX_COMPONENTS; sparse = sparse->next) {
        const fr_component *component = fr_sparse_listed(sparse);
        types[count] = (fr_value){component->type->id, NULL};
        count += (component->type->is_parent ? index > 0 : !component->transient) &&
                 override_of(job, index, types[count].type) == NULL;
    }
    for (size_t i = 0; index == 0 && i < job->clone->value_count && count <= FR_MAX_COMPONENTS;
         i++) {
        types[count] = (fr_value){job->clone->values[i].type, NULL};
        count += fr_column_of(target, types[count].type) == NULL;
    }
    const fr_result result = count <= FR_MAX_COMPONENTS ? fr_edge_get(components, components->root,
                                                                      types, count, false, edge)
                                                        : fr_values_check(types, count);
    *edge = result == FR_OK ? fr_edge_by_name(components, *edge) : NULL;
    return result == FR_OK && *edge == NULL ? fr_no_memory() : result;
}

static fr_result find_edge(const cloning *job, size_t index, fr_edge **edge) {
    fr_component_manager *components = job->world->components;
    const fr_clone *clone = job->clone;
    fr_archetype *target = fr_archetype_holding(components, job->set.sources[index]);
    fr_result result = FR_OK;
    if (clone->instantiates && (target->hides & FR_HIDES_PREFAB) != 0) {
        const fr_component *tag = components->hiders[fr_hider_place(FR_HIDES_PREFAB)];
        result = fr_edge_get(components, target, &(fr_value){tag->type->id, NULL}, 1, true, edge);
        target = result == FR_OK ? (*edge)->target : NULL;
    }
    if (result == FR_OK && index == 0) {
        result = fr_edge_get(components, target, clone->values, clone->value_count, false, edge);
        target = result == FR_OK ? (*edge)->target : NULL;
    }
    if (result != FR_OK) {
        return result;
    }
    const fr_link *sparse = fr_sparse_types_of(components, fr_index_of(job->set.sources[index]));
    if (sparse != NULL ||
        (index == 0 && (fr_edge_watchers(components, *edge) & FR_WATCHER_SPARSE) != 0)) {
        return find_sparse_edge(job, index, target, sparse, edge);
    }
    *edge = fr_edge_into(components, target);
    return *edge != NULL ? FR_OK : fr_no_memory();
}

/* Whether its values lie in rows, and are copied byte for byte. */
static bool is_plain_type(const fr_edge_type *type) {
    return type->to != NULL && !fr_component_owns(type->component) &&
           !fr_layout_has_handles(type->component);
}

static void find_plain_types(member *original) {
    const fr_edge *edge = original->edge;
    original->plain_types = 0;
    original->all_plain = true;
    for (uint32_t i = 0; i < edge->type_count; i++) {
        const bool plain = is_plain_type(&edge->types[i]);
        original->plain_types |= i < 64 ? (uint64_t)plain << i : 0;
        original->all_plain = original->all_plain && plain;
    }
}

static bool is_plain(const member *original, const fr_edge_type *type) {
    const ptrdiff_t place = type - original->edge->types;
    return place < 64 ? (original->plain_types >> place & 1) != 0 : is_plain_type(type);
}

static fr_result list_members(cloning *job) {
    fr_clone_set *set = &job->set;
    fr_batch_of_moves_begin(job->world);
    for (size_t i = 0; i < set->source_count; i++) {
        member *original = &set->members[i];
        const fr_result found = find_edge(job, i, &original->edge);
        if (found != FR_OK) {
            return found;
        }
        find_plain_types(original);
        original->first = fr_batch_of_moves_add(job->world, original->edge->target, 1);
        fr_map_insert(&set->by_source, &job->world->env->memory, &original->node,
                      fr_mix(0, set->sources[i]));
    }
    for (size_t i = 0; i < set->source_count; i++) {
        set->members[i].stride = set->members[i].edge->target->planned;
    }
    return FR_OK;
}

static bool plan_moves(const cloning *job) {
    fr_world *world = job->world;
    EACH_MOVE (move, job) {
        const size_t rows = job->set.instances * member_of(job, first_copy(job, move))->stride;
        if (!fr_move_plan(world, &move, fr_edge_watchers(world->components, move.edge), rows,
                          job->total)) {
            return false;
        }
    }
    bool planned = true;
    for (uint32_t bits = world->entity_stores; planned && bits != 0; bits &= bits - 1) {
        fr_store *store = fr_store_by_watcher(world, bits);
        planned = store->type->plan_clone == NULL || store->type->plan_clone(store, &job->set);
    }
    return planned;
}

static fr_entity remap(void *context, fr_entity entity) {
    const cloning *job = context;
    return fr_clone_set_copy_of(&job->set, job->instance, entity);
}

/* An override that is taken over stays the caller's until the commit, and is never undone. */
static bool is_taken_over(const cloning *job, const fr_value *given) {
    return given != NULL && job->clone->spawn == NULL;
}

static const void *original_value(const cloning *job, size_t source, const fr_component *component,
                                  const fr_value *given) {
    return given != NULL ? given->data
                         : fr_value_of(job->world->components, job->set.sources[source], component);
}

/* The plain types of all of a member's copies, a column at a time. That cannot fail. */
static void fill_columns(const cloning *job, size_t source) {
    const member *original = &job->set.members[source];
    const fr_edge *edge = original->edge;
    for (const fr_edge_type *type = edge->types; type < edge->types + edge->type_count; type++) {
        const fr_value *given = override_of(job, source, type->type);
        if (type->component->size == 0 || !is_plain(original, type) || is_taken_over(job, given)) {
            continue;
        }
        const void *value = original_value(job, source, type->component, given);
        for (uint32_t instance = 0, rows; instance < job->set.instances; instance += rows) {
            char *cell = cell_of(job, source, instance, type);
            rows = count_adjacent(job, original, instance);
            /* The copies of a tree's members come one by one, where a call would cost most. */
            if (rows == 1 && value != NULL) {
                fr_copy_value(cell, value, type->component->size);
            } else {
                (void)fr_values_copy(job->world->env, fr_values_of(type->component), cell, value, 0,
                                     rows);
            }
        }
    }
}

/* For any other type, in the job's instance. */
static fr_result copy_value(cloning *job, size_t source, const fr_edge_type *type) {
    const fr_component *component = type->component;
    const fr_value *given = override_of(job, source, type->type);
    char *cell = cell_of(job, source, job->instance, type);
    if (cell == NULL || is_taken_over(job, given)) {
        return FR_OK;
    }
    if (given == NULL && fr_layout_check_remap(component) != FR_OK) {
        return fr_last_error();
    }
    const fr_result result = fr_values_copy(job->world->env, fr_values_of(component), cell,
                                            original_value(job, source, component, given), 0, 1);
    if (given == NULL && component->type->is_parent) {
        fr_parent *parent = (fr_parent *)(void *)cell;
        parent->entity = remap(job, parent->entity);
    } else if (result == FR_OK && given == NULL && fr_layout_has_handles(component)) {
        fr_layout_remap(component, cell, remap, job);
    }
    return result;
}

/* Destroys what was copied before that type of that copy. */
static void undo_copies(const cloning *job, size_t last_copy, uint32_t last_type) {
    for (size_t copy = 0; copy <= last_copy; copy++) {
        const size_t source = copy % job->set.source_count;
        const fr_edge *edge = job->set.members[source].edge;
        const uint32_t end = copy == last_copy ? last_type : edge->type_count;
        for (const fr_edge_type *type = edge->types; type < edge->types + end; type++) {
            if (!is_taken_over(job, override_of(job, source, type->type))) {
                fr_values_destroy(job->world->env, fr_values_of(type->component),
                                  cell_of(job, source, copy / job->set.source_count, type), 1);
            }
        }
    }
}

static fr_result copy_instance(cloning *job) {
    for (size_t source = 0; source < job->set.source_count; source++) {
        const member *original = &job->set.members[source];
        for (uint32_t i = 0; !original->all_plain && i < original->edge->type_count; i++) {
            const fr_edge_type *type = &original->edge->types[i];
            const fr_result result =
                is_plain(original, type) ? FR_OK : copy_value(job, source, type);
            if (result != FR_OK) {
                undo_copies(job, job->instance * job->set.source_count + source, i);
                return result;
            }
        }
    }
    return FR_OK;
}

static fr_result copy_values(cloning *job) {
    bool all_plain = true;
    for (size_t source = 0; source < job->set.source_count; source++) {
        fill_columns(job, source);
        all_plain = all_plain && job->set.members[source].all_plain;
    }
    fr_result result = FR_OK;
    for (job->instance = 0; !all_plain && result == FR_OK && job->instance < job->set.instances;
         job->instance++) {
        result = copy_instance(job);
    }
    return result;
}

/* ---- Commit and notify ---- */

static void take_over_values(const cloning *job) {
    const fr_edge *edge = job->set.members->edge;
    for (const fr_edge_type *type = edge->types; type < edge->types + edge->type_count; type++) {
        const fr_value *given = override_of(job, 0, type->type);
        if (is_taken_over(job, given) && type->component->size > 0) {
            fr_value_take_over(job->world->env, fr_values_of(type->component),
                               cell_of(job, 0, 0, type), given->data);
        }
    }
}

static void init_roots(const cloning *job) {
    for (uint32_t instance = 0, rows; instance < job->set.instances; instance += rows) {
        rows = count_adjacent(job, job->set.members, instance);
        fr_spawn_init(job->world, job->clone->spawn,
                      (fr_view){.entities = &job->set.copies[instance * job->set.source_count],
                                .count = rows,
                                .offset = instance});
    }
}

static void commit(const cloning *job, bool pending) {
    fr_world *world = job->world;
    take_over_values(job);
    fr_entities_take(world->entities, job->total - pending, pending);
    EACH_MOVE (move, job) {
        fr_move_commit(world, &move, fr_edge_watchers(world->components, move.edge));
    }
    for (uint32_t bits = world->entity_stores; bits != 0; bits &= bits - 1) {
        fr_store *store = fr_store_by_watcher(world, bits);
        if (store->type->clone != NULL) {
            store->type->clone(store, &job->set);
        }
    }
    if (job->clone->spawn != NULL && job->clone->spawn->init != NULL) {
        init_roots(job);
    }
    EACH_MOVE (move, job) {
        fr_move_notify(world, &move, NULL);
    }
}

static fr_result run(cloning *job, fr_arena *arena, fr_entity *root) {
    fr_world *world = job->world;
    fr_clone_set *set = &job->set;
    const bool pending = *root != FR_NO_ENTITY;
    job->total = fr_bounded(fr_min64(set->instances, FR_MAX_ENTITIES + 1) * set->source_count);
    fr_result result = fr_entities_reserve(world->entities, job->total - pending);
    if (result != FR_OK || job->total == 0) {
        return result;
    }
    fr_arena_pool *pool = &world->env->blocks;
    set->members = fr_arena_take(arena, pool, fr_bounded_product(set->source_count, sizeof(member)),
                                 _Alignof(member));
    set->copies = fr_arena_take(arena, pool, fr_bounded_product(job->total, sizeof(fr_entity)),
                                _Alignof(fr_entity));
    if (set->members == NULL || set->copies == NULL) {
        return fr_no_memory();
    }
    set->copies[0] = *root;
    fr_entities_peek_many(world->entities, 0, set->copies + pending, job->total - pending);
    result = list_members(job);
    if (result == FR_OK) {
        result = plan_moves(job) ? copy_values(job) : fr_no_memory();
    }
    if (result == FR_OK) {
        *root = set->copies[0];
        commit(job, pending);
    }
    return result;
}

fr_result fr_change_clone(fr_world *world, const fr_clone *clone, fr_entity *root) {
    fr_result result = fr_check_created(world->entities, clone->source);
    if (result != FR_OK) {
        return result;
    }
    const size_t bytes = fr_world_bytes(world);
    if (!fr_world_list_with_dependants(world, clone->source)) {
        return fr_no_memory();
    }
    cloning job = {world, clone,
                   .set = {world->listed.items, world->listed.count,
                           .instances = clone->spawn != NULL ? clone->spawn->count : 1}};
    char room[640];
    fr_arena arena = {NULL, room, sizeof room};
    result = run(&job, &arena, root);
    fr_map_drain(&job.set.by_source, &world->env->memory);
    fr_arena_clear(&arena, &world->env->blocks);
    if (result != FR_OK && job.total > 1) {
        fr_world_give_back(world, bytes);
    }
    return result;
}
