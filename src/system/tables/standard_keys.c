/* system/tables/standard_keys.c: information_schema's views of constraints. */
#include "system/constraints.h"
#include "system/roles.h"
#include "system/tables/tables.h"

typedef bool ConstraintEmitter(SystemScan *scan, const Constraint *constraint, Error *error);

static bool each_constraint(SystemScan *scan, ConstraintEmitter *emit, Error *error) {
    List constraints = {0};
    TRY(constraints_list(scan->inventory, scan->relation, &scan->row.arena, &constraints, error));
    LIST_EACH (const Constraint, constraint, constraints) {
        row_put_text(&scan->row, "constraint_name", constraint->name);
        TRY(emit(scan, constraint, error));
    }
    return true;
}

/* The standard counts each NOT NULL as a check. */
static bool emit_not_nulls(SystemScan *scan) {
    SystemRow *row = &scan->row;
    const Table *table = scan->relation->table;
    row_put_text(row, "constraint_type", "CHECK");
    row_put_text(row, "nulls_distinct", NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        Buffer name = {0}, clause = {0};
        if (!table->columns[i].not_null) continue;
        buffer_printf(&name, "%u_%u_%zu_not_null", (unsigned)scan->schema->oid, (unsigned)table->oid, i + 1);
        buffer_printf(&clause, "%s IS NOT NULL", table->columns[i].name);
        row_put_buffer(row, "constraint_name", &name);
        row_put_buffer(row, "check_clause", &clause);
        TRY(row_emit(row));
    }
    return true;
}

static bool emit_constraint(SystemScan *scan, const Constraint *constraint, Error *error) {
    char type = constraint->type;
    row_put_text(&scan->row, "constraint_type",
                 type == 'p'   ? "PRIMARY KEY"
                 : type == 'u' ? "UNIQUE"
                 : type == 'f' ? "FOREIGN KEY"
                               : "CHECK");
    row_put_text(&scan->row, "nulls_distinct", type == 'u' ? "YES" : NULL);
    return row_emit(&scan->row);
}

static bool fill_constraints(SystemScan *scan, Error *error) {
    return each_constraint(scan, emit_constraint, error) && emit_not_nulls(scan);
}

static bool emit_check(SystemScan *scan, const Constraint *constraint, Error *error) {
    Buffer clause = {0};
    if (constraint->check == NULL) return true;
    buffer_printf(&clause, "(%s)", constraint->check);
    row_put_buffer(&scan->row, "check_clause", &clause);
    return row_emit(&scan->row);
}

static bool fill_checks(SystemScan *scan, Error *error) {
    return each_constraint(scan, emit_check, error) && emit_not_nulls(scan);
}

static size_t position_in_index(const Table *table, const TableIndex *index, const char *column) {
    LIST_EACH (const IndexPart, part, index->parts) {
        if (part->column + 1 == table_column_number(table, column)) return part_at + 1;
    }
    return 0;
}

static bool emit_key_columns(SystemScan *scan, const Constraint *constraint, Error *error) {
    SystemRow *row = &scan->row;
    InventoryRelation *target = NULL;
    const TableIndex *index = NULL;
    if (constraint->key != NULL && row_wants(row, "position_in_unique_constraint"))
        TRY(constraint_load_target(scan->inventory, constraint, &target, &index, error));
    LIST_EACH (const char, column, constraint->columns) {
        size_t position =
            index != NULL ? position_in_index(target->table, index, constraint->key->target_columns.items[column_at])
                          : 0;
        row_put_text(row, "column_name", column);
        row_put_int(row, "ordinal_position", (int64_t)column_at + 1);
        row_put_int_if(row, "position_in_unique_constraint", position > 0, (int64_t)position);
        TRY(row_emit(row));
    }
    return true;
}

static bool fill_key_columns(SystemScan *scan, Error *error) { return each_constraint(scan, emit_key_columns, error); }

/* Gives the table that a constraint reads, or sets NULL if the user may not use it. */
static bool put_used_table(SystemScan *scan, const Constraint *constraint, const InventoryRelation **out,
                           Error *error) {
    InventoryRelation *table = scan->relation;
    bool is_usable = false;
    TRY(constraint->key == NULL || inventory_table_named(scan->inventory, constraint->target, &table, error));
    TRY(table == NULL ||
        role_may_use_relation(scan->inventory, role_current(scan->inventory), table, &is_usable, error));
    *out = is_usable ? table : NULL;
    row_put_text(&scan->row, "used_schema", is_usable ? table->schema->name : NULL);
    row_put_text(&scan->row, "table_name", is_usable ? table->name : NULL);
    return true;
}

static bool emit_reference(SystemScan *scan, const Constraint *constraint, Error *error) {
    InventoryRelation *target = NULL;
    const InventoryRelation *used;
    const TableIndex *index = NULL;
    if (constraint->key == NULL) return true;
    TRY(put_used_table(scan, constraint, &used, error));
    TRY(used == NULL || constraint_load_target(scan->inventory, constraint, &target, &index, error));
    row_put_text(&scan->row, "unique_constraint_name", index != NULL ? index->name : NULL);
    row_put_text(&scan->row, "update_rule", constraint_action_name(constraint->key->on_update));
    row_put_text(&scan->row, "delete_rule", constraint_action_name(constraint->key->on_delete));
    return row_emit(&scan->row);
}

static bool fill_references(SystemScan *scan, Error *error) { return each_constraint(scan, emit_reference, error); }

enum { USES_COLUMNS, USES_TABLES };

static bool emit_usage(SystemScan *scan, const Constraint *constraint, Error *error) {
    const InventoryRelation *used;
    TRY(put_used_table(scan, constraint, &used, error));
    if (used == NULL || constraint->check != NULL) return true;
    if (scan->table->variant == USES_TABLES) return row_emit(&scan->row);
    List columns = constraint->key != NULL ? constraint->key->target_columns : constraint->columns;
    LIST_EACH (const char, column, columns) {
        row_put_text(&scan->row, "column_name", column);
        TRY(row_emit(&scan->row));
    }
    return true;
}

static bool fill_usage(SystemScan *scan, Error *error) { return each_constraint(scan, emit_usage, error); }

const SystemTable standard_key_tables[] = {
    {"table_constraints", 13050,
     "constraint_catalog@database constraint_schema@schema constraint_name table_catalog@database "
     "table_schema@schema table_name@relation constraint_type:varchar is_deferrable:varchar=NO "
     "initially_deferred:varchar=NO enforced:varchar=YES nulls_distinct:varchar",
     fill_constraints, TABLE_IS_VIEW | TABLE_LOADS, "rp"},
    {"check_constraints", 13006,
     "constraint_catalog@database constraint_schema@schema constraint_name check_clause:varchar", fill_checks,
     TABLE_IS_VIEW | TABLE_LOADS, "rp"},
    {"key_column_usage", 13030,
     "constraint_catalog@database constraint_schema@schema constraint_name table_catalog@database "
     "table_schema@schema table_name@relation column_name ordinal_position:int4 position_in_unique_constraint:int4",
     fill_key_columns, TABLE_IS_VIEW | TABLE_LOADS, "rp"},
    {"referential_constraints", 13032,
     "constraint_catalog@database constraint_schema@schema constraint_name unique_constraint_catalog@database "
     "unique_constraint_schema@used_schema unique_constraint_name match_option:varchar=NONE update_rule:varchar "
     "delete_rule:varchar",
     fill_references, TABLE_IS_VIEW | TABLE_LOADS, "rp"},
    {"constraint_column_usage", 13015,
     "table_catalog@database table_schema@used_schema table_name column_name constraint_catalog@database "
     "constraint_schema@schema constraint_name",
     fill_usage, TABLE_IS_VIEW | TABLE_LOADS, "rp", USES_COLUMNS},
    {"constraint_table_usage", 13016,
     "table_catalog@database table_schema@used_schema table_name constraint_catalog@database "
     "constraint_schema@schema constraint_name",
     fill_usage, TABLE_IS_VIEW | TABLE_LOADS, "rp", USES_TABLES},
    {0},
};
