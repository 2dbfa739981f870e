/* system/constraints.c: a table's keys and indexes, as the catalogs number them and as SQL spells them. */
#include "system/constraints.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "functions/string/quote.h"
#include "system/names.h"

bool table_part_oid(Inventory *inventory, uint32_t table, char sort, const char *name, uint32_t *out, Error *error) {
    char owner[16];
    (void)snprintf(owner, sizeof owner, "%" PRIu32 "%c", table, sort);
    return catalog_oid(inventory->lookup.catalog, OBJECT_CONSTRAINT, (QualifiedName){owner, name}, out, error);
}

uint32_t table_part_owner(const Inventory *inventory, uint32_t oid) {
    ObjectKind kind;
    QualifiedName name;
    if (!catalog_object(inventory->lookup.catalog, oid, &kind, &name) || kind != OBJECT_CONSTRAINT) return 0;
    return (uint32_t)strtoul(name.schema, NULL, 10);
}

int table_column_number(const Table *table, const char *name) {
    int number = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (string_equal(table->columns[i].name, name)) return (int)i + 1;
        if (string_equal_folded(table->columns[i].name, name)) number = (int)i + 1;
    }
    return number;
}

static bool add_constraint(Inventory *inventory, Constraint made, Arena *arena, List *out, Error *error) {
    return table_part_oid(inventory, made.owner->oid, made.type, made.name, &made.oid, error) &&
           list_push_made(arena, out, arena_copy(arena, &made, sizeof made, error), error);
}

/* A source does not say which of its schemas is the default one, which Weir lists under the source's own name. */
static bool name_target(Inventory *inventory, Constraint *constraint, Arena *arena, Error *error) {
    const Table *table = constraint->owner->table;
    const char *remote = constraint->key->target_schema;
    constraint->target = (QualifiedName){table->schema, constraint->key->target_table};
    if (remote == NULL || table->remote_schema == NULL || string_equal(remote, table->remote_schema)) return true;
    InventorySchema *schema;
    const char *name = arena_printf(arena, error, "%s.%s", table->source->name, remote);
    TRY(name != NULL && inventory_schema_named(inventory, name, &schema, error));
    constraint->target.schema = schema != NULL ? schema->name : table->source->name;
    return true;
}

bool constraints_list(Inventory *inventory, InventoryRelation *table, Arena *arena, List *out, Error *error) {
    LIST_EACH (const TableIndex, index, table->table->indexes) {
        if (!index->is_primary && !(index->is_constraint && index->is_unique)) continue;
        Constraint made = {table, index->name, .type = index->is_primary ? 'p' : 'u', .index = index};
        LIST_EACH (const IndexPart, part, index->parts) {
            if (part->column >= 0)
                TRY(list_push(arena, &made.columns, table->table->columns[part->column].name, error));
        }
        TRY(add_constraint(inventory, made, arena, out, error));
    }
    LIST_EACH (const TableCheck, check, table->table->checks) {
        Constraint made = {table, check->name, .type = 'c', .check = check->expression};
        TRY(add_constraint(inventory, made, arena, out, error));
    }
    LIST_EACH (const ForeignKey, key, table->table->foreign_keys) {
        Constraint made = {table, key->name, .type = 'f', .columns = key->columns, .key = key};
        TRY(name_target(inventory, &made, arena, error) && add_constraint(inventory, made, arena, out, error));
    }
    return true;
}

bool constraints_find(Inventory *inventory, uint32_t oid, Arena *arena, const Constraint **out, Error *error) {
    InventoryRelation *table;
    List constraints = {0};
    *out = NULL;
    TRY(inventory_loaded_relation(inventory, table_part_owner(inventory, oid), &table, error));
    TRY(table == NULL || constraints_list(inventory, table, arena, &constraints, error));
    LIST_EACH (const Constraint, constraint, constraints) {
        if (constraint->oid == oid) *out = constraint;
    }
    return true;
}

static bool index_is_on(const Table *table, const TableIndex *index, List columns) {
    size_t matches = 0;
    LIST_EACH (const IndexPart, part, index->parts) {
        LIST_EACH (const char, name, columns) matches += table_column_number(table, name) == part->column + 1;
    }
    return matches == columns.count && index->parts.count == columns.count;
}

bool constraint_load_target(Inventory *inventory, const Constraint *constraint, InventoryRelation **table,
                            const TableIndex **index, Error *error) {
    *index = NULL;
    TRY(inventory_table_named(inventory, constraint->target, table, error));
    TRY(*table == NULL || inventory_load(inventory, *table, error));
    if (*table == NULL || (*table)->table == NULL) {
        *table = NULL;
        return true;
    }
    LIST_EACH (const TableIndex, each, (*table)->table->indexes) {
        if (!each->is_unique || each->predicate != NULL || (*index != NULL && !each->is_primary)) continue;
        if (index_is_on((*table)->table, each, constraint->key->target_columns)) *index = each;
    }
    return true;
}

const char *constraint_action_name(char action) {
    switch (action) {
    case 'c': return "CASCADE";
    case 'r': return "RESTRICT";
    case 'n': return "SET NULL";
    case 'd': return "SET DEFAULT";
    default: return "NO ACTION";
    }
}

static void write_names(List names, Buffer *out) {
    LIST_EACH (const char, name, names) {
        buffer_append_string(out, name_at == 0 ? "(" : ", ");
        quote_identifier(text_of(name), out);
    }
    buffer_append_char(out, ')');
}

bool constraint_write(Inventory *inventory, const Constraint *constraint, Buffer *out, Error *error) {
    if (constraint->check != NULL) {
        buffer_printf(out, "CHECK (%s)", constraint->check);
        return true;
    }
    const ForeignKey *key = constraint->key;
    buffer_append_string(out, key != NULL ? "FOREIGN KEY " : constraint->type == 'p' ? "PRIMARY KEY " : "UNIQUE ");
    write_names(constraint->columns, out);
    if (key == NULL) return true;
    buffer_append_string(out, " REFERENCES ");
    TRY(names_write_relation(inventory, constraint->target, out, error));
    write_names(key->target_columns, out);
    if (key->on_update != 'a') buffer_printf(out, " ON UPDATE %s", constraint_action_name(key->on_update));
    if (key->on_delete != 'a') buffer_printf(out, " ON DELETE %s", constraint_action_name(key->on_delete));
    return true;
}

void index_write_part(const Table *table, const IndexPart *part, Buffer *out) {
    if (part->column >= 0) {
        quote_identifier(text_of(table->columns[part->column].name), out);
    } else {
        buffer_append_string(out, part->expression != NULL ? part->expression : "(expression)");
    }
}

bool index_write(Inventory *inventory, const InventoryRelation *relation, bool is_pretty, Buffer *out, Error *error) {
    const TableIndex *index = relation->index;
    QualifiedName table = {relation->schema->name, relation->table->name};
    buffer_append_string(out, index->is_unique ? "CREATE UNIQUE INDEX " : "CREATE INDEX ");
    quote_identifier(text_of(index->name), out);
    buffer_append_string(out, " ON ");
    if (is_pretty) {
        TRY(names_write_relation(inventory, table, out, error));
    } else {
        names_write_qualified(table, out);
    }
    buffer_printf(out, " USING %s ", index->method);
    LIST_EACH (const IndexPart, part, index->parts) {
        buffer_append_string(out, part_at == 0 ? "(" : ", ");
        index_write_part(relation->table, part, out);
        if (part->descending) buffer_append_string(out, " DESC");
    }
    buffer_append_char(out, ')');
    if (index->predicate != NULL) {
        buffer_append_string(out, " WHERE ");
        buffer_append_text(out, is_pretty ? expression_without_brackets(text_of(index->predicate))
                                          : text_of(index->predicate));
    }
    return true;
}

Text expression_without_brackets(Text text) {
    size_t depth = 0;
    char quote = 0;
    if (!text_starts_with(text, "(")) return text;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (quote != 0 ? c == quote : c == '\'' || c == '"') quote = (char)(quote != 0 ? 0 : c);
        if (quote == 0 && c == '(') depth++;
        if (quote == 0 && c == ')' && --depth == 0) return i + 1 == text.length ? text_slice(text, 1, i) : text;
    }
    return text;
}
