#include "base/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *folder(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen != NULL && *chosen != '\0' ? chosen : "/tmp";
}

static bool fail(const char *action, int cause, Error *error) {
    bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    char reason[128];
    error_write(error, 0, is_full ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR, "could not %s a temporary file: %s", action,
                strerror_r(cause, reason, sizeof reason));
    return error_hint(error, "Rows beyond weir.memory_limit go to the folder that TMPDIR names, or else to /tmp.");
}

/* Some file systems cannot make a file without a name. */
static bool create(TempFile *file, Error *error) {
    file->descriptor = open(folder(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (file->descriptor < 0) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/weir-XXXXXX", folder()) >= PATH_MAX)
            return fail("create", ENAMETOOLONG, error);
        file->descriptor = mkostemp(path, O_CLOEXEC);
        if (file->descriptor < 0) return fail("create", errno, error);
        unlink(path);
    }
    file->is_open = true;
    return true;
}

/* Writing past the process's limit on file size would raise a signal that kills it. */
static bool check_end(uint64_t end, Error *error) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || end <= limit.rlim_cur || fail("write to", EFBIG, error);
}

static bool make_room(TempFile *file, size_t size, uint64_t *offset, Error *error) {
    TRY((file->is_open || create(file, error)) && budget_take_file_bytes(file->budget, size, error));
    *offset = file->size;
    file->size += size;
    file->charged += size;
    if (file->tally != NULL) *file->tally += size;
    return true;
}

bool temp_file_append(TempFile *file, Text bytes, uint64_t *offset, Error *error) {
    return make_room(file, bytes.length, offset, error) && temp_file_write(file, *offset, bytes, error);
}

bool temp_file_write(const TempFile *file, uint64_t offset, Text bytes, Error *error) {
    TRY(check_end(offset + bytes.length, error));
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count = pwrite(file->descriptor, bytes.data + done, bytes.length - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR) return fail("write to", errno, error);
        done += (size_t)MAX(count, 0);
    }
    return true;
}

bool temp_file_extend(TempFile *file, size_t size, uint64_t *offset, Error *error) {
    TRY(check_end(file->size + size, error) && make_room(file, size, offset, error));
    int cause = EINTR;
    while (cause == EINTR) cause = posix_fallocate(file->descriptor, (off_t)*offset, (off_t)size);
    if (cause == 0) return true;
    temp_file_discard(file, *offset, size);
    return fail("write to", cause, error);
}

bool temp_file_read(const TempFile *file, uint64_t offset, void *room, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file->descriptor, (char *)room + done, size - done, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR)) return fail("read", count == 0 ? EIO : errno, error);
        done += (size_t)MAX(count, 0);
    }
    return true;
}

void temp_file_discard(TempFile *file, uint64_t offset, size_t size) {
    if (fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size) != 0)
        return;
    budget_return_file_bytes(file->budget, size);
    file->charged -= size;
}

void temp_file_close(void *object) {
    TempFile *file = object;
    if (!file->is_open) return;
    close(file->descriptor);
    budget_return_file_bytes(file->budget, file->charged);
    *file = (TempFile){file->budget, file->tally};
}
