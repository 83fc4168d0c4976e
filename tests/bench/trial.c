/* Runs a trial. The contestants take turns in a changing order, each turn gives one figure for
 * each, and a ratio is the median of the turns' ratios, so a slow moment of the machine cancels. */
#include "trial.h"

#include "os.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct entrant {
    side plays;
    scene setup;
    job task;
    world *open;
    bool timed;      /* if not, it only makes the same calls, for its results */
    uint64_t digest; /* of every result so far */
    double *turns;   /* each turn's figure */
    double *frames;  /* each call's time, for METHOD_PACED */
    size_t frame_count;
} entrant;

typedef struct contest {
    const trial *test;
    entrant entrants[SIDE_COUNT]; /* in the order of the sides */
    size_t count;
    size_t turns; /* over all rounds */
} contest;

static int compare_doubles(const void *first, const void *second) {
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

double percentile(double *values, size_t count, double share) {
    qsort(values, count, sizeof(*values), compare_doubles);
    const size_t rank = (size_t)ceil(share * (double)count);
    return values[rank > 0 ? rank - 1 : 0];
}

/* ---- One entrant's turn ------------------------------------------------------------------- */

static void note_result(entrant *player) {
    player->digest = player->digest * 31 + player->task.digest(player->open);
}

/* The mean time of a call. The clock is read between calls only to leave `prepare` out. */
static double time_calls(const entrant *player, uint32_t calls) {
    double total = 0;
    double start = os_seconds();
    for (uint32_t call = 0; call < calls; call++) {
        if (player->task.prepare != NULL) {
            total += os_seconds() - start;
            player->task.prepare(player->open);
            start = os_seconds();
        }
        player->task.run(player->open);
    }
    return (total + os_seconds() - start) / (calls > 0 ? calls : 1);
}

static double time_paced(entrant *player, const schedule *plan) {
    double *frames = &player->frames[player->frame_count];
    for (uint32_t call = 0; call < plan->calls; call++) {
        os_sleep(plan->period);
        frames[call] = time_calls(player, 1);
    }
    player->frame_count += plan->calls;
    return percentile(frames, plan->calls, 0.5);
}

static double share_of_core(const entrant *player, const schedule *plan) {
    const double start = os_seconds();
    const double cpu_start = os_cpu_seconds();
    for (uint32_t call = 1; call <= plan->calls; call++) {
        player->task.run(player->open);
        os_sleep(start + call * plan->period - os_seconds());
    }
    return (os_cpu_seconds() - cpu_start) / (os_seconds() - start);
}

static double time_once(entrant *player) {
    player->open = player->task.open(&player->setup);
    os_reset_heap();
    const double seconds = time_calls(player, 1);
    note_result(player);
    player->task.close(player->open);
    return seconds;
}

void trial_report_resident(const lineup *players, const char *which, const char *entities) {
    const unsigned long number = strtoul(which, NULL, 10);
    const scene setup = {.kind = WORK_CREATE,
                         .entities = (size_t)strtoull(entities, NULL, 10),
                         .threads = 1,
                         .best = true};
    os_require(number < SIDE_COUNT && players->sides[number] != NULL && setup.entities > 0,
               RESIDENT_OPTION " is for the benchmark's own use");
    const job task = players->sides[number]->job_for(&setup);
    const size_t before = os_resident_bytes();
    world *open = task.open(&setup);
    task.run(open);
    const uint64_t grown = os_resident_bytes() - before;
    printf("%" PRIu64 " %" PRIu64 "\n", grown, task.digest(open));
    task.close(open);
}

static double resident_bytes(entrant *player) {
    char which[8];
    char entities[24];
    char answer[64];
    snprintf(which, sizeof(which), "%d", (int)player->plays);
    snprintf(entities, sizeof(entities), "%" PRIu64, (uint64_t)player->setup.entities);
    const char *const arguments[] = {"freyr_bench", RESIDENT_OPTION, which, entities, NULL};
    if (os_resident_bytes() == 0 || !os_ask_child(arguments, answer, sizeof(answer))) {
        player->timed = false;
        return 0;
    }
    char *rest;
    const double bytes = (double)strtoull(answer, &rest, 10);
    player->digest = strtoull(rest, NULL, 10);
    return bytes;
}

static double take_turn(entrant *player, const trial *test) {
    if (test->how == METHOD_RESIDENT) {
        return resident_bytes(player);
    }
    if (test->how == METHOD_ONCE) {
        return time_once(player);
    }
    /* The workers of whoever went before may still be spinning. */
    if (test->setup.threads > 1 && player->timed) {
        os_await_quiet();
        /* This core is slow after that sleep, and slower if the last contestant left it idle. */
        os_keep_busy(0.003);
    }
    time_calls(player, test->plan.warmup);
    if (test->how == METHOD_STEADY || !player->timed) {
        return time_calls(player, test->plan.calls);
    }
    return test->how == METHOD_PACED ? time_paced(player, &test->plan)
                                     : share_of_core(player, &test->plan);
}

/* ---- The contest -------------------------------------------------------------------------- */

static void enter(contest *match, const lineup *players) {
    const trial *test = match->test;
    const bool sleeps = test->how == METHOD_PACED || test->how == METHOD_IDLE;
    for (side which = SIDE_FREYR; which < SIDE_COUNT; which++) {
        if (players->sides[which] == NULL || (which == SIDE_OWN && test->own_name == NULL)) {
            continue;
        }
        const scene *setup = which == SIDE_OWN ? &test->own : &test->setup;
        const job task = players->sides[which]->job_for(setup);
        if (task.run != NULL) {
            match->entrants[match->count++] =
                (entrant){.plays = which,
                          .setup = *setup,
                          .task = task,
                          .timed = which != SIDE_FLAT || !sleeps,
                          .turns = os_allocate(match->turns, sizeof(double)),
                          .frames = os_allocate(match->turns * test->plan.calls, sizeof(double))};
        }
    }
    os_require(players->alone || (match->count >= 2 && match->entrants[1].plays == SIDE_FLAT),
               "Freyr and the flat arrays must take part in everything");
}

/* A balanced Latin square (0, 1, n - 1, 2, ..., plus the turn), mirrored every other time:
 * within the turns, each entrant follows each of the others equally often. */
static entrant *in_order(contest *match, size_t turn, size_t place) {
    const size_t offset = place % 2 == 1 ? (place + 1) / 2 : match->count - place / 2;
    const size_t index = (turn + offset) % match->count;
    return &match->entrants[turn / match->count % 2 == 0 ? index : match->count - 1 - index];
}

static void play_round(contest *match, size_t round) {
    const trial *test = match->test;
    const bool stays_open = test->how != METHOD_ONCE && test->how != METHOD_RESIDENT;
    for (size_t place = 0; stays_open && place < match->count; place++) {
        entrant *player = in_order(match, round, place);
        os_reset_heap();
        player->open = player->task.open(&player->setup);
        /* Results are compared after one call and after an even number, as calls may alternate. */
        time_calls(player, 1);
        note_result(player);
        time_calls(player, 1);
    }
    for (size_t turn = round * test->plan.turns; turn < (round + 1) * test->plan.turns; turn++) {
        for (size_t place = 0; place < match->count; place++) {
            entrant *player = in_order(match, turn, place);
            player->turns[turn] = take_turn(player, test);
        }
    }
    for (size_t place = 0; stays_open && place < match->count; place++) {
        entrant *player = &match->entrants[place];
        note_result(player);
        player->task.close(player->open);
    }
}

/* The median over the turns of `figures`, each divided by its `divisors` if there are any. */
static double median_of_turns(const contest *match, const double *figures, const double *divisors) {
    double *values = os_allocate(match->turns, sizeof(*values));
    for (size_t turn = 0; turn < match->turns; turn++) {
        values[turn] = divisors != NULL ? figures[turn] / divisors[turn] : figures[turn];
    }
    const double lower = percentile(values, match->turns, 0.5);
    const double median = (lower + values[match->turns / 2]) / 2;
    free(values);
    return median;
}

static void add_rows(const contest *match, const char *workload, table *results) {
    const trial *test = match->test;
    row result = {.workload = workload,
                  .own_name = test->own_name,
                  .targets = {test->targets[0], test->targets[1]}};
    if (test->how == METHOD_RESIDENT || test->how == METHOD_IDLE) {
        result.measured_in = test->how == METHOD_IDLE ? UNIT_SHARE : UNIT_BYTES;
    }
    const double scale = test->per_entity > 0 ? test->per_entity / (double)test->setup.entities : 1;
    for (const entrant *player = match->entrants; player < match->entrants + match->count;
         player++) {
        result.measured[player->plays] = player->timed;
        if (player->timed) {
            result.figure[player->plays] = scale * median_of_turns(match, player->turns, NULL);
            result.ratio[player->plays] =
                median_of_turns(match, match->entrants[0].turns, player->turns);
        }
    }
    snprintf(result.label, sizeof(result.label), "%s%s", test->label,
             test->how == METHOD_PACED ? ", median" : "");
    table_add(results, &result);
    if (test->how != METHOD_PACED) {
        return;
    }

    /* One turn is too short to have a 99th percentile, so this is that of all the frames. */
    for (const entrant *player = match->entrants; player < match->entrants + match->count;
         player++) {
        if (player->timed) {
            result.figure[player->plays] = percentile(player->frames, player->frame_count, 0.99);
            result.ratio[player->plays] = result.figure[SIDE_FREYR] / result.figure[player->plays];
        }
    }
    snprintf(result.label, sizeof(result.label), "%s, 99th percentile", test->label);
    table_add(results, &result);
}

side trial_run(const trial *test, const char *workload, const lineup *players, table *results) {
    contest match = {.test = test, .turns = (size_t)test->plan.rounds * test->plan.turns};
    enter(&match, players);
    if (match.count == 0) {
        return SIDE_COUNT;
    }
    for (size_t round = 0; round < test->plan.rounds; round++) {
        play_round(&match, round);
    }
    add_rows(&match, workload, results);

    side dissenter = SIDE_COUNT;
    for (size_t i = 0; i < match.count; i++) {
        const entrant *player = &match.entrants[i];
        if (!players->alone && scene_same_work(&player->setup, &test->setup) &&
            player->digest != match.entrants[1].digest) {
            dissenter = player->plays;
        }
        free(player->turns);
        free(player->frames);
    }
    return dissenter;
}

/* ---- The quick run ------------------------------------------------------------------------ */

static scene shortened_scene(scene setup) {
    const size_t most_entities = 4096;
    const size_t most_archetypes = 64;
    if (setup.entities > most_entities) {
        setup.written = (setup.written * most_entities + setup.entities - 1) / setup.entities;
        setup.entities = most_entities;
    }
    setup.archetypes = setup.archetypes < most_archetypes ? setup.archetypes : most_archetypes;
    return setup;
}

trial trial_shortened(const trial *test) {
    return (trial){.label = test->label,
                   .setup = shortened_scene(test->setup),
                   .how = test->how,
                   .plan = {.rounds = 1, .turns = 1, .calls = 2, .period = test->plan.period},
                   .per_entity = test->per_entity,
                   .own_name = test->own_name,
                   .own = shortened_scene(test->own)};
}
