#include "source/csv/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/utf8.h"
#include "source/path.h"

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static bool drop_suffix(Text *name, const char *suffix) {
    size_t length = strlen(suffix);
    TRY(name->length > length && text_is_folded(text_slice(*name, name->length - length, name->length), suffix));
    name->length -= length;
    return true;
}

static bool drop_extensions(Text *name) {
    drop_suffix(name, ".gz");
    return drop_suffix(name, ".csv") || drop_suffix(name, ".tsv");
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool csv_folder_claims(const char *path) {
    Text name = text_of(base_name(path));
    return drop_extensions(&name) || is_folder(path);
}

static bool add_file(Text table, const char *path, Arena *arena, List *out, Error *error) {
    CsvFile *file = arena_alloc(arena, sizeof *file, error);
    TRY(file);
    *file = (CsvFile){arena_string(arena, table, error), path};
    return file->table != NULL && list_push(arena, out, file, error);
}

/* `folder` holds no links. */
static bool is_file_inside(const char *folder, const char *path, const struct dirent *entry) {
    if (entry->d_type == DT_REG) return true;
    char target[PATH_MAX];
    struct stat status;
    TRY(realpath(path, target) != NULL && stat(target, &status) == 0 && S_ISREG(status.st_mode));
    return text_starts_with(text_of(target), folder) && (target[strlen(folder)] == '/' || folder[1] == '\0');
}

static bool read_entries(DIR *listing, const char *folder, Arena *arena, List *out, Error *error) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (entry == NULL) {
            return errno == 0 || error_set(error, SQLSTATE_IO_ERROR, "could not read folder \"%s\": %m", folder);
        }
        Text name = text_of(entry->d_name);
        if (name.data[0] == '.' || utf8_valid_length(name) < name.length || !drop_extensions(&name)) continue;
        const char *path = arena_printf(arena, error, "%s/%s", folder, entry->d_name);
        TRY(path);
        if (is_file_inside(folder, path, entry)) TRY(add_file(name, path, arena, out, error));
    }
}

static int compare_tables(const void *a, const void *b) {
    const CsvFile *left = *(void *const *)a, *right = *(void *const *)b;
    return strcmp(left->table, right->table);
}

/* Files that would share a table name keep their extensions. */
static void tell_apart(List files) {
    if (files.count > 1) qsort(files.items, files.count, sizeof *files.items, compare_tables);
    const char *previous = "";
    LIST_EACH (CsvFile, file, files) {
        const char *table = file->table;
        const CsvFile *next = file_at + 1 < files.count ? files.items[file_at + 1] : NULL;
        if (string_equal(previous, table) || (next != NULL && string_equal(next->table, table))) {
            file->table = base_name(file->path);
        }
        previous = table;
    }
}

bool csv_folder_list(const char *path, Arena *arena, List *out, Error *error) {
    if (!is_folder(path)) {
        Text name = text_of(base_name(path));
        return add_file(drop_extensions(&name) ? name : path_stem(path), path, arena, out, error);
    }
    char folder[PATH_MAX];
    DIR *listing = realpath(path, folder) != NULL ? opendir(folder) : NULL;
    if (listing == NULL) return error_set(error, SQLSTATE_IO_ERROR, "could not open folder \"%s\": %m", path);
    bool is_read = read_entries(listing, folder, arena, out, error);
    closedir(listing);
    tell_apart(*out);
    return is_read;
}
