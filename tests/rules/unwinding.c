/* Callbacks that never return: what an exception, a script's error or a fiber does to them. */
#include "behaviour.h"

static jmp_buf escape;

static void jump_out(const fr_view *view, void *context) {
    (void)view;
    (void)context;
    longjmp(escape, 1);
}

/* Whatever still pointed into the unwound frames now finds rubbish. */
static void overwrite_the_stack(void) {
    volatile char junk[16384];
    for (size_t i = 0; i < sizeof junk; i++) {
        junk[i] = (char)0xa5;
    }
}

static void iterate_and_escape(fr_registry *r) {
    if (setjmp(escape) == 0) {
        fr_query_each(health_query(r), jump_out, NULL);
    }
    overwrite_the_stack();
}

/* ---- A jump out of each kind of callback ---- */

static _Thread_local bool armed;

/* Workers may not jump, having nowhere to go. */
static void jump(void) {
    if (armed) {
        armed = false;
        longjmp(escape, 1);
    }
}

static void view_jumps(const fr_view *view, void *context) {
    (void)view, (void)context;
    jump();
}

static void fold_jumps(const fr_view *view, void *partial, void *context) {
    (void)view, (void)partial, (void)context;
    jump();
}

static void combine_jumps(void *total, const void *partial, void *context) {
    (void)total, (void)partial, (void)context;
    jump();
}

static void node_jumps(void *world, const void *local, const void *parent, void *context) {
    (void)world, (void)local, (void)parent, (void)context;
    jump();
}

static void listener_jumps(fr_registry *r, const void *event, void *context) {
    (void)r, (void)event, (void)context;
    jump();
}

static void observer_jumps(fr_registry *r, const fr_change *change, void *context) {
    (void)r, (void)change, (void)context;
    jump();
}

static void monitor_jumps(fr_registry *r, fr_entity entity, void *context) {
    (void)r, (void)entity, (void)context;
    jump();
}

static void destroy_jumps(void *context, void *value) {
    (void)context, (void)value;
    jump();
}

static fr_result init_jumps(fr_registry *r, void *self) {
    (void)r, (void)self;
    jump();
    return FR_OK;
}

static void error_jumps(void *context, fr_result result, const char *message) {
    (void)context, (void)result, (void)message;
    jump();
}

static void in_iteration(fr_registry *r) {
    fr_query_each(health_query(r), view_jumps, NULL);
}

static void in_sent_listener(fr_registry *r) {
    listen_to_ping(r, listener_jumps, NULL);
    FR_SEND(r, Ping, {1});
}

static void in_on_error(fr_registry *r) {
    fr_entity_destroy(r, FR_NO_ENTITY);
}

static void in_hook(fr_registry *r) {
    (void)r;
    jump();
}

static void in_posted_listener(fr_registry *r) {
    listen_to_ping(r, listener_jumps, NULL);
    FR_POST(r, Ping, {1});
    fr_registry_execute_tasks(r);
}

static void in_pass(fr_registry *r) {
    fr_query_each_async(health_query(r), view_jumps, FR_NO_CONTEXT);
    fr_registry_wait(r);
}

static void in_fold(fr_registry *r) {
    fr_query_reduce(health_query(r), &(fr_reduce_desc){8, NULL, fold_jumps, combine_jumps, NULL},
                    NULL);
}

static void in_propagation(fr_registry *r) {
    fr_hierarchy_propagate(r, &(fr_propagate_desc){FR_ID(Health), FR_ID(Score), node_jumps, NULL});
}

static void in_observer(fr_registry *r) {
    fr_observer_register(r, &(fr_observer_desc){FR_ID(Health), .on_remove = observer_jumps}, NULL);
    fr_query_destroy_all(health_query(r));
    fr_registry_execute_tasks(r);
}

static void in_monitor(fr_registry *r) {
    fr_monitor_register(r, &(fr_monitor_desc){health_query(r), .on_enter = monitor_jumps}, NULL);
}

static void in_destroy_hook(fr_registry *r) {
    fr_component_register(r, &(fr_component_desc){FR_ID(Position), .destroy = destroy_jumps});
    fr_entity_destroy(r, FR_CREATE(r, FR_VALUE(Position, {1, 2})));
    fr_registry_execute_tasks(r);
}

static void in_init(fr_registry *r) {
    fr_service_register(r, &(fr_service_desc){"service", .state_size = 8, .init = init_jumps});
    fr_service_get(r, "service");
}

static void range_jumps(size_t begin, size_t end, uint32_t thread, void *context) {
    (void)begin, (void)end, (void)thread, (void)context;
    jump();
}

static void in_parallel_for(fr_registry *r) {
    fr_parallel_for(r, 10, 0, range_jumps, NULL);
}

static void in_combine(fr_registry *r) {
    fr_query_reduce(health_query(r), &(fr_reduce_desc){8, NULL, fold_nothing, combine_jumps, NULL},
                    NULL);
}

static void in_spawn_init(fr_registry *r) {
    fr_entity_spawn(r, &(fr_spawn_desc){1, &(fr_value)FR_ZERO(Health), 1, .init = view_jumps});
    fr_registry_execute_tasks(r);
}

static void archetype_jumps(const fr_archetype_info *info, void *context) {
    (void)info, (void)context;
    jump();
}

static void in_archetypes(fr_registry *r) {
    fr_archetype_each(r, archetype_jumps, NULL);
}

static fr_result copy_jumps(void *context, void *to, const void *from) {
    (void)context, (void)to, (void)from;
    jump();
    return FR_OK;
}

static void in_copy_hook(fr_registry *r) {
    fr_component_register(r, &(fr_component_desc){FR_ID(Position), .copy = copy_jumps});
    FR_CREATE(r, FR_VALUE(Position, {1, 2}));
    fr_snapshot_take(r, fr_snapshot_create(r, NULL));
}

static fr_result save_jumps(void *context, const void *value, fr_writer *writer) {
    if (context != NULL) {
        jump();
    }
    return fr_writer_put(writer, value, 1);
}

static fr_result load_jumps(void *context, void *value, const void *bytes, size_t size) {
    (void)context, (void)value, (void)bytes, (void)size;
    jump();
    return FR_OK;
}

static void loaded_jumps(void *context, fr_entity saved, fr_entity loaded) {
    (void)context, (void)saved, (void)loaded;
    jump();
}

static void save_and_load(fr_registry *r) {
    fr_bytes save = {0};
    fr_world_save(r, &save);
    fr_world_load(r, save.data, save.size, &(fr_load_desc){.on_entity = loaded_jumps});
}

static void in_save_hook(fr_registry *r) {
    fr_layout_register(
        r, &(fr_layout_desc){FR_ID(Health), .save = save_jumps, .load = load_jumps, .context = r});
    save_and_load(r);
}

static void in_load_hook(fr_registry *r) {
    fr_layout_register(r, &(fr_layout_desc){FR_ID(Health), .save = save_jumps, .load = load_jumps});
    save_and_load(r);
}

static void in_snapshot_hash(fr_registry *r) {
    fr_snapshot *snapshot = fr_snapshot_create(r, NULL);
    fr_layout_register(
        r, &(fr_layout_desc){FR_ID(Health), .save = save_jumps, .load = load_jumps, .context = r});
    fr_snapshot_take(r, snapshot);
    fr_snapshot_hash(r, snapshot, NULL);
}

static void service_jumps(fr_registry *r, void *self) {
    (void)r, (void)self;
    jump();
}

static void in_service_destroy(fr_registry *r) {
    fr_service_register(r,
                        &(fr_service_desc){"service", .state_size = 8, .destroy = service_jumps});
    fr_service_get(r, "service");
    fr_service_unregister(r, "service");
}

static void in_reload(fr_registry *r) {
    fr_registry_build(r);
    fr_system_replace(r, &(fr_system_vtable){.name = "jumper", .reload = service_jumps});
}

static void tick_jumps(fr_registry *r, uint32_t tick, void *context) {
    (void)r, (void)tick, (void)context;
    jump();
}

static void in_verification(fr_registry *r) {
    fr_pipeline_id game = {0};
    fr_pipeline_register(r, &(fr_pipeline_desc){.simulation = true}, FR_APPEND, &game);
    fr_pipeline_verify(r, &(fr_verify_desc){game, .before_tick = tick_jumps}, NULL);
}

typedef void (*jump_fn)(fr_registry *r);

typedef struct jump_case {
    jump_fn run;
    bool harmless;
} jump_case;

static const jump_fn harmless_cases[] = {in_iteration, in_sent_listener, in_on_error, in_hook,
                                         in_archetypes};
static const jump_fn damaging_cases[] = {
    in_pass,         in_posted_listener, in_fold,       in_propagation,
    in_observer,     in_destroy_hook,    in_monitor,    in_init,
    in_parallel_for, in_combine,         in_spawn_init, in_copy_hook,
    in_save_hook,    in_load_hook,       save_and_load, in_snapshot_hash};
static const jump_fn damaging_between_frames[] = {in_service_destroy, in_reload, in_verification};

static const jump_case *current;
static bool hook_catches;
static bool jumped;

static void run_and_catch(fr_registry *r, void (*run)(fr_registry *r)) {
    armed = true;
    if (setjmp(escape) == 0) {
        run(r);
    } else {
        jumped = true;
    }
    armed = false;
    overwrite_the_stack();
}

static void run_case(fr_registry *r, void *self, float dt) {
    (void)self, (void)dt;
    const jump_case *once = current;
    current = NULL;
    if (once != NULL && hook_catches) {
        run_and_catch(r, once->run);
    } else if (once != NULL) {
        once->run(r);
    }
}

static void update(fr_registry *r) {
    fr_registry_update(r, 0);
}

/* What the unwound calls held is lost, so the registry takes its memory from one block. */
static struct {
    _Alignas(4096) char bytes[16 << 20];
    atomic_size_t used;
} heap;

static void *take(void *context, size_t size, size_t alignment) {
    (void)context;
    const size_t at = atomic_fetch_add(&heap.used, size + alignment) + alignment;
    return at + size <= sizeof heap.bytes ? heap.bytes + at / alignment * alignment : NULL;
}

static void spoil(void *context, void *memory, size_t size) {
    (void)context;
    memset(memory, 0xa5, size);
}

typedef enum catcher {
    CAUGHT_OUTSIDE,
    CAUGHT_AROUND_THE_FRAME,
    CAUGHT_IN_THE_HOOK
} catcher;

static void try_case(const jump_case *each, catcher where, uint32_t threads) {
    heap.used = 0;
    fr_registry *r = fr_registry_create(&(fr_registry_desc){
        .thread_count = threads, .allocator = {take, spoil, NULL}, .on_error = error_jumps});
    const fr_system_vtable system = {.name = "jumper", .update = run_case};
    assert_ok(fr_pipeline_register(r, &(fr_pipeline_desc){.systems = {&system}}, 0, NULL));
    spawn_numbered(r, 2000);
    current = where != CAUGHT_OUTSIDE ? each : NULL;
    hook_catches = where == CAUGHT_IN_THE_HOOK;
    jumped = false;
    if (hook_catches) {
        update(r);
    } else {
        run_and_catch(r, where == CAUGHT_OUTSIDE ? each->run : update);
    }
    assert_true(jumped || threads > 1);
    if (jumped && (each->run != in_hook || where == CAUGHT_AROUND_THE_FRAME)) {
        assert_fails(fr_registry_update(r, 0), FR_ERROR_STATE, "");
    }
    const fr_result expected = each->harmless || !jumped ? FR_OK : FR_ERROR_STATE;
    fr_bytes save = {0};
    assert_result(fr_registry_recover(r), expected);
    assert_result(fr_registry_update(r, 0), expected);
    assert_result(fr_world_save(r, &save), expected);
    assert_int_equal(FR_CREATE(r, FR_ZERO(Health)) != FR_NO_ENTITY, expected == FR_OK);
    fr_bytes_release(r, &save);
    fr_type_define(NULL, 0, 0);
    fr_registry_destroy(r);
    assert_last_error(FR_ERROR_ARGUMENT, "fr_type_define");
}

static void after_a_jump_the_registry_works_or_refuses_and_can_be_destroyed(fr_registry *r) {
    const uint32_t threads = fr_registry_thread_count(r);
    for (catcher where = CAUGHT_OUTSIDE; where <= CAUGHT_IN_THE_HOOK; where++) {
        for (size_t i = 0; i < COUNT_OF(harmless_cases); i++) {
            try_case(&(jump_case){harmless_cases[i], true}, where, threads);
        }
        for (size_t i = 0; i < COUNT_OF(damaging_cases); i++) {
            try_case(&(jump_case){damaging_cases[i], false}, where, threads);
        }
    }
    for (size_t i = 0; i < COUNT_OF(damaging_between_frames); i++) {
        try_case(&(jump_case){damaging_between_frames[i], false}, CAUGHT_OUTSIDE, threads);
    }
}

static int destroyed_twice;

static fr_result copy_health(void *context, void *to, const void *from) {
    (void)context;
    *(Health *)to = *(const Health *)from;
    return FR_OK;
}

static void destroy_health_and_jump(void *context, void *value) {
    (void)context;
    destroyed_twice += ((Health *)value)->value < 0;
    ((Health *)value)->value = -1;
    jump();
}

static fr_snapshot *half_taken;

static void take_again(fr_registry *r) {
    fr_snapshot_take(r, half_taken);
}

/* Enough new archetypes make a take go through all of the snapshot's, and not only the changed. */
static void a_snapshot_whose_take_was_left_can_be_destroyed(fr_registry *unused) {
    (void)unused;
    for (size_t archetypes = 0; archetypes <= 20; archetypes += 20) {
        heap.used = 0;
        destroyed_twice = 0;
        fr_registry *r = fr_registry_create(&(fr_registry_desc){
            .thread_count = 1, .allocator = {take, spoil, NULL}, .on_error = error_jumps});
        assert_ok(
            fr_component_register(r, &(fr_component_desc){FR_ID(Health), copy_health,
                                                          .destroy = destroy_health_and_jump}));
        const fr_entity entity = create_health(r, 1);
        FR_CREATE(r, FR_ZERO(Score));
        half_taken = fr_snapshot_create(r, NULL);
        assert_ok(fr_snapshot_take(r, half_taken));
        FR_GET_MUT(r, entity, Health)->value = 2;
        for (size_t i = 0; i < archetypes; i++) {
            fr_entity_create(r, &(fr_value){numbered_type(i, 0), NULL}, 1);
        }
        jumped = false;
        run_and_catch(r, take_again);
        assert_true(jumped);
        assert_result(fr_registry_recover(r), FR_ERROR_STATE);
        fr_snapshot_destroy(half_taken);
        fr_registry_destroy(r);
        assert_int_equal(destroyed_twice, 0);
    }
}

static void catch_and_destroy(const fr_view *view, void *context) {
    (void)context;
    verify_ok(fr_entity_destroy(view->registry, view->entities[0]));
    iterate_and_escape(view->registry);
}

/* The inner iteration might be a fiber that will go on. */
static void no_row_moves_while_a_callback_may_be_suspended(fr_registry *r) {
    const fr_entity entity = create_health(r, 1);
    create_health(r, 2);
    const Health *health = FR_GET(r, entity, Health);
    fr_query_each(health_query(r), catch_and_destroy, NULL);
    assert_fails(fr_entity_destroy(r, entity), FR_ERROR_STATE, "fr_registry_recover");
    assert_int_equal(health->value, 1);
    assert_ok(fr_registry_recover(r));
    assert_ok(fr_registry_execute_tasks(r));
    assert_healths(health_query(r), "2");
}

static void catch_a_listeners_jump(const fr_view *view, void *context) {
    (void)context;
    armed = true;
    if (setjmp(escape) == 0) {
        FR_SEND(view->registry, Ping, {1});
    }
}

static void a_pass_may_catch_what_its_own_calls_throw(fr_registry *r) {
    create_health(r, 1);
    const fr_listener listener = listen_to_ping(r, listener_jumps, NULL);
    assert_ok(fr_query_each_async(health_query(r), catch_a_listeners_jump, FR_NO_CONTEXT));
    assert_ok(fr_registry_update(r, 0));
    assert_ok(fr_event_unsubscribe(r, listener));
}

/* ---- Several registries on one thread ---- */

typedef struct two_worlds {
    fr_registry *first;
    fr_registry *second;
} two_worlds;

static void escape_from_the_second(const fr_view *view, void *context) {
    (void)view;
    iterate_and_escape(((two_worlds *)context)->second);
}

/* The first registry's callback ends while the second's has not, as when two fibers take turns. */
static void change_the_second_after_the_first_has_left(const fr_view *view, void *context) {
    two_worlds *both = context;
    verify_ok(fr_query_each(health_query(both->first), escape_from_the_second, both));
    verify_ok(fr_entity_destroy(both->second, view->entities[0]));
    verify(fr_entity_alive(both->second, view->entities[0]));
    verify(FR_HAS(both->first, create_health(both->first, 2), Health));
}

static void each_registry_keeps_its_own_scope_in_whatever_order_they_end(fr_registry *r) {
    fixture other;
    two_worlds both = {r, fixture_open(&other, (fr_registry_desc){.thread_count = 1})};
    create_health(both.first, 1);
    create_health(both.second, 1);
    assert_ok(fr_query_each(health_query(both.second), change_the_second_after_the_first_has_left,
                            &both));
    assert_ok(fr_registry_recover(both.second));
    assert_ok(fr_registry_execute_tasks(both.second));
    assert_int_equal(fr_entity_count(both.second), 0);
    fixture_close(&other);
}

enum {
    CHAIN = 12
};

static void send_onward(fr_registry *r, const void *event, void *context) {
    fr_registry **next = context;
    if (*next != NULL) {
        verify_ok(fr_event_send(*next, FR_ID(Ping), event));
    }
    note("%s", fr_registry_update(r, 0) == FR_ERROR_STATE ? "in" : "out");
}

static void sends_may_nest_through_many_registries(fr_registry *r) {
    (void)r;
    fixture fixtures[CHAIN];
    fr_registry *chain[CHAIN + 1] = {NULL};
    for (size_t i = 0; i < CHAIN; i++) {
        chain[i] = fixture_open(&fixtures[i], (fr_registry_desc){.thread_count = 1});
        listen_to_ping(chain[i], send_onward, &chain[i + 1]);
    }
    assert_ok(FR_SEND(chain[0], Ping, {1}));
    assert_journal("in in in in in in in in in in in in");
    for (size_t i = 0; i < CHAIN; i++) {
        assert_ok(fr_registry_update(chain[i], 0));
        fixture_close(&fixtures[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(after_a_jump_the_registry_works_or_refuses_and_can_be_destroyed),
        TEST(a_snapshot_whose_take_was_left_can_be_destroyed),
        TEST(no_row_moves_while_a_callback_may_be_suspended),
        TEST(a_pass_may_catch_what_its_own_calls_throw),
        TEST(each_registry_keeps_its_own_scope_in_whatever_order_they_end),
        TEST(sends_may_nest_through_many_registries),
    };
    return RUN_SUITE(tests);
}
