#include "debug/query_text.h"

#include <stdlib.h>

#include "debug/rejection.h"
#include "world/change/command_types.h"

/* ---- Matches ---- */

static void say_term(fr_text *text, fr_term term) {
    static const char *const macros[] = {
        [FR_TERM_READ] = "READ",       [FR_TERM_WRITE] = "WRITE", [FR_TERM_WITH] = "WITH",
        [FR_TERM_WITHOUT] = "WITHOUT", [FR_TERM_ANY] = "ANY",     [FR_TERM_OR] = "OR",
        [FR_TERM_CHANGED] = "CHANGED", [FR_TERM_ADDED] = "ADDED"};
    fr_text_add(text, "FR_%s(%s)", macros[term.kind], fr_type_name(term.type));
}

static void say_rejecting_terms(fr_text *text, const fr_query *query, uint32_t first,
                                const fr_waiting *waiting) {
    const fr_term term = query->terms[first];
    const uint32_t end = fr_query_group_end(query, first);
    const bool unwanted = term.kind == FR_TERM_WITHOUT;
    const char *awaited = NULL;
    for (uint32_t i = first; i < end; i++) {
        const fr_command *last = fr_waiting_last(waiting, query->terms[i].type);
        if (last != NULL &&
            (unwanted ? last->type == &fr_remove_command : last->type->values == FR_VALUES_TAKEN)) {
            awaited = fr_type_name(query->terms[i].type);
        }
        fr_text_add(text, "%s", i == first ? "  " : ", ");
        say_term(text, query->terms[i]);
    }
    if (end > first + 1) {
        fr_text_add(text, ": it has none of these");
    } else {
        fr_text_add(text, ": it has %s%s", unwanted ? "" : "no ", fr_type_name(term.type));
    }
    if (awaited != NULL) {
        fr_text_add(text, ", but %s %s is waiting for a sync point",
                    unwanted ? "removing" : "adding", awaited);
    }
    fr_text_add(text, "\n");
}

static void say_hidden(fr_text *text, uint32_t hides) {
    if ((hides & FR_HIDES_DISABLED) != 0) {
        fr_text_add(text, "  it is disabled, and no term names fr_disabled\n");
    }
    if ((hides & FR_HIDES_PREFAB) != 0) {
        fr_text_add(text, "  it is a prefab, and no term names fr_prefab\n");
    }
}

static void say_unchanged(fr_text *text, const fr_query *query) {
    const char *separator = "  ";
    for (uint32_t i = 0; i < query->term_count; i++) {
        if (fr_term_filters(query->terms[i])) {
            fr_text_add(text, "%s", separator);
            say_term(text, query->terms[i]);
            separator = ", ";
        }
    }
    fr_text_add(text, ": nothing new since the caller last ran the query\n");
}

/* Whether the group of `a` from `first` on has no type that the group of `b` from `start` lacks. */
static bool is_within(const fr_query *a, uint32_t first, const fr_query *b, uint32_t start) {
    bool found = a->terms[first].kind == b->terms[start].kind;
    for (uint32_t i = first; found && i < fr_query_group_end(a, first); i++) {
        found = false;
        for (uint32_t k = start; k < fr_query_group_end(b, start); k++) {
            found = found || a->terms[i].type == b->terms[k].type;
        }
    }
    return found;
}

static bool has_terms_of(const fr_query *a, const fr_query *b) {
    bool found = true;
    for (uint32_t k = 0; found && k < b->term_count; k = fr_query_group_end(b, k)) {
        found = false;
        for (uint32_t i = 0; i < a->term_count; i = fr_query_group_end(a, i)) {
            found = found || (is_within(a, i, b, k) && is_within(b, k, a, i));
        }
    }
    return found;
}

static void say_readers(fr_text *text, const fr_query *query, fr_entity entity, uint64_t caller,
                        bool is_twin) {
    for (size_t i = 0; i < query->readers.count; i++) {
        const uint64_t reader = query->readers.items[i].serial;
        const fr_service *system = fr_systems_find_serial(&query->env->registry->systems, reader);
        if (system != NULL && (is_twin || reader != caller)) {
            const bool unchanged =
                fr_rejection_of(query, entity, fr_query_peek(query, reader)).unchanged;
            fr_text_add(text, "  system \"%s\" would %s since it last ran ", system->name,
                        unchanged ? "skip it: nothing is new" : "get it: something is new");
            if (is_twin) {
                fr_text_add(text, "query \"%s\"\n", query->name);
            } else {
                fr_text_add(text, "the query\n");
            }
        }
    }
}

/* Whoever is looking for a fault is seldom the system that has it, and may have written its terms
 * in another order, or without its name. */
static void say_other_readers(fr_text *text, const fr_query *query, fr_entity entity,
                              uint64_t caller) {
    const fr_queries *queries = &query->env->registry->world.queries;
    say_readers(text, query, entity, caller, false);
    for (size_t i = 0; i < queries->all.count; i++) {
        const fr_query *twin = queries->all.items[i];
        if (twin != query && has_terms_of(twin, query) && has_terms_of(query, twin)) {
            say_readers(text, twin, entity, caller, true);
        }
    }
}

void fr_say_match(fr_text *text, const fr_query *query, fr_entity entity, uint64_t reader,
                  const fr_waiting *waiting) {
    const bool filters = (query->uses & FR_USE_FILTER) != 0;
    const fr_rejection found =
        fr_rejection_of(query, entity, filters ? fr_query_peek(query, reader) : (fr_look){0});
    fr_text_add(text, " %s query \"%s\"\n", fr_rejects(found) ? "does not match" : "matches",
                query->name);
    for (uint32_t i = 0; i < query->term_count; i++) {
        if ((found.terms >> i & 1) != 0) {
            say_rejecting_terms(text, query, i, waiting);
        }
    }
    say_hidden(text, found.hides);
    if (found.unchanged) {
        say_unchanged(text, query);
    }
    if (filters && found.terms == 0 && found.hides == 0) {
        say_other_readers(text, query, entity, reader);
    }
}

/* ---- Users ---- */

/* One line. */
typedef struct use {
    const fr_service *system;
    const char *what;
    const fr_query *query; /* or NULL */
    bool has_run;
} use;

typedef struct use_list {
    fr_registry *registry;
    FR_ARRAY_OF(use) all;
    bool complete;
} use_list;

static void add_use(use_list *list, uint64_t serial, use line) {
    line.system = fr_systems_find_serial(&list->registry->systems, serial);
    if (line.system == NULL || !line.system->registered) {
        return;
    }
    list->complete =
        list->complete && FR_RESERVE(&list->registry->env.memory, &list->all, list->all.count + 1);
    if (list->complete) {
        list->all.items[list->all.count++] = line;
    }
}

/* NULL if the query does not name the type in that way. */
static const char *use_in(const fr_query *query, fr_type type, bool as_resource) {
    const uint32_t uses = fr_query_uses(query, type);
    if (as_resource) {
        return (uses & FR_USE_WRITE_RESOURCE) != 0  ? "writes the resource"
               : (uses & FR_USE_READ_RESOURCE) != 0 ? "reads the resource"
                                                    : NULL;
    }
    if ((uses & (FR_USE_READ | FR_USE_LOOKUP)) != 0) {
        return (uses & FR_USE_WRITE) != 0 ? "writes it" : "reads it";
    }
    for (uint32_t i = 0; i < query->term_count; i++) {
        const fr_term term = query->terms[i];
        if (term.type == type && (term.kind == FR_TERM_WITH || term.kind == FR_TERM_WITHOUT)) {
            return term.kind == FR_TERM_WITH ? "requires it" : "excludes it";
        }
    }
    return NULL;
}

static void add_query_uses(use_list *list, const fr_query *query, const char *what) {
    for (size_t i = 0; what != NULL && i < query->users.all.count; i++) {
        const fr_reader user = query->users.all.items[i];
        add_use(list, user.serial, (use){NULL, what, query, (user.position & FR_USER_RUNS) != 0});
    }
}

static void add_type_uses(use_list *list, const fr_readers *users) {
    static const struct {
        uint32_t use;
        const char *what;
    } ways[] = {{FR_USER_READS_RESOURCE, "reads the resource"},
                {FR_USER_WRITES_RESOURCE, "writes the resource"},
                {FR_USER_PROPAGATES_FROM, "reads it in a propagation"},
                {FR_USER_PROPAGATES_TO, "writes it in a propagation"},
                {FR_USER_OBSERVES, "has registered an observer of it"},
                {FR_USER_READS_REMOVALS, "reads its removals"}};
    for (size_t i = 0; i < users->count; i++) {
        for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
            if ((users->items[i].position & ways[way].use) != 0) {
                add_use(list, users->items[i].serial, (use){.what = ways[way].what});
            }
        }
    }
}

static int by_system(const void *a, const void *b) {
    const use *first = a;
    const use *second = b;
    int order = strcmp(first->system->name, second->system->name);
    order = order != 0 ? order : strcmp(first->what, second->what);
    return order != 0 ? order
                      : strcmp(first->query != NULL ? first->query->name : "",
                               second->query != NULL ? second->query->name : "");
}

static const char *state_of(const fr_service *system) {
    bool runs = system->listings.count == 0;
    for (size_t i = 0; i < system->listings.count; i++) {
        runs = runs || system->listings.items[i]->enabled;
    }
    return !system->enabled ? " (disabled)" : !runs ? " (in a disabled pipeline)" : "";
}

static void say_use(fr_text *text, const use *line) {
    fr_text_add(text, "  system \"%s\"%s %s", line->system->name, state_of(line->system),
                line->what);
    if (line->query != NULL) {
        fr_text_add(text, " in query \"%s\"%s", line->query->name,
                    line->has_run ? "" : ", which it has got but never iterated");
    }
    fr_text_add(text, "\n");
}

bool fr_say_users(fr_text *text, fr_registry *registry, const fr_type_entry *type) {
    const fr_world *world = &registry->world;
    use_list list = {registry, .complete = true};
    for (size_t i = 0; i < world->queries.all.count; i++) {
        const fr_query *query = world->queries.all.items[i];
        add_query_uses(&list, query, use_in(query, type->id, false));
        add_query_uses(&list, query, use_in(query, type->id, true));
    }
    const fr_component *component = fr_component_of(world->components, type->id);
    if (component != NULL && component->index < world->type_users.count) {
        add_type_uses(&list, &world->type_users.items[component->index].all);
    }
    if (list.all.count > 0) {
        qsort(list.all.items, list.all.count, sizeof(use), by_system);
    }
    fr_text_add(text, "users of %s so far, gets, adds and removes aside:%s\n", type->name,
                list.all.count == 0 ? " none" : "");
    for (size_t i = 0; i < list.all.count; i++) {
        say_use(text, &list.all.items[i]);
    }
    FR_RELEASE_ARRAY(&registry->env.memory, &list.all);
    return list.complete;
}
