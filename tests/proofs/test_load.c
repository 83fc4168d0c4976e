/* Large worlds. Each load runs at a quarter of its size and at all of it, and its memory and its
 * number of allocations must grow no faster than the work. Times are printed, never asserted.
 * Builds that are instrumented or emulated divide the sizes by LOAD_DIVISOR. */
#include <stdio.h>
#include <time.h>

#include "fixture.h"

typedef struct Amount {
    uint32_t value;
} Amount;
FR_TYPE(Amount);
FR_TAG(Passing);

static const size_t mebibyte = (size_t)1 << 20;

static fr_memory_info memory_of(fixture *f) {
    fr_memory_info info;
    assert_ok(fr_registry_memory(f->registry, &info));
    assert_int_equal(info.total_bytes, atomic_load(&f->heap.outstanding));
    return info;
}

static void assert_at_most(size_t value, size_t bound, const char *what) {
    if (value > bound) {
        fail_msg("%s: %.0f is more than %.0f", what, (double)value, (double)bound);
    }
}

static void increment(const fr_view *view, void *context) {
    (void)context;
    Amount *amounts = FR_COLUMN_MUT(view, Amount);
    for (uint32_t i = 0; i < view->count; i++) {
        amounts[i].value++;
    }
}

static void queue_increment(fr_registry *r) {
    assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Amount)), increment, FR_NO_CONTEXT));
}

static void assert_amounts(fr_registry *r, size_t count, uint32_t value) {
    size_t matching = 0;
    for (fr_view v = fr_query_begin(FR_QUERY(r, FR_READ(Amount))); fr_query_next(&v);) {
        const Amount *amounts = FR_COLUMN(&v, Amount);
        for (uint32_t i = 0; i < v.count; i++) {
            matching += amounts[i].value == value;
        }
    }
    assert_int_equal(matching, count);
}

static fr_type numbered_type(uint32_t number) {
    char name[32];
    snprintf(name, sizeof name, "Load%u", number);
    return fr_type_define(name, sizeof(uint32_t), _Alignof(uint32_t));
}

/* A load does work of this size, checks it, and returns the bytes in use at its fullest. */
typedef size_t (*load_fn)(fixture *f, uint32_t size);

static size_t load_entities(fixture *f, uint32_t count) {
    fr_registry *r = fixture_open(f, (fr_registry_desc){.thread_count = 2});
    assert_ok(FR_SPAWN(r, count, FR_VALUE(Amount, {1})));
    queue_increment(r);
    assert_amounts(r, count, 2);
    const fr_memory_info full = memory_of(f);
    assert_at_most(full.total_bytes, (48 * (size_t)count) + (8 * mebibyte), "bytes");

    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Amount))));
    assert_int_equal(fr_entity_count(r), 0);
    assert_ok(fr_registry_trim(r));
    assert_int_equal(memory_of(f).chunk_bytes, 0);
    return full.total_bytes;
}

/* One entity for each subset of 15 types, from the first. */
static void create_archetypes(fr_registry *r, uint32_t count) {
    fr_type types[15];
    for (uint32_t bit = 0; bit < COUNT_OF(types); bit++) {
        types[bit] = numbered_type(bit);
    }
    for (uint32_t subset = 0; subset < count; subset++) {
        fr_value values[COUNT_OF(types) + 1] = {FR_ZERO(Amount)};
        size_t value_count = 1;
        for (uint32_t bit = 0; bit < COUNT_OF(types); bit++) {
            if ((subset >> bit) & 1U) {
                values[value_count++].type = types[bit];
            }
        }
        assert_true(fr_entity_create(r, values, value_count) != FR_NO_ENTITY);
    }
}

static size_t load_archetypes(fixture *f, uint32_t count) {
    fr_registry *r = fixture_open(f, (fr_registry_desc){.thread_count = 2});
    queue_increment(r); /* so that a cached query has to follow every new archetype */
    create_archetypes(r, count);
    assert_int_equal(fr_archetype_count(r), count);
    queue_increment(r);
    assert_amounts(r, count, 1);
    assert_at_most(memory_of(f).total_bytes, 64000000, "bytes");
    return memory_of(f).total_bytes;
}

static size_t load_types(fixture *f, uint32_t count) {
    fr_registry *r = fixture_open(f, (fr_registry_desc){.thread_count = 2});
    for (uint32_t i = 0; i < count; i++) {
        const fr_type type = numbered_type(i);
        fr_query *query = FR_QUERY(r, {type, FR_TERM_READ});
        const fr_entity entity = FR_CREATE(r, FR_ZERO(Amount), {type, &i});
        assert_int_equal(fr_query_unique(query), entity);
        assert_memory_equal(fr_entity_get(r, entity, type), &i, sizeof i);
    }
    queue_increment(r);
    assert_amounts(r, count, 1);
    return memory_of(f).total_bytes;
}

static void update_by_increment(fr_registry *r, void *self, float dt) {
    (void)self;
    (void)dt;
    queue_increment(r);
}

static size_t load_systems(fixture *f, uint32_t count) {
    const uint32_t frames = 10;
    fr_registry *r = fixture_open(f, (fr_registry_desc){.thread_count = 2});
    assert_ok(FR_SPAWN(r, 1000, FR_ZERO(Amount)));
    fr_pipeline_id pipeline;
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){0}, FR_APPEND, &pipeline));
    for (uint32_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "load %u", i);
        const fr_system_vtable system = {.name = name, .update = update_by_increment};
        assert_ok(fr_system_register(r, &system, pipeline, FR_APPEND));
    }
    for (uint32_t frame = 0; frame < frames; frame++) {
        assert_ok(fr_registry_update(r, 0.01f));
    }
    assert_amounts(r, 1000, frames * count);
    return memory_of(f).total_bytes;
}

static size_t load_threads(fixture *f, uint32_t count) {
    const uint32_t frames = 200 / LOAD_DIVISOR;
    fr_registry *r = fixture_open(f, (fr_registry_desc){.thread_count = count});
    assert_ok(FR_SPAWN(r, 500000, FR_ZERO(Amount)));
    for (uint32_t frame = 0; frame < frames; frame++) {
        queue_increment(r);
        assert_ok(fr_registry_update(r, 0.01f));
    }
    assert_amounts(r, 500000, frames);
    return memory_of(f).total_bytes;
}

static double seconds_now(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void assert_grows_in_step(const char *unit, load_fn load, uint32_t size) {
    const uint32_t sizes[2] = {size / 4, size};
    size_t bytes[2];
    size_t allocations[2];
    for (size_t i = 0; i < 2; i++) {
        fixture f;
        const double start = seconds_now();
        bytes[i] = load(&f, sizes[i]);
        allocations[i] = atomic_load(&f.heap.allocations);
        fixture_close(&f);
        print_message("%9u %-10s %8.1f ms of CPU %8.2f MB\n", sizes[i], unit,
                      (seconds_now() - start) * 1e3, (double)bytes[i] / 1e6);
    }
    /* Four times the work; arrays that double may be up to twice too big, and squares give 16. */
    assert_at_most(bytes[1], 8 * bytes[0], "bytes");
    assert_at_most(allocations[1], 5 * allocations[0], "allocations");
}

static void memory_grows_in_step_with_the_work(void **state) {
    (void)state;
    assert_grows_in_step("entities", load_entities, 10000000 / LOAD_DIVISOR);
    assert_grows_in_step("archetypes", load_archetypes, 20000 / LOAD_DIVISOR);
    assert_grows_in_step("types", load_types, 2000 / LOAD_DIVISOR);
    assert_grows_in_step("systems", load_systems, 1000 / LOAD_DIVISOR);
    assert_grows_in_step("threads", load_threads, 64);
}

/* Each entity is replaced after one frame, by way of another archetype and a posted event. */
static void replace_entities(const fr_view *view, void *context) {
    (void)context;
    for (uint32_t i = 0; i < view->count; i++) {
        FR_ADD_TAG(view->registry, view->entities[i], Passing);
        FR_POST(view->registry, Amount, {i});
        fr_entity_destroy(view->registry, view->entities[i]);
        const fr_entity heir = FR_CREATE(view->registry, FR_ZERO(Amount));
        fr_entity_set_parent(view->registry, fr_entity_create(view->registry, NULL, 0), heir);
    }
}

static void churn(fr_registry *r, uint32_t frames) {
    for (uint32_t frame = 0; frame < frames; frame++) {
        assert_ok(fr_component_removed(r, FR_ID(Amount), NULL, NULL));
        assert_ok(
            fr_query_each_async(FR_QUERY(r, FR_CHANGED(Amount)), replace_entities, FR_NO_CONTEXT));
        assert_ok(fr_registry_update(r, 0.01f));
    }
}

static void churn_holds_memory_flat(void **state) {
    (void)state;
    const uint32_t frames = 1000 / LOAD_DIVISOR;
    for (uint32_t threads = 1; threads <= 2; threads++) {
        fixture f;
        fr_registry *r = fixture_open(&f, (fr_registry_desc){.thread_count = threads});
        assert_ok(FR_SPAWN(r, 500, FR_ZERO(Amount)));
        churn(r, 10);
        const size_t warm = memory_of(&f).total_bytes;
        churn(r, frames);
        /* How much of the recording falls to each thread varies, and each keeps its buffer. */
        assert_at_most(memory_of(&f).total_bytes, threads * warm, "bytes");
        assert_int_equal(fr_entity_count(r), 1000);
        fixture_close(&f);
    }
}

static void count_view(const fr_view *view, void *context) {
    (void)view;
    ++*(uint32_t *)context;
}

/* Returns the nanoseconds that an iteration over the only entity takes. */
static double iterate_over_one(fr_query *query) {
    const uint32_t runs = 100000 / LOAD_DIVISOR;
    uint32_t views = 0;
    fr_query_count(query); /* brings the query up to date, once */
    const double start = seconds_now();
    for (uint32_t run = 0; run < runs; run++) {
        fr_query_each(query, count_view, &views);
    }
    assert_int_equal(views, runs);
    return (seconds_now() - start) * 1e9 / runs;
}

static void emptied_archetypes_give_no_views_and_can_be_trimmed(void **state) {
    (void)state;
    const uint32_t count = 20000 / LOAD_DIVISOR;
    fixture f;
    fr_registry *r = fixture_open(&f, (fr_registry_desc){.thread_count = 1});
    fr_query *query = FR_QUERY(r, FR_READ(Amount));
    FR_CREATE(r, FR_ZERO(Amount), FR_ZERO(Passing));
    const double before = iterate_over_one(query);
    const fr_memory_info small = memory_of(&f);

    create_archetypes(r, count);
    assert_int_equal(fr_query_count(query), count + 1);
    const fr_memory_info large = memory_of(&f);
    assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Amount), FR_WITHOUT(Passing))));
    assert_int_equal(fr_archetype_count(r), 1);
    print_message("an iteration: %.0f ns, and %.0f ns beside %u emptied archetypes\n", before,
                  iterate_over_one(query), count);

    assert_ok(fr_registry_trim(r));
    const fr_memory_info trimmed = memory_of(&f);
    assert_at_most(trimmed.archetypes, small.archetypes, "archetypes");
    assert_at_most(trimmed.chunk_bytes, small.chunk_bytes, "chunk bytes");
    assert_at_most(trimmed.total_bytes - trimmed.entity_bytes,
                   small.total_bytes + (large.total_bytes / 10), "bytes");
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_grows_in_step_with_the_work),
        cmocka_unit_test(churn_holds_memory_flat),
        cmocka_unit_test(emptied_archetypes_give_no_views_and_can_be_trimmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
