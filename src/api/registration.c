/* api/registration.c: sends an application's rows as a relation, and gives that a name. */
#include "api/registration.h"

#include "base/utf8.h"

/* One chunk fills one of the spool's blocks, and so is read back alone. */
enum { CHUNK_BYTES = 1 << 20 };

static void free_data(void *data) { buffer_free(data); }

Registration *registration_start(const char *name, const char *columns, const char *format, Arena *arena,
                                 Error *error) {
    static const Column chunk = {.type = {TYPE_BYTEA, -1}};
    List chunk_columns = {0};
    Registration *made = arena_alloc(arena, sizeof *made, error);
    TRY(made && arena_defer(arena, free_data, &made->data, error) && utf8_validate(text_of(name), error));
    TRY((made->name = arena_strdup(arena, name, error)) && (made->columns = arena_strdup(arena, columns, error)));
    TRY(list_push(arena, &chunk_columns, &chunk, error) && (made->chunks = spool_create(chunk_columns, arena, error)));
    made->format = format;
    made->hasher = relation_hash_start(columns, format, arena, error);
    return made->hasher != NULL ? made : NULL;
}

static bool flush(Registration *registration, Error *error) {
    Value chunk = value_text(buffer_text(&registration->data));
    TRY(buffer_check(&registration->data, error) && relation_hash_add(registration->hasher, chunk.text, error));
    if (chunk.text.length > 0) TRY(spool_add_row(registration->chunks, &chunk, error));
    registration->size += chunk.text.length;
    buffer_clear(&registration->data);
    return true;
}

bool registration_end_row(Registration *registration, Error *error) {
    return registration->data.length < CHUNK_BYTES ? buffer_check(&registration->data, error)
                                                   : flush(registration, error);
}

static bool fail(weir_conn *conn) {
    api_fail(conn, NULL);
    return false;
}

/* Runs a query of one row with up to two parameters, and copies its first value. False has reported the failure. */
static bool ask(weir_conn *conn, const char *sql, const char *first, const char *second, Arena *arena,
                const char **answer) {
    weir_stmt *stmt;
    TRY(weir_prepare(conn, sql, &stmt) == WEIR_OK);
    bool ok = true;
    for (int n = 1; ok && n <= weir_parameter_count(stmt); n++)
        ok = weir_bind_text(stmt, n, n == 1 ? first : second) == WEIR_OK;
    ok = ok && weir_step(stmt) == WEIR_ROW;
    if (ok && answer != NULL) {
        const char *text = weir_column_text(stmt, 0);
        ok = text != NULL && ((*answer = arena_strdup(arena, text, &conn->error)) || fail(conn));
    }
    ok = ok && weir_step(stmt) == WEIR_DONE;
    weir_finalize(stmt);
    return ok;
}

static bool name_relation(weir_conn *conn, const char *name, const char *hash) {
    return ask(conn, "SELECT weir.name_relation($1, $2)", name, hash, NULL, NULL);
}

static bool is_kept(weir_conn *conn, const Registration *registration, const char *hash, Arena *arena, bool *out) {
    const char *answer;
    *out = false;
    if (conn->gateway != NULL) {
        TRY(ask(conn, "SHOW weir.local_relation_threshold", NULL, NULL, arena, &answer));
        if (!settings_set_default(conn->connection, "weir.local_relation_threshold", answer, &conn->error))
            return fail(conn);
        if (registration->size < (uint64_t)conn->connection->settings.relation_threshold) return true;
    }
    TRY(ask(conn, "SELECT weir.relation_cached($1)", hash, NULL, arena, &answer));
    *out = string_equal(answer, "t");
    return true;
}

static bool read_chunk(void *context, Text *chunk, Error *error) {
    Batch batch;
    TRY(spool_read(context, &batch, error));
    *chunk = batch.row_count > 0 ? batch.columns[0].texts[0] : (Text){0};
    return true;
}

static bool upload(weir_conn *conn, Registration *registration, const char *hash, Arena *arena) {
    Buffer text = {0};
    buffer_printf(&text, "COPY weir.relation('%s', ", hash);
    buffer_append_quoted(&text, text_of(registration->columns), '\'');
    buffer_printf(&text, ") FROM STDIN (FORMAT %s)", registration->format);
    const char *sql = buffer_finish_string(&text, arena, &conn->error);
    SpoolReader *reader = sql != NULL ? spool_open(registration->chunks, arena, &conn->error) : NULL;
    if (reader == NULL) return fail(conn);
    CopyChannel applications = conn->connection->copy;
    conn->connection->copy = (CopyChannel){.read = read_chunk, .context = reader};
    int status = weir_exec(conn, sql);
    conn->connection->copy = applications;
    return status == WEIR_OK;
}

int registration_finish(weir_conn *conn, Registration *registration, Arena *arena) {
    char hash[RELATION_HASH_SIZE];
    if (!flush(registration, &conn->error) || !relation_hash_finish(registration->hasher, hash, &conn->error))
        return api_fail(conn, NULL);
    bool kept;
    bool ok = is_kept(conn, registration, hash, arena, &kept) && (kept || upload(conn, registration, hash, arena)) &&
              name_relation(conn, registration->name, hash);
    conn->error.position = 0;
    return ok ? WEIR_OK : WEIR_ERROR;
}

int weir_unregister(weir_conn *conn, const char *name) {
    return name_relation(conn, name, NULL) ? WEIR_OK : WEIR_ERROR;
}
