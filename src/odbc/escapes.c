/* odbc/escapes.c: finds markers, escape sequences and semicolons outside quotes and comments, and rewrites them. */
#include "odbc/escapes.h"

#include "odbc/connection.h"
#include "odbc/odbc_strings.h"
#include "odbc/scalars.h"

enum { MAX_DEPTH = 100, MAX_SQL_LENGTH = 64 << 20 };

typedef struct Scanner {
    Arena *arena;
    const char *at;
    EscapeOptions options;
    Part *part;
    int depth;
} Scanner;

static bool is_word_part(char c) {
    return ascii_is_alpha(c) || ascii_is_digit(c) || c == '_' || c == '$' || (c & 0x80);
}

static const char *skip_quoted(const char *at, bool backslashes) {
    char quote = *at++;
    for (; *at != '\0'; at++) {
        if (*at == quote && *++at != quote) break;
        if (backslashes && *at == '\\' && at[1] != '\0') at++;
    }
    return at;
}

static const char *skip_dollar_quoted(const char *at) {
    size_t tag = 1;
    while (is_word_part(at[tag]) && at[tag] != '$') tag++;
    if (at[tag++] != '$' || ascii_is_digit(at[1])) return at + 1;
    for (const char *end = strchr(at + tag, '$'); end != NULL; end = strchr(end + 1, '$'))
        if (strncmp(end, at, tag) == 0) return end + tag;
    return at + strlen(at);
}

/* Past blanks and comments. A comment that is not closed stays, for Weir to refuse. */
static const char *skip_blanks(const char *at) {
    for (;;) {
        if (ascii_is_space(*at)) {
            at++;
        } else if (at[0] == '-' && at[1] == '-') {
            at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = at + 2;
            for (size_t depth = 1; depth > 0;) {
                if (*end == '\0') return at;
                bool opens = end[0] == '/' && end[1] == '*', closes = end[0] == '*' && end[1] == '/';
                depth = depth + opens - closes;
                end += opens || closes ? 2 : 1;
            }
            at = end;
        } else {
            return at;
        }
    }
}

/* Past a word, a quoted string or name, blanks and comments, or else one character. */
static const char *skip_token(const char *at) {
    if (*at == '\'' || *at == '"') return skip_quoted(at, false);
    if (ascii_lower(*at) == 'e' && at[1] == '\'') return skip_quoted(at + 1, true);
    if (*at == '$') return skip_dollar_quoted(at);
    const char *end = skip_blanks(at);
    if (end > at) return end;
    if (at[0] == '/' && at[1] == '*') return at + strlen(at);
    while (is_word_part(*end)) end++;
    return end > at ? end : at + 1;
}

static Text take_word(Scanner *scanner) {
    Text word = {skip_blanks(scanner->at), 0};
    while (is_word_part(word.data[word.length])) word.length++;
    scanner->at = skip_blanks(word.data + word.length);
    return word;
}

static bool expect(Scanner *scanner, char c, Error *error) {
    scanner->at = skip_blanks(scanner->at);
    if (*scanner->at != c) return error_set(error, ODBC_SYNTAX, "an ODBC escape sequence lacks \"%c\"", c);
    scanner->at++;
    return true;
}

static bool copy_marker(Scanner *scanner, Buffer *out, Error *error) {
    if (*++scanner->at == '?') {
        buffer_append_char(out, *scanner->at++);
        return true;
    }
    size_t index = scanner->part->first_marker + scanner->part->marker_count++;
    if (index >= INT16_MAX)
        return error_set(error, ODBC_SYNTAX, "a statement can have %d parameters at most", INT16_MAX);
    const char *cast = index < scanner->options.cast_count ? scanner->options.casts[index] : NULL;
    if (out->length > 0 && is_word_part(out->data[out->length - 1])) buffer_append_char(out, ' ');
    if (cast != NULL)
        buffer_printf(out, "CAST($%zu AS %s)", scanner->part->marker_count, cast);
    else
        buffer_printf(out, "$%zu%s", scanner->part->marker_count, is_word_part(*scanner->at) ? " " : "");
    return true;
}

static bool copy_escape(Scanner *scanner, Buffer *out, Error *error);

/* Copies up to one of `stops` outside parentheses, or to the end. */
static bool copy_until(Scanner *scanner, const char *stops, Buffer *out, Error *error) {
    for (size_t open = 0; *scanner->at != '\0';) {
        char c = *scanner->at;
        if (open == 0 && strchr(stops, c) != NULL) break;
        if (c == '?' && !scanner->options.keep_markers) {
            TRY(copy_marker(scanner, out, error));
        } else if (c == '{' && !scanner->options.no_scan) {
            TRY(copy_escape(scanner, out, error));
        } else {
            if (c == '(' || c == '[') open++;
            if ((c == ')' || c == ']') && open > 0) open--;
            const char *end = skip_token(scanner->at);
            buffer_append(out, scanner->at, (size_t)(end - scanner->at));
            scanner->at = end;
        }
    }
    return true;
}

static const char *read_until(Scanner *scanner, const char *stops, Error *error) {
    Buffer text = {0};
    if (copy_until(scanner, stops, &text, error)) return buffer_finish_string(&text, scanner->arena, error);
    buffer_free(&text);
    return NULL;
}

static bool read_arguments(Scanner *scanner, List *arguments, Error *error) {
    if (*scanner->at != '(') return true;
    do {
        scanner->at = skip_blanks(scanner->at + 1);
        if (*scanner->at == ')' && arguments->count == 0) break;
        TRY(list_push_made(scanner->arena, arguments, read_until(scanner, ",)}", error), error));
    } while (*scanner->at == ',');
    return expect(scanner, ')', error);
}

static bool copy_function(Scanner *scanner, Buffer *out, Error *error) {
    Text name = take_word(scanner);
    List arguments = {0};
    if (name.length == 0) return error_set(error, ODBC_SYNTAX, "{fn} names no function");
    TRY(read_arguments(scanner, &arguments, error) && scalars_write(scanner->arena, out, name, arguments, error));
    /* Some functions repeat an argument, so nesting them multiplies the text. */
    return out->length <= MAX_SQL_LENGTH ||
           error_set(error, ODBC_SYNTAX, "ODBC escape sequences expand to too much SQL");
}

static bool copy_escape(Scanner *scanner, Buffer *out, Error *error) {
    static const struct {
        const char *keyword, *replacement;
    } prefixes[] = {
        {"d", "DATE "},        {"t", "TIME "}, {"ts", "TIMESTAMP "}, {"guid", "uuid "}, {"interval", "INTERVAL "},
        {"escape", "ESCAPE "}, {"oj", ""},     {"limit", "LIMIT "}};
    if (++scanner->depth > MAX_DEPTH)
        return error_set(error, ODBC_SYNTAX, "ODBC escape sequences are nested too deeply");
    scanner->at++;
    Text keyword = take_word(scanner);
    buffer_append_char(out, ' ');
    if (text_is_folded(keyword, "fn")) {
        TRY(copy_function(scanner, out, error));
    } else if (text_is_folded(keyword, "call") || *scanner->at == '?') {
        return error_set(error, ODBC_NOT_IMPLEMENTED, "procedure calls are not supported");
    } else {
        size_t i = 0;
        while (i < COUNT_OF(prefixes) && !text_is_folded(keyword, prefixes[i].keyword)) i++;
        if (i == COUNT_OF(prefixes))
            return error_set(error, ODBC_SYNTAX, "unknown ODBC escape sequence \"{%.*s\"", TEXT_ARGS(keyword));
        /* ODBC puts an interval's sign before its string. */
        if (text_is_folded(keyword, "interval") && (*scanner->at == '-' || *scanner->at == '+'))
            buffer_append_char(out, *scanner->at++);
        buffer_append_string(out, prefixes[i].replacement);
        TRY(copy_until(scanner, "}", out, error));
    }
    buffer_append_char(out, ' ');
    scanner->depth--;
    return expect(scanner, '}', error);
}

static bool starts_a_change(Scanner scanner) {
    Text word = take_word(&scanner);
    return text_is_folded(word, "insert") || text_is_folded(word, "update") || text_is_folded(word, "delete");
}

static const char *skip_empty_statements(const char *at) {
    while (*skip_blanks(at) == ';') at = skip_blanks(at) + 1;
    return at;
}

bool escapes_translate(Arena *arena, const char *text, EscapeOptions options, List *parts, Error *error) {
    Scanner scanner = {arena, skip_empty_statements(text), options};
    size_t markers = 0;
    do {
        Part *part = scanner.part = arena_alloc(arena, sizeof *part, error);
        TRY(list_push_made(arena, parts, part, error));
        part->first_marker = markers;
        part->changes_rows = starts_a_change(scanner);
        TRY(part->sql = read_until(&scanner, ";", error));
        markers += part->marker_count;
        scanner.at = skip_empty_statements(scanner.at);
    } while (*skip_blanks(scanner.at) != '\0');
    return true;
}

static bool write_native(Connection *connection, Arena *arena, StringIn in, StringOut out, Error *error) {
    const char *text;
    List parts = {0};
    TRY(odbc_string_read(arena, in, &text, error));
    TRY(escapes_translate(arena, text, (EscapeOptions){.keep_markers = true}, &parts, error));
    Buffer native = {0};
    LIST_EACH (const Part, part, parts) buffer_printf(&native, "%s%s", part_at > 0 ? ";" : "", part->sql);
    TRY(text = buffer_finish_string(&native, arena, error));
    return odbc_string_write(&connection->handle, text, out, error);
}

static bool native_sql(Connection *connection, StringIn in, StringOut out, Error *error) {
    if (in.data == NULL) return error_set(error, ODBC_NULL_POINTER, "the statement's text is a null pointer");
    Arena arena = {0};
    bool ok = connection_check_open(connection, error) && write_native(connection, &arena, in, out, error);
    arena_free(&arena);
    return ok;
}

SQLRETURN SQLNativeSql(SQLHDBC handle, SQLCHAR *in, SQLINTEGER in_length, SQLCHAR *out, SQLINTEGER capacity,
                       SQLINTEGER *length) {
    ON_CONNECTION(handle, native_sql(connection, NARROW_IN(in, in_length),
                                     (StringOut){out, capacity, STRING_NARROW, NULL, length}, error));
}

SQLRETURN SQLNativeSqlW(SQLHDBC handle, SQLWCHAR *in, SQLINTEGER in_length, SQLWCHAR *out, SQLINTEGER capacity,
                        SQLINTEGER *length) {
    ON_CONNECTION(handle, native_sql(connection, WIDE_IN(in, in_length),
                                     (StringOut){out, capacity, STRING_WIDE, NULL, length}, error));
}
