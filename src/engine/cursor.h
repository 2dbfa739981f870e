/* engine/cursor.h: a portal that the connection keeps under a name: SQL's cursors and the protocol's portals alike.
 *
 * The end of the transaction closes it, unless it is WITH HOLD, so a door finds it by name for each message. */
#pragma once

#include "engine/portal.h"

typedef enum WireFormat { WIRE_FORMAT_TEXT, WIRE_FORMAT_BINARY } WireFormat;

typedef struct Cursor {
    Connection *connection;
    Arena arena;
    const char *name;
    Portal *portal;         /* has the columns, in its binding, and the tag; NULL once the cursor is closed */
    const int16_t *formats; /* a WireFormat for each column */
    bool is_scrollable, is_held;

    int64_t made_at; /* a timestamptz */
    uint64_t serial; /* counts the connection's cursors, in order of their making */
    bool is_running; /* a fetch is in progress, so the statement that it runs may not close it */
    bool has_failed;
    size_t references;
    struct Cursor *next;

    uint64_t position; /* the current row, from 1; 0 before the first, and the last row's after it */
    bool is_past_end;
    Batch pending;          /* the portal's rows that are neither handed out nor stored */
    struct RowStore *store; /* rows from number `first_stored` on: all that a scrolling cursor has passed */
    uint64_t first_stored;  /* counted from 0 */
    Vector *vectors;        /* for handing out stored rows */
} Cursor;

/* The protocol's Bind. It copies its arguments and runs nothing. The name "" replaces the cursor of that name, and any
 * other that is in use is 42P03. There may be no format (text, or that of the cursor that a FETCH reads), one for all
 * columns, or one for each (else 08P01). Fails with 0A000 if the statement's result types are no longer those that it
 * was prepared with. */
MUST_CHECK Cursor *cursor_bind(Statement *statement, const char *name, const Value *parameters, const int16_t *formats,
                               size_t format_count, Error *error);

/* DECLARE. It takes over the portal, also on failure. */
MUST_CHECK Cursor *cursor_declare(Portal *portal, const AstDeclare *declare, Error *error);

/* NULL if there is none; cursor_find then fails with 34000. */
Cursor *cursor_lookup(const Connection *connection, const char *name);
MUST_CHECK Cursor *cursor_find(const Connection *connection, const char *name, Error *error);

/* The next rows, at most `most` of them (0 for any number). They last until the cursor next moves. A batch without
 * rows is the end, however often it is asked for. The first call runs a command. */
MUST_CHECK bool cursor_fetch(Cursor *cursor, uint64_t most, Batch *out, Error *error);

/* The same towards the start, nearest first. Fails with 55000 unless the cursor is scrollable. */
MUST_CHECK bool cursor_fetch_backward(Cursor *cursor, uint64_t most, Batch *out, Error *error);

/* Accepts NULL. */
void cursor_close(Cursor *cursor);

/* A retained cursor can still be closed, but its memory lasts until it is released. */
Cursor *cursor_retain(Cursor *cursor);
void cursor_release(Cursor *cursor);

/* ---- For the transaction ---- */

/* Closes those made after the one with this serial, but not one that is running. */
void cursors_close_after(Connection *connection, uint64_t serial);

/* Closes those that are not held, and has the others read the rest of their rows. */
MUST_CHECK bool cursors_commit(Connection *connection, Error *error);

/* Has every query's cursor read the rest of its rows, so that it will not see a coming write. */
MUST_CHECK bool cursors_settle(Connection *connection, Error *error);
