#include "source/csv/subheader.h"

#include "base/utf8.h"
#include "source/csv/spelling.h"

enum { MOST_ROWS = 3, LEAST_ROWS_BELOW = 2, MOST_SHOWN_BYTES = 40 };

/* Counts the rows before the first with a number or a date. None if they are too many to be a header. */
static size_t count_wordy_rows(const CsvLayout *layout, CsvScanner *scanner) {
    Error ignored; /* reading reports it */
    TRY(csv_layout_open(layout, scanner, &ignored));
    for (size_t rows = 0; rows <= MOST_ROWS && csv_scanner_next(scanner, &ignored); rows++) {
        for (size_t i = 0; i < scanner->count; i++) {
            Text text = csv_trim(scanner->fields[i].text);
            if (text.length > 0 && (csv_is_number(text) || csv_is_moment(text))) return rows;
        }
    }
    return 0;
}

/* Looks for a column that is text only because of the scanner's row and those above it. */
static bool try_row(const CsvLayout *layout, const CsvSurvey *survey, const CsvScanner *scanner, Arena *arena,
                    CsvSubheader *out, Error *error) {
    CsvLayout lower = *layout;
    CsvSurvey below;
    lower.lines_above = scanner->lines_passed;
    TRY(csv_survey(&lower, NULL, arena, &below, error));
    for (size_t i = 0; below.rows >= LEAST_ROWS_BELOW && i < layout->column_count; i++) {
        Text text;
        if (survey->styles[i].type != TYPE_TEXT || below.styles[i].type == TYPE_TEXT ||
            !csv_layout_field(layout, scanner, i, &text))
            continue;
        text.length = utf8_clip(text, MOST_SHOWN_BYTES);
        out->field = i;
        out->warning = arena_printf(
            arena, error,
            "line %zu of file \"%s\" seems to hold units or more of the header, but is read as a row: \"%.*s\" makes "
            "column \"%s\" text. Attach it WITH (skip_after_header %zu) to pass over that line, or WITH (skip %zu) to "
            "take the names from it",
            scanner->line, layout->path, TEXT_ARGS(text), layout->names[i],
            layout->options->skip_after_header + lower.lines_above - layout->lines_above, scanner->line - 1);
        return out->warning != NULL;
    }
    return true;
}

bool csv_find_subheader(const CsvLayout *layout, const CsvSurvey *survey, Arena *arena, CsvSubheader *out,
                        Error *error) {
    *out = (CsvSubheader){0};
    if (layout->options->header == CSV_HEADER_ABSENT) return true;
    CsvScanner scanner;
    size_t rows = count_wordy_rows(layout, &scanner);
    csv_scanner_close(&scanner);
    if (rows == 0) return true;
    /* The fewest rows that explain a column's type, so that the cure drops no data. */
    bool is_read = csv_layout_open(layout, &scanner, error);
    for (; is_read && rows > 0 && out->warning == NULL; rows--)
        is_read = csv_scanner_next(&scanner, error) && try_row(layout, survey, &scanner, arena, out, error);
    csv_scanner_close(&scanner);
    return is_read;
}
