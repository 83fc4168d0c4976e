#include "persist/snapshot/snapshot.h"

#include "persist/snapshot/packing.h"
#include "persist/snapshot/restore.h"
#include "persist/snapshot/take.h"
#include "world/storage/stamps.h"

/* Once other snapshots have taken this much, as in a ring, one has left the caches. */
#define CACHED_BYTES ((uint64_t)(FR_STRESS ? 0 : 8) << 20)

fr_snapshot *fr_snapshot_new(const fr_env *env, bool without_time) {
    fr_memory memory = {.allocator = env->memory.allocator};
    fr_snapshot *snapshot = FR_NEW(&memory, fr_snapshot);
    if (snapshot != NULL) {
        snapshot->memory = memory;
        snapshot->image.memory = &snapshot->memory;
        snapshot->without_time = without_time;
    }
    return snapshot;
}

static void release_contents(fr_snapshot *snapshot) {
    fr_thread_transfers++;
    fr_image_release(&snapshot->image, NULL);
    fr_thread_transfers--;
    fr_room_release(&snapshot->room, &snapshot->memory);
    FR_RELEASE_ARRAY(&snapshot->memory, &snapshot->next_tables);
    snapshot->image = (fr_image){.memory = &snapshot->memory};
    snapshot->room = (fr_room){0};
}

void fr_snapshot_destroy(fr_snapshot *snapshot) {
    if (snapshot == NULL) {
        return;
    }
    snapshot->in_use = true;
    if (!snapshot->half_taken) {
        release_contents(snapshot);
    }
    fr_release(&snapshot->memory, snapshot, sizeof *snapshot);
}

static fr_baseline baseline_now(const fr_world *world) {
    fr_stamps_start(world->components);
    return (fr_baseline){
        .registry = world->components->identity,
        .tick = fr_clock_advance(world->components),
        .entities_version = world->entities->version,
        .components_version = world->components->version,
        .bytes_taken = world->bytes_taken,
    };
}

static fr_transfer transfer_between(fr_snapshot *snapshot, fr_world *world, bool taking,
                                    fr_cold_copier *copier) {
    const fr_baseline *baseline = &snapshot->baseline;
    const bool same_origin = snapshot->origin == world->components->identity;
    /* Another registry's entities are new creations each time, which other snapshots must see. */
    const bool related = baseline->registry == world->components->identity &&
                         (same_origin || !world->creations.tracked);
    const bool cold = related && world->bytes_taken - baseline->bytes_taken > CACHED_BYTES;
    if (cold) {
        fr_cold_copier_begin(copier, taking);
    }
    return (fr_transfer){
        .world = world,
        .image = &snapshot->image,
        .taking = taking,
        .since = related ? baseline->tick : 0,
        .structure = !related || baseline->entities_version != world->entities->version ||
                     baseline->components_version != world->components->version,
        .same_origin = same_origin,
        .without_time = snapshot->without_time,
        .room = &snapshot->room,
        .cold = cold ? copier : NULL,
    };
}

fr_result fr_snapshot_read_world(fr_snapshot *snapshot, fr_world *world) {
    fr_cold_copier copier;
    const fr_transfer how = transfer_between(snapshot, world, true, &copier);
    const size_t bytes = atomic_load(&snapshot->memory.used);
    snapshot->half_taken = true;
    fr_thread_transfers++;
    const fr_result result = fr_take(&how, &snapshot->next_tables);
    fr_thread_transfers--;
    if (result == FR_OK) {
        snapshot->origin = world->components->identity;
        world->bytes_taken += bytes;
        snapshot->baseline = baseline_now(world);
    } else if (snapshot->origin == 0) {
        release_contents(snapshot);
    } else if (atomic_load(&snapshot->memory.used) > bytes + FR_KEPT_AFTER_FAILURE) {
        fr_room_give_back(&snapshot->room, &snapshot->image);
        fr_room_pack(&snapshot->room, &snapshot->image);
    }
    snapshot->half_taken = false;
    return result;
}

fr_result fr_snapshot_write_world(fr_snapshot *snapshot, fr_world *world) {
    if (snapshot->origin == 0) {
        return fr_raise(FR_ERROR_STATE, "the snapshot is empty; call fr_snapshot_take first");
    }
    fr_cold_copier copier;
    const fr_transfer how = transfer_between(snapshot, world, false, &copier);
    const size_t bytes = fr_world_bytes(world);
    const uint32_t adoptions = world->components->adoptions;
    const fr_result result = fr_restore(&how);
    if (result == FR_OK) {
        snapshot->baseline = baseline_now(world);
    } else {
        fr_world_disown_since(world, adoptions);
        fr_world_give_back(world, bytes);
    }
    return result;
}
