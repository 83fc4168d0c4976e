#include "check/checker.h"

#include "check/contexts.h"
#include "check/descriptions.h"
#include "check/findings.h"
#include "check/loans.h"
#include "check/quarantine.h"
#include "check/requests.h"
#include "check/roles.h"
#include "check/vacancies.h"

/* How many places of sparse values are searched after each hook. */
#define LATEST_VACANCIES 256U

static size_t bytes_of_lanes(const fr_env *env) {
    return ((size_t)env->thread_count + 1) * sizeof(fr_loan_lane);
}

fr_checker *fr_checker_new(fr_checked_parts parts) {
    fr_env *env = parts.passes->env;
    fr_checker *checker = FR_NEW(&env->memory, fr_checker);
    fr_loan_lane *lanes = fr_allocate_zeroed(&env->memory, bytes_of_lanes(env), FR_CACHE_LINE);
    if (checker == NULL || lanes == NULL) {
        fr_release(&env->memory, checker, sizeof *checker);
        fr_release(&env->memory, lanes, bytes_of_lanes(env));
        return NULL;
    }
    checker->env = env;
    checker->world = parts.passes->world;
    checker->components = checker->world->components;
    checker->passes = parts.passes;
    checker->systems = parts.systems;
    checker->hierarchy = parts.hierarchy;
    checker->resources = parts.resources;
    checker->lanes = lanes;
    checker->rounds = 1;
    checker->components->on_release =
        (fr_release_listener){fr_vacancies_note, fr_quarantine_forget_chunk, checker};
    atomic_store(&checker->tickets, 1);
    fr_mutex_init(&checker->lock);
    return checker;
}

void fr_checker_trim(fr_checker *checker) {
    fr_quarantine_trim(checker);
    fr_loans_trim(checker);
    FR_RELEASE_ARRAY(&checker->env->memory, &checker->vacancies);
}

void fr_checker_delete(fr_checker *checker) {
    if (checker == NULL) {
        return;
    }
    fr_memory *memory = &checker->env->memory;
    checker->components->on_release = (fr_release_listener){0};
    fr_checker_trim(checker);
    fr_contexts_destroy(checker);
    fr_findings_destroy(checker);
    FR_RELEASE_ARRAY(memory, &checker->types);
    FR_RELEASE_ARRAY(memory, &checker->parents);
    fr_mutex_destroy(&checker->lock);
    fr_release(memory, checker->lanes, bytes_of_lanes(checker->env));
    fr_release(memory, checker, sizeof *checker);
}

/* NULL on a thread that is not the registry's, which can only have been handed a view. */
static const fr_scope *checked_scope(const fr_checker *checker, const fr_scope *scope) {
    if (scope == NULL) {
        return fr_is_driver(checker->env) ? &checker->env->outside : NULL;
    }
    return (scope->where & FR_CHECKED) != 0 ? scope : NULL;
}

void fr_checker_use_type(fr_checker *checker, const fr_scope *scope, fr_type type, bool writes) {
    (writes ? fr_roles_check_write : fr_roles_check_read)(checker, scope, type);
    fr_findings_tell(checker);
}

void fr_checker_lend(fr_checker *checker, const fr_scope *scope, fr_lending lending) {
    scope = checked_scope(checker, scope);
    const fr_loan loan = {lending.component,
                          lending.values,
                          lending.count,
                          lending.writes,
                          lending.from_view,
                          lending.entities != NULL ? *lending.entities : FR_NO_ENTITY,
                          scope != NULL ? scope->caller.author : 0};
    if (loan.values != NULL) {
        fr_loans_open(checker, scope, &loan, lending.entities);
        fr_quarantine_note_loan(checker, &loan);
    }
    if (scope != NULL && (loan.values != NULL || !loan.writes)) {
        fr_checker_use_type(checker, scope, loan.component->type->id, loan.writes);
    }
}

void fr_checker_use_query(fr_checker *checker, const fr_scope *scope, const fr_query *query) {
    fr_roles_check_query(checker, scope, query);
    if (!fr_scope_is_async(scope)) {
        fr_requests_check_prefabs(checker, scope);
    }
    fr_findings_tell(checker);
}

void fr_checker_send_event(fr_checker *checker, const fr_scope *scope, fr_type type) {
    fr_roles_check_event(checker, scope, type);
    fr_findings_tell(checker);
}

void fr_checker_request(fr_checker *checker, const fr_scope *scope, const fr_request *request,
                        bool waits) {
    fr_roles_check_request(checker, scope, request);
    fr_requests_check(checker, scope, request, waits);
    if (!fr_scope_is_async(scope)) {
        if (checker->types_seen != checker->components->components.count) {
            fr_descriptions_check_new(checker);
        }
        /* It costs by the size of the world, so ever fewer clones bring it on. */
        const bool clones = request->type->has_other && request->type->subject != FR_SUBJECT_LIVING;
        checker->clones += clones;
        if (clones && (checker->clones & (checker->clones - 1)) == 0) {
            fr_descriptions_check_handles(checker);
        }
    }
    if (!waits) {
        fr_loans_close(checker, scope, 0);
        fr_quarantine_search_latest(checker);
        fr_vacancies_search(checker, scope, LATEST_VACANCIES);
    }
    fr_findings_tell(checker);
}

void fr_checker_after_callback(fr_checker *checker, const fr_scope *scope, uintptr_t stack) {
    fr_loans_close(checker, scope, scope->depth);
    if (fr_scope_is_async(scope)) {
        atomic_store_explicit(&checker->any_view, true, memory_order_relaxed);
    } else if ((scope->where & FR_IN_ITERATION) == 0) {
        fr_contexts_after_callback(checker, stack);
    }
    if ((scope->where & (FR_IN_ASYNC | FR_IN_ITERATION | FR_IN_DELIVERY)) == 0) {
        fr_quarantine_search_latest(checker);
        fr_vacancies_search(checker, scope, LATEST_VACANCIES);
    }
    fr_findings_tell(checker);
}

void fr_checker_settle(fr_checker *checker, const fr_scope *scope, bool whole) {
    fr_loans_close(checker, scope, 0);
    fr_requests_check_prefabs(checker, scope);
    if (whole) {
        fr_quarantine_search_all(checker);
        fr_vacancies_search(checker, scope, SIZE_MAX);
        fr_descriptions_check_new(checker);
        fr_descriptions_check_handles(checker);
    }
    fr_findings_tell(checker);
}

void fr_checker_before_changes(fr_checker *checker, const fr_scope *scope, fr_arguments arguments) {
    fr_loans_close(checker, scope, 0);
    if ((scope->where & FR_IN_MONITOR) == 0) {
        checker->rounds++;
        fr_quarantine_move_lent(checker, &arguments);
        fr_vacancies_before_changes(checker, scope);
    }
}

void fr_checker_run_pass(fr_checker *checker, const fr_scope *scope, const fr_query *query,
                         fr_context context) {
    fr_contexts_run_pass(checker, scope, query, context.copy_size == 0 ? context.data : NULL);
    fr_checker_use_query(checker, scope, query);
}

void fr_checker_after_description(fr_checker *checker, fr_type type) {
    fr_descriptions_check(checker, fr_component_of(checker->components, type));
    fr_findings_tell(checker);
}

void fr_checker_before_load(fr_checker *checker) {
    checker->loads++;
    checker->strays = fr_requests_count_strays(checker);
}

void fr_checker_after_load(fr_checker *checker, const fr_scope *scope) {
    checker->loads--;
    if (fr_requests_count_strays(checker) > checker->strays) {
        fr_requests_note_strays(checker, scope);
    }
}

void fr_checker_after_hash(fr_checker *checker) {
    fr_descriptions_check_hashed(checker);
    fr_findings_tell(checker);
}

void fr_checker_after_pipeline(fr_checker *checker, const fr_pipeline_desc *desc) {
    fr_roles_check_vtables(checker, desc);
    fr_findings_tell(checker);
}
