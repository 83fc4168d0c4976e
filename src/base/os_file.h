/* Reading a file, and replacing one so that a crash leaves either the old or the new one whole.
 * Paths are UTF-8 on Windows. Failures are raised as FR_ERROR_IO. */
#ifndef FR_BASE_OS_FILE_H
#define FR_BASE_OS_FILE_H

#include <stdio.h>

#include "freyr.h"

typedef struct fr_os_file {
    int descriptor;
    uint64_t size;
    const char *path;
} fr_os_file;

/* Opens a regular file for reading. It keeps `path`. */
fr_result fr_os_file_open(fr_os_file *file, const char *path);
/* Reads exactly the next `size` bytes. */
fr_result fr_os_file_read(const fr_os_file *file, void *bytes, size_t size);
void fr_os_file_close(const fr_os_file *file);

/* Writes a temporary file in the same folder, flushes it to the disk, and renames it to `path`. */
fr_result fr_os_file_replace(const char *path, const void *bytes, size_t size);

/* fopen for writing bytes. NULL, with errno set, if it fails. */
FILE *fr_os_stream_create(const char *path);

#endif
