#include "source/csv/totals.h"

#include "source/csv/spelling.h"
#include "source/files/io.h"

/* A file that cannot be read from the middle is looked at only if it is small. */
enum { TAIL_BYTES = 16 << 10, MOST_PACKED_BYTES = 256 << 10, MOST_LABEL_BYTES = 40 };

/* A footer may follow the totals. */
enum { MOST_ROWS_BELOW = 2 };

static bool is_label(Text text) {
    static const char *const labels[] = {"total",  "totals",      "grand total",   "sum",           "summe",
                                         "gesamt", "gesamtsumme", "totale",        "totaal",        "total général",
                                         "suma",   "summa",       "total general", "gesamtergebnis"};
    if (text_ends_with(text, ":")) text = csv_trim(text_slice(text, 0, text.length - 1));
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (text_is_folded(text, labels[i])) return true;
    }
    return false;
}

/* A label is the row's first value, and a number follows it. */
static Text label_of(const CsvScanner *scanner) {
    Text label = {0};
    for (size_t i = 0; i < scanner->count; i++) {
        Text text = csv_trim(scanner->fields[i].text);
        if (text.length == 0) continue;
        if (label.length == 0) {
            if (text.length >= MOST_LABEL_BYTES || !is_label(text)) break;
            label = text;
        } else if (csv_is_number(text)) {
            return label;
        }
    }
    return (Text){0};
}

/* A tail may start inside a character. */
static uint64_t find_tail(const CsvLayout *layout) {
    Buffer start = {0};
    Error ignored;
    uint64_t offset = layout->size - TAIL_BYTES;
    if (io_read(layout->descriptor, offset, TAIL_BYTES, &start, &ignored)) {
        for (size_t i = 0; i < start.length && start.data[i] != '\n' && start.data[i] != '\r'; i++) offset++;
    }
    buffer_free(&start);
    return offset;
}

static bool read_last_label(const CsvLayout *layout, CsvScanner *scanner, char *out, Error *error) {
    TRY(csv_layout_open(layout, scanner, error));
    if (!csv_input_is_plain(&scanner->input)) {
        if (layout->size > MOST_PACKED_BYTES) return true;
    } else if (layout->size > scanner->input.offset + TAIL_BYTES) {
        CsvEncoding encoding = scanner->input.encoding;
        csv_scanner_close(scanner);
        TRY(csv_layout_open_part(layout, encoding, find_tail(layout), layout->size, scanner, error));
    }
    for (size_t rows_below = 0;; rows_below++) {
        TRY(csv_scanner_next(scanner, error));
        if (scanner->count == 0) return true;
        Text label = label_of(scanner);
        if (label.length == 0 && rows_below <= MOST_ROWS_BELOW) continue;
        bytes_copy(out, label.data, label.length);
        out[label.length] = '\0';
        rows_below = 0;
    }
}

bool csv_find_totals(const CsvLayout *layout, Arena *arena, const char **out, Error *error) {
    CsvScanner scanner;
    char label[MOST_LABEL_BYTES] = "";
    Error ignored; /* reading reports it, unless the tail only began inside quotes */
    bool is_found = read_last_label(layout, &scanner, label, &ignored) && label[0] != '\0';
    csv_scanner_close(&scanner);
    *out = NULL;
    return !is_found ||
           (*out = arena_printf(arena, error,
                                "a row at the end of file \"%s\" starts with \"%s\", and is read as any other row",
                                layout->path, label)) != NULL;
}
