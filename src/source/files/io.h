/* source/files/io.h: system calls on files, with their failures as Errors. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"

/* Fails with `could not ACTION "PATH"` and errno's cause. */
void io_report(const char *action, const char *path, Error *error);

static inline bool io_failed(const char *action, const char *path, Error *error) {
    io_report(action, path, error);
    return false;
}

/* Fails with 40001. The caller adds the detail. */
void io_report_conflict(Error *error);

/* Appends `most` bytes, or fewer at the end of the file. */
MUST_CHECK bool io_read(int descriptor, uint64_t offset, size_t most, Buffer *out, Error *error);

/* The path is for the message. */
MUST_CHECK bool io_write(int descriptor, Text bytes, const char *path, Error *error);

/* Makes a file, or a folder's entries, durable. `folder` is a descriptor that a relative path starts from. */
MUST_CHECK bool io_sync(int folder, const char *path, Error *error);

/* Gives a second name to a file, or copies it where it cannot have one. */
MUST_CHECK bool io_link(int from_folder, const char *from, int to_folder, const char *to, Error *error);

/* As far as this process may. */
void io_copy_access(const struct stat *from, int descriptor);

/* Removes a folder of files, as far as it can. */
void io_remove_folder(int parent, const char *name);

/* Whether two calls of stat saw the same contents, as far as they can tell. */
bool io_is_unchanged(const struct stat *a, const struct stat *b);

/* Whether the path, with its links followed, is the folder or lies below it. */
bool io_is_inside(const char *folder, const char *path);
