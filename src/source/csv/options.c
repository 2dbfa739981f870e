#include "source/csv/options.h"

#include "source/option.h"
#include "types/integer.h"

const char *const csv_option_names[] = {"delimiter", "encoding", "decimal",     "date_order",        "header", "skip",
                                        "null",      "pad_rows", "sample_rows", "skip_after_header", NULL};

typedef struct Choice {
    const char *word;
    unsigned meaning;
} Choice;

static const Choice encodings[] = {{"utf-8", CSV_UTF8},
                                   {"utf8", CSV_UTF8},
                                   {"utf-16le", CSV_UTF16_LITTLE},
                                   {"utf-16be", CSV_UTF16_BIG},
                                   {"windows-1252", CSV_WINDOWS_1252},
                                   {"win1252", CSV_WINDOWS_1252},
                                   {"latin1", CSV_WINDOWS_1252},
                                   {NULL}};
static const Choice decimals[] = {{".", CSV_DECIMAL_POINT}, {",", CSV_DECIMAL_COMMA}, {NULL}};
static const Choice date_orders[] = {{"dmy", CSV_DAY_FIRST}, {"mdy", CSV_MONTH_FIRST}, {"ymd", CSV_YEAR_FIRST}, {NULL}};

/* 0 if the word is none of them. */
static unsigned choose(const Choice *choices, const char *word) {
    while (choices->word != NULL && !string_equal_folded(choices->word, word)) choices++;
    return choices->meaning;
}

static bool read_delimiter(const char *value, char *out) {
    if (string_equal_folded(value, "tab") || string_equal(value, "\\t")) value = "\t";
    *out = value[0];
    return strlen(value) == 1 && strchr("\"\r\n", value[0]) == NULL;
}

/* Returns what the option takes, or NULL if the value is good. */
static const char *apply(CsvOptions *options, const char *name, const char *value) {
    if (string_equal(name, "delimiter")) {
        return read_delimiter(value, &options->delimiter) ? NULL : "'tab', or one ASCII character other than a quote";
    }
    if (string_equal(name, "encoding")) {
        options->encoding = (CsvEncoding)choose(encodings, value);
        return options->encoding != CSV_ENCODING_UNKNOWN ? NULL : "'utf-8', 'utf-16le', 'utf-16be' or 'windows-1252'";
    }
    if (string_equal(name, "decimal")) {
        options->decimal = choose(decimals, value);
        return options->decimal != 0 ? NULL : "'.' or ','";
    }
    if (string_equal(name, "date_order")) {
        options->date_order = choose(date_orders, value);
        return options->date_order != 0 ? NULL : "'dmy', 'mdy' or 'ymd'";
    }
    if (string_equal(name, "header")) {
        bool is_present = false;
        if (!boolean_parse(text_of(value), &is_present)) return "true or false";
        options->header = is_present ? CSV_HEADER_PRESENT : CSV_HEADER_ABSENT;
        return NULL;
    }
    if (string_equal(name, "skip")) {
        options->has_skip = true;
        return option_read_count(value, &options->skip) ? NULL : "a number of lines";
    }
    if (string_equal(name, "skip_after_header"))
        return option_read_count(value, &options->skip_after_header) ? NULL : "a number of lines";
    if (string_equal(name, "sample_rows")) {
        options->sample_rows = SIZE_MAX;
        bool is_good = string_equal_folded(value, "all") || option_read_count(value, &options->sample_rows);
        return is_good && options->sample_rows > 0 ? NULL : "a number of rows above zero, or 'all'";
    }
    if (string_equal(name, "pad_rows"))
        return boolean_parse(text_of(value), &options->pads_rows) ? NULL : "true or false";
    options->null_text = value;
    return NULL;
}

bool csv_options_set(CsvOptions *options, const char *name, const char *value, Error *error) {
    const char *expected = apply(options, name, value);
    return expected == NULL || option_invalid(name, value, expected, error);
}
