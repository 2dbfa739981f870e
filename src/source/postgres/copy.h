/* source/postgres/copy.h: a query's rows by binary COPY, which costs the least for each row. It takes no parameters. */
#pragma once

#include "source/libpq/stream.h"

MUST_CHECK bool postgres_copy_send(LinkStream *stream, Error *error);
MUST_CHECK bool postgres_copy_fetch(LinkStream *stream, RowSink *sink, Error *error);
