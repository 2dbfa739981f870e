#include "source/csv/composer.h"

#include "source/csv/spelling.h"

bool csv_composer_init(CsvComposer *composer, CsvDocument *document, Error *error) {
    Arena *arena = &document->arena;
    size_t width = document->layout.column_count;
    *composer = (CsvComposer){document, text_of("\n")};
    TRY(composer->fields = arena_array(arena, document->table->column_count, sizeof *composer->fields, error));
    TRY(composer->cells = arena_array(arena, width, sizeof *composer->cells, error));
    TRY(composer->needs_declaring = arena_array(arena, width, sizeof(bool), error));
    for (size_t i = 0; i < document->table->column_count; i++)
        TRY(csv_document_find(document, i, &composer->fields[i], error));
    return true;
}

Text csv_line_end(Text text) {
    if (text_ends_with(text, "\r\n")) return text_of("\r\n");
    return text_of(text_ends_with(text, "\n") ? "\n" : text_ends_with(text, "\r") ? "\r" : "");
}

/* `\.` ends the data for PostgreSQL's COPY, and a byte order mark would be dropped. */
static bool needs_quotes(const CsvDocument *document, Text text) {
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (c == document->layout.delimiter || c == '"' || (unsigned char)c < ' ') return true;
    }
    const char *null_text = document->options.null_text;
    return text.length == 0 || csv_trim(text).length != text.length ||
           (null_text != NULL && text_is(text, null_text)) || text_is(text, "\\.") ||
           text_starts_with(text, "\xef\xbb\xbf");
}

static void append_text(const CsvDocument *document, Text text, Buffer *out) {
    if (needs_quotes(document, text)) {
        buffer_append_quoted(out, text, '"');
    } else {
        buffer_append_text(out, text);
    }
}

void csv_compose_header(const CsvComposer *composer, Buffer *out) {
    const CsvLayout *layout = &composer->document->layout;
    for (size_t i = 0; i < layout->column_count; i++) {
        if (i > 0) buffer_append_char(out, layout->delimiter);
        append_text(composer->document, text_of(layout->names[i]), out);
    }
    buffer_append_text(out, composer->line_end);
}

/* A new number with a mark would decide what those that are there mean. */
static bool settle_mark(const CsvDocument *document, size_t field, Error *error) {
    CsvStyle *style = &document->survey.styles[field];
    if (style->decimals != CSV_ANY_DECIMAL) return true;
    if (style->has_unsettled_marks) {
        error_write(error, 0, SQLSTATE_INVALID_TEXT, "the decimal mark of column \"%s\" in file \"%s\" is ambiguous",
                    document->layout.names[field], document->layout.path);
        return error_hint(error, "Attach it WITH (decimal '.') or WITH (decimal ',').");
    }
    style->decimals = document->layout.delimiter == ';' ? CSV_DECIMAL_COMMA : CSV_DECIMAL_POINT;
    return true;
}

static bool append_number(const CsvDocument *document, size_t field, Text text, Buffer *out, Error *error) {
    const char *point = memchr(text.data, '.', text.length);
    if (point != NULL) TRY(settle_mark(document, field, error));
    if (point == NULL || document->survey.styles[field].decimals != CSV_DECIMAL_COMMA) {
        append_text(document, text, out);
        return true;
    }
    Buffer spelt = {0};
    buffer_append_text(&spelt, text);
    bool is_spelt = buffer_check(&spelt, error);
    if (is_spelt) spelt.data[point - text.data] = ',';
    append_text(document, buffer_text(&spelt), out);
    buffer_free(&spelt);
    return is_spelt;
}

static bool can_be_inferred(TypeId type, Text text) {
    CsvNumber number;
    CsvMoment moment;
    if (type == TYPE_NUMERIC) return csv_spell_number(text, CSV_DECIMAL_POINT, &number);
    return !csv_type_is_moment(type) || csv_spell_moment(text, CSV_DAY_FIRST, false, &moment);
}

static bool append_cell(CsvComposer *composer, size_t field, Buffer *out, Error *error) {
    const CsvDocument *document = composer->document;
    const CsvCell *cell = &composer->cells[field];
    if (cell->position == SIZE_MAX || cell->is_null) return true;
    const CsvColumn *column = &document->table->columns[cell->position];
    if (column->is_inferred && !can_be_inferred(column->type.id, cell->text)) composer->needs_declaring[field] = true;
    if (csv_type_is_number(column->type.id)) return append_number(document, field, cell->text, out, error);
    append_text(document, cell->text, out);
    return true;
}

/* Returns one past the last field that has a value. */
static size_t take_cells(CsvComposer *composer, Text *rows) {
    size_t extent = 0;
    for (size_t i = 0; i < composer->document->layout.column_count; i++) composer->cells[i] = (CsvCell){SIZE_MAX};
    for (CsvCell cell; csv_log_next_cell(rows, &cell);) {
        composer->cells[composer->fields[cell.position]] = cell;
        extent = MAX(extent, composer->fields[cell.position] + 1);
    }
    return extent;
}

/* A field as it is written, from `*at`, which moves past the delimiter after it. */
static Text raw_field(const CsvScanner *scanner, size_t field, const char **at) {
    const CsvField *own = &scanner->fields[field];
    const char *start = *at, *stop = own->text.data + own->text.length + own->is_quoted;
    while (*stop == ' ' && scanner->delimiter != ' ') stop++;
    *at = stop + 1;
    return (Text){start, (size_t)(stop - start)};
}

/* The first `old_count` fields are the scanner's, unless they have a cell. */
static bool compose(CsvComposer *composer, size_t count, const CsvScanner *scanner, size_t old_count, const char *at,
                    Buffer *out, Error *error) {
    const CsvLayout *layout = &composer->document->layout;
    size_t start = out->length;
    bool is_blank = true;
    for (size_t i = 0; i < count; i++) {
        if (i > 0) buffer_append_char(out, layout->delimiter);
        Text old = i < old_count ? raw_field(scanner, i, &at) : (Text){0};
        if (i < old_count && (i >= layout->column_count || composer->cells[i].position == SIZE_MAX)) {
            buffer_append_text(out, old);
            is_blank &= csv_text_is_blank(scanner->fields[i].text);
            continue;
        }
        if (i > 0 && layout->spaces_fields) buffer_append_char(out, ' ');
        TRY(append_cell(composer, i, out, error));
        /* A lone field is then in quotes, which make it a row. */
        is_blank &= csv_text_is_blank(composer->cells[i].text) && (count > 1 || composer->cells[i].is_null);
    }
    for (size_t i = count; is_blank && i < layout->column_count; i++) buffer_append_char(out, layout->delimiter);
    composer->has_blank_row |= is_blank;
    return out->length - start < CSV_MAX_RECORD_BYTES ||
           error_set(error, SQLSTATE_LIMIT_EXCEEDED, "cannot write a row longer than %d MB to file \"%s\"",
                     CSV_MAX_RECORD_BYTES >> 20, layout->path);
}

bool csv_compose_new(CsvComposer *composer, Text *rows, Buffer *out, Error *error) {
    take_cells(composer, rows);
    TRY(compose(composer, composer->document->layout.column_count, NULL, 0, NULL, out, error));
    buffer_append_text(out, composer->line_end);
    return true;
}

bool csv_compose_changed(CsvComposer *composer, Text *rows, const CsvScanner *scanner, Text raw, Buffer *out,
                         Error *error) {
    size_t extent = take_cells(composer, rows);
    TRY(compose(composer, MAX(extent, scanner->count), scanner, scanner->count, raw.data, out, error));
    Text line_end = csv_line_end(raw);
    buffer_append_text(out, line_end.length > 0 ? line_end : composer->line_end);
    return true;
}
