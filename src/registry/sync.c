#include "registry/sync.h"

#include "runtime/event/delivery.h"
#include "runtime/system/lifetime.h"
#include "runtime/system/services.h"
#include "stores/hierarchy/orphans.h"

#define MOST_CYCLES 64

/* Whether a cycle has left work for another, destroys aside. */
static bool has_more(const fr_registry *registry) {
    return fr_passes_unfinished(&registry->passes) ||
           fr_journal_filled(&registry->recorder.changes) ||
           fr_journal_filled(&registry->events.posts);
}

static void check_before_changes(const fr_registry *registry) {
    if (FR_UNLIKELY(registry->checker != NULL)) {
        fr_checker_before_changes(registry->checker, fr_scope_of(&registry->env),
                                  (fr_arguments){0});
    }
}

static void apply_changes(fr_registry *registry) {
    fr_passes_finish(&registry->passes);
    if (fr_journal_filled(&registry->recorder.changes)) {
        check_before_changes(registry);
        fr_recorder_apply_changes(&registry->recorder);
    }
}

static void apply_destroys(fr_registry *registry) {
    if (fr_journal_filled(&registry->recorder.destroys) || registry->hierarchy.any_orphans) {
        check_before_changes(registry);
    }
    fr_orphans_destroy(&registry->hierarchy);
    fr_recorder_apply_destroys(&registry->recorder);
}

/* Observers of the destroys may record more, which takes further cycles. */
static bool run_cycles(fr_registry *registry, fr_entries *posts) {
    for (int cycle = 0; cycle < MOST_CYCLES; cycle++) {
        apply_changes(registry);
        fr_events_deliver(&registry->events, posts, &registry->world.failure);
        if (!has_more(registry)) {
            apply_destroys(registry);
            if (!has_more(registry) && !fr_journal_filled(&registry->recorder.destroys)) {
                return true;
            }
        }
    }
    apply_changes(registry);
    apply_destroys(registry);
    return false;
}

static FR_NOINLINE void drain(fr_registry *registry, fr_entries *posts) {
    fr_scope outer;
    fr_scope *scope = fr_scope_enter(&registry->env, &outer, FR_IN_SYNC);
    scope->caller = (fr_caller){0};
    if (!run_cycles(registry, posts)) {
        fr_world_report(
            &registry->world, "sync point",
            fr_raise(FR_ERROR_LIMIT,
                     "listeners or observers were still posting or recording after %d cycles; "
                     "the rest waits for the next sync point: break the loop",
                     MOST_CYCLES));
        fr_take_step(&registry->env); /* later posts from outside follow those that are left */
    }
    fr_forget_destroyed(&registry->hierarchy);
    fr_scope_leave(scope, &outer);
}

void fr_sync(fr_registry *registry) {
    if (FR_UNLIKELY(fr_is_interrupted(&registry->env))) {
        fr_passes_finish(&registry->passes);
        return;
    }
    fr_trace_begin(&registry->env.tracer, FR_ZONE_SYNC, "sync point");
    fr_entries posts = {0};
    atomic_store_explicit(&registry->world.posted, false, memory_order_relaxed);
    fr_events_take_inbox(&registry->events, &posts);
    fr_passes_finish(&registry->passes);
    registry->world.backlog = 0;
    registry->world.pointer_epoch++;
    if (FR_UNLIKELY(registry->indexes.any_released)) {
        fr_indexes_remove_released(&registry->indexes);
    }
    if (posts.first != NULL || has_more(registry) ||
        fr_journal_filled(&registry->recorder.destroys)) {
        drain(registry, &posts);
        registry->world.pointer_epoch++;
        registry->world.backlog = 0;
        fr_recorder_update_backlog(&registry->recorder);
    }
    atomic_store_explicit(&registry->world.passes_posted, false, memory_order_relaxed);
    fr_free_ended_closures(registry);
    fr_trace_end(&registry->env.tracer);
}

fr_result fr_take_failure(fr_registry *registry, const fr_scope *scope, fr_failure *failure) {
    const fr_result result = fr_failure_take(failure);
    if (result != FR_OK && (scope->where & FR_IN_FRAME) != 0) {
        fr_failure_note(&registry->frame_failure, &registry->env, failure->order);
    }
    return result;
}

void fr_save_error(fr_registry *registry, fr_failure *saved) {
    saved->result = FR_OK;
    fr_failure_note(saved, &registry->env, (fr_order){0});
}

/* The sync points see to it that no pass or spawn still holds its functions or its state. */
void fr_destroy_retired(fr_registry *registry, const fr_scope *scope) {
    if ((scope->where & ~(uint32_t)FR_CHECKED) != 0 || registry->systems.last_retired == NULL) {
        return;
    }
    fr_failure saved;
    fr_save_error(registry, &saved);
    for (fr_service *service; (service = fr_systems_take_retired(&registry->systems)) != NULL;) {
        fr_sync_if_due(registry);
        fr_systems_destruct(&registry->systems, service);
        fr_sync_if_due(registry);
        fr_closures_end_owned(&registry->closures, &registry->env, &service->closures);
        fr_free_ended_closures(registry);
        fr_service_delete(&registry->systems, service);
    }
    atomic_store(&registry->events.has_simulation, registry->systems.simulations > 0);
    fr_failure_take(&saved);
}
