#include "source/sqlite/declared.h"

#include "types/numeric.h"

static bool mentions(const char *declaration, const char *word) {
    size_t length = strlen(word), available = strlen(declaration);
    for (size_t at = 0; at + length <= available; at++) {
        if (text_is_folded((Text){declaration + at, length}, word)) return true;
    }
    return false;
}

const char *declared_affinity(const char *declaration) {
    if (mentions(declaration, "int")) return "integer";
    if (mentions(declaration, "char") || mentions(declaration, "clob") || mentions(declaration, "text")) return "text";
    if (*declaration == '\0' || mentions(declaration, "blob") || string_equal_folded(declaration, "any")) return "none";
    if (mentions(declaration, "real") || mentions(declaration, "floa") || mentions(declaration, "doub")) return "real";
    return "numeric";
}

static const char *read_count(const char *at, int *out) {
    at += strspn(at, " \t\r\n");
    for (*out = 0; ascii_is_digit(*at) && *out <= NUMERIC_MAX_PRECISION; at++) *out = *out * 10 + (*at - '0');
    return at + strspn(at, " \t\r\n");
}

/* SQLite accepts any numbers here; those that PostgreSQL would refuse set no limit. */
static Type numeric_type(const char *declaration) {
    Type type = type_of(TYPE_NUMERIC);
    const char *at = strchr(declaration, '(');
    if (at == NULL) return type;
    int precision, scale = 0;
    at = read_count(at + 1, &precision);
    if (*at == ',') at = read_count(at + 1, &scale);
    if (*at == ')' && precision >= 1 && MAX(precision, scale) <= NUMERIC_MAX_PRECISION) {
        type.modifier = numeric_modifier(precision, scale);
    }
    return type;
}

Type declared_type(const char *declaration) {
    static const struct {
        const char *word;
        TypeId id;
    } first_words[] = {
        {"numeric", TYPE_NUMERIC},    {"decimal", TYPE_NUMERIC},     {"dec", TYPE_NUMERIC},
        {"boolean", TYPE_BOOL},       {"bool", TYPE_BOOL},           {"date", TYPE_DATE},
        {"datetime", TYPE_TIMESTAMP}, {"timestamp", TYPE_TIMESTAMP}, {"timestamptz", TYPE_TIMESTAMP},
        {"bytea", TYPE_BYTEA},        {"binary", TYPE_BYTEA},        {"varbinary", TYPE_BYTEA},
        {"interval", TYPE_NONE},      {"point", TYPE_NONE},
    };
    Text first = {declaration, strcspn(declaration, " \t\r\n(")};
    for (size_t i = 0; i < COUNT_OF(first_words); i++) {
        if (!text_is_folded(first, first_words[i].word)) continue;
        return first_words[i].id == TYPE_NUMERIC ? numeric_type(declaration) : type_of(first_words[i].id);
    }
    const char *affinity = declared_affinity(declaration);
    if (string_equal(affinity, "integer")) return type_of(TYPE_INT8);
    if (string_equal(affinity, "real")) return type_of(TYPE_FLOAT8);
    if (string_equal(affinity, "text") || *declaration == '\0') return type_of(TYPE_TEXT);
    return type_of(mentions(declaration, "blob") ? TYPE_BYTEA : TYPE_NONE);
}

/* The first of `stops` outside quotes, comments and inner brackets, or the end. */
static const char *scan_to(const char *at, const char *stops) {
    for (int depth = 0; *at != '\0' && (depth > 0 || strchr(stops, *at) == NULL); at++) {
        depth += (*at == '(') - (*at == ')');
        const char *last = at;
        if (*at == '\'' || *at == '"' || *at == '`' || *at == '[') last = strchr(at + 1, *at == '[' ? ']' : *at);
        if (at[0] == '-' && at[1] == '-') last = strchr(at, '\n');
        if (at[0] == '/' && at[1] == '*') last = strstr(at + 2, "*/");
        if (last == NULL) return at + strlen(at);
        at = last;
    }
    return at;
}

static Text without_last_word(Text text, const char *word) {
    size_t length = strlen(word);
    if (text.length <= length || !text_is_folded(text_slice(text, text.length - length, text.length), word))
        return text;
    return text_trim(text_slice(text, 0, text.length - length));
}

Text declared_index_key(const char *sql, size_t position) {
    const char *start = scan_to(sql, "(");
    for (; position > 0 && (*start == '(' || *start == ','); position--) start = scan_to(start + 1, ",)");
    if (*start != '(' && *start != ',') return (Text){0};
    Text key = text_trim((Text){start + 1, (size_t)(scan_to(start + 1, ",)") - start - 1)});
    return without_last_word(without_last_word(key, " asc"), " desc");
}

/* From the bracket that closes a statement's first list. */
static const char *after_list(const char *sql) {
    const char *at = scan_to(sql, "(");
    return *at != '\0' ? scan_to(at + 1, ")") : at;
}

/* Only WITHOUT ROWID has a W, and only STRICT an S. */
TableOptions declared_table_options(const char *sql) {
    const char *options = after_list(sql);
    return (TableOptions){*scan_to(options, "Ww") != '\0', *scan_to(options, "Ss") != '\0'};
}

Text declared_index_predicate(const char *sql) {
    const char *at = scan_to(after_list(sql), "Ww");
    return strlen(at) > strlen("where") ? text_trim(text_of(at + strlen("where"))) : (Text){0};
}

static bool is_name_byte(char c) {
    return ascii_is_alpha(c) || ascii_is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

Text declared_view_query(const char *sql) {
    for (const char *at = scan_to(sql, "Aa"); *at != '\0'; at = scan_to(at + 1, "Aa")) {
        bool starts_word = at > sql && !is_name_byte(at[-1]);
        if (starts_word && ascii_lower(at[1]) == 's' && !is_name_byte(at[2])) return text_trim(text_of(at + 2));
    }
    return (Text){0};
}
