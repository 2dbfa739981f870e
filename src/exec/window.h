/* exec/window.h: the state of a window operator. Private to this folder.
 *
 * The input is stored and sorted, so a row's id is its place in the window's order. Rows that tie on every key form a
 * peer group, and a partition is a run of groups. A store that does not fit in memory is paged. */
#pragma once

#include "exec/aggregate_call.h"
#include "exec/sorted_rows.h"

/* From `start` up to but not including `end`. */
typedef struct Span {
    RowId start, end;
} Span;

static inline size_t span_length(Span span) { return span.end - span.start; }

/* Where one row stands. */
typedef struct Place {
    RowId row;
    RowId group_number; /* within the partition, from 0 */
    Span partition, peers;
    Span frame; /* before any exclusion */
} Place;

enum { MAX_FRAME_PARTS = 3 };

/* One of the frame's two edges. */
typedef struct Edge {
    FrameEdge kind;
    bool is_end;
    const Expr *offset_expr;
    size_t offset_column; /* SIZE_MAX if the offset is the same in every partition */
    Value offset;
    Call shift;   /* RANGE over dates, timestamps and intervals: the operator that applies the offset */
    RowId cursor; /* RANGE: the group at which the edge last stopped */
} Edge;

typedef struct Window {
    Operator *op;
    Projection input; /* the columns that are passed on, then whatever else the keys and functions need */
    SortOrder order;  /* the partition's keys, then the ORDER BY's */
    RowStore *store;
    RowId *group_starts;    /* and then the row count */
    RowId *partition_sizes; /* in groups */
    Edge edges[2];
    Arena *scratch; /* for one frame's work */

    Place place; /* of the latest row */
    Span groups; /* of its partition */
    size_t partition_count, done;

    struct WindowCall *calls;
    size_t call_count;
    bool makes_text; /* an aggregate's results may be of any size */
    Place *places;   /* of the batch being made */
    Arena *results;
    BatchBuffer output;
} Window;

typedef struct WindowCall {
    const Expr *expr;
    size_t *args; /* columns of the store */
    size_t filter_column;
    struct FrameAggregate *aggregate; /* NULL for a true window function */
    int64_t bucket_count;             /* ntile's, in this partition; 0 while it is NULL */
    RowId bucket_origin;              /* the row that gave it */
} WindowCall;

/* window_frame.c */
MUST_CHECK bool window_open_frame(Window *window, Error *error);

/* Sets the frame of window->place, which visits every row in order. */
MUST_CHECK bool window_find_frame(Window *window, Error *error);

/* What is left of a frame after the exclusion, in order. Returns how many spans that is, none of them empty. */
size_t window_frame_parts(const Window *window, const Place *place, Span parts[MAX_FRAME_PARTS]);

/* window_range.c: RANGE with an offset. */
MUST_CHECK bool window_open_range(Window *window, Edge *edge, Error *error);
MUST_CHECK bool window_find_range_edge(Window *window, Edge *edge, RowId *out, Error *error);

/* These two compute a call for a span of window->places: window_functions.c and window_aggregate.c. */
MUST_CHECK bool window_run_function(const Window *window, WindowCall *call, Span span, Vector *out, Error *error);
MUST_CHECK bool window_run_aggregate(WindowCall *call, Span span, Vector *out, Error *error);

MUST_CHECK bool window_open_aggregate(Window *window, WindowCall *call, Error *error);
