#include "world/query/users.h"

void fr_users_add(fr_users *users, fr_memory *memory, uint64_t serial, uint32_t use) {
    const uint64_t id = serial >> FR_SERIAL_BITS;
    fr_reader *user = id != 0 ? fr_readers_get(&users->all, memory, serial, 0) : NULL;
    if (user == NULL) {
        return;
    }
    user->position |= use;
    users->last[1] = users->last[users->last[0].serial == serial];
    users->last[0] = *user;
    /* An earlier system of the same name has gone, and registering it anew must not add up. */
    if (user > users->all.items && user[-1].serial >> FR_SERIAL_BITS == id) {
        fr_readers_forget(&users->all, user[-1].serial);
    }
}

void fr_type_users_release(fr_type_users *types, fr_memory *memory) {
    for (size_t i = 0; i < types->count; i++) {
        FR_RELEASE_ARRAY(memory, &types->items[i].all);
    }
    FR_RELEASE_ARRAY(memory, types);
}
