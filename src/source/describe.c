#include "source/describe.h"

static bool copy_string(Arena *arena, const char *text, const char **out, Error *error) {
    *out = text != NULL ? arena_strdup(arena, text, error) : NULL;
    return text == NULL || *out != NULL;
}

bool describe_copy(Description *description, const char *text, const char **out) {
    return copy_string(description->arena, text, out, description->error);
}

static bool push_string(Description *description, List *list, const char *text) {
    return describe_copy(description, text, &text) && list_push(description->arena, list, text, description->error);
}

static void *push_copy(Description *description, List *list, const void *item, size_t size) {
    void *copy = arena_copy(description->arena, item, size, description->error);
    return list_push_made(description->arena, list, copy, description->error) ? copy : NULL;
}

bool describe_trait(Description *description, List *traits, const char *trait) {
    return push_string(description, traits, trait);
}

bool describe_traits(Description *description, List *traits, List more) {
    LIST_EACH (const char, trait, more) TRY(push_string(description, traits, trait));
    return true;
}

bool describe_words(Arena *arena, const char *text, List *out, Error *error) {
    while (text != NULL && *(text += strspn(text, " ")) != '\0') {
        Text word = {text, strcspn(text, " ")};
        TRY(list_push_made(arena, out, arena_string(arena, word, error), error));
        text += word.length;
    }
    return true;
}

int describe_find_column(const Table *table, const char *name) {
    int found = -1;
    for (size_t i = 0; name != NULL && i < table->column_count; i++) {
        if (string_equal(table->columns[i].name, name)) return (int)i;
        if (string_equal_folded(table->columns[i].name, name)) found = (int)i;
    }
    return found;
}

TableIndex *describe_index(Description *description, const char *name) {
    List *indexes = &description->table->indexes;
    TableIndex *last = indexes->count > 0 ? list_last(*indexes) : NULL;
    if (last != NULL && string_equal(last->name, name)) return last;
    TableIndex index = {.method = "btree"};
    TRY(describe_copy(description, name, &index.name));
    return push_copy(description, indexes, &index, sizeof index);
}

ForeignKey *describe_foreign_key(Description *description, const char *name) {
    List *keys = &description->table->foreign_keys;
    ForeignKey *last = keys->count > 0 ? list_last(*keys) : NULL;
    if (last != NULL && string_equal(last->name, name)) return last;
    ForeignKey key = {0};
    TRY(describe_copy(description, name, &key.name));
    return push_copy(description, keys, &key, sizeof key);
}

bool describe_index_part(Description *description, TableIndex *index, IndexPart part) {
    TRY(describe_copy(description, part.expression, &part.expression));
    return push_copy(description, &index->parts, &part, sizeof part) != NULL;
}

bool describe_key_pair(Description *description, ForeignKey *key, const char *column, const char *target) {
    return push_string(description, &key->columns, column) && push_string(description, &key->target_columns, target);
}

char describe_key_action(const char *rule) {
    if (string_equal(rule, "CASCADE")) return 'c';
    if (string_equal(rule, "RESTRICT")) return 'r';
    if (string_equal(rule, "SET NULL")) return 'n';
    return string_equal(rule, "SET DEFAULT") ? 'd' : 'a';
}

TableColumn *describe_identity(Arena *arena, const char *name, TypeId type, List *out, Error *error) {
    TableColumn *column = arena_alloc(arena, sizeof *column, error);
    TRY(list_push_made(arena, out, column, error));
    *column = (TableColumn){.name = name, .type = type_of(type), .remote_type = type_name(type), .not_null = true};
    return column;
}

bool describe_name(Arena *arena, RemoteName name, List *out, Error *error) {
    TRY(copy_string(arena, name.schema, &name.schema, error) && copy_string(arena, name.name, &name.name, error));
    TRY(copy_string(arena, name.table, &name.table, error) && copy_string(arena, name.comment, &name.comment, error));
    return list_push_made(arena, out, arena_copy(arena, &name, sizeof name, error), error);
}
