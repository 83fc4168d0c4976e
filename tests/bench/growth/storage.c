/* Many entities, archetypes, snapshots and types. */
#include "growth.h"

#include "game.h"
#include "os.h"

#include <stdlib.h>

enum {
    ARCHETYPE_TAGS = 16
};

static void spawn_movers(const lab *self, size_t count) {
    FR_SPAWN(self->registry, count, FR_ZERO(Position), FR_VALUE(Velocity, start_velocity));
}

static fr_query *movers(const lab *self) {
    return FR_QUERY(self->registry, FR_WRITE(Position), FR_READ(Velocity));
}

static void move_all(lab *self) {
    fr_query_each(movers(self), freyr_move, NULL);
}

static void hash_world(lab *self) {
    uint64_t hash;
    toggle_tag(self);
    move_all(self);
    fr_world_hash(self->registry, &hash);
}

static void save_and_load(lab *self) {
    fr_bytes bytes;
    fr_world_save(self->registry, &bytes);
    fr_world_load(self->registry, bytes.data, bytes.size, NULL);
    fr_bytes_release(self->registry, &bytes);
}

/* ---- Entities ----------------------------------------------------------------------------- */

static void build_entities(lab *self) {
    for (size_t i = 0; i < self->size; i++) {
        self->handles[i] = FR_CREATE(self->registry, FR_ZERO(Position), FR_ZERO(Velocity));
    }
}

static void count_rows(const fr_view *view, void *context) {
    *(size_t *)context += view->count;
}

static void change_and_filter(lab *self) {
    size_t rows = 0;
    FR_GET_MUT(self->registry, self->handles[self->size / 2], Position)->x += 1.0f;
    fr_query_each(FR_QUERY(self->registry, FR_CHANGED(Position)), count_rows, &rows);
    os_require(rows == 1 || rows == self->size, "a change filter passed the wrong rows");
}

static void leave_dead(const lab *self, size_t count) {
    spawn_movers(self, count);
    fr_query_destroy_all(movers(self));
}

static void build_dead(lab *self) {
    leave_dead(self, self->size);
}

static void replace_and_retake(lab *self) {
    create_and_destroy(self);
    change_and_retake(self);
}

/* ---- Archetypes --------------------------------------------------------------------------- */

/* Entity number n has the tags whose bits are set in n. */
static void create_archetypes(lab *self, void (*after_each)(lab *self)) {
    fr_type tags[ARCHETYPE_TAGS];
    for (size_t tag = 0; tag < ARCHETYPE_TAGS; tag++) {
        tags[tag] = numbered_tag(tag);
    }
    for (size_t number = 0; number < self->size; number++) {
        fr_value values[2 + ARCHETYPE_TAGS] = {FR_ZERO(Position), FR_ZERO(Velocity)};
        size_t count = 2;
        for (size_t tag = 0; tag < ARCHETYPE_TAGS; tag++) {
            if (number >> tag & 1) {
                values[count++].type = tags[tag];
            }
        }
        self->handles[number] = fr_entity_create(self->registry, values, count);
        if (after_each != NULL) {
            after_each(self);
        }
    }
}

static void build_archetypes(lab *self) {
    create_archetypes(self, NULL);
}

static void find_first(lab *self) {
    os_require(fr_query_first(movers(self)) != FR_NO_ENTITY, "a query found nothing");
}

static void build_queried_archetypes(lab *self) {
    create_archetypes(self, find_first);
}

static void build_empty_archetypes(lab *self) {
    create_archetypes(self, NULL);
    fr_query_destroy_all(movers(self));
    spawn_movers(self, BYSTANDERS);
}

/* ---- Snapshots ---------------------------------------------------------------------------- */

static void take_into_ring(lab *self) {
    toggle_tag(self);
    fr_snapshot_take(self->registry, self->snapshots[self->calls % self->size]);
}

static void build_ring(lab *self) {
    leave_dead(self, self->backdrop);
    fr_registry_trim(self->registry);
    for (size_t i = 0; i < self->size; i++, self->calls++) {
        self->snapshots[i] = fr_snapshot_create(self->registry, NULL);
        take_into_ring(self);
    }
}

static void build_levels(lab *self) {
    for (size_t level = 0; level < self->size; level++) {
        fr_query_destroy_all(movers(self));
        FR_SPAWN(self->registry, self->backdrop, FR_ZERO(Position), FR_ZERO(Velocity),
                 {numbered_tag(level), NULL});
        change_and_retake(self);
    }
}

/* ---- Types -------------------------------------------------------------------------------- */

static void build_types(lab *self) {
    for (size_t i = 0; i < self->size; i++) {
        FR_CREATE(self->registry, {numbered_type(i), NULL});
    }
}

static void find_type(lab *self) {
    os_require(fr_type_find(self->registry, "Number0") != 0, "a type was not found");
}

/* Each type gets two holders, far apart among the backdrop. */
static void build_rare_types(lab *self, void (*introduce)(const lab *self, fr_type type)) {
    fr_entity *all = os_allocate(self->backdrop, sizeof(*all));
    spawn_movers(self, self->backdrop);
    fr_query_entities(movers(self), all, self->backdrop);
    for (size_t i = 0; i < self->size; i++) {
        const fr_value value = {numbered_type(i), NULL};
        introduce(self, value.type);
        fr_entity_add(self->registry, all[i], &value, 1);
        fr_entity_add(self->registry, all[self->backdrop - 1 - i], &value, 1);
    }
    free(all);
}

static void track(const lab *self, fr_type type) {
    fr_query_each(FR_QUERY(self->registry, {type, FR_TERM_CHANGED}), skip_rows, NULL);
}

static void build_tracked_types(lab *self) {
    build_rare_types(self, track);
}

static void make_sparse(const lab *self, fr_type type) {
    freyr_make_sparse(self->registry, type);
}

static void build_sparse_types(lab *self) {
    build_rare_types(self, make_sparse);
}

static void build_sparse_holders(lab *self) {
    make_sparse(self, FR_ID(Marked));
    make_sparse(self, FR_ID(Sprite));
    build_entities(self);
    for (size_t i = 0; i < self->size; i++) {
        FR_ADD_TAG(self->registry, self->handles[i], Marked);
    }
    for (size_t i = 0; i < RARE_HOLDERS; i++) {
        FR_ADD(self->registry, self->handles[i * self->size / RARE_HOLDERS], Sprite, {0});
    }
}

static void visit_rare_holders(lab *self) {
    size_t rows = 0;
    fr_query_each(FR_QUERY(self->registry, FR_READ(Position), FR_READ(Sprite)), count_rows, &rows);
    os_require(rows == RARE_HOLDERS, "a query missed a sparse type's holders");
}

static void count_the_others(lab *self) {
    os_require(fr_query_count(FR_QUERY(self->registry, FR_READ(Position), FR_WITHOUT(Sprite))) ==
                   self->size - RARE_HOLDERS,
               "a query did not exclude a sparse type's holders");
}

static void change_sparse_and_filter(lab *self) {
    size_t rows = 0;
    FR_GET_MUT(self->registry, self->handles[self->size / 2], Sprite);
    fr_query_each(FR_QUERY(self->registry, FR_READ(Position), FR_CHANGED(Sprite)), count_rows,
                  &rows);
    os_require(rows == 1 || rows == self->size, "a change filter passed the wrong rows");
}

static void build_sparse_values(lab *self) {
    make_sparse(self, FR_ID(Sprite));
    build_entities(self);
    for (size_t i = 0; i < self->size; i++) {
        FR_ADD(self->registry, self->handles[i], Sprite, {0});
    }
}

static void build_scattered_values(lab *self) {
    make_sparse(self, FR_ID(Sprite));
    build_entities(self);
    for (size_t i = 0; i < self->size; i += 50) {
        FR_ADD(self->registry, self->handles[i], Sprite, {0});
    }
}

/* These two follow a change of structure, which outdates what a query knows of the holders. */

static void create_and_filter_sparse(lab *self) {
    size_t rows = 0;
    create_and_destroy(self);
    FR_GET_MUT(self->registry, self->handles[self->size / 2], Sprite);
    fr_query_each(FR_QUERY(self->registry, FR_READ(Position), FR_CHANGED(Sprite)), count_rows,
                  &rows);
    os_require(rows == 1 || rows == self->size / 50, "a change filter passed the wrong rows");
}

static void create_and_find_holder(lab *self) {
    create_and_destroy(self);
    os_require(fr_query_first(FR_QUERY(self->registry, FR_WITH(Sprite))) == self->handles[0],
               "a query missed its first entity");
}

static void visit_marked(lab *self) {
    size_t rows = 0;
    fr_query_each(FR_QUERY(self->registry, FR_READ(Position), FR_WITH(Marked)), count_rows, &rows);
    os_require(rows == self->size, "a query missed a sparse tag's holders");
}

/* clang-format off */
const subject storage_subjects[] = {
    {"entities", 100000, build_entities, LINEAR_MEMORY, .chores = {
        {"create and destroy one", create_and_destroy, FLAT},
        {"a small frame", run_one_frame, FLAT},
        {"filter one change", change_and_filter, FLAT},
        {"retake after one change", change_and_retake, FLAT},
        {"restore after one change", change_and_restore, FLAT},
        {"move all", move_all, WALK},
        {"hash all", hash_world, WALK},
        {"save and load", save_and_load, LINEAR}}},

    {"dead", 100000, build_dead, LINEAR_MEMORY, .chores = {
        {"create and destroy one", create_and_destroy, FLAT},
        {"a small frame", run_one_frame, FLAT},
        {"retake after one change", change_and_retake, FLAT},
        {"retake after one death", replace_and_retake, FLAT},
        {"restore after one change", change_and_restore, FLAT}}},

    {"archetypes", 2000, build_archetypes, LINEAR_MEMORY, .chores = {
        {"toggle a tag, count another query", toggle_and_count, FLAT},
        {"a small frame", run_one_frame, FLAT},
        {"filter one change", change_and_filter, FLAT},
        {"retake after one change", change_and_retake, FLAT},
        {"move all", move_all, WALK},
        {"hash all", hash_world, WALK},
        {"save and load", save_and_load, LINEAR}}},

    {"archetypes, query after each", 400, build_queried_archetypes, .memory_limit = LINEAR_MEMORY},

    {"empty archetypes", 1000, build_empty_archetypes, LINEAR_MEMORY, .chores = {
        {"move the few that live", move_all, FLAT},
        {"toggle a tag, count", toggle_and_count, FLAT},
        {"retake after one change", change_and_retake, FLAT}}},

    {"ring", MAX_SNAPSHOTS / 10, build_ring, FLAT_MEMORY, .backdrop = 1000000,
     .has_snapshots = true, .chores = {
        {"take the next", take_into_ring, FLAT}}},

    {"levels", 5, build_levels, FLAT_MEMORY, .backdrop = 20000, .has_snapshots = true, .chores = {
        {"retake after one change", change_and_retake, FLAT}}},

    {"tracked types", 5, build_tracked_types, FLAT_MEMORY, .backdrop = 200000, .chores = {
        {"create and destroy one", create_and_destroy, FLAT},
        {"toggle a tag", toggle_tag, FLAT},
        {"a small frame", run_one_frame, FLAT}}},

    {"sparse holders", 100000, build_sparse_holders, LINEAR_MEMORY, .chores = {
        {"toggle one", toggle_tag, FLAT},
        {"visit another type's 100", visit_rare_holders, FLAT},
        {"count all but those", count_the_others, FLAT},
        {"retake after one change", change_and_retake, FLAT},
        {"visit all", visit_marked, WALK},
        {"save and load", save_and_load, LINEAR}}},

    {"sparse values", 100000, build_sparse_values, LINEAR_MEMORY, .chores = {
        {"filter one change", change_sparse_and_filter, FLAT}}},

    {"sparse on 2%", 100000, build_scattered_values, LINEAR_MEMORY, .chores = {
        {"create, filter one change", create_and_filter_sparse, FLAT},
        {"create, find the first", create_and_find_holder, FLAT}}},

    {"sparse types", 5, build_sparse_types, FLAT_MEMORY, .backdrop = 200000, .chores = {
        {"create and destroy one", create_and_destroy, FLAT},
        {"retake after one change", change_and_retake, FLAT}}},

    {"many sparse types", 200, build_sparse_types, LINEAR_MEMORY, .backdrop = 20000, .chores = {
        {"create and destroy one", create_and_destroy, FLAT},
        {"toggle a tag", toggle_tag, FLAT},
        {"a small frame", run_one_frame, FLAT},
        {"retake after one change", change_and_retake, FLAT}}},

    {"types", 500, build_types, LINEAR_MEMORY, .chores = {
        {"create and destroy one", create_and_destroy, FLAT},
        {"find one by name", find_type, FLAT},
        {"a small frame", run_one_frame, FLAT},
        {"retake after one change", change_and_retake, FLAT},
        {"save and load", save_and_load, LINEAR}}},

    {0}};
/* clang-format on */
