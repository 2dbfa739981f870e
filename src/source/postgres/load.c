#include "source/postgres/load.h"

#include <endian.h>
#include <stdlib.h>

#include "source/libpq/link.h"

enum { MESSAGE_BYTES = 64 << 10 };

/* COPY would skip rules and row security, and would overrule GENERATED ALWAYS AS IDENTITY. */
static bool load_accepts(const Table *table, const size_t *positions, size_t count) {
    if ((table->kind != 'r' && table->kind != 'p') || count == 0 || traits_have(table->traits, "rewritten"))
        return false;
    for (size_t i = 0; i < count; i++) {
        List traits = table->columns[positions[i]].traits;
        if (traits_have(traits, "type=foreign") || traits_have(traits, "identity=always")) return false;
    }
    return true;
}

static bool send_data(Link *link, Text data, Error *error) {
    return link_sent(link, PQputCopyData(link->pg, data.data, (int)data.length) == 1, error);
}

static bool load_begin(SourceConnection *connection, const char *target, Error *error) {
    static const char header[] = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0"; /* with its NUL: no flags and no extension */
    Link *link = (Link *)connection;
    TRY(link_unguard(link, error));
    Buffer buffer = {0};
    buffer_printf(&buffer, "COPY %s FROM STDIN (FORMAT binary)", target);
    const char *sql = buffer_string(&buffer, error);
    PGresult *result = NULL;
    bool begun = sql != NULL && link_sent(link, PQsendQuery(link_pg(link), sql), error) &&
                 link_next_result(link, &result, error);
    PQclear(result);
    buffer_free(&buffer);
    TRY(begun);
    return link->in_load ? send_data(link, (Text){header, sizeof header}, error) : link_garbled(link, error);
}

static bool encode_field(Environment *defaults, const Vector *vector, size_t row, Buffer *out, Error *error) {
    Value value = vector_get(vector, row);
    size_t start = out->length;
    buffer_append(out, "\377\377\377\377", 4); /* NULL, or room for the length */
    if (value.is_null) return true;
    TRY(value_send(defaults, vector->type, &value, out, error) && buffer_check(out, error));
    memcpy(out->data + start, &(uint32_t){htobe32((uint32_t)(out->length - start - 4))}, 4);
    return true;
}

static bool send_rows(Link *link, const Batch *rows, Environment *defaults, Buffer *data, Error *error) {
    for (size_t i = 0; i < rows->row_count; i++) {
        buffer_append_big_endian(data, rows->column_count, 2);
        for (size_t column = 0; column < rows->column_count; column++) {
            TRY(encode_field(defaults, &rows->columns[column], rows->rows[i], data, error));
        }
        if (data->length < MESSAGE_BYTES && i + 1 < rows->row_count) continue;
        TRY(buffer_check(data, error) && send_data(link, buffer_text(data), error));
        buffer_clear(data);
    }
    return true;
}

static bool load_send(SourceConnection *connection, const Batch *rows, Error *error) {
    Environment defaults = {0};
    Buffer data = {0};
    bool sent = send_rows((Link *)connection, rows, &defaults, &data, error);
    buffer_free(&data);
    environment_free(&defaults);
    return sent;
}

static bool load_end(SourceConnection *connection, uint64_t *count, Error *error) {
    Link *link = (Link *)connection;
    TRY(send_data(link, (Text){"\377\377", 2}, error));
    link->in_load = false;
    TRY(link_sent(link, PQputCopyEnd(link->pg, NULL) == 1, error));
    for (PGresult *result; link->is_busy; PQclear(result)) {
        TRY(link_next_result(link, &result, error));
        if (result != NULL) *count += strtoull(PQcmdTuples(result), NULL, 10);
    }
    return true;
}

static void load_abandon(SourceConnection *connection) { link_abandon((Link *)connection); }

const LoadOps postgres_loader = {load_accepts, load_begin, load_send, load_end, load_abandon};
