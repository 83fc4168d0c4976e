#include "sample.h"

#include <stdio.h>

#include "journal.h"
#include "suite.h"

fr_entity create_health(fr_registry *registry, int value) {
    const fr_entity entity = FR_CREATE(registry, FR_VALUE(Health, {value}));
    verify(entity != FR_NO_ENTITY);
    return entity;
}

fr_entity dead_entity(fr_registry *registry) {
    const fr_entity entity = create_health(registry, -2);
    verify_ok(fr_entity_destroy(registry, entity));
    return entity;
}

void spawn_numbered(fr_registry *registry, size_t count) {
    const fr_value values[] = {FR_ZERO(Health), FR_ZERO(Score)};
    const fr_spawn_desc desc = {count, values, COUNT_OF(values), number_rows, {NULL, 0}};
    verify_ok(fr_entity_spawn(registry, &desc));
}

int health_of(fr_registry *registry, fr_entity entity) {
    const Health *health = FR_GET(registry, entity, Health);
    return health != NULL ? health->value : -1;
}

int score_of(fr_registry *registry, fr_entity entity) {
    const Score *score = FR_GET(registry, entity, Score);
    return score != NULL ? score->value : -1;
}

fr_query *health_query(fr_registry *registry) {
    return FR_QUERY(registry, FR_READ(Health));
}

fr_entity with_health(fr_registry *registry, int value) {
    fr_entity found = FR_NO_ENTITY;
    for (fr_view view = fr_query_begin(health_query(registry)); fr_query_next(&view);) {
        const Health *health = FR_COLUMN(&view, Health);
        for (uint32_t row = 0; row < view.count; row++) {
            found = health[row].value == value ? view.entities[row] : found;
        }
    }
    verify(found != FR_NO_ENTITY);
    return found;
}

static void add_health(const fr_view *view, void *context) {
    long long *total = context;
    const Health *health = FR_COLUMN(view, Health);
    for (uint32_t row = 0; row < view->count; row++) {
        *total += health[row].value;
    }
}

long long total_health(fr_registry *registry) {
    long long total = 0;
    verify_ok(fr_query_each(health_query(registry), add_health, &total));
    return total;
}

fr_type numbered_type(size_t number, size_t size) {
    char name[48];
    (void)snprintf(name, sizeof name, "Numbered%05u_%u", (unsigned)number, (unsigned)size);
    return fr_type_define(name, size, 1);
}

void ignore_view(const fr_view *view, void *context) {
    (void)view;
    (void)context;
}

void ignore_range(size_t begin, size_t end, uint32_t thread, void *context) {
    (void)thread;
    (void)context;
    verify(begin < end);
}

void fold_nothing(const fr_view *view, void *partial, void *context) {
    (void)partial;
    ignore_view(view, context);
}

bool loop_has_a_view(fr_view view) {
    const bool found = fr_query_next(&view);
    if (found) {
        fr_query_end(&view);
    }
    return found;
}

void count_rows(const fr_view *view, void *context) {
    verify(view->count > 0);
    atomic_fetch_add_explicit((atomic_size_t *)context, view->count, memory_order_relaxed);
}

void number_rows(const fr_view *view, void *context) {
    (void)context;
    Health *health = FR_COLUMN_MUT(view, Health);
    for (uint32_t row = 0; row < view->count; row++) {
        health[row].value = (int)(view->offset + row);
    }
}

void increment_health(const fr_view *view, void *context) {
    (void)context;
    Health *health = FR_COLUMN_MUT(view, Health);
    for (uint32_t row = 0; row < view->count; row++) {
        health[row].value++;
    }
}

void touch_position(const fr_view *view, void *context) {
    (void)context;
    verify(FR_COLUMN(view, Position) == NULL);
}

void note_health(const fr_view *view, void *context) {
    (void)context;
    const Health *health = FR_COLUMN(view, Health);
    for (uint32_t row = 0; row < view->count; row++) {
        note("%d", health[row].value);
    }
}

void note_ping(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    note("%s%d", context != NULL ? (const char *)context : "", ((const Ping *)event)->value);
}

fr_listener listen_to_ping(fr_registry *registry, fr_event_fn fn, void *context) {
    fr_listener listener = {0};
    verify_ok(fr_event_subscribe(registry, FR_ID(Ping), fn, context, &listener));
    return listener;
}

void note_pings(fr_registry *registry, void *text) {
    listen_to_ping(registry, note_ping, text);
}

const char *healths_in(fr_query *query) {
    verify_ok(fr_query_each(query, note_health, NULL));
    return journal_take();
}
