/* dialect/file/entry.c: parses an entry's names, signature and guards. */
#include "dialect/file/reader.h"

_Static_assert(TYPE_ID_COUNT <= 64, "a TypeSet has a bit for each type");

static const TypeSet every_type = {UINT64_MAX, UINT64_MAX};

static bool find_types(const Reader *reader, Text name, TypeSet *out) {
    const TypeSet *family = map_get(&reader->dialect->families, name);
    if (family != NULL || text_is(name, "any")) {
        *out = family != NULL ? *family : every_type;
        return true;
    }
    for (TypeId type = TYPE_BOOL; type < TYPE_ANY; type++) {
        if (!text_is(name, type_info(type)->name)) continue;
        *out = (TypeSet){UINT64_C(1) << type};
        return true;
    }
    reader_complain(reader, "\"%.*s\" is neither a type nor a family", TEXT_ARGS(name));
    return error_hint(reader->error, "Types have the names that pg_type gives them, such as int4, float8 and bpchar.");
}

bool parse_types(const Reader *reader, Text word, TypeSet *out) {
    do {
        Text name = take_until(&word, "|");
        bool is_array = text_ends_with(name, "[]");
        TypeSet found = {0};
        TRY(find_types(reader, text_slice(name, 0, name.length - (is_array ? strlen("[]") : 0)), &found));
        out->scalars |= is_array ? 0 : found.scalars;
        out->arrays |= is_array ? found.scalars : found.arrays;
    } while (word.data != NULL);
    return true;
}

static bool push_string(const Reader *reader, List *list, Text text) {
    return list_push_made(reader->arena, list, arena_string(reader->arena, text, reader->error), reader->error);
}

/* `text` follows the opening bracket. */
static bool parse_signature(const Reader *reader, Text text, Entry *entry) {
    Text inside = take_until(&text, ")");
    if (text.data == NULL || text.length > 0) return reader_fail(reader, "a signature must end with \")\"");
    entry->has_signature = true;
    entry->is_variadic = text_ends_with(inside, "...");
    if (entry->is_variadic) inside.length -= strlen("...");
    for (bool has_more = entry->is_variadic || inside.length > 0; has_more; has_more = inside.data != NULL) {
        TypeSet *types = arena_alloc(reader->arena, sizeof *types, reader->error);
        TRY(list_push_made(reader->arena, &entry->parameters, types, reader->error));
        TRY(parse_types(reader, take_until(&inside, ","), types));
    }
    return true;
}

static bool parse_guard(const Reader *reader, Text text, Guard *guard) {
    Text rest = text, word = take_word(&rest);
    guard->is_negated = text_is(word, "not");
    if (guard->is_negated) word = take_word(&rest);
    guard->has_subject = take_arguments(&word, &guard->subject);
    if (guard->has_subject && word.length == 0) word = take_word(&rest);
    if (guard->has_subject && (text_is(word, "=") || text_is(word, "<=") || text_is(word, ">="))) {
        TRY(guard->comparison = arena_string(reader->arena, word, reader->error));
        word = take_word(&rest);
    }
    if (word.length == 0 || rest.length > 0) {
        reader_complain(reader, "invalid guard \"%.*s\"", TEXT_ARGS(text));
        return error_hint(reader->error, "Guards look like: encoding=utf8, not $1 constant, $2 >= 0.");
    }
    while (word.data != NULL) TRY(push_string(reader, &guard->words, take_until(&word, "|")));
    return true;
}

static bool check_argument(const Reader *reader, const Entry *entry, ArgumentRange range) {
    if (!entry->has_signature || entry->is_variadic || range.is_list || range.first < entry->parameters.count)
        return true;
    return reader_fail(reader, "the signature has no argument $%zu", range.first + 1);
}

static bool parse_head(const Reader *reader, Text guards, Entry *entry) {
    Text result = take_until(&guards, " if ");
    Text signature = take_until(&result, " returns ");
    Text names = take_until(&signature, "(");
    take_word(&names);
    if (names.length == 0)
        return reader_fail(reader, "\"%s\" must be followed by a name", entry_kind_name(entry->kind));
    while (names.length > 0) TRY(push_string(reader, &entry->names, take_word(&names)));
    if (signature.data != NULL) TRY(parse_signature(reader, signature, entry));
    TRY(parse_types(reader, result.data != NULL ? result : text_of("any"), &entry->result));
    while (guards.data != NULL) {
        Guard *guard = arena_alloc(reader->arena, sizeof *guard, reader->error);
        TRY(list_push_made(reader->arena, &entry->guards, guard, reader->error));
        TRY(parse_guard(reader, take_until(&guards, ","), guard));
        if (guard->has_subject) TRY(check_argument(reader, entry, guard->subject));
    }
    return true;
}

const Entry *parse_entry(const Reader *reader, EntryKind kind, Text line) {
    Entry *entry = arena_alloc(reader->arena, sizeof *entry, reader->error);
    TRY(entry);
    *entry = (Entry){.kind = kind, .file = reader->file, .line = reader->line};
    TRY(entry->text = arena_string(reader->arena, line, reader->error));
    Text head = take_until(&line, " => "), template = text_trim(line);
    if (template.length == 0) TRY(reader_fail(reader, "an entry must end with \"=>\" and a template"));
    TRY(parse_head(reader, head, entry));
    if (text_is(template, "local")) return entry;
    TRY(kind == ENTRY_SPLIT ? parse_split(reader, template, entry) : parse_template(reader, template, entry));
    LIST_EACH (const TemplatePart, part, entry->parts) {
        if (part->kind == PART_ARGUMENT) TRY(check_argument(reader, entry, part->arguments));
    }
    return entry;
}
