/* Fighters cross a minefield. One system finds collisions in parallel and posts them, a second
 * turns them into damage, and a third keeps score in an injected service. Posted events arrive in
 * the same order at any thread count.
 *
 * Output:
 *   First kill for red: fighter 1121
 *   First kill for blue: fighter 785
 *   After 1 s: red 12, blue 11; 1977 fighters and 150 mines left
 *   After 2 s: red 27, blue 29; 1944 fighters and 85 mines left
 *   After 3 s: red 39, blue 46; 1915 fighters and 32 mines left
 */
#include "example.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct Position {
    float x, y;
} Position;
typedef struct Fighter {
    uint32_t number;
    float speed;
    int health;
} Fighter;
typedef struct Mine {
    uint32_t team;
    int damage;
} Mine;
FR_TYPE(Position);
FR_TYPE(Fighter);
FR_TYPE(Mine);

/* Events are plain types too. */
typedef struct Collision {
    fr_entity fighter, mine;
} Collision;
typedef struct Downed {
    uint32_t fighter_number, by_team;
} Downed;
FR_TYPE(Collision);
FR_TYPE(Downed);

enum {
    FIGHTER_COUNT = 2000,
    MINE_COUNT = 200,
    TEAM_COUNT = 2,
    FIELD_SIZE = 200
};
static const char *const team_names[TEAM_COUNT] = {"red", "blue"};

/* ---- Collisions: found on every thread ---- */

static void advance_rows(const fr_view *view, void *context) {
    (void)context;
    Position *position = FR_COLUMN_MUT(view, Position);
    const Fighter *fighter = FR_COLUMN(view, Fighter);
    for (uint32_t i = 0; i < view->count; i++) {
        position[i].x += fighter[i].speed * view->dt;
    }
}

static void collide_rows(const fr_view *fighters, void *context) {
    fr_query *minefield = context;
    const Position *fighter = FR_COLUMN(fighters, Position);
    for (fr_view mines = fr_query_begin(minefield); fr_query_next(&mines);) {
        const Position *mine = FR_COLUMN(&mines, Position);
        for (uint32_t f = 0; f < fighters->count; f++) {
            for (uint32_t m = 0; m < mines.count; m++) {
                const float x = fighter[f].x - mine[m].x;
                const float y = fighter[f].y - mine[m].y;
                if (x * x + y * y < 1) {
                    FR_POST(mines.registry, Collision, {fighters->entities[f], mines.entities[m]});
                }
            }
        }
    }
}

static void fly_and_collide(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    fr_query_each_async(FR_QUERY(registry, FR_WRITE(Position), FR_READ(Fighter)), advance_rows,
                        FR_NO_CONTEXT);
    /* FR_LOOKUP lets the callback read the positions of other entities: the mines'. */
    const fr_query_desc fighters = {
        .terms = {FR_READ(Position), FR_WITH(Fighter), FR_LOOKUP(Position)}, .batch_size = 128};
    fr_query *minefield = FR_QUERY(registry, FR_READ(Position), FR_WITH(Mine));
    fr_query_each_async(fr_query_get(registry, &fighters), collide_rows, FR_BORROW(minefield));
}

/* ---- Damage: hears collisions on the driver, at the sync point ---- */

static void on_collision(fr_registry *registry, const void *event, void *context) {
    (void)context;
    const Collision *collision = event;
    /* Destroys are applied last, so an earlier collision may have doomed either one. */
    if (fr_entity_dying(registry, collision->mine) ||
        fr_entity_dying(registry, collision->fighter)) {
        return;
    }
    const Mine *mine = FR_GET(registry, collision->mine, Mine);
    Fighter *fighter = FR_GET_MUT(registry, collision->fighter, Fighter);
    fighter->health -= mine->damage;
    fr_entity_destroy(registry, collision->mine);
    if (fighter->health <= 0) {
        fr_entity_destroy(registry, collision->fighter);
        FR_SEND(registry, Downed, {fighter->number, mine->team}); /* heard at once */
    }
}

/* A subscription made by a system ends with it. */
static fr_result start_damage(fr_registry *registry, void *self) {
    return fr_event_subscribe(registry, FR_ID(Collision), on_collision, self, NULL);
}

/* ---- Score: a system with an injected service ---- */

typedef struct Scoreboard {
    uint32_t kills[TEAM_COUNT];
} Scoreboard;

typedef struct Scoring {
    Scoreboard *board;
} Scoring;

static void on_downed(fr_registry *registry, const void *event, void *context) {
    (void)registry;
    const Downed *downed = event;
    const Scoring *scoring = context;
    if (scoring->board->kills[downed->by_team]++ == 0) {
        printf("First kill for %s: fighter %" PRIu32 "\n", team_names[downed->by_team],
               downed->fighter_number);
    }
}

static fr_result start_scoring(fr_registry *registry, void *self) {
    return fr_event_subscribe(registry, FR_ID(Downed), on_downed, self, NULL);
}

/* ---- Running ---- */

static const fr_system_vtable collision_system = {.name = "collisions", .update = fly_and_collide};
static const fr_system_vtable damage_system = {.name = "damage", .init = start_damage};
static const fr_system_vtable scoring_system = {
    .name = "scoring",
    .state_size = sizeof(Scoring),
    .inject = {FR_INJECT(Scoring, board, "scoreboard")},
    .init = start_scoring,
};

static void populate(fr_registry *registry) {
    uint32_t random = 1;
    for (uint32_t i = 0; i < FIGHTER_COUNT; i++) {
        const float y = random_between(&random, 0, FIELD_SIZE);
        const float speed = random_between(&random, 20, 60);
        FR_CREATE(registry, FR_VALUE(Position, {0, y}), FR_VALUE(Fighter, {i, speed, 100}));
    }
    for (uint32_t i = 0; i < MINE_COUNT; i++) {
        const float x = random_between(&random, 10, FIELD_SIZE);
        const float y = random_between(&random, 0, FIELD_SIZE);
        const int damage = 40 + (int)(random_next(&random) % 100);
        FR_CREATE(registry, FR_VALUE(Position, {x, y}), FR_VALUE(Mine, {i % TEAM_COUNT, damage}));
    }
}

int main(int argc, char **argv) {
    uint32_t threads = 0;
    const Option option = {"--threads", "default: all CPUs", .number = &threads, 1, 256};
    parse_options(argc, argv, &option, 1);

    fr_registry *registry = create_registry(threads);
    const fr_service_desc scoreboard = {.name = "scoreboard", .state_size = sizeof(Scoreboard)};
    const fr_pipeline_desc battle = {
        .rate = 30, .systems = {&collision_system, &damage_system, &scoring_system}};
    fr_service_register(registry, &scoreboard);
    fr_pipeline_register(registry, &battle, FR_APPEND, NULL);
    populate(registry);

    const Scoreboard *board = fr_service_get(registry, "scoreboard");
    for (int second = 1; second <= 3; second++) {
        for (int frame = 0; frame < 30; frame++) {
            fr_registry_update(registry, 1.0f / 30);
        }
        printf("After %d s: red %" PRIu32 ", blue %" PRIu32 "; %zu fighters and %zu mines left\n",
               second, board->kills[0], board->kills[1],
               fr_query_count(FR_QUERY(registry, FR_WITH(Fighter))),
               fr_query_count(FR_QUERY(registry, FR_WITH(Mine))));
    }
    fr_registry_destroy(registry);
    return 0;
}
