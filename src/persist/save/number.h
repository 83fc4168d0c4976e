/* Converting one element between the kinds and sizes that a field can have, exactly or not at all.
 */
#ifndef FR_PERSIST_SAVE_NUMBER_H
#define FR_PERSIST_SAVE_NUMBER_H

#include "base/text.h"

/* Whether any value of the one could be a value of the other. A struct suits only a struct. */
bool fr_number_convertible(const fr_field *to, const fr_field *from);
/* False, with `out` untouched, unless `to` can hold exactly the value at `in`. */
bool fr_number_convert(const fr_field *to, char *out, const fr_field *from, const char *in);
/* For an array of text that has taken the start of one of another length. It must not go on with
 * its default's tail, and must still end. */
void fr_end_resized_text(char *text, size_t count, size_t saved_count);
/* For messages: "uint16", "float[3]". */
void fr_number_describe(fr_text *text, const fr_field *field);

#endif
