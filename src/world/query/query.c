#include "world/query/query.h"

#include "base/text.h"
#include "world/storage/stamps.h"

/* A type may be named once in each role. */
typedef enum term_role {
    ROLE_COLUMN,
    ROLE_LOOKUP,
    ROLE_GROUP,
    ROLE_FILTER,
    ROLE_RESOURCE
} term_role;

static const struct term_rule {
    const char *word;
    term_role role;
    bool required;
    uint32_t uses;
} rules[] = {
    [FR_TERM_READ] = {"read", ROLE_COLUMN, true, FR_USE_READ},
    [FR_TERM_WRITE] = {"write", ROLE_COLUMN, true, FR_USE_READ | FR_USE_WRITE},
    [FR_TERM_READ_OPTIONAL] = {"read optional", ROLE_COLUMN, false, FR_USE_READ},
    [FR_TERM_WRITE_OPTIONAL] = {"write optional", ROLE_COLUMN, false, FR_USE_READ | FR_USE_WRITE},
    [FR_TERM_WITH] = {"with", ROLE_COLUMN, true, 0},
    [FR_TERM_WITHOUT] = {"without", ROLE_COLUMN, false, 0},
    [FR_TERM_LOOKUP] = {"lookup", ROLE_LOOKUP, false, FR_USE_LOOKUP},
    [FR_TERM_ANY] = {"any", ROLE_GROUP, false, FR_USE_READ},
    [FR_TERM_OR] = {"or", ROLE_GROUP, false, FR_USE_READ},
    [FR_TERM_CHANGED] = {"changed", ROLE_FILTER, true, FR_USE_READ | FR_USE_CHANGED},
    [FR_TERM_ADDED] = {"added", ROLE_FILTER, true, FR_USE_READ | FR_USE_ADDED},
    [FR_TERM_READ_RESOURCE] = {"read resource", ROLE_RESOURCE, false, FR_USE_READ_RESOURCE},
    [FR_TERM_WRITE_RESOURCE] = {"write resource", ROLE_RESOURCE, false,
                                FR_USE_READ_RESOURCE | FR_USE_WRITE_RESOURCE},
};

static bool is_blank(fr_term term) {
    return term.type == 0 && term.kind == 0;
}

static fr_result check_term(const fr_term *terms, uint32_t index) {
    const fr_term term = terms[index];
    if (term.kind == 0 || (size_t)term.kind >= sizeof rules / sizeof *rules) {
        return fr_raise(FR_ERROR_ARGUMENT, "term %u has no valid kind; use a macro such as FR_READ",
                        index);
    }
    const fr_type_entry *type = fr_type_entry_of(term.type);
    if (type == NULL) {
        return fr_type_unknown(term.type);
    }
    if (index > 0 && is_blank(terms[index - 1])) {
        return fr_raise(FR_ERROR_ARGUMENT, "term %u follows an empty one; leave no gaps", index);
    }
    if (term.kind == FR_TERM_OR &&
        (index == 0 || rules[terms[index - 1].kind].role != ROLE_GROUP)) {
        return fr_raise(FR_ERROR_ARGUMENT, "FR_OR(%s) is in no group; put it after an FR_ANY",
                        type->name);
    }
    if (rules[term.kind].role == ROLE_RESOURCE && type->size == 0) {
        return fr_raise(FR_ERROR_ARGUMENT, "%s is a tag, and a resource needs a value", type->name);
    }
    for (uint32_t i = 0; i < index; i++) {
        if (terms[i].type == term.type && rules[terms[i].kind].role == rules[term.kind].role) {
            return fr_raise(FR_ERROR_ARGUMENT, "%s is named twice, by \"%s\" and \"%s\"; drop one",
                            type->name, rules[terms[i].kind].word, rules[term.kind].word);
        }
    }
    const uint32_t uses = rules[term.kind].uses;
    return (uses & (FR_USE_WRITE | FR_USE_WRITE_RESOURCE)) != 0
               ? fr_check_not_parent(term.type, "written")
               : FR_OK;
}

fr_result fr_query_check(const fr_query_desc *desc) {
    if (desc->name != NULL && desc->name[0] == '\0') {
        return fr_raise(FR_ERROR_ARGUMENT,
                        "a query's name is empty; give it one, or NULL for the default");
    }
    fr_result result = desc->name != NULL ? fr_check_name(desc->name, "a query") : FR_OK;
    bool selects = false;
    for (uint32_t i = 0; i < FR_MAX_TERMS && result == FR_OK; i++) {
        if (!is_blank(desc->terms[i])) {
            const fr_term_kind kind = desc->terms[i].kind;
            result = check_term(desc->terms, i);
            selects = selects || (result == FR_OK && (rules[kind].required || kind == FR_TERM_ANY));
        }
    }
    if (result == FR_OK && !selects) {
        return fr_raise(FR_ERROR_ARGUMENT, "the query requires no type; add a term of FR_READ, "
                                           "FR_WRITE, FR_WITH, FR_ANY, FR_CHANGED or FR_ADDED");
    }
    return result;
}

bool fr_query_desc_filters(const fr_query_desc *desc) {
    bool filters = false;
    for (uint32_t i = 0; i < FR_MAX_TERMS; i++) {
        const fr_term_kind kind = desc->terms[i].kind;
        filters = filters || kind == FR_TERM_CHANGED || kind == FR_TERM_ADDED;
    }
    return filters;
}

static void add_access(fr_query *query, fr_component *component, uint32_t uses) {
    const fr_type type = component->type->id;
    fr_access *access = query->access;
    while (access->type != 0 && access->type != type) {
        access++;
    }
    query->access_count += access->type == 0;
    *access =
        (fr_access){type, (uint16_t)(access->uses | uses), (uint16_t)component->index, component};
    query->uses |= uses;
    query->written_bits |= (uses & FR_USE_WRITE) != 0 ? fr_type_bit(type) : 0;
    query->read_bits |= (uses & FR_USE_READ) != 0 ? fr_type_bit(type) : 0;
    query->looked_up_bits |= (uses & FR_USE_LOOKUP) != 0 ? fr_type_bit(type) : 0;
    if ((access->uses & FR_USE_WRITE) != 0 && (access->uses & FR_USE_LOOKUP) != 0) {
        query->writes_lookup = component->type;
    }
    if ((access->uses & FR_USE_WRITE) != 0 && (access->uses & FR_USE_CHANGED) != 0) {
        query->uses |= FR_USE_OWN_CHANGES;
    }
}

fr_result fr_query_digest(fr_query *query, fr_component_manager *components,
                          const fr_query_desc *desc) {
    query->env = components->env;
    query->components = components;
    query->batch_size = desc->batch_size;
    query->named = desc->name != NULL;
    for (uint32_t i = 0; i < FR_MAX_TERMS && !is_blank(desc->terms[i]); i++) {
        const fr_term term = desc->terms[i];
        const struct term_rule *rule = &rules[term.kind];
        fr_component *component = NULL;
        const fr_result adopted = fr_components_adopt(components, term.type, &component);
        if (adopted != FR_OK) {
            return adopted;
        }
        query->terms[query->term_count++] = term;
        query->sparse_terms |= (uint32_t)component->sparse << i;
        query->required_bits |= rule->required && !component->sparse ? fr_type_bit(term.type) : 0;
        query->shows |= component->type->hides;
        if (rule->uses != 0) {
            add_access(query, component, rule->uses | (component->sparse ? FR_USE_SPARSE : 0));
        }
    }
    query->uses |= query->shows != 0 && query->written_bits != 0 ? FR_USE_WRITES_HIDDEN : 0;
    query->match_bytes =
        (uint32_t)(sizeof(fr_match) + query->access_count * sizeof(fr_match_column));
    query->read_bits = (query->uses & FR_USE_FILTER) == 0 ? query->read_bits : 0;
    return FR_OK;
}

void fr_query_default_name(const fr_query *query, char *name, size_t capacity) {
    fr_text text = fr_text_over(name, capacity);
    for (uint32_t i = 0; i < query->term_count; i++) {
        fr_text_add(&text, "%s%s %s", i > 0 ? ", " : "", rules[query->terms[i].kind].word,
                    fr_type_name(query->terms[i].type));
    }
}

fr_criteria fr_query_criteria(const fr_query *query) {
    fr_criteria criteria = {.shows = query->shows};
    for (uint32_t i = 0; i < query->term_count; i++) {
        const fr_term term = query->terms[i];
        if (rules[term.kind].required || rules[term.kind].role == ROLE_GROUP ||
            term.kind == FR_TERM_WITHOUT) {
            criteria.terms[criteria.term_count++] = term;
        }
    }
    return criteria;
}

static bool terms_hold(const fr_term *terms, uint32_t count, uint32_t held) {
    bool group_met = true;
    for (uint32_t i = 0; i < count; i++) {
        const fr_term_kind kind = terms[i].kind;
        const bool has = (held >> i & 1) != 0;
        if (kind == FR_TERM_OR) {
            group_met = group_met || has;
        } else if (!group_met || (has ? kind == FR_TERM_WITHOUT : rules[kind].required)) {
            return false;
        } else {
            group_met = has || kind != FR_TERM_ANY;
        }
    }
    return group_met;
}

bool fr_criteria_hold(const fr_criteria *criteria, uint32_t held, uint32_t hides) {
    return (hides & ~criteria->shows) == 0 &&
           terms_hold(criteria->terms, criteria->term_count, held);
}

bool fr_term_requires(fr_term term) {
    return rules[term.kind].required;
}

bool fr_query_matches_archetype(const fr_query *query, const fr_archetype *archetype) {
    if ((query->required_bits & ~archetype->type_bits) != 0 ||
        (archetype->hides & ~query->shows) != 0) {
        return false;
    }
    uint32_t held = 0;
    for (uint32_t i = 0; i < query->term_count; i++) {
        const fr_term term = query->terms[i];
        const bool has = (query->sparse_terms >> i & 1) != 0
                             ? term.kind != FR_TERM_WITHOUT
                             : fr_column_of(archetype, term.type) != NULL;
        held |= (uint32_t)has << i;
    }
    return terms_hold(query->terms, query->term_count, held);
}
