/* Printing an entity, explaining a query, listing a type's users, and fr_query_matches. */
#include "behaviour.h"

FR_TAG(Selected);

static char text[2048];

static const char *whole(size_t length) {
    verify(length == strlen(text));
    return text;
}

static const char *printed(fr_registry *r, fr_entity entity) {
    return whole(fr_entity_print(r, entity, text, sizeof text));
}

static const char *explained(const fr_query *query, fr_entity entity) {
    return whole(fr_query_explain(query, entity, text, sizeof text));
}

static const char *users_of(fr_registry *r, fr_type type) {
    return whole(fr_type_print_users(r, type, text, sizeof text));
}

static void verify_text(const char *actual, const char *expected) {
    if (!verify(strcmp(actual, expected) == 0)) {
        fprintf(stderr, "%s", actual);
    }
}

static void set_up_types(fr_registry *r) {
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Score), .sparse = true}));
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Selected), .local = true}));
    assert_ok(FR_DESCRIBE(r, Health, FR_FIELD(Health, value)));
    assert_ok(FR_DESCRIBE(r, Score, FR_FIELD(Score, value)));
}

static void an_entity_prints_whole(fr_registry *r) {
    set_up_types(r);
    const fr_entity root = fr_entity_create(r, NULL, 0);
    const fr_entity unit = FR_CREATE(r, FR_VALUE(Health, {7}), FR_VALUE(Score, {2}), FR_ZERO(Enemy),
                                     FR_ZERO(Selected));
    assert_ok(fr_entity_set_parent(r, unit, root));
    assert_ok(fr_entity_set_parent(r, create_health(r, 1), root));
    assert_string_equal(printed(r, root), "entity #0.1\n  no components\n  children: #1.1, #2.1\n");
    assert_string_equal(printed(r, unit), "entity #1.1\n  Enemy\n  Health {value: 7}\n"
                                          "  Score {value: 2} (sparse)\n  Selected (local)\n"
                                          "  parent: #0.1\n");
    const size_t length = strlen(text);
    assert_int_equal(fr_entity_print(r, unit, NULL, 0), length);
    assert_int_equal(fr_entity_print(r, unit, text, 5), length);
    assert_string_equal(text, "enti");
}

static void handles_without_an_entity_say_why(fr_registry *r) {
    const fr_entity dead = dead_entity(r);
    assert_string_equal(printed(r, dead), "entity #0.1 is dead\n");
    assert_non_null(strstr(printed(r, dead + ((fr_entity)1 << 32)), "#0.2 does not exist"));
    create_health(r, 1);
    assert_string_equal(explained(health_query(r), dead),
                        "entity #0.1 is dead, and its index has gone to #0.2\n");
    assert_non_null(strstr(printed(r, UINT64_MAX / 4), "does not exist"));
    assert_string_equal(printed(r, FR_NO_ENTITY), "the handle is FR_NO_ENTITY\n");
}

static void add_score(const fr_view *view, void *context) {
    (void)context;
    verify_ok(FR_ADD(view->registry, view->entities[0], Score, {1}));
}

static void record_and_look(fr_registry *r, void *context) {
    const fr_entity unit = *(fr_entity *)context;
    const fr_entity made = create_health(r, 3);
    verify_text(explained(health_query(r), made),
                "entity #2.1 is pending: it has no components until the next sync point\n"
                "  waiting for a sync point: fr_entity_create(Health {value: 3})\n");
    verify(!fr_query_matches(health_query(r), made));
    verify_ok(FR_REMOVE(r, unit, Score));
    verify_ok(fr_query_each_async(health_query(r), add_score, FR_NO_CONTEXT));
    verify_ok(FR_REMOVE(r, unit, Frozen));
    verify_ok(fr_entity_set_parent(r, unit, made));
    verify_ok(fr_entity_destroy(r, fr_entity_parent(r, unit)));
    verify(strstr(printed(r, unit), "ancestor") == NULL);
    verify_ok(fr_entity_destroy(r, made));
    verify_text(
        explained(FR_QUERY(r, FR_READ(Score), FR_WITHOUT(Frozen)), unit),
        "entity #0.1 does not match query \"read Score, without Frozen\"\n"
        "  FR_READ(Score): it has no Score, but adding Score is waiting for a sync point\n"
        "  FR_WITHOUT(Frozen): it has Frozen, but removing Frozen is waiting for a sync point\n"
        "  waiting for a sync point: fr_entity_remove(Score)\n"
        "  waiting for a sync point: fr_entity_add(Score {value: 1})\n"
        "  waiting for a sync point: fr_entity_remove(Frozen)\n"
        "  waiting for a sync point: fr_entity_set_parent(#2.1)\n"
        "  waiting for a sync point: fr_entity_destroy() of its ancestor #2.1\n");
    verify(strstr(printed(r, fr_entity_parent(r, unit)), "fr_entity_destroy()\n") != NULL);
    verify(!FR_HAS(r, unit, Score));
}

static void look_while_applying(fr_registry *r, const fr_change *change, void *calls) {
    ++*(int *)calls;
    verify(strstr(printed(r, change->entity), "fr_entity_add") == NULL);
    verify(strstr(text, "fr_entity_remove(Frozen)") != NULL);
}

static void recorded_changes_show_in_program_order(fr_registry *r) {
    set_up_types(r);
    fr_entity unit = FR_CREATE(r, FR_ZERO(Health), FR_ZERO(Frozen));
    assert_ok(fr_entity_set_parent(r, unit, fr_entity_create(r, NULL, 0)));
    int calls = 0;
    const fr_observer_desc desc = {FR_ID(Score), look_while_applying, .context = &calls};
    assert_ok(fr_observer_register(r, &desc, NULL));
    assert_ok(run_in(r, PLACE_HOOK, record_and_look, &unit));
    assert_int_equal(calls, 1);
}

static void record_links(fr_registry *r, void *context) {
    const fr_entity *units = context;
    const fr_entity child = FR_CREATE(r, FR_VALUE(fr_parent, {units[0]}));
    verify_ok(fr_entity_set_parent(r, units[1], units[2]));
    verify_ok(fr_entity_set_parent(r, units[2], units[1]));
    verify_ok(fr_entity_destroy(r, units[0]));
    verify(strstr(printed(r, child), "of its ancestor #0.1") != NULL);
    verify(strstr(printed(r, units[1]), "ancestor") == NULL);
    verify_ok(fr_entity_set_parent(r, units[2], FR_NO_ENTITY));
}

static void ancestors_are_those_that_the_recorded_links_give(fr_registry *r) {
    fr_entity units[] = {create_health(r, 0), create_health(r, 1), create_health(r, 2)};
    assert_fails(run_in(r, PLACE_HOOK, record_links, units), FR_ERROR_ARGUMENT, "dropped");
}

static void record_each_kind(fr_registry *r, void *context) {
    const fr_entity unit = *(fr_entity *)context;
    const fr_value under = FR_VALUE(fr_parent, {unit});
    verify_ok(fr_entity_set_name(r, unit, "a \"b\""));
    verify_ok(fr_entity_set_name(r, unit, NULL));
    verify_ok(fr_entity_set_enabled(r, unit, false));
    verify_ok(fr_entity_set_enabled(r, unit, true));
    verify_ok(fr_prefab_make(r, unit));
    verify_text(printed(r, unit),
                "entity #0.1\n  no components\n"
                "  waiting for a sync point: fr_entity_set_name(\"a \\\"b\\\"\")\n"
                "  waiting for a sync point: fr_entity_set_name(NULL)\n"
                "  waiting for a sync point: fr_entity_set_enabled(false)\n"
                "  waiting for a sync point: fr_entity_set_enabled(true)\n"
                "  waiting for a sync point: fr_prefab_make()\n");
    verify(strstr(printed(r, fr_entity_create(r, &under, 1)),
                  ": fr_entity_create(fr.Parent {entity: #0.1})\n") != NULL);
    verify(strstr(printed(r, fr_prefab_instantiate(r, unit, &under, 1)),
                  ": fr_prefab_instantiate(#0.1, fr.Parent {entity: #0.1})\n") != NULL);
    const fr_entity given = (fr_entity)3 << 32 | 40;
    verify_ok(fr_entity_create_as(r, given, &under, 1));
    verify(strstr(printed(r, given), ": fr_entity_create_as(fr.Parent {entity: #0.1})\n") != NULL);
}

static void a_recorded_change_prints_as_the_call_that_made_it(fr_registry *r) {
    fr_entity unit = fr_entity_create(r, NULL, 0);
    assert_ok(run_in(r, PLACE_HOOK, record_each_kind, &unit));
}

static void every_reason_is_given(fr_registry *r) {
    set_up_types(r);
    const fr_query_desc desc = {"movers",
                                {FR_WRITE(Position), FR_READ_OPTIONAL(Ping), FR_ANY(Score),
                                 FR_OR(Enemy), FR_WITH(Health), FR_WITHOUT(Selected)},
                                0};
    const fr_entity unit =
        FR_CREATE(r, FR_ZERO(Health), FR_ZERO(Selected), FR_ZERO(fr_disabled), FR_ZERO(fr_prefab));
    assert_string_equal(explained(fr_query_get(r, &desc), unit),
                        "entity #0.1 does not match query \"movers\"\n"
                        "  FR_WRITE(Position): it has no Position\n"
                        "  FR_ANY(Score), FR_OR(Enemy): it has none of these\n"
                        "  FR_WITHOUT(Selected): it has Selected\n"
                        "  it is disabled, and no term names fr_disabled\n"
                        "  it is a prefab, and no term names fr_prefab\n");
    assert_string_equal(explained(health_query(r), create_health(r, 1)),
                        "entity #1.1 matches query \"read Health\"\n");
}

static void run_query(fr_registry *r, void *query) {
    (void)r;
    verify_ok(fr_query_each(query, ignore_view, NULL));
}

static void filters_are_answered_for_each_reader(fr_registry *r) {
    fr_query *query = FR_QUERY(r, FR_CHANGED(Health));
    const fr_entity unit = create_health(r, 1);
    add_system(r, (probe){.name = "Draw", .on_update = run_query, .context = query});
    assert_ok(fr_registry_update(r, 0));
    assert_string_equal(
        explained(query, unit),
        "entity #0.1 matches query \"changed Health\"\n  system \"Draw\" would skip "
        "it: nothing is new since it last ran the query\n");
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health)), increment_health, FR_NO_CONTEXT));
    assert_true(fr_query_matches(query, unit));
    run_query(r, query);
    assert_string_equal(
        explained(query, unit),
        "entity #0.1 does not match query \"changed Health\"\n"
        "  FR_CHANGED(Health): nothing new since the caller last ran the query\n"
        "  system \"Draw\" would get it: something is new since it last ran the query\n");
}

static fr_type random_type(uint64_t *seed) {
    const fr_type types[] = {FR_ID(Health),   FR_ID(Position),  FR_ID(Score),      FR_ID(Enemy),
                             FR_ID(Selected), FR_ID(fr_prefab), FR_ID(fr_disabled)};
    return types[test_random_below(seed, test_random_below(seed, 3) == 0 ? 7 : 5)];
}

static void change_at_random(fr_registry *r, fr_entity *entity, uint64_t *seed) {
    const fr_value value = {random_type(seed), NULL};
    const uint32_t kind = test_random_below(seed, 10);
    if (!fr_entity_alive(r, *entity)) {
        *entity = fr_entity_create(r, NULL, 0);
    } else if (kind < 9) {
        assert_ok(kind < 6 ? fr_entity_add(r, *entity, &value, 1)
                           : fr_entity_remove(r, *entity, value.type));
    } else {
        assert_ok(fr_entity_destroy(r, *entity));
    }
}

static void matching_agrees_with_iterating(fr_registry *r) {
    set_up_types(r);
    uint64_t seed = 5;
    fr_entity entities[30] = {0};
    size_t matched = 0;
    for (uint32_t round = 0; round < 600 * test_scale(); round++) {
        fr_query_desc desc = {0};
        for (uint32_t i = test_random_below(&seed, 4) + 1; i-- > 0;) {
            desc.terms[i] = (fr_term){random_type(&seed),
                                      (fr_term_kind)(1 + test_random_below(&seed, FR_TERM_ADDED))};
        }
        fr_query *query = fr_query_get(r, &desc);
        for (int step = 0; query != NULL && step < 3; step++) {
            for (int i = 0; i < 15; i++) {
                change_at_random(r, &entities[test_random_below(&seed, 30)], &seed);
            }
            fr_entity listed[30];
            const size_t count = fr_query_entities(query, listed, 30);
            size_t matches = 0;
            for (size_t i = 0; i < 30; i++) {
                const bool match = fr_query_matches(query, entities[i]);
                assert_int_equal(match, strstr(explained(query, entities[i]), " matches ") != NULL);
                assert_true(i >= count || fr_query_matches(query, listed[i]));
                matches += match;
            }
            assert_int_equal(matches, count);
            matched += count;
            run_query(r, query);
        }
    }
    assert_true(matched > 1000);
}

static void copy_health(void *world, const void *local, const void *parent, void *context) {
    (void)parent;
    (void)context;
    ((Score *)world)->value = ((const Health *)local)->value;
}

static void ignore_change(fr_registry *r, const fr_change *change, void *context) {
    (void)r;
    (void)change;
    (void)context;
}

static void watch(fr_registry *r, void *context) {
    (void)context;
    verify(FR_QUERY(r, FR_WITH(Enemy), FR_WITHOUT(Health)) != NULL);
    verify_ok(fr_component_removed(r, FR_ID(Health), NULL, NULL));
    verify_ok(
        fr_observer_register(r, &(fr_observer_desc){FR_ID(Health), .on_add = ignore_change}, NULL));
    verify_ok(FR_SET_RESOURCE(r, Health, {1}));
}

static void heal(fr_registry *r, void *context) {
    (void)context;
    verify(FR_RESOURCE(r, Health) != NULL);
    verify_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health), FR_WRITE_RESOURCE(Score)),
                                  increment_health, FR_NO_CONTEXT));
    verify_ok(fr_hierarchy_propagate(
        r, &(fr_propagate_desc){FR_ID(Health), FR_ID(Score), copy_health, NULL}));
}

static void the_users_of_a_type_are_listed(fr_registry *r) {
    assert_string_equal(users_of(r, FR_ID(Ping)),
                        "users of Ping so far, gets, adds and removes aside: none\n");
    fr_query *shared = health_query(r);
    add_system(r, (probe){.name = "Watch", .on_init = watch});
    add_system(r, (probe){.name = "Heal", .on_update = heal});
    const fr_pipeline_id bars =
        add_system(r, (probe){.name = "Bars", .on_update = run_query, .context = shared});
    add_system(r, (probe){.name = "Draw", .on_update = run_query, .context = shared});
    assert_ok(fr_registry_update(r, 0));
    assert_ok(fr_system_set_enabled(r, fr_system_id_of("Draw"), false));
    assert_ok(fr_pipeline_set_enabled(r, bars, false));
    assert_string_equal(
        strchr(users_of(r, FR_ID(Health)), '\n') + 1,
        "  system \"Bars\" (in a disabled pipeline) reads it in query \"read Health\"\n"
        "  system \"Draw\" (disabled) reads it in query \"read Health\"\n"
        "  system \"Heal\" reads it in a propagation\n"
        "  system \"Heal\" reads the resource\n"
        "  system \"Heal\" writes it in query \"write Health, write resource Score\"\n"
        "  system \"Watch\" excludes it in query \"with Enemy, without Health\", which it has got "
        "but never iterated\n"
        "  system \"Watch\" has registered an observer of it\n"
        "  system \"Watch\" reads its removals\n"
        "  system \"Watch\" writes the resource\n");
    assert_string_equal(
        strchr(users_of(r, FR_ID(Score)), '\n') + 1,
        "  system \"Heal\" writes it in a propagation\n"
        "  system \"Heal\" writes the resource in query \"write Health, write resource Score\"\n");

    assert_ok(fr_system_unregister(r, fr_system_id_of("Heal")));
    add_system(r, (probe){.name = "Heal"});
    assert_ok(fr_registry_update(r, 0));
    assert_non_null(strstr(users_of(r, FR_ID(Score)), ": none"));
}

typedef struct setting {
    fr_query *plain, *filtered;
    fr_entity unit;
    place where;
} setting;

static void call_all(fr_registry *r, void *context) {
    const setting *s = context;
    char own[256];
    const bool on_driver = s->where <= PLACE_OBSERVER;
    const bool in_registry = s->where <= PLACE_PROPAGATION;
    verify(fr_query_matches(s->plain, s->unit) == in_registry);
    verify(fr_query_matches(s->filtered, s->unit) == on_driver);
    verify(on_driver || fr_last_error() == (in_registry ? FR_ERROR_ACCESS : FR_ERROR_STATE));
    verify((fr_entity_print(r, s->unit, own, sizeof own) > 0) == on_driver);
    verify((fr_query_explain(s->plain, s->unit, own, sizeof own) > 0) == on_driver);
    verify((fr_type_print_users(r, FR_ID(Health), own, sizeof own) > 0) == on_driver);
    verify(on_driver || (fr_last_error() == FR_ERROR_STATE && own[0] == '\0'));
}

static void bad_calls_are_refused(fr_registry *r) {
    setting s = {health_query(r), FR_QUERY(r, FR_ADDED(Health)), create_health(r, 1), 0};
    for (; s.where < PLACE_COUNT; s.where++) {
        run_in(r, s.where, call_all, &s);
    }
    assert_false(fr_query_matches(NULL, s.unit));
    assert_int_equal(fr_query_explain(NULL, s.unit, text, sizeof text), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "query");
    assert_int_equal(fr_entity_print(NULL, s.unit, text, sizeof text), 0);
    assert_int_equal(fr_type_print_users(NULL, FR_ID(Health), text, sizeof text), 0);
    assert_int_equal(fr_entity_print(r, s.unit, NULL, 1), 0);
    assert_last_error(FR_ERROR_ARGUMENT, "text");
    assert_int_equal(fr_type_print_users(r, 0, text, sizeof text), 0);
    suite_heap()->fail_all = true;
    assert_string_equal(printed(r, s.unit), "");
    suite_heap()->fail_all = false;
    assert_last_error(FR_ERROR_MEMORY, "fr_entity_print");
}

static void names_are_printed(fr_registry *r) {
    static const char *const names[] = {"west", "ann", "axe"};
    fr_entity line[3];
    for (size_t i = 0; i < 3; i++) {
        line[i] = fr_entity_create(r, NULL, 0);
        assert_ok(fr_entity_set_name(r, line[i], names[i]));
        assert_ok(fr_entity_set_parent(r, line[i], i > 0 ? line[i - 1] : FR_NO_ENTITY));
    }
    assert_string_equal(printed(r, line[1]),
                        "entity #1.1 \"west/ann\"\n  no components\n  parent: #0.1 \"west\"\n"
                        "  children: #2.1 \"west/ann/axe\"\n");
    assert_non_null(
        strstr(explained(health_query(r), line[1]), "#1.1 \"west/ann\" does not match"));
}

static void a_system_is_found_by_its_terms_in_any_order(fr_registry *r) {
    const fr_query_desc desc = {"foes", {FR_CHANGED(Health), FR_ANY(Enemy), FR_OR(Score)}, 0};
    const fr_entity unit = FR_CREATE(r, FR_ZERO(Health), FR_ZERO(Enemy), FR_ZERO(Score));
    add_system(r,
               (probe){.name = "Draw", .on_update = run_query, .context = fr_query_get(r, &desc)});
    assert_ok(fr_registry_update(r, 0));
    assert_non_null(strstr(
        explained(FR_QUERY(r, FR_ANY(Score), FR_OR(Enemy), FR_CHANGED(Health)), unit),
        "  system \"Draw\" would skip it: nothing is new since it last ran query \"foes\"\n"));
    assert_null(strstr(explained(FR_QUERY(r, FR_ANY(Score), FR_CHANGED(Health)), unit), "Draw"));
    assert_null(strstr(explained(FR_QUERY(r, FR_CHANGED(Health)), unit), "Draw"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_entity_prints_whole),
        TEST(handles_without_an_entity_say_why),
        TEST(recorded_changes_show_in_program_order),
        TEST(ancestors_are_those_that_the_recorded_links_give),
        TEST(a_recorded_change_prints_as_the_call_that_made_it),
        TEST(every_reason_is_given),
        TEST(filters_are_answered_for_each_reader),
        TEST(matching_agrees_with_iterating),
        TEST(the_users_of_a_type_are_listed),
        TEST(bad_calls_are_refused),
        TEST(names_are_printed),
        TEST(a_system_is_found_by_its_terms_in_any_order),
    };
    return RUN_SUITE(tests);
}
