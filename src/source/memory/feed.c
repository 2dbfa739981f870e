#include "source/memory/feed.h"

#include "base/memory.h"
#include "source/driver.h"

typedef struct FeedStream {
    SourceStream base;
    List columns;
    Arena arena;
    SpoolReader *reader;
    Batch batch;
    size_t next_row;
} FeedStream;

static void feed_close(SourceStream *base) {
    arena_free(&((FeedStream *)base)->arena);
    free(base);
}

static SourceStream *feed_scan(SourceConnection *connection, const Plan *scan, struct EvalContext *context,
                               Error *error) {
    const RowFeed *feed = connection->source->context;
    FeedStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    *stream = (FeedStream){{connection}, scan->columns};
    stream->reader = spool_open(feed->rows, &stream->arena, error);
    if (stream->reader != NULL) return &stream->base;
    feed_close(&stream->base);
    return NULL;
}

static bool feed_fetch(SourceStream *base, RowSink *sink, Error *error) {
    FeedStream *stream = (FeedStream *)base;
    if (stream->next_row == stream->batch.row_count) {
        TRY(spool_read(stream->reader, &stream->batch, error));
        stream->next_row = 0;
        sink->at_end = stream->batch.row_count == 0;
    }
    for (; stream->next_row < stream->batch.row_count && row_sink_has_room(sink); stream->next_row++) {
        LIST_EACH (const Column, column, stream->columns) {
            Value value = vector_get(&stream->batch.columns[column->position], stream->next_row);
            TRY(value_keep(column->type.id, sink->arena, &value, error));
            vector_set(&sink->columns[column_at], sink->row_count, &value);
        }
        sink->row_count++;
    }
    return true;
}

static const SourceOps feed_ops = {
    .kind = "feed", .interleaves = true, .scan = feed_scan, .fetch = feed_fetch, .close = feed_close};

RowFeed *row_feed_create(List columns, Arena *arena, Error *error) {
    RowFeed *feed = arena_alloc(arena, sizeof *feed, error);
    TRY(feed);
    feed->columns = columns;
    feed->table = (Table){.schema = "weir", .name = "changed", .kind = 'r', .column_count = columns.count, .rows = -1};
    TRY(feed->table.columns = arena_array(arena, columns.count, sizeof(TableColumn), error));
    LIST_EACH (const Column, column, columns)
        feed->table.columns[column_at] = (TableColumn){column->name, column->type, ""};
    Source *source = feed->table.source = source_create_builtin(feed->table.schema, &feed_ops, feed, error);
    bool is_pinned = source != NULL && source_pin(source, arena, error);
    source_release(source);
    return is_pinned ? feed : NULL;
}

bool source_is_feed(const Source *source) { return source->ops == &feed_ops; }
