/* Structural changes that are allowed, and seldom meant. */
#ifndef FR_CHECK_REQUESTS_H
#define FR_CHECK_REQUESTS_H

#include "check/state.h"
#include "world/change/command.h"

/* For any of the registry's threads, with a request that is valid and not yet made or recorded.
 * `waits` says that it will be recorded. */
void fr_requests_check(fr_checker *checker, const fr_scope *scope, const fr_request *request,
                       bool waits);
/* For the driver, around a load. A stray is a prefab's child that is no prefab. */
size_t fr_requests_count_strays(const fr_checker *checker);
void fr_requests_note_strays(fr_checker *checker, const fr_scope *scope);
/* For the driver: looks at the children of the entities that have gained some, or became prefabs.
 * It waits for the recorded changes, as a child may be attached first and tagged afterwards. */
void fr_requests_check_prefabs(fr_checker *checker, const fr_scope *scope);

#endif
