/* oracle/samples.c: makes edge and random values, from their text forms. */
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "oracle/oracle.h"
#include "types/container/record.h"

enum { PARSE_ATTEMPTS = 200, ONE_NULL_IN = 16, WORD_EDGES = 36 };

bool sample_exists(TypeId type) {
    TypeId element = type_element(type);
    return type == TYPE_RECORD || (edges_of(element) != NULL && type_info(element)->ops->parse != NULL);
}

static int between(Oracle *oracle, int least, int most) {
    return least + (int)oracle_roll(oracle, (size_t)(most - least) + 1);
}

static const char *pick_line(Oracle *oracle, const char *lines, size_t among_first) {
    size_t count = 0;
    for (const char *at = lines; *at != '\0'; at++) count += *at == '\n';
    for (size_t skipped = oracle_roll(oracle, MIN(count, among_first)); skipped > 0; skipped--) {
        lines = strchr(lines, '\n') + 1;
    }
    return oracle_printf(oracle, "%.*s", (int)strcspn(lines, "\n"), lines);
}

static const char *random_digits(Oracle *oracle, int count) {
    const char *digits = "";
    while (count-- > 0) digits = oracle_printf(oracle, "%s%d", digits, between(oracle, 0, 9));
    return digits;
}

static const char *random_decimal(Oracle *oracle, int most_digits) {
    const char *sign = oracle_roll(oracle, 4) == 0 ? "-" : "";
    const char *whole = random_digits(oracle, between(oracle, 0, most_digits));
    return oracle_printf(oracle, "%s0%s.%s", sign, whole, random_digits(oracle, between(oracle, 0, most_digits)));
}

static const char *random_integer(Oracle *oracle, int bits) {
    int64_t integer = (int64_t)environment_random(&oracle->dice);
    return oracle_printf(oracle, "%" PRId64, integer >> between(oracle, 64 - bits, 63));
}

static const char *random_float(Oracle *oracle, int most_exponent) {
    double fraction = ldexp((double)(int64_t)environment_random(&oracle->dice), -63);
    return oracle_printf(oracle, "%.17g", ldexp(fraction, between(oracle, -most_exponent, most_exponent)));
}

/* `format` has three integers. They are rolled one by one, as C leaves the order of arguments open. */
#define ROLL_THREE(oracle, format, first_least, first_most, least, second_most, third_most) \
    __extension__({                                                                         \
        int first = between(oracle, first_least, first_most);                               \
        int second = between(oracle, least, second_most);                                   \
        oracle_printf(oracle, format, first, second, between(oracle, least, third_most));   \
    })

static const char *random_date(Oracle *oracle) { return ROLL_THREE(oracle, "%d-%02d-%02d", 1890, 2050, 1, 12, 28); }

static const char *random_time(Oracle *oracle) {
    const char *clock = ROLL_THREE(oracle, "%02d:%02d:%02d", 0, 23, 0, 59, 59);
    return oracle_printf(oracle, "%s.%s0", clock, random_digits(oracle, between(oracle, 0, 5)));
}

/* NULL for a type that has only edges. */
static const char *random_text(Oracle *oracle, TypeId type, bool is_tame) {
    bool is_modest = is_tame || oracle_roll(oracle, 2) == 0;
    const char *days;
    switch (type) {
    case TYPE_INT2: return random_integer(oracle, is_modest ? 5 : 16);
    case TYPE_INT4: return random_integer(oracle, is_modest ? 5 : 32);
    case TYPE_INT8: return random_integer(oracle, is_modest ? 8 : 64);
    case TYPE_FLOAT4: return is_modest ? random_decimal(oracle, 2) : random_float(oracle, 127);
    case TYPE_FLOAT8:
        return is_modest ? random_decimal(oracle, 3) : random_float(oracle, oracle_roll(oracle, 2) ? 70 : 1023);
    case TYPE_NUMERIC: return random_decimal(oracle, oracle_roll(oracle, 2) ? 3 : oracle_roll(oracle, 2) ? 10 : 30);
    case TYPE_DATE: return random_date(oracle);
    case TYPE_TIME: return random_time(oracle);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ: days = random_date(oracle); break;
    case TYPE_INTERVAL: days = ROLL_THREE(oracle, "%d years %d months %d days", -3, 3, -15, 15, 45); break;
    default: return type_is_string(type) ? pick_line(oracle, edges_of(type), WORD_EDGES) : NULL;
    }
    return oracle_printf(oracle, "%s %s", days, random_time(oracle));
}

static const char *random_list(Oracle *oracle, TypeId element, int count, unsigned flags) {
    Buffer list = {0};
    buffer_append_char(&list, '{');
    for (int i = 0; i < count; i++) {
        if (i > 0) buffer_append_char(&list, ',');
        if (oracle_roll(oracle, 10) == 0) {
            buffer_append_string(&list, "NULL");
            continue;
        }
        buffer_append_char(&list, '"');
        for (const char *at = sample_text(oracle, element, flags); *at != '\0'; at++) {
            if (*at == '"' || *at == '\\') buffer_append_char(&list, '\\');
            buffer_append_char(&list, *at);
        }
        buffer_append_char(&list, '"');
    }
    const char *text = oracle_printf(oracle, "%.*s}", TEXT_ARGS(buffer_text(&list)));
    buffer_free(&list);
    return text;
}

static const char *random_array(Oracle *oracle, TypeId element, unsigned flags) {
    int count = between(oracle, 0, 4), form = between(oracle, 0, 7);
    const char *list = random_list(oracle, element, count, flags);
    if (count == 0 || form > 1) return list;
    if (form == 0) return oracle_printf(oracle, "{%s,%s}", list, random_list(oracle, element, count, flags));
    int lower = between(oracle, -2, 3);
    return oracle_printf(oracle, "[%d:%d]=%s", lower, lower + count - 1, list);
}

const char *sample_text(Oracle *oracle, TypeId type, unsigned flags) {
    if (type_is_array(type)) return random_array(oracle, type_element(type), flags | SAMPLE_TAME);
    bool is_tame = flags & SAMPLE_TAME;
    /* The extreme integers are refused at once, where a merely large one would be obeyed. */
    size_t edge_odds = is_tame && type_is_integer(type) ? 4 : 2;
    const char *text = oracle_roll(oracle, edge_odds) != 0 ? random_text(oracle, type, is_tame) : NULL;
    return text != NULL ? text : pick_line(oracle, edges_of(type), SIZE_MAX);
}

static Sample make_record(Oracle *oracle, unsigned flags) {
    static const RecordField fields[] = {{"f1", {TYPE_INT4, -1}}, {"f2", {TYPE_TEXT, -1}}};
    static const RecordShape shape = {COUNT_OF(fields), fields};
    Sample first = sample_make(oracle, TYPE_INT4, SAMPLE_TAME), second = sample_make(oracle, TYPE_TEXT, 0);
    Sample record = {.type = {TYPE_RECORD, -1, &shape},
                     .sql = oracle_printf(oracle, "ROW(%s, %s)::record", first.sql, second.sql)};
    assert_true(
        record_make(&shape, (Value[]){first.value, second.value}, &oracle->arena, &record.value, &oracle->error));
    return record;
}

Sample sample_make(Oracle *oracle, TypeId type, unsigned flags) {
    if (type == TYPE_RECORD) return make_record(oracle, flags);
    Sample sample = {.type = type_of(type), .value = value_null()};
    const char *literal = "NULL";
    if ((flags & SAMPLE_NOT_NULL) || oracle_roll(oracle, ONE_NULL_IN) != 0) {
        const char *text;
        int attempts = 0;
        do {
            if (++attempts > PARSE_ATTEMPTS) fail_msg("no %s parses: %s", type_name(type), oracle->error.message);
            text = sample_text(oracle, type, flags);
        } while (!value_parse(&oracle->environment, sample.type, text_of(text), &oracle->arena, &sample.value,
                              &oracle->error));
        literal = oracle_literal(oracle, text);
    }
    sample.sql = oracle_printf(oracle, "%s::%s", literal, oracle_type_sql(oracle, sample.type));
    return sample;
}
