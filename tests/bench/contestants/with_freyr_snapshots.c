/* Freyr's snapshots and world hash, with the four components described field by field. */
#include "with_freyr.h"

#include "os.h"

static void run_take(world *self) {
    fr_snapshot_take(self->registry, self->snapshot);
}

static void run_restore(world *self) {
    fr_snapshot_restore(self->registry, self->snapshot);
}

static world *open_snapshot(const scene *setup) {
    world *self = freyr_open_with_handles(setup);
    fr_registry *r = self->registry;
    freyr_describe_components(r);
    self->snapshot = fr_snapshot_create(r, NULL);
    run_take(self);
    return self;
}

static void close_snapshot(world *self) {
    fr_snapshot_destroy(self->snapshot);
    freyr_close(self);
}

static void change_view(const fr_view *view, void *context) {
    (void)context;
    columns_change((columns){FR_COLUMN_MUT(view, Position), FR_COLUMN_MUT(view, Velocity),
                             FR_COLUMN_MUT(view, Health), FR_COLUMN_MUT(view, Sprite)},
                   view->count);
}

static void change_all(const world *self) {
    fr_query_each(FR_QUERY(self->registry, FR_WRITE(Position), FR_WRITE(Velocity), FR_WRITE(Health),
                           FR_WRITE(Sprite)),
                  change_view, NULL);
}

static void change_neighbours(const world *self) {
    fr_registry *r = self->registry;
    const fr_entity *written = &self->handles[scene_first_written(&self->setup, self->calls)];
    for (size_t i = 0; i < self->setup.written; i++) {
        columns_change(
            (columns){FR_GET_MUT(r, written[i], Position), FR_GET_MUT(r, written[i], Velocity),
                      FR_GET_MUT(r, written[i], Health), FR_GET_MUT(r, written[i], Sprite)},
            1);
    }
}

static void prepare_snapshot(world *self) {
    self->calls++;
    if (self->setup.respawned) {
        fr_query_destroy_all(FR_QUERY(self->registry, FR_WITH(Position)));
        freyr_populate(self, self->setup.entities, self->calls);
    } else if (self->setup.written == self->setup.entities) {
        change_all(self);
    } else {
        change_neighbours(self);
    }
}

/* The digest of what the snapshot holds, seen by restoring it into another registry. */
static uint64_t digest_snapshot(world *self) {
    world *other = freyr_open_empty(&self->setup);
    fr_snapshot_restore(other->registry, self->snapshot);
    const uint64_t digest = freyr_digest(other);
    freyr_close(other);
    return digest;
}

static void run_hash(world *self) {
    const uint64_t previous = self->hash;
    fr_world_hash(self->registry, &self->hash);
    os_require(self->hash != previous, "the world changed, but its hash did not");
}

const job freyr_take = {open_snapshot, prepare_snapshot, run_take, digest_snapshot, close_snapshot};
const job freyr_restore = {open_snapshot, prepare_snapshot, run_restore, freyr_digest,
                           close_snapshot};
const job freyr_hash = {open_snapshot, prepare_snapshot, run_hash, freyr_digest, close_snapshot};
