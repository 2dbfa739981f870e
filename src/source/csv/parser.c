#include "source/csv/parser.h"

bool csv_parser_learn_styles(CsvParser *parser, Error *error) {
    TRY(csv_document_survey(parser->document, error));
    for (CsvTarget *target = parser->targets; target < parser->targets + parser->target_count; target++) {
        if (target->field != CSV_ROW_ID) target->converter.style = parser->document->survey.styles[target->field];
    }
    return true;
}

static bool convert_slowly(CsvParser *parser, const CsvTarget *target, Text text, RowSink *sink, Error *error) {
    const CsvConverter *converter = &target->converter;
    if (converter->style.decimals == 0 && csv_type_has_style(converter->type.id))
        TRY(csv_parser_learn_styles(parser, error));
    if (csv_convert(converter, text, sink->arena, &sink->columns[target - parser->targets], sink->row_count, error))
        return true;
    if (error_is(error, "22") && error->hint[0] == '\0' && !parser->document->table->is_declared) {
        error_write_hint(
            error, "%s WITH (column_types 'TABLE.COLUMN TYPE'). The option null names a text that means NULL.",
            converter->is_inferred ? "The type was inferred from the first rows. Attach it WITH (sample_rows 'all'), or"
                                   : "To read it as another type, attach it");
    }
    return csv_scanner_locate(&parser->scanner, target->field, parser->document->layout.names[target->field], error);
}

static inline bool convert_row(CsvParser *parser, const CsvLayout *layout, RowSink *sink, Error *error) {
    size_t row = sink->row_count;
    for (size_t i = 0; i < parser->target_count; i++) {
        const CsvTarget *target = &parser->targets[i];
        Vector *vector = &sink->columns[i];
        Text text;
        if (!csv_layout_field(layout, &parser->scanner, target->field, &text)) {
            vector->nulls[row] = target->field != CSV_ROW_ID;
            if (target->field == CSV_ROW_ID) vector->ints[row] = parser->file_id | (int64_t)parser->scanner.line;
        } else if (target->converter.type.id == TYPE_TEXT) {
            char *copy = arena_bytes(sink->arena, text.length, error);
            TRY(copy);
            vector->texts[row] = (Text){memcpy(copy, text.data, text.length), text.length};
            vector->nulls[row] = false;
        } else if (!csv_convert_plain(&target->converter, text, vector, row)) {
            TRY(convert_slowly(parser, target, text, sink, error));
        }
    }
    return true;
}

bool csv_parser_fill(CsvParser *parser, RowSink *sink, Error *error) {
    const CsvLayout *layout = &parser->document->layout;
    CsvScanner *scanner = &parser->scanner;
    for (; row_sink_has_room(sink); sink->row_count++) {
        TRY(csv_scanner_next(scanner, error));
        if (UNLIKELY(scanner->count != layout->column_count)) {
            sink->at_end = scanner->count == 0;
            if (sink->at_end) break;
            TRY(csv_layout_check_row(layout, scanner, error));
        }
        TRY(convert_row(parser, layout, sink, error));
    }
    return true;
}
