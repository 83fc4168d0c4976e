/* Relations: what becomes of the holders of a destroyed entity's handle. */
#include "behaviour.h"

typedef struct Link {
    fr_entity to[2];
} Link;

typedef Link Aim, Bond, Leash;
FR_TYPE(Aim);   /* cleared */
FR_TYPE(Bond);  /* removed */
FR_TYPE(Leash); /* destroys its holder */

static fr_type type_for(uint32_t rule) {
    return rule == FR_CLEAR_FIELD        ? FR_ID(Aim)
           : rule == FR_REMOVE_COMPONENT ? FR_ID(Bond)
                                         : FR_ID(Leash);
}

static void describe(fr_registry *r, fr_type type) {
    const fr_field field = FR_HANDLE(Link, to);
    assert_ok(fr_layout_register(r, &(fr_layout_desc){type, &field, .field_count = 1}));
}

static fr_result relate(fr_registry *r, fr_type type, fr_relation_rule rule) {
    return fr_relation_register(r, &(fr_relation_desc){type, "to", rule});
}

static fr_registry *with_relations(fr_registry *r) {
    for (uint32_t rule = FR_CLEAR_FIELD; rule <= FR_DESTROY_HOLDER; rule++) {
        describe(r, type_for(rule));
        assert_ok(relate(r, type_for(rule), (fr_relation_rule)rule));
    }
    return r;
}

static fr_entity bare(fr_registry *r) {
    return fr_entity_create(r, NULL, 0);
}

static void each_rule_reaches_hidden_holders_and_any_element(fr_registry *r) {
    const fr_entity target = bare(with_relations(r));
    const fr_entity other = bare(r);
    const fr_entity aiming = FR_CREATE(r, FR_VALUE(Aim, {{other, target}}), FR_ZERO(fr_disabled));
    const fr_entity bound = FR_CREATE(r, FR_VALUE(Bond, {{target, target}}), FR_ZERO(fr_prefab));
    const fr_entity leashed = FR_CREATE(r, FR_VALUE(Leash, {{other, target}}), FR_ZERO(fr_prefab));
    const fr_entity spared = FR_CREATE(r, FR_VALUE(Leash, {{other}}), FR_VALUE(Aim, {{other}}));
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Aim), FR_READ_OPTIONAL(fr_disabled));
    assert_ok(fr_query_each(changed, ignore_view, NULL));
    assert_ok(fr_entity_destroy(r, target));
    assert_memory_equal(FR_GET(r, aiming, Aim), (&(Aim){{other, FR_NO_ENTITY}}), sizeof(Aim));
    assert_int_equal(fr_query_unique(changed), aiming);
    assert_true(fr_entity_alive(r, bound) && !FR_HAS(r, bound, Bond));
    assert_false(fr_entity_alive(r, leashed));
    assert_true(fr_entity_alive(r, spared));
}

static void descendants_are_targets_and_go_with_holders(fr_registry *r) {
    const fr_entity parent = bare(with_relations(r));
    const fr_entity child = bare(r);
    const fr_entity holder = FR_CREATE(r, FR_VALUE(Leash, {{child}}));
    const fr_entity holders_child = bare(r);
    const fr_entity last = FR_CREATE(r, FR_VALUE(Bond, {{holders_child}}));
    assert_ok(fr_entity_set_parent(r, child, parent));
    assert_ok(fr_entity_set_parent(r, holders_child, holder));
    assert_ok(fr_entity_destroy(r, parent));
    assert_int_equal(fr_entity_count(r), 1);
    assert_false(FR_HAS(r, last, Bond));
}

static void leash_to_previous(const fr_view *view, void *context) {
    fr_entity *previous = context;
    Leash *leashes = FR_COLUMN_MUT(view, Leash);
    for (uint32_t i = 0; i < view->count; i++) {
        leashes[i].to[0] = *previous;
        *previous = view->entities[i];
    }
}

/* Gives its first link. */
static fr_entity make_ring(fr_registry *r, size_t count) {
    const fr_entity first = FR_CREATE(r, FR_ZERO(Leash));
    fr_entity last = first;
    assert_ok(fr_entity_spawn(r, &(fr_spawn_desc){count - 1, &(fr_value)FR_ZERO(Leash), 1,
                                                  leash_to_previous, FR_BORROW(&last)}));
    FR_GET_MUT(r, first, Leash)->to[1] = last;
    return first;
}

static void a_long_ring_takes_no_stack(fr_registry *r) {
    const fr_entity first = make_ring(with_relations(r), (size_t)100000 * test_scale());
    assert_ok(fr_entity_destroy(r, first));
    assert_int_equal(fr_entity_count(r), 0);
}

static void destroy_rows(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        verify_ok(fr_entity_destroy(view->registry, view->entities[i]));
    }
}

static void without_memory_it_scans_and_clears(fr_registry *r) {
    const fr_entity first = make_ring(with_relations(r), 50);
    const fr_entity bound = FR_CREATE(r, FR_VALUE(Bond, {{first}}), FR_ZERO(Health));
    assert_ok(FR_ADD_TAG(r, first, Enemy));
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WITH(Enemy)), destroy_rows, FR_NO_CONTEXT));
    assert_ok(fr_registry_wait(r));
    assert_result(suite_sync_without_memory(r), FR_ERROR_MEMORY);
    assert_last_error(FR_ERROR_MEMORY, "keeps its Bond, with `to` cleared");
    assert_int_equal(fr_entity_count(r), 1);
    assert_int_equal(FR_GET(r, bound, Bond)->to[0], FR_NO_ENTITY);
    assert_int_equal(suite_errors(), 1);
}

/* Notes the entity, takes the slot that was just freed, and leashes the next entity as it is. */
static void meddle(fr_registry *r, const fr_change *change, void *context) {
    const fr_entity *next = context;
    note("%u", fr_entity_index(change->entity));
    create_health(r, 1);
    if (change->entity != *next) {
        *FR_GET_MUT(r, *next, Leash) = *(const Leash *)change->value;
    }
}

static void observers_hear_of_it_and_may_meddle(fr_registry *r) {
    const fr_entity target = bare(with_relations(r));
    const fr_entity first = FR_CREATE(r, FR_VALUE(Leash, {{target}}));
    const fr_entity aiming = FR_CREATE(r, FR_VALUE(Aim, {{first}}));
    fr_entity next = FR_CREATE(r, FR_ZERO(Leash));
    assert_ok(fr_observer_register(
        r, &(fr_observer_desc){FR_ID(Leash), .on_remove = meddle, .context = &next}, NULL));
    assert_ok(fr_entity_destroy(r, target));
    assert_journal("1 3");
    assert_int_equal(FR_GET(r, aiming, Aim)->to[0], FR_NO_ENTITY);
    assert_healths(health_query(r), "1 1");
}

static void a_local_holder_lets_go_of_what_a_restore_removes(fr_registry *r) {
    for (uint32_t rule = FR_CLEAR_FIELD; rule <= FR_REMOVE_COMPONENT; rule++) {
        assert_ok(fr_component_register(r, &(fr_component_desc){type_for(rule), .local = true}));
    }
    const fr_entity holder = bare(with_relations(r));
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    const fr_entity target = bare(r);
    assert_ok(FR_ADD(r, holder, Aim, {{holder, target}}));
    assert_ok(FR_ADD(r, holder, Bond, {{target}}));
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_memory_equal(FR_GET(r, holder, Aim), (&(Aim){{holder, FR_NO_ENTITY}}), sizeof(Aim));
    assert_false(FR_HAS(r, holder, Bond));
    fr_snapshot_destroy(snapshot);
}

static void a_relation_follows_its_type(fr_registry *r) {
    const fr_entity targets[] = {bare(with_relations(r)), bare(r), bare(r)};
    FR_CREATE(r, FR_VALUE(Leash, {{targets[0], targets[1]}}));
    assert_ok(FR_DESCRIBE(r, Leash, FR_ARRAY(Leash, to)));
    assert_ok(fr_entity_destroy(r, targets[0]));
    assert_int_equal(fr_entity_count(r), 3);
    describe(r, FR_ID(Leash));
    assert_ok(fr_entity_destroy(r, targets[1]));
    assert_int_equal(fr_entity_count(r), 1);
    assert_ok(fr_component_unregister(r, FR_ID(Leash)));
    describe(r, FR_ID(Leash));
    FR_CREATE(r, FR_VALUE(Leash, {{targets[2]}}));
    assert_ok(fr_entity_destroy(r, targets[2]));
    assert_int_equal(fr_entity_count(r), 1);
}

static void misuse_is_refused(fr_registry *r) {
    assert_fails(relate(r, FR_ID(Aim), FR_CLEAR_FIELD), FR_ERROR_NOT_FOUND, "not described");
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Aim), .local = true}));
    assert_ok(relate(with_relations(r), FR_ID(Bond), FR_REMOVE_COMPONENT));
    assert_fails(relate(r, FR_ID(Bond), FR_CLEAR_FIELD), FR_ERROR_EXISTS, "FR_REMOVE_COMPONENT");
    assert_fails(relate(r, FR_ID(Aim), FR_DESTROY_HOLDER), FR_ERROR_ARGUMENT, "local");
    assert_fails(fr_component_register(r, &(fr_component_desc){FR_ID(Leash), .local = true}),
                 FR_ERROR_ARGUMENT, "local");
    assert_fails(relate(r, FR_ID(Aim), (fr_relation_rule)3), FR_ERROR_ARGUMENT, "is 3");
    assert_ok(FR_DESCRIBE(r, Leash, FR_ARRAY(Leash, to)));
    assert_fails(relate(r, FR_ID(Leash), FR_DESTROY_HOLDER), FR_ERROR_ARGUMENT, "FR_HANDLE");
    assert_fails(relate(NULL, FR_ID(Aim), FR_CLEAR_FIELD), FR_ERROR_ARGUMENT, "`registry`");
    assert_fails(fr_relation_register(r, NULL), FR_ERROR_ARGUMENT, "`desc`");
    assert_fails(fr_relation_register(r, &(fr_relation_desc){.type = FR_ID(Aim)}),
                 FR_ERROR_ARGUMENT, "`field`");
}

/* ---- Random worlds ---- */

enum {
    COUNT = 60
};

typedef struct web {
    fr_entity entities[COUNT];
    bool dead[COUNT];
    bool has[COUNT][3]; /* by rule */
    Link links[COUNT][3];
} web;

static void weave(fr_registry *r, web *w, uint64_t *seed) {
    for (size_t i = 0; i < COUNT; i++) {
        w->entities[i] = w->dead[i] ? create_health(r, (int)i) : w->entities[i];
        w->dead[i] = false;
    }
    for (size_t i = 0; i < COUNT; i++) {
        const uint32_t at = test_random_below(seed, COUNT);
        const uint32_t rule = test_random_below(seed, 3);
        Link *link = &w->links[at][rule];
        link->to[0] = w->entities[test_random_below(seed, COUNT)];
        link->to[1] = i % 4 == 0 ? w->entities[test_random_below(seed, COUNT)] : FR_NO_ENTITY;
        if (w->has[at][rule] && i % 2 == 0) {
            *(Link *)fr_entity_get_mut(r, w->entities[at], type_for(rule)) = *link;
        } else {
            assert_ok(fr_entity_add(r, w->entities[at], &(fr_value){type_for(rule), link}, 1));
        }
        w->has[at][rule] = true;
    }
}

static void destroy_by_scanning(web *w, size_t target) {
    w->dead[target] = true;
    memset(w->has[target], 0, sizeof w->has[target]);
    for (size_t i = 0; i < (size_t)COUNT * 6; i++) {
        const size_t at = i / 6;
        const size_t rule = i / 2 % 3;
        if (w->has[at][rule] && w->links[at][rule].to[i % 2] == w->entities[target]) {
            w->links[at][rule].to[i % 2] = FR_NO_ENTITY;
            w->has[at][rule] = rule == FR_CLEAR_FIELD;
            if (rule == FR_DESTROY_HOLDER) {
                destroy_by_scanning(w, at);
            }
        }
    }
}

static void compare(fr_registry *r, const web *w) {
    for (size_t i = 0; i < (size_t)COUNT * 3; i++) {
        const Link *link = fr_entity_get(r, w->entities[i / 3], type_for(i % 3));
        assert_int_equal(fr_entity_alive(r, w->entities[i / 3]), !w->dead[i / 3]);
        assert_int_equal(link != NULL, w->has[i / 3][i % 3]);
        assert_true(link == NULL || memcmp(link, &w->links[i / 3][i % 3], sizeof *link) == 0);
    }
}

static uint64_t destroy_enemies(fr_registry *r, bool starved) {
    assert_ok(starved ? fr_registry_trim(r) : FR_OK);
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WITH(Enemy)), destroy_rows, FR_NO_CONTEXT));
    assert_ok(fr_registry_wait(r));
    assert_ok(starved ? suite_sync_without_memory(r) : FR_OK);
    uint64_t hash = 0;
    assert_ok(fr_world_hash(r, &hash));
    return hash;
}

/* A sparse Bond can be removed without memory, so the outcome is then the same without it. */
static void play(uint64_t seed, bool sparse) {
    fr_registry *r = suite_reopen((fr_registry_desc){0});
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Bond), .sparse = sparse}));
    fr_snapshot *snapshot = fr_snapshot_create(with_relations(r), NULL);
    web w = {0};
    memset(w.dead, true, sizeof w.dead);
    for (int round = 0; round < 12; round++) {
        weave(r, &w, &seed);
        for (int i = 0; i < 3; i++) {
            const size_t target = test_random_below(&seed, COUNT);
            assert_ok(FR_ADD_TAG(r, w.entities[target], Enemy));
            destroy_by_scanning(&w, target);
        }
        assert_ok(fr_snapshot_take(r, snapshot));
        const uint64_t hash = destroy_enemies(r, false);
        compare(r, &w);
        assert_ok(fr_snapshot_restore(r, snapshot));
        assert_int_equal(destroy_enemies(r, sparse && round % 2 == 0), hash);
    }
    fr_snapshot_destroy(snapshot);
}

static void the_outcome_is_that_of_scanning(fr_registry *r) {
    (void)r;
    for (uint32_t seed = 0; seed < 6 * test_scale(); seed++) {
        play(seed, seed % 2 == 0);
    }
}

typedef struct claims {
    uint32_t heard;
    fr_entity given; /* FR_NO_ENTITY: any handles, and so many that the tables grow */
} claims;

static void claim_slots(fr_registry *r, const fr_change *change, void *context) {
    (void)change;
    claims *c = context;
    if (c->heard++ == 0) {
        for (int i = 0; c->given == FR_NO_ENTITY && i < 600; i++) {
            bare(r);
        }
        const fr_entity far = (fr_entity)1 << 32 | 5000;
        assert_ok(fr_entity_create_as(r, c->given != FR_NO_ENTITY ? c->given : far, NULL, 0));
    }
}

static void a_target_counts_though_an_observer_takes_its_slot(fr_registry *r) {
    claims c = {0};
    assert_ok(fr_observer_register(
        with_relations(r), &(fr_observer_desc){FR_ID(Health), .on_remove = claim_slots, &c}, NULL));
    for (uint64_t skipped = 0; skipped < 4; skipped++) {
        const fr_entity parent = FR_CREATE(r, FR_ZERO(Health));
        const fr_entity child = FR_CREATE(r, FR_VALUE(fr_parent, {parent}));
        const fr_entity holder = FR_CREATE(r, FR_VALUE(Aim, {{child, parent}}));
        assert_ok(fr_entity_destroy(r, bare(r)));
        c = (claims){.given = skipped < 3 ? child + ((skipped + 1) << 32) : FR_NO_ENTITY};
        assert_ok(fr_entity_destroy(r, parent));
        assert_int_equal(c.heard, 1);
        assert_memory_equal(FR_GET(r, holder, Aim), (&(Aim){{FR_NO_ENTITY}}), sizeof(Aim));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_rule_reaches_hidden_holders_and_any_element),
        TEST(descendants_are_targets_and_go_with_holders),
        TEST(a_long_ring_takes_no_stack),
        TEST(without_memory_it_scans_and_clears),
        TEST(observers_hear_of_it_and_may_meddle),
        TEST(a_target_counts_though_an_observer_takes_its_slot),
        TEST(a_local_holder_lets_go_of_what_a_restore_removes),
        TEST(a_relation_follows_its_type),
        TEST(misuse_is_refused),
        TEST(the_outcome_is_that_of_scanning),
    };
    return RUN_SUITE(tests);
}
