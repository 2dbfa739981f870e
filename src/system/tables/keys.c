/* system/tables/keys.c: the catalogs of indexes, constraints and partition keys. */
#include "plan/partitioning.h"
#include "system/constraints.h"
#include "system/tables/tables.h"

enum { OPTION_DESCENDING_NULLS_FIRST = 3 };

static bool put_index_parts(SystemRow *row, const Table *table, const TableIndex *index, Error *error) {
    size_t count = index->parts.count;
    Value *keys = arena_array(&row->arena, count, 4 * sizeof *keys, error);
    TRY(keys);
    Value *options = keys + count, *collations = options + count, *classes = collations + count;
    Buffer expressions = {0};
    LIST_EACH (const IndexPart, part, index->parts) {
        keys[part_at] = value_int(part->column + 1);
        options[part_at] = value_int(part->descending ? OPTION_DESCENDING_NULLS_FIRST : 0);
        if (part->column >= 0) {
            collations[part_at] = value_int(type_collation(table->columns[part->column].type.id));
            continue;
        }
        if (expressions.length > 0) buffer_append_string(&expressions, ", ");
        index_write_part(table, part, &expressions);
    }
    row_put_int(row, "part_count", (int64_t)count);
    row_put_array(row, "indkey", keys, count);
    row_put_array(row, "indoption", options, count);
    row_put_array(row, "indcollation", collations, count);
    row_put_array(row, "indclass", classes, count);
    row_put_text(row, "indexprs", NULL);
    if (expressions.length > 0 || expressions.failure != NULL) row_put_buffer(row, "indexprs", &expressions);
    return true;
}

static bool fill_indexes(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    const Table *table = scan->relation->table;
    LIST_EACH (const TableIndex, index, table->indexes) {
        const InventoryRelation *relation = inventory_index(scan->inventory, scan->relation, index, error);
        TRY(relation != NULL && put_index_parts(row, table, index, error));
        row_put_int(row, "index_oid", relation->oid);
        row_put_text(row, "indexname", index->name);
        row_put_bool(row, "indisunique", index->is_unique);
        row_put_bool(row, "indisprimary", index->is_primary);
        row_put_text(row, "indpred", index->predicate);
        Buffer definition = {0};
        bool written = index_write(scan->inventory, relation, false, &definition, error);
        row_put_buffer(row, "indexdef", &definition);
        TRY(written && row_emit(row));
    }
    return true;
}

static bool wants_only_oids(const SystemRow *row) {
    for (size_t i = 0; i < row->count; i++) {
        if (!string_equal(row->slots[i].fact, "index_oid") && !string_equal(row->slots[i].fact, "relation_oid"))
            return false;
    }
    return true;
}

/* A query that has listed the indexes, and asks only whose they are, loads no table. */
static bool fill_index_catalog(SystemScan *scan, Error *error) {
    if (!scan->schema->indexes.is_read || !wants_only_oids(&scan->row)) {
        TRY(inventory_load(scan->inventory, scan->relation, error));
        return scan->relation->table == NULL || fill_indexes(scan, error);
    }
    const List *indexes = map_get(&scan->schema->indexed_tables, text_of(scan->relation->name));
    if (indexes == NULL) return true;
    LIST_EACH (const InventoryRelation, index, *indexes) {
        row_put_int(&scan->row, "index_oid", index->oid);
        TRY(row_emit(&scan->row));
    }
    return true;
}

/* NULL without a table or names. */
static bool put_column_numbers(SystemRow *row, const char *fact, const InventoryRelation *table, List names,
                               Error *error) {
    row_put(row, fact, value_null());
    if (table == NULL || names.count == 0) return true;
    Value *numbers = arena_array(&row->arena, names.count, sizeof *numbers, error);
    TRY(numbers);
    LIST_EACH (const char, name, names) numbers[name_at] = value_int(table_column_number(table->table, name));
    row_put_array(row, fact, numbers, names.count);
    return true;
}

static bool emit_constraint(SystemScan *scan, const Constraint *constraint, Error *error) {
    SystemRow *row = &scan->row;
    const ForeignKey *key = constraint->key;
    InventoryRelation *target = NULL, *index_relation = NULL;
    const TableIndex *index = constraint->index;
    uint32_t target_oid = 0;
    if (key != NULL) {
        TRY(catalog_oid(scan->inventory->lookup.catalog, OBJECT_RELATION, constraint->target, &target_oid, error));
        if (row_wants(row, "confkey") || row_wants(row, "conindid"))
            TRY(constraint_load_target(scan->inventory, constraint, &target, &index, error));
    }
    if (index != NULL)
        TRY(index_relation = inventory_index(scan->inventory, key != NULL ? target : scan->relation, index, error));
    row_put_int(row, "constraint_oid", constraint->oid);
    row_put_text(row, "conname", constraint->name);
    row_put_int(row, "contype", constraint->type);
    row_put_text(row, "conbin", constraint->check);
    row_put_bool(row, "connoinherit", constraint->check == NULL);
    row_put_int(row, "conindid", index_relation != NULL ? index_relation->oid : 0);
    row_put_int(row, "target_oid", target_oid);
    row_put_int(row, "confupdtype", key != NULL ? key->on_update : ' ');
    row_put_int(row, "confdeltype", key != NULL ? key->on_delete : ' ');
    row_put_int(row, "confmatchtype", key != NULL ? 's' : ' ');
    return put_column_numbers(row, "conkey", scan->relation, constraint->columns, error) &&
           put_column_numbers(row, "confkey", target, key != NULL ? key->target_columns : (List){0}, error) &&
           row_emit(row);
}

static bool fill_constraints(SystemScan *scan, Error *error) {
    List constraints = {0};
    TRY(constraints_list(scan->inventory, scan->relation, &scan->row.arena, &constraints, error));
    LIST_EACH (const Constraint, constraint, constraints) TRY(emit_constraint(scan, constraint, error));
    return true;
}

/* Only of Weir's own tables, as a source does not tell its keys. */
static bool fill_partition_keys(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    const Table *table = scan->relation->table;
    if (table->partitioning == NULL) return true;
    size_t count = table->partitioning->key_count;
    Value *numbers = arena_array(&row->arena, count, 3 * sizeof *numbers, error);
    TRY(numbers);
    Value *collations = numbers + count, *classes = collations + count;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = value_int((int64_t)(table->partitioning->first_key + i + 1));
        collations[i] = value_int(type_collation(partitioning_key(table, i)->type.id));
    }
    row_put_int(row, "partnatts", (int64_t)count);
    row_put_array(row, "partattrs", numbers, count);
    row_put_array(row, "partcollation", collations, count);
    row_put_array(row, "partclass", classes, count);
    return row_emit(row);
}

const SystemTable key_tables[] = {
    {"pg_index", 2610,
     "indexrelid:oid@index_oid indrelid:oid@relation_oid indnatts:int2@part_count indnkeyatts:int2@part_count "
     "indisunique:bool indnullsnotdistinct:bool=f indisprimary:bool indisexclusion:bool=f indimmediate:bool=t "
     "indisclustered:bool=f indisvalid:bool=t indcheckxmin:bool=f indisready:bool=t indislive:bool=t "
     "indisreplident:bool=f indkey:int2vector indcollation:oidvector indclass:oidvector indoption:int2vector "
     "indexprs:pg_node_tree indpred:pg_node_tree",
     fill_index_catalog, TABLE_MAY_LOAD, KINDS_WITH_KEYS},
    {"pg_indexes", 12043, "schemaname@schema tablename@relation indexname tablespace indexdef:text", fill_indexes,
     TABLE_IS_VIEW | TABLE_LOADS, KINDS_WITH_KEYS},
    {"pg_constraint", 2606,
     "oid:oid@constraint_oid conname connamespace:oid@schema_oid contype:char condeferrable:bool=f "
     "condeferred:bool=f convalidated:bool=t conrelid:oid@relation_oid contypid:oid=0 conindid:oid conparentid:oid=0 "
     "confrelid:oid@target_oid confupdtype:char confdeltype:char confmatchtype:char conislocal:bool=t "
     "coninhcount:int4=0 connoinherit:bool conkey:_int2 confkey:_int2 conpfeqop:_oid conppeqop:_oid conffeqop:_oid "
     "confdelsetcols:_int2 conexclop:_oid conbin:pg_node_tree",
     fill_constraints, TABLE_LOADS, KINDS_WITH_KEYS},
    {"pg_partitioned_table", 3350,
     "partrelid:oid@relation_oid partstrat:char=l partnatts:int2 partdefid:oid=0 partattrs:int2vector "
     "partclass:oidvector partcollation:oidvector partexprs:pg_node_tree",
     fill_partition_keys, TABLE_LOADS, "p"},
    {0},
};
