#include "source/csv/reader.h"

#include "base/memory.h"
#include "source/csv/pieces.h"

struct CsvReader {
    CsvDocument document;
    CsvParser parser;
    CsvPieces *pieces; /* NULL unless the file is shared with workers */
    bool is_in_piece;  /* the rows come from there, and not from the parser */
    uint64_t end;      /* of the bytes that they come from */
    size_t lines;      /* up to there, in a piece */
    CsvEncoding encoding;
};

static bool aim(CsvReader *reader, const CsvRequest *request, Error *error) {
    CsvDocument *document = &reader->document;
    CsvParser *parser = &reader->parser;
    TRY(parser->targets = arena_array(&document->arena, request->count + 1, sizeof *parser->targets, error));
    parser->document = document;
    parser->target_count = request->count;
    for (size_t i = 0; i < request->count; i++) {
        CsvTarget *target = &parser->targets[i];
        target->field = request->positions[i];
        if (target->field == CSV_ROW_ID) continue;
        const CsvColumn *column = &request->table->columns[target->field];
        TRY(csv_document_find(document, target->field, &target->field, error));
        const CsvColumnNote *note = csv_notes_find(&document->notes, column->name);
        target->converter = (CsvConverter){request->environment, column->type,
                                           .is_inferred = column->is_inferred && (note == NULL || !note->is_declared),
                                           .is_order_stated = document->options.date_order != 0};
    }
    /* Notes may say that 1.5 is no number here. */
    bool has_styles = document->survey.styles != NULL || document->notes.is_current;
    return !has_styles || csv_parser_learn_styles(parser, error);
}

static bool wants_row_ids(const CsvRequest *request) {
    for (size_t i = 0; i < request->count; i++) {
        if (request->positions[i] == CSV_ROW_ID) return true;
    }
    return false;
}

static bool is_worth_sharing(const CsvReader *reader, const CsvRequest *request) {
    const CsvInput *input = &reader->parser.scanner.input;
    uint64_t least = input->zip != NULL ? CSV_PIECE_BYTES / 4 : CSV_PIECE_BYTES * 2;
    return request->workers != NULL && environment_lanes(request->environment) > 1 &&
           input->end - input->offset > least;
}

static bool prepare(CsvReader *reader, const CsvRequest *request, Error *error) {
    CsvDocument *document = &reader->document;
    CsvParser *parser = &reader->parser;
    size_t number = 0;
    document->layout.descriptor = -1;
    if (wants_row_ids(request)) TRY(file_view_number(request->view, request->path, &number, error));
    parser->file_id = (int64_t)number << CSV_LINE_BITS;
    TRY(csv_document_open(document, request->view, request->path, request->table, request->environment->cancel, error));
    reader->end = document->layout.size;
    if (document->layout.column_count == 0) return true;
    TRY(aim(reader, request, error) && csv_layout_open(&document->layout, &parser->scanner, error));
    if (!is_worth_sharing(reader, request)) return true;
    /* A piece does not know its lines, of which row ids are made. */
    if (!csv_input_is_plain(&parser->scanner.input) || wants_row_ids(request))
        return (parser->scanner.ahead = csv_ahead_start(&parser->scanner.input, request->workers, error)) != NULL;
    TRY(csv_parser_learn_styles(parser, error));
    TRY(reader->pieces = csv_pieces_start(parser, request->environment, request->workers, error));
    reader->end = parser->scanner.input.end;
    return true;
}

CsvReader *csv_reader_open(const CsvRequest *request, Error *error) {
    CsvReader *reader = memory_alloc(1, sizeof *reader, error);
    TRY(reader);
    if (prepare(reader, request, error)) return reader;
    csv_reader_close(reader);
    return NULL;
}

const CsvDocument *csv_reader_document(const CsvReader *reader) { return &reader->document; }

/* The bytes so far have ended between two rows. */
static bool go_on(CsvReader *reader, Error *error) {
    CsvScanner *scanner = &reader->parser.scanner;
    if (!reader->is_in_piece) {
        reader->lines = scanner->lines_passed;
        reader->encoding = scanner->input.encoding;
    }
    uint64_t start = reader->end;
    CsvPieceFacts piece;
    TRY(csv_pieces_next(reader->pieces, &piece, error));
    reader->end = piece.end;
    bool is_unknown = reader->encoding == CSV_ENCODING_UNKNOWN;
    reader->is_in_piece =
        piece.is_parsed && (is_unknown || piece.encoding == CSV_ENCODING_UNKNOWN || piece.encoding == reader->encoding);
    if (reader->is_in_piece) {
        reader->lines += piece.lines;
        if (is_unknown) reader->encoding = piece.encoding;
        return true;
    }
    /* It opens on nothing, so that it knows its line before it can fail. */
    csv_scanner_close(scanner);
    TRY(csv_layout_open_part(&reader->document.layout, reader->encoding, start, start, scanner, error));
    scanner->lines_passed = reader->lines;
    csv_scanner_extend(scanner, piece.end);
    return true;
}

/* A piece that begins inside quotes is worthless. */
static bool fill_from_parser(CsvReader *reader, RowSink *sink, Error *error) {
    CsvScanner *scanner = &reader->parser.scanner;
    if (reader->pieces == NULL) return csv_parser_fill(&reader->parser, sink, error);
    for (Error fault; !csv_parser_fill(&reader->parser, sink, &fault);) {
        if (!scanner->is_inside_quotes || reader->end == reader->document.layout.size) {
            *error = fault;
            return false;
        }
        CsvPieceFacts piece;
        TRY(csv_pieces_next(reader->pieces, &piece, error));
        csv_scanner_extend(scanner, reader->end = piece.end);
    }
    return true;
}

bool csv_reader_fetch(CsvReader *reader, RowSink *sink, Error *error) {
    sink->at_end = reader->document.layout.column_count == 0;
    for (size_t before = sink->row_count; !sink->at_end && sink->row_count == before && row_sink_has_room(sink);) {
        TRY(reader->is_in_piece ? csv_pieces_fill(reader->pieces, sink, error) : fill_from_parser(reader, sink, error));
        if (!sink->at_end || reader->end == reader->document.layout.size) break;
        sink->at_end = false;
        TRY(go_on(reader, error));
    }
    return true;
}

void csv_reader_close(CsvReader *reader) {
    if (reader == NULL) return;
    csv_pieces_stop(reader->pieces);
    csv_scanner_close(&reader->parser.scanner);
    csv_document_close(&reader->document);
    free(reader);
}
