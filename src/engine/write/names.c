#include "engine/write/names.h"

#include "engine/names.h"
#include "source/memory/store.h"
#include "source/write.h"

const Table *write_find_table(Connection *connection, const AstRelation *name, const char *command, Arena *arena,
                              Error *error) {
    CatalogLookup lookup = connection_lookup(connection, arena);
    CatalogRelation found = {0};
    TRY(names_resolve(&lookup, name, &found, error));
    if (found.table == NULL) {
        bool changes_rows = !string_equal(command, "DROP TABLE") && !string_equal(command, "TRUNCATE TABLE");
        TRY(error_at(error, name->position, changes_rows ? SQLSTATE_NOT_SUPPORTED : SQLSTATE_WRONG_OBJECT_TYPE,
                     "%s cannot be applied to \"%s\", which is a view", command, found.view->name));
    }
    if (found.table->source->dialect == NULL && !source_is_memory(found.table->source) &&
        !source_is_files(found.table->source) && found.table->partitioning == NULL)
        TRY(error_at(error, name->position, SQLSTATE_NOT_SUPPORTED,
                     "%s cannot be applied to \"%s\": source \"%s\" is only read", command, found.table->name,
                     found.table->source->name));
    return found.table;
}

bool write_require_qualified(const Connection *connection, const AstRelation *name, const Table *table,
                             const char *command, Error *error) {
    bool has_path = connection_lookup((Connection *)connection, NULL).search_path != NULL;
    if (name->name.count > 1 || has_path || source_is_memory(table->source) || table->partitioning != NULL) return true;
    error_write(error, name->position, SQLSTATE_AMBIGUOUS_ALIAS, "%s must name the source of table \"%s\"", command,
                table->name);
    return error_hint(error, "Write %s.%s, or set search_path.", table->schema, table->name);
}
