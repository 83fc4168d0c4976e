/* A write of whole blocks sets no tick for each entity. Readers must still get exactly what was
 * written, however the rows move afterwards. */
#include "behaviour.h"

FR_TAG(Rare);
FR_STRUCT(Shield, (int, strength));

enum {
    ENTITIES = 1500,
    PROPAGATION = 2, /* the reader after the two queries */
    READERS,
    STEPS = 300
};

/* An entity's Score and Health are its number here. Each odd one is a child of the one before. */
static struct {
    fr_entity entities[ENTITIES];
    bool unread[READERS][ENTITIES];
    uint64_t random;
} model;

static uint32_t below(uint32_t bound) {
    return test_random_below(&model.random, bound);
}

static void note_write(int number) {
    for (size_t reader = 0; reader < READERS; reader++) {
        model.unread[reader][number] = true;
    }
}

static void create(fr_registry *r, int number) {
    model.entities[number] =
        FR_CREATE(r, FR_VALUE(Health, {number}), FR_VALUE(Score, {number}), FR_ZERO(Position));
    if (number % 2 == 1) {
        assert_ok(fr_entity_set_parent(r, model.entities[number], model.entities[number - 1]));
    }
    note_write(number);
}

static void write_all(const fr_view *view, void *context) {
    (void)context;
    verify(FR_COLUMN_MUT(view, Health) != NULL);
    for (uint32_t i = 0; i < view->count; i++) {
        note_write(FR_COLUMN(view, Score)[i].value);
    }
}

static void flip(fr_registry *r, fr_entity entity, fr_type tag) {
    verify_ok(fr_entity_has(r, entity, tag) ? fr_entity_remove(r, entity, tag)
                                            : fr_entity_add(r, entity, &(fr_value){tag, NULL}, 1));
}

static void flip_some(const fr_view *view, void *one_in) {
    for (uint32_t i = 0; i < view->count; i++) {
        if (below(*(const uint32_t *)one_in) == 0) {
            flip(view->registry, view->entities[i], FR_ID(Enemy));
        }
    }
}

static void check_off(const fr_view *view, void *unread) {
    for (uint32_t i = 0; i < view->count; i++) {
        bool *expected = (bool *)unread + FR_COLUMN(view, Score)[i].value;
        verify(*expected);
        *expected = false;
    }
}

/* The second reader takes only those that lack Rare, and uses up the others' changes too. */
static void read_changes(fr_registry *r, size_t reader) {
    fr_query *query = reader == 0
                          ? FR_QUERY(r, FR_CHANGED(Health), FR_READ(Score))
                          : FR_QUERY(r, FR_CHANGED(Health), FR_READ(Score), FR_WITHOUT(Rare));
    bool *unread = model.unread[reader];
    size_t due = 0;
    for (size_t i = 0; i < ENTITIES; i++) {
        unread[i] = unread[i] && (reader == 0 || !FR_HAS(r, model.entities[i], Rare));
        due += unread[i];
    }
    assert_int_equal(fr_query_count(query), due);
    const fr_entity one = model.entities[below(ENTITIES)];
    assert_int_equal(fr_query_matches(query, one), unread[score_of(r, one)]);
    assert_ok(below(2) == 0 ? fr_query_each(query, check_off, unread)
                            : fr_query_each_async(query, check_off, FR_BORROW(unread)));
    assert_ok(fr_registry_wait(r));
    assert_null(memchr(unread, true, ENTITIES));
}

static void check_off_node(void *world, const void *local, const void *parent, void *unread) {
    (void)world;
    (void)parent;
    const int number = ((const Health *)local)->value;
    if (number >= 0) {
        verify(((bool *)unread)[number]);
        ((bool *)unread)[number] = false;
    }
}

static void propagate(fr_registry *r) {
    bool *unread = model.unread[PROPAGATION];
    for (size_t child = 1; child < ENTITIES; child += 2) {
        unread[child] = unread[child] || unread[child - 1];
    }
    assert_ok(fr_hierarchy_propagate(
        r, &(fr_propagate_desc){FR_ID(Health), FR_ID(Position), check_off_node, unread}));
    assert_null(memchr(unread, true, ENTITIES));
}

/* What arrives counts as written. The rows that fill the gaps do not. */
static void send_away_and_back(fr_registry *r, int root) {
    fr_entity *pair = &model.entities[root];
    if (below(2) == 0) {
        fr_bytes bytes = {0};
        assert_ok(fr_part_stream_out(r, pair, 1, &bytes));
        assert_ok(fr_part_stream_in(r, bytes.data, bytes.size, NULL));
        fr_bytes_release(r, &bytes);
    } else {
        fr_registry *other = fr_registry_create(&(fr_registry_desc){.thread_count = 1});
        assert_ok(fr_part_move(r, pair, 2, other, pair));
        assert_ok(fr_part_move(other, pair, 2, r, pair));
        fr_registry_destroy(other);
    }
    note_write(root);
    note_write(root + 1);
}

static void take_step(fr_registry *r) {
    const uint32_t choice = below(14);
    const int number = (int)below(ENTITIES);
    if (choice < 3) {
        const fr_type tags[] = {FR_ID(Enemy), FR_ID(Frozen), FR_ID(Rare)};
        const fr_term which = {tags[below(3)], below(2) == 0 ? FR_TERM_WITH : FR_TERM_WITHOUT};
        assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health), FR_READ(Score), which),
                                      write_all, FR_NO_CONTEXT));
        assert_ok(fr_registry_wait(r));
    } else if (choice < 5) {
        static const uint32_t shares[] = {1, 2, 20};
        uint32_t one_in = shares[below(COUNT_OF(shares))];
        const fr_term which = {FR_ID(Enemy), below(2) == 0 ? FR_TERM_WITH : FR_TERM_WITHOUT};
        assert_ok(fr_query_each(FR_QUERY(r, FR_WITH(Score), which), flip_some, &one_in));
    } else if (choice < 7) {
        for (uint32_t i = below(200); i > 0; i--) {
            flip(r, model.entities[below(ENTITIES)], FR_ID(Frozen));
        }
    } else if (choice == 7) {
        assert_ok(fr_entity_destroy(r, model.entities[number | 1]));
        create(r, number | 1);
        flip(r, model.entities[(size_t)below(8) * 150], FR_ID(Rare));
    } else if (choice == 8) {
        assert_non_null(FR_GET_MUT(r, model.entities[number], Health));
        note_write(number);
        assert_ok(below(4) == 0 ? fr_registry_trim(r) : FR_OK);
    } else if (choice == 9) {
        propagate(r);
    } else if (choice == 10) {
        send_away_and_back(r, number & ~1);
    } else if (choice == 11) {
        assert_ok(below(4) == 0 ? fr_component_unregister(r, FR_ID(Enemy)) : FR_OK);
    } else {
        read_changes(r, below(PROPAGATION));
    }
}

static void readers_get_what_was_written_however_rows_move(fr_registry *r) {
    static const uint32_t capacities[] = {0, 100, 300};
    for (uint32_t round = 0; round < COUNT_OF(capacities) * test_scale(); round++) {
        r = suite_reopen(
            (fr_registry_desc){.chunk_capacity = capacities[round % COUNT_OF(capacities)]});
        assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Rare), .sparse = true}));
        model.random = round;
        for (int i = 0; i < ENTITIES; i++) {
            create(r, i);
        }
        for (int step = 0; step < STEPS; step++) {
            take_step(r);
        }
    }
}

/* With so few rows written, a propagation searches those instead of reading all its nodes. */
static void a_propagation_finds_roots_that_were_written_by_column(fr_registry *r) {
    for (int i = 0; i < ENTITIES; i++) {
        create(r, i);
        assert_ok(i % 2 == 0 ? FR_ADD_TAG(r, model.entities[i], Enemy) : FR_OK);
    }
    for (int i = 0; i < 2 * ENTITIES; i++) {
        FR_CREATE(r, FR_VALUE(Health, {-1}), FR_ZERO(Position), FR_ZERO(Frozen));
    }
    propagate(r);
    for (int round = 0; round < 2; round++) {
        assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health), FR_READ(Score), FR_WITH(Enemy)),
                                write_all, NULL));
        assert_non_null(FR_GET_MUT(r, model.entities[1], Health)); /* to be computed only once */
        propagate(r);
    }
}

static void count_changed(fr_registry *r, void *rows) {
    *(atomic_size_t *)rows = 0;
    verify_ok(fr_query_each(FR_QUERY(r, FR_CHANGED(Health)), count_rows, rows));
}

static void an_unread_write_of_whole_blocks_rewinds(fr_registry *r) {
    atomic_size_t rows = 0;
    const probe reader = {"Reader", .on_update = count_changed, .context = &rows};
    const fr_system_vtable system = probe_system(&reader);
    const fr_pipeline_id game = add_simulation(r, &system, 0);
    spawn_numbered(r, ENTITIES);
    FR_CREATE(r, FR_ZERO(Health));
    assert_ok(fr_registry_build(r));
    assert_ok(fr_pipeline_run(r, game, 0));
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health), FR_WITH(Score)), increment_health, NULL));
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    for (int round = 0; round < 2; round++) {
        assert_ok(fr_pipeline_run(r, game, 0));
        assert_int_equal(rows, ENTITIES);
        assert_ok(fr_pipeline_run(r, game, 0));
        assert_int_equal(rows, 0);
        assert_ok(fr_snapshot_restore(r, snapshot));
    }
    fr_snapshot_destroy(snapshot);
}

/* Each entity has a Shield, and the first `tagged` are Frozen. */
static size_t write_scene(char *text, size_t size, int tagged) {
    size_t length = (size_t)snprintf(text, size, "{\"entities\": [");
    for (int i = 0; i < ENTITIES; i++) {
        length += (size_t)snprintf(text + length, size - length,
                                   "%s{\"id\": \"%d\", \"components\": {\"Shield\": {}%s}}",
                                   i > 0 ? "," : "", i, i < tagged ? ", \"Frozen\": {}" : "");
    }
    return length + (size_t)snprintf(text + length, size - length, "]}");
}

static void write_shields(const fr_view *view, void *context) {
    (void)context;
    verify(FR_COLUMN_MUT(view, Shield) != NULL);
}

static void a_reload_mixes_written_rows_with_others(fr_registry *r) {
    static char text[ENTITIES * 80];
    const size_t size = write_scene(text, sizeof text, ENTITIES / 3);
    assert_ok(fr_scene_load(r, text, size, &(fr_scene_desc){.name = "level"}));
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Shield));
    atomic_size_t rows = 0;
    assert_ok(fr_query_each(changed, count_rows, &rows));
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Shield), FR_WITH(Frozen)), write_shields, NULL));
    for (int tagged = ENTITIES / 2; tagged >= 0; tagged -= ENTITIES / 4) {
        assert_ok(fr_scene_reload(r, "level", text, write_scene(text, sizeof text, tagged)));
        assert_int_equal(fr_query_count(changed), ENTITIES / 3);
    }
}

/* Its blocks come after those of many other rows, so a trim gives up their ticks. */
static void an_unread_write_of_a_rare_type_outlasts_a_trim(fr_registry *r) {
    enum {
        WRITTEN = 40
    };
    fr_query *changed = FR_QUERY(r, FR_CHANGED(Shield));
    assert_ok(FR_SPAWN(r, 20000, FR_ZERO(Shield), FR_ZERO(Enemy)));
    assert_ok(FR_SPAWN(r, WRITTEN, FR_ZERO(Shield), FR_ZERO(Frozen)));
    FR_CREATE(r, FR_ZERO(Shield));
    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Enemy))));
    atomic_size_t rows = 0;
    assert_ok(fr_query_each(changed, count_rows, &rows));
    assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Shield), FR_WITH(Frozen)), write_shields, NULL));
    assert_ok(fr_registry_trim(r));
    assert_int_equal(fr_query_count(changed), WRITTEN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(readers_get_what_was_written_however_rows_move),
        TEST(a_propagation_finds_roots_that_were_written_by_column),
        TEST(an_unread_write_of_whole_blocks_rewinds),
        TEST(a_reload_mixes_written_rows_with_others),
        TEST(an_unread_write_of_a_rare_type_outlasts_a_trim),
    };
    return RUN_SUITE(tests);
}
