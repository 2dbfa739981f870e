/* catalog/store.h: the catalog file, which is a SQLite database; or the same in memory.
 *
 * Every use is a transaction, during which other threads wait, and other processes too if it writes. */
#pragma once

#include "base/list.h"

typedef struct Store Store;

/* NULL for one in memory. A file that is no catalog, or is from a newer Weir, is refused and left as it is. */
MUST_CHECK Store *store_open(const char *path, Error *error);
void store_close(Store *store); /* accepts NULL */

/* Gets the context that store_read or store_write was given. */
typedef bool StoreWork(Store *store, void *context, Error *error);

/* Runs `work` in a transaction. What it wrote is undone if it fails. */
MUST_CHECK bool store_read(Store *store, StoreWork *work, void *context, Error *error);
MUST_CHECK bool store_write(Store *store, StoreWork *work, void *context, Error *error);

/* The strings for ?1, ?2, ... */
#define STORE_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__})

/* A transaction that is one store_query. */
MUST_CHECK bool store_select(Store *store, const char *sql, const char *const *arguments, Arena *arena, List *rows,
                             Error *error);

/* The rest are for a StoreWork. */

/* An arena that is freed when the transaction ends. */
Arena *store_scratch(Store *store);

/* Differs from the last answer if another process or catalog has written since. */
MUST_CHECK bool store_foreign_version(Store *store, int64_t *out, Error *error);

/* `sql` is a literal, as it is prepared once. Each row is an array of strings, NULL for a NULL. */
MUST_CHECK bool store_query(Store *store, const char *sql, const char *const *arguments, Arena *arena, List *rows,
                            Error *error);

/* Gives the first field of each row, as a List of char. */
MUST_CHECK bool store_query_strings(Store *store, const char *sql, const char *const *arguments, Arena *arena,
                                    List *out, Error *error);

MUST_CHECK bool store_has_row(Store *store, const char *sql, const char *const *arguments, bool *out, Error *error);
MUST_CHECK bool store_run(Store *store, const char *sql, const char *const *arguments, Error *error);
