#include "dialect/spelling.h"

#include "dialect/file/reader.h"

bool spellings_add(Spellings *spellings, const char *dialect, const Function *function, const char *template,
                   const char *origin, int line, Arena *arena, Error *error) {
    Reader reader = {&(Dialect){0}, origin, line, arena, error};
    Buffer entry = {0};
    buffer_printf(&entry, "exact %s(", function->name);
    for (size_t i = 0; i < function_parameter_count(function); i++)
        buffer_append_string(&entry, i > 0 ? ", any" : "any");
    buffer_printf(&entry, ") => %s", template);
    const char *text = buffer_finish_string(&entry, arena, error);
    TRY(text);
    List *entries = map_get(&spellings->by_dialect, text_of(dialect));
    if (entries == NULL) {
        TRY((dialect = arena_strdup(arena, dialect, error)) && (entries = arena_alloc(arena, sizeof *entries, error)));
        TRY(map_put(arena, &spellings->by_dialect, text_of(dialect), entries, error));
    }
    return list_push_made(arena, entries, parse_entry(&reader, ENTRY_EXACT, text_of(text)), error);
}

List spellings_find(const Spellings *spellings, const Dialect *dialect) {
    if (spellings == NULL) return (List){0};
    const List *entries = map_get(&spellings->by_dialect, text_of(dialect->name));
    for (size_t i = 0; entries == NULL && i < dialect->bases.count; i++)
        entries = map_get(&spellings->by_dialect, text_of(dialect->bases.items[i]));
    return entries != NULL ? *entries : (List){0};
}
