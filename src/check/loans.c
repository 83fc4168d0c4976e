#include "check/loans.h"

#include "base/text.h"
#include "check/descriptions.h"
#include "check/findings.h"
#include "world/field/print.h"
#include "world/storage/values.h"

/* Past either, a lane's loans are compared early. */
#define MOST_OPEN_LOANS ((size_t)(FR_STRESS ? 64 : 65536))
#define MOST_COPIED_BYTES ((size_t)32 << 20)
/* How many of the latest are searched for a value that lies inside a column. */
#define SEARCHED_LOANS 64U

static fr_loan_lane *loan_lane_of(const fr_checker *checker, const fr_scope *scope) {
    return &checker->lanes[fr_scope_is_async(scope) ? scope->thread : checker->env->thread_count];
}

static size_t loan_bytes(const fr_loan *loan) {
    return loan->count * loan->component->size;
}

/* ---- Marks ---- */

/* Under the lock. NULL if there is no memory. */
static fr_value_use_mark *use_mark_of(fr_checker *checker, const fr_component *component,
                                      fr_entity entity) {
    const size_t place = entity != FR_NO_ENTITY ? (size_t)fr_index_of(entity) + 1 : 0;
    fr_checked_type *type = fr_checked_type_of(checker, component);
    return type != NULL && FR_EXTEND(&checker->env->memory, &type->marks, place + 1)
               ? &type->marks.items[place]
               : NULL;
}

/* Gives the ticket. */
static uint64_t mark_writable(fr_checker *checker, const fr_loan *loan, const fr_entity *entities) {
    const uint32_t epoch = fr_checker_epoch(checker);
    fr_mutex_lock(&checker->lock);
    const uint64_t ticket = atomic_fetch_add(&checker->tickets, 1);
    for (uint32_t i = 0; i < loan->count; i++) {
        fr_value_use_mark *mark =
            use_mark_of(checker, loan->component, entities != NULL ? entities[i] : FR_NO_ENTITY);
        if (mark == NULL) {
            checker->unmarked_in = epoch;
        } else if (loan->from_view) {
            mark->viewed_at = ticket;
        } else {
            mark->got_in = epoch;
        }
    }
    fr_mutex_unlock(&checker->lock);
    return ticket;
}

static bool was_writable(fr_checker *checker, const fr_open_loan *open, fr_entity entity) {
    fr_mutex_lock(&checker->lock);
    const fr_value_use_mark *mark = use_mark_of(checker, open->loan.component, entity);
    const bool writable = mark == NULL || checker->unmarked_in >= open->epoch ||
                          mark->got_in >= open->epoch || mark->viewed_at >= open->ticket;
    fr_mutex_unlock(&checker->lock);
    return writable;
}

bool fr_loans_mark_replaced(fr_checker *checker, const fr_component *component, fr_entity entity) {
    fr_mutex_lock(&checker->lock);
    fr_value_use_mark *mark = use_mark_of(checker, component, entity);
    const bool again = mark != NULL && mark->replaced_in == checker->rounds;
    if (mark != NULL) {
        mark->replaced_in = checker->rounds;
    }
    fr_mutex_unlock(&checker->lock);
    return again;
}

/* ---- Comparing ---- */

/* A callback that never returned may have left a loan of values that are gone by now. */
static bool is_in_place(const fr_checker *checker, const fr_open_loan *open) {
    const fr_component_manager *components = checker->components;
    const fr_loan *loan = &open->loan;
    if (loan->entity == FR_NO_ENTITY) {
        return fr_resource_peek(checker->resources, loan->component) == loan->values;
    }
    return open->version == components->version &&
           fr_entity_holds(components, loan->entity, loan->component) &&
           fr_value_of(components, loan->entity, loan->component) == loan->values;
}

static fr_entity entity_of_value(const fr_checker *checker, const fr_loan *loan, uint32_t row) {
    const uint32_t location = fr_location_of(checker->world->entities, loan->entity);
    return row == 0 ? loan->entity : fr_handles(fr_row_of(checker->components, location))[row];
}

static void note_const_write(fr_checker *checker, const fr_loan *loan, fr_entity entity) {
    const fr_type_entry *type = loan->component->type;
    const bool is_resource = entity == FR_NO_ENTITY;
    fr_finding_note(checker, FR_CHECK_CONST_WRITE, type->id, loan->author,
                    "the %s %s%s was written through a const pointer, so snapshots and change "
                    "filters miss it; use %s",
                    type->name, is_resource ? "resource" : "of entity ",
                    is_resource ? "" : fr_label_of(checker->world->entities, entity).text,
                    is_resource ? "FR_RESOURCE_MUT"
                    : loan->from_view
                        ? "FR_WRITE, and FR_COLUMN_MUT or FR_ROW_MUT"
                        : "FR_GET_MUT, or from a pass post an event whose listener does");
}

static void compare_loan(fr_checker *checker, const fr_open_loan *open, const char *copy) {
    const fr_loan *loan = &open->loan;
    const size_t size = loan->component->size;
    if (!is_in_place(checker, open) || memcmp(loan->values, copy, loan_bytes(loan)) == 0) {
        return;
    }
    if (loan->writes) {
        fr_descriptions_note_write(checker, loan, copy);
        return;
    }
    for (uint32_t row = 0; row < loan->count; row++) {
        if (memcmp(loan->values + row * size, copy + row * size, size) != 0 &&
            !was_writable(checker, open, entity_of_value(checker, loan, row))) {
            note_const_write(checker, loan, entity_of_value(checker, loan, row));
            return;
        }
    }
}

static void close_open_loans(fr_checker *checker, fr_loan_lane *lane, uint32_t depth) {
    while (lane->open.count > 0 && lane->open.items[lane->open.count - 1].depth >= depth) {
        const fr_open_loan *open = &lane->open.items[--lane->open.count];
        if (open->has_copy) {
            compare_loan(checker, open, lane->copies.items + open->copy_at);
        }
        lane->copies.count = open->copy_at;
    }
}

void fr_loans_close(fr_checker *checker, const fr_scope *scope, uint32_t depth) {
    fr_loan_lane *lane = loan_lane_of(checker, scope);
    close_open_loans(checker, lane, depth);
    /* An iteration's callback may leave a writable pointer to the code around it. */
    if (depth > 0 && lane->write_depth >= depth && (scope->where & FR_IN_ITERATION) == 0) {
        lane->first_write = 0;
    }
}

/* ---- Opening ---- */

static size_t recent_place(const char *values) {
    return (size_t)(fr_mix(0, (uintptr_t)values) >> 32) % FR_RECENT_LOANS;
}

/* NULL unless one of the latest begins at that address. */
static const fr_open_loan *recent_loan(const fr_loan_lane *lane, const char *values) {
    const uint32_t place = lane->recent[recent_place(values)];
    return place < lane->open.count && lane->open.items[place].loan.values == values
               ? &lane->open.items[place]
               : NULL;
}

bool fr_loans_include(const fr_checker *checker, const fr_scope *scope, const char *value) {
    const fr_loan_lane *lane = loan_lane_of(checker, scope);
    bool found = recent_loan(lane, value) != NULL;
    for (size_t i = 0; !found && i < fr_min(lane->open.count, SEARCHED_LOANS); i++) {
        const fr_loan *loan = &lane->open.items[lane->open.count - 1 - i].loan;
        found = (uintptr_t)value - (uintptr_t)loan->values < loan_bytes(loan);
    }
    return found;
}

static void keep_open(fr_checker *checker, fr_loan_lane *lane, uint32_t depth,
                      const fr_loan *loan) {
    fr_memory *memory = &checker->env->memory;
    const bool has_copy = !loan->writes || fr_descriptions_have_gaps(checker, loan->component);
    const size_t bytes = has_copy ? loan_bytes(loan) : 0;
    if (lane->open.count >= MOST_OPEN_LOANS || lane->copies.count > MOST_COPIED_BYTES) {
        close_open_loans(checker, lane, 0);
    }
    if (!FR_RESERVE(memory, &lane->open, lane->open.count + 1) ||
        !FR_RESERVE(memory, &lane->copies, lane->copies.count + bytes)) {
        return;
    }
    lane->recent[recent_place(loan->values)] = (uint32_t)lane->open.count;
    lane->open.items[lane->open.count++] =
        (fr_open_loan){*loan,
                       depth,
                       fr_checker_epoch(checker),
                       checker->components->version,
                       lane->first_write != 0 ? lane->first_write : atomic_load(&checker->tickets),
                       lane->copies.count,
                       has_copy};
    if (has_copy) {
        memcpy(lane->copies.items + lane->copies.count, loan->values, bytes);
        lane->copies.count += bytes;
    }
}

void fr_loans_open(fr_checker *checker, const fr_scope *scope, const fr_loan *loan,
                   const fr_entity *entities) {
    const uint64_t ticket = loan->writes ? mark_writable(checker, loan, entities) : 0;
    if (scope == NULL) {
        return;
    }
    fr_loan_lane *lane = loan_lane_of(checker, scope);
    if (lane->write_epoch != fr_checker_epoch(checker)) {
        lane->write_epoch = fr_checker_epoch(checker);
        lane->first_write = 0;
    }
    if (loan->writes && loan->from_view) {
        lane->write_depth = lane->first_write != 0
                                ? (uint32_t)fr_min(lane->write_depth, scope->depth)
                                : scope->depth;
        lane->first_write = lane->first_write != 0 ? lane->first_write : ticket;
    }
    const fr_open_loan *same = recent_loan(lane, loan->values);
    if (same == NULL || same->depth != scope->depth || same->loan.count < loan->count ||
        same->loan.writes != loan->writes || same->epoch != lane->write_epoch) {
        keep_open(checker, lane, scope->depth, loan);
    }
}

void fr_loans_trim(fr_checker *checker) {
    fr_memory *memory = &checker->env->memory;
    for (uint32_t i = 0; i <= checker->env->thread_count; i++) {
        FR_RELEASE_ARRAY(memory, &checker->lanes[i].open);
        FR_RELEASE_ARRAY(memory, &checker->lanes[i].copies);
    }
    for (size_t i = 0; i < checker->types.count; i++) {
        FR_RELEASE_ARRAY(memory, &checker->types.items[i].marks);
    }
    checker->unmarked_in = fr_checker_epoch(checker);
}
