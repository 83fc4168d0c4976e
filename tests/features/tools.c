/* Tools that work between frames, and the calls that are there for them. */
#include "behaviour.h"

typedef struct tool {
    int frames;
    int runs; /* frames of one pipeline */
    int *order;
    int detached_as;
    action_fn action;
} tool;

static void count_frame(fr_registry *registry, void *context, float *dt) {
    tool *self = context;
    self->frames += dt != NULL;
    self->runs += dt == NULL;
    if (dt != NULL) {
        *dt *= 2;
    }
    if (self->action != NULL) {
        self->action(registry, self);
    }
}

static void note_detach(fr_registry *registry, void *context) {
    tool *self = context;
    self->detached_as = self->order != NULL ? ++*self->order : 1;
    verify_ok(fr_registry_trim(registry));
}

static fr_result attach(fr_registry *r, const char *name, tool *self) {
    return fr_tool_attach(r, &(fr_tool_desc){name, count_frame, note_detach, self, NULL});
}

static void add_dt(fr_registry *registry, void *self, float dt) {
    (void)self;
    FR_RESOURCE_MUT(registry, Score)->value += (int)dt;
}

static fr_pipeline_id add_adder(fr_registry *r) {
    static const fr_system_vtable adder = {.name = "adder", .update = add_dt};
    fr_pipeline_id pipeline;
    assert_ok(FR_SET_RESOURCE(r, Score, {0}));
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&adder}}, 0, &pipeline));
    return pipeline;
}

static void tools_begin_each_frame_and_end_with_the_registry(fr_registry *r) {
    int order = 0;
    tool tools[3] = {{.order = &order}, {.order = &order}, {.order = &order}};
    const fr_pipeline_id pipeline = add_adder(r);
    assert_ok(attach(r, "a", &tools[0]));
    assert_ok(attach(r, "b", &tools[1]));
    assert_ok(attach(r, "c", &tools[2]));
    assert_ok(fr_tool_attach(r, &(fr_tool_desc){.name = "idle"}));
    assert_fails(attach(r, "b", NULL), FR_ERROR_EXISTS, "\"b\"");
    assert_fails(attach(r, NULL, NULL), FR_ERROR_ARGUMENT, "name");
    assert_fails(fr_tool_attach(r, NULL), FR_ERROR_ARGUMENT, "desc");
    assert_ok(fr_tool_detach(r, "b"));
    assert_fails(fr_tool_detach(r, "b"), FR_ERROR_NOT_FOUND, "\"b\"");

    assert_ok(fr_registry_update(r, 1));
    assert_ok(fr_pipeline_run(r, pipeline, 100));
    assert_result(fr_registry_update(r, -1), FR_ERROR_ARGUMENT);
    assert_ok(fr_pipeline_verify(r, &(fr_verify_desc){pipeline, .ticks = 2}, NULL));
    assert_int_equal(FR_RESOURCE(r, Score)->value, 104);
    assert_true(tools[0].frames == 1 && tools[0].runs == 1 && tools[1].frames == 0);
    suite_close();
    assert_true(tools[1].detached_as == 1 && tools[2].detached_as == 2 &&
                tools[0].detached_as == 3);
}

static void misbehave(fr_registry *registry, void *context) {
    fr_pipeline_id pipeline;
    verify(fr_pipeline_at(registry, 0, &pipeline));
    verify_ok(fr_pipeline_run(registry, pipeline, 10));
    verify_result(fr_entity_destroy(registry, dead_entity(registry)), FR_ERROR_STALE);
    verify_result(attach(registry, "other", context), FR_ERROR_STATE);
    verify_result(fr_tool_detach(registry, "tool"), FR_ERROR_STATE);
    fr_registry_destroy(registry);
    verify_last_error(FR_ERROR_STATE, "a tool's callback");
}

static void a_tools_failures_are_its_own(fr_registry *r) {
    tool self = {.action = misbehave};
    add_adder(r);
    assert_ok(attach(r, "tool", &self));
    assert_ok(fr_tool_fail(r, "my_call", FR_OK, "nothing"));
    assert_fails(fr_tool_fail(r, "my_call", FR_ERROR_IO, "100%"), FR_ERROR_IO, "my_call: 100%");
    assert_ok(fr_registry_update(r, 1));
    assert_last_error(FR_ERROR_IO, "my_call: 100%");
    assert_int_equal(suite_errors(), 1);
    assert_true(FR_RESOURCE(r, Score)->value == 12 && self.frames == 1 && self.runs == 0);
    assert_fails(fr_tool_fail(r, NULL, FR_ERROR_IO, ""), FR_ERROR_ARGUMENT, "call");
    suite_close();
}

static void run_failing_pass(fr_registry *registry, void *context) {
    (void)context;
    verify_ok(fr_query_each_async(health_query(registry), touch_position, FR_NO_CONTEXT));
    verify_result(fr_registry_wait(registry), FR_ERROR_ACCESS);
}

static void what_fails_in_a_pass_is_still_told(fr_registry *r) {
    tool self = {.action = run_failing_pass};
    create_health(r, 1);
    assert_ok(attach(r, "tool", &self));
    assert_ok(fr_registry_update(r, 1));
    assert_int_equal(suite_errors(), 1);
    suite_close();
}

static void attaching_without_memory_changes_nothing(fr_registry *r) {
    tool self = {0};
    for (size_t attempt = 1; attempt <= 2; attempt++) {
        suite_heap()->fail_at = suite_heap()->allocations + attempt;
        assert_result(attach(r, "tool", &self), FR_ERROR_MEMORY);
    }
    assert_ok(fr_registry_update(r, 1));
    assert_int_equal(self.frames, 0);
}

static void a_walk_passes_over_the_dead(fr_registry *r) {
    assert_int_equal(fr_entity_seek(r, 0), FR_NO_ENTITY);
    const fr_entity entities[] = {create_health(r, 0), create_health(r, 1),
                                  fr_entity_create(r, NULL, 0)};
    assert_ok(fr_entity_destroy(r, entities[1]));
    assert_int_equal(fr_entity_seek(r, 0), entities[0]);
    assert_int_equal(fr_entity_seek(r, 1), entities[2]);
    assert_int_equal(fr_entity_seek(r, 3), FR_NO_ENTITY);
    assert_int_equal(fr_entity_seek(r, UINT32_MAX), FR_NO_ENTITY);
}

static void types_tell_how_they_are_registered(fr_registry *r) {
    fr_component_desc desc;
    assert_false(fr_component_get(r, FR_ID(Health), &desc));
    assert_ok(fr_component_register(r, &(fr_component_desc){FR_ID(Frozen), .local = true}));
    owned_register(r, suite_ledger());
    FR_CREATE(r, FR_ZERO(Health), FR_ZERO(Frozen));
    FR_CREATE(r, FR_ZERO(Health), FR_ZERO(fr_disabled));
    assert_true(fr_component_get(r, FR_ID(Health), &desc) && desc.type == FR_ID(Health) &&
                !desc.sparse && desc.copy == NULL);
    assert_true(fr_component_get(r, FR_ID(Frozen), &desc) && desc.sparse && desc.local);
    assert_true(fr_component_get(r, FR_ID(Owned), &desc) && desc.context == suite_ledger());
    assert_int_equal(fr_component_count(r, FR_ID(Health)), 2);
    assert_int_equal(fr_component_count(r, FR_ID(Frozen)), 1);
    assert_int_equal(fr_component_count(r, FR_ID(Score)), 0);
    assert_ok(fr_component_unregister(r, FR_ID(Health)));
    assert_false(fr_component_get(r, FR_ID(Health), NULL));
}

static void use_many_types(fr_registry *registry, void *self, float dt) {
    (void)self, (void)dt;
    FR_QUERY(registry, FR_READ(Health), FR_WITH(Enemy), FR_WITHOUT(Frozen), FR_LOOKUP(Score));
    FR_QUERY(registry, FR_WITH(Score), FR_WRITE_OPTIONAL(Health), FR_READ_RESOURCE(Score));
    FR_RESOURCE_MUT(registry, Score)->value++;
}

static void a_system_lists_what_it_uses(fr_registry *r) {
    const fr_system_id user = fr_system_id_of("user");
    const fr_term expected[] = {FR_WITH(Enemy), FR_WITHOUT(Frozen), FR_WRITE(Health),
                                FR_READ(Score), FR_WRITE_RESOURCE(Score)};
    fr_term terms[COUNT_OF(expected)] = {{0}};
    assert_int_equal(fr_system_terms(r, user, terms, COUNT_OF(terms)), 0);
    assert_ok(fr_system_register(r, &(fr_system_vtable){"user", .update = use_many_types},
                                 add_adder(r), FR_APPEND));
    assert_ok(fr_registry_update(r, 1));
    assert_int_equal(fr_system_terms(r, user, terms, 1), COUNT_OF(expected));
    assert_int_equal(terms[1].type, 0);
    assert_int_equal(fr_system_terms(r, user, terms, COUNT_OF(terms)), COUNT_OF(expected));
    assert_memory_equal(terms, expected, sizeof terms);
    assert_int_equal(fr_system_terms(r, fr_system_id_of("adder"), NULL, 0), 1);
    suite_heap()->fail_at = suite_heap()->allocations + 1;
    assert_int_equal(fr_system_terms(r, user, NULL, 0), 0);
    assert_last_error(FR_ERROR_MEMORY, "fr_system_terms");
}

static void snapshots_and_the_profiler_tell_their_state(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    spawn_numbered(r, 1000);
    assert_ok(fr_snapshot_take(r, snapshot));
    const size_t size = fr_snapshot_size(snapshot);
    const size_t before = suite_heap()->outstanding;
    fr_snapshot_destroy(snapshot);
    assert_true(size > 1000 * sizeof(fr_entity));
    assert_int_equal(before - suite_heap()->outstanding, size);
    assert_int_equal(fr_snapshot_size(NULL), 0);

    fr_profiler_desc desc;
    assert_false(fr_profiler_get(r, &desc));
    assert_ok(fr_profiler_start(r, &(fr_profiler_desc){.max_bytes = 65536}));
    assert_true(fr_profiler_get(r, &desc) && desc.max_bytes == 65536);
    assert_ok(fr_profiler_stop(r));
    assert_false(fr_profiler_get(r, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(tools_begin_each_frame_and_end_with_the_registry),
        TEST(a_tools_failures_are_its_own),
        TEST(what_fails_in_a_pass_is_still_told),
        TEST(attaching_without_memory_changes_nothing),
        TEST(a_walk_passes_over_the_dead),
        TEST(types_tell_how_they_are_registered),
        TEST(a_system_lists_what_it_uses),
        TEST(snapshots_and_the_profiler_tell_their_state),
    };
    return RUN_SUITE(tests);
}
