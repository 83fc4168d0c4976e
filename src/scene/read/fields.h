/* Reading tokens into the members of one value. What they leave out stays as it is. This file also
 * has the public calls for `read` hooks. */
#ifndef FR_SCENE_READ_FIELDS_H
#define FR_SCENE_READ_FIELDS_H

#include "scene/forms.h"
#include "scene/read/scene.h"

/* The `span` of a string that was read as a handle. */
#define FR_TOKEN_IS_PATH 1U

typedef struct fr_field_reader {
    fr_scene *scene;
    uint32_t node;
    uint32_t owner; /* of the layer that is being read */
    const fr_component *component;
    fr_result failure; /* of a call that a hook made */
} fr_field_reader;

/* For a type that has `load`, sets `*bytes` if the token has them, and leaves them unread. */
fr_result fr_read_value(fr_field_reader *reader, const fr_token *token, char *value,
                        const fr_token **bytes);
/* With a NULL token, the member is emptied. */
fr_result fr_read_text_member(fr_field_reader *reader, const fr_layout *layout,
                              const fr_text_member *member, const fr_token *token, char *value);

#endif
