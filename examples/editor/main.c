/* What an editor does to a game that it knows nothing about: it lists the pipelines, systems and
 * archetypes, prints an entity through its field descriptions, and plays, pauses, steps, reorders
 * and stops. Stopping restores the snapshot that playing took.
 *
 * Output:
 *   PIPELINE   RATE         STATE    SYSTEMS
 *   physics    4 Hz         paused   gravity, movement
 *   weather    2 Hz         paused   rain
 *   ENTITIES   CHUNKS       ARCHETYPE
 *   1          1            Body, Label
 *   > select the entity that has a Label
 *     Body {position: [0, 0], velocity: [4, 12]}
 *     Label {text: "ball"}
 *   > play for a second
 *     Body {position: [4, 7], velocity: [4, 4]}
 *     Label {text: "ball"}
 *   ENTITIES   CHUNKS       ARCHETYPE
 *   1          1            Body, Label
 *   50         1            Body, Raindrop
 *   > pause for a second, then step physics
 *     Body {position: [5, 7.5], velocity: [4, 2]}
 *     Label {text: "ball"}
 *   > stop
 *     Body {position: [0, 0], velocity: [4, 12]}
 *     Label {text: "ball"}
 *   ENTITIES   CHUNKS       ARCHETYPE
 *   1          1            Body, Label
 *   > put movement before gravity, make weather first and faster, then step physics
 *   PIPELINE   RATE         STATE    SYSTEMS
 *   weather    8 Hz         paused   rain
 *   physics    4 Hz         paused   movement, gravity
 *     Body {position: [1, 3], velocity: [4, 10]}
 *     Label {text: "ball"}
 */
#include "example.h"
#include "game.h"

#include <stdio.h>

/* ---- Panels ---- */

static void show_pipelines(const fr_registry *registry) {
    printf("%-10s %-12s %-8s %s\n", "PIPELINE", "RATE", "STATE", "SYSTEMS");
    fr_pipeline_id id;
    fr_pipeline_info info;
    for (size_t i = 0; fr_pipeline_at(registry, i, &id); i++) {
        fr_pipeline_get(registry, id, &info);
        char rate[32] = "every frame";
        if (info.rate > 0) {
            snprintf(rate, sizeof rate, "%g Hz", info.rate);
        }
        printf("%-10s %-12s %-8s", info.name, rate, info.enabled ? "running" : "paused");
        for (size_t s = 0; s < info.system_count; s++) {
            printf("%s %s", s > 0 ? "," : "", fr_system_name(info.systems[s]));
        }
        printf("\n");
    }
}

static void show_archetype(const fr_archetype_info *info, void *context) {
    (void)context;
    printf("%-10zu %-12zu %s\n", info->entity_count, info->chunk_count, info->name);
}

static void show_archetypes(fr_registry *registry) {
    printf("%-10s %-12s %s\n", "ENTITIES", "CHUNKS", "ARCHETYPE");
    fr_archetype_each(registry, show_archetype, NULL);
}

static void show_entity(fr_registry *registry, fr_entity entity) {
    fr_archetype_info archetype;
    if (!fr_archetype_of(registry, entity, &archetype)) {
        printf("  nothing is selected\n");
        return;
    }
    for (size_t i = 0; i < archetype.type_count; i++) {
        const fr_type type = archetype.types[i];
        fr_type_info info;
        fr_type_get(type, &info);
        char text[256] = "(a tag)";
        if (info.size > 0) {
            fr_value_print(registry, type, fr_entity_get(registry, entity, type), text,
                           sizeof text);
        }
        printf("  %s %s\n", info.name, text);
    }
}

/* ---- The toolbar ---- */

static void set_running(fr_registry *registry, bool running) {
    fr_pipeline_id id;
    for (size_t i = 0; fr_pipeline_at(registry, i, &id); i++) {
        fr_pipeline_set_enabled(registry, id, running);
    }
}

static fr_pipeline_id find_pipeline(const fr_registry *registry, const char *name) {
    fr_pipeline_id id;
    if (!fr_pipeline_find(registry, name, &id)) {
        fail("no pipeline has that name");
    }
    return id;
}

/* Runs a pipeline once, paused or not. */
static void step(fr_registry *registry, fr_pipeline_id id) {
    fr_pipeline_info info;
    fr_pipeline_get(registry, id, &info);
    fr_pipeline_run(registry, id, info.interval);
}

static void wait_one_second(fr_registry *registry) {
    for (int frame = 0; frame < 60; frame++) {
        fr_registry_update(registry, 1.0f / 60);
    }
}

/* ---- A session ---- */

int main(int argc, char **argv) {
    parse_options(argc, argv, NULL, 0);
    fr_registry *registry = create_registry(0);
    load_game(registry);
    set_running(registry, false);
    show_pipelines(registry);
    show_archetypes(registry);

    printf("> select the entity that has a Label\n");
    const fr_query_desc labelled = {.terms = {{fr_type_find(registry, "Label"), FR_TERM_WITH}}};
    const fr_entity selected = fr_query_first(fr_query_get(registry, &labelled));
    show_entity(registry, selected);

    printf("> play for a second\n");
    fr_snapshot *before_play = fr_snapshot_create(registry, NULL);
    fr_snapshot_take(registry, before_play);
    set_running(registry, true);
    wait_one_second(registry);
    show_entity(registry, selected);
    show_archetypes(registry);

    printf("> pause for a second, then step physics\n");
    set_running(registry, false);
    wait_one_second(registry);
    const fr_pipeline_id physics = find_pipeline(registry, "physics");
    step(registry, physics);
    show_entity(registry, selected);

    printf("> stop\n");
    fr_snapshot_restore(registry, before_play);
    show_entity(registry, selected);
    show_archetypes(registry);

    printf("> put movement before gravity, make weather first and faster, then step physics\n");
    fr_system_move(registry, fr_system_id_of("movement"), physics, 0);
    const fr_pipeline_id weather = find_pipeline(registry, "weather");
    fr_pipeline_move(registry, weather, 0);
    fr_pipeline_set_rate(registry, weather, 8);
    show_pipelines(registry);
    step(registry, physics);
    show_entity(registry, selected);

    fr_snapshot_destroy(before_play);
    fr_registry_destroy(registry);
    return 0;
}
