/* Telling the program's own statics from those of a library that may be unloaded. */
#define _GNU_SOURCE /* NOLINT: for dl_iterate_phdr */

#include "base/os.h"

#if defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

bool fr_os_is_in_program(const void *address) {
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) != 0 &&
           region.AllocationBase == (void *)GetModuleHandleW(NULL);
}

#elif defined(__linux__)

#include <link.h>

enum {
    OUTSIDE = 1,
    INSIDE
};

/* The first object is the program, and any answer but 0 ends the walk. */
static int search_program(struct dl_phdr_info *object, size_t size, void *address) {
    (void)size;
    const uintptr_t offset = *(const uintptr_t *)address - object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_LOAD &&
            offset - object->dlpi_phdr[i].p_vaddr < object->dlpi_phdr[i].p_memsz) {
            return INSIDE;
        }
    }
    return OUTSIDE;
}

bool fr_os_is_in_program(const void *address) {
    return dl_iterate_phdr(search_program, &(uintptr_t){(uintptr_t)address}) == INSIDE;
}

#elif defined(__EMSCRIPTEN__)

bool fr_os_is_in_program(const void *address) {
    (void)address;
    return true;
}

#else

bool fr_os_is_in_program(const void *address) {
    (void)address;
    return false;
}

#endif
