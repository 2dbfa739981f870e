/* source/odbc/stream.h: reads a result in blocks of rows. */
#pragma once

#include "source/odbc/statement.h"

/* Takes over a statement that has run, also on failure. `columns`, a List of Column, outlives the stream. */
MUST_CHECK SourceStream *odbc_stream_make(OdbcConnection *connection, SQLHSTMT statement, List columns, Error *error);

MUST_CHECK SourceStream *odbc_stream_open(SourceConnection *base, const RemoteQuery *query, const Value *parameters,
                                          Error *error);
MUST_CHECK bool odbc_stream_fetch(SourceStream *base, RowSink *sink, Error *error);
void odbc_stream_close(SourceStream *base);
