/* Makes the state of a registry's simulation what some records hold, as part of a restore. */
#ifndef FR_STORES_SIMULATION_REWIND_H
#define FR_STORES_SIMULATION_REWIND_H

#include "stores/simulation/table.h"

/* Before the rows are planned: gives each record an entry, which then hears of their plans. */
fr_result fr_rewind_begin(fr_simulation *simulation, const fr_state_records *records);
fr_result fr_rewind_plan(fr_simulation *simulation, const fr_state_records *records);
/* Once all else is in place. */
void fr_rewind_commit(fr_simulation *simulation, const fr_state_records *records, bool with_time);
void fr_rewind_cancel(fr_simulation *simulation);

/* Has the entries that name this type, which the registry has just begun to hold, follow it. False
 * if there is no memory. */
bool fr_rewind_follow_type(fr_simulation *simulation, const fr_component *component);

#endif
