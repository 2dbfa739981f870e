/* engine/extension/locate.c: from an extension's name to its file. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"
#include "engine/extension/context.h"
#include "extension_folder.h"
#include "source/path.h"

#define SUFFIX ".so"

const char *extension_name(const char *target, Arena *arena, Error *error) {
    TRY(utf8_validate(text_of(target), error));
    const char *slash = strrchr(target, '/'), *file = slash != NULL ? slash + 1 : target;
    Text name = {file, strcspn(file, ".")};
    TRY(name.length > 0 || error_set(error, SQLSTATE_INVALID_NAME, "\"%s\" does not name an extension", target));
    return arena_string(arena, name, error);
}

/* The program or library that holds this code, with no links in its path. */
static bool find_own_file(char path[static PATH_MAX]) {
    static const char marker;
    Dl_info info;
    struct link_map *map = NULL;
    if (dladdr1(&marker, &info, (void **)&map, RTLD_DL_LINKMAP) != 0 && map != NULL && map->l_name[0] != '\0')
        return realpath(map->l_name, path) != NULL;
    return realpath("/proc/self/exe", path) != NULL;
}

static bool list_folders(Arena *arena, List *out, Error *error) {
    /* From lib/ and bin/ of an installation, wherever that is now, and from the top of a build folder. */
    static const char *const beside[] = {"weir", "../lib/weir", "lib/weir"};
    const char *given = secure_getenv("WEIR_EXTENSION_PATH");
    char *rest = NULL, own[PATH_MAX];
    if (given != NULL) TRY(rest = arena_strdup(arena, given, error));
    while (rest != NULL) {
        const char *folder = strsep(&rest, ":");
        if (folder[0] != '\0') TRY(list_push(arena, out, folder, error));
    }
    int length = find_own_file(own) ? (int)(strrchr(own, '/') - own) : -1;
    for (size_t i = 0; length >= 0 && i < COUNT_OF(beside); i++)
        TRY(list_push_made(arena, out, arena_printf(arena, error, "%.*s/%s", length, own, beside[i]), error));
    return list_push(arena, out, EXTENSION_FOLDER, error);
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool keep_path(Extension *extension, const char *path, Error *error) {
    char real[PATH_MAX];
    return (extension->path = arena_strdup(&extension->arena, realpath(path, real) != NULL ? real : path, error));
}

static bool locate_by_name(Extension *extension, Error *error) {
    Arena *arena = &extension->arena;
    List folders = {0};
    TRY(list_folders(arena, &folders, error));
    const char *suffix = strchr(extension->target, '.') != NULL ? "" : SUFFIX;
    LIST_EACH (const char, folder, folders) {
        const char *path = arena_printf(arena, error, "%s/%s%s", folder, extension->target, suffix);
        TRY(path);
        if (is_file(path)) return keep_path(extension, path, error);
    }
    error_write(error, 0, SQLSTATE_UNDEFINED_FILE, "there is no file %s%s in lib/weir or on WEIR_EXTENSION_PATH",
                extension->target, suffix);
    return error_hint(error, "Any other file needs a path with a slash, such as './%s%s'.", extension->target, suffix);
}

bool extension_locate(Extension *extension, Error *error) {
    if (strchr(extension->target, '/') == NULL) return locate_by_name(extension, error);
    const char *path = extension->target = path_absolute(extension->target, &extension->arena, error);
    const char *suffixed = path != NULL ? arena_printf(&extension->arena, error, "%s" SUFFIX, path) : NULL;
    TRY(suffixed);
    if (is_file(path)) return keep_path(extension, path, error);
    if (is_file(suffixed)) return keep_path(extension, suffixed, error);
    if (access(path, F_OK) == 0)
        return error_set(error, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a regular file", path);
    return error_set(error, errno == ENOENT ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR,
                     "could not access file \"%s\": %m", path);
}
