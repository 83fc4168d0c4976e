/* dlopen and its Windows counterpart behind one set of names. */
#ifndef SHARED_OBJECT_H
#define SHARED_OBJECT_H

#include <stdbool.h>

typedef struct shared_object shared_object;

/* Both print the reason and return NULL if they fail. */
shared_object *shared_object_open(const char *path);
const void *shared_object_find(shared_object *object, const char *variable);

void shared_object_close(shared_object *object);
/* Whether the file is mapped into this process. */
bool shared_object_is_loaded(const char *path);

#endif
