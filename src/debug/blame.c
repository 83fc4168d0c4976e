#include "debug/blame.h"

#include "persist/compare/compare.h"
#include "registry/replica.h"
#include "world/field/print.h"

/* What of a step is at fault. */
typedef struct verdict {
    const fr_step *step;
    const char *part;
    fr_system_id owner; /* of the callback at fault in a sync point, if that is certain */
    bool or_an_init;
} verdict;

static void add_step(fr_text *text, const fr_step *step) {
    static const char *const phases[] = {"pre_update", "update", "post_update"};
    if (step->kind == FR_STEP_SYSTEM) {
        fr_text_add(text, "the %s of system \"%s\"", phases[step->phase],
                    fr_system_name(step->system));
    } else if (step->kind == FR_STEP_SYNC) {
        fr_text_add(text, "the sync point after %s", phases[step->phase]);
    } else {
        fr_text_add(text, "%s", step->enabled ? "before_tick" : "the start of the tick");
    }
}

static fr_text begin(fr_desync *desync, verdict found) {
    desync->found = true;
    desync->system = found.owner.value != 0 ? found.owner : found.step->system;
    fr_text text = fr_text_over(desync->text, sizeof desync->text);
    fr_text_add(&text, "tick %u, in %s", desync->tick, found.part);
    if (found.owner.value != 0) {
        fr_text_add(&text, "of system \"%s\" ", fr_system_name(found.owner));
    }
    fr_text_add(&text, "%s", found.step->kind == FR_STEP_SYNC && *found.part != '\0' ? "at " : "");
    add_step(&text, found.step);
    fr_text_add(&text, ": %s", desync->difference.text);
    return text;
}

/* The first of the steps whose changes or events were applied in the one that differs. */
static size_t first_applied(const fr_evidence *evidence) {
    size_t step = evidence->step;
    if (evidence->plays[1][step].synced && step > 0) {
        do {
            step--;
        } while (step > 0 && !evidence->plays[1][step].synced);
    }
    return step;
}

static const fr_step *whose_notes_differ(const fr_evidence *evidence, fr_note_filter filter) {
    for (size_t step = first_applied(evidence); step < evidence->step; step++) {
        if (fr_notes_differ(&evidence->plays[0][step].notes, &evidence->plays[1][step].notes,
                            filter)) {
            return &evidence->plays[1][step];
        }
    }
    return NULL;
}

/* With FR_NO_ENTITY: the first step but `except` whose spawn had an `init`. */
static const fr_step *who_spawned(const fr_evidence *evidence, fr_entity entity,
                                  const fr_step *except) {
    const size_t first = first_applied(evidence);
    for (size_t i = 0; i < evidence->spawned->count; i++) {
        const fr_spawned *spawned = &evidence->spawned->items[i];
        if ((entity == FR_NO_ENTITY || spawned->entity == entity) && spawned->step >= first &&
            spawned->step < evidence->step && &evidence->plays[1][spawned->step] != except) {
            return &evidence->plays[1][spawned->step];
        }
    }
    return NULL;
}

/* A presenting system's callbacks should change nothing in the world. */
static bool may_be_at_fault(const fr_registry *registry, const fr_evidence *evidence,
                            const fr_callback *callback) {
    return !evidence->simulation || fr_serial_system(callback->owner).value == 0 ||
           fr_simulating_system(&registry->systems, callback->owner) != NULL;
}

/* An event may well differ in a correct game, if only presenting systems listen to it. */
static verdict judge_callbacks(const fr_registry *registry, const fr_evidence *evidence) {
    const fr_callback *first = NULL;
    bool one_owner = true;
    const fr_callbacks *all[2] = {&evidence->plays[0][evidence->step].callbacks,
                                  &evidence->plays[1][evidence->step].callbacks};
    for (size_t i = 0; i < all[0]->count + all[1]->count; i++) {
        const fr_callback *callback =
            i < all[0]->count ? &all[0]->items[i] : &all[1]->items[i - all[0]->count];
        if (!may_be_at_fault(registry, evidence, callback)) {
            continue;
        }
        const fr_note_filter filter = {.type = callback->event, .events = true};
        const fr_step *poster = callback->event != 0 ? whose_notes_differ(evidence, filter) : NULL;
        if (poster != NULL) {
            return (verdict){poster, .part = "an event posted by "};
        }
        first = first != NULL ? first : callback;
        one_owner = one_owner && callback->owner == first->owner;
    }
    const fr_step *step = &evidence->plays[1][evidence->step];
    if (step->kind != FR_STEP_SYNC) {
        return (verdict){step, .part = ""};
    }
    /* An `init` may change other entities too. */
    const fr_step *spawner = who_spawned(evidence, FR_NO_ENTITY, NULL);
    if (spawner != NULL && first == NULL) {
        return who_spawned(evidence, FR_NO_ENTITY, spawner) == NULL
                   ? (verdict){spawner, .part = "the `init` of a spawn from "}
                   : (verdict){step, .part = "the `init` of a spawn "};
    }
    const uint64_t owner = first != NULL && one_owner ? first->owner : 0;
    return (verdict){step, "an observer or listener ", fr_serial_system(owner), spawner != NULL};
}

/* From the surest sign to the least. */
static verdict judge(const fr_registry *registry, const fr_evidence *evidence,
                     const fr_difference *difference) {
    const fr_note_filter filters[] = {{difference->entity, difference->type, false},
                                      {difference->entity, 0, false},
                                      {FR_NO_ENTITY, difference->type, false},
                                      {FR_NO_ENTITY, 0, false}};
    const fr_step *step = NULL;
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        const bool is_about_any = filters[i].entity == FR_NO_ENTITY && filters[i].type == 0;
        if (is_about_any && difference->type != 0 && difference->entity != FR_NO_ENTITY &&
            (step = who_spawned(evidence, difference->entity, NULL)) != NULL) {
            return (verdict){step, .part = "the `init` of a spawn from "};
        }
        if ((step = whose_notes_differ(evidence, filters[i])) != NULL) {
            return (verdict){step, .part = "a change recorded by "};
        }
    }
    return judge_callbacks(registry, evidence);
}

static fr_result compare(fr_registry *registry, fr_snapshot *const snapshots[2],
                         fr_difference *difference) {
    fr_replica first;
    fr_result result = fr_replica_open(&first, registry, snapshots[0]);
    if (result == FR_OK) {
        fr_replica second;
        result = fr_replica_open(&second, registry, snapshots[1]);
        if (result == FR_OK) {
            result = fr_compare_worlds(&first.registry->world, &second.registry->world, "play",
                                       difference);
        }
        fr_replica_close(&second);
    }
    fr_replica_close(&first);
    return result;
}

fr_result fr_blame_difference(fr_registry *registry, const fr_evidence *evidence,
                              fr_desync *desync) {
    fr_difference *difference = &desync->difference;
    const fr_result result = compare(registry, evidence->snapshots, difference);
    if (result != FR_OK) {
        return result;
    }
    if (!difference->found) {
        fr_text words = fr_text_over(difference->text, sizeof difference->text);
        fr_text_add(&words, "the hashes differ, but copies of the two worlds do not");
        fr_text text = begin(desync, (verdict){&evidence->plays[1][evidence->step], .part = ""});
        fr_text_add(&text, ". Have each `save` hook write the same for a value and its copy.");
        return FR_OK;
    }
    const verdict found = judge(registry, evidence, difference);
    const fr_step *twin = evidence->plays[0] + (found.step - evidence->plays[1]);
    fr_text text = begin(desync, found);
    fr_text_add(&text, "%s", found.or_an_init ? ". A spawn's `init` ran there too" : "");
    fr_text_add(&text, "%s",
                twin->enabled != found.step->enabled
                    ? ". The system was enabled in only one play; look at what switches it."
                    : ". Look for something that a rollback does not rewind, such as a static, a "
                      "system's state, a local type or rand(), and keep it in a resource.");
    const fr_component *component = fr_component_of(&registry->components, difference->type);
    if (component != NULL && component->layout == NULL && component->size > 0) {
        fr_text_add(&text, " Describe %s to have the field named, and its padding passed over.",
                    component->type->name);
    }
    if (!evidence->simulation) {
        fr_text_add(&text, " Change filters and removal logs rewind only in a pipeline that has "
                           "`simulation` set.");
    }
    return FR_OK;
}

fr_result fr_blame_restore(fr_registry *registry, fr_snapshot *const snapshots[2],
                           fr_desync *desync) {
    const fr_result result = compare(registry, snapshots, &desync->difference);
    desync->found = result == FR_OK && desync->difference.found;
    fr_text text = fr_text_over(desync->text, sizeof desync->text);
    fr_text_add(&text,
                "tick %u, in the restore before it: %s. The restore did not bring the value back. "
                "Look for a write without _MUT, as through a cast that drops const; checked mode "
                "names the system.",
                desync->tick, desync->difference.text);
    return result;
}

void fr_blame_async_create(const fr_step *step, fr_entity entity, const fr_query *query,
                           fr_desync *desync) {
    desync->difference = (fr_difference){.found = true, .entity = entity};
    fr_text words = fr_text_over(desync->difference.text, sizeof desync->difference.text);
    fr_text_add(&words, "entity ");
    fr_print_entity(&words, entity);
    fr_text_add(&words, " was made in an async callback");
    if (query != NULL) {
        fr_text_add(&words, " of query \"%s\"", query->name);
    }
    fr_text text = begin(desync, (verdict){step, .part = ""});
    fr_text_add(&text, ". Its handle depends on thread timing; use fr_entity_spawn or "
                       "fr_prefab_spawn.");
}

void fr_blame_schedule(const fr_step *first, const fr_step *second, fr_desync *desync) {
    desync->difference = (fr_difference){.found = true};
    fr_text words = fr_text_over(desync->difference.text, sizeof desync->difference.text);
    fr_text_add(&words, "at this point the first play ran ");
    add_step(&words, first);
    fr_text text = begin(desync, (verdict){second, .part = ""});
    desync->system = second->kind == FR_STEP_SYSTEM ? second->system : first->system;
    fr_text_add(&text, ". A rollback does not undo edits of a pipeline; switch systems with "
                       "fr_system_set_enabled.");
}
