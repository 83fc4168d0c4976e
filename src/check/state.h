/* What a checked registry keeps. checker.h is the way in; each other file of this folder looks for
 * some kinds of mistake, and has a part of this state. Without memory a check is skipped: nothing
 * here fails, or raises an error. */
#ifndef FR_CHECK_STATE_H
#define FR_CHECK_STATE_H

#include "base/list.h"
#include "runtime/pass/passes.h"
#include "runtime/system/system_manager.h"
#include "stores/hierarchy/links.h"
#include "stores/resource_table.h"

/* The pointers that a call was given, any of which may lie in a component. The rest are NULL. */
typedef struct fr_arguments {
    const void *pointers[6];
} fr_arguments;

/* Neighbouring values of one type, and who was given a pointer to them. */
typedef struct fr_loan {
    const fr_component *component;
    const char *values;
    uint32_t count;
    bool writes;
    bool from_view;
    fr_entity entity; /* of the first; FR_NO_ENTITY for a resource */
    uint64_t author;
} fr_loan;

/* One whose callback has not returned: see loans.h. */
typedef struct fr_open_loan {
    fr_loan loan;
    uint32_t depth;
    uint32_t epoch;
    uint64_t version; /* the component manager's */
    uint64_t ticket;  /* leave to write from this one on may have been used since */
    size_t copy_at;   /* in its lane's `copies`, which ends there if it has none */
    bool has_copy;
} fr_open_loan;

#define FR_RECENT_LOANS 256U

/* The open loans of the driver, or of one thread's async callbacks. */
typedef struct fr_loan_lane {
    _Alignas(FR_CACHE_LINE) FR_ARRAY_OF(fr_open_loan) open; /* innermost last */
    FR_ARRAY_OF(char) copies;
    uint32_t recent[FR_RECENT_LOANS]; /* by address: perhaps a place in `open` */
    uint64_t first_write;             /* the ticket of the oldest writable column in use, or 0 */
    uint32_t write_depth;
    uint32_t write_epoch;
} fr_loan_lane;

/* What was last done to one entity's value. */
typedef struct fr_value_use_mark {
    uint64_t viewed_at;   /* the ticket with which a view lent it for writing */
    uint32_t got_in;      /* the epoch in which a get did */
    uint32_t replaced_in; /* the round of changes in which it was read, and then replaced */
} fr_value_use_mark;

typedef struct fr_checked_type {
    FR_ARRAY_OF(fr_value_use_mark) marks; /* the resource's, and then by entity index */
    uint32_t gap_writes;                  /* see fr_descriptions_note_write */
    bool description_seen;
    bool has_unknown_gaps; /* that may be padding or a member */
    bool padding_seen;
} fr_checked_type;

/* A report, or a kind of report that is silenced. */
typedef struct fr_finding {
    fr_check check;
    fr_type type;
    fr_system_id system;
    bool silences;
    char *untold; /* its message, until on_error has had it */
} fr_finding;

/* The bytes of one chunk that one system was lent of one type. */
typedef struct fr_lent_range {
    struct fr_lent_range *next;
    const fr_component *component;
    uint64_t author;
    size_t begin;
    size_t end;
    bool writes;
} fr_lent_range;

typedef struct fr_lent_chunk {
    union {
        fr_map_node node; /* by address */
        fr_link link;     /* once the lending ends */
    };
    const char *memory;
    uint32_t location; /* of its first row */
    fr_entity entity;  /* one that has its row there */
    fr_lent_range *ranges;
} fr_lent_chunk;

/* A chunk whose rows were moved away: see quarantine.h. */
typedef struct fr_left_chunk {
    char *memory;
    size_t bytes;
    fr_lent_range *ranges;
} fr_left_chunk;

/* Where a sparse value was: see vacancies.h. */
typedef struct fr_vacancy {
    const fr_component *component;
    char *value;
    uint32_t index;
} fr_vacancy;

/* A context that a pass borrowed, with no wait since. */
typedef struct fr_borrow {
    const void *context;
    const fr_query *query;
    uint64_t author;
    uintptr_t stack; /* how far the stack reached when it was queued */
    size_t written_begin;
    size_t written_end;
} fr_borrow;

typedef struct fr_new_parent {
    fr_entity entity;
    uint64_t author;
} fr_new_parent;

typedef struct fr_checker {
    fr_env *env;
    fr_world *world;
    fr_component_manager *components;
    fr_passes *passes;
    const fr_system_manager *systems;
    const fr_hierarchy *hierarchy;
    const fr_resources *resources;

    fr_loan_lane *lanes; /* one for each thread, and then the driver's */
    _Atomic uint64_t tickets;
    atomic_bool any_untold;
    atomic_bool any_view; /* of the pass that is running */

    /* Async callbacks change these under the lock. It is never held around the game's callbacks. */
    fr_mutex lock;
    FR_ARRAY_OF(fr_finding) findings;
    FR_ARRAY_OF(fr_checked_type) types; /* by component */
    uint32_t unmarked_in;               /* the last epoch in which a mark had no memory */
    fr_map lent;                        /* chunks, since the last structural change */
    FR_ARRAY_OF(fr_new_parent) parents;

    /* Only the driver changes these, and not while a pass runs. */
    uint32_t rounds;                       /* of structural changes */
    FR_ARRAY_OF(fr_left_chunk) quarantine; /* oldest first */
    size_t quarantine_bytes;
    size_t moved_bytes; /* lately; time and changes wear it down */
    FR_ARRAY_OF(fr_vacancy) vacancies;
    uint64_t vacated_in; /* the world's pointer_epoch at the last of them */
    FR_ARRAY_OF(fr_borrow) borrows;
    uint64_t borrows_generation;
    FR_ARRAY_OF(unsigned char) context_copy;
    size_t types_seen;
    uint64_t clones;
    uint32_t loads; /* under way */
    size_t strays;  /* before the latest: see requests.h */
} fr_checker;

/* It goes up wherever pointers to values end, and is not 0 at first. */
static inline uint32_t fr_checker_epoch(const fr_checker *checker) {
    return (uint32_t)checker->world->pointer_epoch + checker->rounds;
}

/* Under the lock, or while no pass runs. NULL if there is no memory. */
static inline fr_checked_type *fr_checked_type_of(fr_checker *checker,
                                                  const fr_component *component) {
    return FR_EXTEND(&checker->env->memory, &checker->types, (size_t)component->index + 1)
               ? &checker->types.items[component->index]
               : NULL;
}

#endif
