#include "source/files/io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { COPY_BYTES = 256 << 10 };

static const char *sqlstate_of(int cause) {
    switch (cause) {
    case ENOENT: return SQLSTATE_UNDEFINED_FILE;
    case ENOMEM: return SQLSTATE_OUT_OF_MEMORY;
    case ENOSPC:
    case EDQUOT: return SQLSTATE_DISK_FULL;
    case EACCES:
    case EPERM:
    case EROFS: return SQLSTATE_INSUFFICIENT_PRIVILEGE;
    default: return SQLSTATE_IO_ERROR;
    }
}

void io_report(const char *action, const char *path, Error *error) {
    error_write(error, 0, sqlstate_of(errno), "could not %s \"%s\": %m", action, path);
}

void io_report_conflict(Error *error) {
    error_write(error, 0, SQLSTATE_SERIALIZATION_FAILURE, "could not serialize access due to concurrent update");
}

bool io_read(int descriptor, uint64_t offset, size_t most, Buffer *out, Error *error) {
    char *room = buffer_reserve(out, most);
    TRY(buffer_check(out, error));
    for (size_t done = 0; done < most;) {
        ssize_t count = pread(descriptor, room + done, most - done, (off_t)(offset + done));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return error_set(error, SQLSTATE_IO_ERROR, "could not read the file: %m");
        if (count == 0) break;
        done += (size_t)count;
        out->length += (size_t)count;
    }
    return true;
}

bool io_write(int descriptor, Text bytes, const char *path, Error *error) {
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count = write(descriptor, bytes.data + done, bytes.length - done);
        if (count < 0 && errno != EINTR) return io_failed("write", path, error);
        if (count > 0) done += (size_t)count;
    }
    return true;
}

bool io_sync(int folder, const char *path, Error *error) {
    int descriptor = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* Some file systems cannot sync a folder. */
    bool is_synced = (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) || io_failed("sync", path, error);
    if (descriptor >= 0) close(descriptor);
    return is_synced;
}

void io_copy_access(const struct stat *from, int descriptor) {
    bool has_group = fchown(descriptor, from->st_uid, from->st_gid) == 0 || fchown(descriptor, -1, from->st_gid) == 0;
    mode_t mode = from->st_mode & (S_ISDIR(from->st_mode) ? 03777 : 0777);
    /* Another group gets what everyone has. */
    fchmod(descriptor, has_group ? mode : (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3);
}

static bool copy_contents(int from, int to, const char *path, Error *error) {
    struct stat status;
    Buffer block = {0};
    bool is_copied = fstat(from, &status) == 0 || io_failed("copy", path, error);
    if (is_copied) io_copy_access(&status, to);
    for (uint64_t offset = 0; is_copied && offset < (uint64_t)status.st_size; offset += COPY_BYTES) {
        buffer_clear(&block);
        is_copied = io_read(from, offset, COPY_BYTES, &block, error) && io_write(to, buffer_text(&block), path, error);
    }
    buffer_free(&block);
    return is_copied && (fsync(to) == 0 || io_failed("sync", path, error));
}

bool io_link(int from_folder, const char *from, int to_folder, const char *to, Error *error) {
    if (linkat(from_folder, from, to_folder, to, 0) == 0) return true;
    if (errno != EPERM && errno != EOPNOTSUPP && errno != EMLINK) return io_failed("keep", from, error);
    int source = openat(from_folder, from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (source < 0) return io_failed("copy", from, error);
    int copy = openat(to_folder, to, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
    bool is_copied = copy >= 0 ? copy_contents(source, copy, from, error) : io_failed("copy", from, error);
    if (copy >= 0) close(copy);
    close(source);
    return is_copied;
}

void io_remove_folder(int parent, const char *name) {
    int descriptor = openat(parent, name, O_RDONLY | O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW);
    if (descriptor < 0) return;
    DIR *listing = fdopendir(descriptor);
    if (listing == NULL) {
        close(descriptor);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        if (entry->d_name[0] != '.') unlinkat(descriptor, entry->d_name, 0);
    }
    closedir(listing);
    unlinkat(parent, name, AT_REMOVEDIR);
}

bool io_is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

bool io_is_inside(const char *folder, const char *path) {
    char outer[PATH_MAX], inner[PATH_MAX];
    TRY(realpath(folder, outer) != NULL && realpath(path, inner) != NULL && text_starts_with(text_of(inner), outer));
    char next = inner[strlen(outer)];
    return next == '/' || next == '\0' || outer[1] == '\0';
}
