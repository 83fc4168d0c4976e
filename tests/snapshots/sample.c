#include "sample.h"

#include <stdlib.h>

#define MOST_ENTITIES 4096

Box box_of(ledger *books, int32_t content) {
    Box box = {.content = malloc(sizeof content), .label = content % 7};
    assert_non_null(box.content);
    *box.content = content;
    books->alive++;
    return box;
}

fr_result copy_box(void *context, void *to, const void *from) {
    ledger *books = context;
    const Box *original = from;
    if (++books->copies == books->fail_at) {
        return FR_ERROR_USER;
    }
    Box copy = box_of(books, *original->content);
    copy.label = original->label;
    *(Box *)to = copy;
    return FR_OK;
}

void destroy_box(void *context, void *value) {
    ledger *books = context;
    Box *box = value;
    books->alive -= box->content != NULL;
    books->destroys++;
    free(box->content);
}

static fr_result save_box(void *context, const void *value, fr_writer *writer) {
    ((ledger *)context)->saves++;
    return fr_writer_put(writer, ((const Box *)value)->content, sizeof(int32_t));
}

static fr_result load_box(void *context, void *value, const void *bytes, size_t size) {
    int32_t content = 0;
    if (size != sizeof content) {
        return FR_ERROR_FORMAT;
    }
    memcpy(&content, bytes, size);
    ((Box *)value)->content = box_of(context, content).content;
    return FR_OK;
}

void register_box(fr_registry *registry, ledger *books) {
    const fr_component_desc desc = {FR_ID(Box), copy_box, destroy_box, .context = books};
    assert_ok(fr_component_register(registry, &desc));
}

void describe_box(fr_registry *registry, ledger *books) {
    const fr_field label = FR_FIELD(Box, label);
    const fr_layout_desc desc = {.type = FR_ID(Box), &label, 1, NULL, save_box, load_box, books};
    assert_ok(fr_layout_register(registry, &desc));
}

void describe_car(fr_registry *registry) {
    assert_ok(FR_DESCRIBE(registry, Wheel, FR_FIELD(Wheel, bolts), FR_FIELD(Wheel, radius),
                          FR_HANDLE(Wheel, maker)));
    assert_ok(FR_DESCRIBE(registry, Car, FR_ARRAY(Car, plate), FR_FIELD(Car, gear),
                          FR_NESTED(Car, wheels, Wheel), FR_FIELD(Car, parked),
                          FR_FIELD(Car, fuel)));
}

void make_car(Car *car, int filler) {
    memset(car, filler, sizeof *car);
    memcpy(car->plate, "FR 1\0\0", sizeof car->plate);
    car->gear = -1;
    for (size_t i = 0; i < COUNT_OF(car->wheels); i++) {
        car->wheels[i].bolts = 5;
        car->wheels[i].radius = 0.5f;
        car->wheels[i].maker = FR_NO_ENTITY;
    }
    car->parked = true;
    car->fuel = 0.1;
}

fr_registry *sample_open(sample *s, fr_registry_desc desc) {
    desc.thread_count = desc.thread_count != 0 ? desc.thread_count : 1;
    s->books = (ledger){0};
    s->r = fixture_open(&s->f, desc);
    s->snapshot = fr_snapshot_create(s->r, NULL);
    assert_non_null(s->snapshot);
    register_box(s->r, &s->books);
    describe_box(s->r, &s->books);
    describe_car(s->r);
    return s->r;
}

void sample_close(sample *s) {
    fr_snapshot_destroy(s->snapshot);
    fixture_close(&s->f);
    assert_int_equal(s->books.alive, 0);
}

int samples_open(void **state) {
    static sample samples[2];
    sample_open(&samples[0], (fr_registry_desc){0});
    sample_open(&samples[1], (fr_registry_desc){.chunk_capacity = 3});
    *state = samples;
    return 0;
}

int samples_close(void **state) {
    sample *samples = *state;
    /* Either snapshot may hold the other's boxes. */
    fr_snapshot_destroy(samples[1].snapshot);
    samples[1].snapshot = NULL;
    sample_close(&samples[0]);
    sample_close(&samples[1]);
    return 0;
}

/* ---- Random changes ---- */

static fr_entity pick(fr_registry *r, uint64_t *seed) {
    static fr_entity all[MOST_ENTITIES];
    const size_t count = fr_entity_list(r, all, COUNT_OF(all));
    assert_true(count <= COUNT_OF(all));
    return count > 0 ? all[test_random_below(seed, (uint32_t)count)] : fr_entity_create(r, NULL, 0);
}

static void add_something(sample *s, fr_entity entity, uint32_t kind, int32_t number) {
    Car car;
    make_car(&car, number);
    const Box box = kind == 0 ? box_of(&s->books, number) : (Box){0};
    const Health health = {number};
    const Position position = {(float)number, 1, 2};
    const fr_value values[] = {{FR_ID(Box), &box},       FR_ZERO(Box),
                               {FR_ID(Health), &health}, {FR_ID(Position), &position},
                               {FR_ID(Car), &car},       FR_ZERO(Enemy)};
    assert_ok(fr_entity_add(s->r, entity, &values[kind], 1));
}

static void write_in_place(fr_registry *r, fr_entity entity, int32_t number) {
    Position *position = number % 2 == 0 ? FR_GET_MUT(r, entity, Position) : NULL;
    if (position != NULL) {
        position->y = (float)number;
    }
    Box *box = number % 3 == 0 ? FR_GET_MUT(r, entity, Box) : NULL;
    if (box != NULL && box->content != NULL) {
        *box->content = number;
    }
}

static void heal(const fr_view *view, void *context) {
    (void)context;
    Health *health = FR_COLUMN_MUT(view, Health);
    for (uint32_t i = 0; i < view->count; i++) {
        health[i].points++;
    }
}

/* An entity never gets a parent with a higher index, so there are no cycles. */
static void link(fr_registry *r, fr_entity a, fr_entity b) {
    const bool ordered = fr_entity_index(b) < fr_entity_index(a);
    assert_ok(fr_entity_set_parent(r, a, ordered ? b : FR_NO_ENTITY));
}

static void change_rarely(sample *s, uint32_t kind, int32_t number) {
    fr_registry *r = s->r;
    if (kind == 0) {
        assert_ok(FR_SET_RESOURCE(r, Box, box_of(&s->books, number)));
    } else if (kind == 1) {
        assert_ok(FR_SET_RESOURCE(r, Health, {number}));
    } else if (kind == 2) {
        assert_ok(fr_resource_remove(r, number % 2 == 0 ? FR_ID(Box) : FR_ID(Health)));
    } else if (kind == 3) {
        assert_ok(fr_query_each_async(FR_QUERY(r, FR_WRITE(Health)), heal, FR_NO_CONTEXT));
    } else if (kind == 4) {
        assert_ok(fr_query_each(FR_QUERY(r, FR_WRITE(Health), FR_WITH(Enemy)), heal, NULL));
    } else if (kind == 5) {
        assert_ok(fr_query_destroy_all(FR_QUERY(r, FR_WITH(Enemy), FR_WITH(Position))));
    } else if (kind == 6) {
        assert_ok(fr_registry_trim(r));
    } else if (fr_entity_count(r) < MOST_ENTITIES / 4) {
        const int32_t count = number % 16 == 0 ? 300 : number % 9;
        assert_ok(FR_SPAWN(r, count, FR_ZERO(Position), FR_VALUE(Health, {number})));
    }
}

void churn(sample *s, uint64_t *seed, uint32_t steps) {
    const fr_type types[] = {FR_ID(Box), FR_ID(Health), FR_ID(Position), FR_ID(Car), FR_ID(Enemy)};
    for (uint32_t step = 0; step < steps; step++) {
        const uint32_t kind = test_random_below(seed, 28);
        const int32_t number = (int32_t)test_random_below(seed, 1000);
        const fr_entity entity = pick(s->r, seed);
        if (kind < 6) {
            add_something(s, entity, kind, number);
        } else if (kind < 8) {
            assert_ok(fr_entity_remove(s->r, entity, types[number % 5]));
        } else if (kind < 10) {
            assert_ok(fr_entity_destroy(s->r, entity));
        } else if (kind < 11) {
            assert_true(fr_entity_create(s->r, NULL, 0));
        } else if (kind < 13) {
            assert_true(FR_CREATE(s->r, FR_VALUE(Box, box_of(&s->books, number))));
        } else if (kind < 15) {
            link(s->r, entity, pick(s->r, seed));
        } else if (kind < 20) {
            write_in_place(s->r, entity, number);
        } else {
            change_rarely(s, kind - 20, number);
        }
    }
}

void populate(sample *s) {
    fr_entity entities[24];
    for (uint32_t i = 0; i < COUNT_OF(entities); i++) {
        entities[i] = fr_entity_create(s->r, NULL, 0);
        for (uint32_t kind = 0; kind < 6 && i % 8 != 7; kind++) {
            if (kind != 1 && (kind + i % 3) % 3 != 1) {
                add_something(s, entities[i], kind, (int32_t)i);
            }
        }
        link(s->r, entities[i], entities[i % 4 == 3 ? 0 : i]);
    }
    assert_ok(fr_entity_destroy(s->r, entities[9]));
    assert_ok(fr_entity_destroy(s->r, entities[4]));
    change_rarely(s, 0, 70);
    change_rarely(s, 1, 71);
}

/* ---- Checks ---- */

void assert_same_world(fr_registry *first, fr_registry *second) {
    fr_difference difference;
    assert_ok(fr_world_compare(first, second, &difference));
    assert_string_equal(difference.text, "");
    assert_false(difference.found);
    assert_int_equal(hash_of(first), hash_of(second));
}

static void check_rows(const fr_view *view, void *context) {
    const fr_type type = *(const fr_type *)context;
    fr_type_info info;
    assert_true(fr_type_get(type, &info));
    const char *values = fr_view_column(view, type);
    for (uint32_t i = 0; i < view->count; i++) {
        assert_ptr_equal(fr_entity_get(view->registry, view->entities[i], type),
                         values + i * info.size);
    }
}

void assert_sound(fr_registry *registry) {
    static fr_entity all[MOST_ENTITIES];
    const size_t count = fr_entity_list(registry, all, COUNT_OF(all));
    assert_int_equal(count, fr_entity_count(registry));
    fr_type types[] = {FR_ID(Box), FR_ID(Health), FR_ID(Position), FR_ID(Car)};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        fr_query *query = FR_QUERY(registry, {types[t], FR_TERM_READ});
        assert_ok(fr_query_each(query, check_rows, &types[t]));
        size_t holders = 0;
        for (size_t i = 0; i < count; i++) {
            holders += fr_entity_has(registry, all[i], types[t]);
        }
        assert_int_equal(holders, fr_query_count(query));
    }
}
