#include "source/csv/rewrite.h"

#include <stdlib.h>
#include <unistd.h>

#include "source/csv/composer.h"
#include "source/csv/output.h"
#include "source/files/io.h"

typedef struct Rewrite {
    const CsvRevision *revision;
    const CsvLog *log;
    const Cancel *cancel;
    const CsvChange *next, *end;
    CsvDocument old, written;
    CsvScanner scanner;
    CsvComposer composer;
    CsvOutput output;
    Buffer room;
    size_t missing_lines; /* of those that are skipped after the header */
    bool lacks_line_end;  /* the text so far */
    bool has_blank_lines; /* that would be taken for rows of NULLs, if the file had any */
} Rewrite;

/* ---- The start of the file ---- */

/* Stands in for the old version of a new file. */
static bool imagine_old(Rewrite *rewrite, Error *error) {
    const CsvTable *table = rewrite->revision->table;
    const CsvOptions *options = table->options;
    CsvDocument *old = &rewrite->old;
    old->table = table;
    old->options = *options;
    CsvLayout *layout = &old->layout;
    *layout = (CsvLayout){rewrite->revision->path, -1, .delimiter = options->delimiter != 0 ? options->delimiter : ','};
    layout->title_lines = options->skip;
    layout->lines_above = options->skip + 1 + options->skip_after_header;
    layout->column_count = table->column_count;
    if (table->column_count == 0 || options->header == CSV_HEADER_ABSENT)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "cannot create file \"%s\" without a header", layout->path);
    TRY(layout->names = arena_array(&old->arena, table->column_count, sizeof *layout->names, error));
    TRY(old->survey.styles = arena_array(&old->arena, table->column_count, sizeof(CsvStyle), error));
    for (size_t i = 0; i < table->column_count; i++) {
        layout->names[i] = table->columns[i].name;
        old->survey.styles[i] = (CsvStyle){table->columns[i].type.id,
                                           options->decimal != 0 ? options->decimal : CSV_DECIMAL_POINT, CSV_ANY_ORDER};
    }
    return true;
}

static bool start_new(Rewrite *rewrite, Error *error) {
    CsvOutput *output = &rewrite->output;
    TRY(imagine_old(rewrite, error) && csv_composer_init(&rewrite->composer, &rewrite->old, error));
    output->encoding = rewrite->old.options.encoding;
    if (csv_is_utf16(output->encoding)) buffer_append_string(&output->text, "\xef\xbb\xbf");
    buffer_append_repeated(&output->text, '\n', rewrite->old.layout.title_lines);
    csv_compose_header(&rewrite->composer, &output->text);
    buffer_append_repeated(&output->text, '\n', rewrite->old.options.skip_after_header);
    return true;
}

/* The first byte outside ASCII may come after a row that is changed. */
static bool find_encoding(Rewrite *rewrite, Error *error) {
    const CsvLayout *layout = &rewrite->old.layout;
    CsvInput input = {layout->descriptor, rewrite->scanner.input.encoding, 0, layout->size};
    Error fault;
    bool is_good = true;
    while (is_good && input.encoding == CSV_ENCODING_UNKNOWN && !input.is_drained) {
        buffer_clear(&rewrite->room);
        is_good = cancel_check(rewrite->cancel, &fault) && csv_input_read(&input, &rewrite->room, &fault);
    }
    rewrite->output.encoding = input.encoding;
    csv_input_close(&input);
    if (is_good || error_is(&fault, "22")) return true; /* the copy meets that again, and knows the line */
    *error = fault;
    return false;
}

static void note_line_end(Rewrite *rewrite, Text text) {
    if (text.length == 0) return;
    Text line_end = csv_line_end(text);
    rewrite->lacks_line_end = line_end.length == 0;
    if (line_end.length > 0) rewrite->composer.line_end = line_end;
}

static bool start_copy(Rewrite *rewrite, Error *error) {
    const CsvRevision *revision = rewrite->revision;
    CsvDocument *old = &rewrite->old;
    CsvScanner *scanner = &rewrite->scanner;
    Buffer *text = &rewrite->output.text;
    FileView *view = file_store_view(rewrite->log->store);
    size_t number; /* from now on, a change by another program is noticed */
    TRY(file_view_number(view, revision->path, &number, error));
    TRY(csv_document_open(old, view, revision->path, revision->table, rewrite->cancel, error));
    TRY(csv_document_survey(old, error) && csv_composer_init(&rewrite->composer, old, error));
    TRY(csv_layout_open_part(&old->layout, old->options.encoding, 0, old->layout.size, scanner, error));
    TRY(find_encoding(rewrite, error));
    rewrite->output.is_gzipped = scanner->input.zip != NULL;
    if (scanner->input.has_mark) buffer_append_string(text, "\xef\xbb\xbf");
    size_t start = text->length;
    TRY(csv_scanner_skip(scanner, old->layout.lines_above, text, error) && buffer_check(text, error));
    note_line_end(rewrite, text_slice(buffer_text(text), start, text->length));
    rewrite->missing_lines = old->layout.lines_above - scanner->lines_passed;
    return true;
}

/* ---- Rows ---- */

static bool changed_meanwhile(const Rewrite *rewrite, Error *error) {
    io_report_conflict(error);
    return error_detail(error, "A row that was read from \"%s\" is no longer there.", rewrite->revision->path);
}

static bool change_row(Rewrite *rewrite, Text raw, Error *error) {
    CsvSpan span = rewrite->next++->span;
    Text values;
    if (span.length == 0) return true;
    return csv_log_read(rewrite->log, span, &rewrite->room, &values, error) &&
           csv_compose_changed(&rewrite->composer, &values, &rewrite->scanner, raw, &rewrite->output.text, error);
}

static bool copy_rows(Rewrite *rewrite, Error *error) {
    CsvScanner *scanner = &rewrite->scanner;
    for (;;) {
        Text raw;
        TRY(csv_scanner_next_raw(scanner, &raw, error));
        if (scanner->count == 0) return true;
        if (rewrite->next < rewrite->end && rewrite->next->line == scanner->line) {
            TRY(change_row(rewrite, raw, error));
        } else {
            buffer_append_text(&rewrite->output.text, raw);
            note_line_end(rewrite, raw);
            rewrite->has_blank_lines |=
                scanner->count >= rewrite->old.layout.column_count && !csv_scanner_has_row(scanner);
        }
        TRY(csv_output_drain(&rewrite->output, error));
    }
}

static bool append_rows(Rewrite *rewrite, Error *error) {
    CsvOutput *output = &rewrite->output;
    for (size_t i = 0; rewrite->next < rewrite->end && i < rewrite->lacks_line_end + rewrite->missing_lines; i++)
        buffer_append_text(&output->text, rewrite->composer.line_end);
    for (; rewrite->next < rewrite->end; rewrite->next++) {
        Text rows;
        if (rewrite->next->line != CSV_APPENDED) return changed_meanwhile(rewrite, error);
        TRY(cancel_check(rewrite->cancel, error));
        TRY(csv_log_read(rewrite->log, rewrite->next->span, &rewrite->room, &rows, error));
        while (rows.length > 0)
            TRY(csv_compose_new(&rewrite->composer, &rows, &output->text, error) && csv_output_drain(output, error));
    }
    if (!rewrite->composer.has_blank_row || !rewrite->has_blank_lines) return true;
    error_write(error, 0, SQLSTATE_NOT_SUPPORTED,
                "cannot write a row without values to file \"%s\": it would look like the blank rows there",
                output->path);
    return error_hint(error, "Remove the blank rows from the file first.");
}

/* ---- Notes ---- */

static bool has_same_names(const CsvLayout *old, const CsvLayout *written) {
    TRY(old->column_count == written->column_count);
    for (size_t i = 0; i < old->column_count; i++) TRY(string_equal_folded(old->names[i], written->names[i]));
    return true;
}

static bool has_same_styles(const Rewrite *rewrite) {
    const CsvTable *table = rewrite->revision->table;
    for (size_t i = 0; i < table->column_count; i++) {
        size_t field = rewrite->composer.fields[i];
        const CsvStyle *before = &rewrite->old.survey.styles[field], *after = &rewrite->written.survey.styles[field];
        TypeId type = table->columns[i].type.id;
        TRY(!table->columns[i].is_inferred || before->type == after->type);
        TRY(!csv_type_is_number(type) || before->decimals == after->decimals || before->decimals == CSV_ANY_DECIMAL);
        TRY(!csv_type_is_moment(type) || before->orders == after->orders || before->orders == CSV_ANY_ORDER);
    }
    return true;
}

/* Whether the new version is read as the old one was, without notes. If that cannot be found out, it gets them. */
static bool reads_alike(Rewrite *rewrite) {
    const CsvLayout *old = &rewrite->old.layout, *written = &rewrite->written.layout;
    Error ignored;
    TRY(csv_document_detect(&rewrite->written, &ignored) && has_same_names(old, written));
    TRY(old->delimiter == written->delimiter && old->lines_above == written->lines_above);
    if (rewrite->revision->is_new && old->delimiter == ',') return true;
    return csv_document_survey(&rewrite->written, &ignored) && has_same_styles(rewrite);
}

static bool write_notes(Rewrite *rewrite, Error *error) {
    CsvDocument *old = &rewrite->old;
    CsvNotes notes = {.delimiter = old->layout.delimiter,
                      .encoding = rewrite->output.encoding,
                      .title_lines = old->layout.title_lines,
                      .has_header = old->options.header != CSV_HEADER_ABSENT,
                      .keeps_blank_rows = old->layout.keeps_blank_rows || rewrite->composer.has_blank_row};
    for (size_t i = 0; i < old->layout.column_count; i++) {
        CsvColumn column = rewrite->revision->declares_types ? old->table->columns[i] : csv_document_column(old, i);
        const CsvStyle *style = &old->survey.styles[i];
        CsvColumnNote note = {column.name, column.type, !column.is_inferred || rewrite->composer.needs_declaring[i],
                              style->decimals, style->orders};
        TRY(list_push_made(&old->arena, &notes.columns, arena_copy(&old->arena, &note, sizeof note, error), error));
    }
    return csv_notes_write(rewrite->log->store, &rewrite->written.layout, &notes, error);
}

static bool needs_notes(Rewrite *rewrite) {
    const CsvDocument *old = &rewrite->old;
    bool needs = rewrite->revision->declares_types || old->notes.is_current || rewrite->composer.has_blank_row ||
                 (rewrite->output.seems_utf8 && old->options.encoding == CSV_ENCODING_UNKNOWN);
    LIST_EACH (const CsvColumnNote, note, old->notes.columns) needs |= note->is_declared;
    for (size_t i = 0; i < old->layout.column_count; i++) needs |= rewrite->composer.needs_declaring[i];
    return needs || !reads_alike(rewrite);
}

static bool check_header(Rewrite *rewrite, Error *error) {
    const CsvLayout *wanted = &rewrite->old.layout, *written = &rewrite->written.layout;
    TRY(csv_document_detect(&rewrite->written, error));
    if (has_same_names(wanted, written)) return true;
    error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "the header of file \"%s\" cannot hold these column names",
                wanted->path);
    return error_hint(error, "They must differ in more than letter case, and have no stray blanks.");
}

static bool write_file(Rewrite *rewrite, Error *error) {
    const CsvRevision *revision = rewrite->revision;
    CsvOutput *output = &rewrite->output;
    FileStore *store = rewrite->log->store;
    TRY(revision->is_new ? start_new(rewrite, error) : start_copy(rewrite, error));
    TRY(file_store_put(store, revision->path, &output->descriptor, error));
    if (!revision->is_new && !revision->is_truncated) TRY(copy_rows(rewrite, error));
    TRY(append_rows(rewrite, error) && csv_output_finish(output, error));

    int descriptor = output->descriptor;
    output->descriptor = -1;
    TRY(csv_document_adopt(&rewrite->written, descriptor, revision->path, revision->table, rewrite->cancel, error));
    if (revision->is_new) TRY(check_header(rewrite, error));
    if (needs_notes(rewrite)) return write_notes(rewrite, error);
    return rewrite->old.notes.columns.count == 0 || csv_notes_remove(store, revision->path, error);
}

static int compare_changes(const void *a, const void *b) {
    const CsvChange *left = a, *right = b;
    if (left->line != right->line) return left->line < right->line ? -1 : 1;
    return (left->span.offset > right->span.offset) - (left->span.offset < right->span.offset);
}

bool csv_rewrite(CsvRevision *revision, const CsvLog *log, const Cancel *cancel, Error *error) {
    CsvChange *changes = (CsvChange *)revision->changes.data;
    size_t count = revision->changes.length / sizeof *changes;
    if (count > 1) qsort(changes, count, sizeof *changes, compare_changes);
    Rewrite rewrite = {revision, log, cancel, changes, count > 0 ? changes + count : changes};
    rewrite.output = (CsvOutput){revision->path, -1};
    rewrite.old.layout.descriptor = rewrite.written.layout.descriptor = -1;
    bool is_written = write_file(&rewrite, error);
    if (rewrite.output.descriptor >= 0) close(rewrite.output.descriptor);
    csv_output_free(&rewrite.output);
    csv_scanner_close(&rewrite.scanner);
    csv_document_close(&rewrite.old);
    csv_document_close(&rewrite.written);
    buffer_free(&rewrite.room);
    return is_written;
}
