/* cli/format_table.c: rows as psql's aligned table.
 *
 * Widths depend on the values, so rows are gathered a page at a time. A later page can only widen a column. */
#include <inttypes.h>

#include "base/list.h"
#include "cli/display.h"
#include "cli/output.h"

enum { PAGE_ROWS = 10000, PAGE_BYTES = 4 * 1024 * 1024 };

typedef struct TableColumn {
    size_t width;
    bool is_number;
    Text rest;     /* the lines of the current cell that are still to print */
    bool has_line; /* whether there is one, as an empty line counts */
} TableColumn;

typedef struct Grid {
    TableColumn *columns;
    const char **names;
    bool printed_header;
    Arena page;
    List rows; /* of arrays of strings, in `page` */
} Grid;

static void widen(TableColumn *column, const char *value) {
    Text rest = text_of(value), line;
    for (bool more = true; more;) {
        more = display_next_line(&rest, &line);
        size_t width = display_width(line);
        column->width = MAX(column->width, width);
    }
}

/* Prints the next line of a cell, and a "+" if another follows. */
static void append_cell_line(Buffer *text, TableColumn *column, bool is_header, bool is_last) {
    Text line = {0};
    bool had_line = column->has_line;
    if (had_line) column->has_line = display_next_line(&column->rest, &line);
    bool fills = is_header || !is_last || column->has_line;
    size_t slack = column->width - display_width(line), before = 0;
    if (is_header)
        before = slack / 2;
    else if (column->is_number && had_line)
        before = slack;
    buffer_append_repeated(text, ' ', 1 + before);
    display_append(text, line);
    if (fills) {
        buffer_append_repeated(text, ' ', slack - before);
        buffer_append_char(text, column->has_line ? '+' : ' ');
    }
    buffer_append_char(text, is_last ? '\n' : '|');
}

static void append_row(Output *output, const char *const *values, bool is_header) {
    TableColumn *columns = ((Grid *)output->state)->columns;
    for (int i = 0; i < output->column_count; i++) {
        columns[i].rest = text_of(values[i]);
        columns[i].has_line = true;
    }
    for (bool more = true; more;) {
        more = false;
        for (int i = 0; i < output->column_count; i++) {
            append_cell_line(&output->text, &columns[i], is_header, i + 1 == output->column_count);
            more = more || columns[i].has_line;
        }
    }
}

static void append_header(Output *output) {
    const Grid *grid = output->state;
    append_row(output, grid->names, true);
    for (int i = 0; i < output->column_count; i++) {
        if (i > 0) buffer_append_char(&output->text, '+');
        buffer_append_repeated(&output->text, '-', grid->columns[i].width + 2);
    }
    buffer_append_string(&output->text, output->column_count == 0 ? "--\n" : "\n");
}

static bool print_page(Output *output, Error *error) {
    Grid *grid = output->state;
    if (!grid->printed_header) append_header(output);
    grid->printed_header = true;
    LIST_EACH (const char *, values, grid->rows) {
        append_row(output, values, false);
        if (output_is_full(output)) TRY(output_flush(output, error));
    }
    grid->rows = (List){0};
    arena_free(&grid->page);
    return true;
}

static bool table_begin(Output *output, Error *error) {
    size_t count = (size_t)output->column_count;
    Grid *grid = output->state = arena_alloc(&output->arena, sizeof *grid, error);
    TRY(grid && arena_defer(&output->arena, arena_release, &grid->page, error));
    TRY(grid->columns = arena_array(&output->arena, count, sizeof *grid->columns, error));
    TRY(grid->names = arena_array(&output->arena, count, sizeof *grid->names, error));
    for (int i = 0; i < output->column_count; i++) {
        grid->names[i] = weir_column_name(output->statement, i);
        grid->columns[i].is_number = output_column_is_number(output, i);
        widen(&grid->columns[i], grid->names[i]);
    }
    return true;
}

static bool table_row(Output *output, Error *error) {
    Grid *grid = output->state;
    const char **values = arena_array(&grid->page, (size_t)output->column_count, sizeof *values, error);
    TRY(list_push_made(&grid->page, &grid->rows, values, error));
    for (int i = 0; i < output->column_count; i++) {
        const char *value = NULL;
        TRY(output_value(output, i, &value, error));
        TRY(values[i] = value != NULL ? arena_strdup(&grid->page, value, error) : "");
        widen(&grid->columns[i], values[i]);
    }
    return (grid->rows.count < PAGE_ROWS && grid->page.size < PAGE_BYTES) || print_page(output, error);
}

static bool table_end(Output *output, Error *error) {
    TRY(print_page(output, error));
    buffer_printf(&output->text, "(%" PRId64 " %s)\n\n", output->row_count, output->row_count == 1 ? "row" : "rows");
    return true;
}

const Format format_table = {
    .name = "table", .prints_tags = true, .begin = table_begin, .row = table_row, .end = table_end};
