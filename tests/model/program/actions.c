/* What the driver may do at any point of a program. */
#include "program.h"

#include "../trace.h"
#include "seeds.h"

program_state program;

uint64_t trace(const char *what, uint64_t number) {
    trace_line(what, program.depth, number);
    return number;
}

uint64_t note(actor *a, const char *what, uint64_t number) {
    if (!a->async) {
        return trace(what, number);
    }
    a->seen = fold(a->seen, number);
    return number;
}

static void change(void) {
    change_something(&program.driver);
}

static void look(void) {
    actor *a = &program.driver;
    look_at_structure(a);
    get_somehow(a, pick_kind(a));
    const kind resource = pick_resource(a);
    trace("resource_get", kind_read(resource, CALL(resource_get, kind_type(resource))));
}

void write_in_place(void) {
    actor *a = &program.driver;
    const bool resource = one_in(a, 4);
    const kind k = resource ? pick_resource(a) : pick_kind(a);
    if ((k == KIND_WORLD || program.filtered_iterations > 1) && program.for_model) {
        return;
    }
    /* Whether a filter passes a row written ahead of it, or leaves it for next time, is open. */
    const fr_entity entity = program.changed_row != 0 ? program.changed_row : pick_entity(a);
    void *value = resource ? CALL(resource_get_mut, kind_type(k))
                           : CALL(entity_get_mut, entity, kind_type(k));
    trace(resource ? "resource_get_mut" : "get_mut", kind_read(k, value));
    if (value != NULL) {
        kind_overwrite(k, value, pick_number(a, k));
    }
}

static void send(void) {
    const uint64_t event = trace("send", test_random(&program.driver.random));
    trace("sent", CALL(event_send, program.event_types[event % EVENT_TYPES], &event));
}

void read_removals(void) {
    if (!program.has_reader) {
        return;
    }
    const fr_entity *entities = NULL;
    size_t count = 0;
    const kind k = pick_kind(&program.driver);
    trace("component_removed", CALL(component_removed, kind_type(k), &entities, &count));
    for (size_t i = 0; i < count; i++) {
        trace("removed", entities[i]);
    }
}

static void finish_passes(void) {
    const fr_result result = program.calls->registry_wait(program.registry);
    /* An old failure goes to whoever asks first, which may be one peer's presenter. */
    trace("wait", program.for_model ? result : FR_OK);
    trace_finished_jobs();
}

static void sync_point(void) {
    trace("execute_tasks", 0);
    trace("executed", program.calls->registry_execute_tasks(program.registry));
}

static void take_own_action(void) {
    program.own_action();
}

void take_action(void) {
    static const weighted_action actions[] = {{change, 30},        {look, 5},
                                              {write_in_place, 6}, {iterate, 9},
                                              {queue_passes, 12},  {ask_query, 4},
                                              {reduce, 2},         {run_ranges, 2},
                                              {propagate, 3},      {send, 2},
                                              {read_removals, 4},  {finish_passes, 1},
                                              {sync_point, 1},     {take_own_action, 10},
                                              {ask_index, 12}};
    take_one_of(&program.driver, actions, COUNT_OF(actions));
}

void take_one_of(actor *a, const weighted_action *actions, size_t count) {
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += actions[i].weight;
    }
    size_t chosen = 0;
    for (uint32_t roll = below(a, total); roll >= actions[chosen].weight; chosen++) {
        roll -= actions[chosen].weight;
    }
    actions[chosen].take();
}

void act(fr_entity self, uint32_t most) {
    const fr_entity outer_self = program.driver.self;
    program.driver.self = self;
    program.depth++;
    for (uint32_t left = below(&program.driver, most + 1);
         left > 0 && program.fuel > 0 && program.depth < 5; left--) {
        program.fuel--;
        take_action();
    }
    program.depth--;
    program.driver.self = outer_self;
}
