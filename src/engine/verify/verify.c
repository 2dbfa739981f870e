/* engine/verify/verify.c: learns the source's traits, and goes through the dialect. */
#include "engine/verify/edges.h"
#include "engine/verify/probe.h"
#include "source/metadata.h"

/* Only a table tells the source's traits, so in an empty database one of its own catalog stands in. */
static bool describe_any_table(Verifier *verifier) {
    static const char *const catalogs[][2] = {
        {"pg_catalog", "pg_am"}, {"information_schema", "users"}, {NULL, "sqlite_master"}};
    List names = {0};
    Table *table = &verifier->table;
    TRY(metadata_list_names(verifier->session, verifier->source, (NameFilter){0}, verifier->result_arena, &names,
                            verifier->error));
    const RemoteName *first = names.count > 0 ? names.items[0] : NULL;
    for (size_t i = 0; table->name == NULL && i < COUNT_OF(catalogs); i++) {
        TRY(metadata_describe(verifier->session, verifier->source, first != NULL ? first->schema : catalogs[i][0],
                              first != NULL ? first->name : catalogs[i][1], verifier->result_arena, table,
                              verifier->error));
    }
    return true;
}

/* A derived table's columns have the database's collation, and convert nothing that they are compared with. */
static bool make_table(Verifier *verifier) {
    Arena *arena = verifier->result_arena;
    TRY(describe_any_table(verifier));
    Table *table = &verifier->table;
    *table = (Table){verifier->source, .name = "t", .kind = 'r', .column_count = PROBE_MOST_COLUMNS,
                     .traits = table->traits};
    List traits = {0};
    const char *collation =
        traits_have(table->traits, "database_collation=other") ? "collation=other" : "collation=binary";
    TRY(list_push(arena, &traits, collation, verifier->error) &&
        list_push(arena, &traits, "affinity=none", verifier->error));
    TRY(table->columns = arena_array(arena, PROBE_MOST_COLUMNS, sizeof *table->columns, verifier->error));
    for (size_t i = 0; i < PROBE_MOST_COLUMNS; i++) table->columns[i] = (TableColumn){.name = "c", .traits = traits};
    return true;
}

static bool check_dialect(Verifier *verifier) {
    for (TypeId type = TYPE_BOOL; type <= TYPE_JSONPATH; type++) {
        if (edges_of(type) != NULL) TRY(verify_type(verifier, type));
        if (edges_of(ARRAY_OF(type)) != NULL) TRY(verify_type(verifier, ARRAY_OF(type)));
    }
    TRY(verify_limits(verifier));
    Map seen = {0};
    LIST_EACH (const Entry, entry, verifier->result->dialect->entries) {
        if (entry->kind == ENTRY_FORM || entry->kind == ENTRY_CLAUSE) continue;
        LIST_EACH (const char, name, entry->names) {
            if (map_get(&seen, text_of(name)) != NULL) continue;
            TRY(map_put(verifier->result_arena, &seen, text_of(name), name, verifier->error) &&
                verify_name(verifier, name));
        }
    }
    return true;
}

bool verify_source(SourceSession *session, Source *source, Arena *arena, Verification *out, Error *error) {
    if (source->dialect == NULL) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "a %s source has no dialect to verify", source_kind(source));
    }
    Arena scratch = {0};
    Environment *environment = session->environment;
    Verifier verifier = {session,       source, out, arena, .builder = {&scratch, environment->functions, error},
                         .error = error};
    TRY(make_table(&verifier)); /* connecting may change the dialect */
    *out = (Verification){source->dialect};
    verifier.writer = (Writer){out->dialect, &verifier.builder, environment, &verifier.table};
    TRY(out->findings = arena_array(arena, out->dialect->entries.count + 1, sizeof *out->findings, error));
    LIST_EACH (const Entry, entry, out->dialect->entries) out->findings[entry_at].entry = entry;
    bool ok = check_dialect(&verifier);
    arena_free(&scratch);
    return ok;
}
