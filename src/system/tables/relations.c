/* system/tables/relations.c: the catalogs of schemas, relations and columns. */
#include "system/constraints.h"
#include "system/tables/tables.h"

/* A listing does not tell an index's method, so one that is not loaded passes for a B-tree. */
static uint32_t access_method(const InventoryRelation *relation) {
    if (relation->kind != 'i') return relation->kind == 'r' || relation->kind == 'm' ? access_method_oid("heap") : 0;
    uint32_t known = relation->index != NULL ? access_method_oid(relation->index->method) : 0;
    return known != 0 ? known : access_method_oid("btree");
}

static bool put_has_index(SystemScan *scan, Error *error) {
    const InventoryRelation *relation = scan->relation;
    bool has_index = false;
    if (row_wants(&scan->row, "has_index") && strchr(KINDS_WITH_KEYS, relation->kind) != NULL) {
        List listed;
        TRY(relation->table != NULL || inventory_indexes(scan->inventory, scan->schema, &listed, error));
        has_index = relation->table != NULL ? relation->table->indexes.count > 0
                                            : map_get(&scan->schema->indexed_tables, text_of(relation->name)) != NULL;
    }
    row_put_bool(&scan->row, "has_index", has_index);
    return true;
}

/* Only these facts need the relation loaded. */
static bool put_size(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    InventoryRelation *relation = scan->relation;
    if (row_wants(row, "relnatts") || row_wants(row, "relchecks") || row_wants(row, "reltuples") ||
        row_wants(row, "n_live_tup"))
        TRY(inventory_load(scan->inventory, relation, error));
    const Table *table = relation->table;
    if (table == NULL) return true;
    double rows = scan->schema->builtin == NULL ? table->rows : -1;
    row_put_int(row, "relnatts",
                (int64_t)(relation->index != NULL ? relation->index->parts.count : table->column_count));
    row_put_int(row, "relchecks", relation->index != NULL ? 0 : (int64_t)table->checks.count);
    row_put(row, "reltuples", value_float((float)rows));
    row_put_int(row, "n_live_tup", (int64_t)MAX(rows, 0));
    return true;
}

static bool fill_class(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    char kind = scan->relation->kind;
    TRY(put_size(scan, error) && put_has_index(scan, error));
    row_put_int(row, "relam", access_method(scan->relation));
    row_put_bool(row, "relhasrules", kind == 'v' || kind == 'm');
    /* Clients look for foreign keys only where this is true, and PostgreSQL too may leave it true without cause. */
    row_put_bool(row, "relhastriggers", scan->schema->source != NULL && (kind == 'r' || kind == 'p'));
    row_put_int(row, "relpersistence", scan->schema->oid == OID_TEMPORARY ? 't' : 'p');
    row_put_int(row, "relreplident",
                strchr(KINDS_WITH_KEYS, kind) != NULL && scan->schema->builtin == NULL ? 'd' : 'n');
    return row_emit(row);
}

bool put_view_definition(SystemScan *scan, Error *error) {
    if (!row_wants(&scan->row, "definition")) return true;
    TRY(inventory_load(scan->inventory, scan->relation, error));
    row_put_text(&scan->row, "definition", inventory_view_text(scan->relation));
    return true;
}

static bool fill_summary(SystemScan *scan, Error *error) {
    return put_size(scan, error) && put_has_index(scan, error) && put_view_definition(scan, error) &&
           row_emit(&scan->row);
}

static bool fill_user_table(SystemScan *scan, Error *error) {
    return scan->schema->builtin != NULL || fill_summary(scan, error);
}

static bool emit_attribute(SystemRow *row, const TableColumn *column, size_t position) {
    row_put_text(row, "attname", column->name);
    row_put_int(row, "attnum", (int64_t)position + 1);
    row_put_int(row, "atttypid", type_info(column->type.id)->oid);
    row_put_int(row, "atttypmod", column->type.modifier);
    row_put_int(row, "attndims", type_is_array(column->type.id));
    row_put_bool(row, "attnotnull", column->not_null);
    row_put_bool(row, "atthasdef", column->default_text != NULL);
    row_put_int(row, "attidentity", column_is_identity(column) ? 'd' : 0);
    row_put_int(row, "attgenerated", column_is_generated(column) && column->default_text != NULL ? 's' : 0);
    put_type_layout(row, column->type.id);
    return row_emit(row);
}

static bool fill_attributes(SystemScan *scan, Error *error) {
    const Table *table = scan->relation->table;
    if (scan->relation->index == NULL) {
        for (size_t i = 0; i < table->column_count; i++) TRY(emit_attribute(&scan->row, &table->columns[i], i));
        return true;
    }
    LIST_EACH (const IndexPart, part, scan->relation->index->parts) {
        TableColumn column = {"expr", type_of(TYPE_TEXT)};
        if (part->column >= 0)
            column = (TableColumn){table->columns[part->column].name, table->columns[part->column].type};
        TRY(emit_attribute(&scan->row, &column, part_at));
    }
    return true;
}

static bool fill_defaults(SystemScan *scan, Error *error) {
    const Table *table = scan->relation->table;
    for (size_t i = 0; i < table->column_count; i++) {
        uint32_t oid;
        if (table->columns[i].default_text == NULL) continue;
        TRY(table_part_oid(scan->inventory, table->oid, 'd', table->columns[i].name, &oid, error));
        row_put_int(&scan->row, "oid", oid);
        row_put_int(&scan->row, "adnum", (int64_t)i + 1);
        row_put_text(&scan->row, "adbin", table->columns[i].default_text);
        TRY(row_emit(&scan->row));
    }
    return true;
}

static bool emit_comment(SystemRow *row, size_t number, const char *comment) {
    row_put_int(row, "objsubid", (int64_t)number);
    row_put_text(row, "description", comment);
    return comment == NULL || row_emit(row);
}

/* A table's own comment comes with its name, but those of its columns need it loaded. */
static bool fill_comments(SystemScan *scan, Error *error) {
    InventoryRelation *relation = scan->relation;
    if (scan->schema->source == NULL) return true;
    HintKeys numbers;
    TRY(hints_keys(&scan->hints, "objsubid", &numbers, error));
    bool wants_columns = !numbers.is_known || numbers.count != 1 || numbers.values[0].integer != 0;
    TRY(!wants_columns || inventory_load(scan->inventory, relation, error));
    TRY(emit_comment(&scan->row, 0, relation->comment));
    for (size_t i = 0; relation->table != NULL && i < relation->table->column_count; i++)
        TRY(emit_comment(&scan->row, i + 1, relation->table->columns[i].comment));
    return true;
}

static const char statistics_columns[] =
    "relid:oid@relation_oid schemaname@schema relname@relation seq_scan:int8 seq_tup_read:int8 idx_scan:int8 "
    "idx_tup_fetch:int8 n_tup_ins:int8 n_tup_upd:int8 n_tup_del:int8 n_tup_hot_upd:int8 n_live_tup:int8 "
    "n_dead_tup:int8 n_mod_since_analyze:int8 n_ins_since_vacuum:int8 last_vacuum:timestamptz "
    "last_autovacuum:timestamptz last_analyze:timestamptz last_autoanalyze:timestamptz vacuum_count:int8 "
    "autovacuum_count:int8 analyze_count:int8 autoanalyze_count:int8";

const SystemTable relation_tables[] = {
    {"pg_namespace", 2615, "oid:oid@schema_oid nspname@schema nspowner:oid=10 nspacl:_aclitem", scan_emit,
     TABLE_PER_SCHEMA},
    {"pg_class", 1259,
     "oid:oid@relation_oid relname@relation relnamespace:oid@schema_oid reltype:oid=0 reloftype:oid=0 "
     "relowner:oid=10 relam:oid relfilenode:oid=0 reltablespace:oid=0 relpages:int4=0 reltuples:float4=-1 "
     "relallvisible:int4=0 reltoastrelid:oid=0 relhasindex:bool@has_index relisshared:bool=f relpersistence:char "
     "relkind:char@kind relnatts:int2=0 relchecks:int2=0 relhasrules:bool relhastriggers:bool relhassubclass:bool=f "
     "relrowsecurity:bool=f relforcerowsecurity:bool=f relispopulated:bool=t relreplident:char relispartition:bool=f "
     "relrewrite:oid=0 relfrozenxid:xid=0 relminmxid:xid=0 relacl:_aclitem reloptions:_text "
     "relpartbound:pg_node_tree",
     fill_class, 0, KINDS_ALL},
    {"pg_attribute", 1249,
     "attrelid:oid@relation_oid attname atttypid:oid attstattarget:int4=-1 attlen:int2@typlen attnum:int2 "
     "attndims:int4 attcacheoff:int4=-1 atttypmod:int4 attbyval:bool@typbyval attalign:char@typalign "
     "attstorage:char@typstorage attcompression:char= attnotnull:bool atthasdef:bool atthasmissing:bool=f "
     "attidentity:char attgenerated:char attisdropped:bool=f attislocal:bool=t attinhcount:int4=0 "
     "attcollation:oid@typcollation attacl:_aclitem attoptions:_text attfdwoptions:_text attmissingval:text",
     fill_attributes, TABLE_LOADS, KINDS_ALL},
    {"pg_attrdef", 2604, "oid:oid adrelid:oid@relation_oid adnum:int2 adbin:pg_node_tree", fill_defaults, TABLE_LOADS,
     "rfp"},
    {"pg_description", 2609, "objoid:oid@relation_oid classoid:oid=1259 objsubid:int4 description:text", fill_comments,
     TABLE_MAY_LOAD, KINDS_READABLE},
    {"pg_tables", 12033,
     "schemaname@schema tablename@relation tableowner@owner tablespace hasindexes:bool@has_index hasrules:bool=f "
     "hastriggers:bool=f rowsecurity:bool=f",
     fill_summary, TABLE_IS_VIEW, "rp"},
    {"pg_views", 12028, "schemaname@schema viewname@relation viewowner@owner definition:text", fill_summary,
     TABLE_IS_VIEW, "v"},
    {"pg_matviews", 12038,
     "schemaname@schema matviewname@relation matviewowner@owner tablespace hasindexes:bool@has_index "
     "ispopulated:bool=t definition:text",
     fill_summary, TABLE_IS_VIEW, "m"},
    {"pg_stat_all_tables", 12142, statistics_columns, fill_summary, TABLE_IS_VIEW, KINDS_WITH_KEYS},
    {"pg_stat_user_tables", 12161, statistics_columns, fill_user_table, TABLE_IS_VIEW, KINDS_WITH_KEYS},
    {0},
};
