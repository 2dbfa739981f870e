/* source/column_types.c: the option column_types, as in 'orders.total numeric(12,2), "Log".at bigint'. */
#include "source/settings.h"

#define NAME_ENDS ".,\" \t\r\n"

enum { MAX_MODIFIERS = 2, MAX_MODIFIER = 100000000 };

typedef struct Reader {
    const char *text, *at;
    Arena *arena;
    Error *error;
} Reader;

static bool malformed(Reader *reader) {
    error_write(reader->error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid value for option \"column_types\": \"%s\"",
                reader->text);
    return error_hint(reader->error, "Write it as 'table.column type, table.column type'.");
}

static void skip_blanks(Reader *reader) {
    while (ascii_is_space(*reader->at)) reader->at++;
}

static bool accept_char(Reader *reader, char wanted) {
    skip_blanks(reader);
    if (*reader->at != wanted) return false;
    reader->at++;
    return true;
}

static bool read_name(Reader *reader, const char **out) {
    Buffer name = {0};
    bool is_whole = true;
    if (accept_char(reader, '"')) {
        for (; *reader->at != '\0' && (reader->at[0] != '"' || reader->at[1] == '"'); reader->at++) {
            reader->at += *reader->at == '"';
            buffer_append_char(&name, *reader->at);
        }
        is_whole = accept_char(reader, '"');
    } else {
        size_t length = strcspn(reader->at, NAME_ENDS);
        buffer_append(&name, reader->at, length);
        reader->at += length;
    }
    TRY(*out = buffer_finish_string(&name, reader->arena, reader->error));
    return (is_whole && **out != '\0') || malformed(reader);
}

static TypeId find_type(const char *name) {
    static const struct {
        const char *name;
        TypeId id;
    } aliases[] = {{"int", TYPE_INT4},      {"decimal", TYPE_NUMERIC}, {"float", TYPE_FLOAT8},
                   {"double", TYPE_FLOAT8}, {"char", TYPE_BPCHAR},     {"datetime", TYPE_TIMESTAMP}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (string_equal(aliases[i].name, name)) return aliases[i].id;
    }
    for (TypeId id = TYPE_BOOL; id <= TYPE_JSONB; id++) {
        if (string_equal(type_info(id)->name, name) || string_equal(type_name(id), name)) return id;
    }
    return TYPE_NONE;
}

static bool read_modifier(Reader *reader, Type *type) {
    int32_t numbers[MAX_MODIFIERS] = {0};
    size_t count = 0;
    do {
        skip_blanks(reader);
        if (count == MAX_MODIFIERS || !ascii_is_digit(*reader->at)) return malformed(reader);
        for (; ascii_is_digit(*reader->at) && numbers[count] < MAX_MODIFIER; reader->at++) {
            numbers[count] = numbers[count] * 10 + (*reader->at - '0');
        }
        count++;
    } while (accept_char(reader, ','));
    if (!accept_char(reader, ')')) return malformed(reader);
    return type_make_modifier(type->id, numbers, count, &type->modifier, reader->error);
}

static bool read_type(Reader *reader, Type *out) {
    Text words = {reader->at, strcspn(reader->at, "(,")};
    reader->at += words.length;
    char *name = arena_string(reader->arena, text_trim(words), reader->error);
    TRY(name);
    if (*name == '\0') return malformed(reader);
    for (char *c = name; *c != '\0'; c++) *c = ascii_lower(*c);
    *out = type_of(find_type(name));
    if (out->id == TYPE_NONE) {
        return error_set(reader->error, SQLSTATE_UNDEFINED_OBJECT, "type \"%s\" in column_types does not exist", name);
    }
    return !accept_char(reader, '(') || read_modifier(reader, out);
}

bool settings_parse_column_types(const char *text, Arena *arena, List *out, Error *error) {
    Reader reader = {text, text, arena, error};
    do {
        ColumnOverride *override = arena_alloc(arena, sizeof *override, error);
        TRY(override && read_name(&reader, &override->table));
        if (!accept_char(&reader, '.')) return malformed(&reader);
        TRY(read_name(&reader, &override->column) && read_type(&reader, &override->type));
        TRY(list_push(arena, out, override, error));
    } while (accept_char(&reader, ','));
    return *reader.at == '\0' || malformed(&reader);
}

static void write_name(const char *name, Buffer *out) {
    bool needs_quotes = strpbrk(name, NAME_ENDS) != NULL;
    if (needs_quotes) buffer_append_char(out, '"');
    for (; *name != '\0'; name++) buffer_append_repeated(out, *name, *name == '"' || *name == '\'' ? 2 : 1);
    if (needs_quotes) buffer_append_char(out, '"');
}

void settings_write_column(const char *table, const char *column, Buffer *out) {
    write_name(table, out);
    buffer_append_char(out, '.');
    write_name(column, out);
}

const Type *settings_column_type(const Source *source, const char *table, const char *column) {
    const Type *found = NULL;
    LIST_EACH (const ColumnOverride, override, source->settings.column_types) {
        if (!string_equal_folded(override->table, table) || !string_equal_folded(override->column, column)) continue;
        if (found == NULL || (string_equal(override->table, table) && string_equal(override->column, column))) {
            found = &override->type;
        }
    }
    return found;
}
