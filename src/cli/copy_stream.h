/* cli/copy_stream.h: the data of COPY TO STDOUT and COPY FROM STDIN. The latter follows the statement in its script, up
 * to a line that holds only \. or to the end. */
#pragma once

#include <stdio.h>

#include "cli/output.h"

typedef struct CopyStream {
    FILE *input;
    char *line;
    size_t line_capacity, lines_read;
    bool is_reading; /* the statement's data has not yet ended */

    Output output;
    bool has_written, has_failed;
    Error error; /* why it has failed */
} CopyStream;

WeirCopyOutCallback copy_stream_write;
WeirCopyInCallback copy_stream_read;

/* After each statement: prints what is held back if it succeeded, and skips the data that it left unread. */
MUST_CHECK bool copy_stream_finish(CopyStream *stream, bool succeeded, Error *error);
void copy_stream_free(CopyStream *stream);
