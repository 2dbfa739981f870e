/* types/modifier.c: checks, packs and prints type modifiers, as in numeric(10,2) or interval day to second(3). */
#include "types/numeric.h"
#include "types/type.h"

enum {
    MAX_STRING_LENGTH = 10 * 1024 * 1024,
    MAX_SECOND_PRECISION = 6,
    FIELD_MONTH = 1 << 1,
    FIELD_YEAR = 1 << 2,
    FIELD_DAY = 1 << 3,
    FIELD_HOUR = 1 << 10,
    FIELD_MINUTE = 1 << 11,
    FIELD_SECOND = 1 << 12,
    EVERY_FIELD = 0x7fff,
    NO_PRECISION = 0xffff,
};

/* NULL for a mask that SQL cannot spell. */
static const char *interval_fields_text(int32_t mask) {
    switch (mask) {
    case FIELD_YEAR: return " year";
    case FIELD_MONTH: return " month";
    case FIELD_DAY: return " day";
    case FIELD_HOUR: return " hour";
    case FIELD_MINUTE: return " minute";
    case FIELD_SECOND: return " second";
    case FIELD_YEAR | FIELD_MONTH: return " year to month";
    case FIELD_DAY | FIELD_HOUR: return " day to hour";
    case FIELD_DAY | FIELD_HOUR | FIELD_MINUTE: return " day to minute";
    case FIELD_DAY | FIELD_HOUR | FIELD_MINUTE | FIELD_SECOND: return " day to second";
    case FIELD_HOUR | FIELD_MINUTE: return " hour to minute";
    case FIELD_HOUR | FIELD_MINUTE | FIELD_SECOND: return " hour to second";
    case FIELD_MINUTE | FIELD_SECOND: return " minute to second";
    case EVERY_FIELD: return "";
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
    *modifier = count == 1 && numbers[0] == EVERY_FIELD ? -1 : numbers[0] << 16 | precision;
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
        const char *fields = interval_fields_text(modifier >> 16);
        buffer_printf(out, "%s%s", name, fields != NULL ? fields : "");
        if ((modifier & 0xffff) != NO_PRECISION) buffer_printf(out, "(%d)", modifier & 0xffff);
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
