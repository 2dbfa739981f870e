/* wire/rows.c: a result's columns and rows as messages. The common types are written here without a call. */
#include "wire/rows.h"

#include "engine/settings.h"
#include "plan/plan.h"
#include "types/numeric.h"

typedef enum CellForm {
    CELL_BYTES,      /* stored as it is sent */
    CELL_DECIMAL,    /* an integer as text */
    CELL_BIG_ENDIAN, /* the low bytes of an 8-byte cell */
    CELL_NUMERIC,    /* a numeric as text */
    CELL_CONVERTED,  /* by the type's own operation */
} CellForm;

typedef struct ColumnWriter {
    CellForm form;
    TypeId type;
    size_t width; /* of CELL_BIG_ENDIAN */
    bool (*convert)(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);
} ColumnWriter;

enum { LENGTH_SIZE = 4, LONGEST_DECIMAL = 20 };

void rows_describe(Buffer *out, List outputs, FormatCodes formats) {
    size_t start = message_begin(out, SERVER_ROW_DESCRIPTION);
    message_put_int16(out, (int64_t)outputs.count);
    LIST_EACH (const Output, output, outputs) {
        const TypeInfo *type = type_info(output->type.id);
        message_put_string(out, output->name);
        message_put_int32(out, output->table_oid);
        message_put_int16(out, output->table_oid != 0 ? output->table_position : 0);
        message_put_int32(out, type->oid);
        message_put_int16(out, type->length);
        message_put_int32(out, output->type.modifier);
        message_put_int16(out, format_code_at(formats, output_at));
    }
    message_end(out, start);
}

void rows_report_not_null(Buffer *out, List outputs) {
    Error notice = {.sqlstate = NOT_NULL_NOTICE};
    for (size_t i = 0; i < MIN(outputs.count, sizeof notice.message - 1); i++)
        notice.message[i] = ((const Output *)outputs.items[i])->not_null ? '1' : '0';
    if (strchr(notice.message, '1') != NULL) message_write_report(out, SERVER_NOTICE, "INFO", &notice);
}

static CellForm cell_form(TypeId type, bool is_binary) {
    if (type_is_string(type) || type == TYPE_JSON) return CELL_BYTES;
    if (type_is_integer(type)) return is_binary ? CELL_BIG_ENDIAN : CELL_DECIMAL;
    if (!is_binary) return type == TYPE_NUMERIC ? CELL_NUMERIC : CELL_CONVERTED;
    switch (type) {
    case TYPE_BYTEA:
    case TYPE_UUID: return CELL_BYTES;
    case TYPE_BOOL:
    case TYPE_FLOAT8:
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ: return CELL_BIG_ENDIAN;
    default: return CELL_CONVERTED;
    }
}

bool rows_start(RowWriter *writer, Environment *environment, List outputs, FormatCodes formats, Arena *arena,
                Error *error) {
    *writer = (RowWriter){.environment = environment, .column_count = outputs.count};
    TRY(writer->columns = arena_array(arena, outputs.count, sizeof *writer->columns, error));
    LIST_EACH (const Output, output, outputs) {
        TypeId type = output->type.id;
        bool is_binary = format_code_at(formats, output_at) == WIRE_FORMAT_BINARY;
        writer->columns[output_at] = (ColumnWriter){.form = cell_form(type, is_binary),
                                                    .type = type,
                                                    .width = (size_t)type_info(type)->length,
                                                    .convert = is_binary ? value_send : value_format};
    }
    return true;
}

static inline void put_bytes(Buffer *out, Text bytes) {
    char *room = buffer_reserve(out, LENGTH_SIZE + bytes.length);
    if (room == NULL) return;
    message_store_int32(room, (uint32_t)bytes.length);
    bytes_copy(room + LENGTH_SIZE, bytes.data, bytes.length);
    out->length += LENGTH_SIZE + bytes.length;
}

static inline void put_decimal(Buffer *out, int64_t value) {
    char *room = buffer_reserve(out, LENGTH_SIZE + LONGEST_DECIMAL);
    if (room == NULL) return;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t length = 1 + (value < 0);
    for (uint64_t bound = 10; bound <= magnitude; bound *= 10) length++; /* the magnitude is below 10^19 */
    message_store_int32(room, (uint32_t)length);
    room[LENGTH_SIZE] = '-';
    char *digit = room + LENGTH_SIZE + length;
    do {
        *--digit = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude > 0);
    out->length += LENGTH_SIZE + length;
}

static inline void put_big_endian(Buffer *out, const Vector *vector, size_t row, size_t width) {
    uint64_t bits = 0;
    char *room = buffer_reserve(out, LENGTH_SIZE + sizeof bits);
    if (room == NULL) return;
    memcpy(&bits, (const char *)vector->data + row * sizeof bits, sizeof bits);
    bits = htobe64(bits << (8 * (sizeof bits - width)));
    message_store_int32(room, (uint32_t)width);
    memcpy(room + LENGTH_SIZE, &bits, sizeof bits);
    out->length += LENGTH_SIZE + width;
}

static inline void put_numeric(Buffer *out, const Numeric *value) {
    message_put_int32(out, 0);
    size_t start = out->length;
    numeric_format(value, out);
    if (out->failure == NULL) message_store_int32(out->data + start - LENGTH_SIZE, (uint32_t)(out->length - start));
}

static inline bool put_converted(Buffer *out, Environment *environment, const ColumnWriter *column, const Value *value,
                                 Error *error) {
    message_put_int32(out, 0);
    size_t start = out->length;
    TRY(column->convert(environment, column->type, value, out, error));
    message_store_int32(out->data + start - LENGTH_SIZE, (uint32_t)(out->length - start));
    return true;
}

static inline bool put_row(const RowWriter *writer, const Vector *vectors, size_t row, Buffer *out, Error *error) {
    size_t start = message_begin(out, SERVER_DATA_ROW);
    message_put_int16(out, (int64_t)writer->column_count);
    for (size_t i = 0; i < writer->column_count; i++) {
        const ColumnWriter *column = &writer->columns[i];
        const Vector *vector = &vectors[i];
        if (vector->nulls[row]) {
            message_put_int32(out, -1);
            continue;
        }
        switch (column->form) {
        case CELL_BYTES: put_bytes(out, vector->texts[row]); break;
        case CELL_DECIMAL: put_decimal(out, vector->ints[row]); break;
        case CELL_BIG_ENDIAN: put_big_endian(out, vector, row, column->width); break;
        case CELL_NUMERIC: put_numeric(out, &vector->numerics[row]); break;
        case CELL_CONVERTED: {
            Value value = vector_get(vector, row);
            TRY(put_converted(out, writer->environment, column, &value, error));
            break;
        }
        }
    }
    message_end(out, start);
    return out->failure == NULL || buffer_check(out, error);
}

bool rows_write(const RowWriter *writer, const Batch *batch, Transport *transport, Error *error) {
    Buffer *out = &transport->output;
    TRY(buffer_check(out, error));
    for (size_t i = 0; i < batch->row_count; i++) {
        size_t whole = out->length;
        if (UNLIKELY(!put_row(writer, batch->columns, batch->rows[i], out, error))) {
            out->length = whole;
            out->failure = NULL;
            return false;
        }
        TRY(transport_flush_if_full(transport, writer->environment->cancel, error));
    }
    return true;
}

bool rows_relay(const RowWriter *writer, Text messages, Transport *transport, Error *error) {
    Buffer *out = &transport->output;
    TRY(buffer_check(out, error));
    buffer_append_text(out, messages);
    bool is_written = buffer_check(out, error);
    out->failure = NULL;
    return is_written && transport_flush_if_full(transport, writer->environment->cancel, error);
}
