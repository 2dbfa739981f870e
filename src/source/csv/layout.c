#include "source/csv/layout.h"

#include <locale.h>
#include <wctype.h>

#include "base/utf8.h"
#include "source/csv/spelling.h"
#include "source/path.h"

/* Fewer records are sampled if they are long. */
enum { SAMPLE_RECORDS = 100, LEAST_RECORDS = 10, SAMPLE_BYTES = 1 << 20 };
enum { MAX_COLUMNS = 1600, MAX_NAME_BYTES = 63 };

/* The outline of one record. */
typedef struct Shape {
    size_t line, count;
    size_t filled, values; /* fields that are not blank, and those that are numbers or dates */
    size_t extent;         /* one past the last filled field */
    char names_delimiter;  /* as Excel's first line "sep=;" does, or 0 */
    bool starts_filled, starts_with_value, starts_with_phrase, follows_blank;
} Shape;

/* The first records, as one delimiter splits them. */
typedef struct Outline {
    Shape shapes[SAMPLE_RECORDS];
    size_t count;
} Outline;

static char named_delimiter(const CsvScanner *scanner) {
    Text first = scanner->fields[0].text;
    size_t length = strlen("sep=");
    if (scanner->line != 1 || first.length < length || !text_is_folded(text_slice(first, 0, length), "sep=")) return 0;
    if (first.length == length) return scanner->count > 1 ? scanner->delimiter : 0;
    return first.length == length + 1 && first.data[length] != '"' ? first.data[length] : 0;
}

static Shape shape_of(const CsvScanner *scanner) {
    Shape shape = {.line = scanner->line, .count = scanner->count, .follows_blank = scanner->follows_blank};
    shape.names_delimiter = named_delimiter(scanner);
    for (size_t i = 0; i < scanner->count; i++) {
        Text text = csv_trim(scanner->fields[i].text);
        if (text.length == 0) continue;
        shape.filled++;
        shape.values += csv_is_number(text) || csv_is_moment(text);
        shape.extent = i + 1;
        if (i > 0) continue;
        shape.starts_filled = true;
        shape.starts_with_value = shape.values > 0;
        shape.starts_with_phrase = memchr(text.data, ' ', text.length) != NULL;
    }
    return shape;
}

static bool open_below(const CsvLayout *layout, char delimiter, size_t lines, CsvScanner *scanner, Error *error) {
    CsvInput input = {layout->descriptor, layout->options->encoding, 0, layout->size};
    return csv_scanner_open(scanner, layout->path, input, delimiter, layout->cancel, error) &&
           csv_scanner_skip(scanner, lines, NULL, error);
}

/* A malformed record only ends the outline: the delimiter may be the wrong one, and else reading will report it. */
static bool read_outline(const CsvLayout *layout, char delimiter, Outline *out, Error *error) {
    CsvScanner scanner;
    Error fault;
    bool is_good = open_below(layout, delimiter, layout->options->skip, &scanner, error);
    size_t bytes = 0;
    for (out->count = 0; is_good && out->count < (bytes < SAMPLE_BYTES ? SAMPLE_RECORDS : LEAST_RECORDS);
         out->count++) {
        if (!csv_scanner_next(&scanner, &fault)) {
            is_good = error_is(&fault, "22") || error_is(&fault, "54");
            if (!is_good) *error = fault;
            break;
        }
        if (scanner.count == 0) break;
        out->shapes[out->count] = shape_of(&scanner);
        for (size_t i = 0; i < scanner.count; i++) bytes += scanner.fields[i].text.length;
    }
    csv_scanner_close(&scanner);
    return is_good;
}

/* Whether the records above this one may be dropped. Among nothing but words, they could be a header and its rows. */
static bool is_header_below_title(const Outline *outline, size_t at) {
    const Shape *shape = &outline->shapes[at];
    if (shape->starts_with_value || shape->values * 2 > shape->filled) return false;
    if (shape->follows_blank || outline->shapes[0].starts_with_phrase) return true;
    for (size_t i = at + 1; i < outline->count; i++) {
        if (outline->shapes[i].values > shape->values) return true;
    }
    return false;
}

/* A title is much emptier than the table, or somewhat emptier and set off by a blank row. */
static size_t find_header(const Outline *outline, const CsvOptions *options) {
    if (options->has_skip || options->header == CSV_HEADER_ABSENT) return 0;
    size_t fullest = 0, first = outline->count > 1 && outline->shapes[0].names_delimiter != 0;
    for (size_t i = 0; i < outline->count; i++) {
        /* One overlong row must not make a title of the header. */
        size_t next = MIN(i + 1, outline->count - 1);
        bool is_typical = outline->shapes[i].count == outline->shapes[next].count && (next > i || fullest <= 1);
        if (is_typical) fullest = MAX(fullest, outline->shapes[i].filled);
    }
    for (size_t i = first; i < outline->count; i++) {
        const Shape *shape = &outline->shapes[i];
        bool is_set_off = i + 1 < outline->count && shape[1].follows_blank && shape[1].values == 0;
        bool is_sparse = shape->filled * 2 <= fullest && (shape->starts_filled || fullest > 2);
        if (is_sparse || (is_set_off && shape->filled < fullest && shape->filled < shape[1].filled)) continue;
        return is_header_below_title(outline, i) ? i : first;
    }
    return first;
}

/* How many records have as many fields as the header. */
static size_t score(const Outline *outline, const CsvOptions *options) {
    size_t header = find_header(outline, options), agreeing = 0;
    if (outline->count == 0 || outline->shapes[header].count == 1) return 0;
    for (size_t i = header; i < outline->count; i++)
        agreeing += outline->shapes[i].count == outline->shapes[header].count;
    return agreeing;
}

/* One column of numbers with decimal commas has no delimiter to go by. */
static bool is_column_of_values(const Outline *outline) {
    for (size_t i = 0; i < outline->count; i++)
        TRY(outline->shapes[i].count == 1 && outline->shapes[i].values == (i > 0));
    return true;
}

static bool has_split_rows(const Outline *outline) {
    for (size_t i = 0; i < outline->count; i++) {
        if (outline->shapes[i].count > 1) return true;
    }
    return false;
}

static bool choose_delimiter(CsvLayout *layout, Outline *best, Error *error) {
    bool is_tsv = strcasestr(path_name(layout->path), ".tsv");
    layout->delimiter = layout->options->delimiter != 0 ? layout->options->delimiter : is_tsv ? '\t' : ',';
    TRY(read_outline(layout, layout->delimiter, best, error));
    if (layout->options->delimiter != 0) return true;
    if (best->count > 0 && best->shapes[0].names_delimiter != 0) {
        layout->delimiter = best->shapes[0].names_delimiter;
        return read_outline(layout, layout->delimiter, best, error);
    }
    size_t best_score = score(best, layout->options);
    /* A tie goes to the later one, which is less likely to be part of the text. */
    for (const char *candidate = is_tsv ? ",|;\t" : "|;\t"; *candidate != '\0'; candidate++) {
        Outline outline;
        TRY(read_outline(layout, *candidate, &outline, error));
        size_t points = score(&outline, layout->options);
        bool saves_numbers =
            *candidate == ';' && best_score == 0 && has_split_rows(best) && is_column_of_values(&outline);
        if ((points == 0 && !saves_numbers) || points < best_score) continue;
        best_score = points;
        *best = outline;
        layout->delimiter = *candidate;
    }
    return true;
}

static bool is_taken(const CsvLayout *layout, size_t column, const char *name) {
    for (size_t i = 0; i < column; i++) {
        if (string_equal(layout->names[i], name)) return true;
    }
    return false;
}

static bool name_column(CsvLayout *layout, size_t column, Text heading, Arena *arena, Error *error) {
    Buffer buffer = {0};
    for (size_t i = 0; i < heading.length; i++) {
        if (!ascii_is_space(heading.data[i])) {
            buffer_append_char(&buffer, ascii_lower(heading.data[i]));
        } else if (i > 0 && !ascii_is_space(heading.data[i - 1])) {
            buffer_append_char(&buffer, ' ');
        }
    }
    if (heading.length == 0) buffer_printf(&buffer, "column%zu", column + 1);
    buffer.length = utf8_clip(buffer_text(&buffer), MAX_NAME_BYTES);
    const char *name = buffer_finish_string(&buffer, arena, error);
    TRY(name);
    Text stem = {name, utf8_clip(text_of(name), MAX_NAME_BYTES - strlen("_1600"))};
    /* Starting from the position keeps a header of many equal names from taking long. */
    for (size_t number = column + 1; is_taken(layout, column, name); number++) {
        TRY(name = arena_printf(arena, error, "%.*s_%zu", TEXT_ARGS(stem), number));
    }
    layout->names[column] = name;
    return true;
}

/* `extent` is how far the first rows are filled: a column at the end with no name and no values is not one. */
static bool read_header(CsvLayout *layout, CsvScanner *scanner, size_t extent, Arena *arena, Error *error) {
    if (!csv_scanner_next(scanner, error)) {
        return error_is(error, SQLSTATE_BAD_COPY_FORMAT) && error->hint[0] != '\0' &&
               error_hint(error, "Inside quotes, write a quote twice. The option skip passes lines above the header.");
    }
    bool has_header = layout->options->header != CSV_HEADER_ABSENT;
    if (scanner->count == 0 && (has_header || layout->least_columns == 0))
        return error_set(error, SQLSTATE_BAD_COPY_FORMAT, "file \"%s\" is empty", layout->path);
    Shape shape = shape_of(scanner);
    if (layout->options->header == CSV_HEADER_EXPECTED && shape.starts_with_value) {
        error_write(error, 0, SQLSTATE_BAD_COPY_FORMAT, "the header starts with a number or a date");
        error_write_hint(error, "Attach it WITH (header false) if this line is a row, or else WITH (header true).");
        return csv_scanner_locate(scanner, 0, NULL, error);
    }
    extent = MAX(extent, MAX(layout->least_columns, 1));
    layout->column_count = has_header ? MIN(shape.count, extent) : MAX(shape.count, layout->least_columns);
    if (layout->column_count > MAX_COLUMNS) {
        return error_set(error, SQLSTATE_TOO_MANY_COLUMNS, "file \"%s\" has more than %d columns", layout->path,
                         MAX_COLUMNS);
    }
    layout->lines_above =
        (has_header ? scanner->lines_passed : layout->title_lines) + layout->options->skip_after_header;
    layout->spaces_fields = has_header && layout->column_count > 1;
    TRY(layout->names = arena_array(arena, layout->column_count, sizeof *layout->names, error));
    for (size_t i = 0; i < layout->column_count; i++) {
        Text heading = has_header ? scanner->fields[i].text : (Text){0};
        layout->spaces_fields &= i == 0 || text_starts_with(heading, " ");
        TRY(name_column(layout, i, csv_trim(heading), arena, error));
    }
    return true;
}

static bool read_names(CsvLayout *layout, size_t extent, Arena *arena, Error *error) {
    CsvScanner scanner;
    bool is_read = open_below(layout, layout->delimiter, layout->title_lines, &scanner, error) &&
                   read_header(layout, &scanner, extent, arena, error);
    csv_scanner_close(&scanner);
    return is_read;
}

static bool equal_in_any_case(Text a, Text b, locale_t ctype) {
    size_t left = 0, right = 0;
    while (left < a.length && right < b.length)
        TRY(towlower_l(utf8_next(a, &left), ctype) == towlower_l(utf8_next(b, &right), ctype));
    return left == a.length && right == b.length;
}

ptrdiff_t csv_layout_find(const CsvLayout *layout, const char *name) {
    for (size_t i = 0; i < layout->column_count; i++) {
        if (string_equal_folded(layout->names[i], name)) return (ptrdiff_t)i;
    }
    locale_t ctype = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (ctype == (locale_t)0) return -1;
    ptrdiff_t field = (ptrdiff_t)layout->column_count - 1;
    while (field >= 0 && !equal_in_any_case(text_of(layout->names[field]), text_of(name), ctype)) field--;
    freelocale(ctype);
    return field;
}

/* Nothing need be guessed if the first line is just the header that is expected. */
static bool has_plain_header(CsvLayout *layout, const CsvTable *expected, Arena *arena) {
    const CsvOptions *options = layout->options;
    CsvOptions stated = *options;
    Error ignored; /* detection meets it again, if it matters */
    if (options->header == CSV_HEADER_ABSENT) return false;
    stated.header = CSV_HEADER_PRESENT;
    layout->options = &stated;
    layout->delimiter = options->delimiter != 0 ? options->delimiter : ',';
    layout->title_lines = options->skip;
    bool is_plain = read_names(layout, MAX_COLUMNS, arena, &ignored) && layout->column_count == expected->column_count;
    layout->options = options;
    for (size_t i = 0; is_plain && i < expected->column_count; i++)
        is_plain = csv_layout_find(layout, expected->columns[i].name) >= 0;
    return is_plain;
}

bool csv_layout_detect(CsvLayout *layout, const CsvTable *expected, Arena *arena, Error *error) {
    if (expected != NULL && has_plain_header(layout, expected, arena)) return true;
    Outline outline;
    TRY(choose_delimiter(layout, &outline, error));
    size_t header = find_header(&outline, layout->options), extent = 0;
    for (size_t i = header; i < outline.count; i++) extent = MAX(extent, outline.shapes[i].extent);
    bool is_stated = outline.count == 0 || layout->keeps_blank_rows;
    layout->title_lines = is_stated ? layout->options->skip : outline.shapes[header].line - 1;
    return read_names(layout, extent, arena, error);
}

bool csv_layout_open_part(const CsvLayout *layout, CsvEncoding encoding, uint64_t start, uint64_t end,
                          CsvScanner *scanner, Error *error) {
    CsvInput input = {layout->descriptor, encoding, start, end};
    TRY(csv_scanner_open(scanner, layout->path, input, layout->delimiter, layout->cancel, error));
    scanner->kept_width = layout->keeps_blank_rows ? layout->column_count : 0;
    return true;
}

bool csv_layout_open(const CsvLayout *layout, CsvScanner *scanner, Error *error) {
    return csv_layout_open_part(layout, layout->options->encoding, 0, layout->size, scanner, error) &&
           csv_scanner_skip(scanner, layout->lines_above, NULL, error);
}

bool csv_layout_check_row(const CsvLayout *layout, const CsvScanner *scanner, Error *error) {
    size_t column = MIN(scanner->count, layout->column_count);
    while (column < scanner->count && csv_trim(scanner->fields[column].text).length == 0) column++;
    bool is_short = scanner->count < layout->column_count && !layout->options->pads_rows;
    if (!is_short && column == scanner->count) return true;
    error_write(error, 0, SQLSTATE_BAD_COPY_FORMAT, "the row has %zu field%s, but the table has %zu", scanner->count,
                scanner->count == 1 ? "" : "s", layout->column_count);
    error_write_hint(
        error, "%s If the table was misread, give the option delimiter, or skip for the lines above the header.",
        is_short ? "WITH (pad_rows true) reads missing fields as NULL." : "Quote a value that holds the delimiter.");
    return csv_scanner_locate(scanner, column, is_short ? layout->names[column] : NULL, error);
}
