#include "source/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const Library *library, void *out, Error *error) {
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    bool is_complete = handle != NULL;
    for (size_t i = 0; is_complete && i < library->function_count; i++) {
        void *address = dlsym(handle, library->functions[i].name);
        memcpy((char *)out + library->functions[i].offset, (void *)&address, sizeof address);
        is_complete = address != NULL;
    }
    if (!is_complete) {
        error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "could not load %s: %s", library->title, dlerror());
        error_write_hint(error, "%s", library->hint);
    }
    if (handle != NULL) dlclose(handle);
    return is_complete;
}
