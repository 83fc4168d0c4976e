/* The public calls for snapshots, the world hash and the comparison. */
#include "persist/compare/compare.h"
#include "persist/compare/hash.h"
#include "persist/snapshot/snapshot.h"
#include "registry/call.h"
#include "registry/replica.h"

/* It needs no sync point, but it runs `save` hooks. */
#define HASHING_CALL (FR_DRIVER_CALL | FR_OWN_SCOPE)

fr_snapshot *fr_snapshot_create(fr_registry *registry, const fr_snapshot_desc *desc) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_ANY_CALL, __func__)) {
        return NULL;
    }
    fr_snapshot *snapshot = fr_snapshot_new(&registry->env, desc != NULL && desc->without_time);
    fr_call_end(&call, snapshot != NULL ? FR_OK : fr_no_memory());
    return snapshot;
}

size_t fr_snapshot_size(const fr_snapshot *snapshot) {
    return snapshot != NULL ? atomic_load(&snapshot->memory.used) : 0;
}

/* A hook that runs for one registry may drive another, and so reach the snapshot again. */
static fr_result check_unused(const fr_snapshot *snapshot) {
    if (snapshot == NULL) {
        return fr_null_argument("snapshot");
    }
    return snapshot->in_use
               ? fr_raise(FR_ERROR_STATE, "the snapshot is in the middle of another take, restore "
                                          "or hash; use it after that returns")
               : FR_OK;
}

static fr_result use_snapshot(fr_registry *registry, fr_snapshot *snapshot, bool taking) {
    const fr_result checked = check_unused(snapshot);
    if (checked != FR_OK) {
        return checked;
    }
    snapshot->in_use = true;
    const fr_result result = taking ? fr_snapshot_read_world(snapshot, &registry->world)
                                    : fr_snapshot_write_world(snapshot, &registry->world);
    snapshot->in_use = false;
    return result;
}

fr_result fr_snapshot_take(fr_registry *registry, fr_snapshot *snapshot) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    return fr_call_end(&call, use_snapshot(registry, snapshot, true));
}

fr_result fr_snapshot_restore(fr_registry *registry, fr_snapshot *snapshot) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    fr_call_before_changes(&call, (fr_arguments){0});
    return fr_call_end(&call, use_snapshot(registry, snapshot, false));
}

static fr_result end_hash(fr_call *call, fr_result result) {
    if (fr_call_is_checked(call) && result == FR_OK) {
        fr_checker_after_hash(call->registry->checker);
    }
    return fr_call_end(call, result);
}

fr_result fr_world_hash(fr_registry *registry, uint64_t *hash) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    uint64_t unwanted = 0;
    fr_hash_result out = {0};
    out.hash = hash != NULL ? hash : &unwanted;
    return end_hash(&call, fr_hash_world(&registry->world, out));
}

static fr_result hash_by_restoring(fr_registry *registry, fr_snapshot *snapshot,
                                   fr_hash_result out) {
    fr_replica replica;
    fr_hash_parts parts = {0};
    fr_result result = fr_replica_open(&replica, registry, snapshot);
    if (result == FR_OK) {
        result = fr_hash_world(&replica.registry->world,
                               (fr_hash_result){out.hash, out.parts != NULL ? &parts : NULL});
        if (result == FR_OK && out.parts != NULL) {
            result =
                FR_EXTEND(&registry->env.memory, out.parts, parts.count) ? FR_OK : fr_no_memory();
            for (size_t i = 0; result == FR_OK && i < parts.count; i++) {
                out.parts->items[i] = parts.items[i];
            }
        }
        FR_RELEASE_ARRAY(&replica.registry->env.memory, &parts);
    }
    fr_replica_close(&replica);
    return result;
}

static fr_result hash_snapshot(fr_registry *registry, fr_snapshot *snapshot, fr_hash_result out) {
    fr_result result = check_unused(snapshot);
    if (result != FR_OK) {
        return result;
    }
    if (snapshot->origin == 0) {
        return fr_raise(FR_ERROR_STATE, "the snapshot is empty; call fr_snapshot_take first");
    }
    snapshot->in_use = true;
    result = fr_can_hash_images(&registry->world)
                 ? fr_hash_image(&registry->world, &snapshot->image, out)
                 : hash_by_restoring(registry, snapshot, out);
    snapshot->in_use = false;
    return result;
}

fr_result fr_snapshot_hash(fr_registry *registry, fr_snapshot *snapshot, uint64_t *hash) {
    fr_call call;
    if (!fr_call_begin(&call, registry, HASHING_CALL, __func__)) {
        return fr_last_error();
    }
    uint64_t unwanted = 0;
    fr_hash_result out = {0};
    out.hash = hash != NULL ? hash : &unwanted;
    return end_hash(&call, hash_snapshot(registry, snapshot, out));
}

fr_result fr_world_hash_parts(fr_registry *registry, fr_snapshot *snapshot, fr_hash_part *parts,
                              size_t capacity, size_t *count) {
    fr_call call;
    if (!fr_call_begin(&call, registry, snapshot != NULL ? HASHING_CALL : FR_SYNCED_CALL,
                       __func__)) {
        return fr_last_error();
    }
    if (parts == NULL && capacity > 0) {
        return fr_call_end(&call, fr_null_argument("parts"));
    }
    fr_hash_parts all = {0};
    const fr_hash_result out = {.parts = &all};
    const fr_result result = snapshot != NULL ? hash_snapshot(registry, snapshot, out)
                                              : fr_hash_world(&registry->world, out);
    for (size_t i = 0; result == FR_OK && i < fr_min(capacity, all.count); i++) {
        parts[i] = all.items[i];
    }
    if (result == FR_OK && count != NULL) {
        *count = all.count;
    }
    FR_RELEASE_ARRAY(&registry->env.memory, &all);
    return end_hash(&call, result);
}

/* A failure is reported once: to the second registry if it refuses the call, else to the first. */
fr_result fr_world_compare(fr_registry *first, fr_registry *second, fr_difference *difference) {
    fr_call calls[2];
    if (!fr_call_begin(&calls[0], first, FR_SYNCED_CALL, __func__)) {
        return fr_last_error();
    }
    fr_difference found = {0};
    fr_result result = second != NULL ? FR_OK : fr_null_argument("second");
    if (second != NULL && second != first) {
        if (!fr_call_begin(&calls[1], second, FR_SYNCED_CALL, __func__)) {
            const fr_result refusal = fr_last_error();
            fr_call_end(&calls[0], FR_OK);
            return refusal;
        }
        result = fr_compare_worlds(&first->world, &second->world, "world", &found);
        fr_call_end(&calls[1], FR_OK);
    }
    if (result == FR_OK && difference != NULL) {
        *difference = found;
    }
    return end_hash(&calls[0], result);
}
