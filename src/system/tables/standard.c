/* system/tables/standard.c: information_schema's views of schemas, tables, columns and privileges. */
#include <stdio.h>

#include "system/roles.h"
#include "system/routines.h"
#include "system/tables/tables.h"

enum { LONGEST_TEXT_BYTES = 1 << 30, LONGEST_CHARACTER_BYTES = 4, MOST_SECOND_DIGITS = 6 };

static bool is_writable(const SystemScan *scan) {
    const Source *source = scan->schema->source;
    if (scan->schema->oid == OID_TEMPORARY) return true;
    return source != NULL && !source->settings.read_only && strchr("rpf", scan->relation->kind) != NULL;
}

static bool fill_table(SystemScan *scan, Error *error) {
    char kind = scan->relation->kind;
    const char *type = kind == 'v' ? "VIEW" : kind == 'f' ? "FOREIGN" : "BASE TABLE";
    row_put_text(&scan->row, "table_type", scan->schema->oid == OID_TEMPORARY ? "LOCAL TEMPORARY" : type);
    row_put_bool(&scan->row, "is_writable", is_writable(scan));
    return row_emit(&scan->row);
}

/* As in PostgreSQL, only the owner sees the text here. */
static bool fill_view(SystemScan *scan, Error *error) {
    return (!role_current(scan->inventory).is_administrator || put_view_definition(scan, error)) &&
           row_emit(&scan->row);
}

static bool fill_view_tables(SystemScan *scan, Error *error) {
    if (scan->schema->oid != OID_PUBLIC || !role_current(scan->inventory).is_administrator) return true;
    TRY(inventory_load(scan->inventory, scan->relation, error));
    if (scan->relation->view == NULL) return true;
    LIST_EACH (const QualifiedName, name, scan->relation->view->dependencies) {
        row_put_text(&scan->row, "table_schema", name->schema);
        row_put_text(&scan->row, "table_name", name->name);
        TRY(row_emit(&scan->row));
    }
    return true;
}

static void put_lengths(SystemRow *row, Type type) {
    bool is_bits = type.id == TYPE_BIT || type.id == TYPE_VARBIT,
         is_text = type.id >= TYPE_TEXT && type.id <= TYPE_BPCHAR;
    int64_t length = is_bits ? type.modifier : type.modifier - length_modifier(0);
    row_put_int_if(row, "character_maximum_length", (is_bits || is_text) && type.modifier >= 0, length);
    row_put_int_if(row, "character_octet_length", is_text,
                   type.modifier >= 0 ? length * LONGEST_CHARACTER_BYTES : LONGEST_TEXT_BYTES);
}

static void put_precisions(SystemRow *row, Type type) {
    bool is_integer = type_is_integer(type.id), is_float = type.id == TYPE_FLOAT4 || type.id == TYPE_FLOAT8;
    bool is_limited = type.id == TYPE_NUMERIC && type.modifier >= 0;
    int bits = is_integer ? type_info(type.id)->length * 8 : type.id == TYPE_FLOAT4 ? 24 : 53;
    row_put_int_if(row, "numeric_precision", is_integer || is_float || is_limited,
                   is_limited ? numeric_modifier_precision(type.modifier) : bits);
    row_put_int_if(row, "numeric_precision_radix", is_integer || is_float || type.id == TYPE_NUMERIC,
                   type.id == TYPE_NUMERIC ? 10 : 2);
    row_put_int_if(row, "numeric_scale", is_integer || is_limited,
                   is_limited ? numeric_modifier_scale(type.modifier) : 0);
    /* No modifier, and an interval's without a precision, have all of these bits set. */
    int digits = MIN(type.modifier & 0xffff, MOST_SECOND_DIGITS);
    row_put_int_if(row, "datetime_precision", type.id >= TYPE_DATE && type.id <= TYPE_INTERVAL,
                   type.id == TYPE_DATE ? 0 : digits);
}

static void put_generation(SystemRow *row, const TableColumn *column) {
    bool is_generated = column_is_generated(column), is_identity = column_is_identity(column);
    row_put_text(row, "column_default", is_generated ? NULL : column->default_text);
    row_put_text(row, "is_generated", is_generated ? "ALWAYS" : "NEVER");
    row_put_text(row, "generation_expression", is_generated ? column->default_text : NULL);
    row_put_bool(row, "is_identity", is_identity);
    row_put_text(row, "identity_generation", is_identity ? "BY DEFAULT" : NULL);
}

static bool fill_columns(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    const Table *table = scan->relation->table;
    row_put_bool(row, "is_writable", is_writable(scan));
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        char number[24];
        (void)snprintf(number, sizeof number, "%zu", i + 1);
        row_put_text(row, "column_name", column->name);
        row_put_int(row, "ordinal_position", (int64_t)i + 1);
        row_put_text(row, "dtd_identifier", number);
        row_put_bool(row, "is_nullable", !column->not_null);
        row_put_text(row, "data_type", type_is_array(column->type.id) ? "ARRAY" : type_name(column->type.id));
        row_put_text(row, "udt_name", type_info(column->type.id)->name);
        put_lengths(row, column->type);
        put_precisions(row, column->type);
        put_generation(row, column);
        TRY(row_emit(row));
    }
    return true;
}

/* A table that loads has a row for each column, and only for the privileges that columns have. */
static bool emit_privilege(SystemScan *scan, const TablePrivilege *privilege) {
    row_put_text(&scan->row, "privilege_type", privilege->word);
    row_put_bool(&scan->row, "with_hierarchy", privilege->letter == 'r');
    if (!(scan->table->flags & TABLE_LOADS)) return row_emit(&scan->row);
    const Table *table = scan->relation->table;
    for (size_t i = 0; privilege->applies_to_columns && i < table->column_count; i++) {
        row_put_text(&scan->row, "column_name", table->columns[i].name);
        TRY(row_emit(&scan->row));
    }
    return true;
}

static bool fill_privileges(SystemScan *scan, Error *error) {
    User viewer = role_current(scan->inventory);
    List roles;
    TRY(roles_list(scan->inventory, &roles, error));
    LIST_EACH (const User, role, roles) {
        if (!viewer.is_administrator && !string_equal(viewer.name, role->name)) continue;
        row_put_text(&scan->row, "grantee", role->name);
        row_put_bool(&scan->row, "is_grantable", role->is_administrator);
        for (const TablePrivilege *privilege = table_privileges; privilege->word != NULL; privilege++) {
            bool is_held;
            TRY(role_has_privilege(scan->inventory, *role, scan->relation, privilege, &is_held, error));
            TRY(!is_held || emit_privilege(scan, privilege));
        }
    }
    return true;
}

static bool fill_enabled_roles(SystemScan *scan, Error *error) {
    User viewer = role_current(scan->inventory);
    List roles;
    TRY(roles_list(scan->inventory, &roles, error));
    LIST_EACH (const User, role, roles) {
        row_put_text(&scan->row, "role_name", role->name);
        if (viewer.is_administrator || string_equal(viewer.name, role->name)) TRY(row_emit(&scan->row));
    }
    return true;
}

static bool fill_routines(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    List routines = {0};
    TRY(routines_list(row->environment, &row->arena, &routines, error));
    LIST_EACH (const Routine, routine, routines) {
        const Function *function = routine->function;
        if (routine->schema_oid != scan->schema->oid || !routine_is_named(routine)) continue;
        Buffer specific = {0};
        buffer_printf(&specific, "%s_%u", routine->name, (unsigned)routine->oid);
        row_put_buffer(row, "specific_name", &specific);
        row_put_text(row, "routine_name", routine->name);
        row_put_text(row, "routine_type",
                     function->aggregate == NULL && function->window == WINDOW_NONE ? "FUNCTION" : NULL);
        row_put_text(row, "data_type", type_is_array(function->result) ? "ARRAY" : type_name(function->result));
        row_put_text(row, "type_udt_name", type_info(function->result)->name);
        row_put_bool(row, "is_deterministic", !(function->flags & (FUNCTION_STABLE | FUNCTION_VOLATILE)));
        row_put_bool(row, "is_null_call", function_is_strict(function));
        TRY(row_emit(row));
    }
    return true;
}

/* The standard has no materialized views. */
#define STANDARD_KINDS "rvfp"

const SystemTable standard_tables[] = {
    {"information_schema_catalog_name", 13029, "catalog_name@database", scan_emit, TABLE_IS_VIEW},
    {"character_sets", 13004,
     "character_set_catalog character_set_schema character_set_name=UTF8 character_repertoire=UCS form_of_use=UTF8 "
     "default_collate_catalog@database default_collate_schema default_collate_name",
     scan_emit, TABLE_IS_VIEW},
    {"schemata", 13044,
     "catalog_name@database schema_name@schema schema_owner@owner default_character_set_catalog "
     "default_character_set_schema default_character_set_name sql_path:varchar",
     scan_emit, TABLE_IS_VIEW | TABLE_PER_SCHEMA},
    {"tables", 13052,
     "table_catalog@database table_schema@schema table_name@relation table_type:varchar self_referencing_column_name "
     "reference_generation:varchar user_defined_type_catalog user_defined_type_schema user_defined_type_name "
     "is_insertable_into:varchar@is_writable is_typed:varchar=NO commit_action:varchar",
     fill_table, TABLE_IS_VIEW, STANDARD_KINDS},
    {"views", 13064,
     "table_catalog@database table_schema@schema table_name@relation view_definition:varchar@definition "
     "check_option:varchar=NONE is_updatable:varchar=NO is_insertable_into:varchar=NO "
     "is_trigger_updatable:varchar=NO is_trigger_deletable:varchar=NO is_trigger_insertable_into:varchar=NO",
     fill_view, TABLE_IS_VIEW, "v"},
    {"view_table_usage", 13063,
     "view_catalog@database view_schema@schema view_name@relation table_catalog@database table_schema table_name",
     fill_view_tables, TABLE_IS_VIEW, "v"},
    {"columns", 13014,
     "table_catalog@database table_schema@schema table_name@relation column_name ordinal_position:int4 "
     "column_default:varchar is_nullable:varchar data_type:varchar character_maximum_length:int4 "
     "character_octet_length:int4 numeric_precision:int4 numeric_precision_radix:int4 numeric_scale:int4 "
     "datetime_precision:int4 interval_type:varchar interval_precision:int4 character_set_catalog "
     "character_set_schema character_set_name collation_catalog collation_schema collation_name domain_catalog "
     "domain_schema domain_name udt_catalog@database udt_schema=pg_catalog udt_name scope_catalog scope_schema "
     "scope_name maximum_cardinality:int4 dtd_identifier is_self_referencing:varchar=NO is_identity:varchar "
     "identity_generation:varchar identity_start:varchar identity_increment:varchar identity_maximum:varchar "
     "identity_minimum:varchar identity_cycle:varchar=NO is_generated:varchar generation_expression:varchar "
     "is_updatable:varchar@is_writable",
     fill_columns, TABLE_IS_VIEW | TABLE_LOADS, STANDARD_KINDS},
    {"table_privileges", 13051,
     "grantor@owner grantee table_catalog@database table_schema@schema table_name@relation privilege_type:varchar "
     "is_grantable:varchar with_hierarchy:varchar",
     fill_privileges, TABLE_IS_VIEW, STANDARD_KINDS},
    {"role_table_grants", 13035,
     "grantor@owner grantee table_catalog@database table_schema@schema table_name@relation privilege_type:varchar "
     "is_grantable:varchar with_hierarchy:varchar",
     fill_privileges, TABLE_IS_VIEW, STANDARD_KINDS},
    {"column_privileges", 13012,
     "grantor@owner grantee table_catalog@database table_schema@schema table_name@relation column_name "
     "privilege_type:varchar is_grantable:varchar",
     fill_privileges, TABLE_IS_VIEW | TABLE_LOADS, STANDARD_KINDS},
    {"role_column_grants", 13033,
     "grantor@owner grantee table_catalog@database table_schema@schema table_name@relation column_name "
     "privilege_type:varchar is_grantable:varchar",
     fill_privileges, TABLE_IS_VIEW | TABLE_LOADS, STANDARD_KINDS},
    {"enabled_roles", 13022, "role_name", fill_enabled_roles, TABLE_IS_VIEW},
    {"routines", 13043,
     "specific_catalog@database specific_schema@schema specific_name routine_catalog@database routine_schema@schema "
     "routine_name routine_type:varchar module_catalog module_schema module_name udt_catalog udt_schema udt_name "
     "data_type:varchar character_maximum_length:int4 character_octet_length:int4 character_set_catalog "
     "character_set_schema character_set_name collation_catalog collation_schema collation_name "
     "numeric_precision:int4 numeric_precision_radix:int4 numeric_scale:int4 datetime_precision:int4 "
     "interval_type:varchar interval_precision:int4 type_udt_catalog@database type_udt_schema=pg_catalog "
     "type_udt_name scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier=0 "
     "routine_body:varchar=EXTERNAL routine_definition:varchar external_name:varchar "
     "external_language:varchar=INTERNAL parameter_style:varchar=GENERAL is_deterministic:varchar "
     "sql_data_access:varchar=MODIFIES is_null_call:varchar sql_path:varchar schema_level_routine:varchar=YES "
     "max_dynamic_result_sets:int4=0 is_user_defined_cast:varchar is_implicitly_invocable:varchar "
     "security_type:varchar=INVOKER to_sql_specific_catalog to_sql_specific_schema to_sql_specific_name "
     "as_locator:varchar=NO created:timestamptz last_altered:timestamptz new_savepoint_level:varchar "
     "is_udt_dependent:varchar=NO result_cast_from_data_type:varchar result_cast_as_locator:varchar "
     "result_cast_char_max_length:int4 result_cast_char_octet_length:int4 result_cast_char_set_catalog "
     "result_cast_char_set_schema result_cast_char_set_name result_cast_collation_catalog "
     "result_cast_collation_schema result_cast_collation_name result_cast_numeric_precision:int4 "
     "result_cast_numeric_precision_radix:int4 result_cast_numeric_scale:int4 result_cast_datetime_precision:int4 "
     "result_cast_interval_type:varchar result_cast_interval_precision:int4 result_cast_type_udt_catalog "
     "result_cast_type_udt_schema result_cast_type_udt_name result_cast_scope_catalog result_cast_scope_schema "
     "result_cast_scope_name result_cast_maximum_cardinality:int4 result_cast_dtd_identifier",
     fill_routines, TABLE_IS_VIEW | TABLE_PER_SCHEMA},
    {0},
};
