/* A plugin that hands the registry every kind of function pointer and string. Its builds differ in
 * STEP, so a test can tell whose code ran. */
#include "plugin.h"

#include <stdlib.h>

static void destroy_label(void *context, void *value) {
    tally *counts = context;
    const Label *label = value;
    counts->labels_destroyed += STEP;
    free(label->text);
}

static void count_ping(fr_registry *registry, const void *event, void *context) {
    tally *counts = context;
    (void)registry;
    (void)event;
    counts->pings += STEP;
}

static void count_addition(fr_registry *registry, const fr_change *change, void *context) {
    tally *counts = context;
    (void)registry;
    (void)change;
    counts->additions += STEP;
}

static void add_step(const fr_view *view, void *context) {
    Score *scores = FR_COLUMN_MUT(view, Score);
    (void)context;
    for (uint32_t i = 0; scores != NULL && i < view->count; i++) {
        scores[i].value += STEP;
    }
}

static fr_result scorer_init(fr_registry *registry, void *self) {
    const scorer *state = self;
    const fr_component_desc label = {
        .type = FR_ID(Label), .destroy = destroy_label, .context = state->tally};
    const fr_observer_desc observer = {
        .type = FR_ID(Score), .on_add = count_addition, .context = state->tally};
    fr_result result = fr_component_register(registry, &label);
    if (result == FR_OK) {
        result = fr_event_subscribe(registry, FR_ID(Ping), count_ping, state->tally, NULL);
    }
    return result == FR_OK ? fr_observer_register(registry, &observer, NULL) : result;
}

static void scorer_reload(fr_registry *registry, void *self) {
    const scorer *state = self;
    state->tally->reloads += STEP;
    scorer_init(registry, self);
}

static void scorer_update(fr_registry *registry, void *self, float dt) {
    scorer *state = self;
    const fr_query_desc scores = {.name = "plugin's query", .terms = {FR_WRITE(Score)}};
    (void)dt;
    state->frames++;
    state->tally->updates += STEP;
    fr_zone_begin(registry, "plugin's zone");
    fr_query_each_async(fr_query_get(registry, &scores), add_step, FR_NO_CONTEXT);
    fr_zone_end(registry);
}

static const fr_system_vtable scorer_system = {
    .name = "Scorer",
    .state_size = sizeof(scorer),
    .inject = {FR_INJECT(scorer, tally, "Tally")},
    .init = scorer_init,
    .reload = scorer_reload,
    .update = scorer_update,
};

static void destroy_service(fr_registry *registry, void *self) {
    const scorer *state = self;
    (void)registry;
    state->tally->services_destroyed += STEP;
}

typedef struct Secret {
    int code;
} Secret;
FR_TYPE_NAMED(Secret, "plugin's type");

/* The second build adds an enumerator. No code uses the tags. */
#if STEP == 1
FR_ENUM(Sky, CLEAR);
#else
FR_ENUM(Sky, CLEAR, STORM);
#endif
FR_STRUCT(Weather, (Sky, sky));
FR_STRUCT(Cloud, (int, height, 1 + STEP)); /* only files use it */
FR_TAG(Wanted);
FR_TAG(Unwanted);

static fr_type weather_type(void) {
    return FR_ID(Weather);
}

static fr_result install(fr_registry *registry, tally *counts) {
    const fr_pipeline_desc pipeline = {.name = "plugin's pipeline", .systems = {&scorer_system}};
    const fr_service_desc service = {.name = "plugin's service",
                                     .state_size = sizeof(scorer),
                                     .initial_state = &(scorer){.tally = counts},
                                     .destroy = destroy_service};
    const bool installed = fr_pipeline_register(registry, &pipeline, FR_APPEND, NULL) == FR_OK &&
                           fr_service_register(registry, &service) == FR_OK &&
                           fr_service_get(registry, service.name) != NULL &&
                           FR_DESCRIBE(registry, Secret, FR_FIELD(Secret, code)) == FR_OK &&
                           FR_SET_RESOURCE(registry, Secret, {42}) == FR_OK;
    return installed ? FR_OK : fr_last_error();
}

static fr_type score_type(void) {
    return FR_ID(Score);
}

static fr_entity create_scored(fr_registry *registry) {
    return FR_CREATE(registry, FR_VALUE(Score, {STEP}));
}

static fr_result iterate(fr_query *query) {
    return fr_query_each(query, add_step, NULL);
}

const plugin_api plugin = {&scorer_system, install,  score_type,  create_scored,
                           iterate,        add_step, weather_type};
