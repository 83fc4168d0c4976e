/* Checked mode, as the public calls see it. They take no short way in a scope that is FR_CHECKED,
 * and tell the checker what they do. Each of these may call on_error. */
#ifndef FR_CHECK_CHECKER_H
#define FR_CHECK_CHECKER_H

#include "check/state.h"
#include "world/change/command.h"

typedef struct fr_checked_parts {
    fr_passes *passes;
    const fr_system_manager *systems;
    const fr_hierarchy *hierarchy;
    const fr_resources *resources;
} fr_checked_parts;

/* NULL if there is no memory. */
fr_checker *fr_checker_new(fr_checked_parts parts);
/* Precedes the destruction of the component manager. NULL does nothing. */
void fr_checker_delete(fr_checker *checker);
void fr_checker_trim(fr_checker *checker);

/* ---- For any of the registry's threads ---- */

/* The caller is given the values of these entities, which lie side by side; or with NULL, a
 * resource. `scope` is NULL outside callbacks, and `values` if there is no value. */
typedef struct fr_lending {
    const fr_component *component;
    const void *values;
    const fr_entity *entities;
    uint32_t count;
    bool writes;
    bool from_view;
} fr_lending;

void fr_checker_lend(fr_checker *checker, const fr_scope *scope, fr_lending lending);
/* The caller learns who has the type, or who lost it; or has the library write it. */
void fr_checker_use_type(fr_checker *checker, const fr_scope *scope, fr_type type, bool writes);
void fr_checker_use_query(fr_checker *checker, const fr_scope *scope, const fr_query *query);
void fr_checker_send_event(fr_checker *checker, const fr_scope *scope, fr_type type);
/* The request is valid. `waits` says that it will be recorded. */
void fr_checker_request(fr_checker *checker, const fr_scope *scope, const fr_request *request,
                        bool waits);
/* All of the callback's variables lay below `stack`. */
void fr_checker_after_callback(fr_checker *checker, const fr_scope *scope, uintptr_t stack);

/* ---- For the driver ---- */

/* Precedes a call in which the library may write values. `whole` also looks over the world. */
void fr_checker_settle(fr_checker *checker, const fr_scope *scope, bool whole);
/* Precedes structural changes, once the library has copied the values that it was given. It does
 * not call on_error. Unless it is in a monitor, rows move, but not those that the arguments
 * point into. */
void fr_checker_before_changes(fr_checker *checker, const fr_scope *scope, fr_arguments arguments);
/* Follows the queuing of a pass, and runs it. */
void fr_checker_run_pass(fr_checker *checker, const fr_scope *scope, const fr_query *query,
                         fr_context context);
void fr_checker_after_description(fr_checker *checker, fr_type type);
void fr_checker_before_load(fr_checker *checker);
void fr_checker_after_load(fr_checker *checker, const fr_scope *scope);
void fr_checker_after_hash(fr_checker *checker);
void fr_checker_after_pipeline(fr_checker *checker, const fr_pipeline_desc *desc);

#endif
