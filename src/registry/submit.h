/* The way of every structural change that takes no short one: it is checked, and then recorded or
 * made. */
#ifndef FR_REGISTRY_SUBMIT_H
#define FR_REGISTRY_SUBMIT_H

#include "registry/call.h"

/* All but the last are whole public calls. */
fr_result fr_submit(fr_registry *registry, const fr_request *request);
fr_result fr_submit_one(fr_registry *registry, const fr_command_type *type, fr_entity entity,
                        fr_type value_type, const void *data);
/* These three are quicker to record, as is fr_submit_create. */
fr_result fr_submit_add(fr_registry *registry, fr_entity entity, const fr_value *value);
fr_result fr_submit_remove(fr_registry *registry, fr_entity entity, fr_type type);
fr_result fr_submit_link(fr_registry *registry, fr_entity child, fr_entity parent);
/* Both give FR_NO_ENTITY after a failure. */
fr_entity fr_submit_create(fr_registry *registry, const fr_value *values, size_t count);
fr_entity fr_submit_creation(fr_registry *registry, const fr_command_type *type, fr_entity source,
                             const fr_value *values, size_t count);

/* For a call that has begun, as its request depends on the caller's scope. It only raises. */
fr_result fr_submit_in(fr_call *call, const fr_request *marked);

#endif
