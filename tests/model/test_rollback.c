/* Plays random games on two peers. One runs straight through. The other, on another thread count,
 * guesses wrong and rolls back, rejoins in fresh registries, and presents the world. At every tick
 * they have the same hash, and their simulations have seen the same things in the same order. */
#include "peers/peers.h"
#include "seeds.h"
#include "trace.h"

enum {
    PLANTED_SEEDS = 10
};

static roamer_tally tally;

static void play_seed(uint64_t seed) {
    const match m = {.seed = seed, .simulation = true};
    assert_int_equal(peers_play(&m, &tally), TICKS);
}

static void play_quiet_seed(uint64_t seed) {
    const match m = {.seed = seed, .simulation = true, .quiet = true};
    assert_int_equal(peers_play(&m, &(roamer_tally){0}), TICKS);
}

static void they_agree_in_quiet_games_too(void **state) {
    (void)state;
    for_each_seed(QUIET_SEEDS, play_quiet_seed);
}

static void the_peers_agree_at_every_tick(void **state) {
    (void)state;
    for_each_seed(60, play_seed);
    print_message("%u rollbacks, %u of them after a wrong guess; %u loads, %u rejoins; %u enters\n",
                  tally.rollbacks, tally.wrong_guesses, tally.loads, tally.rejoins, tally.enters);
    if (!replaying_seed()) {
        assert_true(tally.wrong_guesses > 0 && tally.loads > 0 && tally.rejoins > 0 &&
                    tally.enters > 0);
    }
}

static void with_ordinary_pipelines_their_hashes_part(void **state) {
    (void)state;
    if (replaying_seed()) {
        skip();
    }
    uint32_t parted = 0;
    for (uint64_t seed = 1; seed <= PLANTED_SEEDS; seed++) {
        parted += peers_play(&(match){.seed = seed}, &(roamer_tally){0}) < TICKS;
    }
    assert_true(parted > PLANTED_SEEDS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {seeded_test(the_peers_agree_at_every_tick),
                                       seeded_test(they_agree_in_quiet_games_too),
                                       cmocka_unit_test(with_ordinary_pipelines_their_hashes_part)};
    kinds_define();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    trace_release();
    return failures;
}
