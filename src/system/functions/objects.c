/* system/functions/objects.c: the functions that find an object or tell one fact about it. */
#include "system/functions/functions.h"
#include "system/names.h"
#include "system/roles.h"
#include "system/routines.h"
#include "types/container/array.h"
#include "types/container/record.h"

static bool to_object(const Call *call, const Value *args, Value *result, Error *error) {
    uint32_t oid = 0;
    result->is_null = !names_find(call->environment, call->function->result, args[0].text, &oid, error);
    result->integer = oid;
    return !result->is_null || names_error_is_absence(error);
}

static bool relation_of(const Call *call, Value oid, Inventory **inventory, InventoryRelation **out, Error *error) {
    return (*inventory = inventory_of_call(call, error)) != NULL &&
           inventory_relation(*inventory, argument_oid(oid), out, error);
}

static bool table_is_visible(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory;
    InventoryRelation *relation;
    Visibility visibility = NAME_HIDDEN;
    TRY(relation_of(call, args[0], &inventory, &relation, error));
    if (relation != NULL)
        TRY(names_visibility(inventory, (QualifiedName){relation->schema->name, relation->name}, false, &visibility,
                             error));
    *result = relation != NULL ? value_int(visibility == NAME_VISIBLE) : value_null();
    return true;
}

static bool type_is_visible(const Call *call, const Value *args, Value *result, Error *error) {
    *result = type_from_oid(argument_oid(args[0])) != TYPE_NONE ? value_int(true) : value_null();
    return true;
}

static bool routine_is_visible(const Call *call, const Value *args, Value *result, Error *error) {
    const Routine *routine;
    TRY(routines_find(call->environment, argument_oid(args[0]), call->arena, &routine, error));
    *result = routine != NULL ? value_int(routine->schema_oid == OID_PG_CATALOG) : value_null();
    return true;
}

static bool collation_is_visible(const Call *call, const Value *args, Value *result, Error *error) {
    uint32_t oid = argument_oid(args[0]);
    *result = oid == OID_DEFAULT_COLLATION || oid == OID_C_COLLATION || oid == OID_POSIX_COLLATION ? value_int(true)
                                                                                                   : value_null();
    return true;
}

static bool object_description(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory;
    InventoryRelation *relation = NULL;
    if (call->arg_count == 1 || text_is(args[1].text, "pg_class"))
        TRY(relation_of(call, args[0], &inventory, &relation, error));
    return give_string(call, relation != NULL ? relation->comment : NULL, result, error);
}

static bool column_description(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory = inventory_of_call(call, error);
    InventoryRelation *relation;
    TRY(inventory != NULL && inventory_loaded_relation(inventory, argument_oid(args[0]), &relation, error));
    int64_t number = args[1].integer;
    if (relation == NULL || relation->index != NULL || number < 0 || (size_t)number > relation->table->column_count)
        return give_string(call, NULL, result, error);
    return give_string(call, number == 0 ? relation->comment : relation->table->columns[number - 1].comment, result,
                       error);
}

/* The gateway stores none of a relation's rows, and publishes none. */
static bool zero_for_relation(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory;
    InventoryRelation *relation;
    TRY(relation_of(call, args[0], &inventory, &relation, error));
    *result = relation != NULL ? value_int(0) : value_null();
    return true;
}

static bool user_by_id(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory = inventory_of_call(call, error);
    const User *role;
    TRY(inventory != NULL && roles_find(inventory, argument_oid(args[0]), &role, error));
    const char *name =
        role != NULL ? role->name : arena_printf(call->arena, error, "unknown (OID=%u)", (unsigned)args[0].integer);
    return name != NULL && give_string(call, name, result, error);
}

/* The catalogs show no relation as a partition of another. */
static bool no_rows(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    *done = true;
    return true;
}

/* Splits "name=value". */
static bool next_option(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    size_t *next = state;
    Array options = array_open(args[0].text);
    if ((*done = *next == options.count)) return true;
    Value option = array_get(&options, (*next)++), fields[2] = {option, value_null()};
    const char *mark =
        option.is_null || option.text.length == 0 ? NULL : memchr(option.text.data, '=', option.text.length);
    if (mark != NULL) {
        fields[0].text.length = (size_t)(mark - option.text.data);
        fields[1] = value_text(text_slice(option.text, fields[0].text.length + 1, option.text.length));
    }
    return record_make(call->function->shape, fields, call->arena, result, error);
}

static const TableOps no_rows_ops = {1, no_rows}, option_ops = {sizeof(size_t), next_option};
static const RecordField ancestor_fields[] = {{"relid", {TYPE_REGCLASS, -1}}};
static const RecordField tree_fields[] = {{"relid", {TYPE_REGCLASS, -1}},
                                          {"parentrelid", {TYPE_REGCLASS, -1}},
                                          {"isleaf", {TYPE_BOOL, -1}},
                                          {"level", {TYPE_INT4, -1}}};
static const RecordField option_fields[] = {{"option_name", {TYPE_TEXT, -1}}, {"option_value", {TYPE_TEXT, -1}}};
static const RecordShape ancestor_shape = {COUNT_OF(ancestor_fields), ancestor_fields},
                         tree_shape = {COUNT_OF(tree_fields), tree_fields},
                         option_shape = {COUNT_OF(option_fields), option_fields};

#define FACT(name, result, code, ...) \
    { name, {__VA_ARGS__}, result, FUNCTION_STABLE, .row = (code) }

const Function object_functions[] = {
    FACT("to_regclass", TYPE_REGCLASS, to_object, TYPE_TEXT),
    FACT("to_regtype", TYPE_REGTYPE, to_object, TYPE_TEXT),
    FACT("to_regproc", TYPE_REGPROC, to_object, TYPE_TEXT),
    FACT("to_regnamespace", TYPE_REGNAMESPACE, to_object, TYPE_TEXT),
    FACT("to_regrole", TYPE_REGROLE, to_object, TYPE_TEXT),
    FACT("pg_table_is_visible", TYPE_BOOL, table_is_visible, TYPE_OID),
    FACT("pg_type_is_visible", TYPE_BOOL, type_is_visible, TYPE_OID),
    FACT("pg_function_is_visible", TYPE_BOOL, routine_is_visible, TYPE_OID),
    FACT("pg_operator_is_visible", TYPE_BOOL, routine_is_visible, TYPE_OID),
    FACT("pg_collation_is_visible", TYPE_BOOL, collation_is_visible, TYPE_OID),
    FACT("pg_conversion_is_visible", TYPE_BOOL, give_null, TYPE_OID),
    FACT("pg_opclass_is_visible", TYPE_BOOL, give_null, TYPE_OID),
    FACT("pg_opfamily_is_visible", TYPE_BOOL, give_null, TYPE_OID),
    FACT("pg_statistics_obj_is_visible", TYPE_BOOL, give_null, TYPE_OID),
    FACT("pg_ts_config_is_visible", TYPE_BOOL, give_null, TYPE_OID),
    FACT("pg_ts_dict_is_visible", TYPE_BOOL, give_null, TYPE_OID),
    FACT("pg_ts_parser_is_visible", TYPE_BOOL, give_null, TYPE_OID),
    FACT("pg_ts_template_is_visible", TYPE_BOOL, give_null, TYPE_OID),
    FACT("obj_description", TYPE_TEXT, object_description, TYPE_OID),
    FACT("obj_description", TYPE_TEXT, object_description, TYPE_OID, TYPE_NAME),
    FACT("col_description", TYPE_TEXT, column_description, TYPE_OID, TYPE_INT4),
    FACT("shobj_description", TYPE_TEXT, give_null, TYPE_OID, TYPE_NAME),
    FACT("pg_get_userbyid", TYPE_NAME, user_by_id, TYPE_OID),
    FACT("pg_relation_size", TYPE_INT8, zero_for_relation, TYPE_REGCLASS),
    FACT("pg_relation_size", TYPE_INT8, zero_for_relation, TYPE_REGCLASS, TYPE_TEXT),
    FACT("pg_table_size", TYPE_INT8, zero_for_relation, TYPE_REGCLASS),
    FACT("pg_indexes_size", TYPE_INT8, zero_for_relation, TYPE_REGCLASS),
    FACT("pg_total_relation_size", TYPE_INT8, zero_for_relation, TYPE_REGCLASS),
    FACT("pg_relation_is_publishable", TYPE_BOOL, zero_for_relation, TYPE_REGCLASS),
    FACT("pg_relation_filenode", TYPE_OID, give_null, TYPE_REGCLASS),
    FACT("pg_relation_filepath", TYPE_TEXT, give_null, TYPE_REGCLASS),
    FACT("pg_partition_root", TYPE_REGCLASS, give_null, TYPE_REGCLASS),
    {"pg_partition_ancestors",
     {TYPE_REGCLASS},
     TYPE_REGCLASS,
     FUNCTION_STABLE,
     .table = &no_rows_ops,
     .shape = &ancestor_shape},
    {"pg_partition_tree", {TYPE_REGCLASS}, TYPE_RECORD, FUNCTION_STABLE, .table = &no_rows_ops, .shape = &tree_shape},
    {"pg_options_to_table", {ARRAY_OF(TYPE_TEXT)}, TYPE_RECORD, .table = &option_ops, .shape = &option_shape},
    {0},
};
