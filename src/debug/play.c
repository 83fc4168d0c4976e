#include "debug/play.h"

#include "persist/snapshot/snapshot.h"
#include "registry/sync.h"

static fr_player *player_of(fr_step_listener *listener) {
    return (fr_player *)(void *)((char *)listener - offsetof(fr_player, listener));
}

bool fr_player_is_done(const fr_player *player) {
    return player->desync.found || player->failure.result != FR_OK;
}

static void keep_failure(fr_player *player, fr_result raised) {
    if (raised != FR_OK && player->failure.result == FR_OK) {
        fr_save_error(player->registry, &player->failure);
    }
}

/* ---- Whose spawn made an entity ---- */

/* It lies in the journal, as the command does, so both may outlast the player. */
typedef struct traced_init {
    fr_view_fn init;
    void *context;
    size_t step;
} traced_init;

static void run_init(const fr_view *view, void *context) {
    const traced_init *traced = context;
    fr_registry *registry = view->registry;
    if (registry->step_listener != NULL) {
        fr_player *player = player_of(registry->step_listener);
        fr_spawned_list *spawned = &player->spawned;
        const bool fits = FR_RESERVE(&registry->env.memory, spawned, spawned->count + view->count);
        for (uint32_t i = 0; fits && i < view->count; i++) {
            spawned->items[spawned->count++] = (fr_spawned){view->entities[i], traced->step};
        }
        keep_failure(player, fits ? FR_OK : fr_no_memory());
    }
    traced->init(view, traced->context);
}

static void trace_init(void *context, fr_link *entry, fr_order order) {
    (void)order;
    fr_player *player = context;
    const fr_command *command = (const fr_command *)entry;
    fr_spawn *spawn =
        command->type->values == FR_VALUES_COPIED ? &fr_extra_of(command)->spawn : NULL;
    if (spawn == NULL || spawn->init == NULL || spawn->init == run_init) {
        return;
    }
    const fr_journal *journal = &player->registry->recorder.changes;
    traced_init *traced = fr_arena_take(&journal->lanes[0].arena, journal->blocks, sizeof *traced,
                                        _Alignof(traced_init));
    if (traced == NULL) {
        keep_failure(player, fr_no_memory());
        return;
    }
    *traced = (traced_init){spawn->init, spawn->context, player->ended};
    spawn->init = run_init;
    spawn->context = traced;
}

/* ---- Whose callbacks a sync point called ---- */

static void note_callback(fr_registry *registry, uint64_t owner, fr_type event) {
    fr_player *player = player_of(registry->step_listener);
    fr_callbacks *all = &player->step.callbacks;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].owner == owner && all->items[i].event == event) {
            return;
        }
    }
    if (FR_RESERVE(&registry->env.memory, all, all->count + 1)) {
        all->items[all->count++] = (fr_callback){owner, event};
    } else {
        keep_failure(player, fr_no_memory());
    }
}

/* ---- Steps ---- */

static fr_result keep_step(fr_player *player, fr_step *step) {
    const uint64_t *before = step != player->kept.items ? &step[-1].hash : NULL;
    const fr_result result = fr_step_read_world(step, &player->registry->world, before, true);
    player->kept_bytes += fr_step_bytes(step);
    return result;
}

/* A difference that is gone by the end of the tick is none: it was in scratch values. */
static fr_result check_step(fr_player *player, fr_step *step) {
    const fr_step *twin = &player->kept.items[player->next_kept + player->ended];
    if (twin->kind != step->kind || twin->phase != step->phase ||
        twin->system.value != step->system.value) {
        fr_blame_schedule(twin, step, &player->desync);
        return FR_OK;
    }
    fr_journal_each(&player->registry->recorder.changes, trace_init, player);
    const fr_result result = fr_step_read_world(step, &player->registry->world, &twin->hash,
                                                player->suspect == SIZE_MAX);
    player->suspect = step->hash != twin->hash ? fr_min(player->suspect, player->ended) : SIZE_MAX;
    return result;
}

static fr_result end_step(fr_player *player) {
    fr_registry *registry = player->registry;
    fr_passes_finish(&registry->passes);
    const fr_entity made = atomic_load(&registry->recorder.made_async);
    if (made != FR_NO_ENTITY) {
        fr_blame_async_create(&player->step, made, registry->recorder.made_async_in,
                              &player->desync);
        return FR_OK;
    }
    fr_steps *steps = player->checks ? &player->steps : &player->kept;
    if (!FR_RESERVE(&registry->env.memory, steps, steps->count + 1)) {
        return fr_no_memory();
    }
    fr_step *step = &steps->items[steps->count++];
    *step = player->step;
    player->step.callbacks = (fr_callbacks){0};
    step->synced = registry->events.sync_points != player->sync_points;
    fr_result result = fr_notes_take(&step->notes, registry, player->first_order);
    if (result == FR_OK) {
        result = player->checks ? check_step(player, step) : keep_step(player, step);
    }
    player->ended++;
    return result;
}

/* What it records gets a place in the order that no earlier step shares. */
static void begin_step(fr_player *player, fr_step step) {
    FR_RELEASE_ARRAY(&player->registry->env.memory, &player->step.callbacks);
    player->step = step;
    player->first_order = fr_take_step(&player->registry->env);
    player->sync_points = player->registry->events.sync_points;
}

static void before_step(fr_step_listener *listener, const fr_service *system, size_t phase) {
    fr_player *player = player_of(listener);
    if (fr_player_is_done(player)) {
        return;
    }
    keep_failure(player, end_step(player));
    begin_step(player, system != NULL ? (fr_step){FR_STEP_SYSTEM, system->id, phase,
                                                  .enabled = system->enabled}
                                      : (fr_step){FR_STEP_SYNC, .phase = phase});
}

/* ---- Ticks ---- */

/* In a scope, so that it cannot run a frame or destroy the registry. */
static void give_input(const fr_player *player, uint32_t tick) {
    fr_registry *registry = player->registry;
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(&registry->env, &outer, FR_IN_CALLBACK);
    player->desc.before_tick(registry, tick, player->desc.context);
    fr_after_callback_into(scope, &registry->world.failure);
    fr_scope_leave(scope, &outer);
}

static fr_result blame_suspect(fr_player *player) {
    const fr_step *first = &player->kept.items[player->next_kept];
    const fr_step *taken = first + player->suspect;
    while (taken->snapshot == NULL) {
        taken--;
    }
    const fr_evidence evidence = {{first, player->steps.items},
                                  player->suspect,
                                  {taken->snapshot, player->steps.items[player->suspect].snapshot},
                                  &player->spawned,
                                  player->simulation};
    return fr_blame_difference(player->registry, &evidence, &player->desync);
}

fr_result fr_player_tick(fr_player *player, uint32_t tick, bool checks) {
    fr_registry *registry = player->registry;
    player->listener.before_step = before_step;
    player->desync.tick = tick;
    player->checks = checks;
    player->ended = 0;
    player->suspect = SIZE_MAX;
    const size_t thrown_before = registry->thrown.count;
    atomic_store(&registry->recorder.made_async, FR_NO_ENTITY);
    atomic_store(&registry->env.lacked_memory, false);
    begin_step(player, (fr_step){FR_STEP_INPUT, .enabled = player->desc.before_tick != NULL});
    if (player->desc.before_tick != NULL) {
        give_input(player, tick);
    }
    registry->step_listener = &player->listener;
    registry->env.on_sync_callback = note_callback;
    const fr_result result = fr_pipeline_run(registry, player->desc.pipeline, player->desc.dt);
    registry->env.on_sync_callback = NULL;
    registry->step_listener = NULL;
    if (result == FR_OK && fr_thrown_is_pending(&registry->thrown, thrown_before)) {
        keep_failure(player,
                     fr_raise(FR_ERROR_USER, "a callback threw an exception in tick %u", tick));
    }
    /* The other play had that memory, so a difference would be no fault of the game's. */
    if (result == FR_OK && atomic_load(&registry->env.lacked_memory)) {
        keep_failure(player,
                     fr_raise(FR_ERROR_MEMORY,
                              "a call ran out of memory in tick %u; lower max_bytes", tick));
    }
    if (result == FR_OK && !fr_player_is_done(player)) {
        keep_failure(player, end_step(player));
    }
    if (result == FR_OK && !fr_player_is_done(player) && player->suspect != SIZE_MAX) {
        keep_failure(player, blame_suspect(player));
    }
    player->next_kept += checks ? player->ended : 0;
    fr_steps_clear(&player->steps, &registry->env.memory);
    player->spawned.count = 0;
    FR_RELEASE_ARRAY(&registry->env.memory, &player->step.callbacks);
    return result;
}

/* ---- Rolling back ---- */

fr_result fr_player_mark(fr_player *player, fr_snapshot *snapshot) {
    fr_snapshot_forget_baseline(snapshot);
    const fr_result result = fr_snapshot_take(player->registry, snapshot);
    if (result == FR_OK) {
        fr_step now = {0};
        keep_failure(player, fr_step_read_world(&now, &player->registry->world, NULL, false));
        player->marked_hash = now.hash;
    }
    return result;
}

/* A restore passes over what nobody marked as written. If one of every value does better, the game
 * wrote without marking. */
static fr_result blame_restore(fr_player *player, fr_snapshot *snapshot, const fr_step *restored) {
    fr_registry *registry = player->registry;
    fr_snapshot_forget_baseline(snapshot);
    const fr_result result = fr_snapshot_restore(registry, snapshot);
    fr_step whole = {0};
    if (result == FR_OK) {
        keep_failure(player, fr_step_read_world(&whole, &registry->world, &restored->hash, true));
    }
    if (whole.snapshot != NULL && !fr_player_is_done(player)) {
        fr_snapshot *const both[] = {whole.snapshot, restored->snapshot};
        keep_failure(player, fr_blame_restore(registry, both, &player->desync));
    }
    fr_snapshot_destroy(whole.snapshot);
    return result;
}

fr_result fr_player_rewind(fr_player *player, fr_snapshot *snapshot, uint32_t tick) {
    fr_result result = fr_snapshot_restore(player->registry, snapshot);
    fr_step now = {0};
    player->desync.tick = tick;
    player->next_kept = 0;
    if (result == FR_OK) {
        keep_failure(
            player, fr_step_read_world(&now, &player->registry->world, &player->marked_hash, true));
    }
    if (now.snapshot != NULL && !fr_player_is_done(player)) {
        result = blame_restore(player, snapshot, &now);
    }
    fr_snapshot_destroy(now.snapshot);
    return result;
}

void fr_player_forget(fr_player *player) {
    fr_memory *memory = &player->registry->env.memory;
    fr_steps_clear(&player->kept, memory);
    FR_RELEASE_ARRAY(memory, &player->kept);
    FR_RELEASE_ARRAY(memory, &player->steps);
    FR_RELEASE_ARRAY(memory, &player->spawned);
    player->kept_bytes = 0;
}
