#include "source/path.h"

#include <stdlib.h>
#include <unistd.h>

const char *path_absolute(const char *path, Arena *arena, Error *error) {
    if (path[0] == '/') return arena_strdup(arena, path, error);
    char *folder = getcwd(NULL, 0);
    if (folder == NULL) {
        error_write(error, 0, SQLSTATE_IO_ERROR, "could not find the working folder: %m");
        return NULL;
    }
    while (path[0] == '.' && path[1] == '/') path += 2;
    const char *absolute = arena_printf(arena, error, "%s/%s", folder[1] == '\0' ? "" : folder, path);
    free(folder);
    return absolute;
}

Text path_stem(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    name += strspn(name, ".");
    return (Text){name, strcspn(name, ".")};
}
