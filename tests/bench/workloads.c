#include "workloads.h"

/* clang-format off */
#define SCENE(work_kind, count, thread_count) \
    .kind = (work_kind), .entities = (count), .threads = (thread_count)
#define PLAN(round_count, turn_count, warmup_calls, timed_calls) \
    .rounds = (round_count), .turns = (turn_count), .warmup = (warmup_calls), .calls = (timed_calls)

#define MILLION 1000000
#define NODES 100000
#define ROWS 100000

const workload workloads[] = {
    {"move", "A frame of the move kernel alone.", .trials = {
        {"1M entities, 1 thread", {SCENE(WORK_MOVE, MILLION, 1)}, .plan = {PLAN(5, 5, 12, 8)},
         .targets = {{SIDE_FLAT, 1.05}}}}},

    {"frame_100", "A frame of seven kernels, as seven systems of one async pass each.", .trials = {
        {"100 entities, 1 thread", {SCENE(WORK_FRAME, 100, 1)}, .plan = {PLAN(5, 9, 200, 2000)},
         .targets = {{SIDE_FLECS, 0.7}}},
        {"100 entities, 2 threads", {SCENE(WORK_FRAME, 100, 2)}, .plan = {PLAN(3, 5, 200, 500)},
         .targets = {{SIDE_FLECS, 0.1}}}}},

    {"frame_10k", "The same frame, in cache.", .trials = {
        {"10,000 entities, 1 thread", {SCENE(WORK_FRAME, 10000, 1)}, .plan = {PLAN(5, 9, 10, 50)},
         .targets = {{SIDE_FLECS, 1.0}}},
        {"10,000 entities, 2 threads", {SCENE(WORK_FRAME, 10000, 2)}, .plan = {PLAN(5, 5, 50, 200)},
         .targets = {{SIDE_FLECS, 0.75}}}}},

    {"frame_4m", "The same frame, out of cache.", .trials = {
        {"4M entities, 1 thread", {SCENE(WORK_FRAME, 4000000, 1)}, .plan = {PLAN(1, 9, 0, 2)},
         .targets = {{SIDE_FLECS, 0.75}}},
        {"4M entities, 2 threads", {SCENE(WORK_FRAME, 4000000, 2)}, .plan = {PLAN(1, 9, 1, 2)},
         .targets = {{SIDE_FLECS, 0.75}}}}},

    {"fragmented", "The same frame, with the entities spread by ten tags. Flat arrays and EnTT "
                   "have no archetypes, so theirs stay together.", .trials = {
        {"1,024 archetypes of 100, 1 thread", {SCENE(WORK_FRAME, 102400, 1), .archetypes = 1024},
         .plan = {PLAN(3, 5, 30, 10)}, .targets = {{SIDE_FLECS, 0.7}}},
        {"1,024 archetypes of 100, 2 threads", {SCENE(WORK_FRAME, 102400, 2), .archetypes = 1024},
         .plan = {PLAN(3, 5, 30, 20)}, .targets = {{SIDE_FLECS, 0.4}}}}},

    {"paced", "The same frame after a sleep of 16 ms, on 2 threads. The 99th percentile is that of "
              "all 250 frames.", .trials = {
        {"100,000 entities", {SCENE(WORK_FRAME, 100000, 2)}, METHOD_PACED,
         {PLAN(2, 5, 1, 25), .period = 0.016}, .targets = {{SIDE_FLECS, 0.9}}}}},

    {"heavy", "A frame of 200 dependent divisions for each entity, with the default batch size.",
     .trials = {
        {"2,000 entities, 2 threads", {SCENE(WORK_THINK, 2000, 2)}, .plan = {PLAN(3, 5, 2, 5)},
         .targets = {{SIDE_OWN, 0.55}}, .own_name = "1 thread",
         .own = {SCENE(WORK_THINK, 2000, 1)}}}},

    {"create", "Position and Velocity, into a new world, with nothing reserved; time per entity. "
               "flecs creates straight into a table and EnTT keeps its pools at hand; their "
               "everyday calls are ecs_new with ecs_set, and registry.emplace.", .trials = {
        {"1M, one by one", {SCENE(WORK_CREATE, MILLION, 1)}, METHOD_ONCE, {PLAN(1, 7, 0, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.33}, {SIDE_ENTT, 0.6}}},
        {"1M, the peers' everyday calls", {SCENE(WORK_CREATE, MILLION, 1), .everyday = true},
         METHOD_ONCE, {PLAN(1, 4, 0, 1)}, .per_entity = 1}}},

    {"spawn", "The same entities in one call; time per entity.", .trials = {
        {"1M at once", {SCENE(WORK_SPAWN, MILLION, 1)}, METHOD_ONCE, {PLAN(1, 9, 0, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.5}}}}},

    {"add_remove", "Adds Health to every entity, then removes it, in a world that has done so "
                   "before; time per entity for both.", .trials = {
        {"1M entities", {SCENE(WORK_ADD_REMOVE, MILLION, 1)}, .plan = {PLAN(1, 9, 0, 2)},
         .per_entity = 2, .targets = {{SIDE_FLECS, 0.4}}}}},

    {"recorded", "The same from inside a system, applying the changes included.", .trials = {
        {"1M entities, 1 thread", {SCENE(WORK_RECORDED, MILLION, 1)}, .plan = {PLAN(1, 9, 0, 2)},
         .per_entity = 2, .targets = {{SIDE_FLECS, 0.5}}}}},

    {"get", "Reads each entity's Position; time per entity. EnTT keeps its pool at hand; its "
            "everyday call is registry.get.", .trials = {
        {"1M in random order", {SCENE(WORK_GET, MILLION, 1)}, .plan = {PLAN(2, 4, 2, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.7}, {SIDE_ENTT, 0.7}}},
        {"1M, the peers' everyday calls", {SCENE(WORK_GET, MILLION, 1), .everyday = true},
         .plan = {PLAN(1, 4, 2, 1)}, .per_entity = 1}}},

    {"destroy", "Time per entity. A thousand more survive, to be compared.", .trials = {
        {"1M in random order", {SCENE(WORK_DESTROY, MILLION, 1)}, METHOD_ONCE, {PLAN(1, 5, 0, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.6}}}}},

    {"memory", "What a new process gains in resident memory, per entity, by making a world and "
               "running create. Linux only.", .trials = {
        {"1M entities", {SCENE(WORK_CREATE, MILLION, 1)}, METHOD_RESIDENT, {PLAN(1, 1, 0, 1)},
         .per_entity = 1, .targets = {{SIDE_FREYR, 48}}}}},

    {"idle", "The share of one core that the process uses at 60 frames a second.", .trials = {
        {"10,000 entities, 8 threads", {SCENE(WORK_FRAME, 10000, 8)}, METHOD_IDLE,
         {PLAN(1, 3, 1, 30), .period = 1.0 / 60}, .targets = {{SIDE_FREYR, 0.03}}}}},

    {"propagate", "World matrices (4x4) of a tree with 4 children a node. Every local matrix is "
                  "written before each timed call, or none. Flat arrays compute all in either "
                  "case.", .trials = {
        {"100,000 nodes, 1 thread", {SCENE(WORK_PROPAGATE, NODES, 1), .written = NODES},
         .plan = {PLAN(3, 5, 6, 4)}, .targets = {{SIDE_FLAT, 2.0}, {SIDE_FLECS, 1.0}}},
        {"100,000 nodes, 2 threads", {SCENE(WORK_PROPAGATE, NODES, 2), .written = NODES},
         .plan = {PLAN(3, 5, 6, 4)}, .targets = {{SIDE_FLAT, 1.2}, {SIDE_FLECS, 1.0}}},
        {"nothing moved, 1 thread", {SCENE(WORK_PROPAGATE, NODES, 1)}, .plan = {PLAN(1, 9, 1, 4)},
         .targets = {{SIDE_OWN, 0.02}}, .own_name = "all moved",
         .own = {SCENE(WORK_PROPAGATE, NODES, 1), .written = NODES}}}},

    {"changed", "A frame that moves only the entities whose Velocity was written, on 1 thread. "
                "Flat arrays are told which those are.", .trials = {
        {"1,000 neighbours of 1M", {SCENE(WORK_CHANGED, MILLION, 1), .written = 1000},
         .plan = {PLAN(1, 15, 12, 8)}, .targets = {{SIDE_OWN, 0.05}}, .own_name = "full pass",
         .own = {SCENE(WORK_MOVE, MILLION, 1)}}}},

    {"snapshot", "100,000 entities, on 1 thread. Flat arrays are always one memcpy, between warm "
                 "buffers, of the four components and an 8-byte handle for every entity. Before "
                 "each timed call, all four components are changed in every row, or in 1% of the "
                 "rows (neighbours); or every entity is destroyed and replaced, which changes the "
                 "handles too.", .trials = {
        {"take, every row changed", {SCENE(WORK_TAKE, ROWS, 1), .written = ROWS},
         .plan = {PLAN(3, 5, 6, 4)}, .targets = {{SIDE_FLAT, 1.5}}},
        {"restore, every row changed", {SCENE(WORK_RESTORE, ROWS, 1), .written = ROWS},
         .plan = {PLAN(3, 5, 6, 4)}, .targets = {{SIDE_FLAT, 1.5}}},
        {"hash, every row changed", {SCENE(WORK_HASH, ROWS, 1), .written = ROWS},
         .plan = {PLAN(3, 5, 6, 4)}, .targets = {{SIDE_FLAT, 3.0}}},
        {"take, 1% changed", {SCENE(WORK_TAKE, ROWS, 1), .written = ROWS / 100},
         .plan = {PLAN(3, 5, 6, 8)}, .targets = {{SIDE_FLAT, 0.2}}},
        {"restore, 1% changed", {SCENE(WORK_RESTORE, ROWS, 1), .written = ROWS / 100},
         .plan = {PLAN(3, 5, 6, 8)}, .targets = {{SIDE_FLAT, 0.2}}},
        {"take, every entity replaced", {SCENE(WORK_TAKE, ROWS, 1), .respawned = true},
         .plan = {PLAN(1, 9, 2, 4)}},
        {"restore, every entity replaced", {SCENE(WORK_RESTORE, ROWS, 1), .respawned = true},
         .plan = {PLAN(1, 9, 2, 4)}}}},

    {"scaling", "What more cores would not speed up: Freyr alone, without targets. The frames are "
                "the seven kernels on 2 threads, back to back or, if rested, after a sleep of 5 "
                "ms, so that the driver has to wake the worker. Their serial time is all before "
                "the driver's first view and after anyone's last; its share is of the same frame "
                "on 1 thread. A view, range or task costs that much time over all threads, beside "
                "its work. Applying is the sync point after an async pass over 102,400 entities.",
     .custom = measure_scaling},

    {0}};
/* clang-format on */
