/* The verifier's public call: which ticks are played, and how often. */
#include <float.h>

#include "base/text.h"
#include "debug/play.h"
#include "persist/snapshot/snapshot.h"
#include "registry/call.h"
#include "registry/sync.h"
#include "runtime/system/pipeline.h"

#define DEFAULT_TICKS 60U
#define DEFAULT_MAX_BYTES ((size_t)256 << 20)

static fr_result read_desc(fr_player *player, const fr_verify_desc *desc) {
    if (desc == NULL) {
        return fr_null_argument("desc");
    }
    const fr_pipeline *pipeline =
        fr_pipelines_find(&player->registry->systems, desc->pipeline, NULL);
    if (pipeline == NULL) {
        return fr_pipeline_absent(desc->pipeline);
    }
    if (!(desc->dt >= 0 && desc->dt <= FLT_MAX)) {
        return fr_raise(FR_ERROR_ARGUMENT, "dt is %s; give a tick's seconds, or 0 for the default",
                        fr_text_of_real(desc->dt, true).chars);
    }
    const float interval = pipeline->rate > 0 ? (float)fr_pipeline_interval(pipeline) : 1.0F / 60;
    player->simulation = pipeline->simulation;
    player->desc = *desc;
    player->desc.ticks = desc->ticks != 0 ? desc->ticks : DEFAULT_TICKS;
    player->desc.dt = desc->dt > 0 ? desc->dt : interval;
    player->desc.max_bytes = desc->max_bytes != 0 ? desc->max_bytes : DEFAULT_MAX_BYTES;
    return FR_OK;
}

/* The rest gives failures that were reported where they happened. */

static fr_result replay(fr_player *player, fr_snapshot *from, uint32_t begin, uint32_t end) {
    fr_result result = fr_player_is_done(player) ? FR_OK : fr_player_rewind(player, from, begin);
    for (uint32_t tick = begin; result == FR_OK && tick < end && !fr_player_is_done(player);
         tick++) {
        result = fr_player_tick(player, tick, true);
    }
    return result;
}

/* Verifies as many ticks from `*tick` on as there is room for. A counter of calls that acts on
 * every tenth would pass one replay of sixty ticks, so a second follows, one call out of step. */
static fr_result verify_some(fr_player *player, fr_snapshot *from, uint32_t *tick) {
    const uint32_t begin = *tick;
    fr_result result = FR_OK;
    do {
        result = fr_player_tick(player, (*tick)++, false);
    } while (result == FR_OK && *tick < player->desc.ticks && !fr_player_is_done(player) &&
             player->kept_bytes < player->desc.max_bytes);
    result = result != FR_OK ? result : replay(player, from, begin, *tick);
    result = result != FR_OK ? result : replay(player, from, begin, begin + 1);
    return result != FR_OK ? result : replay(player, from, begin, *tick);
}

/* `later` is for the ticks that did not fit. */
static fr_result verify_all(fr_player *player, fr_snapshot *start, fr_snapshot *later) {
    uint32_t tick = 0;
    fr_result result = verify_some(player, start, &tick);
    while (result == FR_OK && tick < player->desc.ticks && !fr_player_is_done(player)) {
        fr_player_forget(player);
        result = fr_player_mark(player, later);
        result = result != FR_OK ? result : verify_some(player, later, &tick);
    }
    return result;
}

/* A failure to put the world back matters more than any other, as the game has no copy of it. */
static fr_result verify_and_restore(fr_player *player, fr_snapshot *start, fr_snapshot *later) {
    fr_registry *registry = player->registry;
    fr_failure failure = {0};
    if (verify_all(player, start, later) != FR_OK) {
        fr_save_error(registry, &failure);
    }
    fr_player_forget(player);
    fr_snapshot_forget_baseline(start);
    fr_result restored = fr_snapshot_restore(registry, start);
    if (restored == FR_ERROR_MEMORY) {
        fr_save_error(registry, &failure);
        fr_registry_trim(registry);
        restored = fr_snapshot_restore(registry, start);
    }
    if (restored == FR_OK) {
        return fr_failure_take(&failure);
    }
    return fr_report(&registry->env, "fr_pipeline_verify",
                     fr_raise(restored,
                              "the world could not be put back, and is some ticks ahead: %s",
                              fr_last_error_message()));
}

fr_result fr_pipeline_verify(fr_registry *registry, const fr_verify_desc *desc, fr_desync *desync) {
    fr_call call;
    if (!fr_call_begin(&call, registry, FR_OUTERMOST_CALL | FR_IDLE_CALL, __func__)) {
        return fr_last_error();
    }
    fr_player player = {.registry = registry};
    const fr_result raised = read_desc(&player, desc);
    if (raised != FR_OK) {
        return fr_call_end(&call, raised);
    }
    const size_t thrown_before = registry->thrown.count;
    /* What the systems' `init`s make is part of the world to start from. */
    fr_result result = fr_registry_build(registry);
    fr_snapshot *start = result == FR_OK ? fr_snapshot_create(registry, NULL) : NULL;
    fr_snapshot *later = start != NULL ? fr_snapshot_create(registry, NULL) : NULL;
    result = later != NULL ? fr_player_mark(&player, start) : fr_last_error();
    if (later != NULL && result == FR_OK) {
        result = verify_and_restore(&player, start, later);
    }
    fr_snapshot_destroy(later);
    fr_snapshot_destroy(start);
    /* A pass's exception belongs to a tick that has been undone, not to the next update. */
    fr_thrown_hand_over(&registry->thrown, thrown_before, &registry->thrown, call.scope);
    if (result == FR_OK && player.failure.result == FR_OK && desync != NULL) {
        *desync = player.desync.found ? player.desync : (fr_desync){0};
    }
    if (fr_call_is_checked(&call)) {
        fr_checker_after_hash(registry->checker);
    }
    call.failure = result;
    return fr_call_end(&call, result == FR_OK ? fr_failure_take(&player.failure) : FR_OK);
}
