/* types/modifier.c: checks, packs and prints type modifiers, as in numeric(10,2) or interval day to second(3). */
#include "types/datetime/interval.h"
#include "types/numeric.h"
#include "types/type.h"

enum { MAX_STRING_LENGTH = 10 * 1024 * 1024, MAX_SECOND_PRECISION = 6, NO_PRECISION = 0xffff };

/* NULL for a mask that SQL cannot spell. */
static const char *interval_fields_text(int32_t mask) {
    switch (mask) {
    case INTERVAL_YEAR: return " year";
    case INTERVAL_MONTH: return " month";
    case INTERVAL_DAY: return " day";
    case INTERVAL_HOUR: return " hour";
    case INTERVAL_MINUTE: return " minute";
    case INTERVAL_SECOND: return " second";
    case INTERVAL_YEAR | INTERVAL_MONTH: return " year to month";
    case INTERVAL_DAY | INTERVAL_HOUR: return " day to hour";
    case INTERVAL_DAY | INTERVAL_HOUR | INTERVAL_MINUTE: return " day to minute";
    case INTERVAL_DAY | INTERVAL_HOUR | INTERVAL_MINUTE | INTERVAL_SECOND: return " day to second";
    case INTERVAL_HOUR | INTERVAL_MINUTE: return " hour to minute";
    case INTERVAL_HOUR | INTERVAL_MINUTE | INTERVAL_SECOND: return " hour to second";
    case INTERVAL_MINUTE | INTERVAL_SECOND: return " minute to second";
    case INTERVAL_ALL_FIELDS: return "";
    default: return NULL;
    }
}

static bool invalid_modifier(TypeId id, Error *error) {
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid type modifier for type %s", type_name(id));
}

static bool make_length(TypeId id, int32_t length, int32_t *modifier, Error *error) {
    bool is_bits = id == TYPE_BIT || id == TYPE_VARBIT;
    int32_t limit = is_bits ? MAX_STRING_LENGTH * 8 : MAX_STRING_LENGTH;
    const char *name = id == TYPE_BPCHAR ? "char" : type_info(id)->name;
    if (length < 1) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "length for type %s must be at least 1", name);
    }
    if (length > limit) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "length for type %s cannot exceed %d", name, limit);
    }
    *modifier = is_bits ? length : length_modifier(length);
    return true;
}

static bool make_numeric(int32_t precision, int32_t scale, int32_t *modifier, Error *error) {
    if (precision < 1 || precision > NUMERIC_MAX_PRECISION) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "NUMERIC precision %d must be between 1 and %d",
                         precision, NUMERIC_MAX_PRECISION);
    }
    if (scale < -NUMERIC_MAX_PRECISION || scale > NUMERIC_MAX_PRECISION) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "NUMERIC scale %d must be between %d and %d", scale,
                         -NUMERIC_MAX_PRECISION, NUMERIC_MAX_PRECISION);
    }
    *modifier = numeric_modifier(precision, scale);
    return true;
}

static bool make_precision(TypeId id, int32_t precision, int32_t *modifier, Error *error) {
    if (precision < 0) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "precision for type %s must not be negative",
                         type_name(id));
    }
    *modifier = MIN(precision, MAX_SECOND_PRECISION);
    return true;
}

static bool make_interval(const int32_t *numbers, size_t count, int32_t *modifier, Error *error) {
    if (count < 1 || count > 2 || interval_fields_text(numbers[0]) == NULL) {
        return invalid_modifier(TYPE_INTERVAL, error);
    }
    int32_t precision = NO_PRECISION;
    if (count == 2) TRY(make_precision(TYPE_INTERVAL, numbers[1], &precision, error));
    *modifier = count == 1 && numbers[0] == INTERVAL_ALL_FIELDS ? -1 : numbers[0] << 16 | precision;
    return true;
}

bool type_make_modifier(TypeId id, const int32_t *numbers, size_t count, int32_t *modifier, Error *error) {
    *modifier = -1;
    if (count == 0) return true;
    id = type_element(id);
    switch (id) {
    case TYPE_VARCHAR:
    case TYPE_BPCHAR:
    case TYPE_BIT:
    case TYPE_VARBIT: return count == 1 ? make_length(id, numbers[0], modifier, error) : invalid_modifier(id, error);
    case TYPE_NUMERIC:
        if (count > 2) return invalid_modifier(id, error);
        return make_numeric(numbers[0], count == 2 ? numbers[1] : 0, modifier, error);
    case TYPE_TIME:
    case TYPE_TIMETZ:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return count == 1 ? make_precision(id, numbers[0], modifier, error) : invalid_modifier(id, error);
    case TYPE_INTERVAL: return make_interval(numbers, count, modifier, error);
    default:
        return error_set(error, SQLSTATE_SYNTAX_ERROR, "type modifier is not allowed for type \"%s\"",
                         type_info(id)->name);
    }
}

static void format_modified(TypeId id, int32_t modifier, Buffer *out) {
    const char *name = type_name(id);
    switch (id) {
    case TYPE_VARCHAR:
    case TYPE_BPCHAR: buffer_printf(out, "%s(%d)", name, modifier - length_modifier(0)); break;
    case TYPE_BIT:
    case TYPE_VARBIT: buffer_printf(out, "%s(%d)", name, modifier); break;
    case TYPE_NUMERIC:
        buffer_printf(out, "%s(%d,%d)", name, numeric_modifier_precision(modifier), numeric_modifier_scale(modifier));
        break;
    case TYPE_TIME:
    case TYPE_TIMETZ:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ: {
        int word = (int)strcspn(name, " ");
        buffer_printf(out, "%.*s(%d)%s", word, name, modifier, name + word);
        break;
    }
    case TYPE_INTERVAL: {
        const char *fields = interval_fields_text(interval_modifier_fields(modifier));
        buffer_printf(out, "%s%s", name, fields != NULL ? fields : "");
        int precision = interval_modifier_precision(modifier);
        if (precision != NO_PRECISION) buffer_printf(out, "(%d)", precision);
        break;
    }
    default: buffer_append_string(out, name);
    }
}

void type_format(Type type, Buffer *out) {
    TypeId element = type_element(type.id);
    if (type.modifier >= 0) {
        format_modified(element, type.modifier, out);
    } else {
        /* A bare "character" or "bit" would read back with a length of 1. */
        buffer_append_string(out, element == TYPE_BPCHAR ? "bpchar"
                                  : element == TYPE_BIT  ? "\"bit\""
                                                         : type_name(element));
    }
    if (type_is_array(type.id)) buffer_append_string(out, "[]");
}
