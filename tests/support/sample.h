/* The components, events and small callbacks that the tests of behaviour share. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "fixture.h"

typedef struct Position {
    float x, y;
} Position;
FR_TYPE(Position);

typedef struct Health {
    int value;
} Health;
FR_TYPE(Health);

typedef struct Score {
    int value;
} Score;
FR_TYPE(Score);

FR_TAG(Enemy);
FR_TAG(Frozen);

/* An event. */
typedef struct Ping {
    int value;
} Ping;
FR_TYPE(Ping);

fr_entity create_health(fr_registry *registry, int value);
/* A handle whose entity has been created and destroyed. */
fr_entity dead_entity(fr_registry *registry);
/* Spawns entities with a Health of 0 to count - 1 and a Score of 0. */
void spawn_numbered(fr_registry *registry, size_t count);
/* -1 if the entity has none. */
int health_of(fr_registry *registry, fr_entity entity);
int score_of(fr_registry *registry, fr_entity entity);
/* FR_READ(Health) */
fr_query *health_query(fr_registry *registry);
/* The entity of health_query that has this value. */
fr_entity with_health(fr_registry *registry, int value);
long long total_health(fr_registry *registry);
/* A type of its own for each number. */
fr_type numbered_type(size_t number, size_t size);

void ignore_view(const fr_view *view, void *context);
void ignore_range(size_t begin, size_t end, uint32_t thread, void *context);
void fold_nothing(const fr_view *view, void *partial, void *context);
/* Whether the loop that `view` began has a first view. Ends it. */
bool loop_has_a_view(fr_view view);
/* Adds the view's rows to the atomic_size_t at `context`. */
void count_rows(const fr_view *view, void *context);
/* Sets each Health to its row's place in the iteration. */
void number_rows(const fr_view *view, void *context);
void increment_health(const fr_view *view, void *context);
/* Fails with FR_ERROR_ACCESS, naming Position, which the query must not declare. */
void touch_position(const fr_view *view, void *context);
/* Notes each row's Health in the journal. */
void note_health(const fr_view *view, void *context);
/* Notes the text at `context`, if any, and the Ping's value as one word. */
void note_ping(fr_registry *registry, const void *event, void *context);
/* Subscribes to Ping, verifying that it works. */
fr_listener listen_to_ping(fr_registry *registry, fr_event_fn fn, void *context);

/* An action: subscribes note_ping with this text. */
void note_pings(fr_registry *registry, void *text);

/* The query yields these Health values, in this order: "1 2 3". Needs an empty journal. */
#define assert_healths(query, expected) assert_string_equal(healths_in(query), expected)
const char *healths_in(fr_query *query);

#endif
