/* engine/copy_options.c: the options of COPY, checked and with their defaults. */
#include "engine/copy_options.h"

#include "types/integer.h"

typedef enum OptionId {
    OPTION_FORMAT,
    OPTION_DELIMITER,
    OPTION_NULL,
    OPTION_ENCODING,
    OPTION_QUOTE, /* from here to OPTION_FORCE_NULL, only for CSV */
    OPTION_ESCAPE,
    OPTION_FORCE_QUOTE, /* from here on, the value is optional or a list */
    OPTION_FORCE_NOT_NULL,
    OPTION_FORCE_NULL,
    OPTION_HEADER,
    OPTION_FREEZE,
    OPTION_COUNT,
} OptionId;

static const char *const option_names[OPTION_COUNT] = {"format",     "delimiter", "null",        "encoding",
                                                       "quote",      "escape",    "force_quote", "force_not_null",
                                                       "force_null", "header",    "freeze"};

#define refuse(error, ...) error_set(error, SQLSTATE_NOT_SUPPORTED, __VA_ARGS__)
#define invalid(error, ...) error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, __VA_ARGS__)

static bool sort_options(List options, const AstOption **given, Error *error) {
    LIST_EACH (const AstOption, option, options) {
        OptionId id = 0;
        while (id < OPTION_COUNT && !string_equal(option_names[id], option->name)) id++;
        if (id == OPTION_COUNT)
            return error_at(error, option->position, SQLSTATE_SYNTAX_ERROR, "option \"%s\" not recognized",
                            option->name);
        if (given[id] != NULL)
            return error_at(error, option->position, SQLSTATE_SYNTAX_ERROR, "conflicting or redundant options");
        if (id < OPTION_FORCE_QUOTE && option->value == NULL)
            return error_at(error, option->position, SQLSTATE_SYNTAX_ERROR, "%s requires a parameter", option->name);
        given[id] = option;
    }
    return true;
}

static bool read_format(const AstOption *option, CopyOptions *out, Error *error) {
    const char *name = option != NULL ? option->value : "text";
    if (string_equal(name, "csv"))
        *out = (CopyOptions){.format = COPY_CSV, .delimiter = ',', .quote = '"', .null = ""};
    else if (string_equal(name, "text") || string_equal(name, "binary"))
        *out = (CopyOptions){.format = name[0] == 't' ? COPY_TEXT : COPY_BINARY, .delimiter = '\t', .null = "\\N"};
    else
        return invalid(error, "COPY format \"%s\" not recognized", name);
    return true;
}

static bool read_header(const AstOption *option, bool is_from, CopyOptions *out, Error *error) {
    if (option == NULL) return true;
    bool on = true, matches = option->value != NULL && string_equal_folded(option->value, "match");
    if (!matches && option->value != NULL && !boolean_parse(text_of(option->value), &on))
        return error_set(error, SQLSTATE_SYNTAX_ERROR, "header requires a Boolean value or \"match\"");
    if (matches && !is_from) return refuse(error, "cannot use \"match\" with HEADER in COPY TO");
    if (on && out->format == COPY_BINARY) return refuse(error, "cannot specify HEADER in BINARY mode");
    out->header = matches ? COPY_HEADER_MATCH : on ? COPY_HEADER : COPY_NO_HEADER;
    return true;
}

static bool read_character(const AstOption *option, char *out, Error *error) {
    if (option == NULL) return true;
    *out = option->value[0];
    return strlen(option->value) == 1 || refuse(error, "COPY %s must be a single one-byte character", option->name);
}

static bool read_columns(const AstOption *option, bool is_allowed, List *out, Error *error) {
    if (option == NULL) return true;
    if (option->values.count == 0)
        return invalid(error, "argument to option \"%s\" must be a list of column names", option->name);
    *out = option->values;
    return is_allowed || refuse(error, "COPY %s is not available in this direction", option->name);
}

static bool check_fit(const AstOption *const *given, CopyFormat format, Error *error) {
    if (format == COPY_BINARY && (given[OPTION_DELIMITER] != NULL || given[OPTION_NULL] != NULL))
        return error_set(error, SQLSTATE_SYNTAX_ERROR, "cannot specify %s in BINARY mode",
                         given[OPTION_DELIMITER] != NULL ? "DELIMITER" : "NULL");
    for (OptionId id = OPTION_QUOTE; id <= OPTION_FORCE_NULL; id++)
        if (given[id] != NULL && format != COPY_CSV)
            return refuse(error, "COPY %s available only in CSV mode", option_names[id]);
    const char *encoding = given[OPTION_ENCODING] != NULL ? given[OPTION_ENCODING]->value : "utf8";
    return string_equal_folded(encoding, "utf8") || string_equal_folded(encoding, "utf-8") ||
           refuse(error, "COPY encoding \"%s\" is not supported", encoding);
}

/* Refuses characters that would make the data ambiguous. */
static bool check_characters(const CopyOptions *options, Error *error) {
    char delimiter = options->delimiter;
    if (delimiter == '\r' || delimiter == '\n')
        return invalid(error, "COPY delimiter cannot be newline or carriage return");
    if (strpbrk(options->null, "\r\n") != NULL)
        return invalid(error, "COPY null representation cannot use newline or carriage return");
    bool starts_escape =
        delimiter == '\\' || delimiter == '.' || ascii_is_digit(delimiter) || (delimiter >= 'a' && delimiter <= 'z');
    if (options->format != COPY_CSV && starts_escape)
        return invalid(error, "COPY delimiter cannot be \"%c\"", delimiter);
    if (delimiter == options->quote) return invalid(error, "COPY delimiter and quote must be different");
    if (strchr(options->null, delimiter) != NULL)
        return refuse(error, "COPY delimiter must not appear in the NULL specification");
    return options->format != COPY_CSV || strchr(options->null, options->quote) == NULL ||
           refuse(error, "CSV quote character must not appear in the NULL specification");
}

bool copy_options_read(const AstCopy *copy, CopyOptions *out, Error *error) {
    const AstOption *given[OPTION_COUNT] = {0};
    TRY(sort_options(copy->options, given, error) && read_format(given[OPTION_FORMAT], out, error));
    TRY(check_fit(given, out->format, error) && read_header(given[OPTION_HEADER], copy->is_from, out, error));
    TRY(read_character(given[OPTION_DELIMITER], &out->delimiter, error) &&
        read_character(given[OPTION_QUOTE], &out->quote, error));
    out->escape = out->quote;
    TRY(read_character(given[OPTION_ESCAPE], &out->escape, error));
    if (given[OPTION_NULL] != NULL) out->null = given[OPTION_NULL]->value;

    const AstOption *force_quote = given[OPTION_FORCE_QUOTE];
    out->quotes_all = force_quote != NULL && force_quote->value != NULL && string_equal(force_quote->value, "*");
    if (out->quotes_all && copy->is_from) return refuse(error, "COPY force_quote is not available in this direction");
    if (!out->quotes_all) TRY(read_columns(force_quote, !copy->is_from, &out->force_quote, error));
    return read_columns(given[OPTION_FORCE_NOT_NULL], copy->is_from, &out->force_not_null, error) &&
           read_columns(given[OPTION_FORCE_NULL], copy->is_from, &out->force_null, error) &&
           check_characters(out, error);
}
