/* engine/copy_options.h: the options of COPY, checked and with their defaults, for either direction. */
#pragma once

#include "sql/ast_statement.h"

typedef enum CopyFormat { COPY_TEXT, COPY_CSV, COPY_BINARY } CopyFormat;
typedef enum CopyHeader { COPY_NO_HEADER, COPY_HEADER, COPY_HEADER_MATCH } CopyHeader;

typedef struct CopyOptions {
    CopyFormat format;
    CopyHeader header;
    char delimiter, quote, escape;
    const char *null;
    bool quotes_all;                              /* FORCE_QUOTE * */
    List force_quote, force_not_null, force_null; /* of char: column names, not yet checked */
} CopyOptions;

/* What a binary COPY starts with, before its flags and the length of its header extension. */
#define COPY_SIGNATURE "PGCOPY\n\377\r\n"

MUST_CHECK bool copy_options_read(const AstCopy *copy, CopyOptions *out, Error *error);
