/* source/files/journal.h: makes changes to many files count as one, for readers in any process and across a crash.
 *
 * The files stay where they are, so other tools can read them. The journal is the hidden folder .weir in their root:
 *
 *     staged/     the one writer's new files. It holds flock() on the root
 *     7/          the same folder once commit 7 has begun, with a `list` of its paths and a link to each old file
 *     7.done      made when every file of commit 7 is in its place, or back as it was
 *
 * A reader's snapshot is the highest number that is done. Having opened or listed anything, it looks for later commits,
 * and takes their old files instead. A commit that a crash cut short is just a later one, so readers need no recovery;
 * whoever next gets the lock puts its old files back. A reader holds a lock on the root's byte of its number, and a
 * commit is removed when no lower byte is locked. The journal itself goes once it is empty. */
#pragma once

#include "base/list.h"

typedef struct Journal {
    const char *path; /* of the root */
    int root;         /* -1 if that cannot be opened */
} Journal;

typedef struct JournalEntry {
    const char *key; /* the path from the root, or an absolute one outside it */
    bool has_old;
    size_t staged; /* the number of its new file; 0 if it is removed */
    uint64_t size; /* of that */
} JournalEntry;

/* A path from the root. */
typedef struct JournalName {
    char text[64];
} JournalName;

JournalName journal_staged_file(size_t number);
JournalName journal_old_file(uint64_t commit, size_t entry);

/* ---- Reading ---- */

/* The snapshot lasts until journal_leave. */
MUST_CHECK bool journal_enter(const Journal *journal, uint64_t *snapshot, Error *error);
void journal_leave(const Journal *journal);

/* Of uint64_t, ascending: the commits, done or not, after one that is not below the caller's snapshot. */
MUST_CHECK bool journal_later(const Journal *journal, uint64_t commit, Arena *arena, List *out, Error *error);

/* Of JournalEntry. */
MUST_CHECK bool journal_entries(const Journal *journal, uint64_t commit, Arena *arena, List *out, Error *error);

/* ---- Writing, with the lock ---- */

/* Undoes what a crash left half done, and removes all that no reader needs, staged files included. */
MUST_CHECK bool journal_tidy(const Journal *journal, Error *error);

MUST_CHECK bool journal_make_stage(const Journal *journal, Error *error);

/* Takes a List of JournalEntry. After a failure, journal_tidy undoes it. */
MUST_CHECK bool journal_publish(const Journal *journal, List entries, Error *error);
