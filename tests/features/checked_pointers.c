/* Checked mode: writes through const pointers, and pointers that are kept too long. */
#include "behaviour.h"
#include "findings.h"

#ifdef __ELF__
int __asan_address_is_poisoned(void const volatile *address) __attribute__((weak)); /* NOLINT */
#define ASAN_WOULD_STOP(address)                                                                   \
    (__asan_address_is_poisoned == NULL || __asan_address_is_poisoned(address))
#else
#define ASAN_WOULD_STOP(address) true
#endif

/* What a game without ASan does with a kept pointer. */
__attribute__((no_sanitize("address"), noinline)) static int add_unseen(Health *health,
                                                                        int amount) {
    return health->value += amount;
}

__attribute__((no_sanitize("address"), noinline)) static void step_unseen(Position *position) {
    position->y += 1;
}

static fr_entity hero;
static Health *kept;

static fr_registry *open_with_hero(void) {
    fr_registry *registry = reopen_checked();
    spawn_numbered(registry, 600);
    hero = with_health(registry, 300);
    return registry;
}

static void run_systems(fr_registry *registry, const fr_system_vtable *first,
                        const fr_system_vtable *second) {
    assert_ok(fr_pipeline_register(registry, &(fr_pipeline_desc){.systems = {first, second}},
                                   FR_APPEND, NULL));
    for (int frame = 0; frame < 3; frame++) {
        assert_ok(fr_registry_update(registry, 0));
    }
}

/* ---- Const writes ---- */

static void cheat_in_view(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        ((Health *)FR_COLUMN(view, Health))[i].value += view->entities[i] == hero;
    }
}

static void heal(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(fr_query_each(FR_QUERY(registry, FR_WRITE(Health)), increment_health, NULL));
}

static void cheat_in_pass(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    verify_ok(fr_query_each_async(health_query(registry), cheat_in_view, FR_NO_CONTEXT));
}

static void cheat_by_get(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    ((Health *)FR_GET(registry, hero, Health))->value++;
}

static const fr_system_vtable healer = {"healer", .update = heal};

static void a_const_write_names_its_system_even_after_an_honest_writer(fr_registry *registry) {
    registry = open_with_hero();
    run_systems(registry, &healer, &(fr_system_vtable){"cheat", .update = cheat_in_pass});
    assert_found(FR_CHECK_CONST_WRITE, "Health of entity #300.1", "\"cheat\"", "FR_COLUMN_MUT");
    assert_int_equal(health_of(registry, hero), 306);

    registry = open_with_hero();
    run_systems(registry, &healer, &(fr_system_vtable){"cheat", .update = cheat_by_get});
    assert_found(FR_CHECK_CONST_WRITE, "Health of entity #300.1", "\"cheat\"", "FR_GET_MUT");
}

static void each_way_to_read_is_watched(fr_registry *registry) {
    for (int way = 0; way < 10; way++) {
        registry = reopen_checked();
        assert_ok(fr_component_register(registry,
                                        &(fr_component_desc){FR_ID(Health), .sparse = way >= 5}));
        hero = create_health(registry, 1);
        assert_ok(FR_SET_RESOURCE(registry, Health, {1}));
        const fr_lookup lookup = fr_lookup_of(registry, FR_ID(Health));
        const void *value = way % 5 == 0   ? FR_GET(registry, hero, Health)
                            : way % 5 == 1 ? fr_lookup_get(&lookup, hero)
                            : way % 5 == 2 ? FR_RESOURCE(registry, Health)
                                           : NULL;
        if (way % 5 == 3) {
            fr_entity_get_many(registry, &hero, 1, FR_ID(Health), &value);
        }
        for (fr_view view = fr_query_begin(health_query(registry)); fr_query_next(&view);) {
            value = way % 5 == 4 ? FR_ROW(&view, Health, 0) : value;
        }
        add_unseen((Health *)value, 1);
        assert_ok(way % 2 == 0 ? fr_world_hash(registry, NULL) : FR_ADD_TAG(registry, hero, Enemy));
        assert_found(FR_CHECK_CONST_WRITE, "Health");
    }
}

static void read_and_write_view(const fr_view *view, void *context) {
    (void)context;
    const Health *before = FR_COLUMN(view, Health);
    Health *after = FR_COLUMN_MUT(view, Health);
    after[0].value = before[0].value + FR_ROW(view, Health, 0)->value % 2 + 1;
}

static void keep_hero(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        kept = view->entities[i] == hero ? FR_ROW_MUT(view, Health, i) : kept;
    }
}

static void write_honestly(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    fr_query *query = FR_QUERY(registry, FR_WRITE(Health));
    health_of(registry, hero);
    verify_ok(fr_query_each_async(query, read_and_write_view, FR_NO_CONTEXT));
    verify_ok(fr_query_each(query, read_and_write_view, NULL));
    verify_ok(fr_query_each(query, keep_hero, NULL));
    kept->value = health_of(registry, hero) + 1;
    kept = FR_GET_MUT(registry, hero, Health);
    verify_ok(FR_ADD(registry, hero, Score, {score_of(registry, hero) + 1}));
}

static void use_what_the_last_hook_got(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    kept->value = health_of(registry, hero) + 1;
}

static void copy_health(void *world, const void *local, const void *parent, void *context) {
    (void)parent, (void)context;
    ((Score *)world)->value = ((const Health *)local)->value;
}

static void writes_that_were_asked_for_are_not_reported(fr_registry *registry) {
    registry = open_with_hero();
    run_systems(registry, &(fr_system_vtable){"honest", .update = write_honestly},
                &(fr_system_vtable){"next", .update = use_what_the_last_hook_got});
    fr_snapshot *snapshot = fr_snapshot_create(registry, NULL);
    assert_ok(fr_snapshot_take(registry, snapshot));
    assert_ok(FR_ADD(registry, hero, Score, {score_of(registry, hero) + 1}));
    assert_int_equal(score_of(registry, hero), 4);
    assert_ok(fr_hierarchy_propagate(
        registry, &(fr_propagate_desc){FR_ID(Health), FR_ID(Score), copy_health, NULL}));
    assert_int_equal(score_of(registry, hero), health_of(registry, hero));
    assert_ok(fr_snapshot_restore(registry, snapshot));
    assert_int_equal(score_of(registry, hero), 3);
    fr_snapshot_destroy(snapshot);
    suite_close();
    assert_nothing_found();
}

/* ---- Kept pointers ---- */

static void a_kept_pointer_fails_at_once_and_hits_no_bystander(fr_registry *registry) {
    for (size_t count = 2; count <= 200000; count *= 300) {
        registry = reopen_checked();
        hero = create_health(registry, 1);
        assert_ok(FR_SPAWN(registry, count, FR_VALUE(Health, {5})));
        kept = FR_GET_MUT(registry, hero, Health);
        assert_ok(FR_ADD_TAG(registry, hero, Enemy));
        assert_true(ASAN_WOULD_STOP(kept));
        assert_true(add_unseen(kept, 0) < -100000);
        assert_nothing_found();

        add_unseen(kept, 100);
        assert_ok(fr_registry_execute_tasks(registry));
        assert_found(FR_CHECK_KEPT_POINTER, "Health", "get the pointer again");
        assert_int_equal(total_health(registry), 1 + 5 * count);
    }
}

static void each_kind_of_change_ends_pointers(fr_registry *registry) {
    for (int change = 0; change < 6; change++) {
        registry = open_with_hero();
        assert_ok(FR_ADD(registry, hero, Position, {1, 2}));
        fr_snapshot *snapshot = fr_snapshot_create(registry, NULL);
        assert_ok(fr_snapshot_take(registry, snapshot));
        Position *position = FR_GET_MUT(registry, hero, Position);
        assert_ok(change == 0   ? fr_entity_destroy(registry, hero)
                  : change == 1 ? FR_SPAWN(registry, 1, FR_ZERO(Enemy))
                  : change == 2 ? fr_query_destroy_all(health_query(registry))
                  : change == 3 ? fr_snapshot_restore(registry, snapshot)
                  : change == 4 ? fr_part_stream_out(registry, &hero, 1, NULL)
                                : fr_component_unregister(registry, FR_ID(Score)));
        step_unseen(position);
        fr_snapshot_destroy(snapshot);
        suite_close();
        assert_found(FR_CHECK_KEPT_POINTER, "Position");
    }
}

static void hoard(fr_registry *registry, void *self, float dt) {
    (void)dt;
    Health **pointer = self;
    *pointer = *pointer != NULL ? *pointer : FR_GET_MUT(registry, hero, Health);
    add_unseen(*pointer, 1);
    verify_ok(FR_SPAWN(registry, 1, FR_ZERO(Enemy)));
}

static void the_system_that_kept_it_is_named(fr_registry *registry) {
    registry = open_with_hero();
    run_systems(registry, &(fr_system_vtable){"hoarder", sizeof(Health *), .update = hoard},
                &healer);
    assert_found(FR_CHECK_KEPT_POINTER, "Health", "\"hoarder\"");
}

static void a_sparse_value_stays_until_it_is_removed(fr_registry *registry) {
    for (int destroys = 0; destroys < 2; destroys++) {
        registry = reopen_checked();
        assert_ok(
            fr_component_register(registry, &(fr_component_desc){FR_ID(Health), .sparse = true}));
        hero = create_health(registry, 1);
        const fr_entity neighbour = create_health(registry, 5);
        kept = FR_GET_MUT(registry, hero, Health);
        assert_ok(FR_ADD_TAG(registry, hero, Enemy));
        assert_int_equal(kept->value, 1);
        assert_ok(fr_registry_update(registry, 0));
        assert_ok(destroys ? fr_entity_destroy(registry, hero) : FR_REMOVE(registry, hero, Health));
        assert_true(kept->value < -100000);
        assert_ok(fr_registry_update(registry, 0));
        assert_nothing_found();

        kept->value++;
        hero = create_health(registry, 2);
        assert_found(FR_CHECK_KEPT_POINTER, "Health");
        assert_int_equal(health_of(registry, hero) + health_of(registry, neighbour), 7);
    }
}

static void a_sparse_value_may_come_and_go(fr_registry *registry) {
    registry = reopen_checked();
    assert_ok(fr_component_register(registry, &(fr_component_desc){FR_ID(Health), .sparse = true}));
    hero = create_health(registry, 0);
    fr_snapshot *snapshot = fr_snapshot_create(registry, NULL);
    assert_ok(fr_snapshot_take(registry, snapshot));
    for (int round = 1; round < 9; round++) {
        FR_GET_MUT(registry, hero, Health)->value++;
        assert_ok(FR_REMOVE(registry, hero, Health));
        assert_ok(round % 3 == 0 ? fr_registry_trim(registry) : FR_OK);
        assert_ok(round % 2 == 0 ? FR_ADD(registry, hero, Health, {0})
                                 : fr_snapshot_restore(registry, snapshot));
        assert_int_equal(health_of(registry, hero), 0);
    }
    fr_snapshot_destroy(snapshot);
    suite_close();
    assert_nothing_found();
}

FR_STRUCT(Squad, (fr_entity, members, 2));

static void a_pointer_lasts_as_long_as_the_rules_say(fr_registry *registry) {
    registry = open_with_hero();
    const fr_entity twin = FR_CREATE(registry, {FR_ID(Health), FR_GET(registry, hero, Health)});
    assert_ok(FR_SPAWN(registry, 3, {FR_ID(Health), FR_GET(registry, twin, Health)}));
    assert_int_equal(total_health(registry), 599 * 300 + 4 * 300);
    const fr_entity squad = FR_CREATE(registry, FR_VALUE(Squad, {{hero, twin}}));
    assert_ok(fr_part_stream_out(registry, FR_GET(registry, squad, Squad)->members, 2, NULL));
    assert_true(fr_entity_away(registry, twin));
    for (fr_view view = fr_query_begin(FR_QUERY(registry, FR_WRITE(Health)));
         fr_query_next(&view);) {
        Health *health = FR_COLUMN_MUT(&view, Health);
        assert_ok(FR_ADD_TAG(registry, view.entities[0], Frozen));
        health[0].value++;
    }
    suite_close();
    assert_nothing_found();
}

FR_STRUCT(Region, (char, path, 32), (fr_entity, root));

static void each_argument_may_lie_in_a_component(fr_registry *registry) {
    registry = open_with_hero();
    const fr_entity keeper = FR_CREATE(registry, FR_VALUE(Region, {.path = "checked_region.sav"}));
    fr_entity root = FR_CREATE(registry, FR_ZERO(Enemy));
    assert_ok(fr_part_stream_out_file(registry, &root, 1, FR_GET(registry, keeper, Region)->path));
    assert_ok(fr_part_stream_in_file(registry, FR_GET(registry, keeper, Region)->path, NULL));
    assert_int_equal(remove("checked_region.sav"), 0);

    fr_registry *other = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
    assert_ok(fr_part_move(registry, &root, 1, other, &FR_GET_MUT(registry, keeper, Region)->root));
    root = FR_GET(registry, keeper, Region)->root;
    assert_true(FR_HAS(other, root, Enemy));
    assert_ok(fr_part_copy(other, &root, 1, registry, &FR_GET_MUT(registry, keeper, Region)->root));
    assert_true(FR_HAS(registry, FR_GET(registry, keeper, Region)->root, Enemy));
    fr_registry_destroy(other);

    static const char text[] = "{\"entities\": [{\"components\": {\"Enemy\": {}}}]}";
    Region *region = FR_GET_MUT(registry, keeper, Region);
    assert_ok(fr_scene_load(registry, text, sizeof text - 1,
                            &(fr_scene_desc){.name = region->path, .prefab = &region->root}));
    assert_true(fr_scene_loaded(registry, "checked_region.sav"));
    assert_true(FR_HAS(registry, FR_GET(registry, keeper, Region)->root, fr_prefab));
    const fr_scene_desc named = {.source = FR_GET(registry, keeper, Region)->path};
    assert_result(fr_scene_load(registry, text, 3, &named), FR_ERROR_FORMAT);
    assert_non_null(strstr(fr_last_error_message(), "checked_region.sav:1"));
    suite_close();
    assert_nothing_found();
}

typedef struct Anchored {
    const void *self;
} Anchored;
FR_TYPE(Anchored);

static void anchor(void *context, void *value) {
    (void)context;
    ((Anchored *)value)->self = value;
}

static void move_anchored(void *context, void *to, void *from) {
    verify(((Anchored *)from)->self == from);
    anchor(context, to);
}

static void values_move_by_their_hooks(fr_registry *registry) {
    registry = reopen_checked();
    assert_ok(
        fr_component_register(registry, &(fr_component_desc){FR_ID(Anchored), .construct = anchor,
                                                             .move = move_anchored}));
    hero = FR_CREATE(registry, FR_ZERO(Anchored));
    const Anchored *before = FR_GET(registry, hero, Anchored);
    create_health(registry, 1);
    const Anchored *after = FR_GET(registry, hero, Anchored);
    assert_true(after != before && after->self == after);
    assert_nothing_found();
}

static void move_and_note(void *context, void *to, void *from) {
    (void)context;
    *(Score *)to = *(const Score *)from;
    note("%d", ((const Score *)to)->value);
}

static void chunks_move_in_an_order_that_no_address_decides(fr_registry *registry) {
    registry = reopen_checked();
    assert_ok(
        fr_component_register(registry, &(fr_component_desc){FR_ID(Score), .move = move_and_note}));
    fr_entity entities[8];
    for (int i = 0; i < 8; i++) {
        fr_value values[4] = {FR_VALUE(Score, {i})};
        const fr_value others[] = {FR_ZERO(Health), FR_ZERO(Position), FR_ZERO(Anchored)};
        size_t count = 1;
        for (int bit = 0; bit < 3; bit++) {
            values[count] = others[bit];
            count += (size_t)(i >> bit & 1);
        }
        entities[i] = fr_entity_create(registry, values, count);
    }
    for (int i = 0; i < 8; i++) {
        assert_non_null(FR_GET(registry, entities[i * 3 % 8], Score));
    }
    (void)journal_take();
    create_health(registry, 1);
    assert_string_equal(journal_take(), "0 1 2 3 4 5 6 7");
}

static void trimming_gives_back_what_was_kept(fr_registry *registry) {
    registry = open_with_hero();
    fr_memory_info before;
    fr_memory_info after;
    assert_ok(fr_registry_trim(registry));
    assert_ok(fr_registry_memory(registry, &before));
    for (int i = 0; i < 1000; i++) {
        assert_ok(FR_ADD(registry, hero, Health, {health_of(registry, hero) + 1}));
    }
    assert_int_equal(health_of(registry, hero), 1300);
    assert_ok(fr_registry_trim(registry));
    assert_ok(fr_registry_memory(registry, &after));
    assert_true(after.total_bytes < before.total_bytes + 4096);
    assert_nothing_found();
}

static void without_memory_the_checks_are_skipped(fr_registry *registry) {
    for (size_t failing = 1; failing < 30; failing++) {
        registry = open_with_hero();
        assert_ok(FR_ADD(registry, hero, Health, {0}));
        atomic_store(&suite_heap()->fail_at, atomic_load(&suite_heap()->allocations) + failing);
        for (int round = 0; round < 3; round++) {
            const int read = health_of(registry, hero);
            FR_GET_MUT(registry, hero, Health)->value = read + 1;
            assert_ok(FR_ADD(registry, hero, Health, {read + 2}));
        }
        assert_int_equal(health_of(registry, hero), 6);
        assert_int_equal(suite_errors(), 0);
    }
}

/* Gives the memory of the chunk that `lent` points into to the next small one, as malloc may. */
static struct {
    fr_allocator inner;
    const char *lent;
    char *memory;
    size_t size;
    size_t reused; /* how much of it */
} recycler;

static void *allocate_recycled(void *context, size_t size, size_t alignment) {
    if (recycler.memory == NULL || recycler.reused > 0 || alignment < 64 || size > 256) {
        return recycler.inner.allocate(context, size, alignment);
    }
    recycler.reused = size;
    return memset(recycler.memory, 0, recycler.size);
}

static void release_recycled(void *context, void *memory, size_t size) {
    if (recycler.memory == NULL && (uintptr_t)recycler.lent - (uintptr_t)memory < size) {
        recycler.memory = memory;
        recycler.size = size;
    } else if (memory != recycler.memory) {
        recycler.inner.release(context, memory, size);
    }
}

static void look_at_hero(fr_registry *registry, const fr_change *change, void *context) {
    (void)context;
    if (change->entity == hero) {
        recycler.lent = fr_entity_get(registry, hero, change->type);
    }
}

static void strip_all_and_score_hero(const fr_view *view, void *entities) {
    fr_registry *registry = view->registry;
    for (size_t i = 512; i-- > 0;) {
        verify_ok(fr_entity_remove(registry, ((fr_entity *)entities)[i], numbered_type(0, 64)));
    }
    verify_ok(FR_ADD(registry, hero, Score, {1}));
}

static void a_smaller_chunk_at_a_lent_ones_address_is_another_chunk(fr_registry *registry) {
    static fr_entity entities[512];
    test_heap heap = {0};
    memset(&recycler, 0, sizeof recycler);
    recycler.inner = test_heap_allocator(&heap);
    fr_registry_desc desc = {.thread_count = 1, .checked = true, .allocator = recycler.inner};
    desc.allocator.allocate = allocate_recycled;
    desc.allocator.release = release_recycled;
    registry = fr_registry_create(&desc);
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        entities[i] = FR_CREATE(registry, {numbered_type(0, 64), NULL});
    }
    hero = entities[0];
    FR_CREATE(registry, FR_ZERO(Ping));
    assert_ok(fr_observer_register(
        registry, &(fr_observer_desc){numbered_type(0, 64), .on_remove = look_at_hero}, NULL));
    assert_ok(fr_query_each(FR_QUERY(registry, FR_WITH(Ping)), strip_all_and_score_hero, entities));
    FR_CREATE(registry, FR_ZERO(Score));
    fr_registry_destroy(registry);
    assert_true(recycler.reused > 0);
    for (size_t i = recycler.reused; i < recycler.size; i++) {
        assert_int_equal(recycler.memory[i], 0);
    }
    recycler.inner.release(recycler.inner.context, recycler.memory, recycler.size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_const_write_names_its_system_even_after_an_honest_writer),
        TEST(each_way_to_read_is_watched),
        TEST(writes_that_were_asked_for_are_not_reported),
        TEST(a_kept_pointer_fails_at_once_and_hits_no_bystander),
        TEST(each_kind_of_change_ends_pointers),
        TEST(the_system_that_kept_it_is_named),
        TEST(a_sparse_value_stays_until_it_is_removed),
        TEST(a_sparse_value_may_come_and_go),
        TEST(a_pointer_lasts_as_long_as_the_rules_say),
        TEST(each_argument_may_lie_in_a_component),
        TEST(values_move_by_their_hooks),
        TEST(chunks_move_in_an_order_that_no_address_decides),
        TEST(a_smaller_chunk_at_a_lent_ones_address_is_another_chunk),
        TEST(trimming_gives_back_what_was_kept),
        TEST(without_memory_the_checks_are_skipped),
    };
    return RUN_SUITE(tests);
}
