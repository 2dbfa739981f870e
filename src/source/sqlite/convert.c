#include "source/sqlite/convert.h"

#include <float.h>

#include "base/utf8.h"
#include "source/settings.h"
#include "source/sqlite/iso_time.h"
#include "types/float.h"
#include "types/integer.h"
#include "types/numeric.h"

enum { MOST_SHOWN_BYTES = 100, MOST_GUESSED_DECIMALS = 6 };

/* Below these, a double holds every integer, and every decimal of 15 digits. */
static const double exact_integer_limit = 0x1p53, exact_decimal_limit = 1e15;

/* Any value as text. `data` is NULL if memory ran out. */
static Text value_as_text(sqlite3_value *value) {
    const char *data = (const char *)sqlite3_value_text(value);
    return (Text){data, (size_t)sqlite3_value_bytes(value)};
}

static Text value_as_bytes(sqlite3_value *value) {
    if (sqlite3_value_type(value) != SQLITE_BLOB) return value_as_text(value);
    const char *data = sqlite3_value_blob(value);
    return (Text){data != NULL ? data : "", data != NULL ? (size_t)sqlite3_value_bytes(value) : 0};
}

/* The readers fail with this, and sqlite_value_read words the message. */
static bool misfit(const char *sqlstate, Error *error) { return error_set(error, sqlstate, "invalid value"); }

static bool parse_text(const SqliteTarget *target, sqlite3_value *value, Arena *arena, Value *out, Error *error) {
    if (sqlite3_value_type(value) == SQLITE_BLOB) return misfit(SQLSTATE_INVALID_TEXT, error);
    Text text = value_as_text(value);
    if (text.data == NULL) return error_out_of_memory(error);
    TRY(utf8_validate(text, error) && arena_copy_text(arena, text, &out->text, error));
    if (target->type.id == TYPE_TEXT) return true;
    Environment defaults = {0};
    bool parsed = value_parse(&defaults, target->type, out->text, arena, out, error);
    environment_free(&defaults);
    return parsed;
}

static bool read_integer(const SqliteTarget *target, sqlite3_value *value, Arena *arena, Value *out, Error *error) {
    int kind = sqlite3_value_type(value);
    if (kind == SQLITE_FLOAT) {
        double real = sqlite3_value_double(value);
        if (fabs(real) > exact_integer_limit) return integer_out_of_range(target->type.id, error);
        if (real != trunc(real)) return misfit(SQLSTATE_INVALID_TEXT, error);
    } else if (kind != SQLITE_INTEGER) {
        return parse_text(target, value, arena, out, error);
    }
    out->integer = sqlite3_value_int64(value);
    return integer_fits(out->integer, target->type.id) || integer_out_of_range(target->type.id, error);
}

static bool read_boolean(sqlite3_value *value, Value *out, Error *error) {
    if (sqlite3_value_type(value) != SQLITE_INTEGER) return misfit(SQLSTATE_INVALID_TEXT, error);
    out->integer = sqlite3_value_int64(value);
    return out->integer == 0 || out->integer == 1 || misfit(SQLSTATE_INVALID_TEXT, error);
}

/* SQLite's own arithmetic takes the text 'NaN' or 'Infinity' for 0, so stored text must be a finite number. */
static bool read_float(const SqliteTarget *target, sqlite3_value *value, Arena *arena, Value *out, Error *error) {
    int kind = sqlite3_value_type(value);
    if (kind != SQLITE_FLOAT && kind != SQLITE_INTEGER) {
        TRY(parse_text(target, value, arena, out, error));
        return target->table == NULL || isfinite(out->real) || misfit(SQLSTATE_INVALID_TEXT, error);
    }
    out->real = sqlite3_value_double(value);
    if (target->type.id == TYPE_FLOAT8) return true;
    if (isfinite(out->real) && fabs(out->real) > FLT_MAX) return float_overflow(error);
    out->real = (float)out->real;
    return true;
}

/* Whether the float is the one nearest to a decimal of this scale, which is far cheaper than finding its digits. */
static bool is_short_decimal(double real, int scale, Numeric *out) {
    double power = (double)numeric_powers_of_ten[scale], scaled = real * power;
    if (!(fabs(scaled) < exact_decimal_limit)) return false;
    int64_t coefficient = (int64_t)(scaled + (scaled < 0 ? -0.5 : 0.5));
    *out = numeric_small(coefficient, scale);
    return (double)coefficient / power == real;
}

static bool float_to_numeric(double real, int32_t modifier, Arena *arena, Numeric *out, Error *error) {
    int declared = modifier >= 0 ? numeric_modifier_scale(modifier) : -1;
    if (declared >= 0 && declared <= NUMERIC_SMALL_DIGITS && is_short_decimal(real, declared, out)) return true;
    for (int scale = 0; declared < 0 && scale <= MOST_GUESSED_DECIMALS; scale++) {
        if (is_short_decimal(real, scale, out)) return true;
    }
    return numeric_from_double(real, DBL_DIG, arena, out, error);
}

static bool read_numeric(const SqliteTarget *target, sqlite3_value *value, Arena *arena, Value *out, Error *error) {
    int32_t modifier = target->type.modifier;
    int kind = sqlite3_value_type(value);
    if (kind == SQLITE_INTEGER) {
        out->numeric = numeric_from_int(sqlite3_value_int64(value));
    } else if (kind == SQLITE_FLOAT) {
        TRY(float_to_numeric(sqlite3_value_double(value), modifier, arena, &out->numeric, error));
    } else {
        TRY(parse_text(target, value, arena, out, error));
        return target->table == NULL || numeric_is_finite(&out->numeric) || misfit(SQLSTATE_INVALID_TEXT, error);
    }
    return modifier < 0 || numeric_apply_modifier(&out->numeric, modifier, arena, error);
}

/* A stored one must be ISO text, on which pushed comparisons rely. A computed one may also be infinite or BC. */
static bool read_moment(const SqliteTarget *target, sqlite3_value *value, Arena *arena, Value *out, Error *error) {
    if (sqlite3_value_type(value) != SQLITE_TEXT) return misfit(SQLSTATE_INVALID_DATETIME_FORMAT, error);
    Text text = value_as_text(value);
    if (text.data == NULL) return error_out_of_memory(error);
    if (target->type.id == TYPE_DATE ? iso_read_date(text, &out->integer) : iso_read_timestamp(text, &out->integer)) {
        return target->type.modifier < 0 || value_modify(target->type, false, arena, out, error);
    }
    if (target->table != NULL) return misfit(SQLSTATE_INVALID_DATETIME_FORMAT, error);
    return parse_text(target, value, arena, out, error);
}

static bool read_bytes(sqlite3_value *value, Arena *arena, Value *out, Error *error) {
    int kind = sqlite3_value_type(value);
    if (kind != SQLITE_BLOB && kind != SQLITE_TEXT) return misfit(SQLSTATE_INVALID_TEXT, error);
    Text bytes = value_as_bytes(value);
    return bytes.data != NULL ? arena_copy_text(arena, bytes, &out->text, error) : error_out_of_memory(error);
}

static bool read_typed(const SqliteTarget *target, sqlite3_value *value, Arena *arena, Value *out, Error *error) {
    switch (target->type.id) {
    case TYPE_INT2:
    case TYPE_INT4:
    case TYPE_INT8: return read_integer(target, value, arena, out, error);
    case TYPE_BOOL: return read_boolean(value, out, error);
    case TYPE_FLOAT4:
    case TYPE_FLOAT8: return read_float(target, value, arena, out, error);
    case TYPE_NUMERIC: return read_numeric(target, value, arena, out, error);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ: return read_moment(target, value, arena, out, error);
    case TYPE_BYTEA: return read_bytes(value, arena, out, error);
    default: return parse_text(target, value, arena, out, error);
    }
}

/* Shows text in quotes and other bytes in hexadecimal, and returns whether it was text. */
static bool show_value(sqlite3_value *value, Buffer *out) {
    bool is_blob = sqlite3_value_type(value) == SQLITE_BLOB;
    Text bytes = value_as_bytes(value);
    bool is_text = !is_blob && bytes.data != NULL && utf8_valid_length(bytes) == bytes.length;
    size_t shown = is_text ? utf8_clip(bytes, MOST_SHOWN_BYTES) : MIN(bytes.length, MOST_SHOWN_BYTES / 2);
    buffer_append_string(out, is_text ? "\"" : "\"\\x");
    if (is_text) buffer_append(out, bytes.data, shown);
    for (size_t i = 0; !is_text && bytes.data != NULL && i < shown; i++) {
        buffer_printf(out, "%02x", (unsigned char)bytes.data[i]);
    }
    buffer_append_string(out, shown < bytes.length ? "...\"" : "\"");
    return is_text;
}

static void explain_misfit(const SqliteTarget *target, sqlite3_value *value, Error *error) {
    Buffer message = {0}, option = {0};
    buffer_append_string(&message, "value ");
    bool is_text = show_value(value, &message);
    if (target->table != NULL) {
        buffer_printf(&message, " in column \"%s\" of table \"%s\"", target->column, target->table);
    } else {
        buffer_append_string(&message, " from SQLite");
    }
    buffer_append_string(&message, " does not fit type ");
    type_format(target->type, &message);
    error_write(error, 0, error->sqlstate, "%.*s", TEXT_ARGS(buffer_text(&message)));
    if (target->table != NULL) {
        settings_write_column(target->table, target->column, &option);
        error_write_hint(error, "Correct the value, or attach the source WITH (column_types '%.*s %s').",
                         TEXT_ARGS(buffer_text(&option)), is_text ? "text" : "bytea");
    }
    buffer_free(&message);
    buffer_free(&option);
}

bool sqlite_value_read(const SqliteTarget *target, sqlite3_value *value, Arena *arena, Value *out, Error *error) {
    *out = (Value){.is_null = sqlite3_value_type(value) == SQLITE_NULL};
    if (out->is_null || read_typed(target, value, arena, out, error)) return true;
    bool is_overflow = target->table == NULL && error_is(error, SQLSTATE_OUT_OF_RANGE);
    if (error_is(error, "22") && !is_overflow) explain_misfit(target, value, error);
    return false;
}

/* A value in one of SQLite's storage classes. */
typedef struct Datum {
    int kind;
    Value value;
    Buffer scratch; /* may hold the text */
} Datum;

static bool make_datum(TypeId type, const Value *value, Datum *out, Error *error) {
    *out = (Datum){.kind = SQLITE_TEXT, .value = *value};
    if (value->is_null) {
        out->kind = SQLITE_NULL;
    } else if (type == TYPE_BOOL || type_is_integer(type)) {
        out->kind = SQLITE_INTEGER;
    } else if (type_storage(type) == STORAGE_FLOAT && !isnan(value->real)) {
        out->kind = SQLITE_FLOAT;
    } else if (type == TYPE_NUMERIC && value->numeric.kind == NUMERIC_SMALL && value->numeric.scale == 0) {
        *out = (Datum){.kind = SQLITE_INTEGER, .value = value_int(value->numeric.coefficient)};
    } else if (type == TYPE_BYTEA) {
        out->kind = SQLITE_BLOB;
    } else if (!type_is_string(type)) {
        Environment defaults = {0};
        bool formatted = value_format(&defaults, type, value, &out->scratch, error);
        environment_free(&defaults);
        TRY(formatted && buffer_check(&out->scratch, error));
        out->value.text = buffer_text(&out->scratch);
    }
    return true;
}

/* SQLite takes a NULL pointer for a NULL value. */
static const char *datum_bytes(const Datum *datum) {
    return datum->value.text.length > 0 ? datum->value.text.data : "";
}

static void return_datum(sqlite3_context *call, const Datum *datum) {
    const Value *value = &datum->value;
    switch (datum->kind) {
    case SQLITE_NULL: sqlite3_result_null(call); break;
    case SQLITE_INTEGER: sqlite3_result_int64(call, value->integer); break;
    case SQLITE_FLOAT: sqlite3_result_double(call, value->real); break;
    case SQLITE_BLOB: sqlite3_result_blob64(call, datum_bytes(datum), value->text.length, SQLITE_TRANSIENT); break;
    default: sqlite3_result_text64(call, datum_bytes(datum), value->text.length, SQLITE_TRANSIENT, SQLITE_UTF8);
    }
}

bool sqlite_value_return(sqlite3_context *call, TypeId type, const Value *value, Error *error) {
    Datum datum;
    bool made = make_datum(type, value, &datum, error);
    if (made) return_datum(call, &datum);
    buffer_free(&datum.scratch);
    return made;
}

static int bind_datum(sqlite3_stmt *statement, int at, const Datum *datum) {
    const Value *value = &datum->value;
    switch (datum->kind) {
    case SQLITE_NULL: return sqlite3_bind_null(statement, at);
    case SQLITE_INTEGER: return sqlite3_bind_int64(statement, at, value->integer);
    case SQLITE_FLOAT: return sqlite3_bind_double(statement, at, value->real);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, at, datum_bytes(datum), value->text.length, SQLITE_TRANSIENT);
    default:
        return sqlite3_bind_text64(statement, at, datum_bytes(datum), value->text.length, SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    }
}

bool sqlite_value_bind(sqlite3_stmt *statement, int position, TypeId type, const Value *value, Error *error) {
    Datum datum;
    bool made = make_datum(type, value, &datum, error);
    int code = made ? bind_datum(statement, position, &datum) : SQLITE_OK;
    buffer_free(&datum.scratch);
    if (code == SQLITE_OK) return made;
    return error_set(error, SQLSTATE_SOURCE_ERROR, "could not bind a value for SQLite: %s", sqlite3_errstr(code));
}

/* A numeric column keeps what is not an integer as a float. */
static bool survives_as_float(const Numeric *number) {
    if (!numeric_is_finite(number)) return false;
    if (number->kind == NUMERIC_SMALL &&
        (number->scale == 0 || fabs((double)number->coefficient) < exact_decimal_limit)) {
        return number->scale < DBL_MAX_10_EXP;
    }
    Arena scratch = {0};
    Error ignored;
    Numeric stored;
    bool survives = numeric_from_double(numeric_to_double(number), DBL_DIG, &scratch, &stored, &ignored) &&
                    numeric_compare(&stored, number) == 0;
    arena_free(&scratch);
    return survives;
}

bool sqlite_value_check_storable(TypeId type, const Value *value, Error *error) {
    if (value->is_null) return true;
    if (type_storage(type) == STORAGE_FLOAT && isnan(value->real)) {
        return error_set(error, SQLSTATE_OUT_OF_RANGE, "SQLite cannot store NaN");
    }
    if (type == TYPE_NUMERIC && !survives_as_float(&value->numeric)) {
        error_write(error, 0, SQLSTATE_OUT_OF_RANGE,
                    "SQLite can only store a numeric that is a bigint or has at most %d digits", DBL_DIG);
        return error_hint(error, "Round the value.");
    }
    bool is_moment = type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ;
    if (!is_moment || iso_can_spell(value->integer, type == TYPE_DATE)) return true;
    return error_set(error, SQLSTATE_DATETIME_OVERFLOW, "SQLite can only store a %s in the years 1 to 9999",
                     type_name(type));
}
