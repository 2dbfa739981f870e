/* dialect/file/load.c: finds a dialect's text, and reads it line by line. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "dialect/file/reader.h"
#include "dialect/rewrite.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_FILE_BYTES = 1 << 20, MOST_EXTENDS = 8, SQLSTATE_LENGTH = 5, MOST_LIMIT_DIGITS = 9 };

static const struct {
    const char *name, *text;
} built_in[] = {
#include "dialects.inc"
};

/* Cautious enough for a source that nobody has measured. */
static const Dialect defaults = {
    .quote = '"',
    .marker = "?",
    .limits = {[LIMIT_DEPTH] = 16,
               [LIMIT_HEIGHT] = 500,
               [LIMIT_SUBQUERIES] = 4,
               [LIMIT_LENGTH] = 65536,
               [LIMIT_COLUMNS] = 250,
               [LIMIT_PARAMETERS] = 250,
               [LIMIT_TABLES] = 12,
               [LIMIT_BRANCHES] = 50,
               [LIMIT_DIGITS] = 38},
};

typedef struct File {
    Reader reader;
    int extends_depth;
    bool has_directives;
    List own_entries, inherited_entries;
} File;

static bool load_file(Reader reader, const char *name_or_path, int extends_depth, List *entries);

static bool is_path(const char *name) { return strpbrk(name, "/.") != NULL; }

static const char *name_of(const char *name_or_path, Arena *arena, Error *error) {
    const char *slash = strrchr(name_or_path, '/'), *name = slash != NULL ? slash + 1 : name_or_path;
    return arena_string(arena, (Text){name, strcspn(name, ".")}, error);
}

/* A relative path starts from the file that gives it. */
static bool read_extends(File *file, Text rest) {
    Reader *reader = &file->reader;
    if (file->has_directives) return reader_fail(reader, "\"extends\" must come first");
    if (file->extends_depth == MOST_EXTENDS) return reader_fail(reader, "dialects extend each other too deeply");
    const char *base = arena_string(reader->arena, rest, reader->error), *slash = strrchr(reader->file, '/');
    TRY(base && list_push_made(reader->arena, &reader->dialect->bases, name_of(base, reader->arena, reader->error),
                               reader->error));
    if (is_path(base) && *base != '/' && slash != NULL) {
        TRY(base =
                arena_printf(reader->arena, reader->error, "%.*s/%s", (int)(slash - reader->file), reader->file, base));
    }
    if (load_file(*reader, base, file->extends_depth + 1, &file->inherited_entries)) return true;
    if (error_is(reader->error, SQLSTATE_CONFIG_FILE_ERROR) || error_is(reader->error, SQLSTATE_OUT_OF_MEMORY))
        return false;
    return reader_fail(reader, "%s", reader->error->message);
}

static bool read_quote(File *file, Text rest) {
    if (!text_is(rest, "\"") && !text_is(rest, "`")) return reader_fail(&file->reader, "the quote must be \" or `");
    file->reader.dialect->quote = rest.data[0];
    return true;
}

static bool read_marker(File *file, Text rest) {
    Reader *reader = &file->reader;
    if (!text_is(rest, "$n") && !text_is(rest, "?n") && !text_is(rest, "?")) {
        return reader_fail(reader, "the marker must be $n, ?n or ?");
    }
    return (reader->dialect->marker = arena_string(reader->arena, rest, reader->error)) != NULL;
}

static bool set_features(File *file, Text rest, bool value) {
    do {
        Text word = take_word(&rest);
        Feature feature = 0;
        while (feature < FEATURE_COUNT && !text_is(word, feature_name(feature))) feature++;
        if (feature == FEATURE_COUNT) return reader_fail(&file->reader, "unknown feature \"%.*s\"", TEXT_ARGS(word));
        file->reader.dialect->features[feature] = value;
    } while (rest.length > 0);
    return true;
}

static bool read_has(File *file, Text rest) { return set_features(file, rest, true); }
static bool read_lacks(File *file, Text rest) { return set_features(file, rest, false); }

static bool read_limit(File *file, Text rest) {
    Text word = take_word(&rest);
    Limit limit = 0;
    while (limit < LIMIT_COUNT && !text_is(word, limit_name(limit))) limit++;
    if (limit == LIMIT_COUNT) return reader_fail(&file->reader, "unknown limit \"%.*s\"", TEXT_ARGS(word));
    size_t value = 0, digits = 0;
    for (; digits < MIN(rest.length, MOST_LIMIT_DIGITS) && ascii_is_digit(rest.data[digits]); digits++) {
        value = value * 10 + (size_t)(rest.data[digits] - '0');
    }
    if (digits == 0 || digits < rest.length) {
        return reader_fail(&file->reader, "a limit must be a whole number of at most %d digits", MOST_LIMIT_DIGITS);
    }
    file->reader.dialect->limits[limit] = value;
    return true;
}

static bool read_family(File *file, Text rest) {
    Reader *reader = &file->reader;
    Text name = take_word(&rest);
    if (!text_is(take_word(&rest), "=") || rest.length == 0) {
        return reader_fail(reader, "a family looks like: family integer = int2 int4 int8");
    }
    TypeSet *types = arena_alloc(reader->arena, sizeof *types, reader->error);
    TRY(types && arena_copy_text(reader->arena, name, &name, reader->error));
    while (rest.length > 0) TRY(parse_types(reader, take_word(&rest), types));
    return map_put(reader->arena, &reader->dialect->families, name, types, reader->error);
}

static bool read_sqlstate(File *file, Text rest) {
    Reader *reader = &file->reader;
    Text codes = take_until(&rest, " => ");
    if (text_trim(rest).length != SQLSTATE_LENGTH) {
        return reader_fail(reader, "a mapping looks like: sqlstate 42S02 => 42P01");
    }
    const char *sqlstate = arena_string(reader->arena, text_trim(rest), reader->error);
    TRY(sqlstate && arena_copy_text(reader->arena, codes, &codes, reader->error));
    while (codes.length > 0) {
        TRY(map_put(reader->arena, &reader->dialect->sqlstates, take_word(&codes), sqlstate, reader->error));
    }
    return true;
}

static bool read_odbc(File *file, Text rest) {
    Reader *reader = &file->reader;
    return list_push_made(reader->arena, &reader->dialect->odbc_lines, arena_string(reader->arena, rest, reader->error),
                          reader->error);
}

static bool read_directive(File *file, Text line) {
    static const struct {
        const char *word;
        bool (*read)(File *file, Text rest);
    } settings[] = {
        {"extends", read_extends}, {"quote", read_quote},       {"marker", read_marker},
        {"has", read_has},         {"lacks", read_lacks},       {"limit", read_limit},
        {"family", read_family},   {"sqlstate", read_sqlstate}, {"odbc", read_odbc},
    };
    Reader *reader = &file->reader;
    Text rest = line, word = take_word(&rest);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (text_is(word, settings[i].word)) return settings[i].read(file, rest);
    }
    for (EntryKind kind = 0; kind < ENTRY_KIND_COUNT; kind++) {
        if (!text_is(word, entry_kind_name(kind))) continue;
        return list_push_made(reader->arena, &file->own_entries, parse_entry(reader, kind, line), reader->error);
    }
    return reader_fail(reader, "unknown directive \"%.*s\"", TEXT_ARGS(word));
}

static bool flush_directive(File *file, Buffer *directive) {
    TRY(buffer_check(directive, file->reader.error));
    if (directive->length == 0) return true;
    TRY(read_directive(file, buffer_text(directive)));
    file->has_directives = true;
    buffer_clear(directive);
    return true;
}

/* An indented line continues the one before it. */
static bool read_lines(File *file, Text text, Buffer *directive) {
    if (text_starts_with(text, BYTE_ORDER_MARK)) text = text_slice(text, strlen(BYTE_ORDER_MARK), text.length);
    for (int number = 1; text.length > 0; number++) {
        const char *newline = memchr(text.data, '\n', text.length);
        size_t length = newline != NULL ? (size_t)(newline - text.data) + 1 : text.length;
        Text line = text_trim(text_slice(text, 0, length));
        bool is_indented = ascii_is_space(text.data[0]);
        text = text_slice(text, length, text.length);
        if (line.length == 0 || line.data[0] == '#') continue;
        if (!is_indented) TRY(flush_directive(file, directive));
        if (directive->length == 0) file->reader.line = number;
        if (utf8_valid_length(line) < line.length) {
            return reader_fail(&file->reader, "this is not UTF-8 text");
        }
        if (directive->length > 0) buffer_append_char(directive, ' ');
        buffer_append_text(directive, line);
    }
    return flush_directive(file, directive);
}

static bool read_path(const char *path, Buffer *out, Error *error) {
    FILE *stream = fopen(path, "rbe");
    char *room = stream != NULL ? buffer_reserve(out, MOST_FILE_BYTES) : NULL;
    if (room != NULL) out->length = fread(room, 1, MOST_FILE_BYTES, stream);
    int cause = stream == NULL || ferror(stream) ? errno : out->length == MOST_FILE_BYTES ? EFBIG : 0;
    if (stream != NULL) fclose(stream);
    if (cause == 0) return buffer_check(out, error);
    errno = cause;
    return error_set(error, cause == ENOENT ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR,
                     "could not read dialect file \"%s\": %m", path);
}

const char *dialect_built_in(size_t index) { return index < COUNT_OF(built_in) ? built_in[index].name : NULL; }

static bool find_built_in(const char *name, Text *out, Error *error) {
    Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (string_equal(name, built_in[i].name)) *out = text_of(built_in[i].text);
        buffer_printf(&names, "%s%s", i > 0 ? ", " : "", built_in[i].name);
    }
    if (out->data == NULL) {
        error_write(error, 0, SQLSTATE_UNDEFINED_OBJECT, "dialect \"%s\" does not exist", name);
        error_write_hint(error, "Give a file's path, or one of: %.*s.", TEXT_ARGS(buffer_text(&names)));
    }
    buffer_free(&names);
    return out->data != NULL;
}

static bool load_file(Reader reader, const char *name_or_path, int extends_depth, List *entries) {
    bool is_file = is_path(name_or_path);
    TRY(reader.file = arena_printf(reader.arena, reader.error, "%s%s", name_or_path, is_file ? "" : ".dialect"));
    File file = {reader, extends_depth};
    Buffer contents = {0}, directive = {0};
    Text text = {0};
    bool ok =
        is_file ? read_path(name_or_path, &contents, reader.error) : find_built_in(name_or_path, &text, reader.error);
    ok = ok && read_lines(&file, is_file ? buffer_text(&contents) : text, &directive);
    buffer_free(&contents);
    buffer_free(&directive);
    return ok && list_extend(reader.arena, entries, file.own_entries, reader.error) &&
           list_extend(reader.arena, entries, file.inherited_entries, reader.error);
}

static bool index_entry(const Reader *reader, const Entry *entry) {
    Map *by_name = &reader->dialect->by_name[entry->kind];
    LIST_EACH (const char, name, entry->names) {
        List *entries = map_get(by_name, text_of(name));
        if (entries == NULL) {
            TRY(entries = arena_alloc(reader->arena, sizeof *entries, reader->error));
            TRY(map_put(reader->arena, by_name, text_of(name), entries, reader->error));
        }
        TRY(list_push(reader->arena, entries, entry, reader->error));
    }
    return true;
}

/* A template may use a form that a later line defines. */
static bool check_forms(Reader reader, const Entry *entry) {
    reader.file = entry->file;
    reader.line = entry->line;
    LIST_EACH (const TemplatePart, part, entry->parts) {
        if (part->kind != PART_ARGUMENT || part->text == NULL || rewrite_exists(part->text)) continue;
        if (dialect_entries_named(reader.dialect, ENTRY_FORM, part->text).count > 0) continue;
        return reader_fail(&reader, "unknown form \"%s\"", part->text);
    }
    return true;
}

const Dialect *dialect_load(const char *name_or_path, Arena *arena, Error *error) {
    Dialect *dialect = arena_copy(arena, &defaults, sizeof defaults, error);
    Reader reader = {.dialect = dialect, .arena = arena, .error = error};
    TRY(dialect && load_file(reader, name_or_path, 0, &dialect->entries));
    LIST_EACH (const Entry, entry, dialect->entries) TRY(index_entry(&reader, entry));
    LIST_EACH (const Entry, entry, dialect->entries) TRY(check_forms(reader, entry));
    TRY(dialect->name = name_of(name_or_path, arena, error));
    return dialect;
}
