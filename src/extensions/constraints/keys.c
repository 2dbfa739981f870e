/* extensions/constraints/keys.c: keys in the catalog file, and their listing.
 *
 * An entry is the key's kind, and then names, each as LENGTH:BYTES. Those are its columns; or a foreign key's target,
 * and then each column with the one that it refers to. */
#include <stdlib.h>

#include "constraints.h"

#define ENTRY_PREFIX "key "
#define MARK_PREFIX "referenced "

const char *key_entry_name(weir_context *c, const char *name) { return weir_print(c, ENTRY_PREFIX "%s", name); }

static const char *key_mark_name(weir_context *c, const Key *key) {
    return weir_print(c, MARK_PREFIX "%s %s", key->table, key->name);
}

bool key_may_refer_to(weir_context *c, const weir_plan *plan) {
    return weir_plan_kind(c, plan) == WEIR_PLAN_SCAN && weir_store_list(c, plan, MARK_PREFIX)->key != NULL;
}

static const char *append_name(weir_context *c, const char *text, const char *name) {
    return text != NULL ? weir_print(c, "%s%zu:%s", text, strlen(name), name) : NULL;
}

void key_store(weir_context *c, const Key *key, const weir_plan *table, const weir_plan *target) {
    const char *text = weir_print(c, "%c", key->kind);
    if (target != NULL) text = append_name(c, text, key->target);
    for (int i = 0; i < key->columns.count; i++) {
        text = append_name(c, text, key->columns.items[i]);
        if (target != NULL) text = append_name(c, text, key->target_columns.items[i]);
    }
    weir_store_put(c, table, key_entry_name(c, key->name), text);
    if (target != NULL) weir_store_put(c, target, key_mark_name(c, key), "");
}

static const char *take_name(weir_context *c, const char **text) {
    char *colon;
    size_t length = strtoul(*text, &colon, 10);
    char *name = *colon == ':' && length <= strlen(colon + 1) ? weir_alloc(c, length + 1) : NULL;
    if (name == NULL) return NULL;
    *text = colon + 1 + length;
    return memcpy(name, colon + 1, length);
}

static bool read_key(weir_context *c, const WeirEntry *entry, Key *key) {
    const char *text = entry->value;
    *key = (Key){entry->table, entry->key + strlen(ENTRY_PREFIX), (KeyKind)*text};
    if (*text++ == '\0' || (key->kind == KEY_FOREIGN && (key->target = take_name(c, &text)) == NULL)) return false;
    for (int i = 0; *text != '\0' && i < MOST_KEY_COLUMNS; i++) {
        if ((key->columns.items[key->columns.count++] = take_name(c, &text)) == NULL) return false;
        if (key->kind != KEY_FOREIGN) continue;
        if ((key->target_columns.items[key->target_columns.count++] = take_name(c, &text)) == NULL) return false;
    }
    return key->columns.count > 0;
}

static bool has_lapsed(weir_context *c, const Key *key) {
    const char *mark = key->kind == KEY_FOREIGN ? key_mark_name(c, key) : NULL;
    if (mark == NULL) return key->kind == KEY_FOREIGN;
    for (const WeirEntry *entry = weir_store_list(c, NULL, mark); entry->key != NULL; entry++) {
        if (same(entry->key, mark) && same(entry->table, key->target)) return false;
    }
    return true;
}

const Key *keys_list(weir_context *c, const weir_plan *table) {
    static const Key none;
    const WeirEntry *entries = weir_store_list(c, table, ENTRY_PREFIX);
    size_t count = 0, kept = 0;
    while (entries[count].key != NULL) count++;
    Key *keys = count > 0 ? weir_alloc(c, (count + 1) * sizeof *keys) : NULL;
    if (keys == NULL) return &none;
    for (size_t i = 0; i < count; i++) kept += read_key(c, &entries[i], &keys[kept]) && !has_lapsed(c, &keys[kept]);
    keys[kept] = none;
    return keys;
}

const char *names_text(weir_context *c, const Names *names) {
    const char *text = "";
    for (int i = 0; i < names->count; i++)
        text = weir_print(c, "%s%s%s", text, i > 0 ? ", " : "", weir_quote(c, names->items[i], '"'));
    return text;
}

const size_t keys_row_state_size = sizeof(const Key *);

int keys_next_row(weir_context *c, void *data, void *state) {
    const Key **next = state;
    if (*next == NULL) *next = keys_list(c, NULL);
    const Key *key = (*next)++;
    if (key->name == NULL) return 0;
    const char *columns = names_text(c, &key->columns);
    weir_set_text(c, 0, key->table);
    weir_set_text(c, 1, key->name);
    weir_set_text(c, 2,
                  key->kind == KEY_FOREIGN
                      ? weir_print(c, "FOREIGN KEY (%s) REFERENCES %s (%s)", columns, key->target,
                                   names_text(c, &key->target_columns))
                      : weir_print(c, "%s (%s)", key->kind == KEY_PRIMARY ? "PRIMARY KEY" : "UNIQUE", columns));
    return 1;
}
