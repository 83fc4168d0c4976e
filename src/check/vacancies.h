/* Pointers to sparse values that are kept after the value has gone. Such a value never moves, so
 * the place that it leaves is poisoned, and watched until the next sync point that changes anything
 * or the next immediate change. For the driver, while no pass runs. */
#ifndef FR_CHECK_VACANCIES_H
#define FR_CHECK_VACANCIES_H

#include "check/state.h"

/* For fr_release_listener. */
void fr_vacancies_note(fr_checker *checker, const fr_component *component, uint32_t index);
/* Looks for writes in the latest `most` places, and blames the caller. */
void fr_vacancies_search(fr_checker *checker, const fr_scope *scope, size_t most);
/* Precedes structural changes, which may fill the places again. */
void fr_vacancies_before_changes(fr_checker *checker, const fr_scope *scope);

#endif
