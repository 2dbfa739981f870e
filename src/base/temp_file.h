/* base/temp_file.h: a file in TMPDIR that only grows at its end. It has no name, so no other process can open it and it
 * cannot outlive this one. Start as {budget}: the file itself is made on first use. */
#pragma once

#include "base/budget.h"
#include "base/text.h"

typedef struct TempFile {
    Budget *budget;
    uint64_t *tally; /* optional: grows by each byte that is added */
    bool is_open;
    int descriptor;
    uint64_t size, charged;
} TempFile;

/* These two add to its end and tell where. They fail with 53100 if the disk is full, and 53400 beyond a limit. The
 * second gives zeros, with the disk space for them set aside. */
MUST_CHECK bool temp_file_append(TempFile *file, Text bytes, uint64_t *offset, Error *error);
MUST_CHECK bool temp_file_extend(TempFile *file, size_t size, uint64_t *offset, Error *error);

/* These two take a part that the file has. */
MUST_CHECK bool temp_file_write(const TempFile *file, uint64_t offset, Text bytes, Error *error);
MUST_CHECK bool temp_file_read(const TempFile *file, uint64_t offset, void *room, size_t size, Error *error);

/* Gives back the disk space of a part that is no longer needed, where the file system can. */
void temp_file_discard(TempFile *file, uint64_t offset, size_t size);

/* Takes a TempFile, and leaves it empty and usable. */
void temp_file_close(void *object);
