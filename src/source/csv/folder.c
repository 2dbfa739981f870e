#include "source/csv/folder.h"

#include <limits.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "source/path.h"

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

bool csv_folder_claims(const char *path) {
    Text name = text_of(path_name(path));
    return drop_extensions(&name) || path_is_folder(path);
}

static bool add_file(Text table, const char *path, Arena *arena, List *out, Error *error) {
    CsvFile *file = arena_alloc(arena, sizeof *file, error);
    TRY(file);
    *file = (CsvFile){arena_string(arena, table, error), path};
    return file->table != NULL && list_push(arena, out, file, error);
}

static bool list_files(FileView *view, const char *folder, const char *hidden, Arena *arena, List *out, Error *error) {
    List names = {0};
    TRY(file_view_list(view, folder, arena, &names, error));
    LIST_EACH (const char, each, names) {
        Text name = text_of(each);
        if (strchr(hidden, each[0]) != NULL || !drop_extensions(&name)) continue;
        const char *path = arena_printf(arena, error, "%s/%s", folder, each);
        TRY(path && add_file(name, path, arena, out, error));
    }
    return true;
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
            file->table = path_name(file->path);
        }
        previous = table;
    }
}

bool csv_folder_list(FileView *view, const char *path, Arena *arena, List *out, Error *error) {
    if (!path_is_folder(path)) {
        Text name = text_of(path_name(path));
        char real[PATH_MAX];
        const char *file = realpath(path, real) != NULL ? arena_strdup(arena, real, error) : path;
        return file != NULL && add_file(drop_extensions(&name) ? name : path_stem(path), file, arena, out, error);
    }
    List files = {0};
    TRY(list_files(view, path, ".", arena, &files, error));
    tell_apart(files);
    LIST_EACH (const CsvFile, file, files) {
        if (utf8_valid_length(text_of(file->table)) == strlen(file->table)) TRY(list_push(arena, out, file, error));
    }
    return true;
}

/* As in Hive, a name that starts with an underscore is not data either. */
bool csv_folder_parts(FileView *view, const char *folder, Arena *arena, List *out, Error *error) {
    List files = {0};
    TRY(list_files(view, folder, "._", arena, &files, error));
    LIST_EACH (const CsvFile, file, files) TRY(list_push(arena, out, file->path, error));
    return true;
}
