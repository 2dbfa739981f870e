/* catalog/partitions/members.c: partitions that are tables. */
#include "catalog/partitions/partitions.h"

static ptrdiff_t find_column(const Table *table, const char *name) {
    ptrdiff_t folded = -1;
    size_t folded_count = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (string_equal(table->columns[i].name, name)) return (ptrdiff_t)i;
        if (string_equal_folded(table->columns[i].name, name) && folded_count++ == 0) folded = (ptrdiff_t)i;
    }
    return folded_count == 1 ? folded : -1;
}

bool partition_find_member(const Table *table, const Partition *partition, SourceSession *session, Arena *arena,
                           Member *out, Error *error) {
    const Partitioning *partitioning = table->partitioning;
    QualifiedName name = partition->member;
    CatalogLookup lookup = {partitioning->catalog, session, NULL, arena};
    CatalogRelation found;
    TRY(catalog_find(&lookup, EXACT_NAME(name.schema, name.name), &found, error));
    if (found.table == NULL) {
        error_write(error, 0, SQLSTATE_UNDEFINED_TABLE, "table %s.%s, which is partition %s of \"%s\", does not exist",
                    name.schema, name.name, partition->name, table->name);
        return error_hint(error, "Bring it back, or use ALTER TABLE ... DROP PARTITION.");
    }
    out->table = found.table;
    TRY(out->positions = arena_array(arena, partitioning_width(partitioning), sizeof *out->positions, error));
    for (size_t i = 0; i < partitioning_width(partitioning); i++) {
        out->positions[i] = find_column(found.table, table->columns[i].name);
        if (out->positions[i] < 0 && i < partitioning->first_key)
            return error_set(error, SQLSTATE_UNDEFINED_COLUMN, "table %s.%s lacks column \"%s\" of \"%s\"", name.schema,
                             name.name, table->columns[i].name, table->name);
    }
    return true;
}

const Expr *member_convert(Builder *builder, const Expr *value, Type type) {
    TRY(value);
    if (value->type.id == type.id && (type.modifier == -1 || type.modifier == value->type.modifier)) return value;
    value = expr_cast(builder, value, type.id);
    return type.modifier == -1 ? value : expr_named_as(builder, "$assign", type, EXPRS(value));
}
