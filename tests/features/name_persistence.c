/* Names in snapshots, hashes, comparisons and saves, and when memory runs out. */
#include "behaviour.h"

enum {
    SLOTS = 150,
    SNAPSHOTS = 3
};

static const char *const texts[] = {NULL, "a", "b", "left", "a rather longer name"};

/* What the world should hold, by entity index. */
typedef struct model {
    fr_entity entities[SLOTS];
    const char *names[SLOTS];
} model;

static fr_entity create_named(fr_registry *r, fr_entity parent, const char *name) {
    const fr_entity entity = fr_entity_create(r, NULL, 0);
    assert_ok(fr_entity_set_name(r, entity, name));
    assert_ok(fr_entity_set_parent(r, entity, parent));
    return entity;
}

/* Every name is right, and a search for each gives what a scan does. */
static void check(fr_registry *r, const model *m) {
    fr_entity parents[SLOTS];
    for (size_t i = 0; i < SLOTS; i++) {
        const char *name = fr_entity_name(r, m->entities[i]);
        assert_true(m->names[i] != NULL ? name != NULL && strcmp(name, m->names[i]) == 0
                                        : name == NULL);
        parents[i] = fr_entity_parent(r, m->entities[i]);
    }
    for (size_t i = 0; i < SLOTS; i += 3) {
        const char *text = texts[1 + i % (COUNT_OF(texts) - 1)];
        fr_entity lowest = FR_NO_ENTITY;
        for (size_t k = 0; k < SLOTS && lowest == FR_NO_ENTITY; k++) {
            lowest = m->names[k] == text && parents[k] == parents[i] ? m->entities[k] : lowest;
        }
        assert_int_equal(fr_entity_find(r, parents[i], text), lowest);
    }
}

static void note_copy(fr_registry *r, model *m, fr_entity source, fr_entity copy, bool root) {
    m->entities[fr_entity_index(copy)] = copy;
    m->names[fr_entity_index(copy)] = root ? NULL : m->names[fr_entity_index(source)];
    for (source = fr_entity_first_child(r, source), copy = fr_entity_first_child(r, copy);
         source != FR_NO_ENTITY;
         source = fr_entity_next_sibling(r, source), copy = fr_entity_next_sibling(r, copy)) {
        note_copy(r, m, source, copy, false);
    }
}

/* Creates and clones may meet max_entities, and a link may close a cycle. */
static void change_at_random(fr_registry *r, model *m, uint64_t *seed) {
    const uint32_t index = test_random_below(seed, SLOTS);
    const fr_entity entity = m->entities[index];
    const uint32_t choice = test_random_below(seed, 12);
    if (entity == FR_NO_ENTITY || choice == 0) {
        const fr_entity made = entity != FR_NO_ENTITY ? fr_entity_clone(r, entity, NULL, 0)
                                                      : fr_entity_create(r, NULL, 0);
        if (made != FR_NO_ENTITY) {
            note_copy(r, m, entity, made, true);
        }
    } else if (choice == 1) {
        assert_ok(fr_entity_destroy(r, entity));
        for (size_t i = 0; i < SLOTS; i++) {
            m->entities[i] = fr_entity_alive(r, m->entities[i]) ? m->entities[i] : FR_NO_ENTITY;
            m->names[i] = m->entities[i] != FR_NO_ENTITY ? m->names[i] : NULL;
        }
    } else if (choice < 6) {
        fr_entity_set_parent(r, entity, m->entities[test_random_below(seed, 12)]);
    } else {
        m->names[index] = texts[test_random_below(seed, COUNT_OF(texts))];
        assert_ok(fr_entity_set_name(r, entity, m->names[index]));
    }
}

static void remove_names_from(fr_registry *r, model *m, uint32_t first) {
    for (size_t i = first; i < SLOTS; i++) {
        if (m->names[i] != NULL) {
            assert_ok(fr_entity_set_name(r, m->entities[i], NULL));
            m->names[i] = NULL;
        }
    }
}

static void move_by_save(fr_registry *from, fr_registry *to) {
    fr_bytes bytes;
    assert_ok(fr_world_save(from, &bytes));
    assert_ok(fr_world_load(to, bytes.data, bytes.size, NULL));
    fr_bytes_release(from, &bytes);
}

static void names_come_back_from_any_snapshot_or_save(fr_registry *r) {
    r = suite_reopen((fr_registry_desc){.max_entities = SLOTS});
    fixture f;
    fr_registry *other = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    model now = {0};
    model then[SNAPSHOTS] = {0};
    uint64_t hashes[SNAPSHOTS];
    fr_snapshot *snapshots[SNAPSHOTS];
    for (size_t i = 0; i < SNAPSHOTS; i++) {
        snapshots[i] = fr_snapshot_create(r, NULL);
        assert_ok(fr_snapshot_take(r, snapshots[i]));
        hashes[i] = hash_of(r);
    }
    uint64_t seed = 5;
    for (uint32_t step = 0; step < 700 * test_scale(); step++) {
        for (uint32_t left = test_random_below(&seed, 3) * 12; left > 0; left--) {
            change_at_random(r, &now, &seed);
        }
        const uint32_t which = test_random_below(&seed, SNAPSHOTS);
        const uint32_t choice = test_random_below(&seed, 12);
        if (choice < 5) {
            uint64_t hash = 0;
            assert_ok(fr_snapshot_take(r, snapshots[which]));
            assert_ok(fr_snapshot_hash(r, snapshots[which], &hash));
            then[which] = now;
            hashes[which] = hash_of(r);
            assert_int_equal(hash, hashes[which]);
        } else if (choice < 8) {
            assert_ok(fr_snapshot_restore(r, snapshots[which]));
            now = then[which];
            assert_int_equal(hash_of(r), hashes[which]);
        } else if (choice == 8) {
            assert_ok(fr_snapshot_restore(other, snapshots[which]));
            check(other, &then[which]);
        } else if (choice == 9) {
            move_by_save(r, other);
            check(other, &now);
            assert_int_equal(hash_of(other), hash_of(r));
        } else {
            remove_names_from(r, &now, test_random_below(&seed, SLOTS));
            assert_ok(fr_registry_trim(r));
        }
        check(r, &now);
    }
    for (size_t i = 0; i < SNAPSHOTS; i++) {
        fr_snapshot_destroy(snapshots[i]);
    }
    fixture_close(&f);
}

static void unchanged_names_stay_where_they_are(fr_registry *r) {
    const fr_entity kept = create_named(r, FR_NO_ENTITY, "kept");
    const fr_entity renamed = create_named(r, FR_NO_ENTITY, "before");
    const char *text = fr_entity_name(r, kept);
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_ok(fr_entity_set_name(r, renamed, "after"));
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_string_equal(fr_entity_name(r, renamed), "before");
    assert_ptr_equal(fr_entity_name(r, kept), text);
    assert_ok(fr_snapshot_take(r, snapshot));

    const size_t allocations = suite_heap()->allocations;
    assert_ok(fr_snapshot_take(r, snapshot));
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_int_equal(suite_heap()->allocations, allocations);
    fr_snapshot_destroy(snapshot);
}

static void assert_differ(fr_registry *first, fr_registry *second, const char *text) {
    fr_difference difference;
    assert_ok(fr_world_compare(first, second, &difference));
    assert_string_equal(difference.text, text);
    assert_int_equal(hash_of(first) == hash_of(second), *text == '\0');
}

static void hashes_and_comparisons_cover_names(fr_registry *r) {
    fixture f;
    fr_registry *other = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    const fr_entity tank = create_named(r, FR_NO_ENTITY, NULL);
    const fr_entity gun = create_named(r, tank, NULL);
    move_by_save(r, other);
    assert_ok(fr_entity_set_name(r, tank, "bertha"));
    assert_differ(
        r, other,
        "entity #0.1 \"bertha\": its name is \"bertha\" in the first world and none in the second");
    assert_ok(fr_entity_set_name(r, tank, NULL));
    assert_differ(r, other, "");
    assert_ok(fr_entity_set_name(r, gun, "left"));
    assert_ok(fr_entity_set_name(other, tank, "left"));
    assert_differ(r, other,
                  "entity #0.1: its name is none in the first world and \"left\" in the second");
    assert_ok(fr_entity_set_name(r, tank, "bertha"));
    move_by_save(r, other);
    assert_ok(fr_entity_set_name(other, gun, "right"));
    assert_differ(r, other,
                  "entity #1.1 \"bertha/left\": its name is \"left\" in the first world and "
                  "\"right\" in the second");
    assert_ok(FR_ADD_TAG(r, gun, Enemy));
    assert_differ(r, other, "entity #1.1 \"bertha/left\": Enemy is only in the first world");

    fr_hash_part parts[8];
    size_t count = 0;
    assert_ok(fr_world_hash_parts(other, NULL, parts, COUNT_OF(parts), &count));
    for (size_t i = 0; i < count; i++) {
        note("%s", parts[i].name);
    }
    assert_journal("fr.Entities fr.Hierarchy fr.Names fr.Rows");
    fixture_close(&f);
}

static void a_merge_adds_its_names_to_those_of_the_world(fr_registry *r) {
    const fr_entity scrap = create_named(r, FR_NO_ENTITY, NULL);
    const fr_entity tank = create_named(r, FR_NO_ENTITY, "tank");
    create_named(r, tank, "left");
    assert_ok(fr_entity_destroy(r, scrap));
    fr_bytes bytes;
    assert_ok(fr_world_save(r, &bytes));
    assert_ok(fr_world_load(r, bytes.data, bytes.size, &(fr_load_desc){.merge = true}));
    fr_bytes_release(r, &bytes);
    const fr_entity merged = fr_entity_find(r, FR_NO_ENTITY, "tank");
    assert_int_equal(fr_entity_index(merged), fr_entity_index(scrap));
    assert_int_equal(fr_entity_parent(r, fr_entity_find(r, FR_NO_ENTITY, "tank/left")), merged);
    assert_ok(fr_entity_destroy(r, merged));
    assert_int_equal(fr_entity_parent(r, fr_entity_find(r, FR_NO_ENTITY, "tank/left")), tank);
}

typedef enum operation {
    RENAME,
    SPAWN,
    TAKE,
    RESTORE,
    LOAD,
    MERGE,
    OPERATIONS
} operation;

static fr_result operate(fr_registry *r, operation what, fr_snapshot *snapshot, fr_bytes save) {
    const fr_entity tank = fr_entity_find(r, FR_NO_ENTITY, "tank");
    switch (what) {
    case RENAME:
        return fr_entity_set_name(r, tank, "bertha");
    case SPAWN:
        return fr_prefab_spawn(r, tank, &(fr_spawn_desc){.count = 3});
    case TAKE:
        return fr_snapshot_take(r, snapshot);
    case RESTORE:
        return fr_snapshot_restore(r, snapshot);
    default:
        return fr_world_load(r, save.data, save.size, &(fr_load_desc){.merge = what == MERGE});
    }
}

/* Gives the hash after the operation, which is repeated if that allocation makes it fail. */
static uint64_t try_failing(operation what, size_t failing, bool *reached) {
    fr_registry *r = suite_reopen((fr_registry_desc){.thread_count = 1});
    const fr_entity tank = create_named(r, FR_NO_ENTITY, "tank");
    fr_entity parts[6];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = create_named(r, tank, "left");
    }
    fr_bytes save;
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    assert_ok(fr_world_save(r, &save));
    assert_ok(fr_snapshot_take(r, snapshot));
    const uint64_t taken = hash_of(r);
    assert_ok(fr_entity_set_name(r, parts[0], "a name that needs more room than there was"));
    assert_ok(fr_entity_destroy(r, parts[5]));
    const uint64_t before = hash_of(r);

    suite_heap()->fail_at = failing > 0 ? suite_heap()->allocations + failing : 0;
    const fr_result result = operate(r, what, snapshot, save);
    *reached = suite_heap()->allocations >= suite_heap()->fail_at;
    suite_heap()->fail_at = 0;
    if (result != FR_OK) {
        uint64_t held = 0;
        assert_result(result, FR_ERROR_MEMORY);
        assert_ok(fr_snapshot_hash(r, snapshot, &held));
        assert_true(hash_of(r) == before && held == taken);
        assert_ok(operate(r, what, snapshot, save));
    }
    const uint64_t after = hash_of(r);
    assert_ok(fr_snapshot_restore(r, snapshot));
    assert_int_equal(hash_of(r), what == TAKE ? before : taken);
    assert_int_equal(fr_entity_find(r, tank, "left"), parts[what == TAKE]);
    fr_snapshot_destroy(snapshot);
    fr_bytes_release(r, &save);
    return after;
}

static void a_failed_allocation_changes_no_name(fr_registry *r) {
    (void)r;
    for (int what = 0; what < OPERATIONS; what++) {
        bool reached = true;
        const uint64_t expected = try_failing(what, 0, &reached);
        for (size_t failing = 1; reached; failing++) {
            assert_int_equal(try_failing(what, failing, &reached), expected);
        }
    }
}

static void moving_and_destroying_named_entities_need_no_memory(fr_registry *r) {
    const fr_entity tank = create_named(r, FR_NO_ENTITY, "tank");
    const fr_entity gun = create_named(r, tank, "left");
    const fr_entity sight = create_named(r, gun, "sight");
    suite_heap()->fail_all = true;
    assert_ok(fr_entity_set_parent(r, sight, tank));
    assert_int_equal(fr_entity_find(r, FR_NO_ENTITY, "tank/sight"), sight);
    assert_ok(fr_entity_destroy(r, tank));
    assert_int_equal(fr_entity_find(r, FR_NO_ENTITY, "tank"), FR_NO_ENTITY);
    suite_heap()->fail_all = false;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(names_come_back_from_any_snapshot_or_save),
        TEST(unchanged_names_stay_where_they_are),
        TEST(hashes_and_comparisons_cover_names),
        TEST(a_merge_adds_its_names_to_those_of_the_world),
        TEST(a_failed_allocation_changes_no_name),
        TEST(moving_and_destroying_named_entities_need_no_memory),
    };
    return RUN_SUITE_THREADED(tests);
}
