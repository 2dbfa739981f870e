/* engine/extension/store.c: the calls of WeirApi on an extension's data in the catalog. */
#include "engine/extension/api.h"

static bool start_entry(Context *context, const weir_plan *scan, const char *key, ExtensionEntry *out) {
    TRY(context && context_check_text(context, key, "store_*"));
    *out = (ExtensionEntry){{"", ""}, key};
    if (scan == NULL) return true;
    const Table *table = context_scanned_table(context, scan);
    TRY(table);
    out->table = (QualifiedName){table->schema, table->name};
    return true;
}

const char *extension_store_get(weir_context *c, const weir_plan *scan, const char *key) {
    Context *context = ENTER(ANYWHERE);
    ExtensionEntry entry;
    TRY(start_entry(context, scan, key, &entry));
    const Extension *extension = context->hook->extension;
    TRY(context_check(context, catalog_get_entry(extension->engine->catalog, extension->name, &entry,
                                                 context_strings(context), context->error)));
    return entry.value;
}

const WeirEntry *extension_store_list(weir_context *c, const weir_plan *scan, const char *prefix) {
    static const WeirEntry none;
    Context *context = ENTER(ANYWHERE);
    ExtensionEntry like;
    if (!start_entry(context, scan, prefix, &like)) return &none;
    const Extension *extension = context->hook->extension;
    List found = {0};
    WeirEntry *entries = NULL;
    if (catalog_list_entries(extension->engine->catalog, extension->name, like, context->arena, &found, context->error))
        entries = arena_array(context->arena, found.count + 1, sizeof *entries, context->error);
    if (context_made(context, entries) == NULL) return &none;
    LIST_EACH (const ExtensionEntry, entry, found) {
        entries[entry_at] = (WeirEntry){NULL, entry->key, entry->value};
        if (entry->table.name[0] == '\0') continue;
        entries[entry_at].table = context_table_name(context, entry->table);
        if (context->has_failed) return &none;
    }
    return entries;
}

void extension_store_put(weir_context *c, const weir_plan *scan, const char *key, const char *value) {
    Context *context = ENTER(STAGE_COMMAND);
    ExtensionEntry entry;
    if (!start_entry(context, scan, key, &entry) || (value != NULL && !context_check_text(context, value, "store_put")))
        return;
    Arena *arena = context->arena;
    Error *error = context->error;
    context_check(context,
                  (entry.key = arena_strdup(arena, key, error)) != NULL &&
                      (value == NULL || (entry.value = arena_strdup(arena, value, error)) != NULL) &&
                      list_push_made(arena, &context->entries, arena_copy(arena, &entry, sizeof entry, error), error));
}
