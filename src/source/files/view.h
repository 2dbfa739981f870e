/* source/files/view.h: the files of a folder tree as they were at one moment, whatever is published afterwards.
 *
 * A view neither waits nor needs the right to write, and any thread may use it. Paths are absolute. The view of a
 * transaction also shows what that has staged. files/journal.h describes how it works. */
#pragma once

#include "base/list.h"

typedef struct FileView FileView;

/* `root` is the folder through which writers publish. It need not exist. */
MUST_CHECK FileView *file_view_open(const char *root, Error *error);

FileView *file_view_retain(FileView *view);
void file_view_release(FileView *view); /* accepts NULL */

/* Hands a reference to the arena, and returns the view. NULL for NULL, and on failure. */
MUST_CHECK FileView *file_view_hold(FileView *view, Arena *arena, Error *error);

/* Gives the names of a folder's regular files, sorted, and without links that lead out of it. A folder that is missing
 * is 58P01. */
MUST_CHECK bool file_view_list(FileView *view, const char *folder, Arena *arena, List *out, Error *error);

/* Gives a descriptor for the caller to close, or -1 if there is no such file. */
MUST_CHECK bool file_view_read(FileView *view, const char *path, int *descriptor, Error *error);

/* The same without opening it. `is_in_place` is false, and the status means nothing, unless this view's version is the
 * file that is at the path. */
struct stat;
MUST_CHECK bool file_view_status(FileView *view, const char *path, struct stat *status, bool *is_in_place,
                                 Error *error);

/* A small number that stands for the path for as long as the view lasts, and the way back. */
MUST_CHECK bool file_view_number(FileView *view, const char *path, size_t *out, Error *error);
const char *file_view_path(FileView *view, size_t number);
