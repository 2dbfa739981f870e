#include "source/csv/pieces.h"

#include "base/memory.h"
#include "base/workers.h"
#include "source/files/io.h"

/* One reader cannot take the rows of more threads than this. */
enum { MOST_LANES = 8, PIECES_PER_LANE = 3 };
enum { WINDOW_BYTES = 4 << 10, MOST_TRIED_LINES = 8 };

/* What a piece's values point to. The sinks that get them share it. */
typedef struct Values {
    atomic_size_t references;
    Arena arena;
} Values;

typedef struct Piece {
    Job job;
    atomic_bool is_begun, is_done;
    uint64_t start;
    CsvPieceFacts facts;
    CsvParser parser;
    Environment environment;
    Values *values;
    List batches; /* of Batch. Their vectors serve one piece after another */
    size_t batch_count;
    Arena arena;
} Piece;

struct CsvPieces {
    const CsvLayout *layout;
    Workers *workers;
    CsvEncoding encoding;
    uint64_t unassigned;   /* where the bytes begin that no piece has yet */
    size_t offered, taken; /* counts of pieces */
    Piece *current;        /* the last that was taken */
    size_t batch, row;     /* its next */
    size_t count;
    Piece ring[];
};

static void release_values(void *object) {
    Values *values = object;
    if (values == NULL || atomic_fetch_sub(&values->references, 1) > 1) return;
    arena_free(&values->arena);
    free(values);
}

/* ---- Parsing, on any thread ---- */

static Batch *next_batch(Piece *piece, Error *error) {
    if (piece->batch_count == piece->batches.count) {
        size_t width = piece->parser.target_count;
        Batch batch = {arena_array(&piece->arena, width + 1, sizeof(Vector), error), width};
        TRY(batch.columns);
        for (size_t i = 0; i < width; i++) {
            TypeId type = piece->parser.targets[i].converter.type.id;
            TRY(vector_init(&batch.columns[i], type, BATCH_CAPACITY, &piece->arena, error));
        }
        TRY(list_push_made(&piece->arena, &piece->batches, arena_copy(&piece->arena, &batch, sizeof batch, error),
                           error));
    }
    return piece->batches.items[piece->batch_count++];
}

static bool parse_rows(Piece *piece, Error *error) {
    CsvParser *parser = &piece->parser;
    TRY(piece->values = memory_alloc(1, sizeof *piece->values, error));
    atomic_init(&piece->values->references, 1);
    CsvLayout layout = parser->document->layout;
    layout.cancel = NULL; /* a piece is short, and the reader checks */
    TRY(csv_layout_open_part(&layout, piece->facts.encoding, piece->start, piece->facts.end, &parser->scanner, error));
    /* Rows that are very wide, or take far more room than their text, are left to the reader. */
    while (piece->values->arena.size < ROW_SINK_MAX_BYTES && piece->arena.size < 4 * ROW_SINK_MAX_BYTES) {
        Batch *batch = next_batch(piece, error);
        TRY(batch);
        RowSink sink = {batch->columns, batch->column_count, BATCH_CAPACITY, &piece->values->arena};
        TRY(csv_parser_fill(parser, &sink, error));
        batch->row_count = sink.row_count;
        if (sink.at_end) return true;
    }
    return false;
}

static void parse_piece(void *context) {
    Piece *piece = context;
    Error ignored; /* the reader meets it again */
    atomic_store(&piece->is_begun, true);
    piece->facts.is_parsed = parse_rows(piece, &ignored);
    piece->facts.lines = piece->parser.scanner.lines_passed;
    piece->facts.encoding = piece->parser.scanner.input.encoding;
    csv_scanner_close(&piece->parser.scanner);
    atomic_store(&piece->is_done, true);
}

/* ---- Cutting ---- */

/* Where the line that holds `at` ends, or 0 if that is not in the text. */
static size_t pass_line(Text text, size_t at) {
    for (; at + 1 < text.length; at++) {
        if (text.data[at] == '\n' || (text.data[at] == '\r' && text.data[at + 1] != '\n')) return at + 1;
    }
    return 0;
}

/* Only a guess, which saves work: the first quote that is not doubled opens a field if one could start there. */
static bool seems_outside_quotes(Text text, size_t at, char delimiter) {
    for (size_t i = at; i + 1 < text.length; i++) {
        if (text.data[i] != '"') continue;
        if (text.data[i + 1] == '"') {
            i++;
            continue;
        }
        char before = text.data[i - 1], after = text.data[i + 1];
        bool may_open = before == delimiter || before == '\n' || before == '\r' || before == ' ';
        bool may_close = after == delimiter || after == '\n' || after == '\r';
        if (may_open != may_close) return may_open;
    }
    return true;
}

/* The end of a line that lies about a piece beyond `start`. */
static bool find_cut(const CsvLayout *layout, uint64_t start, uint64_t *out, Error *error) {
    Buffer window = {0};
    bool is_read = true;
    *out = layout->size;
    for (uint64_t offset = start + CSV_PIECE_BYTES; offset + WINDOW_BYTES < layout->size; offset += WINDOW_BYTES - 1) {
        buffer_clear(&window);
        is_read =
            cancel_check(layout->cancel, error) && io_read(layout->descriptor, offset, WINDOW_BYTES, &window, error);
        if (!is_read) break;
        Text text = buffer_text(&window);
        size_t cut = pass_line(text, 0);
        if (cut == 0) continue;
        for (int i = 0; i < MOST_TRIED_LINES && !seems_outside_quotes(text, cut, layout->delimiter); i++)
            cut = MAX(cut, pass_line(text, cut));
        *out = offset + cut;
        break;
    }
    buffer_free(&window);
    return is_read;
}

static bool offer_more(CsvPieces *pieces, Error *error) {
    while (pieces->offered - pieces->taken < pieces->count && pieces->unassigned < pieces->layout->size) {
        Piece *piece = &pieces->ring[pieces->offered % pieces->count];
        release_values(piece->values);
        piece->values = NULL;
        piece->batch_count = 0;
        piece->start = pieces->unassigned;
        piece->facts = (CsvPieceFacts){.encoding = pieces->encoding};
        TRY(find_cut(pieces->layout, piece->start, &piece->facts.end, error));
        pieces->unassigned = piece->facts.end;
        atomic_store(&piece->is_begun, false);
        atomic_store(&piece->is_done, false);
        workers_offer(pieces->workers, &piece->job);
        pieces->offered++;
    }
    return true;
}

static bool equip(Piece *piece, const CsvParser *model, const Environment *environment, Error *error) {
    size_t count = model->target_count;
    piece->job = (Job){.run = parse_piece, .context = piece};
    piece->environment = environment_fork(environment);
    piece->environment.cancel = NULL;
    piece->parser =
        (CsvParser){model->document, arena_array(&piece->arena, count + 1, sizeof(CsvTarget), error), count};
    TRY(piece->parser.targets);
    for (size_t i = 0; i < count; i++) {
        piece->parser.targets[i] = model->targets[i];
        piece->parser.targets[i].converter.environment = &piece->environment;
    }
    return true;
}

CsvPieces *csv_pieces_start(CsvParser *parser, Environment *environment, Workers *workers, Error *error) {
    size_t count = MIN(environment_lanes(environment), MOST_LANES) * PIECES_PER_LANE;
    CsvPieces *pieces = memory_alloc(1, sizeof *pieces + count * sizeof(Piece), error);
    TRY(pieces);
    CsvInput *input = &parser->scanner.input;
    *pieces = (CsvPieces){&parser->document->layout, workers, input->encoding, .count = count};
    bool is_ready = find_cut(pieces->layout, input->offset, &pieces->unassigned, error);
    input->end = pieces->unassigned;
    for (size_t i = 0; is_ready && i < count; i++) is_ready = equip(&pieces->ring[i], parser, environment, error);
    if (is_ready && offer_more(pieces, error)) return pieces;
    csv_pieces_stop(pieces);
    return NULL;
}

/* ---- Taking ---- */

/* Rather than wait for a worker, the reader parses a later piece. */
static void wait_for(CsvPieces *pieces, Piece *wanted) {
    for (size_t i = pieces->taken; i < pieces->offered && !atomic_load(&wanted->is_done); i++) {
        Piece *piece = &pieces->ring[i % pieces->count];
        if (!atomic_load(&piece->is_begun) && !workers_withdraw(pieces->workers, &piece->job)) parse_piece(piece);
    }
    workers_withdraw(pieces->workers, &wanted->job);
}

bool csv_pieces_next(CsvPieces *pieces, CsvPieceFacts *out, Error *error) {
    TRY(offer_more(pieces, error));
    pieces->current = &pieces->ring[pieces->taken % pieces->count];
    wait_for(pieces, pieces->current);
    pieces->taken++;
    pieces->batch = pieces->row = 0;
    *out = pieces->current->facts;
    return true;
}

static void copy_rows(const Vector *from, size_t first, size_t count, Vector *to, size_t at) {
    size_t width = from->storage <= STORAGE_FLOAT ? 8 : 16;
    memcpy((char *)to->data + at * width, (const char *)from->data + first * width, count * width);
    memcpy(to->nulls + at, from->nulls + first, count);
}

bool csv_pieces_fill(CsvPieces *pieces, RowSink *sink, Error *error) {
    const Piece *piece = pieces->current;
    atomic_fetch_add(&piece->values->references, 1);
    TRY(arena_defer(sink->arena, release_values, piece->values, error));
    while (pieces->batch < piece->batch_count && sink->row_count < sink->capacity) {
        const Batch *batch = piece->batches.items[pieces->batch];
        size_t count = MIN(batch->row_count - pieces->row, sink->capacity - sink->row_count);
        for (size_t i = 0; i < batch->column_count; i++)
            copy_rows(&batch->columns[i], pieces->row, count, &sink->columns[i], sink->row_count);
        sink->row_count += count;
        pieces->row += count;
        if (pieces->row < batch->row_count) continue;
        pieces->batch++;
        pieces->row = 0;
    }
    sink->at_end = pieces->batch == piece->batch_count;
    return true;
}

void csv_pieces_stop(CsvPieces *pieces) {
    if (pieces == NULL) return;
    for (size_t i = pieces->offered; i > pieces->taken; i--)
        workers_withdraw(pieces->workers, &pieces->ring[(i - 1) % pieces->count].job);
    for (Piece *piece = pieces->ring; piece < pieces->ring + pieces->count; piece++) {
        release_values(piece->values);
        environment_free(&piece->environment);
        arena_free(&piece->arena);
    }
    free(pieces);
}
