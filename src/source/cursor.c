/* source/cursor.c: turns a driver's stream into batches, and buffers it when its connection is needed elsewhere. */
#include "base/memory.h"
#include "source/bonus.h"
#include "source/chunk.h"
#include "source/memory/spool.h"
#include "source/scope.h"

/* Most results are short, and should not pay for full vectors. */
enum { LOOKUP_CAPACITY = 8, FIRST_CAPACITY = 128 };

struct SourceCursor {
    LeaseReader reader;
    SourceSession *session;
    List columns;          /* of Column */
    SourceLease *lease;    /* NULL once the stream is closed */
    SourceStream *stream;  /* likewise */
    Chunk *current;        /* what the last fetch returned */
    SpoolReader *buffered; /* the rest of a stream that was drained */
    Arena arena;           /* holds that */
    size_t capacity;       /* of the next chunk */
    bool relays;
    Text relayed;    /* what the last fetch returned, if it relays */
    bool has_failed; /* while draining */
    Error failure;
};

static void close_stream(SourceCursor *cursor) {
    if (cursor->stream != NULL) {
        cursor->lease->source->ops->close(cursor->stream);
        lease_remove_reader(cursor->lease, &cursor->reader);
    }
    if (cursor->lease != NULL) lease_release(cursor->lease);
    cursor->stream = NULL;
    cursor->lease = NULL;
}

/* Closes the stream at its end and on failure, so that the connection goes back at once. */
static bool end_fetch(SourceCursor *cursor, bool fetched, size_t count, bool at_end, const Error *error) {
    if (!fetched) lease_note_failure(cursor->lease, error);
    if (!fetched || at_end) close_stream(cursor);
    if (fetched) atomic_fetch_add_explicit(&cursor->session->rows_received, count, memory_order_relaxed);
    return fetched;
}

static bool fill_chunk(SourceCursor *cursor, Chunk *chunk, Error *error) {
    arena_reset(&chunk->values);
    RowSink sink = {chunk->columns, cursor->columns.count, chunk->capacity, &chunk->values};
    bool fetched = cancel_check(cursor->session->environment->cancel, error) &&
                   cursor->lease->source->ops->fetch(cursor->stream, &sink, error);
    chunk->row_count = fetched ? sink.row_count : 0;
    return end_fetch(cursor, fetched, sink.row_count, sink.at_end, error);
}

static bool spool_rest(SourceCursor *cursor, Chunk *chunk, Error *error) {
    Spool *spool = spool_create(cursor->columns, &cursor->arena, error);
    TRY(spool);
    spool_charge(spool, cursor->session->environment->budget);
    while (cursor->stream != NULL) {
        TRY(fill_chunk(cursor, chunk, error));
        Batch rows = {chunk->columns, cursor->columns.count, batch_all_rows, chunk->row_count};
        TRY(spool_add_batch(spool, &rows, error));
    }
    cursor->buffered = spool_open(spool, &cursor->arena, error);
    return cursor->buffered != NULL;
}

/* Uses a chunk of its own, as the caller may still be reading the current one. */
static void drain(LeaseReader *reader) {
    SourceCursor *cursor = (SourceCursor *)reader;
    if (cursor->relays) {
        cursor->has_failed = !error_set(&cursor->failure, SQLSTATE_WRONG_STATE, "the query was left half read");
        close_stream(cursor);
        return;
    }
    Chunk *chunk = chunk_make(cursor->columns, BATCH_CAPACITY, &cursor->failure);
    cursor->has_failed = chunk == NULL || !spool_rest(cursor, chunk, &cursor->failure);
    chunk_free(chunk);
    close_stream(cursor);
}

static SourceCursor *cursor_allocate(SourceSession *session, List columns, Error *error) {
    SourceCursor *cursor = memory_alloc(1, sizeof *cursor, error);
    TRY(cursor);
    cursor->reader.drain = drain;
    cursor->session = session;
    cursor->columns = columns;
    cursor->capacity = FIRST_CAPACITY;
    return cursor;
}

/* A cursor whose lease has its connection ready. */
static SourceCursor *cursor_make(SourceScope *scope, Source *source, List columns, Error *error) {
    SourceCursor *cursor = cursor_allocate(scope->session, columns, error);
    TRY(cursor);
    cursor->lease = lease_acquire(scope->session, source, error);
    const void *snapshot_owner = scope_needs_snapshot(scope, source) ? scope : NULL;
    if (cursor->lease != NULL && lease_connection_for(cursor->lease, snapshot_owner, error) != NULL) return cursor;
    source_cursor_close(cursor);
    return NULL;
}

static SourceCursor *cursor_start(SourceCursor *cursor, SourceStream *stream, const Error *error) {
    if (stream == NULL) {
        lease_note_failure(cursor->lease, error);
        source_cursor_close(cursor);
        return NULL;
    }
    cursor->stream = stream;
    lease_add_reader(cursor->lease, &cursor->reader);
    return cursor;
}

SourceCursor *source_cursor_open(SourceScope *scope, const RemoteQuery *query, const Value *parameters, Error *error) {
    SourceCursor *cursor = cursor_make(scope, query->source, query->columns, error);
    TRY(cursor);
    return cursor_start(cursor, query->source->ops->open(cursor->lease->connection, query, parameters, error), error);
}

SourceCursor *source_cursor_open_on(SourceBonus *bonus, const RemoteQuery *query, const Value *parameters,
                                    Error *error) {
    SourceCursor *cursor = cursor_allocate(bonus->session, query->columns, error);
    TRY(cursor);
    cursor->lease = bonus;
    bonus->holds++;
    return cursor_start(cursor, query->source->ops->open(bonus->connection, query, parameters, error), error);
}

SourceCursor *source_cursor_open_alone(SourceSession *session, const RemoteQuery *query, const Value *parameters,
                                       const int16_t *formats, Error *error) {
    SourceCursor *cursor = cursor_make(&(SourceScope){.session = session}, query->source, query->columns, error);
    TRY(cursor);
    if (query->rows >= 0 && query->rows < LOOKUP_CAPACITY) cursor->capacity = LOOKUP_CAPACITY;
    const SourceOps *ops = query->source->ops;
    SourceConnection *connection = cursor->lease->connection;
    cursor->relays = formats != NULL && ops->relay != NULL && ops->relay->suits(connection, query, formats);
    SourceStream *stream = cursor->relays ? ops->relay->open(connection, query, parameters, formats, error)
                                          : ops->open(connection, query, parameters, error);
    return cursor_start(cursor, stream, error);
}

SourceCursor *source_cursor_scan(SourceScope *scope, const Plan *scan, struct EvalContext *context, Error *error) {
    Source *source = scan->scan.table->source;
    if (source->ops->scan == NULL) {
        error_write(error, 0, SQLSTATE_INTERNAL_ERROR, "source \"%s\" can only be read through SQL", source->name);
        return NULL;
    }
    SourceCursor *cursor = cursor_make(scope, source, scan->columns, error);
    TRY(cursor);
    return cursor_start(cursor, source->ops->scan(cursor->lease->connection, scan, context, error), error);
}

static bool fetch_from_stream(SourceCursor *cursor, Error *error) {
    if (cursor->current == NULL || cursor->current->capacity < cursor->capacity) {
        chunk_free(cursor->current);
        TRY(cursor->current = chunk_make(cursor->columns, cursor->capacity, error));
        cursor->capacity = cursor->capacity < FIRST_CAPACITY ? FIRST_CAPACITY : BATCH_CAPACITY;
    }
    return fill_chunk(cursor, cursor->current, error);
}

static bool fetch_relayed(SourceCursor *cursor, Batch *out, Error *error) {
    *out = (Batch){.rows = batch_all_rows};
    cursor->relayed = (Text){0};
    if (cursor->stream == NULL) return true;
    bool fetched = cancel_check(cursor->session->environment->cancel, error) &&
                   cursor->lease->source->ops->relay->fetch(cursor->stream, &cursor->relayed, &out->row_count, error);
    return end_fetch(cursor, fetched, out->row_count, out->row_count == 0, error);
}

Text source_cursor_relayed(const SourceCursor *cursor) { return cursor->relayed; }

bool source_cursor_fetch(SourceCursor *cursor, Batch *out, Error *error) {
    if (cursor->has_failed) {
        *error = cursor->failure;
        return false;
    }
    if (cursor->relays) return fetch_relayed(cursor, out, error);
    if (cursor->buffered != NULL) return spool_read(cursor->buffered, out, error);
    if (cursor->stream != NULL) {
        TRY(fetch_from_stream(cursor, error));
    } else {
        cursor->current->row_count = 0;
    }
    *out = (Batch){cursor->current->columns, cursor->columns.count, batch_all_rows, cursor->current->row_count};
    return true;
}

void source_cursor_close(SourceCursor *cursor) {
    if (cursor == NULL) return;
    close_stream(cursor);
    chunk_free(cursor->current);
    arena_free(&cursor->arena);
    free(cursor);
}
