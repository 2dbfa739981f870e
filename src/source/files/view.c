#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "source/files/io.h"
#include "source/files/view_state.h"
#include "source/path.h"

/* Without a repeated or a final slash, or a "." between two. */
static char *normalize(const char *path, Arena *arena, Error *error) {
    char *normal = arena_strdup(arena, path, error), *to = normal;
    TRY(normal);
    for (const char *from = path; *from != '\0'; from++) {
        bool ends_part = from[1] == '/' || from[1] == '\0';
        if (!ends_part || (*from != '/' && (*from != '.' || from == path || from[-1] != '/'))) {
            *to++ = *from;
        } else if (*from == '.') {
            to--;
        }
    }
    *to = '\0';
    return normal;
}

static const char *key_of(const FileView *view, const char *path, Arena *arena, Error *error) {
    const char *normal = normalize(path, arena, error);
    size_t length = strlen(view->journal.path);
    if (normal == NULL || strncmp(normal, view->journal.path, length) != 0) return normal;
    return normal[length] == '/' ? normal + length + 1 : normal[length] == '\0' ? "" : normal;
}

FileView *file_view_open(const char *root, Error *error) {
    FileView *view = memory_alloc(1, sizeof *view, error);
    TRY(view);
    atomic_init(&view->references, 1);
    pthread_mutex_init(&view->mutex, NULL);
    view->journal.root = open(root, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    bool is_open = view->journal.root >= 0 || errno == ENOENT || errno == ENOTDIR || errno == EACCES ||
                   io_failed("open folder", root, error);
    if (is_open && (view->journal.path = normalize(root, &view->arena, error)) != NULL &&
        journal_enter(&view->journal, &view->snapshot, error)) {
        view->last_read = view->snapshot;
        return view;
    }
    file_view_release(view);
    return NULL;
}

FileView *file_view_retain(FileView *view) {
    atomic_fetch_add(&view->references, 1);
    return view;
}

void file_view_release(FileView *view) {
    if (view == NULL || atomic_fetch_sub(&view->references, 1) > 1) return;
    if (view->journal.path != NULL) journal_leave(&view->journal);
    if (view->journal.root >= 0) close(view->journal.root);
    pthread_mutex_destroy(&view->mutex);
    arena_free(&view->arena);
    free(view);
}

static void release_held(void *view) { file_view_release(view); }

FileView *file_view_hold(FileView *view, Arena *arena, Error *error) {
    return view != NULL && arena_defer(arena, release_held, view, error) ? view : NULL;
}

/* ---- What the view knows of single files ---- */

/* The key lasts as long as the view. */
static ViewFile *find_or_add(FileView *view, const char *key, Error *error) {
    Arena *arena = &view->arena;
    ViewFile *file = map_get(&view->by_key, text_of(key));
    if (file != NULL) return file;
    TRY(file = arena_alloc(arena, sizeof *file, error));
    *file = (ViewFile){.key = key, .number = view->files.count};
    TRY(file->path = key[0] == '/' ? key : arena_printf(arena, error, "%s/%s", view->journal.path, key));
    Text folder = {key, path_name(key) == key ? 0 : (size_t)(path_name(key) - key) - 1};
    List *siblings = map_get(&view->by_folder, folder);
    if (siblings == NULL) {
        TRY(siblings = arena_alloc(arena, sizeof *siblings, error));
        TRY(map_put(arena, &view->by_folder, folder, siblings, error));
    }
    TRY(list_push(arena, siblings, file, error) && list_push(arena, &view->files, file, error));
    return map_put(arena, &view->by_key, text_of(key), file, error) ? file : NULL;
}

/* Call it after looking at the disk: a commit shows in the journal before it touches a file. */
static bool catch_up(FileView *view, Arena *scratch, Error *error) {
    List commits;
    TRY(journal_later(&view->journal, view->last_read, scratch, &commits, error));
    LIST_EACH (const uint64_t, commit, commits) {
        List entries = {0};
        TRY(journal_entries(&view->journal, *commit, &view->arena, &entries, error));
        LIST_EACH (const JournalEntry, entry, entries) {
            ViewFile *file = find_or_add(view, entry->key, error);
            TRY(file);
            if (file->commit != 0) continue;
            file->commit = *commit;
            file->entry = entry_at;
            file->has_old = entry->has_old;
        }
        view->last_read = *commit;
    }
    return true;
}

static bool is_overridden(const ViewFile *file) { return file != NULL && (file->change != NULL || file->commit != 0); }
static bool is_present(const ViewFile *file) {
    return file->change != NULL ? file->change->staged != 0 : file->has_old;
}

ViewFile *view_watch(FileView *view, const char *path, Error *error) {
    const char *key = key_of(view, path, &view->arena, error);
    ViewFile *file = key != NULL ? find_or_add(view, key, error) : NULL;
    if (file == NULL || file->is_watched) return file;
    if (lstat(path, &file->seen) != 0) {
        TRY(errno == ENOENT || io_failed("open file", path, error));
        file->seen = (struct stat){0};
    }
    file->is_watched = true;
    return file;
}

bool file_view_number(FileView *view, const char *path, size_t *out, Error *error) {
    pthread_mutex_lock(&view->mutex);
    const ViewFile *file = view_watch(view, path, error);
    if (file != NULL) *out = file->number;
    pthread_mutex_unlock(&view->mutex);
    return file != NULL;
}

const char *file_view_path(FileView *view, size_t number) {
    pthread_mutex_lock(&view->mutex);
    const char *path = ((const ViewFile *)view->files.items[number])->path;
    pthread_mutex_unlock(&view->mutex);
    return path;
}

/* ---- Reading ---- */

/* Without O_NONBLOCK, opening a pipe would wait for a writer. */
enum { READING = O_RDONLY | O_CLOEXEC | O_NONBLOCK };

static bool open_version(FileView *view, const char *path, Arena *scratch, int *descriptor, Error *error) {
    int cause = errno;
    const char *key = key_of(view, path, scratch, error);
    TRY(key && catch_up(view, scratch, error));
    const ViewFile *file = map_get(&view->by_key, text_of(key));
    errno = cause;
    if (!is_overridden(file)) return *descriptor >= 0 || cause == ENOENT || io_failed("open file", path, error);
    if (*descriptor >= 0) close(*descriptor);
    *descriptor = -1;
    if (!is_present(file)) return true;
    JournalName name =
        file->change != NULL ? journal_staged_file(file->change->staged) : journal_old_file(file->commit, file->entry);
    *descriptor = openat(view->journal.root, name.text, READING | O_NOFOLLOW);
    return *descriptor >= 0 || io_failed("open this query's version of file", path, error);
}

bool file_view_read(FileView *view, const char *path, int *descriptor, Error *error) {
    Arena scratch = {0};
    pthread_mutex_lock(&view->mutex);
    *descriptor = open(path, READING);
    bool is_open = open_version(view, path, &scratch, descriptor, error);
    pthread_mutex_unlock(&view->mutex);
    arena_free(&scratch);
    if (is_open || *descriptor < 0) return is_open;
    close(*descriptor);
    *descriptor = -1;
    return false;
}

bool file_view_status(FileView *view, const char *path, struct stat *status, bool *is_in_place, Error *error) {
    Arena scratch = {0};
    pthread_mutex_lock(&view->mutex);
    bool exists = stat(path, status) == 0;
    const char *key = key_of(view, path, &scratch, error);
    bool is_known = key != NULL && catch_up(view, &scratch, error);
    *is_in_place = is_known && exists && !is_overridden(map_get(&view->by_key, text_of(key)));
    pthread_mutex_unlock(&view->mutex);
    arena_free(&scratch);
    return is_known;
}

/* ---- Listing ---- */

static bool read_names(DIR *listing, const char *folder, Arena *arena, List *out, Error *error) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (entry == NULL) return errno == 0 || io_failed("read folder", folder, error);
        if (entry->d_type == DT_DIR) continue;
        if (entry->d_type != DT_REG) {
            const char *path = arena_printf(arena, error, "%s/%s", folder, entry->d_name);
            struct stat status;
            TRY(path);
            if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !io_is_inside(folder, path)) continue;
        }
        TRY(list_push_made(arena, out, arena_strdup(arena, entry->d_name, error), error));
    }
}

static bool correct_names(FileView *view, const char *folder, List names, Arena *arena, List *out, Error *error) {
    const char *key = key_of(view, folder, arena, error);
    TRY(key && catch_up(view, arena, error));
    const List *known = map_get(&view->by_folder, text_of(key));
    Map overridden = {0};
    LIST_EACH (const ViewFile, file, known != NULL ? *known : (List){0}) {
        if (!is_overridden(file)) continue;
        TRY(map_put(arena, &overridden, text_of(path_name(file->key)), file, error));
        if (is_present(file)) TRY(list_push_made(arena, out, arena_strdup(arena, path_name(file->key), error), error));
    }
    LIST_EACH (const char, name, names) {
        if (map_get(&overridden, text_of(name)) == NULL) TRY(list_push(arena, out, name, error));
    }
    return true;
}

bool file_view_list(FileView *view, const char *folder, Arena *arena, List *out, Error *error) {
    DIR *listing = opendir(folder);
    if (listing == NULL) return io_failed("open folder", folder, error);
    List names = {0};
    bool is_listed = read_names(listing, folder, arena, &names, error);
    closedir(listing);
    pthread_mutex_lock(&view->mutex);
    is_listed = is_listed && correct_names(view, folder, names, arena, out, error);
    pthread_mutex_unlock(&view->mutex);
    list_sort_strings(*out);
    return is_listed;
}
