#include "source/odbc/manager.h"

#include "source/library.h"

bool manager_load(Manager *out, Error *error) {
    static const LibraryFunction functions[] = {
#define MANAGER_ROW(name) {#name, offsetof(Manager, name)},
        MANAGER_FUNCTIONS(MANAGER_ROW)
#undef MANAGER_ROW
    };
    Library library = {"libodbc.so.2", "the ODBC driver manager", "Install unixODBC.", functions, COUNT_OF(functions)};
    return library_load(&library, out, error);
}
