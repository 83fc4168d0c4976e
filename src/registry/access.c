#include "registry/access.h"

void *fr_access_refuse(fr_env *env, const char *call, const fr_query *query, fr_type type,
                       const char *term) {
    if (fr_type_entry_of(type) == NULL) {
        fr_report(env, call, fr_type_unknown(type));
    } else if (query == NULL) {
        fr_report(env, call,
                  fr_raise(FR_ERROR_ACCESS,
                           "this async callback has no query, so it may not touch %s; use "
                           "fr_query_each_async",
                           fr_type_name(type)));
    } else {
        fr_report(env, call,
                  fr_raise(FR_ERROR_ACCESS,
                           "query \"%s\" does not declare this use of %s; it takes %s", query->name,
                           fr_type_name(type), term));
    }
    return NULL;
}

void *fr_access_missing(const fr_registry *registry, fr_type type, const char *call) {
    if (fr_type_entry_of(type) == NULL) {
        fr_leave(registry, call, fr_type_unknown(type));
    }
    return NULL;
}
