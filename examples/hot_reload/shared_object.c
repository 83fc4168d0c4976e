#include "shared_object.h"

#include <stdio.h>

#ifdef _WIN32

#include <stdint.h>
#include <windows.h>

shared_object *shared_object_open(const char *path) {
    const HMODULE module = LoadLibraryA(path);
    if (module == NULL) {
        fprintf(stderr, "%s: Windows error %lu\n", path, GetLastError());
    }
    return (shared_object *)module;
}

const void *shared_object_find(shared_object *object, const char *variable) {
    const FARPROC address = GetProcAddress((HMODULE)object, variable);
    if (address == NULL) {
        fprintf(stderr, "%s: Windows error %lu\n", variable, GetLastError());
    }
    return (const void *)(uintptr_t)address;
}

void shared_object_close(shared_object *object) {
    FreeLibrary((HMODULE)object);
}

bool shared_object_is_loaded(const char *path) {
    return GetModuleHandleA(path) != NULL;
}

#else

#include <dlfcn.h>

shared_object *shared_object_open(const char *path) {
    /* RTLD_NOW reports a function that the host lacks here, rather than at its first call. */
    shared_object *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (object == NULL) {
        fprintf(stderr, "%s\n", dlerror());
    }
    return object;
}

const void *shared_object_find(shared_object *object, const char *variable) {
    const void *address = dlsym(object, variable);
    if (address == NULL) {
        fprintf(stderr, "%s\n", dlerror());
    }
    return address;
}

void shared_object_close(shared_object *object) {
    dlclose(object);
}

bool shared_object_is_loaded(const char *path) {
    void *object = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (object != NULL) {
        dlclose(object);
    }
    return object != NULL;
}

#endif
