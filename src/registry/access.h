/* Holds async callbacks to what they declared. For the calls that hand out pointers to values. */
#ifndef FR_REGISTRY_ACCESS_H
#define FR_REGISTRY_ACCESS_H

#include "registry/registry.h"

static inline bool fr_access_declared(const fr_scope *scope, fr_type type, uint32_t use) {
    return scope->access != NULL && (fr_query_uses(scope->access, type) & use) != 0;
}

/* Both give NULL, for the public call to return. */

/* Reports that `query`, which may be NULL, lacks the `term` that this use of the type takes. */
FR_COLD void *fr_access_refuse(fr_env *env, const char *call, const fr_query *query, fr_type type,
                               const char *term);
/* A missing value is no failure, but a made-up type is. */
void *fr_access_missing(const fr_registry *registry, fr_type type, const char *call);

#endif
