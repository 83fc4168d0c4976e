/* The removal logs of simulation systems. Each reader has a list of its own, which a restore can
 * replace without touching what anyone else has yet to read. */
#ifndef FR_STORES_SIMULATION_LOGS_H
#define FR_STORES_SIMULATION_LOGS_H

#include "stores/simulation/table.h"

/* fr_component_removed. In `init` it only opens the log. */
fr_result fr_logs_read(fr_simulation *simulation, const fr_service *system, fr_component *component,
                       const fr_entity **entities, size_t *count);
void fr_logs_close(fr_simulation *simulation, const fr_service *system, const char *type);

/* Has the entry hear of that type's removals. False if there is no memory. */
bool fr_log_attach(fr_simulation *simulation, fr_state_entry *entry, fr_component *component);
void fr_log_detach(fr_simulation *simulation, fr_state_entry *entry);
/* Detaches and empties it. Its array stays, as the game may be holding that. */
void fr_log_close(fr_simulation *simulation, fr_state_entry *entry);
/* Follows changes that told it of no gains. */
void fr_log_count_holders(fr_state_entry *entry);
void fr_log_trim(fr_simulation *simulation, fr_state_entry *entry);

/* These three are for the table in world/store.h. */
bool fr_logs_plan_gain(fr_store *store, const fr_type_change *change, size_t total);
void fr_logs_gain(fr_store *store, const fr_type_change *change);
void fr_logs_lose(fr_store *store, const fr_type_change *change);

#endif
