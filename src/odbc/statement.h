/* odbc/statement.h: the life of a statement, from its text to its results. */
#pragma once

#include "odbc/odbc_strings.h"

/* Fails while the statement waits for data at execution, or to be polled. */
MUST_CHECK bool statement_check_idle(const Statement *statement, Error *error);

/* Fails also while a cursor is open. */
MUST_CHECK bool statement_check_closed(const Statement *statement, Error *error);

/* Drops the results and the arguments. What was prepared stays. */
void statement_close(Statement *statement);

/* Drops what was prepared too. */
void statement_discard(Statement *statement);

/* Takes new SQL. Checking it waits until its parameters' types are known, if it has any. */
MUST_CHECK bool statement_set_text(Statement *statement, StringIn text, Error *error);

/* Translates the text again if the parameters are now bound as other types. */
MUST_CHECK bool statement_translate(Statement *statement, Error *error);

/* Makes `prepared` that statement of the batch. */
MUST_CHECK bool statement_prepare_part(Statement *statement, size_t part, Error *error);

/* Makes sure that `columns` describes the result. */
MUST_CHECK bool statement_describe(Statement *statement, Error *error);

/* Fills `columns` from `prepared`. */
MUST_CHECK bool statement_read_columns(Statement *statement, Error *error);

/* Looks up the names of the result's columns that come from one table. */
MUST_CHECK bool statement_find_origins(Statement *statement, uint32_t table_oid, Error *error);

/* Adds a copy of a row to a stored result. */
MUST_CHECK bool statement_store_values(Statement *statement, const Text *values, Error *error);

/* The same for the row on which `row` stands. It is a RowReceiver. */
MUST_CHECK bool statement_store_row(void *statement, weir_stmt *row, Error *error);

/* Moves a streaming result to its next row, or ends it. */
MUST_CHECK bool statement_step(Statement *statement, bool *has_row, Error *error);
