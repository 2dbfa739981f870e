/* unit/source_support.h: runs one cmocka test against each kind of source. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"

/* For a fixture that has an Error named `error`. */
#define assert_done(fixture, call)                                                            \
    do {                                                                                      \
        if (!(call)) fail_msg("%s: %s", (fixture)->error.sqlstate, (fixture)->error.message); \
    } while (0)

/* The file has `set_up`, `tear_down` and an array `servers` in this order, whose item is the test's first state. */
#define ON_SERVER(test, name, index) \
    { #test " on " name, test, set_up, tear_down, (void *)&servers[index] }
#define ON_POSTGRES(test) ON_SERVER(test, "PostgreSQL", 0)
#define ON_ALL(test) ON_POSTGRES(test), ON_SERVER(test, "H2", 1), ON_SERVER(test, "SQLite", 2)

static inline void remove_file(void *path) { unlink(path); }

/* A database on the server that `variable` names; or for NULL, an empty SQLite file that lasts as long as the arena. */
static inline const char *test_source_uri(const char *variable, const char *database, Arena *arena, Error *error) {
    if (variable != NULL) {
        assert_non_null(getenv(variable));
        return arena_printf(arena, error, "%s/%s", getenv(variable), database);
    }
    char *path = arena_strdup(arena, "/tmp/weir-test-XXXXXX.db", error);
    assert_int_equal(close(mkstemps(path, strlen(".db"))), 0);
    assert_true(arena_defer(arena, remove_file, path, error));
    return path;
}
