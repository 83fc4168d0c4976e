/* A component that owns heap memory, with hooks that count its values. Thread-safe. */
#ifndef TESTS_OWNED_H
#define TESTS_OWNED_H

#include "fixture.h"

typedef struct Owned {
    int *number;
} Owned;
FR_TYPE(Owned);

typedef struct owned_ledger {
    atomic_int live;          /* non-zero values made or copied, less those destroyed */
    atomic_int copies;        /* calls of `copy` so far, failed ones included */
    atomic_int fail_copy_at;  /* the call that returns FR_ERROR_USER, counted from 1; 0: none */
    atomic_int zeroes_copied; /* which the library promises never to ask for */
} owned_ledger;

Owned owned_make(owned_ledger *ledger, int number);
/* For a value that the library did not take over. */
void owned_drop(owned_ledger *ledger, Owned value);
fr_component_desc owned_hooks(owned_ledger *ledger);
/* Registers owned_hooks, asserting that it works, and returns `ledger`. */
owned_ledger *owned_register(fr_registry *registry, owned_ledger *ledger);
/* The entity's number: 0 for a zero value, -1 for none. */
int owned_of(fr_registry *registry, fr_entity entity);

#endif
