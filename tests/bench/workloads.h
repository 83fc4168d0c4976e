/* The workloads, in the order of the table. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "trial.h"

enum {
    MAX_TRIALS = 8
};

typedef struct workload {
    const char *name;
    const char *about;        /* for --help, and under the table */
    trial trials[MAX_TRIALS]; /* up to the first without a label */
    /* For one that measures Freyr alone, in its own way. */
    void (*custom)(const char *name, bool quick, table *results);
} workload;

/* Ends with one that has no name. */
extern const workload workloads[];

void measure_scaling(const char *name, bool quick, table *results);

#endif
