/* engine/commands/fetch.c: DECLARE, FETCH, MOVE and CLOSE. */
#include "engine/commands/command.h"
#include "engine/cursor.h"

#define ALL_ROWS UINT64_MAX

/* The query has a binding of its own, which the cursor's portal keeps: DECLARE itself has no columns. */
bool declare_bind(Binding *binding, const AstStatement *ast, Error *error) {
    Binder *binder = &binding->binder;
    Binding *query =
        binding_create(binding->connection, (ParameterTypes){binder->parameter_types, binder->parameter_count}, error);
    TRY(query && binding_keep_inner(binding, query, error));
    query->is_binary = ast->declare.binary;
    query->binder.adds_parameters = binder->adds_parameters;
    TRY(binding_bind_query(query, ast->declare.query));
    binder->parameter_types = query->binder.parameter_types;
    binder->parameter_count = query->binder.parameter_count;
    return true;
}

bool declare_run(Portal *portal, const AstStatement *ast, Error *error) {
    if (!ast->declare.with_hold && !transaction_is_block(portal->connection))
        return error_set(error, SQLSTATE_NO_ACTIVE_TRANSACTION,
                         "DECLARE CURSOR can only be used in transaction blocks");
    Portal *rows = portal_branch(portal, portal->binding->inner, error);
    return rows != NULL && cursor_declare(rows, &ast->declare, error) != NULL;
}

bool close_run(Portal *portal, const AstStatement *ast, Error *error) {
    if (ast->name == NULL) {
        portal_set_tag(portal, "CLOSE CURSOR ALL");
        cursors_close_after(portal->connection, 0);
        return true;
    }
    Cursor *cursor = cursor_find(portal->connection, ast->name, error);
    TRY(cursor);
    if (cursor->is_running)
        return error_set(error, SQLSTATE_INVALID_CURSOR_STATE, "cannot drop active portal \"%s\"", ast->name);
    cursor_close(cursor);
    return true;
}

/* ---- Moving ---- */

/* A run of rows in one direction. */
typedef struct Travel {
    Cursor *cursor;
    bool is_backward;
    uint64_t rows_left;
} Travel;

static bool travel_next(Travel *travel, Batch *out, Error *error) {
    *out = (Batch){0};
    if (travel->rows_left == 0) return true;
    TRY((travel->is_backward ? cursor_fetch_backward : cursor_fetch)(travel->cursor, travel->rows_left, out, error));
    travel->rows_left = out->row_count > 0 ? travel->rows_left - out->row_count : 0;
    return true;
}

/* `count`, which may be NULL, gains the number of rows passed. */
static bool travel_skip(Travel travel, uint64_t *count, Error *error) {
    while (travel.rows_left > 0) {
        Batch batch;
        TRY(travel_next(&travel, &batch, error));
        if (count != NULL) *count += batch.row_count;
    }
    return true;
}

static bool is_on_row(const Cursor *cursor) { return cursor->position > 0 && !cursor->is_past_end; }

static uint64_t magnitude(int64_t count) { return count < 0 ? -(uint64_t)count : (uint64_t)count; }

static bool approach_absolute(Cursor *cursor, int64_t row, Travel *out, Error *error) {
    uint64_t place = cursor->position + cursor->is_past_end, wanted = magnitude(row);
    *out = (Travel){cursor, row < 0, row != 0};
    if (row < 0)
        return travel_skip((Travel){cursor, false, ALL_ROWS}, NULL, error) &&
               travel_skip((Travel){cursor, true, wanted - 1}, NULL, error);
    if (wanted > cursor->position)
        return travel_skip((Travel){cursor, false, wanted - 1 - cursor->position}, NULL, error);
    return travel_skip((Travel){cursor, true, place + (row != 0) - wanted}, NULL, error);
}

/* Moves to just short of the rows that the statement names, and says how to go over them. */
static bool approach(Cursor *cursor, const AstFetch *fetch, Travel *out, Error *error) {
    if (fetch->direction == AST_ABSOLUTE) return approach_absolute(cursor, fetch->count, out, error);
    if (fetch->count == 0) {
        *out = (Travel){cursor, false, is_on_row(cursor)};
        return travel_skip((Travel){cursor, true, out->rows_left}, NULL, error);
    }
    *out = (Travel){cursor, (fetch->direction == AST_BACKWARD) != (fetch->count < 0), magnitude(fetch->count)};
    if (fetch->direction != AST_RELATIVE) return true;
    Travel skipped = {cursor, out->is_backward, out->rows_left - 1};
    out->rows_left = 1;
    return travel_skip(skipped, NULL, error);
}

bool move_run(Portal *portal, const AstStatement *ast, Error *error) {
    Cursor *cursor = cursor_find(portal->connection, ast->fetch.name, error);
    TRY(cursor);
    Travel travel;
    uint64_t count = 0;
    if (ast->fetch.count == 0 && ast->fetch.direction != AST_ABSOLUTE)
        count = is_on_row(cursor);
    else
        TRY(approach(cursor, &ast->fetch, &travel, error) && travel_skip(travel, &count, error));
    portal_count_in_tag(portal, count);
    return true;
}

/* ---- FETCH ---- */

/* A cursor that is missing is an error only when the statement runs. */
bool fetch_bind(Binding *binding, const AstStatement *ast, Error *error) {
    binding->is_single_use = true;
    const Cursor *cursor = cursor_lookup(binding->connection, ast->fetch.name);
    if (cursor == NULL) return true;
    TRY(binding_keep_inner(binding, binding_retain(cursor->portal->binding), error));
    binding->returns_rows = true;
    binding->outputs = binding->inner->outputs;
    return true;
}

/* Its rows are copies, as the cursor may move or close while FETCH's own portal is suspended. */
typedef struct Fetch {
    Travel travel;
    Arena bytes;
} Fetch;

static void release_fetch(void *state) {
    Fetch *fetch = state;
    cursor_release(fetch->travel.cursor);
    arena_free(&fetch->bytes);
}

static bool produce_fetched(Portal *portal, Batch *out, Error *error) {
    Fetch *fetch = portal->state;
    Batch rows;
    TRY(travel_next(&fetch->travel, &rows, error));
    arena_reset(&fetch->bytes);
    *out = (Batch){portal->vectors, portal->binding->outputs.count, batch_all_rows, rows.row_count};
    for (size_t column = 0; column < out->column_count; column++) {
        for (size_t i = 0; i < rows.row_count; i++) {
            Value value = vector_get(&rows.columns[column], rows.rows[i]);
            TRY(value_keep(out->columns[column].type, &fetch->bytes, &value, error));
            vector_set(&out->columns[column], i, &value);
        }
    }
    return true;
}

bool fetch_run(Portal *portal, const AstStatement *ast, Error *error) {
    Cursor *cursor = cursor_find(portal->connection, ast->fetch.name, error);
    TRY(cursor);
    if (cursor->portal->binding != portal->binding->inner)
        return error_set(error, SQLSTATE_INVALID_CURSOR_STATE, "cursor \"%s\" was declared after this FETCH was bound",
                         cursor->name);

    Fetch *fetch = portal->state = arena_alloc(&portal->arena, sizeof *fetch, error);
    TRY(fetch && approach(cursor, &ast->fetch, &fetch->travel, error));
    cursor_retain(cursor);
    TRY(arena_defer(&portal->arena, release_fetch, fetch, error));
    portal->produce = produce_fetched;
    portal->vectors =
        portal_make_vectors(portal, (size_t)MIN(fetch->travel.rows_left, (uint64_t)BATCH_CAPACITY), error);
    return portal->vectors != NULL;
}
