/* Rollback netcode in one process. Two peers with different thread counts play the same game. Each
 * hears the other's input some frames late, predicts it meanwhile, and when a prediction proves
 * wrong restores a snapshot and simulates again. It fails if the peers ever disagree on a frame
 * whose inputs both have, and then names the first difference.
 *
 * It prints how often each peer went back, the score, and last the hash of the final world as 16
 * hex digits, which is the same for every --threads.
 */
#include "example.h"
#include "game.h"

#include <inttypes.h>
#include <stdio.h>

/* An input is MOST_DELAY frames late at worst, so no peer looks further back than WINDOW. */
enum {
    LEAST_DELAY = 2,
    MOST_DELAY = 8,
    WINDOW = MOST_DELAY + 2
};

typedef struct Frame {
    Inputs inputs;       /* the other player's is a prediction until it is heard */
    fr_snapshot *before; /* the world that the inputs were applied to */
    uint64_t hash;       /* of the world that came out */
} Frame;

typedef struct Peer {
    fr_registry *registry;
    uint32_t player;
    uint32_t simulated; /* frames so far */
    uint32_t heard;     /* frames for which the other player's input has arrived */
    uint8_t last_heard;
    uint32_t rollbacks, resimulated;
    Frame frames[WINDOW]; /* a ring */
} Peer;

/* ---- Stand-ins for the players and the network ---- */

static uint8_t buttons_held(uint32_t player, uint32_t frame) {
    uint32_t random = frame / (11 + 6 * player) * PLAYER_COUNT + player;
    return (uint8_t)(random_next(&random) & BUTTON_ALL);
}

static uint32_t arrival_time(uint32_t player, uint32_t frame) {
    uint32_t random = ~(frame * PLAYER_COUNT + player);
    return frame + LEAST_DELAY + random_next(&random) % (MOST_DELAY - LEAST_DELAY + 1);
}

/* ---- A peer ---- */

static Peer peer_create(uint32_t player, uint32_t threads) {
    Peer peer = {.registry = create_registry(threads), .player = player};
    game_start(peer.registry);
    for (size_t i = 0; i < WINDOW; i++) {
        peer.frames[i].before = fr_snapshot_create(peer.registry, NULL);
    }
    return peer;
}

static void peer_destroy(Peer *peer) {
    for (size_t i = 0; i < WINDOW; i++) {
        fr_snapshot_destroy(peer->frames[i].before);
    }
    fr_registry_destroy(peer->registry);
}

static void simulate(Peer *peer, uint32_t number) {
    Frame *frame = &peer->frames[number % WINDOW];
    if (number >= peer->heard) {
        frame->inputs.buttons[1 - peer->player] = peer->last_heard; /* probably still held */
    }
    fr_snapshot_take(peer->registry, frame->before);
    game_step(peer->registry, frame->inputs);
    fr_world_hash(peer->registry, &frame->hash);
}

static void advance(Peer *peer) {
    const uint32_t number = peer->simulated++;
    peer->frames[number % WINDOW].inputs.buttons[peer->player] = buttons_held(peer->player, number);
    simulate(peer, number);
}

/* Takes in what has arrived by `now`, in order, and goes back to the first wrong prediction. */
static void receive(Peer *peer, uint32_t now) {
    const uint32_t other = 1 - peer->player;
    uint32_t first_wrong = peer->simulated;
    for (; peer->heard < peer->simulated && arrival_time(other, peer->heard) <= now;
         peer->heard++) {
        uint8_t *predicted = &peer->frames[peer->heard % WINDOW].inputs.buttons[other];
        peer->last_heard = buttons_held(other, peer->heard);
        if (*predicted != peer->last_heard && peer->heard < first_wrong) {
            first_wrong = peer->heard;
        }
        *predicted = peer->last_heard;
    }
    if (first_wrong == peer->simulated) {
        return;
    }
    fr_snapshot_restore(peer->registry, peer->frames[first_wrong % WINDOW].before);
    for (uint32_t number = first_wrong; number < peer->simulated; number++) {
        simulate(peer, number);
    }
    peer->rollbacks++;
    peer->resimulated += peer->simulated - first_wrong;
}

/* ---- Checking that they agree ---- */

static void confirm(const Peer peers[PLAYER_COUNT], uint32_t number) {
    const size_t slot = number % WINDOW;
    if (peers[0].frames[slot].hash == peers[1].frames[slot].hash) {
        return;
    }
    for (size_t i = 0; i < PLAYER_COUNT; i++) {
        fr_snapshot_restore(peers[i].registry, peers[i].frames[slot].before);
        game_step(peers[i].registry, peers[i].frames[slot].inputs);
    }
    fr_difference difference;
    fr_world_compare(peers[0].registry, peers[1].registry, &difference);
    fprintf(stderr, "The peers disagree on frame %" PRIu32 ".\n", number);
    fail(difference.found ? difference.text : "they agree on a replay: is state kept outside?");
}

int main(int argc, char **argv) {
    uint32_t frames = 600;
    uint32_t threads = 2;
    const Option options[] = {
        {"--frames", "frames to play (default 600)", .number = &frames, 1, 10000000},
        {"--threads", "threads of the first peer (default 2); the second has 1, or 2 if this is 1",
         .number = &threads, 1, 256},
    };
    parse_options(argc, argv, options, COUNT_OF(options));

    Peer peers[PLAYER_COUNT] = {peer_create(0, threads), peer_create(1, threads == 1 ? 2 : 1)};
    uint32_t confirmed = 0;
    for (uint32_t now = 0; confirmed < frames; now++) {
        for (size_t i = 0; i < PLAYER_COUNT; i++) {
            receive(&peers[i], now);
            if (now < frames) {
                advance(&peers[i]);
            }
        }
        while (confirmed < peers[0].heard && confirmed < peers[1].heard) {
            confirm(peers, confirmed++);
        }
    }

    const uint64_t hash = peers[0].frames[(frames - 1) % WINDOW].hash;
    for (size_t i = 0; i < PLAYER_COUNT; i++) {
        Peer *peer = &peers[i];
        printf("Peer %zu (threads: %" PRIu32 ") went back %" PRIu32 " times, replayed %" PRIu32
               " frames and scored %" PRIu32 ".\n",
               i + 1, fr_registry_thread_count(peer->registry), peer->rollbacks, peer->resimulated,
               game_score(peer->registry, peer->player));
        peer_destroy(peer);
    }
    printf("They agree on all %" PRIu32 " frames.\n%016" PRIx64 "\n", confirmed, hash);
    return 0;
}
