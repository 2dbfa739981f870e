/* odbc/odbc_strings.h: strings on their way in from the application and out to it. Narrow is UTF-8, wide UTF-16. */
#pragma once

#include "odbc/handles.h"

typedef struct StringIn {
    const void *data;
    SQLLEN length; /* in characters, or SQL_NTS */
    bool wide;
} StringIn;

#define NARROW_IN(data, length) ((StringIn){data, length, false})
#define WIDE_IN(data, length) ((StringIn){data, length, true})

/* ODBC measures some wide buffers in characters, and those that may hold other things in bytes. */
typedef enum StringForm { STRING_NARROW, STRING_WIDE, STRING_WIDE_BYTES } StringForm;

typedef struct StringOut {
    void *data;
    SQLLEN capacity;
    StringForm form;
    SQLSMALLINT *short_length;
    SQLINTEGER *length;
} StringOut;

/* Appends it as UTF-8. Fails on a bad length, on NUL and on half a surrogate pair. */
MUST_CHECK bool odbc_string_append(Buffer *buffer, StringIn in, Error *error);

/* `*out` is NULL for a null pointer. */
MUST_CHECK bool odbc_string_read(Arena *arena, StringIn in, const char **out, Error *error);

void odbc_append_utf16(Buffer *buffer, Text text);

/* Copies as many whole characters as fit. Returns false if that is not all. */
bool odbc_string_copy(const char *string, StringOut out);

/* The same, with a warning on the handle if it does not fit. */
MUST_CHECK bool odbc_string_write(Handle *handle, const char *string, StringOut out, Error *error);

/* Writes an integer of 1, 2, 4 or 8 bytes to a place that may be NULL or unaligned. */
void odbc_write_integer(void *to, size_t size, int64_t value);
int64_t odbc_read_integer(const void *from, size_t size);

/* The same where a string could go instead, so that the size is given too. Returns true. */
bool odbc_give_integer(StringOut out, size_t size, int64_t value);
