/* base/error.h: why a call failed.
 *
 * A call that can fail returns false (or NULL) and fills the caller's Error; success leaves it untouched.
 * Only the code that finds a fault fills it. An Error owns no memory, so it can report running out of it.
 * It is large: a function that recurses must not keep one on its stack. */
#pragma once

#include "base/compiler.h"
#include "base/sqlstate.h"

typedef struct Error {
    char sqlstate[6]; /* the code that PostgreSQL gives for the same fault */
    char message[1024];
    char detail[512]; /* further facts, or empty */
    char hint[256];   /* what to do about it, or empty */
    int position;     /* byte in the statement's text, counted from 1; 0 for none. Doors convert it to characters */
} Error;

/* Use the macros below: they are visibly false, so that `return error_set(...)` fails a call in one line and the
 * compiler and the analyzer know it. Text that does not fit is cut at a character boundary. */
void error_write(Error *error, int position, const char *sqlstate, const char *format, ...) PRINTF_LIKE(4, 5);
void error_write_detail(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_write_hint(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_failed(void) { return false; }

/* These two clear the detail and the hint. Their arguments may point into `error` itself. */
#define error_set(error, ...) (error_write(error, 0, __VA_ARGS__), error_failed())
#define error_at(error, position, ...) (error_write(error, position, __VA_ARGS__), error_failed())
#define error_detail(error, ...) (error_write_detail(error, __VA_ARGS__), error_failed())
#define error_hint(error, ...) (error_write_hint(error, __VA_ARGS__), error_failed())
#define error_out_of_memory(error) error_set(error, SQLSTATE_OUT_OF_MEMORY, "out of memory")

/* Whether the SQLSTATE starts with `prefix`: a whole code, or a class such as "22". */
bool error_is(const Error *error, const char *prefix);
