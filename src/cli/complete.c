/* cli/complete.c: what Tab may complete a word to. A source that cannot answer just offers no names. */
#include "cli/complete.h"

#include "base/utf8.h"
#include "cli/backslash.h"
#include "sql/keyword.h"

typedef struct Completer {
    Arena *arena;
    weir_conn *connection;
    Text statement;
    Text qualifier; /* what comes before the word's last dot */
    Text prefix;    /* what comes after it */
    List candidates;
} Completer;

static bool is_name_character(char c) { return ascii_is_alpha(c) || ascii_is_digit(c) || c == '_' || (c & 0x80); }

static bool offer(Completer *completer, const char *name, const char *suffix, Error *error) {
    size_t typed = completer->prefix.length;
    if (strlen(name) < typed) return true;
    for (size_t i = 0; name[i] != '\0'; i++) {
        if (i < typed && ascii_lower(name[i]) != ascii_lower(completer->prefix.data[i])) return true;
        if (!is_name_character(name[i])) return true; /* it would need quotes */
    }
    return list_push_made(completer->arena, &completer->candidates,
                          arena_printf(completer->arena, error, "%s%s", name, suffix), error);
}

/* Keywords take the case of what was typed. */
static bool offer_keywords(Completer *completer, Error *error) {
    bool upper = completer->prefix.data[0] != ascii_lower(completer->prefix.data[0]);
    for (size_t i = 0; i < keyword_count(); i++) {
        char *keyword = arena_strdup(completer->arena, keyword_at(i)->word, error);
        TRY(keyword);
        for (char *at = keyword; *at != '\0'; at++) *at = (upper ? ascii_upper : ascii_lower)(*at);
        TRY(offer(completer, keyword, "", error));
    }
    return true;
}

static bool mentions(Text statement, const char *name) {
    for (size_t start = 0, end = 0; start < statement.length; start = ++end) {
        while (end < statement.length && is_name_character(statement.data[end])) end++;
        if (text_is_folded(text_slice(statement, start, end), name)) return true;
    }
    return false;
}

static bool offer_columns(Completer *completer, const char *schema, const char *table, Error *error) {
    Buffer buffer = {0};
    buffer_append_string(&buffer, "SHOW COLUMNS FROM ");
    buffer_append_quoted(&buffer, text_of(schema), '"');
    buffer_append_char(&buffer, '.');
    buffer_append_quoted(&buffer, text_of(table), '"');
    const char *sql = buffer_finish_string(&buffer, completer->arena, error);
    weir_stmt *columns = NULL;
    bool ok = sql != NULL;
    if (!ok || weir_prepare(completer->connection, sql, &columns) != WEIR_OK) return ok;
    while (ok && weir_step(columns) == WEIR_ROW) {
        const char *name = weir_column_text(columns, 0);
        ok = name == NULL || offer(completer, name, "", error);
    }
    weir_finalize(columns);
    return ok;
}

static bool offer_table(Completer *completer, const char *schema, const char *table, Error *error) {
    if (completer->qualifier.length == 0) TRY(offer(completer, schema, ".", error));
    if (completer->qualifier.length == 0 || text_is_folded(completer->qualifier, schema))
        TRY(offer(completer, table, "", error));
    if (text_is_folded(completer->qualifier, schema) || !mentions(completer->statement, table)) return true;
    return offer_columns(completer, schema, table, error);
}

static bool offer_names(Completer *completer, Error *error) {
    weir_stmt *tables = NULL;
    if (weir_prepare(completer->connection, "SHOW TABLES", &tables) != WEIR_OK) return true;
    bool ok = true;
    while (ok && weir_step(tables) == WEIR_ROW) {
        const char *schema = weir_column_text(tables, 0), *table = weir_column_text(tables, 1);
        ok = schema == NULL || table == NULL || offer_table(completer, schema, table, error);
    }
    weir_finalize(tables);
    return ok;
}

static bool gather(Completer *completer, size_t cursor, Error *error) {
    const char *text = completer->statement.data;
    size_t start = cursor;
    while (start > 0 && is_name_character(text[start - 1])) start--;
    completer->prefix = text_slice(completer->statement, start, cursor);
    if (start > 0 && text[start - 1] == '\\') {
        for (const BackslashCommand *command = backslash_commands; command->name != NULL; command++)
            TRY(offer(completer, command->name + 1, "", error));
        return true;
    }
    size_t word = start;
    while (word > 0 && (is_name_character(text[word - 1]) || text[word - 1] == '.')) word--;
    completer->qualifier = text_slice(completer->statement, word, word < start ? start - 1 : start);
    if (word == start && start < cursor && text[0] != '\\') TRY(offer_keywords(completer, error));
    return offer_names(completer, error);
}

static void sort_distinct(List *names) {
    if (names->count == 0) return;
    list_sort_strings(*names);
    size_t kept = 1;
    for (size_t i = 1; i < names->count; i++)
        if (!string_equal(names->items[i], names->items[kept - 1])) names->items[kept++] = names->items[i];
    names->count = kept;
}

bool complete_word(Arena *arena, Client *client, const char *statement, size_t cursor, Completion *out, Error *error) {
    Completer completer = {.arena = arena, .connection = client->connection, .statement = text_of(statement)};
    client->muted = true;
    bool gathered = gather(&completer, cursor, error);
    client->muted = false;
    TRY(gathered);
    sort_distinct(&completer.candidates);
    *out = (Completion){.candidates = completer.candidates, .addition = ""};
    if (out->candidates.count == 0) return true;

    Text first = text_of((const char *)out->candidates.items[0] + completer.prefix.length);
    size_t shared = first.length;
    LIST_EACH (const char, candidate, out->candidates) {
        size_t same = 0;
        while (same < shared && candidate[completer.prefix.length + same] == first.data[same]) same++;
        shared = utf8_clip(first, same);
    }
    bool is_whole = out->candidates.count == 1 && !text_ends_with(first, ".");
    return (out->addition = arena_printf(arena, error, "%.*s%s", (int)shared, first.data, is_whole ? " " : "")) != NULL;
}
