/* source/postgres/decode.h: DataRow messages with binary fields, as vectors. */
#pragma once

#include "source/libpq/stream.h"

/* Adds rows for some of the whole DataRows that `input` starts with, and gives their size in bytes.
 * CHANNEL_SLACK bytes after the input must be readable. */
MUST_CHECK bool postgres_decode_rows(LinkStream *stream, Text input, RowSink *sink, size_t *size, Error *error);
