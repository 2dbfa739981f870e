#include "source/csv/document.h"

#include <errno.h>
#include <unistd.h>

#include "source/csv/memo.h"
#include "source/csv/totals.h"
#include "source/files/io.h"

bool csv_document_adopt(CsvDocument *document, int descriptor, const char *path, const CsvTable *table,
                        const Cancel *cancel, Error *error) {
    *document = (CsvDocument){table, .options = *table->options};
    document->layout = (CsvLayout){.descriptor = descriptor, .options = &document->options, .cancel = cancel};
    if (descriptor < 0) errno = ENOENT;
    if (descriptor < 0 || fstat(descriptor, &document->status) != 0) return io_failed("open file", path, error);
    if (!S_ISREG(document->status.st_mode))
        return error_set(error, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a regular file", path);
    document->layout.size = (uint64_t)document->status.st_size;
    return (document->layout.path = arena_strdup(&document->arena, path, error)) != NULL;
}

static void follow_notes(CsvDocument *document) {
    const CsvNotes *notes = &document->notes;
    CsvOptions *options = &document->options;
    if (options->delimiter == 0) options->delimiter = notes->delimiter;
    if (options->encoding == CSV_ENCODING_UNKNOWN) options->encoding = notes->encoding;
    if (options->header == CSV_HEADER_EXPECTED)
        options->header = notes->has_header ? CSV_HEADER_PRESENT : CSV_HEADER_ABSENT;
    if (!options->has_skip) options->skip = notes->title_lines;
    options->has_skip = true;
    document->layout.least_columns = notes->columns.count;
    document->layout.keeps_blank_rows = notes->keeps_blank_rows;
}

bool csv_document_detect(CsvDocument *document, Error *error) {
    const CsvTable *table = document->table;
    TRY(csv_layout_detect(&document->layout, table->is_declared ? table : NULL, &document->arena, error));
    return table->is_declared || csv_document_survey(document, error);
}

bool csv_document_open(CsvDocument *document, FileView *view, const char *path, const CsvTable *table,
                       const Cancel *cancel, Error *error) {
    int descriptor;
    *document = (CsvDocument){.layout.descriptor = -1};
    TRY(file_view_read(view, path, &descriptor, error));
    TRY(csv_document_adopt(document, descriptor, path, table, cancel, error));
    TRY(csv_notes_read(view, &document->layout, &document->arena, &document->notes, error));
    if (document->notes.is_current) follow_notes(document);
    if (table->is_declared && document->layout.size == 0) return true;
    bool is_known = false;
    CsvMemo *memo = document->notes.columns.count == 0 ? table->memo : NULL;
    if (memo != NULL) TRY(csv_memo_recall(memo, document, &is_known, error));
    if (is_known) return true;
    TRY(csv_document_detect(document, error));
    if (!table->is_declared) {
        TRY(csv_find_totals(&document->layout, &document->arena, &document->totals, error));
        TRY(csv_find_subheader(&document->layout, &document->survey, &document->arena, &document->subheader, error));
    }
    if (memo != NULL) csv_memo_remember(memo, document);
    return true;
}

/* Whether a type holds all values of a narrower one. */
static bool covers(TypeId wide, TypeId narrow) {
    return wide == narrow || wide == TYPE_TEXT || (wide == TYPE_NUMERIC && narrow == TYPE_INT8) ||
           (wide == TYPE_TIMESTAMP && narrow == TYPE_DATE);
}

static bool is_one_reading(unsigned readings) { return readings == 1 || readings == 2 || readings == 4; }

bool csv_document_survey(CsvDocument *document, Error *error) {
    if (document->survey.styles != NULL) return true;
    const CsvTable *declared = document->table->is_declared ? document->table : NULL;
    TRY(csv_survey(&document->layout, declared, &document->arena, &document->survey, error));
    for (size_t i = 0; document->notes.is_current && i < document->layout.column_count; i++) {
        const CsvColumnNote *note = csv_notes_find(&document->notes, document->layout.names[i]);
        CsvStyle *style = &document->survey.styles[i];
        if (note == NULL) continue;
        /* A larger sample may show that the type was a wrong guess. */
        if (!style->has_values || document->options.sample_rows == 0 || covers(note->type.id, style->type))
            style->type = note->type.id;
        if (document->options.date_order == 0 && is_one_reading(note->orders)) style->orders = note->orders;
        if (document->options.decimal != 0 || !is_one_reading(note->decimals)) continue;
        style->decimals = note->decimals;
        style->has_unsettled_marks = false;
    }
    return true;
}

bool csv_document_find(const CsvDocument *document, size_t position, size_t *out, Error *error) {
    const char *name = document->table->columns[position].name;
    ptrdiff_t field = csv_layout_find(&document->layout, name);
    *out = (size_t)field;
    return field >= 0 ||
           error_set(error, SQLSTATE_UNDEFINED_COLUMN, "file \"%s\" has no column \"%s\"", document->layout.path, name);
}

CsvColumn csv_document_column(const CsvDocument *document, size_t field) {
    const char *name = document->layout.names[field];
    const CsvColumnNote *note = csv_notes_find(&document->notes, name);
    if (note != NULL && note->is_declared) return (CsvColumn){note->name, note->type};
    return (CsvColumn){name, type_of(document->survey.styles[field].type), .is_inferred = true};
}

void csv_document_close(CsvDocument *document) {
    if (document->layout.descriptor >= 0) close(document->layout.descriptor);
    document->layout.descriptor = -1;
    arena_free(&document->arena);
}
