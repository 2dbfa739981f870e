#include "source/csv/scanner.h"

#include <endian.h>

#include "base/memory.h"

/* Line feeds follow the text, so that a search by words needs no bounds check. */
enum { PADDING = sizeof(uint64_t) };

enum { MAX_FIELDS = 1 << 16 };

typedef enum Split { SPLIT_DONE, SPLIT_NEEDS_TEXT, SPLIT_FAILED } Split;

Text csv_trim_slow(Text text) {
    for (;;) {
        text = text_trim(text);
        if (text_starts_with(text, "\xc2\xa0")) {
            text = text_slice(text, 2, text.length);
        } else if (text_ends_with(text, "\xc2\xa0")) {
            text.length -= 2;
        } else {
            return text;
        }
    }
}

bool csv_scanner_locate(const CsvScanner *scanner, size_t column, const char *name, Error *error) {
    if (!error_is(error, "22") && !error_is(error, "54") && !error_is(error, "58")) return false;
    Error cause = *error;
    error_write(error, 0, cause.sqlstate, "file \"%s\", line %zu, column %zu%s%s%s: %s", scanner->path, scanner->line,
                column + 1, name != NULL ? " (" : "", name != NULL ? name : "", name != NULL ? ")" : "", cause.message);
    memcpy(error->detail, cause.detail, sizeof cause.detail);
    memcpy(error->hint, cause.hint, sizeof cause.hint);
    return false;
}

/* An unfinished record is split again from its start, so a long one gets twice as much text each time. */
static bool read_text(CsvScanner *scanner, Error *error) {
    Buffer *text = &scanner->text;
    size_t kept = text->length, before;
    Error fault;
    do {
        before = text->length;
        if (scanner->ahead != NULL ? csv_ahead_read(scanner->ahead, text, &fault)
                                   : csv_input_read(&scanner->input, text, &fault)) {
            continue;
        }
        /* A bad byte is met again, once the rows before it have been read. */
        if (before > kept && error_is(&fault, SQLSTATE_INVALID_ENCODING)) return true;
        *error = fault;
        return false;
    } while (text->length > before && text->length < MIN(2 * kept, CSV_MAX_RECORD_BYTES));
    return true;
}

/* Keeps the text from `at` on, and adds to it. */
static bool refill(CsvScanner *scanner, Error *error) {
    Buffer *text = &scanner->text;
    TRY(cancel_check(scanner->cancel, error));
    text->length -= scanner->at;
    if (scanner->at > 0) memmove(text->data, text->data + scanner->at, text->length);
    scanner->at = 0;
    size_t kept = text->length;
    if (kept > CSV_MAX_RECORD_BYTES) {
        error_write(error, 0, SQLSTATE_LIMIT_EXCEEDED, "the row is longer than %d MB", CSV_MAX_RECORD_BYTES >> 20);
        return error_hint(error, "Look for a quote that is never closed.");
    }
    TRY(read_text(scanner, error));
    scanner->has_all_text = text->length == kept;
    char *padding = buffer_reserve(text, PADDING);
    if (padding != NULL) memset(padding, '\n', PADDING);
    return buffer_check(text, error);
}

bool csv_scanner_open(CsvScanner *scanner, const char *path, CsvInput input, char delimiter, const Cancel *cancel,
                      Error *error) {
    *scanner = (CsvScanner){.path = path, .cancel = cancel, .delimiter = delimiter, .input = input, .line = 1};
    return refill(scanner, error) || csv_scanner_locate(scanner, 0, NULL, error);
}

void csv_scanner_extend(CsvScanner *scanner, uint64_t end) {
    scanner->input.end = end;
    scanner->input.is_drained = scanner->has_all_text = scanner->is_inside_quotes = false;
}

/* The first delimiter or line end, found eight bytes at a time. */
static inline const char *find_stop(const char *at, char delimiter) {
    const uint64_t ones = UINT64_MAX / 0xff;
    for (uint64_t word;; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t a = word ^ ones * (unsigned char)delimiter, b = word ^ ones * '\n', c = word ^ ones * '\r';
        uint64_t zero_bytes = (((a - ones) & ~a) | ((b - ones) & ~b) | ((c - ones) & ~c)) & ones << 7;
        if (zero_bytes != 0) return at + __builtin_ctzll(zero_bytes) / 8;
    }
}

static inline const char *skip_spaces(const char *at, char delimiter) {
    while (*at == ' ' && delimiter != ' ') at++;
    return at;
}

/* `*at` moves from the opening quote to the delimiter or line end after the field. */
static Split split_quoted(CsvScanner *scanner, const char **at, CsvField *field, size_t *lines, Error *error) {
    const char *start = *at + 1, *end = scanner->text.data + scanner->text.length, *stop = start;
    *field = (CsvField){.is_quoted = true};
    for (;; stop++) {
        stop = find_stop(stop, '"');
        if (stop >= end) {
            if (!scanner->has_all_text) return SPLIT_NEEDS_TEXT;
            scanner->is_inside_quotes = true;
            error_write(error, 0, SQLSTATE_BAD_COPY_FORMAT, "a quote is never closed");
            return SPLIT_FAILED;
        }
        if (*stop != '"') {
            *lines += *stop == '\n' || stop[1] != '\n';
            continue;
        }
        if (stop[1] != '"') break;
        field->has_escapes = true;
        stop++;
    }
    field->text = (Text){start, (size_t)(stop - start)};
    *at = skip_spaces(stop + 1, scanner->delimiter);
    if (**at == scanner->delimiter || **at == '\n' || **at == '\r') return SPLIT_DONE;
    error_write(error, 0, SQLSTATE_BAD_COPY_FORMAT, "text follows a closing quote");
    error_write_hint(error, "Inside quotes, write a quote twice.");
    return SPLIT_FAILED;
}

static void unescape_fields(CsvScanner *scanner) {
    for (CsvField *field = scanner->fields; field < scanner->fields + scanner->count; field++) {
        if (!field->has_escapes) continue;
        char *bytes = scanner->text.data + (field->text.data - scanner->text.data);
        size_t length = 0;
        for (size_t from = 0; from < field->text.length; from++) {
            from += bytes[from] == '"';
            bytes[length++] = bytes[from];
        }
        field->text.length = length;
    }
}

static bool grow_fields(CsvScanner *scanner, Error *error) {
    if (scanner->capacity >= MAX_FIELDS)
        return error_set(error, SQLSTATE_TOO_MANY_COLUMNS, "the row has too many fields");
    size_t capacity = MAX(scanner->capacity * 2, 16);
    CsvField *fields = memory_resize(scanner->fields, capacity, sizeof *fields, error);
    TRY(fields);
    scanner->fields = fields;
    scanner->capacity = capacity;
    return true;
}

/* Moves past the line end at `stop`, unless only more text can tell where the line ends. */
static inline bool pass_line_end(CsvScanner *scanner, const char *stop) {
    size_t next = (size_t)(stop - scanner->text.data) + 1 + (stop[0] == '\r' && stop[1] == '\n');
    if (next > scanner->text.length && !scanner->has_all_text) return false;
    scanner->at = MIN(next, scanner->text.length);
    scanner->lines_passed++;
    return true;
}

/* Changes no text until the record is whole, so that it can start again after a refill. */
static Split split_record(CsvScanner *scanner, bool unescapes, Error *error) {
    const char *at = scanner->text.data + scanner->at;
    const char delimiter = scanner->delimiter;
    size_t inner_lines = 0, count = 0;
    bool has_escapes = false;
    for (;; at++, count++) {
        scanner->count = count;
        if (UNLIKELY(count == scanner->capacity) && !grow_fields(scanner, error)) return SPLIT_FAILED;
        CsvField *field = &scanner->fields[count];
        const char *first = skip_spaces(at, delimiter);
        if (*first == '"') {
            Split split = split_quoted(scanner, &first, field, &inner_lines, error);
            if (split != SPLIT_DONE) return split;
            has_escapes |= field->has_escapes;
            at = first;
        } else {
            const char *stop = find_stop(first, delimiter);
            *field = (CsvField){{at, (size_t)(stop - at)}};
            at = stop;
        }
        if (*at != delimiter) break;
    }
    if (!pass_line_end(scanner, at)) return SPLIT_NEEDS_TEXT;
    scanner->count++;
    scanner->lines_passed += inner_lines;
    if (has_escapes && unescapes) unescape_fields(scanner);
    return SPLIT_DONE;
}

bool csv_text_is_blank(Text text) {
    text = csv_trim(text);
    return text.length == 0 || (text.length == 1 && text.data[0] == '\x1a'); /* DOS's end mark */
}

bool csv_fields_are_blank(const CsvField *fields, size_t count) {
    if (count == 1 && fields[0].is_quoted) return false;
    for (size_t i = 0; i < count; i++) TRY(csv_text_is_blank(fields[i].text));
    return true;
}

static bool is_at_end(const CsvScanner *scanner) {
    return scanner->has_all_text && scanner->at == scanner->text.length;
}

bool csv_scanner_next(CsvScanner *scanner, Error *error) {
    scanner->follows_blank = false;
    while (!is_at_end(scanner)) {
        scanner->line = scanner->lines_passed + 1;
        Split split = split_record(scanner, true, error);
        if (split == SPLIT_DONE) {
            if (csv_scanner_has_row(scanner)) return true;
            scanner->follows_blank = true;
        } else if (split == SPLIT_FAILED || !refill(scanner, error)) {
            return csv_scanner_locate(scanner, scanner->count, NULL, error);
        }
    }
    scanner->count = 0;
    return true;
}

bool csv_scanner_next_raw(CsvScanner *scanner, Text *out, Error *error) {
    while (!is_at_end(scanner)) {
        size_t start = scanner->at;
        scanner->line = scanner->lines_passed + 1;
        Split split = split_record(scanner, false, error);
        *out = text_slice(buffer_text(&scanner->text), start, scanner->at);
        if (split == SPLIT_DONE) return true;
        if (split == SPLIT_FAILED || !refill(scanner, error))
            return csv_scanner_locate(scanner, scanner->count, NULL, error);
    }
    scanner->count = 0;
    return true;
}

bool csv_scanner_skip(CsvScanner *scanner, size_t lines, Buffer *passed, Error *error) {
    while (scanner->lines_passed < lines && !is_at_end(scanner)) {
        size_t start = scanner->at;
        scanner->line = scanner->lines_passed + 1;
        if (!pass_line_end(scanner, find_stop(scanner->text.data + start, '\n'))) {
            if (!refill(scanner, error)) return csv_scanner_locate(scanner, 0, NULL, error);
        } else if (passed != NULL) {
            buffer_append(passed, scanner->text.data + start, scanner->at - start);
        }
    }
    return true;
}

void csv_scanner_close(CsvScanner *scanner) {
    csv_ahead_stop(scanner->ahead);
    scanner->ahead = NULL;
    csv_input_close(&scanner->input);
    buffer_free(&scanner->text);
    free(scanner->fields);
    scanner->fields = NULL;
}
