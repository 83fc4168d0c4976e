/* Freyr's jobs that skip what did not change: propagation and a changed-filter pass. */
#include "with_freyr.h"

#include "os.h"

FR_TYPE(LocalMatrix);
FR_TYPE(WorldMatrix);

static void pose(world *self) {
    for (size_t node = 0; node < self->setup.entities; node++) {
        *FR_GET_MUT(self->registry, self->handles[node], LocalMatrix) =
            local_matrix(node, self->calls);
    }
    self->calls++;
}

static world *open_tree(const scene *setup) {
    world *self = freyr_open_empty(setup);
    fr_entity *nodes = self->handles = os_allocate(setup->entities, sizeof(*nodes));
    for (size_t node = 0; node < setup->entities; node++) {
        nodes[node] = FR_CREATE(self->registry, FR_ZERO(LocalMatrix), FR_ZERO(WorldMatrix));
        if (node > 0) {
            fr_entity_set_parent(self->registry, nodes[node], nodes[parent_of(node)]);
        }
    }
    pose(self);
    return self;
}

static void prepare_tree(world *self) {
    if (self->setup.written > 0) {
        pose(self);
    }
}

static void compose(void *result, const void *local, const void *parent, void *context) {
    (void)context;
    kernel_compose(result, local, parent);
}

static void run_propagate(world *self) {
    fr_hierarchy_propagate(self->registry, &(fr_propagate_desc){.local = FR_ID(LocalMatrix),
                                                                .world = FR_ID(WorldMatrix),
                                                                .fn = compose});
}

static uint64_t digest_tree(world *self) {
    uint64_t sum = 0;
    fr_query *all = FR_QUERY(self->registry, FR_READ(WorldMatrix));
    for (fr_view view = fr_query_begin(all); fr_query_next(&view);) {
        sum += digest_matrices(FR_COLUMN(&view, WorldMatrix), view.count);
    }
    return sum;
}

const job freyr_propagate = {open_tree, prepare_tree, run_propagate, digest_tree, freyr_close};

/* Gets the reader's first run, which passes every row, out of the way. */
static world *open_changed(const scene *setup) {
    world *self = freyr_open_with_handles(setup);
    fr_query *changed = FR_QUERY(self->registry, FR_WRITE(Position), FR_CHANGED(Velocity));
    freyr_add_system(self, (pass){"MoveChanged", changed, freyr_move});
    freyr_run_frame(self);
    return self;
}

static void prepare_changed(world *self) {
    const fr_entity *written = &self->handles[scene_first_written(&self->setup, self->calls)];
    for (size_t i = 0; i < self->setup.written; i++) {
        columns_change((columns){.velocity = FR_GET_MUT(self->registry, written[i], Velocity)}, 1);
    }
}

const job freyr_changed = {open_changed, prepare_changed, freyr_run_frame, freyr_digest,
                           freyr_close};
