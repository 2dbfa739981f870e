#include "engine/verify/edges.h"

#define WORDS "a|A|b|B||a | a|ab|a\t|é|e|ß|ss|İ|～|😀|a😀b|it's|\\|a\\b|%|_|a%|a_b|*|[a]|?|--|12|-1.50|"
#define MOMENTS \
    "2024-02-29|2021-01-03|1999-12-31|2024-01-31|0001-01-01|1582-10-10|9999-12-31|0044-03-15 BC|infinity|-infinity|"
#define DOCUMENTS "{\"a\": 1}|[1, \"a\", null]|\"a\"|1.50|null|{\"b\": {\"a\": []}, \"a\": \"é\"}|{}|"

const char *edges_of(TypeId type) {
    switch ((int)type) {
    case TYPE_BOOL: return "t|f|";
    case TYPE_INT2: return "1|2|0|-1|7|-7|32767|-32768|";
    case TYPE_INT4: return "1|2|0|-1|7|-7|100|2147483647|-2147483648|";
    case TYPE_INT8: return "1|2|0|-1|7|-7|9007199254740993|9223372036854775807|-9223372036854775808|";
    case TYPE_FLOAT4: return "1|2.5|0|-1.5|0.1|-0|16777216|3e38|1e-37|NaN|Infinity|-Infinity|";
    case TYPE_FLOAT8: return "1|2.5|0|-1.5|0.1|-0|0.5|9007199254740992|1e308|1e-300|NaN|Infinity|-Infinity|";
    case TYPE_NUMERIC: return "1|2.5|0|-1.5|0.10|1.00|-7|0.000001|123456789012345678901.25|NaN|Infinity|";
    case TYPE_TEXT:
    case TYPE_VARCHAR: return WORDS;
    case TYPE_BPCHAR: return "a|A|b|a  ||é|😀|～|";
    case TYPE_BYTEA: return "\\x61|\\x41|\\x|\\x00|\\x6100|\\xff|\\x5c27|";
    case TYPE_UUID:
        return "00000000-0000-0000-0000-000000000001|ffffffff-0000-0000-0000-000000000000|7fffffff-0000-0000-8000-"
               "000000000000|";
    case TYPE_BIT:
    case TYPE_VARBIT: return "1010|0110|1|";
    case TYPE_DATE: return MOMENTS;
    case TYPE_TIME: return "12:34:56.789|00:00|23:59:59.999999|24:00|";
    case TYPE_TIMETZ: return "12:00+02|10:00+00|23:59:59.999999-08|";
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ: return "2024-02-29 23:59:59.999999|1969-12-31 12:34:56.5|" MOMENTS;
    case TYPE_INTERVAL: return "1 day|24 hours|1 mon|0|-1 year 2 days 03:04:05.6|30 days|";
    case TYPE_JSON:
    case TYPE_JSONB: return DOCUMENTS;
    case TYPE_JSONPATH: return "$.a|$[*]|$.a == 1|";
    case ARRAY_OF(TYPE_INT4): return "{1,2}|{2}|{}|{1,NULL}|{{1,2},{7,0}}|";
    case ARRAY_OF(TYPE_TEXT): return "{a,b}|{A}|{B}|{}|{a,NULL}|{\"a \",😀}|";
    default: return NULL;
    }
}

const char *edges_for_function(const char *name, size_t argument, TypeId type) {
    static const struct {
        const char *names;
        size_t argument;
        const char *values;
    } meaningful[] = {
        {"|extract|date_part|date_trunc|", 0,
         "year|quarter|month|week|day|hour|minute|second|dow|isodow|doy|epoch|century|decade|isoyear|"},
        {"|to_char|to_date|to_timestamp|to_number|", 1, "YYYY-MM-DD|HH24:MI:SS|999.99|Mon|"},
        {"|encode|decode|", 1, "hex|base64|escape|"},
        {"|convert_to|convert_from|", 1, "UTF8|"},
        {"|timezone|", 0, "UTC|Asia/Tokyo|"},
        {"|normalize|is_normalized|", 1, "NFC|NFD|"},
    };
    if (type == TYPE_INTERVAL && string_equal(name, "timezone")) return "2 hours|-05:30|0|1 mon|";
    if (type != TYPE_TEXT) return NULL;
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(meaningful); i++) {
        for (const char *at = meaningful[i].names; at[1] != '\0'; at = strchr(at + 1, '|')) {
            bool is_named = strncmp(at + 1, name, length) == 0 && at[length + 1] == '|';
            if (is_named && meaningful[i].argument == argument) return meaningful[i].values;
        }
    }
    return NULL;
}
