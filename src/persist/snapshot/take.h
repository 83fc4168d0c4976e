/* From a world to an image. */
#ifndef FR_PERSIST_SNAPSHOT_TAKE_H
#define FR_PERSIST_SNAPSHOT_TAKE_H

#include "persist/snapshot/transfer.h"

/* `next` is scratch space. If this fails, the image holds what it did. */
fr_result fr_take(const fr_transfer *how, fr_image_tables *next);

#endif
