/* odbc/scalars.c: the table of ODBC's scalar functions. SQLGetInfo claims what is here, and nothing else.
 *
 * Each becomes ordinary SQL before Weir sees it, so it is pushed down whenever that SQL is. */
#include "odbc/scalars.h"

#include "odbc/odbc_types.h"
#include "odbc/states.h"

typedef struct Scalar {
    const char *name;
    SQLUSMALLINT info_type;
    SQLUINTEGER bit;
    size_t argument_count;
    const char *sql; /* @1 is the first argument; #1 is the same as an integer, since SQLite's columns are bigint */
} Scalar;

#define STRING(name, count, sql) \
    { #name, SQL_STRING_FUNCTIONS, SQL_FN_STR_##name, count, sql }
#define NUMERIC(name, count, sql) \
    { #name, SQL_NUMERIC_FUNCTIONS, SQL_FN_NUM_##name, count, sql }
#define TIMEDATE(name, count, sql) \
    { #name, SQL_TIMEDATE_FUNCTIONS, SQL_FN_TD_##name, count, sql }
#define DATE_PART(name, field) \
    { #name, SQL_TIMEDATE_FUNCTIONS, SQL_FN_TD_##name, 1, "CAST(EXTRACT(" field " FROM @1) AS integer)" }

static const Scalar scalars[] = {
    STRING(ASCII, 1, "ascii(@1)"),
    STRING(BIT_LENGTH, 1, "bit_length(@1)"),
    STRING(CHAR, 1, "chr(#1)"),
    STRING(CHAR_LENGTH, 1, "char_length(@1)"),
    STRING(CHARACTER_LENGTH, 1, "char_length(@1)"),
    STRING(CONCAT, 2, "((@1) || (@2))"),
    STRING(INSERT, 4, "overlay((@1) PLACING (@4) FROM #2 FOR #3)"),
    STRING(LCASE, 1, "lower(@1)"),
    STRING(LEFT, 2, "left(@1, #2)"),
    STRING(LENGTH, 1, "length(rtrim(@1))"),
    {"LOCATE", SQL_STRING_FUNCTIONS, SQL_FN_STR_LOCATE_2, 2, "strpos(@2, @1)"},
    STRING(LOCATE, 3,
           "CASE strpos(substr(@2, #3), @1) WHEN 0 THEN 0 ELSE strpos(substr(@2, #3), @1) + greatest(#3, 1) - 1 END"),
    STRING(LTRIM, 1, "ltrim(@1)"),
    STRING(OCTET_LENGTH, 1, "octet_length(@1)"),
    STRING(POSITION, 1, "position(@1)"),
    STRING(REPEAT, 2, "repeat(@1, #2)"),
    STRING(REPLACE, 3, "replace(@1, @2, @3)"),
    STRING(RIGHT, 2, "right(@1, #2)"),
    STRING(RTRIM, 1, "rtrim(@1)"),
    STRING(SPACE, 1, "repeat(' ', #1)"),
    STRING(SUBSTRING, 2, "substr(@1, #2)"),
    STRING(SUBSTRING, 3, "substr(@1, #2, #3)"),
    STRING(UCASE, 1, "upper(@1)"),
    NUMERIC(ABS, 1, "abs(@1)"),
    NUMERIC(ACOS, 1, "acos(@1)"),
    NUMERIC(ASIN, 1, "asin(@1)"),
    NUMERIC(ATAN, 1, "atan(@1)"),
    NUMERIC(ATAN2, 2, "atan2(@1, @2)"),
    NUMERIC(CEILING, 1, "ceil(@1)"),
    NUMERIC(COS, 1, "cos(@1)"),
    NUMERIC(COT, 1, "cot(@1)"),
    NUMERIC(DEGREES, 1, "degrees(@1)"),
    NUMERIC(EXP, 1, "exp(@1)"),
    NUMERIC(FLOOR, 1, "floor(@1)"),
    NUMERIC(LOG, 1, "ln(@1)"),
    NUMERIC(LOG10, 1, "log(@1)"),
    NUMERIC(MOD, 2, "((@1) % (@2))"),
    NUMERIC(PI, 0, "pi()"),
    NUMERIC(POWER, 2, "power(@1, @2)"),
    NUMERIC(RADIANS, 1, "radians(@1)"),
    {"RAND", SQL_NUMERIC_FUNCTIONS, 0, 0, "random()"}, /* not claimed, since it takes no seed */
    NUMERIC(ROUND, 1, "round(@1)"),
    NUMERIC(ROUND, 2, "round(CAST(@1 AS numeric), #2)"),
    NUMERIC(SIGN, 1, "sign(@1)"),
    NUMERIC(SIN, 1, "sin(@1)"),
    NUMERIC(SQRT, 1, "sqrt(@1)"),
    NUMERIC(TAN, 1, "tan(@1)"),
    NUMERIC(TRUNCATE, 2, "trunc(CAST(@1 AS numeric), #2)"),
    TIMEDATE(CURDATE, 0, "CURRENT_DATE"),
    TIMEDATE(CURRENT_DATE, 0, "CURRENT_DATE"),
    TIMEDATE(CURRENT_TIME, 0, "LOCALTIME"),
    TIMEDATE(CURRENT_TIME, 1, "LOCALTIME(@1)"),
    TIMEDATE(CURRENT_TIMESTAMP, 0, "LOCALTIMESTAMP"),
    TIMEDATE(CURRENT_TIMESTAMP, 1, "LOCALTIMESTAMP(@1)"),
    TIMEDATE(CURTIME, 0, "LOCALTIME(0)"),
    TIMEDATE(DAYNAME, 1, "to_char(@1, 'FMDay')"),
    TIMEDATE(DAYOFWEEK, 1, "(CAST(EXTRACT(dow FROM @1) AS integer) + 1)"),
    TIMEDATE(EXTRACT, 1, "EXTRACT(@1)"),
    TIMEDATE(MONTHNAME, 1, "to_char(@1, 'FMMonth')"),
    TIMEDATE(NOW, 0, "LOCALTIMESTAMP"),
    TIMEDATE(SECOND, 1, "CAST(floor(EXTRACT(second FROM @1)) AS integer)"),
    DATE_PART(DAYOFMONTH, "day"),
    DATE_PART(DAYOFYEAR, "doy"),
    DATE_PART(HOUR, "hour"),
    DATE_PART(MINUTE, "minute"),
    DATE_PART(MONTH, "month"),
    DATE_PART(QUARTER, "quarter"),
    DATE_PART(WEEK, "week"),
    DATE_PART(YEAR, "year"),
    /* These take their SQL from their unit or their type. */
    TIMEDATE(TIMESTAMPADD, 3, NULL),
    TIMEDATE(TIMESTAMPDIFF, 3, NULL),
    {"CONVERT", SQL_CONVERT_FUNCTIONS, SQL_FN_CVT_CONVERT | SQL_FN_CVT_CAST, 2, NULL},
    {"DATABASE", SQL_SYSTEM_FUNCTIONS, SQL_FN_SYS_DBNAME, 0, "current_database()"},
    {"IFNULL", SQL_SYSTEM_FUNCTIONS, SQL_FN_SYS_IFNULL, 2, "coalesce(@1, @2)"},
    {"USER", SQL_SYSTEM_FUNCTIONS, SQL_FN_SYS_USERNAME, 0, "CURRENT_USER"},
};

typedef struct Unit {
    const char *name;
    SQLUINTEGER bit;
    const char *add, *difference; /* the difference counts whole units */
} Unit;

#define ADD(interval) "(CAST(@3 AS timestamp) + (@2) * INTERVAL '" interval "')"
#define SECONDS "EXTRACT(epoch FROM CAST(@3 AS timestamp) - CAST(@2 AS timestamp))"
#define AGE "age(CAST(@3 AS timestamp), CAST(@2 AS timestamp))"
#define MONTHS "(EXTRACT(year FROM " AGE ") * 12 + EXTRACT(month FROM " AGE "))"
#define UNIT(name, add, difference) \
    { "SQL_TSI_" #name, SQL_FN_TSI_##name, add, "CAST(trunc(" difference ") AS bigint)" }

static const Unit units[] = {
    UNIT(FRAC_SECOND, "(CAST(@3 AS timestamp) + (@2) / 1000.0 * INTERVAL '1 microsecond')", SECONDS " * 1000000000"),
    UNIT(SECOND, ADD("1 second"), SECONDS),
    UNIT(MINUTE, ADD("1 minute"), SECONDS " / 60"),
    UNIT(HOUR, ADD("1 hour"), SECONDS " / 3600"),
    UNIT(DAY, ADD("1 day"), SECONDS " / 86400"),
    UNIT(WEEK, ADD("7 days"), SECONDS " / 604800"),
    UNIT(MONTH, ADD("1 month"), MONTHS),
    UNIT(QUARTER, ADD("3 months"), MONTHS " / 3"),
    UNIT(YEAR, ADD("1 year"), MONTHS " / 12"),
};

static void expand(Buffer *out, const char *sql, List arguments) {
    for (const char *at = sql; *at != '\0'; at++) {
        if (*at == '@')
            buffer_append_string(out, arguments.items[*++at - '1']);
        else if (*at == '#')
            buffer_printf(out, "CAST(%s AS integer)", (const char *)arguments.items[*++at - '1']);
        else
            buffer_append_char(out, *at);
    }
}

static bool write_conversion(Arena *arena, Buffer *out, List arguments, Error *error) {
    const char *name = arena_string(arena, text_trim(text_of(arguments.items[1])), error);
    TRY(name);
    const SqlType *type = odbc_sql_type_named(name);
    if (type == NULL) return error_set(error, ODBC_SYNTAX, "{fn CONVERT} has no type \"%s\"", name);
    buffer_printf(out, "CAST(%s AS %s)", (const char *)arguments.items[0], type->cast != NULL ? type->cast : "text");
    return true;
}

static bool write_with_unit(Buffer *out, bool adds, List arguments, Error *error) {
    Text name = text_trim(text_of(arguments.items[0]));
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!text_is_folded(name, units[i].name)) continue;
        expand(out, adds ? units[i].add : units[i].difference, arguments);
        return true;
    }
    return error_set(error, ODBC_SYNTAX, "\"%.*s\" is not a unit such as SQL_TSI_DAY", TEXT_ARGS(name));
}

bool scalars_write(Arena *arena, Buffer *out, Text name, List arguments, Error *error) {
    for (const Scalar *scalar = scalars; scalar < scalars + COUNT_OF(scalars); scalar++) {
        if (scalar->argument_count != arguments.count || !text_is_folded(name, scalar->name)) continue;
        if (scalar->info_type == SQL_CONVERT_FUNCTIONS) return write_conversion(arena, out, arguments, error);
        if (scalar->sql == NULL) return write_with_unit(out, scalar->bit == SQL_FN_TD_TIMESTAMPADD, arguments, error);
        expand(out, scalar->sql, arguments);
        return true;
    }
    buffer_printf(out, "%.*s(", TEXT_ARGS(name));
    LIST_EACH (const char, argument, arguments) buffer_printf(out, "%s%s", argument_at > 0 ? ", " : "", argument);
    buffer_append_char(out, ')');
    return true;
}

SQLUINTEGER scalars_mask(SQLUSMALLINT info_type) {
    SQLUINTEGER mask = 0;
    if (info_type == SQL_TIMEDATE_ADD_INTERVALS || info_type == SQL_TIMEDATE_DIFF_INTERVALS)
        for (size_t i = 0; i < COUNT_OF(units); i++) mask |= units[i].bit;
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i].info_type == info_type) mask |= scalars[i].bit;
    return mask;
}
