#include "source/csv/reader.h"

#include "base/memory.h"
#include "source/csv/convert.h"

typedef struct Target {
    size_t field;
    CsvConverter converter;
} Target;

struct CsvReader {
    CsvLayout layout;
    CsvScanner scanner;
    Target *targets;
    size_t target_count;
    Arena arena;
};

static bool find_field(const CsvLayout *layout, const char *name, size_t *field, Error *error) {
    for (*field = 0; *field < layout->column_count; ++*field) {
        if (string_equal_folded(layout->names[*field], name)) return true;
    }
    return error_set(error, SQLSTATE_UNDEFINED_COLUMN, "file \"%s\" has no column \"%s\"", layout->path, name);
}

/* The file is surveyed anew, as it may have been saved in another way since its table was described. */
static bool prepare(CsvReader *reader, List columns, Environment *environment, Error *error) {
    CsvLayout *layout = &reader->layout;
    CsvSurvey survey = {0};
    TRY(csv_layout_detect(layout, &reader->arena, error));
    TRY(reader->targets = arena_array(&reader->arena, columns.count + 1, sizeof *reader->targets, error));
    reader->target_count = columns.count;
    LIST_EACH (const CsvColumn, column, columns) {
        Target *target = &reader->targets[column_at];
        TRY(find_field(layout, column->name, &target->field, error));
        target->converter = (CsvConverter){environment, column->type, .is_inferred = column->is_inferred,
                                           .is_order_stated = layout->options->date_order != 0};
        if (type_is_string(column->type.id)) continue;
        if (survey.styles == NULL) TRY(csv_survey(layout, &reader->arena, &survey, error));
        target->converter.style = survey.styles[target->field];
    }
    return csv_layout_open(layout, &reader->scanner, error);
}

CsvReader *csv_reader_open(const char *path, const CsvOptions *options, List columns, Environment *environment,
                           Error *error) {
    CsvReader *reader = memory_alloc(1, sizeof *reader, error);
    TRY(reader);
    reader->layout = (CsvLayout){arena_strdup(&reader->arena, path, error), options, environment->cancel};
    if (reader->layout.path != NULL && prepare(reader, columns, environment, error)) return reader;
    csv_reader_close(reader);
    return NULL;
}

static bool report_value(const CsvReader *reader, const Target *target, Error *error) {
    if (error_is(error, "22") && error->hint[0] == '\0') {
        error_write_hint(error,
                         "%s WITH (column_types 'TABLE.COLUMN TYPE'). The option null names a text that means NULL.",
                         target->converter.is_inferred
                             ? "The type was inferred from the first rows. Attach it WITH (sample_rows 'all'), or"
                             : "To read it as another type, attach it");
    }
    return csv_scanner_locate(&reader->scanner, target->field, reader->layout.names[target->field], error);
}

bool csv_reader_fetch(CsvReader *reader, RowSink *sink, Error *error) {
    const CsvLayout *layout = &reader->layout;
    CsvScanner *scanner = &reader->scanner;
    for (; row_sink_has_room(sink); sink->row_count++) {
        TRY(csv_scanner_next(scanner, error));
        if (UNLIKELY(scanner->count != layout->column_count)) {
            sink->at_end = scanner->count == 0;
            if (sink->at_end) break;
            TRY(csv_layout_check_row(layout, scanner, error));
        }
        for (size_t i = 0; i < reader->target_count; i++) {
            const Target *target = &reader->targets[i];
            Text text;
            if (!csv_layout_field(layout, scanner, target->field, &text)) {
                sink->columns[i].nulls[sink->row_count] = true;
            } else if (!csv_convert(&target->converter, text, sink->arena, &sink->columns[i], sink->row_count, error)) {
                return report_value(reader, target, error);
            }
        }
    }
    return true;
}

void csv_reader_close(CsvReader *reader) {
    if (reader == NULL) return;
    csv_scanner_close(&reader->scanner);
    arena_free(&reader->arena);
    free(reader);
}
