#include "source/odbc/manager.h"

#include <dlfcn.h>
#include <string.h>

bool manager_load(Manager *out, Error *error) {
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define MANAGER_ROW(name) {#name, offsetof(Manager, name)},
        MANAGER_FUNCTIONS(MANAGER_ROW)
#undef MANAGER_ROW
    };
    void *library = dlopen("libodbc.so.2", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    bool is_complete = library != NULL;
    for (size_t i = 0; is_complete && i < COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        memcpy((char *)out + functions[i].offset, (void *)&address, sizeof address);
        is_complete = address != NULL;
    }
    if (!is_complete) {
        error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "could not load the ODBC driver manager: %s", dlerror());
        error_write_hint(error, "Install unixODBC.");
    }
    if (library != NULL) dlclose(library);
    return is_complete;
}
