/* functions/formatting/date_write.c: to_char for timestamps and intervals. */
#include "functions/formatting/date_template.h"
#include "types/datetime/print.h"
#include "types/datetime/timestamp.h"
#include "types/numeric.h"

/* In an interval, the date holds counts, which may be 0 or negative. */
typedef struct Fields {
    bool is_interval;
    CivilDate date;
    CivilTime time;
    int64_t days;
    const ZoneOffset *offset;
} Fields;

static int64_t shown_year(const Fields *fields, const DatePattern *pattern) {
    int year = fields->date.year;
    if (pattern->convention == CONVENTION_ISO) {
        int iso_year = calendar_iso_week(fields->days).year;
        year += (iso_year > year) - (iso_year < year); /* an interval's days, however many, move it by one at most */
    }
    return fields->is_interval ? year : calendar_era_year(year);
}

static int64_t day_of_year(const Fields *fields) {
    if (!fields->is_interval) return calendar_day_of_year(fields->days);
    return ((int64_t)fields->date.year * 12 + fields->date.month) * DAYS_PER_MONTH + fields->date.day;
}

static int64_t number_of(const Fields *fields, const DatePattern *pattern) {
    CivilDate date = fields->date;
    CivilTime time = fields->time;
    bool is_iso = pattern->convention == CONVENTION_ISO;
    switch (pattern->field) {
    case FIELD_HOUR_12: return time.hour % 12 == 0 ? 12 : time.hour % 12;
    case FIELD_HOUR_24: return time.hour;
    case FIELD_MINUTE: return time.minute;
    case FIELD_SECOND: return time.second;
    case FIELD_SECOND_OF_DAY: return (time.hour * 60 + time.minute) * 60 + time.second;
    case FIELD_YEAR:
        return pattern->digits < 4 ? shown_year(fields, pattern) % numeric_powers_of_ten[pattern->digits]
                                   : shown_year(fields, pattern);
    case FIELD_CENTURY: return fields->is_interval ? date.year / 100 : calendar_ordinal_span(date.year, 100);
    case FIELD_QUARTER: return (date.month - 1) / 3 + 1;
    case FIELD_MONTH: return date.month;
    case FIELD_WEEK: return is_iso ? calendar_iso_week(fields->days).week : (day_of_year(fields) - 1) / 7 + 1;
    case FIELD_WEEK_OF_MONTH: return ((int64_t)date.day - 1) / 7 + 1;
    case FIELD_DAY: return date.day;
    case FIELD_DAY_OF_YEAR:
        return is_iso ? (int64_t)(calendar_iso_week(fields->days).week - 1) * 7 + calendar_iso_weekday(fields->days)
                      : day_of_year(fields);
    case FIELD_JULIAN: return fields->days - JULIAN_EPOCH_DAYS;
    case FIELD_WEEKDAY: return is_iso ? calendar_iso_weekday(fields->days) : calendar_weekday(fields->days) + 1;
    default: return time.micro / numeric_powers_of_ten[6 - pattern->digits];
    }
}

/* How many digits zeros fill a number to. In some fields a minus sign takes the place of one. */
static int number_width(const Fields *fields, const TemplateNode *node, const DatePattern *pattern, bool is_negative) {
    switch (pattern->field) {
    case FIELD_MILLISECOND:
    case FIELD_MICROSECOND:
    case FIELD_FRACTION: return pattern->digits - is_negative;
    case FIELD_SECOND_OF_DAY: return 1;
    case FIELD_HOUR_12: return node->is_compact ? 1 : 2 + (fields->time.hour < 0) - is_negative;
    case FIELD_YEAR: return node->is_compact ? 1 : pattern->digits - (is_negative && fields->date.year >= 0);
    case FIELD_DAY:
    case FIELD_DAY_OF_YEAR:
    case FIELD_WEEK: return node->is_compact ? 1 : pattern->digits - is_negative;
    default: return node->is_compact ? 1 : pattern->digits;
    }
}

static void write_number(Buffer *out, const Fields *fields, const TemplateNode *node, const DatePattern *pattern) {
    if (pattern->field == FIELD_QUARTER && fields->date.month == 0) return;
    size_t start = out->length;
    if (pattern->field == FIELD_YEAR_WITH_COMMA) {
        int year = (int)shown_year(fields, pattern);
        buffer_printf(out, "%d,%03d", year / 1000, year % 1000);
    } else {
        int64_t number = number_of(fields, pattern);
        if (number < 0) buffer_append_char(out, '-');
        print_padded(out, number, number_width(fields, node, pattern, number < 0));
    }
    if (node->is_ordinal)
        template_append_ordinal(out, text_slice(buffer_text(out), start, out->length), node->ordinal_case);
}

static void write_word(Buffer *out, const TemplateNode *node, Text word, size_t width) {
    template_append_cased(out, word, node->letter_case);
    if (!node->is_compact && word.length < width) buffer_append_repeated(out, ' ', width - word.length);
}

static void write_name(Buffer *out, const TemplateNode *node, const char *name) {
    size_t letters = (size_t)date_patterns[node->pattern].letters;
    write_word(out, node, (Text){name, strnlen(name, letters)}, node->is_translated ? 0 : letters);
}

/* A negative interval counts back from December. */
static void write_roman_month(Buffer *out, const TemplateNode *node, CivilDate date) {
    if (date.month == 0 && date.year == 0) return;
    int month = date.month > 0 ? date.month : date.month < 0 ? 13 + date.month : date.year > 0 ? 12 : 1;
    char room[ROMAN_MAX_LENGTH];
    write_word(out, node, template_roman(month, room), strlen("VIII"));
}

static void write_zone(Buffer *out, const TemplateNode *node, DateField field, const ZoneOffset *offset) {
    int32_t seconds = offset ? offset->seconds : 0;
    if (field == FIELD_ZONE_NAME) {
        if (offset) write_word(out, node, text_of(offset->abbreviation), 0);
        return;
    }
    bool is_whole = field == FIELD_ZONE_OFFSET;
    if (field != FIELD_ZONE_MINUTE) {
        buffer_append_char(out, seconds < 0 ? '-' : '+');
        print_padded(out, seconds / SECONDS_PER_HOUR, is_whole && node->is_compact ? 1 : 2);
        if (!is_whole || seconds % SECONDS_PER_HOUR == 0) return;
        buffer_append_char(out, ':');
    }
    print_padded(out, seconds / 60 % 60, 2);
}

static void write_node(Buffer *out, const Fields *fields, const TemplateNode *node) {
    const DatePattern *pattern = &date_patterns[node->pattern];
    switch (pattern->field) {
    case FIELD_NONE: buffer_append_text(out, node->spelling); break;
    case FIELD_EXACT: break;
    case FIELD_MERIDIEM:
        write_word(out, node, text_of(date_pattern_word(pattern, fields->time.hour % 24 >= 12)), 0);
        break;
    case FIELD_ERA: write_word(out, node, text_of(date_pattern_word(pattern, fields->date.year <= 0)), 0); break;
    case FIELD_MONTH_NAME: write_name(out, node, calendar_month_names[fields->date.month - 1]); break;
    case FIELD_WEEKDAY_NAME: write_name(out, node, calendar_weekday_names[calendar_weekday(fields->days)]); break;
    case FIELD_ROMAN_MONTH: write_roman_month(out, node, fields->date); break;
    case FIELD_ZONE_NAME:
    case FIELD_ZONE_OFFSET:
    case FIELD_ZONE_HOUR:
    case FIELD_ZONE_MINUTE: write_zone(out, node, pattern->field, fields->offset); break;
    default: write_number(out, fields, node, pattern); break;
    }
}

static bool write_fields(const Call *call, const Fields *fields, Text text, Value *result, Error *error) {
    result->is_null = text.length == 0;
    if (result->is_null) return true;
    const Template *template = date_template_of_call(call, text, error);
    TRY(template);
    Buffer *out = template_output(call);
    for (const TemplateNode *node = template->nodes; node < template->nodes + template->count; node++) {
        if (fields->is_interval && date_patterns[node->pattern].field >= FIELD_ERA) {
            error_write(error, 0, SQLSTATE_INVALID_DATETIME_FORMAT,
                        "invalid format specification for an interval value");
            return error_hint(error, "\"%.*s\" needs a date, and an interval has none.", TEXT_ARGS(node->spelling));
        }
        write_node(out, fields, node);
    }
    return template_finish(call, result, error);
}

static bool timestamp_to_char(const Call *call, const Value *args, Value *result, Error *error) {
    int64_t micros = args[0].integer;
    result->is_null = !timestamp_is_finite(micros);
    if (result->is_null) return true;
    const ZoneOffset *offset =
        call->function->args[0] == TYPE_TIMESTAMPTZ ? zone_offset_at(call->environment->zone, micros) : NULL;
    if (offset) micros += offset->seconds * MICROS_PER_SECOND;
    int64_t days = timestamp_days(micros);
    Fields fields = {false, calendar_date(days), calendar_time(timestamp_time(micros)), days, offset};
    return write_fields(call, &fields, args[1].text, result, error);
}

static bool interval_to_char(const Call *call, const Value *args, Value *result, Error *error) {
    Interval span = args[0].interval;
    int64_t months = (int64_t)span.months - 1; /* as if it were a date, whose first month is 1 */
    int64_t days = calendar_days(floor_divide(months, 12), (int)floor_modulo(months, 12) + 1, span.days);
    days = (int32_t)(days - JULIAN_EPOCH_DAYS) + (int64_t)JULIAN_EPOCH_DAYS; /* PostgreSQL's Julian day has 32 bits */
    Fields fields = {true, {span.months / 12, span.months % 12, span.days}, calendar_time(span.micros), days, NULL};
    return write_fields(call, &fields, args[1].text, result, error);
}

const Function date_writing_functions[] = {
    {"to_char", {TYPE_TIMESTAMP, TYPE_TEXT}, TYPE_TEXT, .row = timestamp_to_char},
    {"to_char", {TYPE_TIMESTAMPTZ, TYPE_TEXT}, TYPE_TEXT, FUNCTION_STABLE, .row = timestamp_to_char},
    {"to_char", {TYPE_INTERVAL, TYPE_TEXT}, TYPE_TEXT, .row = interval_to_char},
    {0},
};
