#include "workloads.h"

#include <string.h>

bool request_wants(const request *asked, const char *label) {
    const size_t length = strlen(asked->workload);
    for (const char *const *pick = asked->picks; *pick != NULL; pick++) {
        if (strncmp(*pick, asked->workload, length) != 0) {
            continue;
        }
        const char *rest = *pick + length;
        if (*rest == '\0' || (*rest == '/' && (label == NULL || strstr(label, rest + 1) != NULL))) {
            return true;
        }
    }
    return asked->picks[0] == NULL;
}

/* clang-format off */
#define SCENE(work_kind, count, thread_count) \
    .kind = (work_kind), .entities = (count), .threads = (thread_count)
#define PLAN(round_count, turn_count, warmup_calls, timed_calls) \
    .rounds = (round_count), .turns = (turn_count), .warmup = (warmup_calls), .calls = (timed_calls)
#define BEST(feature) .best = true, .flecs = TECHNIQUE_##feature

#ifdef BENCH_HAS_GET_SPARSE
#define FLECS_BEST_GET BEST(SPARSE)
#define FLECS_BEST_GET_NAME "Sparse with ecs_get_sparse_id"
#else
#define FLECS_BEST_GET BEST(TABLES)
#define FLECS_BEST_GET_NAME "ecs_get again, as Sparse is slower without ecs_get_sparse_id"
#endif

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
         .targets = {{SIDE_FLECS, 1.05}}},
        {"10,000 entities, 2 threads", {SCENE(WORK_FRAME, 10000, 2)}, .plan = {PLAN(5, 5, 50, 200)},
         .targets = {{SIDE_FLECS, 0.75}}}}},

#ifdef BENCH_HAS_LAMBDAS
    {"lambda", "frame_10k with each system a C++ lambda for one entity, in place of its kernel.",
     .trials = {
        {"10,000 entities, 1 thread", {SCENE(WORK_FRAME, 10000, 1), .lambdas = true},
         .plan = {PLAN(5, 9, 10, 50)}, .targets = {{SIDE_OWN, 1.05}}, .own_name = "C",
         .own = {SCENE(WORK_FRAME, 10000, 1)}},
        {"10,000 entities, 2 threads", {SCENE(WORK_FRAME, 10000, 2), .lambdas = true},
         .plan = {PLAN(5, 5, 50, 200)}, .targets = {{SIDE_OWN, 1.05}}, .own_name = "C",
         .own = {SCENE(WORK_FRAME, 10000, 2)}}}},
#endif

    {"frame_4m", "The same frame, out of cache.", .trials = {
        {"4M entities, 1 thread", {SCENE(WORK_FRAME, 4000000, 1)}, .plan = {PLAN(1, 9, 0, 2)},
         .targets = {{SIDE_FLECS, 0.75}}},
        {"4M entities, 2 threads", {SCENE(WORK_FRAME, 4000000, 2)}, .plan = {PLAN(1, 9, 1, 2)},
         .targets = {{SIDE_FLECS, 0.75}}}}},

    {"fragmented", "The same frame, with 102,400 entities spread over 1,024 sets of ten tags. Flat "
                   "arrays and EnTT have no archetypes, so theirs stay together. So do flecs's at "
                   "its best, with DontFragment, and Freyr's, with sparse tags.", .trials = {
        {"everyday, 1 thread", {SCENE(WORK_FRAME, 102400, 1), .archetypes = 1024},
         .plan = {PLAN(3, 5, 30, 10)}, .targets = {{SIDE_FLECS, 0.55}}},
        {"everyday, 2 threads", {SCENE(WORK_FRAME, 102400, 2), .archetypes = 1024},
         .plan = {PLAN(3, 5, 30, 20)}, .targets = {{SIDE_FLECS, 0.4}}},
        {"best, 1 thread", {SCENE(WORK_FRAME, 102400, 1), .archetypes = 1024, BEST(DONT_FRAGMENT)},
         .plan = {PLAN(3, 5, 30, 10)}, .targets = {{SIDE_FLAT, 1.05}}}}},

    {"paced", "The same frame after a sleep of 16 ms, on 2 threads. The 99th percentile is that of "
              "all 250 frames.", .trials = {
        {"100,000 entities", {SCENE(WORK_FRAME, 100000, 2)}, METHOD_PACED,
         {PLAN(2, 5, 1, 25), .period = 0.016}, .targets = {{SIDE_FLECS, 0.9}}}}},

    {"heavy", "A frame of 200 dependent divisions for each entity, with the default batch size.",
     .trials = {
        {"2,000 entities, 2 threads", {SCENE(WORK_THINK, 2000, 2)}, .plan = {PLAN(3, 5, 2, 5)},
         .targets = {{SIDE_OWN, 0.55}}, .own_name = "1 thread",
         .own = {SCENE(WORK_THINK, 2000, 1)}}}},

    {"create", "Position and Velocity, one entity at a time, into a new world with nothing "
               "reserved; time per entity. The peers' everyday calls are ecs_new with ecs_set, and "
               "registry.emplace. At their best, flecs creates straight into a table and EnTT "
               "keeps its pools at hand. Freyr uses FR_CREATE in both.", .trials = {
        {"everyday, 1M", {SCENE(WORK_CREATE, MILLION, 1)}, METHOD_ONCE, {PLAN(1, 4, 0, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.5}}},
        {"best, 1M", {SCENE(WORK_CREATE, MILLION, 1), BEST(TABLES)}, METHOD_ONCE,
         {PLAN(1, 7, 0, 1)}, .per_entity = 1, .targets = {{SIDE_FLECS, 0.5}, {SIDE_ENTT, 0.6}}}}},

    {"spawn", "The same entities in one call; time per entity.", .trials = {
        {"1M at once", {SCENE(WORK_SPAWN, MILLION, 1)}, METHOD_ONCE, {PLAN(1, 9, 0, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.5}}}}},

    {"add_remove", "Adds Health to every entity, then removes it, in a world that has done so "
                   "before; time per entity for both. At their best, Freyr makes it sparse, flecs "
                   "uses CanToggle and EnTT keeps its pool at hand.", .trials = {
        {"everyday, 1M", {SCENE(WORK_ADD_REMOVE, MILLION, 1)}, .plan = {PLAN(1, 9, 0, 2)},
         .per_entity = 2, .targets = {{SIDE_FLECS, 0.45}}},
        {"best, 1M", {SCENE(WORK_ADD_REMOVE, MILLION, 1), BEST(TOGGLE)},
         .plan = {PLAN(1, 9, 0, 2)}, .per_entity = 2, .targets = {{SIDE_ENTT, 0.8}}}}},

    {"recorded", "The same from inside a system, applying the changes included.", .trials = {
        {"1M entities, 1 thread", {SCENE(WORK_RECORDED, MILLION, 1)}, .plan = {PLAN(1, 9, 0, 2)},
         .per_entity = 2, .targets = {{SIDE_FLECS, 0.5}}}}},

    {"get", "Reads each entity's Position in random order; time per entity. The everyday calls are "
            "FR_GET, ecs_get and registry.get. At their best, Freyr uses fr_entity_get_many, EnTT "
            "keeps its pool at hand and flecs uses " FLECS_BEST_GET_NAME ".", .trials = {
        {"everyday, 1M", {SCENE(WORK_GET, MILLION, 1)}, .plan = {PLAN(2, 4, 2, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.9}, {SIDE_ENTT, 0.9}}},
        {"best, 1M", {SCENE(WORK_GET, MILLION, 1), FLECS_BEST_GET}, .plan = {PLAN(2, 4, 2, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.9}, {SIDE_ENTT, 0.9}}}}},

    {"destroy", "Time per entity. A thousand more survive, to be compared.", .trials = {
        {"1M in random order", {SCENE(WORK_DESTROY, MILLION, 1)}, METHOD_ONCE, {PLAN(1, 5, 0, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.6}}}}},

    {"memory", "What a new process gains in resident memory, per entity, by making a world and "
               "running create. Linux only.", .trials = {
        {"1M entities", {SCENE(WORK_CREATE, MILLION, 1), .best = true}, METHOD_RESIDENT,
         {PLAN(1, 1, 0, 1)}, .per_entity = 1, .targets = {{SIDE_FREYR, 48}}}}},

    {"idle", "The share of one core that the process uses at 60 frames a second.", .trials = {
        {"10,000 entities, 8 threads", {SCENE(WORK_FRAME, 10000, 8)}, METHOD_IDLE,
         {PLAN(1, 3, 1, 30), .period = 1.0 / 60}, .targets = {{SIDE_FREYR, 0.03}}}}},

    {"propagate", "World matrices (4x4) of a tree with 4 children a node. Every local matrix is "
                  "written before each timed call, or none. Flat arrays compute all in either "
                  "case. flecs uses its Parent storage.", .trials = {
        {"100,000 nodes, 1 thread", {SCENE(WORK_PROPAGATE, NODES, 1), .written = NODES},
         .plan = {PLAN(3, 5, 6, 4)}, .targets = {{SIDE_FLAT, 2.0}, {SIDE_FLECS, 0.8}}},
        {"100,000 nodes, 2 threads", {SCENE(WORK_PROPAGATE, NODES, 2), .written = NODES},
         .plan = {PLAN(3, 5, 6, 4)}, .targets = {{SIDE_FLAT, 1.2}, {SIDE_FLECS, 0.6}}},
        {"nothing moved, 1 thread", {SCENE(WORK_PROPAGATE, NODES, 1)}, .plan = {PLAN(1, 9, 1, 4)},
         .targets = {{SIDE_OWN, 0.02}}, .own_name = "all moved",
         .own = {SCENE(WORK_PROPAGATE, NODES, 1), .written = NODES}}}},

    {"forest", "A frame that moves the root of each of 10,000 trees and computes their world "
               "matrices. A tree has ten nodes in three archetypes. Where trees are replaced, "
               "destroying and making them is timed too. flecs uses its Parent storage.",
     .trials = {
        {"steady, 1 thread", {SCENE(WORK_FOREST, NODES, 1)}, .plan = {PLAN(3, 5, 6, 4)},
         .targets = {{SIDE_FLECS, 0.8}}},
        {"steady, 2 threads", {SCENE(WORK_FOREST, NODES, 2)}, .plan = {PLAN(3, 5, 6, 8)},
         .targets = {{SIDE_FLECS, 0.6}}},
        {"1% of trees replaced, 1 thread", {SCENE(WORK_FOREST, NODES, 1), .respawned = true},
         .plan = {PLAN(2, 6, 6, 4)}, .targets = {{SIDE_FLECS, 1.2}, {SIDE_OWN, 1.5}},
         .own_name = "steady", .own = {SCENE(WORK_FOREST, NODES, 1)}},
        {"1% of trees replaced, 2 threads", {SCENE(WORK_FOREST, NODES, 2), .respawned = true},
         .plan = {PLAN(2, 6, 6, 4)}, .targets = {{SIDE_FLECS, 0.9}, {SIDE_OWN, 1.5}},
         .own_name = "steady", .own = {SCENE(WORK_FOREST, NODES, 2)}}}},

    {"chase", "A frame in which a pass steers each of 100,000 units, in four archetypes, toward a "
              "random other. The everyday calls are FR_GET, ecs_get and registry.get. At their "
              "best, Freyr uses fr_entity_get_many, flecs keeps an ecs_ref_t in each unit, and EnTT "
              "has an owning group and keeps its pool at hand. The last case has fr_lookup_get "
              "against their best.", .trials = {
        {"everyday, 1 thread", {SCENE(WORK_CHASE, ROWS, 1)}, .plan = {PLAN(3, 5, 6, 6)},
         .targets = {{SIDE_FLECS, 0.8}}},
        {"everyday, 2 threads", {SCENE(WORK_CHASE, ROWS, 2)}, .plan = {PLAN(3, 5, 6, 10)},
         .targets = {{SIDE_FLECS, 0.8}}},
        {"best, 1 thread", {SCENE(WORK_CHASE, ROWS, 1), BEST(REFS)}, .plan = {PLAN(3, 5, 6, 6)},
         .targets = {{SIDE_ENTT, 1.0}}},
        {"lookup, 1 thread", {SCENE(WORK_CHASE, ROWS, 1), BEST(REFS), .lookups = true},
         .plan = {PLAN(3, 5, 6, 6)}}}},

    {"small_game", "A frame of 150 systems of two terms, one in five sequential, over 5,000 "
                   "entities in 120 archetypes of uneven size. Each archetype has 7 of 32 types. "
                   "EnTT uses views, as its groups cannot share types.", .trials = {
        {"1 thread", {SCENE(WORK_SMALL_GAME, 5000, 1)}, .plan = {PLAN(5, 7, 10, 30)},
         .targets = {{SIDE_FLECS, 0.6}}},
        {"2 threads", {SCENE(WORK_SMALL_GAME, 5000, 2)}, .plan = {PLAN(3, 7, 100, 30)},
         .targets = {{SIDE_OWN, 1.0}}, .own_name = "1 thread",
         .own = {SCENE(WORK_SMALL_GAME, 5000, 1)}}}},

    {"watched", "What watching some types costs the work on others; time per entity. add_remove "
                "is of Health, while Position is tracked and observed and Velocity has hooks. "
                "create has Position tracked.", .trials = {
        {"add_remove, 1M entities", {SCENE(WORK_ADD_REMOVE, MILLION, 1), .watched = true},
         .plan = {PLAN(1, 7, 0, 2)}, .per_entity = 2, .targets = {{SIDE_OWN, 1.25}},
         .own_name = "plain", .own = {SCENE(WORK_ADD_REMOVE, MILLION, 1)}},
        {"create, 1M entities", {SCENE(WORK_CREATE, MILLION, 1), .watched = true}, METHOD_ONCE,
         {PLAN(1, 7, 0, 1)}, .per_entity = 1, .targets = {{SIDE_OWN, 1.5}},
         .own_name = "plain", .own = {SCENE(WORK_CREATE, MILLION, 1)}}}},

    {"status", "A frame over 100,000 units of 170 bytes. A system for each of four tags hurts its "
               "holders, who are half of the units; then a pass flips one tag on 5% of them. Freyr "
               "and flecs are at their best with plain tags, as sparse ones cut the rows into "
               "pairs. At their best they ask a view or table for its tags, and otherwise each "
               "entity. EnTT keeps its pools at hand in both cases.",
     .trials = {
        {"everyday, 1 thread", {SCENE(WORK_STATUS, ROWS, 1)}, .plan = {PLAN(1, 5, 4, 4)}},
        {"everyday, 2 threads", {SCENE(WORK_STATUS, ROWS, 2)}, .plan = {PLAN(1, 5, 4, 4)}},
        {"best, 1 thread", {SCENE(WORK_STATUS, ROWS, 1), BEST(TABLES)}, .plan = {PLAN(2, 5, 4, 4)},
         .targets = {{SIDE_FLECS, 0.35}}},
        {"best, 2 threads", {SCENE(WORK_STATUS, ROWS, 2), BEST(TABLES)}, .plan = {PLAN(2, 5, 4, 4)},
         .targets = {{SIDE_FLECS, 0.35}}}}},

    {"bullets", "A frame that moves 200,000 bullets; then a pass destroys 5% of them and spawns "
                "one for each. flecs runs that pass on one thread, as it must to make entities. "
                "EnTT has an owning group.", .trials = {
        {"1 thread", {SCENE(WORK_BULLETS, 200000, 1)}, .plan = {PLAN(2, 5, 4, 4)},
         .targets = {{SIDE_FLECS, 0.3}}},
        {"2 threads", {SCENE(WORK_BULLETS, 200000, 2)}, .plan = {PLAN(2, 5, 4, 4)},
         .targets = {{SIDE_FLECS, 0.2}}}}},

    {"rare", "A frame that moves the 100 holders of a sparse type among 1M entities. flecs is at "
             "its best with a table for them, and EnTT with an owning group.", .trials = {
        {"best, 1 thread", {SCENE(WORK_RARE, MILLION, 1), BEST(TABLES)},
         .plan = {PLAN(1, 9, 4, 20)}, .targets = {{SIDE_OWN, 0.01}}, .own_name = "full pass",
         .own = {SCENE(WORK_MOVE, MILLION, 1)}}}},

    {"relations", "100,000 units in 1,000 squads. 1% change squad, and then the Health of each "
                  "squad's members is read. Freyr has an index, with fr_query_each_of or at its "
                  "best fr_entity_get_many. flecs has an exclusive pair, with a query variable or "
                  "at its best ecs_each_pair. EnTT has no relationships. Flat arrays rebuild their "
                  "lists by counting.", .trials = {
        {"everyday, 1 thread", {SCENE(WORK_RELATIONS, ROWS, 1)}, .plan = {PLAN(2, 5, 6, 6)}},
        {"best, 1 thread", {SCENE(WORK_RELATIONS, ROWS, 1), BEST(TABLES)},
         .plan = {PLAN(3, 5, 6, 6)}, .targets = {{SIDE_FLECS, 0.7}}}}},

    {"sorted", "20,000 sprites on 1,000 lines move by up to a line, and are drawn in order of y. "
               "Freyr has an index, as for relations. flecs has order_by, at its best with an "
               "inlined comparison. EnTT sorts an owning group, or at its best a set by radix. "
               "Flat arrays sort by insertion.", .trials = {
        {"everyday, 1 thread", {SCENE(WORK_SORTED, 20000, 1)}, .plan = {PLAN(2, 5, 4, 4)},
         .targets = {{SIDE_FLECS, 0.5}, {SIDE_ENTT, 0.5}}},
        {"best, 1 thread", {SCENE(WORK_SORTED, 20000, 1), BEST(TABLES)},
         .plan = {PLAN(2, 5, 4, 4)}, .targets = {{SIDE_FLECS, 0.5}, {SIDE_ENTT, 0.5}}}}},

    {"scene", "Loads 100,000 entities with four components, 13 floats in all, into a new world, "
              "from the JSON that each library's own writer made of them; time per entity. Flat "
              "arrays only fill in the values.", .trials = {
        {"100k without names", {SCENE(WORK_SCENE, 100000, 1)}, METHOD_ONCE, {PLAN(1, 5, 0, 1)},
         .per_entity = 1, .targets = {{SIDE_FLECS, 0.5}}},
        {"100k with names", {SCENE(WORK_SCENE, 100000, 1), .named = true}, METHOD_ONCE,
         {PLAN(1, 5, 0, 1)}, .per_entity = 1, .targets = {{SIDE_FLECS, 0.5}}}}},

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

    {"replay", "A restore, then 8 ticks with a take each, beside the same ticks in a registry that "
               "has no snapshots. 4,000 ships have four parts each, all with 4x4 matrices. Every "
               "tick of the simulation pipeline steers and moves all ships, hits 5%, replaces 0.5% "
               "by way of a removal log, and propagates. Position, Health and the local matrix "
               "are tracked.",
     .custom = measure_replay},

    {"scaling", "What more cores would not speed up: Freyr alone, without targets. The frames are "
                "the seven kernels on 2 threads, back to back or, if rested, after a sleep of 5 "
                "ms, so that the driver has to wake the worker. Their serial time is all before "
                "the driver's first view and after anyone's last; its share is of the same frame "
                "on 1 thread. A view, range or task costs that much time over all threads, beside "
                "its work. Applying is the sync point after an async pass over 102,400 entities.",
     .custom = measure_scaling},

    {"growth", "Freyr alone, with some number of a thing and with ten times as many. The figure is "
               "the larger world's, and the least of its samples. A small job may take twice as "
               "long there, and ten times the job 30 times as long, or 50 if it only walks memory, "
               "as it falls out of a cache. Memory may be 17 times as much, or 1.5 times where the "
               "things are small beside the world. The first five rows are single cases with "
               "limits of their own. The larger worlds have 200,000 nodes in trees of ten; 100,000 "
               "children; 200,000 in regions of 100, and a part of 20,000; "
               "a depth of 20,000; 1M living or dead entities; 20,000 archetypes (4,000 "
               "with a query after each, 10,000 empty); a ring of 60 snapshots of 1M dead "
               "entities; 50 levels of 20,000 retaken into one snapshot; 50 tracked or sparse "
               "types among 200,000 entities, or 2,000 sparse types among 20,000; 1M sparse "
               "holders or values, or 20,000 among 1M; 100,000 frames gone by; 10,000 systems, "
               "observers or listeners; and 5,000 types, queries, resources or logs.",
     .custom = measure_growth},

    {0}};
/* clang-format on */
