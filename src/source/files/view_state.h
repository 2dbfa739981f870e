/* source/files/view_state.h: the inside of a FileView, for the transaction that stages files in it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/map.h"
#include "source/files/journal.h"
#include "source/files/view.h"

/* A path of which the view knows more than the folder shows. */
typedef struct ViewFile {
    const char *path, *key; /* see JournalEntry */
    size_t number;

    uint64_t commit; /* the first after the snapshot that changed it, or 0 */
    size_t entry;    /* in that commit's list */
    bool has_old;

    struct FileChange *change; /* the transaction's last, or NULL */

    bool is_watched;
    struct stat seen; /* when it was first watched; zeroed if it was missing */
} ViewFile;

typedef struct FileChange {
    ViewFile *file;
    size_t staged; /* 0 if the file is removed */
    size_t index;  /* among the transaction's changes */
    struct FileChange *previous;
} FileChange;

struct FileView {
    atomic_size_t references;
    Journal journal;
    uint64_t snapshot;

    pthread_mutex_t mutex; /* guards the rest */
    uint64_t last_read;    /* the last commit whose list is in `files` */
    List files;            /* of ViewFile */
    Map by_key;
    Map by_folder; /* to a List of ViewFile */
    Arena arena;
};

/* Finds or adds a file, and notes its state on the disk unless that is known. The caller holds the mutex. */
MUST_CHECK ViewFile *view_watch(FileView *view, const char *path, Error *error);
