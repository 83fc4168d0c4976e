#include "world/type/announced.h"

#include "base/bytes.h"
#include "base/os.h"

/* Fixed, as announcing happens before main and cannot fail. */
#define BUCKETS 256U

static fr_announcement_ *buckets[BUCKETS];
/* Held while a declaration's code runs, so that its plugin cannot finish unloading meanwhile. */
static fr_mutex announced_lock = FR_MUTEX_INITIALIZER;
/* That code defines the types that it nests, which may lead here again. */
static _Thread_local unsigned lock_depth;

static void take_lock(void) {
    if (lock_depth++ == 0) {
        fr_mutex_lock(&announced_lock);
    }
}

static void drop_lock(void) {
    if (--lock_depth == 0) {
        fr_mutex_unlock(&announced_lock);
    }
}

static fr_announcement_ **bucket_of(const char *name) {
    return &buckets[fr_mix_text(0, name) % BUCKETS];
}

void fr_announced_list(fr_announcement_ *announcement, bool loaded) {
    take_lock();
    if (loaded && announcement->link == NULL) {
        announcement->link = bucket_of(announcement->name);
        announcement->next = *announcement->link;
        *announcement->link = announcement;
        if (announcement->next != NULL) {
            announcement->next->link = &announcement->next;
        }
    } else if (!loaded && announcement->link != NULL) {
        *announcement->link = announcement->next;
        if (announcement->next != NULL) {
            announcement->next->link = announcement->link;
        }
        announcement->link = NULL;
    }
    drop_lock();
}

fr_result fr_announced_define(const char *name, bool only_described) {
    fr_result result = FR_OK;
    take_lock();
    for (const fr_announcement_ *at = *bucket_of(name); at != NULL; at = at->next) {
        if ((at->described || !only_described) && strcmp(at->name, name) == 0 && at->id() == 0) {
            result = fr_last_error();
        }
    }
    drop_lock();
    return result;
}

size_t fr_announced_layouts(const char *name, fr_type *first) {
    size_t count = 0;
    take_lock();
    for (const fr_announcement_ *at = *bucket_of(name); count < 2 && at != NULL; at = at->next) {
        const fr_type type = strcmp(at->name, name) == 0 ? at->id() : 0;
        count += type != 0 && (count == 0 || type != *first);
        *first = count == 1 && type != 0 ? type : *first;
    }
    drop_lock();
    return count;
}

void fr_announced_each(void (*fn)(void *context, const char *name), void *context) {
    take_lock();
    for (size_t i = 0; i < BUCKETS; i++) {
        for (const fr_announcement_ *at = buckets[i]; at != NULL; at = at->next) {
            fn(context, at->name);
        }
    }
    drop_lock();
}

bool fr_announced_clear_padding(const fr_type_info *type, void *value) {
    bool cleared = false;
    take_lock();
    for (const fr_announcement_ *at = *bucket_of(type->name); !cleared && at != NULL;
         at = at->next) {
        cleared = at->clear_padding != NULL && strcmp(at->name, type->name) == 0 &&
                  at->clear_padding(value, type->size, type->alignment);
    }
    drop_lock();
    return cleared;
}
