/* The changes that wait for a sync point. Destroys have a journal of their own, as they go last. */
#ifndef FR_COMMAND_RECORDER_H
#define FR_COMMAND_RECORDER_H

#include "command/command.h"
#include "scope/journal.h"

typedef struct fr_recorder {
    fr_world *world;
    fr_journal changes;
    fr_journal destroys;
    const fr_link *applying; /* the commands that have left the journal but are not yet done */
} fr_recorder;

/* Destroy the recorder even if this fails. */
bool fr_recorder_init(fr_recorder *recorder, fr_world *world);
void fr_recorder_destroy(fr_recorder *recorder);

static inline bool fr_recorder_filled(const fr_recorder *recorder) {
    return fr_journal_filled(&recorder->changes) || fr_journal_filled(&recorder->destroys);
}

/* Both are for any of the registry's threads. The request was checked, and is no destroy. */
fr_result fr_record_change(fr_recorder *recorder, const fr_scope *scope, const fr_request *request,
                           fr_entity *made);
/* Gives room for `count` handles, which the caller fills in. NULL if there is no memory. */
fr_entity *fr_record_destroys(fr_recorder *recorder, const fr_scope *scope, size_t count);

/* The rest is for the driver, while no pass runs. A change that cannot be applied is dropped,
 * reported, and noted in the world's failure. */
void fr_recorder_apply_changes(fr_recorder *recorder);
void fr_recorder_apply_destroys(fr_recorder *recorder);
void fr_recorder_discard(fr_recorder *recorder);
/* Whether a value of that type is waiting. */
bool fr_recorder_holds(const fr_recorder *recorder, fr_type type);

#endif
