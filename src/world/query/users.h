/* The systems that have used a query or a type, and how. Only the debugging calls read it, so a use
 * for which there is no memory is noted the next time. */
#ifndef FR_WORLD_QUERY_USERS_H
#define FR_WORLD_QUERY_USERS_H

#include "base/scope/scope.h"
#include "world/query/readers.h"

enum {
    /* Of a query. */
    FR_USER_ASKS = 1 << 0,
    FR_USER_RUNS = 1 << 1,
    /* Of a type. */
    FR_USER_READS_RESOURCE = 1 << 0,
    FR_USER_WRITES_RESOURCE = 1 << 1,
    FR_USER_PROPAGATES_FROM = 1 << 2,
    FR_USER_PROPAGATES_TO = 1 << 3,
    FR_USER_OBSERVES = 1 << 4,
    FR_USER_READS_REMOVALS = 1 << 5
};

/* All zeroes is none. */
typedef struct fr_users {
    fr_reader last[2]; /* systems with the same terms share a query, and take turns */
    fr_readers all;    /* positions are those bits; some systems may have gone */
} fr_users;

void fr_users_add(fr_users *users, fr_memory *memory, uint64_t serial, uint32_t use);

static inline bool fr_user_has(fr_reader user, uint64_t serial, uint32_t use) {
    return user.serial == serial && (user.position & use) != 0;
}

/* For the driver. `serial` is fr_caller.reader. */
static inline void fr_users_note(fr_users *users, fr_memory *memory, uint64_t serial,
                                 uint32_t use) {
    if (FR_UNLIKELY(!fr_user_has(users->last[0], serial, use)) && serial != 0 &&
        !fr_user_has(users->last[1], serial, use)) {
        fr_users_add(users, memory, serial, use);
    }
}

/* By component. */
typedef FR_ARRAY_OF(fr_users) fr_type_users;

/* For any scope, and does nothing in an async one: its query says what it uses. */
static inline void fr_type_users_note(fr_type_users *types, fr_memory *memory,
                                      const fr_scope *scope, size_t component, uint32_t use) {
    if (!fr_scope_is_async(scope) && scope->caller.reader != 0 &&
        FR_EXTEND(memory, types, component + 1)) {
        fr_users_note(&types->items[component], memory, scope->caller.reader, use);
    }
}

void fr_type_users_release(fr_type_users *types, fr_memory *memory);

#endif
