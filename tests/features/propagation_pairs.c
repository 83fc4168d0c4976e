/* Several propagations share their types, and entities gain and lose those one by one or together.
 * Every value is its entity's number, so a callback knows whom it computes. */
#include "behaviour.h"

enum {
    TYPES = 4,
    PAIRS = 3,
    NODES = 24,
    NO_PARENT = -1
};

/* A parent has a lower number than its children. */
typedef struct node {
    fr_entity entity;
    int parent;
    uint32_t types; /* a bit for each */
    bool pending[PAIRS];
} node;

typedef struct pair {
    uint32_t local;
    uint32_t world;
    atomic_int calls[NODES];
    int parents[NODES]; /* that the callback was given */
} pair;

typedef struct game {
    fr_registry *registry;
    uint64_t random;
    fr_type types[TYPES];
    pair pairs[PAIRS];
    node nodes[NODES];
} game;

static uint32_t types_of(const pair *used) {
    return 1U << used->local | 1U << used->world;
}

static void make_pending(game *g, int number, uint32_t types) {
    for (size_t i = 0; i < PAIRS; i++) {
        g->nodes[number].pending[i] |= (types_of(&g->pairs[i]) & types) != 0;
    }
}

static void note_write(game *g, int number, uint32_t type) {
    for (size_t i = 0; i < PAIRS; i++) {
        g->nodes[number].pending[i] |= g->pairs[i].local == type;
    }
}

static void add_types(game *g, int number, uint32_t types) {
    node *chosen = &g->nodes[number];
    fr_value values[TYPES];
    size_t count = 0;
    for (uint32_t type = 0; type < TYPES; type++) {
        if ((types >> type & 1) != 0) {
            values[count++] = (fr_value){g->types[type], &number};
            note_write(g, number, type);
        }
    }
    if (chosen->entity == FR_NO_ENTITY) {
        *chosen = (node){fr_entity_create(g->registry, values, count), .parent = NO_PARENT};
    } else {
        assert_ok(fr_entity_add(g->registry, chosen->entity, values, count));
    }
    make_pending(g, number, types & ~chosen->types);
    chosen->types |= types;
}

static void remove_type(game *g, int number, uint32_t type) {
    node *chosen = &g->nodes[number];
    assert_ok(fr_entity_remove(g->registry, chosen->entity, g->types[type]));
    for (int child = number + 1; child < NODES; child++) {
        make_pending(g, child, g->nodes[child].parent == number ? chosen->types & 1U << type : 0);
    }
    chosen->types &= ~(1U << type);
}

static void destroy(game *g, int number) {
    assert_ok(fr_entity_destroy(g->registry, g->nodes[number].entity));
    for (node *each = g->nodes; each < g->nodes + NODES; each++) {
        *each = fr_entity_alive(g->registry, each->entity) ? *each : (node){.parent = NO_PARENT};
    }
}

static void change_something(game *g) {
    const int number = (int)test_random_below(&g->random, NODES);
    const int parent = (int)test_random_below(&g->random, NODES);
    const uint32_t what = test_random_below(&g->random, 10);
    node *chosen = &g->nodes[number];
    if (chosen->entity == FR_NO_ENTITY || what < 2) {
        add_types(g, number, test_random_below(&g->random, 1U << TYPES));
    } else if (what < 5) {
        remove_type(g, number, test_random_below(&g->random, TYPES));
    } else if (what == 5) {
        destroy(g, number);
    } else if (parent < number && g->nodes[parent].entity != FR_NO_ENTITY) {
        assert_ok(fr_entity_set_parent(g->registry, chosen->entity, g->nodes[parent].entity));
        make_pending(g, number, chosen->parent != parent ? UINT32_MAX : 0);
        chosen->parent = parent;
    }
}

static void note_call(void *world, const void *local, const void *parent, void *context) {
    pair *used = context;
    const int number = *(const int *)local;
    verify(*(int *)world == number);
    atomic_fetch_add(&used->calls[number], 1);
    used->parents[number] = parent != NULL ? *(const int *)parent : NO_PARENT;
}

static bool takes_part(const game *g, const pair *used, int number) {
    return number != NO_PARENT && (types_of(used) & ~g->nodes[number].types) == 0;
}

static void propagate_and_check(game *g, size_t which) {
    pair *used = &g->pairs[which];
    const fr_propagate_desc desc = {g->types[used->local], g->types[used->world], note_call, used};
    assert_ok(fr_hierarchy_propagate(g->registry, &desc));
    bool due[NODES];
    for (int number = 0; number < NODES; number++) {
        node *each = &g->nodes[number];
        const int parent = takes_part(g, used, each->parent) ? each->parent : NO_PARENT;
        due[number] = takes_part(g, used, number) &&
                      (each->pending[which] || (parent != NO_PARENT && due[parent]));
        each->pending[which] = false;
        assert_int_equal(atomic_exchange(&used->calls[number], 0), due[number]);
        if (due[number]) {
            assert_int_equal(used->parents[number], parent);
            note_write(g, number, used->world);
        }
    }
}

static void choose_pairs(game *g) {
    uint32_t taken = 0;
    for (size_t i = 0; i < PAIRS;) {
        const uint32_t local = test_random_below(&g->random, TYPES);
        const uint32_t world = test_random_below(&g->random, TYPES);
        const uint32_t bit = 1U << (local * TYPES + world);
        if (local != world && (taken & bit) == 0) {
            g->pairs[i].local = local;
            g->pairs[i++].world = world;
            taken |= bit;
        }
    }
}

/* The later pairs start once the edges for the earlier ones are known. */
static void play(game *g) {
    fr_snapshot *snapshot = fr_snapshot_create(g->registry, NULL);
    node taken[NODES];
    for (uint32_t round = 0; round < 150; round++) {
        for (uint32_t i = test_random_below(&g->random, 12); i > 0; i--) {
            change_something(g);
        }
        if (round % 20 == 0) {
            assert_ok(fr_snapshot_take(g->registry, snapshot));
            memcpy(taken, g->nodes, sizeof taken);
        } else if (round % 20 == 5) {
            assert_ok(fr_snapshot_restore(g->registry, snapshot));
            memcpy(g->nodes, taken, sizeof taken);
            for (int number = 0; number < NODES; number++) {
                make_pending(g, number, UINT32_MAX);
            }
        }
        propagate_and_check(g, test_random_below(&g->random, round < 60 ? 1 + round / 30 : PAIRS));
    }
    fr_snapshot_destroy(snapshot);
}

static void begin(game *g, fr_registry *registry) {
    static const char *const names[TYPES] = {"Offset", "Place", "Screen", "Shadow"};
    g->registry = registry;
    for (size_t i = 0; i < TYPES; i++) {
        g->types[i] = fr_type_define(names[i], sizeof(int), _Alignof(int));
    }
    for (size_t i = 0; i < NODES; i++) {
        g->nodes[i].parent = NO_PARENT;
    }
}

static void each_computes_just_what_changed_for_its_own_pair(fr_registry *r) {
    for (uint32_t seed = 1; seed <= 60 * test_scale(); seed++) {
        game g = {.random = seed};
        begin(&g, r);
        const fr_component_desc sparse = {g.types[0], .sparse = seed % 4 == 0};
        assert_ok(fr_component_register(r, &sparse));
        choose_pairs(&g);
        play(&g);
        r = suite_reopen((fr_registry_desc){0});
    }
}

/* Both of the third pair's types are watched already, and the edge that adds 0 and 1 is known. */
static void a_late_pair_hears_of_a_type_that_comes_with_another_pair(fr_registry *r) {
    game g = {
        .pairs = {{.local = 0, .world = 1}, {.local = 2, .world = 3}, {.local = 2, .world = 1}}};
    begin(&g, r);
    propagate_and_check(&g, 0);
    propagate_and_check(&g, 1);
    for (int number = 0; number < 2; number++) {
        add_types(&g, number, 1U << 2);
    }
    for (int number = 0; number < 2; number++) {
        add_types(&g, number, 1U << 0 | 1U << 1);
        propagate_and_check(&g, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_computes_just_what_changed_for_its_own_pair),
        TEST(a_late_pair_hears_of_a_type_that_comes_with_another_pair),
    };
    return RUN_SUITE(tests);
}
