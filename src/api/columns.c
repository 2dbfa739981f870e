/* api/columns.c: the calls of weir.h that describe a result's columns and read the current row. */
#include "api/handles.h"

#include "types/datetime/timestamp.h"

int weir_returns_rows(weir_stmt *stmt) { return api_is_open(stmt) && stmt->returns_rows; }

int weir_column_count(weir_stmt *stmt) { return api_is_open(stmt) ? (int)stmt->outputs.count : 0; }

/* NULL for a misuse, which it reports. */
static inline const Output *output_at(weir_stmt *stmt, int i) {
    if (!api_is_open(stmt)) return NULL;
    if (i >= 0 && (size_t)i < stmt->outputs.count) return api_output(stmt, (size_t)i);
    api_misuse(stmt->owner, SQLSTATE_UNDEFINED_COLUMN, "the result has no column %d", i);
    return NULL;
}

const char *weir_column_name(weir_stmt *stmt, int i) {
    const Output *output = output_at(stmt, i);
    return output != NULL ? output->name : NULL;
}

const char *weir_column_type(weir_stmt *stmt, int i) {
    const Output *output = output_at(stmt, i);
    return output != NULL ? type_name(output->type.id) : NULL;
}

uint32_t weir_column_oid(weir_stmt *stmt, int i) {
    const Output *output = output_at(stmt, i);
    return output != NULL ? type_info(output->type.id)->oid : 0;
}

int32_t weir_column_modifier(weir_stmt *stmt, int i) {
    const Output *output = output_at(stmt, i);
    return output != NULL ? output->type.modifier : -1;
}

int weir_column_not_null(weir_stmt *stmt, int i) {
    const Output *output = output_at(stmt, i);
    return output != NULL && output->not_null;
}

uint32_t weir_column_table(weir_stmt *stmt, int i) {
    const Output *output = output_at(stmt, i);
    return output != NULL ? output->table_oid : 0;
}

int weir_column_position(weir_stmt *stmt, int i) {
    const Output *output = output_at(stmt, i);
    return output != NULL && output->table_oid != 0 ? output->table_position : 0;
}

/* ---- Values ---- */

static bool parse_held(weir_stmt *stmt, TypeId type, Text text, Value *out, Error *error) {
    arena_reset(&stmt->scratch);
    return value_parse(&stmt->owner->connection->environment, type_of(type), text, &stmt->scratch, out, error);
}

/* It writes `out` in place: to build a Value and then copy it stalls the processor, for a fifth of a scan's time. */
static inline bool typed_value(weir_stmt *stmt, size_t column, Value *out, Error *error) {
    const Vector *vector = &stmt->batch.columns[column];
    size_t row = stmt->batch.rows[stmt->batch_position];
    TypeId type = api_output(stmt, column)->type.id;
    out->is_null = vector->nulls[row];
    if (out->is_null) return true;
    if (stmt->remote != NULL && !type_is_string(type)) return parse_held(stmt, type, vector->texts[row], out, error);
    if (vector->storage <= STORAGE_FLOAT)
        memcpy(&out->integer, &vector->ints[row], sizeof out->integer);
    else
        memcpy(&out->text, &vector->texts[row], sizeof out->text);
    return true;
}

bool api_typed_value(weir_stmt *stmt, size_t column, Value *out, Error *error) {
    return typed_value(stmt, column, out, error);
}

typedef enum Reading { READ_VALUE, READ_NULL, READ_FAILED } Reading;

static Reading failed(weir_stmt *stmt) {
    api_fail(stmt->owner, NULL);
    return READ_FAILED;
}

static inline Reading peek(weir_stmt *stmt, int i) {
    if (output_at(stmt, i) == NULL) return READ_FAILED;
    if (UNLIKELY(stmt->state != STEP_ON_ROW)) {
        error_write(&stmt->owner->error, 0, SQLSTATE_INVALID_CURSOR_STATE, "the statement is not on a row");
        return failed(stmt);
    }
    return stmt->batch.columns[i].nulls[stmt->batch.rows[stmt->batch_position]] ? READ_NULL : READ_VALUE;
}

static inline Reading read_value(weir_stmt *stmt, int i, Value *out, TypeId *type) {
    Reading reading = peek(stmt, i);
    if (reading != READ_VALUE) return reading;
    *type = api_output(stmt, (size_t)i)->type.id;
    return typed_value(stmt, (size_t)i, out, &stmt->owner->error) ? READ_VALUE : failed(stmt);
}

static Reading convert(weir_stmt *stmt, TypeId from, TypeId to, Value *value) {
    if (from == to) return READ_VALUE;
    Connection *connection = stmt->owner->connection;
    Error *error = &stmt->owner->error;
    const Function *cast = registry_find_cast(connection->engine->functions, from, to, CAST_EXPLICIT);
    if (cast == NULL) {
        error_write(error, 0, SQLSTATE_CANNOT_COERCE, "cannot cast type %s to %s", type_name(from), type_name(to));
        return failed(stmt);
    }
    /* Nothing that is read from the result points into the arena. */
    Arena arena = {0};
    Call call = {.function = cast,
                 .arg_count = 1,
                 .result_type = type_of(to),
                 .environment = &connection->environment,
                 .arena = &arena};
    Value given = *value;
    bool ok = function_run_once(&call, &from, &given, value, error);
    arena_free(&arena);
    if (!ok) return failed(stmt);
    return value->is_null ? READ_NULL : READ_VALUE;
}

int weir_column_is_null(weir_stmt *stmt, int i) { return peek(stmt, i) != READ_VALUE; }

typedef struct Cell {
    weir_stmt *stmt;
    size_t column;
} Cell;

static bool format_cell(void *context, Error *error) {
    const Cell *cell = context;
    Buffer *text = &cell->stmt->texts[2 * cell->column];
    buffer_clear(text);
    TypeId type;
    Value value = api_held_value(cell->stmt, cell->column, &type);
    return value_format(&cell->stmt->owner->connection->environment, type, &value, text, error) &&
           buffer_string(text, error);
}

/* Few values are nested deeply enough to repay a change of stack. */
const char *weir_column_text(weir_stmt *stmt, int i) {
    TRY(peek(stmt, i) == READ_VALUE);
    Error *error = &stmt->owner->error;
    Cell cell = {stmt, (size_t)i};
    if (format_cell(&cell, error) ||
        (error_is(error, SQLSTATE_TOO_COMPLEX) && spare_stack_run(&stmt->owner->stack, format_cell, &cell, error)))
        return stmt->texts[2 * (size_t)i].data;
    failed(stmt);
    return NULL;
}

static bool read_bytes(weir_stmt *stmt, int i, Text *out) {
    TRY(peek(stmt, i) == READ_VALUE);
    TypeId type = api_output(stmt, (size_t)i)->type.id;
    bool is_held = stmt->remote != NULL ? type != TYPE_BYTEA : type == TYPE_BYTEA || type_is_string(type);
    if (is_held) {
        *out = api_held_value(stmt, (size_t)i, &type).text;
        return true;
    }
    if (type != TYPE_BYTEA) {
        out->data = weir_column_text(stmt, i);
        out->length = stmt->texts[2 * (size_t)i].length;
        return out->data != NULL;
    }
    Value value;
    TRY(read_value(stmt, i, &value, &type) == READ_VALUE);
    Buffer *bytes = &stmt->texts[2 * (size_t)i + 1];
    buffer_clear(bytes);
    buffer_append_text(bytes, value.text);
    *out = buffer_text(bytes);
    if (buffer_check(bytes, &stmt->owner->error)) return true;
    failed(stmt);
    return false;
}

const void *weir_column_bytes(weir_stmt *stmt, int i, size_t *size) {
    Text bytes;
    bool has_bytes = read_bytes(stmt, i, &bytes);
    if (size != NULL) *size = has_bytes ? bytes.length : 0;
    if (!has_bytes) return NULL;
    return bytes.length > 0 ? bytes.data : "";
}

int64_t weir_column_int64(weir_stmt *stmt, int i) {
    Value value;
    TypeId type;
    if (read_value(stmt, i, &value, &type) != READ_VALUE) return 0;
    if (type_is_integer(type) || type == TYPE_BOOL) return value.integer;
    return convert(stmt, type, TYPE_INT8, &value) == READ_VALUE ? value.integer : 0;
}

double weir_column_double(weir_stmt *stmt, int i) {
    Value value;
    TypeId type;
    if (read_value(stmt, i, &value, &type) != READ_VALUE) return 0;
    if (type == TYPE_FLOAT8 || type == TYPE_FLOAT4) return value.real;
    if (type_is_integer(type)) return (double)value.integer;
    return convert(stmt, type, TYPE_FLOAT8, &value) == READ_VALUE ? value.real : 0;
}

static int misuse_of_null(weir_stmt *stmt) {
    if (!api_is_open(stmt)) return WEIR_ERROR;
    return api_misuse(stmt->owner, SQLSTATE_NULL_NOT_ALLOWED, "the place for the value is NULL");
}

int weir_column_decimal(weir_stmt *stmt, int i, int64_t *coefficient, int *scale) {
    if (coefficient == NULL || scale == NULL) return misuse_of_null(stmt);
    *coefficient = *scale = 0;
    Value value;
    TypeId type;
    Reading reading = read_value(stmt, i, &value, &type);
    if (reading == READ_VALUE && type != TYPE_NUMERIC) reading = convert(stmt, type, TYPE_NUMERIC, &value);
    if (reading != READ_VALUE) return reading == READ_NULL ? WEIR_OK : WEIR_ERROR;
    if (value.numeric.kind != NUMERIC_SMALL)
        return api_misuse(stmt->owner, SQLSTATE_OUT_OF_RANGE, "the value does not fit a 64-bit decimal");
    *coefficient = value.numeric.coefficient;
    *scale = value.numeric.scale;
    return WEIR_OK;
}

static void set_date(WeirDateTime *out, int64_t days) {
    CivilDate date = calendar_date(days);
    out->year = date.year;
    out->month = date.month;
    out->day = date.day;
}

static void set_time(WeirDateTime *out, int64_t micros) {
    CivilTime time = calendar_time(micros);
    out->hour = (int32_t)time.hour;
    out->minute = time.minute;
    out->second = time.second;
    out->microsecond = time.micro;
}

/* False for an infinity. */
static bool split_datetime(const TimeZone *zone, TypeId type, const Value *value, WeirDateTime *out) {
    if (type == TYPE_TIMETZ) {
        set_time(out, value->interval.micros);
        out->utc_offset = timetz_offset(value->interval);
    } else if (type == TYPE_TIME) {
        set_time(out, value->integer);
    } else if (type == TYPE_DATE) {
        TRY(date_is_finite(value->integer));
        set_date(out, value->integer);
    } else {
        TRY(timestamp_is_finite(value->integer));
        int64_t local = timestamp_wall_clock(type == TYPE_TIMESTAMPTZ ? zone : NULL, value->integer);
        set_date(out, timestamp_days(local));
        set_time(out, timestamp_time(local));
        out->utc_offset = (int32_t)((local - value->integer) / MICROS_PER_SECOND);
    }
    return true;
}

int weir_column_datetime(weir_stmt *stmt, int i, WeirDateTime *out) {
    if (out == NULL) return misuse_of_null(stmt);
    *out = (WeirDateTime){0};
    Value value;
    TypeId type;
    Reading reading = read_value(stmt, i, &value, &type);
    if (reading == READ_VALUE && (type < TYPE_DATE || type > TYPE_TIMESTAMPTZ)) {
        reading = convert(stmt, type, TYPE_TIMESTAMP, &value);
        type = TYPE_TIMESTAMP;
    }
    if (reading != READ_VALUE) return reading == READ_NULL ? WEIR_OK : WEIR_ERROR;
    if (split_datetime(stmt->owner->connection->environment.zone, type, &value, out)) return WEIR_OK;
    return api_misuse(stmt->owner, SQLSTATE_DATETIME_OVERFLOW, "an infinite %s has no fields", type_name(type));
}
