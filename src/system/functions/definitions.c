/* system/functions/definitions.c: the functions that spell an object in SQL. */
#include "functions/string/quote.h"
#include "plan/partitioning.h"
#include "system/constraints.h"
#include "system/functions/functions.h"
#include "system/names.h"
#include "system/routines.h"

bool give_null(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = true;
    return true;
}

static bool give_written(const Call *call, bool is_written, Buffer *text, Value *result, Error *error) {
    if (is_written) return buffer_finish(text, call->arena, &result->text, error);
    buffer_free(text);
    return false;
}

static bool format_type(const Call *call, const Value *args, Value *result, Error *error) {
    if (args[0].is_null) return give_string(call, NULL, result, error);
    TypeId id = type_from_oid(argument_oid(args[0]));
    if (id == TYPE_NONE) return give_string(call, args[0].integer == 0 ? "-" : "???", result, error);
    if (args[1].is_null) return give_string(call, type_name(id), result, error);
    Buffer text = {0};
    type_format((Type){id, (int32_t)args[1].integer, NULL}, &text);
    return give_written(call, true, &text, result, error);
}

/* A pg_node_tree holds the expression as its source spells it. */
static bool get_expression(const Call *call, const Value *args, Value *result, Error *error) {
    result->text = call->arg_count > 2 && args[2].integer ? expression_without_brackets(args[0].text) : args[0].text;
    return true;
}

static bool get_index(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory = inventory_of_call(call, error);
    InventoryRelation *relation;
    TRY(inventory != NULL && inventory_loaded_relation(inventory, argument_oid(args[0]), &relation, error));
    if (relation == NULL || relation->index == NULL) return give_string(call, NULL, result, error);
    Buffer text = {0};
    int64_t part = call->arg_count > 1 ? args[1].integer : 0;
    if (part == 0)
        return give_written(call,
                            index_write(inventory, relation, call->arg_count > 2 && args[2].integer, &text, error),
                            &text, result, error);
    if (part > 0 && (size_t)part <= relation->index->parts.count)
        index_write_part(relation->table, relation->index->parts.items[part - 1], &text);
    return give_written(call, true, &text, result, error);
}

static bool get_constraint(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory = inventory_of_call(call, error);
    const Constraint *constraint;
    TRY(inventory != NULL && constraints_find(inventory, argument_oid(args[0]), call->arena, &constraint, error));
    if (constraint == NULL) return give_string(call, NULL, result, error);
    Buffer text = {0};
    return give_written(call, constraint_write(inventory, constraint, &text, error), &text, result, error);
}

static bool get_view(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory = inventory_of_call(call, error);
    InventoryRelation *relation;
    uint32_t oid = argument_oid(args[0]);
    TRY(inventory);
    if (call->function->args[0] == TYPE_TEXT)
        TRY(names_find(call->environment, TYPE_REGCLASS, args[0].text, &oid, error));
    TRY(inventory_loaded_relation(inventory, oid, &relation, error));
    return give_string(call, relation != NULL ? inventory_view_text(relation) : NULL, result, error);
}

static bool get_partition_key(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory = inventory_of_call(call, error);
    InventoryRelation *relation;
    TRY(inventory != NULL && inventory_loaded_relation(inventory, argument_oid(args[0]), &relation, error));
    if (relation == NULL || relation->table->partitioning == NULL) return give_string(call, NULL, result, error);
    Buffer text = {0};
    for (size_t i = 0; i < relation->table->partitioning->key_count; i++) {
        buffer_append_string(&text, i == 0 ? "LIST (" : ", ");
        quote_identifier(text_of(partitioning_key(relation->table, i)->name), &text);
    }
    buffer_append_char(&text, ')');
    return give_written(call, true, &text, result, error);
}

/* Weir shows no sequences, but a default of nextval('name'::regclass) tells the source's name for one. */
static bool get_serial_sequence(const Call *call, const Value *args, Value *result, Error *error) {
    Inventory *inventory = inventory_of_call(call, error);
    InventoryRelation *relation;
    uint32_t oid;
    const char *name = arena_string(call->arena, args[1].text, error);
    TRY(inventory != NULL && name != NULL && names_find(call->environment, TYPE_REGCLASS, args[0].text, &oid, error));
    TRY(inventory_loaded_relation(inventory, oid, &relation, error));
    if (relation == NULL) return give_string(call, NULL, result, error);
    int number = table_column_number(relation->table, name);
    if (number == 0)
        return error_set(error, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" of relation \"%s\" does not exist", name,
                         relation->name);
    static const char prefix[] = "nextval('", suffix[] = "'::regclass)";
    const char *default_text = relation->table->columns[number - 1].default_text;
    Text sequence = text_of(default_text != NULL ? default_text : "");
    if (!text_starts_with(sequence, prefix) ||
        !text_ends_with(text_slice(sequence, strlen(prefix), sequence.length), suffix))
        return give_string(call, NULL, result, error);
    sequence = text_slice(sequence, strlen(prefix), sequence.length - strlen(suffix));
    const char *dot = memchr(sequence.data, '.', sequence.length);
    Buffer text = {0};
    quote_identifier(text_of(relation->schema->name), &text);
    buffer_append_char(&text, '.');
    buffer_append_text(&text,
                       text_slice(sequence, dot != NULL ? (size_t)(dot - sequence.data) + 1 : 0, sequence.length));
    return give_written(call, true, &text, result, error);
}

enum { SHOWS_RESULT, SHOWS_ARGUMENTS, SHOWS_IDENTITY };

static void write_parameters(const Function *function, bool with_defaults, Buffer *out) {
    size_t count = function_parameter_count(function);
    for (size_t i = 0; i < count; i++) {
        Text name, default_text;
        routine_parameter_name(function, i, &name, &default_text);
        bool repeats = (function->flags & FUNCTION_VARIADIC) && i + 1 == count;
        buffer_printf(out, "%s%s%.*s%s%s", i > 0 ? ", " : "", repeats ? "VARIADIC " : "", TEXT_ARGS(name),
                      name.length > 0 ? " " : "", type_name(routine_parameter_type(function, i)));
        if (!with_defaults || default_text.data == NULL) continue;
        buffer_append_string(out, " DEFAULT ");
        if (type_storage(function->args[i]) == STORAGE_TEXT) {
            quote_literal(default_text, out);
        } else {
            buffer_append_text(out, default_text);
        }
    }
}

static bool get_signature(const Call *call, const Value *args, Value *result, Error *error) {
    const Routine *routine;
    TRY(routines_find(call->environment, argument_oid(args[0]), call->arena, &routine, error));
    if (routine == NULL) return give_string(call, NULL, result, error);
    Buffer text = {0};
    if (call->function->variant == SHOWS_RESULT) {
        buffer_printf(&text, "%s%s", routine->function->table != NULL ? "SETOF " : "",
                      type_name(routine->function->result));
    } else {
        write_parameters(routine->function, call->function->variant == SHOWS_ARGUMENTS, &text);
    }
    return give_written(call, true, &text, result, error);
}

#define DEFINITION(name, code, ...) \
    { name, {__VA_ARGS__}, TYPE_TEXT, FUNCTION_STABLE, .row = (code) }
#define SIGNATURE(name, shows) \
    { name, {TYPE_OID}, TYPE_TEXT, FUNCTION_STABLE, .row = get_signature, .variant = (shows) }

const Function definition_functions[] = {
    {"format_type", {TYPE_OID, TYPE_INT4}, TYPE_TEXT, FUNCTION_STABLE | FUNCTION_TAKES_NULLS, .row = format_type},
    DEFINITION("pg_get_expr", get_expression, TYPE_NODE_TREE, TYPE_OID),
    DEFINITION("pg_get_expr", get_expression, TYPE_NODE_TREE, TYPE_OID, TYPE_BOOL),
    DEFINITION("pg_get_indexdef", get_index, TYPE_OID),
    DEFINITION("pg_get_indexdef", get_index, TYPE_OID, TYPE_INT4, TYPE_BOOL),
    DEFINITION("pg_get_constraintdef", get_constraint, TYPE_OID),
    DEFINITION("pg_get_constraintdef", get_constraint, TYPE_OID, TYPE_BOOL),
    DEFINITION("pg_get_viewdef", get_view, TYPE_OID),
    DEFINITION("pg_get_viewdef", get_view, TYPE_OID, TYPE_BOOL),
    DEFINITION("pg_get_viewdef", get_view, TYPE_OID, TYPE_INT4),
    DEFINITION("pg_get_viewdef", get_view, TYPE_TEXT),
    DEFINITION("pg_get_viewdef", get_view, TYPE_TEXT, TYPE_BOOL),
    DEFINITION("pg_get_serial_sequence", get_serial_sequence, TYPE_TEXT, TYPE_TEXT),
    SIGNATURE("pg_get_function_result", SHOWS_RESULT),
    SIGNATURE("pg_get_function_arguments", SHOWS_ARGUMENTS),
    SIGNATURE("pg_get_function_identity_arguments", SHOWS_IDENTITY),
    DEFINITION("pg_get_functiondef", give_null, TYPE_OID),
    DEFINITION("pg_get_function_sqlbody", give_null, TYPE_OID),
    DEFINITION("pg_get_triggerdef", give_null, TYPE_OID),
    DEFINITION("pg_get_triggerdef", give_null, TYPE_OID, TYPE_BOOL),
    DEFINITION("pg_get_ruledef", give_null, TYPE_OID),
    DEFINITION("pg_get_ruledef", give_null, TYPE_OID, TYPE_BOOL),
    DEFINITION("pg_get_partkeydef", get_partition_key, TYPE_OID),
    DEFINITION("pg_get_partition_constraintdef", give_null, TYPE_OID),
    DEFINITION("pg_get_statisticsobjdef", give_null, TYPE_OID),
    DEFINITION("pg_get_statisticsobjdef_columns", give_null, TYPE_OID),
    {0},
};
