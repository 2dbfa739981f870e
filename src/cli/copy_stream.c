/* cli/copy_stream.c: the data of COPY TO STDOUT and COPY FROM STDIN. */
#include "cli/copy_stream.h"

#include <stdlib.h>

#include "cli/interrupt.h"

int copy_stream_write(void *context, const char *data, size_t size) {
    CopyStream *stream = context;
    stream->has_written = true;
    buffer_append(&stream->output.text, data, size);
    stream->has_failed = output_is_full(&stream->output) && !output_flush(&stream->output, &stream->error);
    return stream->has_failed ? WEIR_ERROR : WEIR_OK;
}

int copy_stream_read(void *context, const char **data, size_t *size) {
    CopyStream *stream = context;
    ssize_t length = getline(&stream->line, &stream->line_capacity, stream->input);
    Text line = {stream->line, length > 0 ? (size_t)length : 0};
    bool failed = ferror(stream->input) || (length < 0 && !feof(stream->input));
    clearerr(stream->input); /* a terminal can be read again after Ctrl-D */
    stream->lines_read += length > 0;
    stream->is_reading = length > 0 && !text_is(line, "\\.\n") && !text_is(line, "\\.\r\n") && !text_is(line, "\\.");
    *data = line.data;
    *size = stream->is_reading ? line.length : 0;
    return failed ? WEIR_ERROR : WEIR_OK;
}

bool copy_stream_finish(CopyStream *stream, bool succeeded, Error *error) {
    Text unread;
    while (stream->is_reading && !interrupt_is_pending()) copy_stream_read(stream, &unread.data, &unread.length);
    bool failed = stream->has_failed;
    if (failed) *error = stream->error;
    failed = failed || (succeeded && !output_flush(&stream->output, error));
    buffer_clear(&stream->output.text);
    stream->is_reading = stream->has_written = stream->has_failed = false;
    return !failed;
}

void copy_stream_free(CopyStream *stream) {
    free(stream->line);
    output_free(&stream->output);
}
