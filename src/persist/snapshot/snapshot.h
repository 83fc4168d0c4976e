/* An image of a world, and what it takes to bring the two up to date with each other quickly. */
#ifndef FR_PERSIST_SNAPSHOT_SNAPSHOT_H
#define FR_PERSIST_SNAPSHOT_SNAPSHOT_H

#include "persist/snapshot/room.h"
#include "persist/snapshot/transfer.h"

/* The moment at which an image and a registry were last equal. All zeroes is never. */
typedef struct fr_baseline {
    uint64_t registry; /* fr_component_manager.identity */
    uint64_t tick;
    uint64_t entities_version;
    uint64_t components_version;
    uint64_t bytes_taken;
} fr_baseline;

struct fr_snapshot {
    fr_memory memory;
    fr_image image;
    fr_room room;
    bool without_time;
    bool in_use;
    /* It stays so if a hook never returns. Then nobody knows which values are alive, or which list
     * has each table. */
    bool half_taken;
    uint64_t origin; /* the identity of the registry that it was taken from; 0 before that */
    fr_baseline baseline;
    fr_image_tables next_tables; /* for a take under way */
};

/* NULL if there is no memory. */
fr_snapshot *fr_snapshot_new(const fr_env *env, bool without_time);

/* The next take or restore copies every value, marked as written or not. */
static inline void fr_snapshot_forget_baseline(fr_snapshot *snapshot) {
    snapshot->baseline = (fr_baseline){0};
}

/* These raise. They are for the driver, just after a sync point. */
fr_result fr_snapshot_read_world(fr_snapshot *snapshot, fr_world *world);
fr_result fr_snapshot_write_world(fr_snapshot *snapshot, fr_world *world);

#endif
