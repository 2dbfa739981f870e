#include "source/trino/parameters.h"

#include <stdlib.h>

#include "types/datetime/calendar.h"

/* Trino has no infinite dates, and its timestamps end sooner than PostgreSQL's. The dialect only compares such
 * parameters, so a day some 68,000 years away can stand for all beyond it. */
enum { FARTHEST_DAY = 25000000 };

static void write_date(int64_t days, Buffer *out) {
    CivilDate date = calendar_date(MIN(MAX(days, -FARTHEST_DAY), FARTHEST_DAY));
    buffer_printf(out, "%s%04d-%02d-%02d", date.year < 0 ? "-" : "", abs(date.year), date.month, date.day);
}

static void write_timestamp(int64_t micros, Buffer *out) {
    int64_t time = timestamp_time(micros);
    write_date(timestamp_days(micros), out);
    buffer_printf(out, " %02d:%02d:%02d.%06d", (int)(time / MICROS_PER_HOUR), (int)(time / MICROS_PER_MINUTE % 60),
                  (int)(time / MICROS_PER_SECOND % 60), (int)(time % MICROS_PER_SECOND));
}

static bool write_text(TypeId type, const Value *value, Buffer *out, Error *error) {
    if (type == TYPE_DATE) {
        write_date(value->integer, out);
    } else if (type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ) {
        write_timestamp(value->integer, out);
    } else {
        Environment defaults = {0};
        bool is_written = value_format(&defaults, type, value, out, error);
        environment_free(&defaults);
        TRY(is_written);
    }
    return buffer_check(out, error);
}

static bool write_parameter(TypeId type, const Value *value, Buffer *out, Error *error) {
    if (value->is_null) {
        buffer_append_string(out, "CAST(NULL AS VARCHAR)");
        return true;
    }
    Buffer text = {0};
    bool is_written = write_text(type, value, &text, error);
    buffer_append_quoted(out, buffer_text(&text), '\'');
    buffer_free(&text);
    return is_written;
}

bool trino_write_statement(const RemoteQuery *query, const Value *parameters, Buffer *out, Error *error) {
    char quote = '\0';
    for (const char *at = query->sql; *at != '\0';) {
        char *end = NULL;
        size_t number = quote == '\0' && at[0] == '$' && ascii_is_digit(at[1]) ? strtoul(at + 1, &end, 10) : 0;
        if (number >= 1 && number <= query->parameters.count) {
            const Expr *parameter = query->parameters.items[number - 1];
            TRY(write_parameter(parameter->type.id, &parameters[number - 1], out, error));
            at = end;
            continue;
        }
        if (quote == '\0' ? *at == '\'' || *at == '"' : *at == quote) quote ^= *at;
        buffer_append_char(out, *at++);
    }
    return buffer_string(out, error) != NULL;
}
