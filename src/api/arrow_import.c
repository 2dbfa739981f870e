/* api/arrow_import.c: registers an Arrow stream as a relation, by writing its rows as binary COPY data. */
#include "api/arrow_field.h"
#include "api/registration.h"
#include "engine/copy_options.h"
#include "types/container/cell.h"

typedef struct Import {
    weir_conn *conn;
    struct ArrowArrayStream *stream;
    struct ArrowSchema schema;
    ArrowField *fields;
    Arena arena, scratch;
    Registration *registration;
} Import;

static bool fail_stream(Import *import, int code, Error *error) {
    const char *reason = import->stream->get_last_error != NULL ? import->stream->get_last_error(import->stream) : NULL;
    if (reason == NULL) return error_set(error, SQLSTATE_IO_ERROR, "the Arrow stream failed with code %d", code);
    return error_set(error, SQLSTATE_IO_ERROR, "the Arrow stream failed: %s", reason);
}

/* Gives the column list. */
static const char *read_schema(Import *import, Error *error) {
    const struct ArrowSchema *schema = &import->schema;
    int code = import->stream->get_schema(import->stream, &import->schema);
    if (code != 0) import->schema.release = NULL;
    TRY(code == 0 || fail_stream(import, code, error));
    if (schema->format == NULL || !string_equal(schema->format, "+s") || schema->n_children < 1)
        TRY(error_set(error, SQLSTATE_NOT_SUPPORTED, "the Arrow stream is not one of records with columns"));
    TRY(import->fields = arena_array(&import->arena, (size_t)schema->n_children, sizeof(ArrowField), error));
    for (int64_t i = 0; i < schema->n_children; i++)
        TRY(arrow_read_field(schema->children[i], &import->arena, &import->fields[i], error));
    Buffer list = {0};
    for (const ArrowField *field = import->fields; field < import->fields + schema->n_children; field++) {
        if (list.length > 0) buffer_append_string(&list, ", ");
        buffer_append_quoted(&list, text_of(field->name), '"');
        buffer_append_char(&list, ' ');
        type_format(field->type, &list);
    }
    return buffer_finish_string(&list, &import->arena, error);
}

static bool write_rows(Import *import, const struct ArrowArray *records, Error *error) {
    if (records->n_children != import->schema.n_children || records->null_count > 0)
        return error_set(error, SQLSTATE_DATA_EXCEPTION, "an Arrow array does not have the stream's columns");
    ArrowReading reading = {&import->conn->connection->environment, &import->scratch, error};
    for (int64_t row = 0; row < records->length; row++) {
        if (row % BATCH_CAPACITY == 0) TRY(cancel_check(&import->conn->connection->cancel, error));
        arena_reset(&import->scratch);
        buffer_append_big_endian(&import->registration->data, (uint64_t)records->n_children, 2);
        for (int64_t i = 0; i < records->n_children; i++) {
            Value value;
            TRY(arrow_read_value(&reading, &import->fields[i], records->children[i], records->offset + row, &value));
            TRY(cell_send(reading.environment, import->fields[i].type.id, &value, &import->registration->data, error));
        }
        TRY(registration_end_row(import->registration, error));
    }
    return true;
}

static bool read_stream(Import *import, const char *name, Error *error) {
    const char *columns = read_schema(import, error);
    TRY(columns && (import->registration = registration_start(name, columns, "binary", &import->arena, error)));
    Buffer *data = &import->registration->data;
    buffer_append(data, COPY_SIGNATURE, sizeof COPY_SIGNATURE);
    buffer_append_big_endian(data, 0, 8);
    for (;;) {
        struct ArrowArray records = {0};
        int code = import->stream->get_next(import->stream, &records);
        if (code != 0) return fail_stream(import, code, error);
        if (records.release == NULL) break;
        bool written = write_rows(import, &records, error);
        records.release(&records);
        TRY(written);
    }
    buffer_append_big_endian(data, UINT16_MAX, 2);
    return true;
}

static int register_stream(Import *import, const char *name) {
    weir_conn *conn = import->conn;
    if (!api_start(conn)) return WEIR_ERROR;
    if (name == NULL || import->stream == NULL || import->stream->release == NULL)
        return api_misuse(conn, SQLSTATE_NULL_NOT_ALLOWED, "the name or the stream is NULL or released");
    if (!read_stream(import, name, &conn->error)) return api_fail(conn, NULL);
    return registration_finish(conn, import->registration, &import->arena);
}

int weir_register_arrow(weir_conn *conn, const char *name, struct ArrowArrayStream *in) {
    Import import = {conn, in};
    int status = register_stream(&import, name);
    if (import.schema.release != NULL) import.schema.release(&import.schema);
    if (in != NULL && in->release != NULL) in->release(in);
    arena_free(&import.scratch);
    arena_free(&import.arena);
    return status;
}
