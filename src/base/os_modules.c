/* Finding the executable or the library that an address lies in. */
#define _GNU_SOURCE /* NOLINT: for dl_iterate_phdr */

#include "base/os.h"

#if defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

fr_module fr_os_module_of(uintptr_t address) {
    MEMORY_BASIC_INFORMATION region;
    const void *pointer = (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
    return VirtualQuery(pointer, &region, sizeof region) != 0
               ? (fr_module){region.AllocationBase,
                             region.AllocationBase == (void *)GetModuleHandleW(NULL)}
               : (fr_module){0};
}

#elif defined(__linux__)

#include <link.h>

typedef struct module_search {
    uintptr_t address;
    size_t passed;
    fr_module found;
} module_search;

/* The first object is the program, and any answer but 0 ends the walk. */
static int search_module(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    module_search *search = context;
    const uintptr_t offset = search->address - object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_LOAD &&
            offset - object->dlpi_phdr[i].p_vaddr < object->dlpi_phdr[i].p_memsz) {
            search->found = (fr_module){object->dlpi_phdr, search->passed == 0};
            return 1;
        }
    }
    search->passed++;
    return 0;
}

fr_module fr_os_module_of(uintptr_t address) {
    module_search search = {.address = address};
    (void)dl_iterate_phdr(search_module, &search);
    return search.found;
}

#else

fr_module fr_os_module_of(uintptr_t address) {
    (void)address;
#ifdef __EMSCRIPTEN__
    return (fr_module){.is_program = true};
#else
    return (fr_module){0};
#endif
}

#endif
