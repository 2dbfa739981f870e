/* engine/cursor.c: a portal that the connection keeps under a name. Its rows stream, unless it must store them. */
#include "engine/cursor.h"

#include "base/memory.h"
#include "base/stack.h"
#include "exec/row_store.h"

Cursor *cursor_lookup(const Connection *connection, const char *name) {
    Cursor *cursor = connection->cursors;
    while (cursor != NULL && !string_equal(cursor->name, name)) cursor = cursor->next;
    return cursor;
}

Cursor *cursor_find(const Connection *connection, const char *name, Error *error) {
    Cursor *cursor = cursor_lookup(connection, name);
    TRY(cursor != NULL || error_set(error, SQLSTATE_INVALID_CURSOR_NAME, "cursor \"%s\" does not exist", name));
    return cursor;
}

Cursor *cursor_retain(Cursor *cursor) {
    cursor->references++;
    return cursor;
}

void cursor_release(Cursor *cursor) {
    if (--cursor->references > 0) return;
    arena_free(&cursor->arena);
    free(cursor);
}

void cursor_close(Cursor *cursor) {
    if (cursor == NULL || cursor->portal == NULL) return;
    Cursor **link = &cursor->connection->cursors;
    while (*link != NULL && *link != cursor) link = &(*link)->next;
    if (*link != NULL) *link = cursor->next;
    Portal *portal = cursor->portal;
    cursor->portal = NULL;
    portal_close(portal);
    cursor_release(cursor);
}

/* ---- Making ---- */

static bool set_up(Cursor *cursor, const char *name, const int16_t *formats, size_t format_count, Error *error) {
    const Binding *binding = cursor->portal->binding;
    size_t count = binding->outputs.count;
    if (cursor_lookup(cursor->connection, name) != NULL)
        return error_set(error, SQLSTATE_DUPLICATE_CURSOR, "cursor \"%s\" already exists", name);
    if (binding->returns_rows && format_count > 1 && format_count != count)
        return error_set(error, SQLSTATE_PROTOCOL_VIOLATION,
                         "bind message has %zu result formats but query has %zu columns", format_count, count);
    int16_t *own = arena_array(&cursor->arena, count, sizeof *own, error);
    TRY(own && (cursor->name = arena_strdup(&cursor->arena, name, error)));
    for (size_t i = 0; i < count && format_count > 0; i++) {
        own[i] = formats[format_count > 1 ? i : 0];
        if (own[i] != WIRE_FORMAT_TEXT && own[i] != WIRE_FORMAT_BINARY)
            return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "unsupported format code: %d", own[i]);
    }
    cursor->formats = own;
    return true;
}

/* Takes over the portal, also on failure. */
static Cursor *make(Portal *portal, const char *name, const int16_t *formats, size_t format_count, Error *error) {
    Connection *connection = portal->connection;
    Cursor *cursor = memory_alloc(1, sizeof *cursor, error);
    if (cursor == NULL) {
        portal_close(portal);
        return NULL;
    }
    *cursor = (Cursor){.connection = connection, .portal = portal, .references = 1, .next = connection->cursors};
    if (!set_up(cursor, name, formats, format_count, error)) {
        cursor_close(cursor);
        return NULL;
    }
    cursor->made_at = connection->clock.timestamp;
    cursor->serial = ++connection->cursors_made;
    connection->cursors = cursor;
    return cursor;
}

Cursor *cursor_bind(Statement *statement, const char *name, const Value *parameters, const int16_t *formats,
                    size_t format_count, Error *error) {
    if (name[0] == '\0') cursor_close(cursor_lookup(statement->connection, name));
    TRY(statement_refresh(statement, error) && statement_check_result_types(statement, error));
    static const int16_t binary = WIRE_FORMAT_BINARY;
    const Binding *fetched = statement->binding->returns_rows ? statement->binding->inner : NULL;
    if (format_count == 0 && fetched != NULL && fetched->is_binary) {
        formats = &binary;
        format_count = 1;
    }
    Portal *portal = portal_create(statement, parameters, error);
    return portal != NULL ? make(portal, name, formats, format_count, error) : NULL;
}

Cursor *cursor_declare(Portal *portal, const AstDeclare *declare, Error *error) {
    int16_t format = declare->binary ? WIRE_FORMAT_BINARY : WIRE_FORMAT_TEXT;
    Cursor *cursor = make(portal, declare->name, &format, 1, error);
    TRY(cursor);
    cursor->is_scrollable = declare->scroll == AST_ON;
    cursor->is_held = declare->with_hold;

    return cursor;
}

/* ---- Reading ---- */

static bool check_usable(const Cursor *cursor, Error *error) {
    if (cursor->portal == NULL)
        return error_set(error, SQLSTATE_INVALID_CURSOR_NAME, "cursor \"%s\" does not exist", cursor->name);
    if (cursor->has_failed || cursor->is_running)
        return error_set(error, SQLSTATE_WRONG_STATE, "portal \"%s\" cannot be run", cursor->name);
    return stack_check(error) && cancel_check(&cursor->connection->cancel, error);
}

/* Fills `pending`, if it is empty. The portal works under the clock of the request that asks for its rows. */
static bool pull(Cursor *cursor, Error *error) {
    if (cursor->pending.row_count > 0) return true;
    cursor->portal->clock = cursor->connection->clock;
    cursor->is_running = true;
    cursor->has_failed = !portal_fetch(cursor->portal, &cursor->pending, error);
    cursor->is_running = false;
    return !cursor->has_failed;
}

static bool store_pending(Cursor *cursor, Error *error) {
    Batch *pending = &cursor->pending;
    if (pending->row_count == 0) return true;
    if (cursor->store == NULL) {
        TRY(cursor->vectors = portal_make_vectors(cursor->portal, BATCH_CAPACITY, error));
        TRY(cursor->store = row_store_create(cursor->vectors, pending->column_count, 0, &cursor->arena, error));
        row_store_page(cursor->store, cursor->connection->pager);
        cursor->first_stored = cursor->position;
    }
    cursor->has_failed = !row_store_append(cursor->store, pending->columns, selection_of(pending), error);
    pending->row_count = 0;
    return !cursor->has_failed;
}

static uint64_t stored_ahead(const Cursor *cursor) {
    return cursor->store != NULL ? cursor->first_stored + cursor->store->count - cursor->position : 0;
}

static size_t batch_size(uint64_t available, uint64_t most) {
    return (size_t)MIN(available, most > 0 && most < BATCH_CAPACITY ? most : (uint64_t)BATCH_CAPACITY);
}

/* `count` stored rows, starting with row `first` of the result (from 0) and going by `step`. */
static Batch read_stored(const Cursor *cursor, uint64_t first, int step, size_t count) {
    if (count == 0) return (Batch){0};
    RowId ids[BATCH_CAPACITY];
    for (size_t i = 0; i < count; i++) ids[i] = (RowId)((int64_t)(first - cursor->first_stored) + step * (int64_t)i);
    for (size_t i = 0; i < cursor->store->column_count; i++)
        row_store_gather(cursor->store, i, ids, selection_first(count), &cursor->vectors[i]);
    return (Batch){cursor->vectors, cursor->store->column_count, batch_all_rows, count};
}

static Batch take_pending(Cursor *cursor, uint64_t most) {
    Batch taken = cursor->pending;
    taken.row_count = batch_size(taken.row_count, most);
    if (taken.row_count > 0) cursor->pending.rows += taken.row_count;
    cursor->pending.row_count -= taken.row_count;
    return taken;
}

bool cursor_fetch(Cursor *cursor, uint64_t most, Batch *out, Error *error) {
    TRY(check_usable(cursor, error) && portal_check_transaction(cursor->portal, error));
    if (stored_ahead(cursor) == 0) TRY(pull(cursor, error) && (!cursor->is_scrollable || store_pending(cursor, error)));
    *out = cursor->store != NULL ? read_stored(cursor, cursor->position, 1, batch_size(stored_ahead(cursor), most))
                                 : take_pending(cursor, most);
    cursor->position += out->row_count;
    cursor->is_past_end = out->row_count == 0;
    return true;
}

bool cursor_fetch_backward(Cursor *cursor, uint64_t most, Batch *out, Error *error) {
    TRY(check_usable(cursor, error));
    if (!cursor->is_scrollable) {
        error_write(error, 0, SQLSTATE_WRONG_STATE, "cursor can only scan forward");
        return error_hint(error, "Declare it with SCROLL to move backward.");
    }
    uint64_t behind = cursor->is_past_end || cursor->position == 0 ? cursor->position : cursor->position - 1;
    *out = read_stored(cursor, behind - 1, -1, batch_size(behind, most));
    cursor->position = out->row_count > 0 ? behind - out->row_count + 1 : 0;
    cursor->is_past_end = false;
    return true;
}

/* ---- For the transaction ---- */

static bool store_rest(Cursor *cursor, Error *error) {
    if (cursor->is_running || cursor->has_failed || !portal_is_streaming(cursor->portal)) return true;
    do {
        TRY(store_pending(cursor, error) && pull(cursor, error));
    } while (cursor->pending.row_count > 0);
    return true;
}

bool cursors_settle(Connection *connection, Error *error) {
    for (Cursor *cursor = connection->cursors; cursor != NULL; cursor = cursor->next) TRY(store_rest(cursor, error));
    return true;
}

void cursors_close_after(Connection *connection, uint64_t serial) {
    for (Cursor *cursor = connection->cursors, *next = NULL; cursor != NULL && cursor->serial > serial; cursor = next) {
        next = cursor->next;
        if (!cursor->is_running) cursor_close(cursor);
    }
}

bool cursors_commit(Connection *connection, Error *error) {
    for (Cursor *cursor = connection->cursors, *next = NULL; cursor != NULL; cursor = next) {
        next = cursor->next;
        if (!cursor->is_running && (!cursor->is_held || cursor->has_failed)) cursor_close(cursor);
    }
    return cursors_settle(connection, error);
}
