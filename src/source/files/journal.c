#include "source/files/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/map.h"
#include "source/files/io.h"

#define JOURNAL ".weir"
#define STAGE JOURNAL "/staged"
#define TRASH JOURNAL "/trash"
#define SIGNATURE "weir journal 1 "

/* What the journal's folder holds. */
typedef struct Contents {
    List commits, marks; /* of uint64_t, ascending */
    bool exists;
} Contents;

JournalName journal_staged_file(size_t number) {
    JournalName name;
    snprintf(name.text, sizeof name.text, STAGE "/%zu.new", number);
    return name;
}

static JournalName name_of(uint64_t commit, const char *ending) {
    JournalName name;
    snprintf(name.text, sizeof name.text, JOURNAL "/%" PRIu64 "%s", commit, ending);
    return name;
}

static JournalName file_of(uint64_t commit, size_t number, const char *kind) {
    JournalName name;
    snprintf(name.text, sizeof name.text, JOURNAL "/%" PRIu64 "/%zu.%s", commit, number, kind);
    return name;
}

JournalName journal_old_file(uint64_t commit, size_t entry) { return file_of(commit, entry, "old"); }

static bool exists(const Journal *journal, const char *name) {
    struct stat status;
    return fstatat(journal->root, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

/* ---- Listing ---- */

static int compare_numbers(const void *a, const void *b) {
    uint64_t left = **(uint64_t *const *)a, right = **(uint64_t *const *)b;
    return (left > right) - (left < right);
}

static uint64_t highest(List numbers) { return numbers.count > 0 ? *(const uint64_t *)list_last(numbers) : 0; }

static bool read_names(const Journal *journal, DIR *listing, Arena *arena, Contents *out, Error *error) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (entry == NULL) return errno == 0 || io_failed("read the journal in", journal->path, error);
        char *ending;
        uint64_t number = strtoull(entry->d_name, &ending, 10);
        if (number == 0 || number >= INT64_MAX / 2 || (*ending != '\0' && !string_equal(ending, ".done"))) continue;
        List *numbers = *ending == '\0' ? &out->commits : &out->marks;
        TRY(list_push_made(arena, numbers, arena_copy(arena, &number, sizeof number, error), error));
    }
}

/* In a folder such as /tmp, a stranger's journal must not decide what one's own files hold. */
static bool is_foreign(const Journal *journal, int descriptor) {
    struct stat root, own;
    return fstat(journal->root, &root) != 0 || fstat(descriptor, &own) != 0 ||
           ((root.st_mode & S_ISVTX) != 0 && own.st_uid != geteuid() && own.st_uid != root.st_uid);
}

static bool list_contents(const Journal *journal, Arena *arena, Contents *out, Error *error) {
    *out = (Contents){0};
    if (journal->root < 0) return true;
    int descriptor = openat(journal->root, JOURNAL, O_RDONLY | O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW);
    if (descriptor < 0) {
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
               io_failed("read the journal in", journal->path, error);
    }
    out->exists = !is_foreign(journal, descriptor);
    DIR *listing = out->exists ? fdopendir(descriptor) : NULL;
    if (listing == NULL) {
        close(descriptor);
        return !out->exists || error_out_of_memory(error);
    }
    bool is_read = read_names(journal, listing, arena, out, error);
    closedir(listing);
    if (out->commits.count > 1) qsort(out->commits.items, out->commits.count, sizeof(void *), compare_numbers);
    if (out->marks.count > 1) qsort(out->marks.items, out->marks.count, sizeof(void *), compare_numbers);
    return is_read;
}

/* ---- Readers ---- */

/* A length of 0 reaches to the end. Where there are no such locks, a reader may find an old file gone, and fails. */
static void lock_bytes(const Journal *journal, short kind, uint64_t start, uint64_t length) {
    fcntl(journal->root, F_OFD_SETLK, &(struct flock){.l_type = kind, .l_start = (off_t)start, .l_len = (off_t)length});
}

static bool find_reader(const Journal *journal, uint64_t start, uint64_t length, uint64_t *snapshot) {
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)start, .l_len = (off_t)length};
    TRY(fcntl(journal->root, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK);
    *snapshot = (uint64_t)lock.l_start;
    return true;
}

/* The lock counts only if its number is still the highest once it is held. */
bool journal_enter(const Journal *journal, uint64_t *snapshot, Error *error) {
    Arena arena = {0};
    Contents contents;
    bool is_listed;
    for (*snapshot = 0;; *snapshot = highest(contents.marks)) {
        lock_bytes(journal, F_RDLCK, *snapshot, 1);
        is_listed = list_contents(journal, &arena, &contents, error);
        if (!is_listed || highest(contents.marks) == *snapshot) break;
        lock_bytes(journal, F_UNLCK, 0, 0);
    }
    arena_free(&arena);
    return is_listed;
}

void journal_leave(const Journal *journal) {
    if (journal->root < 0) return;
    lock_bytes(journal, F_UNLCK, 0, 0);
    if (!exists(journal, JOURNAL) || flock(journal->root, LOCK_EX | LOCK_NB) != 0) return;
    Error ignored; /* a reader may lack the right, and the next writer reports any other fault */
    (void)!journal_tidy(journal, &ignored);
    flock(journal->root, LOCK_UN);
}

/* A listing may miss a commit and yet show the next one, so it is repeated until it shows no more. */
bool journal_later(const Journal *journal, uint64_t commit, Arena *arena, List *out, Error *error) {
    for (*out = (List){0};;) {
        Contents contents;
        List later = {0};
        TRY(list_contents(journal, arena, &contents, error));
        LIST_EACH (const uint64_t, number, contents.commits) {
            if (*number > commit) TRY(list_push(arena, &later, number, error));
        }
        if (later.count == out->count) return true;
        *out = later;
    }
}

/* ---- A commit's list: a line with its folder's inode, and one for each entry, each ending in a NUL ---- */

static bool damaged(const Journal *journal, uint64_t commit, Error *error) {
    error_write(error, 0, SQLSTATE_DATA_CORRUPTED, "the journal \"%s/%s\" is damaged, or not this folder's own",
                journal->path, name_of(commit, "").text);
    return error_hint(error, "Check the files that it lists, and then remove it.");
}

static bool read_list(const Journal *journal, uint64_t commit, Arena *arena, Text *out, Error *error) {
    int descriptor = openat(journal->root, name_of(commit, "/list").text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return io_failed("read the journal in", journal->path, error);
    struct stat status;
    Buffer list = {0};
    bool is_read = fstat(descriptor, &status) == 0 ? io_read(descriptor, 0, (size_t)status.st_size, &list, error)
                                                   : io_failed("read the journal in", journal->path, error);
    close(descriptor);
    if (!is_read) buffer_free(&list);
    TRY(is_read && buffer_finish(&list, arena, out, error));
    return (text_starts_with(*out, SIGNATURE) && out->data[out->length - 1] == '\0') || damaged(journal, commit, error);
}

static bool parse_list(const Journal *journal, uint64_t commit, Text list, Arena *arena, List *out, Error *error) {
    for (const char *at = list.data + strlen(list.data) + 1; at < list.data + list.length; at += strlen(at) + 1) {
        char *rest;
        JournalEntry entry = {.has_old = strtoull(at, &rest, 10) != 0};
        entry.staged = strtoull(rest, &rest, 10);
        entry.size = strtoull(rest, &rest, 10);
        if (rest[0] != ' ' || rest[1] == '\0') return damaged(journal, commit, error);
        entry.key = rest + 1;
        TRY(list_push_made(arena, out, arena_copy(arena, &entry, sizeof entry, error), error));
    }
    return true;
}

bool journal_entries(const Journal *journal, uint64_t commit, Arena *arena, List *out, Error *error) {
    Text list;
    return read_list(journal, commit, arena, &list, error) && parse_list(journal, commit, list, arena, out, error);
}

static bool create_file(const Journal *journal, const char *name, Text contents, Error *error) {
    int descriptor = openat(journal->root, name, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0644);
    if (descriptor < 0) return io_failed("write the journal in", journal->path, error);
    fchmod(descriptor, 0644); /* whoever may read the files needs it */
    bool is_written = io_write(descriptor, contents, journal->path, error);
    close(descriptor);
    return is_written;
}

static bool write_list(const Journal *journal, List entries, Arena *arena, Error *error) {
    struct stat stage;
    if (fstatat(journal->root, STAGE, &stage, 0) != 0) return io_failed("write the journal in", journal->path, error);
    Buffer buffer = {0};
    buffer_printf(&buffer, SIGNATURE "%ju", (uintmax_t)stage.st_ino);
    buffer_append_char(&buffer, '\0');
    LIST_EACH (const JournalEntry, entry, entries) {
        buffer_printf(&buffer, "%d %zu %" PRIu64 " %s", entry->has_old, entry->staged, entry->size, entry->key);
        buffer_append_char(&buffer, '\0');
    }
    Text list;
    return buffer_finish(&buffer, arena, &list, error) && create_file(journal, STAGE "/list", list, error) &&
           io_sync(journal->root, STAGE "/list", error);
}

/* ---- Ending a commit, either way ---- */

static const char *folder_of(const Journal *journal, const JournalEntry *entry, Arena *arena, Error *error) {
    const char *slash = strrchr(entry->key, '/');
    Text folder = {entry->key, slash != NULL ? (size_t)(slash - entry->key) : 0};
    return arena_printf(arena, error, "%s/%.*s", entry->key[0] == '/' ? "" : journal->path, TEXT_ARGS(folder));
}

static bool mark_done(const Journal *journal, uint64_t commit, List entries, Arena *arena, Error *error) {
    Map synced = {0};
    LIST_EACH (const JournalEntry, entry, entries) {
        const char *folder = folder_of(journal, entry, arena, error);
        TRY(folder);
        if (map_get(&synced, text_of(folder)) != NULL || !exists(journal, folder)) continue;
        TRY(io_sync(journal->root, folder, error) && map_put(arena, &synced, text_of(folder), folder, error));
    }
    TRY(create_file(journal, name_of(commit, ".done").text, (Text){0}, error));
    if (io_sync(journal->root, JOURNAL, error)) return true;
    return error_set(error, SQLSTATE_TRANSACTION_RESOLUTION_UNKNOWN,
                     "the files in \"%s\" are in place, but may not be on the disk: %s", journal->path, error->message);
}

/* A file that someone else has changed since the crash stays as it is. */
static bool undo_entry(const Journal *journal, uint64_t commit, size_t index, const JournalEntry *entry, Error *error) {
    struct stat status;
    bool is_there = fstatat(journal->root, entry->key, &status, AT_SYMLINK_NOFOLLOW) == 0;
    bool was_moved = entry->staged != 0 && !exists(journal, file_of(commit, entry->staged, "new").text);
    if (entry->staged == 0 ? is_there : !was_moved || !is_there || (uint64_t)status.st_size != entry->size) return true;
    if (!entry->has_old) return unlinkat(journal->root, entry->key, 0) == 0 || io_failed("remove", entry->key, error);
    /* The old file keeps its name in the journal, as readers may be using that. */
    JournalName spare = file_of(commit, index, "back");
    unlinkat(journal->root, spare.text, 0);
    TRY(io_link(journal->root, journal_old_file(commit, index).text, journal->root, spare.text, error));
    return renameat(journal->root, spare.text, journal->root, entry->key) == 0 ||
           io_failed("restore", entry->key, error);
}

/* A journal that came from elsewhere, as in an archive, may touch nothing outside its root. */
static bool undo(const Journal *journal, uint64_t commit, Arena *arena, Error *error) {
    Text list;
    List entries = {0};
    struct stat status;
    TRY(read_list(journal, commit, arena, &list, error) && parse_list(journal, commit, list, arena, &entries, error));
    if (fstatat(journal->root, name_of(commit, "").text, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return damaged(journal, commit, error);
    bool is_own = status.st_uid == geteuid() && status.st_ino == strtoull(list.data + strlen(SIGNATURE), NULL, 10);
    LIST_EACH (const JournalEntry, entry, entries) {
        const char *folder = folder_of(journal, entry, arena, error);
        TRY(folder);
        if (!exists(journal, folder)) continue;
        if (!is_own && !io_is_inside(journal->path, folder)) return damaged(journal, commit, error);
        TRY(undo_entry(journal, commit, entry_at, entry, error));
    }
    return mark_done(journal, commit, entries, arena, error);
}

/* A commit vanishes at once, and before its mark: without that, it would seem to have been cut short. */
static void remove_unneeded(const Journal *journal, List marks) {
    LIST_EACH (const uint64_t, commit, marks) {
        uint64_t reader;
        if (find_reader(journal, 0, *commit, &reader)) return;
        if (renameat(journal->root, name_of(*commit, "").text, journal->root, TRASH) != 0 && errno != ENOENT) return;
        Error ignored;
        if (!io_sync(journal->root, JOURNAL, &ignored)) return;
        io_remove_folder(journal->root, TRASH);
        if (unlinkat(journal->root, name_of(*commit, ".done").text, 0) != 0) return;
    }
    unlinkat(journal->root, JOURNAL, AT_REMOVEDIR);
}

static bool tidy(const Journal *journal, Arena *arena, Error *error) {
    Contents contents;
    TRY(list_contents(journal, arena, &contents, error));
    if (!contents.exists) return true;
    if (highest(contents.commits) > highest(contents.marks)) {
        TRY(undo(journal, highest(contents.commits), arena, error));
        TRY(list_push(arena, &contents.marks, list_last(contents.commits), error));
    }
    io_remove_folder(journal->root, STAGE);
    io_remove_folder(journal->root, TRASH);
    remove_unneeded(journal, contents.marks);
    return true;
}

bool journal_tidy(const Journal *journal, Error *error) {
    Arena arena = {0};
    bool is_tidy = tidy(journal, &arena, error);
    arena_free(&arena);
    return is_tidy;
}

/* ---- Publishing ---- */

/* Those who may read or write the root may do the same in its journal. */
static bool make_folder(const Journal *journal, const char *name, bool may_exist, Error *error) {
    bool is_new = mkdirat(journal->root, name, 0755) == 0;
    if (!is_new && (errno != EEXIST || !may_exist)) return io_failed("write in folder", journal->path, error);
    int descriptor = openat(journal->root, name, O_RDONLY | O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW);
    if (descriptor < 0) return io_failed("write the journal in", journal->path, error);
    struct stat root;
    if (is_new && fstat(journal->root, &root) == 0) io_copy_access(&root, descriptor);
    bool is_usable = !is_foreign(journal, descriptor);
    close(descriptor);
    return is_usable || error_set(error, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                                  "the journal \"%s/" JOURNAL "\" belongs to another user", journal->path);
}

bool journal_make_stage(const Journal *journal, Error *error) {
    return make_folder(journal, JOURNAL, true, error) && make_folder(journal, STAGE, false, error);
}

/* Numbers start again when the journal has gone, but a reader may still have an earlier one. */
static bool choose_number(const Journal *journal, Arena *arena, uint64_t *commit, Error *error) {
    Contents contents;
    TRY(list_contents(journal, arena, &contents, error));
    *commit = highest(contents.marks) + 1;
    for (uint64_t reader; find_reader(journal, *commit, 0, &reader) && reader >= *commit;) *commit = reader + 1;
    return true;
}

static bool prepare(const Journal *journal, List entries, Arena *arena, Error *error) {
    LIST_EACH (const JournalEntry, entry, entries) {
        JournalName old;
        snprintf(old.text, sizeof old.text, STAGE "/%zu.old", entry_at);
        if (entry->has_old) TRY(io_link(journal->root, entry->key, journal->root, old.text, error));
    }
    LIST_EACH (const JournalEntry, entry, entries) {
        if (entry->staged != 0) TRY(io_sync(journal->root, journal_staged_file(entry->staged).text, error));
    }
    return write_list(journal, entries, arena, error) && io_sync(journal->root, STAGE, error);
}

static bool publish(const Journal *journal, List entries, Arena *arena, Error *error) {
    int root = journal->root;
    uint64_t commit;
    TRY(prepare(journal, entries, arena, error) && choose_number(journal, arena, &commit, error));
    if (renameat(root, STAGE, root, name_of(commit, "").text) != 0)
        return io_failed("write the journal in", journal->path, error);
    TRY(io_sync(root, JOURNAL, error) && io_sync(root, ".", error));
    LIST_EACH (const JournalEntry, entry, entries) {
        int result = entry->staged != 0 ? renameat(root, file_of(commit, entry->staged, "new").text, root, entry->key)
                                        : unlinkat(root, entry->key, 0);
        if (result != 0) return io_failed("replace", entry->key, error);
    }
    return mark_done(journal, commit, entries, arena, error);
}

bool journal_publish(const Journal *journal, List entries, Error *error) {
    Arena arena = {0};
    bool is_published = publish(journal, entries, &arena, error);
    arena_free(&arena);
    return is_published;
}
