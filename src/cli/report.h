/* cli/report.h: errors, on standard error. */
#pragma once

#include "base/error.h"
#include "weir.h"

/* The statement that an error is about. */
typedef struct Origin {
    const char *sql;  /* NULL if the user did not write it */
    const char *file; /* NULL unless it came from one */
    size_t line;      /* where it starts, counted from 1 */
} Origin;

/* These print a failure of the command itself, and the connection's latest one. They return false. */
bool report_error(const Error *error);
bool report_failure(weir_conn *connection, Origin origin);

/* Prints what is wrong with the arguments, and how to get help on `command`, such as "weir verify". */
void report_wrong_call(const char *command, const Error *error);
