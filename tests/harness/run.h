/* harness/run.h: one run of one SQL test file: its connection, its databases and its score. */
#pragma once

#include <libpq-fe.h>
#include <sqlite3.h>

#include "base/buffer.h"
#include "base/list.h"
#include "weir.h"

typedef enum DatabaseKind { DATABASE_POSTGRES, DATABASE_SQLITE, DATABASE_H2, DATABASE_COUNT } DatabaseKind;

/* A database made for this run, with a connection that bypasses Weir. */
typedef struct Database {
    const char *name, *uri; /* NULL until it is made */
    PGconn *server;
    sqlite3 *file;
} Database;

/* In memory that the parent process shares, so that it survives a crash. */
typedef struct Score {
    size_t passed, failed;
    char place[512]; /* FILE:LINE of the record being run */
} Score;

typedef struct Run {
    Arena arena;
    Error error;
    Score *score;
    bool recording;
    weir_conn *weir;    /* NULL while recording */
    Database reference; /* only while recording */
    Database databases[DATABASE_COUNT];
    const char *scratch; /* ${scratch} */
    const char *source;  /* ${source}, or NULL */
    const char *here;    /* ${here} */
} Run;

/* Ends the run, for a fault in the test or in its surroundings. */
_Noreturn void run_abort(Run *run, const char *format, ...) PRINTF_LIKE(2, 3);
void run_fail(Run *run, const char *format, ...) PRINTF_LIKE(2, 3);

/* These abort the run when memory runs out. run_finish frees the buffer. */
char *run_printf(Run *run, const char *format, ...) PRINTF_LIKE(2, 3);
char *run_finish(Run *run, Buffer *buffer);
void run_push(Run *run, List *list, const void *item);
char *run_join(Run *run, List strings, const char *separator);

/* Replaces each ${name}. */
char *run_expand(Run *run, const char *text);

/* Cuts the first blank-separated word off `*rest`. NULL if there is none. */
char *run_next_word(Run *run, const char **rest);
