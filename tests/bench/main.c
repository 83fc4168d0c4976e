/* freyr_bench: Freyr beside flat arrays, and beside flecs and EnTT where they are installed. */
#include "os.h"
#include "workloads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2,
    LINE_WIDTH = 100,
    NOTE_INDENT = 14
};

typedef struct options {
    bool check;
    bool quick;
    bool markdown;
    const char *chart;
    uint64_t picked; /* a bit for each workload */
} options;

static const lineup players = {{
    [SIDE_FREYR] = &with_freyr,
    [SIDE_OWN] = &with_freyr,
    [SIDE_FLAT] = &with_arrays,
#ifdef BENCH_HAS_FLECS
    [SIDE_FLECS] = &with_flecs,
#endif
#ifdef BENCH_HAS_ENTT
    [SIDE_ENTT] = &with_entt,
#endif
}};

static bool is_picked(uint64_t picked, const workload *load) {
    return picked == 0 || (picked >> (load - workloads) & 1) != 0;
}

static void print_wrapped(const char *text) {
    const size_t room = LINE_WIDTH - NOTE_INDENT;
    while (strlen(text) > room) {
        size_t length = room;
        while (text[length] != ' ') {
            length--;
        }
        printf("%.*s\n%*s", (int)length, text, NOTE_INDENT, "");
        text += length + 1;
    }
    puts(text);
}

static void print_notes(uint64_t picked, bool markdown) {
    for (const workload *load = workloads; load->name != NULL; load++) {
        if (is_picked(picked, load) && markdown) {
            printf("- `%s`: %s\n", load->name, load->about);
        } else if (is_picked(picked, load)) {
            printf("  %-*s", NOTE_INDENT - 2, load->name);
            print_wrapped(load->about);
        }
    }
}

static void print_help(void) {
    puts("Usage: freyr_bench [options] [workload...]\n"
         "\n"
         "Runs the named workloads, or all. Fails if the contestants' results differ.\n"
         "\n"
         "  --check       also fail if a target is missed, and end with a line that names those\n"
         "  --quick       a few calls in small worlds: compares results, but judges no target\n"
         "  --markdown    print the table as Markdown\n"
         "  --chart FILE  write the ratios as an SVG bar chart\n"
         "\n"
         "Workloads:");
    print_notes(0, false);
}

static _Noreturn void refuse(const char *problem, const char *argument) {
    fprintf(stderr, "freyr_bench: %s%s (see --help)\n", problem, argument);
    exit(EXIT_USAGE);
}

static uint64_t workload_bit(const char *name) {
    for (size_t i = 0; workloads[i].name != NULL; i++) {
        if (strcmp(workloads[i].name, name) == 0) {
            return UINT64_C(1) << i;
        }
    }
    refuse(name[0] == '-' ? "no such option: " : "no such workload: ", name);
}

static options parse(int argc, char **argv) {
    options chosen = {0};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help();
            exit(EXIT_SUCCESS);
        } else if (strcmp(argv[i], "--check") == 0) {
            chosen.check = true;
        } else if (strcmp(argv[i], "--quick") == 0) {
            chosen.quick = true;
        } else if (strcmp(argv[i], "--markdown") == 0) {
            chosen.markdown = true;
        } else if (strcmp(argv[i], "--chart") == 0) {
            if (++i == argc) {
                refuse("--chart needs a file name", "");
            }
            chosen.chart = argv[i];
        } else {
            chosen.picked |= workload_bit(argv[i]);
        }
    }
    if (chosen.check && chosen.quick) {
        refuse("--quick measures no target, so it cannot go with --check", "");
    }
    return chosen;
}

static void print_preamble(const options *chosen) {
    for (side peer = SIDE_FLECS; peer <= SIDE_ENTT; peer++) {
        if (players.sides[peer] != NULL) {
            printf("With %s %s.\n", side_name(peer), players.sides[peer]->version);
        } else {
            printf("%s was not found: install it and add its prefix to CMAKE_PREFIX_PATH.\n",
                   side_name(peer));
        }
    }
#ifndef BENCH_IS_RELEASE
    puts("This is not a plain release build, so its figures mean little.");
#endif
    if (chosen->quick) {
        puts(
            "A quick run: the worlds are smaller than the cases say, and the figures mean little.");
    }
    puts("In brackets: Freyr's figure over that one, the median of the turns. Flat arrays always "
         "use one thread.\n");
}

/* Returns whether the results agree. */
static bool run_workload(const workload *load, bool quick, table *results) {
    bool agreed = true;
    if (load->custom != NULL) {
        load->custom(load->name, quick, results);
    }
    for (size_t i = 0; i < MAX_TRIALS && load->trials[i].label != NULL; i++) {
        const trial test = quick ? trial_shortened(&load->trials[i]) : load->trials[i];
        const side dissenter = trial_run(&test, load->name, &players, results);
        if (dissenter != SIDE_COUNT) {
            fprintf(stderr, "freyr_bench: %s (%s): %s's results differ from the flat arrays'\n",
                    load->name, test.label, side_name(dissenter));
            agreed = false;
        }
    }
    return agreed;
}

/* Called before the run too, without emptying the file, so that a bad path costs no minute. */
static FILE *open_chart(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (file == NULL) {
        fprintf(stderr, "freyr_bench: cannot write %s: %s\n", path, strerror(errno));
        exit(EXIT_USAGE);
    }
    return file;
}

int main(int argc, char **argv) {
    if (argc == 4 && strcmp(argv[1], RESIDENT_OPTION) == 0) {
        trial_report_resident(&players, argv[2], argv[3]);
        return EXIT_SUCCESS;
    }
    const options chosen = parse(argc, argv);
    if (chosen.chart != NULL) {
        fclose(open_chart(chosen.chart, "a"));
    }
    static table results;
    results.out = stdout;
    results.markdown = chosen.markdown;

    print_preamble(&chosen);
    bool agreed = true;
    for (const workload *load = workloads; load->name != NULL; load++) {
        if (is_picked(chosen.picked, load)) {
            agreed = run_workload(load, chosen.quick, &results) && agreed;
        }
    }
    puts("");
    print_notes(chosen.picked, chosen.markdown);
    puts(agreed ? "\nThe contestants' results agree." : "\nThe contestants' results DIFFER.");

    if (chosen.chart != NULL) {
        FILE *file = open_chart(chosen.chart, "w");
        table_chart(&results, file);
        os_require(ferror(file) == 0 && fclose(file) == 0, "could not write the whole chart");
    }
    const bool met = !chosen.check || table_check(&results);
    return agreed && met ? EXIT_SUCCESS : EXIT_FAILURE;
}
