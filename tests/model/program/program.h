/* A random program. It is not written down beforehand: each callback draws its next actions from a
 * seeded generator, so two implementations that behave alike are given the same calls. */
#ifndef TESTS_PROGRAM_H
#define TESTS_PROGRAM_H

#include "../api.h"
#include "../kinds.h"
#include "fixture.h"

void program_run(const api *calls, uint64_t seed);
/* The same on Freyr. Unless `hashes` is NULL, it folds a world hash into that now and then. */
void program_run_on_freyr(uint64_t seed, bool checked, uint64_t *hashes);

/* ---- The rest is shared by the program's own files ---- */

enum {
    QUERIES = 14,
    CHANGE_QUERIES = 5, /* the first ones may have CHANGED and ADDED terms */
    EVENT_TYPES = 2,
    SUBSCRIPTIONS = 6,
    KNOWN = 24,
    MOMENTS = 2,
    MOST_LISTED = 48,
    CHANGE_ROLLS = 47,
    MAX_JOBS = 1024,
    TICKETS_PER_JOB = 8,
    MAX_TICKETS = 1 << 14,
    MAX_POPULATION = 1024
};

/* Whoever is acting: the driver, or an async callback on one row. */
typedef struct actor {
    uint64_t random;
    bool async;
    bool searches;     /* async: it may ask indexes */
    uint64_t seen;     /* async: a hash of what it saw, as it cannot write to the trace */
    fr_entity *ticket; /* async: where to keep the handle of its one create; NULL: it makes none */
    fr_entity self;    /* the entity that the callback is about, if any */
    fr_entity known[KNOWN]; /* handles to act on, dead ones among them */
    fr_lookup kept;         /* made by the driver at some earlier time; its type is 0 until then */
} actor;

typedef struct moment {
    fr_snapshot *snapshot;
    uint64_t snapshot_hash;
    fr_bytes save;
    uint64_t save_hash;
} moment;

typedef struct program_state {
    /* Fixed for the run, so async callbacks may read them. */
    const api *calls;
    fr_registry *registry;
    bool on_freyr;
    /* Then the program does nothing whose outcome the model leaves open: how views are cut, and
     * which values a propagation passes over. */
    bool for_model;
    void (*own_action)(void); /* takes one that only this kind of program has */
    bool strict;              /* otherwise async callbacks create and clone too */
    bool rewinds;
    bool single_rows;  /* every view is one row */
    size_t population; /* above which nothing is created */
    kind_set palette;  /* the kinds that this program favours */
    kind_set sparse;
    fr_query_desc query_descs[QUERIES];
    fr_query *readers[KINDS]; /* each reads one kind */
    bool indexed[KEY_FIELDS];
    fr_index *indexes[KEY_FIELDS]; /* of those fields, for async callbacks */
    bool has_rule[KEY_FIELDS];
    fr_relation_rule rules[KEY_FIELDS];
    fr_type event_types[EVENT_TYPES];

    actor driver;
    uint32_t tick;   /* of a game */
    uint32_t fuel;   /* actions that callbacks may still take in this step */
    uint32_t depth;  /* of callbacks on the driver */
    bool has_reader; /* whoever is acting may read changes and removals, and propagate */
    /* For the model, the program holds back where the outcome would depend on view cuts. */
    uint32_t writing_iterations;
    uint32_t filtered_iterations;
    fr_entity changed_row;     /* the row that an iteration with a change filter is at */
    uint32_t nested_callbacks; /* listeners, observers and inits under way */
    uint32_t jobs_started;
    uint32_t jobs_traced;
    _Atomic uint64_t seen_by_job[MAX_JOBS]; /* the sum of what each one's rows saw */
    uint32_t tickets_used;
    fr_entity first_entity; /* older than every snapshot */
    fr_entity last_observed;
    moment moments[MOMENTS];
    fr_listener listeners[SUBSCRIPTIONS];
    fr_observer observers[SUBSCRIPTIONS];
} program_state;

extern program_state program;

#define CALL(name, ...) program.calls->name(program.registry, __VA_ARGS__)

static inline uint32_t below(actor *a, uint32_t bound) {
    return test_random_below(&a->random, bound);
}

static inline bool one_in(actor *a, uint32_t odds) {
    return below(a, odds) == 0;
}

/* For the model: an index may miss what is written through a pointer that was got before. */
static inline bool may_search(void) {
    return !program.for_model || program.writing_iterations == 0;
}

typedef struct weighted_action {
    void (*take)(void);
    uint32_t weight;
} weighted_action;

/* actions.c. Each returns the number that it was given. */
uint64_t note(actor *a, const char *what, uint64_t number);
uint64_t trace(const char *what, uint64_t number);
void take_one_of(actor *a, const weighted_action *actions, size_t count);
void take_action(void);
void write_in_place(void);
void read_removals(void);
/* Takes up to `most` actions in a callback on the driver. */
void act(fr_entity self, uint32_t most);

/* world.c */
fr_registry_desc invent_registry(void);
void create_first_entity(void);
void trace_world(void);

/* changes.c */
kind pick_kind(actor *a);
kind pick_resource(actor *a);
fr_entity pick_entity(actor *a);
uint64_t pick_number(actor *a, kind k);
void remember(actor *a, fr_entity entity);
fr_entity *take_tickets(uint32_t count);
/* Under a given handle, which is often taken, outdated or just freed. */
void create_near(fr_entity near);
/* Each roll below CHANGE_ROLLS stands for one way to change the entity, or something else. */
void change_by_roll(actor *a, fr_entity entity, uint32_t roll);
void change_something(actor *a);
void look_at_structure(actor *a);

/* values.c */
/* By column, or by row if the kind is sparse. */
const void *value_in_view(const fr_view *view, kind k, uint32_t row);
void *value_in_view_mut(const fr_view *view, kind k, uint32_t row);
/* Reads the kind from a few entities, by any of the ways to get a value. */
void get_somehow(actor *a, kind k);
void list_types(actor *a, fr_entity entity);

/* names.c */
void rename_entity(actor *a, fr_entity entity);
void look_at_names(actor *a, fr_entity entity);

/* indexes.c */
void invent_indexes(void);
void register_relations(void);
/* The bits of `variant` include disabled entities and prefabs. */
fr_index *get_index(uint32_t field, uint32_t variant);
/* Now and then asks one of program.indexes that is of this kind. */
void search_by_kind(actor *a, kind k);
void ask_index(void);

/* queries.c */
void invent_queries(void);
/* Gets program.readers and program.indexes. */
void get_readers(void);
/* In a new registry, gets each query once more than it is used, so that it lasts. */
void keep_queries(void);
/* Releases one of those, or gets it again. */
void toggle_query(actor *a);
bool has_term(const fr_query_desc *desc, fr_term_kind first, fr_term_kind second);
/* One that may be used here, to be released. Sets `desc`. */
fr_query *pick_query(const fr_query_desc **desc);
void release_query(fr_query *query);
/* Fills in up to MOST_LISTED handles: runs of neighbours, strays and dead ones. */
size_t pick_list(actor *a, fr_entity *list, bool repeats);
void ask_query(void);

/* passes.c */
void iterate(void);
void queue_passes(void);
void reduce(void);
void run_ranges(void);
/* For when all async work is known to be done. */
void trace_finished_jobs(void);

/* propagation.c */
void propagate(void);

/* rewind.c */
void create_moments(void);
void destroy_moments(void);
void travel_in_time(void);

/* systems.c */
/* What a listener and an observer do. */
void hear(const void *event, uint32_t slot);
void observe(const char *what, const fr_change *change, uint32_t slot);
void edit_subscriptions(void);
void edit_pipelines(void);
void add_pipeline(void);
void run_frame(void);

#endif
