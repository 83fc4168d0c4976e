/* Carrying edits over to a C++ value that owns something. Its class shows what is inside, so a
 * struct goes member by member. A string or a list is edited whole. */
#ifndef FR_SCENE_RELOAD_MEMBERS_H
#define FR_SCENE_RELOAD_MEMBERS_H

#include "scene/reload/spelling.h"

/* One edited number, handle, text or list. */
typedef struct fr_member_edit {
    const struct fr_member_edit *next;
    size_t offset;
    size_t size;
    void (*swap)(char *list, char *other); /* NULL unless it is a list */
} fr_member_edit;

/* The edits lie in the edited scene's scratch memory. False if there is no memory. */
bool fr_member_edits_find(fr_scene_version old, fr_scene_version edited,
                          const fr_member_edit **edits);
/* Exchanges what is edited between two values. */
void fr_member_edits_swap(const fr_member_edit *edits, char *value, char *other);

#endif
