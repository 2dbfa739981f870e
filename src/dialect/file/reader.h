/* dialect/file/reader.h: what the parsers of a dialect file's lines share. */
#pragma once

#include "dialect/entry.h"

typedef struct Reader {
    Dialect *dialect;
    const char *file;
    int line;
    Arena *arena;
    Error *error;
} Reader;

/* Fails with F0000, and names the file and line. */
void reader_complain(const Reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
#define reader_fail(...) (reader_complain(__VA_ARGS__), error_failed())

/* Removes and returns the first word; it is empty at the end. */
Text take_word(Text *rest);

/* Removes and returns, trimmed, what comes before the first separator outside single quotes, or else everything.
 * `rest->data` is NULL afterwards if there was no separator. */
Text take_until(Text *rest, const char *separator);

/* Removes a leading $1, $1* or $*. False if there is none. */
bool take_arguments(Text *rest, ArgumentRange *out);

/* Adds the types of a word such as int4, integer[] or date|time. */
MUST_CHECK bool parse_types(const Reader *reader, Text word, TypeSet *out);

/* `line` starts with the kind. */
MUST_CHECK const Entry *parse_entry(const Reader *reader, EntryKind kind, Text line);

/* Sets the entry's `parts` and `is_atom`. */
MUST_CHECK bool parse_template(const Reader *reader, Text text, Entry *entry);

/* In its place for a `split` entry. */
MUST_CHECK bool parse_split(const Reader *reader, Text text, Entry *entry);
