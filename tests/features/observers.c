/* Observers of adds, replacements and removals. */
#include "behaviour.h"

static _Thread_local bool is_the_driver;

/* The value that an observer is shown is the one that the entity has. */
static int observed_value(fr_registry *registry, const fr_change *change) {
    verify(is_the_driver && change->type == FR_ID(Health));
    verify(fr_entity_alive(registry, change->entity));
    const int value = ((const Health *)change->value)->value;
    verify(health_of(registry, change->entity) == value);
    return value;
}

static void note_add(fr_registry *registry, const fr_change *change, void *context) {
    verify(change->previous == NULL);
    note("%s+%d", (const char *)context, observed_value(registry, change));
}

static void note_replace(fr_registry *registry, const fr_change *change, void *context) {
    note("%s%d>%d", (const char *)context, ((const Health *)change->previous)->value,
         observed_value(registry, change));
}

static void note_remove(fr_registry *registry, const fr_change *change, void *context) {
    verify(change->previous == NULL);
    note("%s-%d", (const char *)context, observed_value(registry, change));
}

static fr_observer observe(fr_registry *registry, fr_observer_desc desc) {
    fr_observer observer = {0};
    is_the_driver = true;
    verify_ok(fr_observer_register(registry, &desc, &observer));
    return observer;
}

static fr_observer observe_health(fr_registry *registry, char *label) {
    return observe(registry,
                   (fr_observer_desc){FR_ID(Health), note_add, note_replace, note_remove, label});
}

static void change_in_every_way(fr_registry *registry, void *context) {
    const fr_entity entity = *(fr_entity *)context;
    verify_ok(fr_entity_destroy(registry, create_health(registry, 1)));
    verify_ok(FR_ADD(registry, entity, Health, {2}));
    verify_ok(FR_ADD(registry, entity, Health, {3}));
    const fr_value with_a_move[] = {FR_VALUE(Health, {4}), FR_ZERO(Enemy)};
    verify_ok(fr_entity_add(registry, entity, with_a_move, 2));
    verify_ok(FR_REMOVE(registry, entity, Enemy));
    verify_ok(FR_REMOVE(registry, entity, Health));
    verify_ok(FR_REMOVE(registry, entity, Health));
}

static void each_change_is_observed_as_it_is_applied(fr_registry *r) {
    fr_entity entity = FR_CREATE(r, FR_ZERO(Score));
    observe_health(r, "");
    change_in_every_way(r, &entity);
    assert_journal("+1 -1 +2 2>3 3>4 -4");
    assert_ok(run_in(r, PLACE_HOOK, change_in_every_way, &entity));
    assert_journal("+1 +2 2>3 3>4 -4 -1");
    assert_ok(run_in(r, PLACE_PASS, change_in_every_way, &entity));
    assert_journal("+1 +2 2>3 3>4 -4 -1");
}

static void a_spawn_is_observed_after_its_init_and_a_clone_too(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.chunk_capacity = 2});
    observe_health(r, "");
    spawn_numbered(r, 3);
    assert_journal("+0 +1 +2");
    assert_ok(fr_entity_set_parent(r, with_health(r, 2), with_health(r, 1)));
    assert_int_not_equal(fr_entity_clone(r, with_health(r, 1), NULL, 0), FR_NO_ENTITY);
    assert_journal("+1 +2");
}

static void every_way_of_losing_a_value_is_observed(fr_registry *r) {
    assert_ok(FR_SPAWN(r, 2, FR_VALUE(Health, {1}), FR_ZERO(Enemy)));
    const fr_entity parent = FR_CREATE(r, FR_ZERO(Score));
    assert_ok(fr_entity_set_parent(r, create_health(r, 2), parent));
    FR_CREATE(r, FR_VALUE(Health, {3}), FR_ZERO(fr_disabled));
    observe_health(r, "");
    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Enemy))));
    assert_ok(fr_entity_destroy(r, parent));
    assert_ok(fr_component_unregister(r, FR_ID(Health)));
    assert_journal("-1 -1 -2 -3");
}

static void writes_in_place_resources_and_the_registrys_end_call_none(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    observe_health(r, "");
    FR_GET_MUT(r, entity, Health)->value = 2;
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health)), increment_health, NULL));
    assert_ok(FR_SET_RESOURCE(r, Health, {1}));
    suite_close();
    assert_journal("");
}

static void observers_run_in_the_order_they_were_registered(fr_registry *r) {
    const fr_observer a = observe_health(r, "a");
    observe_health(r, "b");
    observe(r, (fr_observer_desc){FR_ID(Health), .on_remove = note_remove, .context = "c"});
    assert_ok(fr_entity_destroy(r, create_health(r, 1)));
    assert_ok(fr_observer_unregister(r, a));
    observe_health(r, "d");
    assert_result(fr_observer_unregister(r, a), FR_ERROR_NOT_FOUND);
    assert_ok(fr_entity_destroy(r, create_health(r, 2)));
    assert_journal("a+1 b+1 a-1 b-1 c-1 b+2 d+2 b-2 c-2 d-2");
    assert_int_equal(suite_errors(), 0);
}

static void observe_many_more(fr_registry *registry, const fr_change *change, void *context) {
    (void)change;
    for (int i = 0; i < 100; i++) {
        observe(registry,
                (fr_observer_desc){FR_ID(Health), .on_replace = note_replace, .context = context});
    }
}

static void and_keep_it_while_most_go_and_many_come(fr_registry *r) {
    char *const labels[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    fr_observer all[COUNT_OF(labels)];
    observe(r, (fr_observer_desc){FR_ID(Health), .on_remove = observe_many_more, .context = "x"});
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        all[i] = observe_health(r, labels[i]);
    }
    const size_t leaving[] = {0, 7, 2, 3, 5, 4}; /* the last goes after the gaps were closed */
    for (size_t i = 0; i < COUNT_OF(leaving); i++) {
        assert_ok(fr_observer_unregister(r, all[leaving[i]]));
    }
    assert_ok(fr_registry_trim(r));
    observe_health(r, "i");
    assert_ok(fr_entity_destroy(r, create_health(r, 1)));
    assert_journal("b+1 g+1 i+1 b-1 g-1 i-1");
}

static void note_label(fr_registry *registry, const fr_change *change, void *context) {
    verify(change->value == NULL && change->previous == NULL);
    verify(fr_entity_has(registry, change->entity, change->type));
    note("%s", (const char *)context);
}

static void a_destruction_goes_type_by_type_in_name_order_and_a_tag_has_no_value(fr_registry *r) {
    const fr_type types[] = {FR_ID(Frozen), FR_ID(Enemy), FR_ID(Frozen)};
    char *const labels[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        observe(r, (fr_observer_desc){types[i], note_label, note_label, note_label, labels[i]});
    }
    const fr_entity entity = FR_CREATE(r, FR_ZERO(Enemy), FR_ZERO(Frozen));
    assert_ok(FR_ADD_TAG(r, entity, Enemy));
    assert_ok(fr_entity_destroy(r, entity));
    assert_journal("b a c b b a c");
}

static void note_owned(fr_registry *registry, const fr_change *change, void *context) {
    (void)context;
    const Owned *doomed = change->previous != NULL ? change->previous : change->value;
    note("%d/%d", *doomed->number, owned_of(registry, change->entity));
}

static void a_replaced_or_removed_value_is_destroyed_after_its_observers(fr_registry *r) {
    owned_ledger *ledger = owned_register(r, suite_ledger());
    observe(r, (fr_observer_desc){FR_ID(Owned), .on_replace = note_owned, .on_remove = note_owned});
    const fr_entity entity = FR_CREATE(r, FR_VALUE(Owned, owned_make(ledger, 1)));
    assert_ok(FR_ADD(r, entity, Owned, owned_make(ledger, 2)));
    assert_ok(fr_entity_destroy(r, entity));
    assert_journal("1/2 2/2");
    assert_int_equal(atomic_load(&ledger->live), 0);
}

static void give_a_score(fr_registry *registry, const fr_change *change, void *context) {
    (void)context;
    verify_ok(FR_ADD(registry, change->entity, Score, {observed_value(registry, change) * 10}));
    verify(!FR_HAS(registry, change->entity, Score));
}

static void create_one(fr_registry *registry, void *context) {
    *(fr_entity *)context = create_health(registry, 2);
}

static void an_observers_changes_are_recorded_and_applied_before_the_call_ends(fr_registry *r) {
    observe(r, (fr_observer_desc){FR_ID(Health), .on_add = give_a_score});
    assert_int_equal(score_of(r, create_health(r, 1)), 10);
    fr_entity entity = FR_NO_ENTITY;
    assert_ok(run_in(r, PLACE_HOOK, create_one, &entity));
    assert_int_equal(score_of(r, entity), 20);
}

static void leave_debris_and_take_the_next(fr_registry *registry, const fr_change *change,
                                           void *context) {
    const fr_entity *entities = context;
    const int value = observed_value(registry, change);
    verify_ok(FR_SPAWN(registry, 1, FR_ZERO(Enemy)));
    verify_ok(fr_entity_destroy(registry, change->entity));
    verify_ok(FR_ADD(registry, change->entity, Owned, owned_make(suite_ledger(), 1)));
    if (entities[value + 1] != FR_NO_ENTITY) {
        verify_ok(fr_entity_destroy(registry, entities[value + 1]));
    }
}

static void destroy_first(fr_registry *registry, void *context) {
    verify_ok(fr_entity_destroy(registry, *(fr_entity *)context));
}

/* The add to the entity that is going has no effect, but must leak nothing. */
static void what_a_destructions_observer_records_is_applied_too(fr_registry *r) {
    for (int recorded = 0; recorded <= 1; recorded++) {
        r = suite_reopen((fr_registry_desc){0});
        owned_register(r, suite_ledger());
        fr_entity entities[6] = {0};
        spawn_numbered(r, 5);
        fr_query_entities(health_query(r), entities, 5);
        observe(r, (fr_observer_desc){FR_ID(Health), .on_remove = leave_debris_and_take_the_next,
                                      .context = entities});
        assert_ok(run_in(r, recorded ? PLACE_HOOK : PLACE_OUTSIDE, destroy_first, entities));
        assert_int_equal(fr_query_count(health_query(r)), 0);
        assert_int_equal(fr_entity_count(r), 5);
        assert_int_equal(atomic_load(&suite_ledger()->live), 0);
    }
}

static void replace_again(fr_registry *registry, const fr_change *change, void *context) {
    (void)context;
    verify_ok(FR_ADD(registry, change->entity, Health, {observed_value(registry, change) + 1}));
}

static void replace_once(fr_registry *registry, void *context) {
    verify_ok(FR_ADD(registry, *(fr_entity *)context, Health, {1}));
}

static void observers_that_never_run_dry_hit_the_limit(fr_registry *r) {
    fr_entity entity = create_health(r, 0);
    const fr_observer observer =
        observe(r, (fr_observer_desc){FR_ID(Health), .on_replace = replace_again});
    assert_result(run_in(r, PLACE_ITERATION, replace_once, &entity), FR_ERROR_LIMIT);
    assert_true(health_of(r, entity) >= 64);
    assert_result(fr_world_hash(r, NULL), FR_ERROR_LIMIT);
    assert_ok(fr_observer_unregister(r, observer));
}

static void reshuffle(fr_registry *registry, const fr_change *change, void *context) {
    const fr_observer *observers = context;
    note_add(registry, change, "quitter");
    verify_ok(fr_observer_unregister(registry, observers[0]));
    verify_ok(fr_observer_unregister(registry, observers[1]));
    for (int i = 0; i < 50; i++) {
        observe(registry, (fr_observer_desc){FR_ID(Health), .on_replace = note_replace});
    }
}

static void an_observer_may_register_and_unregister_observers(fr_registry *r) {
    fr_observer observers[2];
    observers[0] =
        observe(r, (fr_observer_desc){FR_ID(Health), .on_add = reshuffle, .context = observers});
    observers[1] = observe_health(r, "victim");
    observe_health(r, "last");
    spawn_numbered(r, 2);
    assert_journal("quitter+0 last+0 last+1");
}

static void start_observing(fr_registry *registry, void *context) {
    observe_health(registry, context);
}

static void an_observer_ends_with_its_system_or_service_and_at_a_replace(fr_registry *r) {
    add_probe_service(r, (probe){"s", .on_init = start_observing, .context = "s"});
    add_system(r, (probe){"A", .on_init = start_observing, .context = "a"});
    const probe b = {"B", .on_update = start_observing, .context = "b"};
    add_system(r, b);
    probe_named(r, "s");
    run_frame(r, 0);
    create_health(r, 1);
    assert_ok(fr_system_unregister(r, fr_system_id_of("A")));
    create_health(r, 2);
    const fr_system_vtable vtable = probe_system(&b);
    assert_ok(fr_system_replace(r, &vtable));
    create_health(r, 3);
    assert_ok(fr_service_unregister(r, "s"));
    create_health(r, 4);
    assert_journal("s+1 a+1 b+1 -A s+2 b+2 s+3 -s");
}

static void a_change_that_fails_is_not_observed(fr_registry *r) {
    owned_ledger *ledger = owned_register(r, suite_ledger());
    observe_health(r, "");
    const Owned value = owned_make(ledger, 1);
    atomic_store(&ledger->fail_copy_at, 2);
    assert_result(FR_SPAWN(r, 3, FR_ZERO(Health), FR_VALUE(Owned, value)), FR_ERROR_USER);
    owned_drop(ledger, value);
    assert_journal("");
}

static void put_it_back(fr_registry *registry, const fr_change *change, void *context) {
    (void)context;
    verify_ok(FR_ADD(registry, change->entity, Health, {2}));
}

static void a_type_that_an_observer_puts_back_is_not_unregistered(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    observe(r, (fr_observer_desc){FR_ID(Health), .on_remove = put_it_back});
    assert_fails(fr_component_unregister(r, FR_ID(Health)), FR_ERROR_STATE, "Health");
    assert_int_equal(health_of(r, entity), 2);
}

static void a_made_up_type_cannot_be_observed(fr_registry *r) {
    assert_result(fr_observer_register(r, &(fr_observer_desc){60000, .on_add = note_add}, NULL),
                  FR_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_change_is_observed_as_it_is_applied),
        TEST(a_spawn_is_observed_after_its_init_and_a_clone_too),
        TEST(every_way_of_losing_a_value_is_observed),
        TEST(writes_in_place_resources_and_the_registrys_end_call_none),
        TEST(observers_run_in_the_order_they_were_registered),
        TEST(and_keep_it_while_most_go_and_many_come),
        TEST(a_destruction_goes_type_by_type_in_name_order_and_a_tag_has_no_value),
        TEST(a_replaced_or_removed_value_is_destroyed_after_its_observers),
        TEST(an_observers_changes_are_recorded_and_applied_before_the_call_ends),
        TEST(what_a_destructions_observer_records_is_applied_too),
        TEST(observers_that_never_run_dry_hit_the_limit),
        TEST(an_observer_may_register_and_unregister_observers),
        TEST(an_observer_ends_with_its_system_or_service_and_at_a_replace),
        TEST(a_change_that_fails_is_not_observed),
        TEST(a_type_that_an_observer_puts_back_is_not_unregistered),
        TEST(a_made_up_type_cannot_be_observed),
    };
    return RUN_SUITE(tests);
}
