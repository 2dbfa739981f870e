#include "source/path.h"

#include <stdlib.h>
#include <sys/stat.h>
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

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

Text path_stem(const char *path) {
    const char *name = path_name(path);
    name += strspn(name, ".");
    return (Text){name, strcspn(name, ".")};
}
