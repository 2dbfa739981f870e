/* system/functions/privileges.c: has_table_privilege and its relatives. Each takes an optional role, then an object, by
 * name or by OID, and then a list of privileges, of which one is enough. */
#include "system/constraints.h"
#include "system/functions/functions.h"
#include "system/names.h"
#include "system/roles.h"

typedef enum Subject {
    ON_TABLE,
    ON_ANY_COLUMN,
    ON_COLUMN,
    ON_SCHEMA,
    ON_DATABASE,
    ON_FUNCTION,
    ON_TYPE,
    ON_ROLE
} Subject;

typedef struct Question {
    Inventory *inventory;
    Subject subject;
    User role;
    bool is_absent; /* an OID named nothing */
    InventoryRelation *relation;
    InventorySchema *schema;
    const User *group;
} Question;

static bool read_role(Inventory *inventory, TypeId type, Value value, const User **out, Error *error) {
    if (type == TYPE_OID) return roles_find(inventory, argument_oid(value), out, error);
    TRY(roles_find_named(inventory, value.text, out, error));
    return *out != NULL ||
           error_set(error, SQLSTATE_UNDEFINED_OBJECT, "role \"%.*s\" does not exist", TEXT_ARGS(value.text));
}

static bool read_schema(Question *question, const Call *call, TypeId type, Value value, Error *error) {
    if (type == TYPE_OID) return inventory_schema(question->inventory, argument_oid(value), &question->schema, error);
    const char *name = arena_string(call->arena, value.text, error);
    TRY(name != NULL && inventory_schema_named(question->inventory, name, &question->schema, error));
    return question->schema != NULL ||
           error_set(error, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist", name);
}

static bool read_object(Question *question, const Call *call, TypeId type, Value value, Error *error) {
    Inventory *inventory = question->inventory;
    uint32_t oid = argument_oid(value);
    switch (question->subject) {
    case ON_SCHEMA:
        TRY(read_schema(question, call, type, value, error));
        question->is_absent = question->schema == NULL;
        return true;
    case ON_DATABASE:
        question->is_absent = type == TYPE_OID && oid != OID_DATABASE;
        return type == TYPE_OID || text_is(value.text, CATALOG_DATABASE) ||
               error_set(error, SQLSTATE_INVALID_CATALOG_NAME, "database \"%.*s\" does not exist",
                         TEXT_ARGS(value.text));
    case ON_FUNCTION: return true;
    case ON_TYPE:
        TRY(type == TYPE_OID || names_find(call->environment, TYPE_REGTYPE, value.text, &oid, error));
        question->is_absent = type_from_oid(oid) == TYPE_NONE;
        return true;
    case ON_ROLE: return read_role(inventory, type, value, &question->group, error);
    default:
        TRY(type == TYPE_OID || names_find(call->environment, TYPE_REGCLASS, value.text, &oid, error));
        TRY(inventory_relation(inventory, oid, &question->relation, error));
        question->is_absent = question->relation == NULL;
        return true;
    }
}

static bool read_column(Question *question, const Call *call, TypeId type, Value value, Error *error) {
    InventoryRelation *relation = question->relation;
    TRY(inventory_load(question->inventory, relation, error));
    question->is_absent =
        relation->table == NULL ||
        (type == TYPE_INT2 && (value.integer < 1 || (size_t)value.integer > relation->table->column_count));
    if (question->is_absent || type == TYPE_INT2) return true;
    const char *name = arena_string(call->arena, value.text, error);
    return name != NULL && (table_column_number(relation->table, name) > 0 ||
                            error_set(error, SQLSTATE_UNDEFINED_COLUMN,
                                      "column \"%s\" of relation \"%s\" does not exist", name, relation->name));
}

static bool holds(const Question *question, Text word, bool *out, Error *error) {
    Inventory *inventory = question->inventory;
    User role = question->role;
    Subject subject = question->subject;
    *out = role.is_administrator;
    for (const TablePrivilege *each = table_privileges; subject <= ON_COLUMN && each->word != NULL; each++) {
        if (text_is_folded(word, each->word) && (subject == ON_TABLE || each->applies_to_columns))
            return role_has_privilege(inventory, role, question->relation, each, out, error);
    }
    if (subject == ON_SCHEMA && text_is_folded(word, "USAGE"))
        return role_may_use_schema(inventory, role, question->schema, out, error);
    if (subject == ON_SCHEMA && text_is_folded(word, "CREATE")) {
        QualifiedName whole = {question->schema->name, ""};
        *out = *out || question->schema->oid == OID_TEMPORARY;
        return *out || question->schema->builtin != NULL ||
               role_holds(inventory, role, whole, PRIVILEGE_CREATE, out, error);
    }
    if (subject == ON_DATABASE && text_is_folded(word, "CREATE")) return true;
    if (subject == ON_ROLE && (text_is_folded(word, "MEMBER") || text_is_folded(word, "USAGE"))) {
        *out = *out || (question->group != NULL && string_equal(question->group->name, role.name));
        return true;
    }
    *out = subject == ON_DATABASE
               ? text_is_folded(word, "CONNECT") || text_is_folded(word, "TEMP") || text_is_folded(word, "TEMPORARY")
           : subject == ON_FUNCTION ? text_is_folded(word, "EXECUTE")
                                    : subject == ON_TYPE && text_is_folded(word, "USAGE");
    return *out ||
           error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized privilege type: \"%.*s\"", TEXT_ARGS(word));
}

/* Only an administrator can pass a privilege on. */
static bool holds_any(const Question *question, Text list, bool *out, Error *error) {
    static const char option[] = " WITH GRANT OPTION";
    *out = false;
    for (size_t start = 0, end = 0; end <= list.length; end++) {
        if (end < list.length && list.data[end] != ',') continue;
        Text word = text_trim(text_slice(list, start, end));
        bool with_option = word.length > strlen(option) &&
                           text_is_folded(text_slice(word, word.length - strlen(option), word.length), option);
        bool is_held;
        if (with_option) word.length -= strlen(option);
        TRY(holds(question, word, &is_held, error));
        *out = *out || (is_held && (!with_option || question->role.is_administrator));
        start = end + 1;
    }
    return true;
}

static bool has_privilege(const Call *call, const Value *args, Value *result, Error *error) {
    Question question = {inventory_of_call(call, error), (Subject)call->function->variant};
    const TypeId *types = call->function->args;
    TRY(question.inventory);
    question.role = role_current(question.inventory);
    size_t object = call->arg_count - (question.subject == ON_COLUMN ? 3 : 2);
    if (object > 0) {
        const User *role = NULL;
        if (types[0] == TYPE_OID || !text_is(args[0].text, USER_PUBLIC))
            TRY(read_role(question.inventory, types[0], args[0], &role, error));
        question.role = role != NULL ? *role : (User){USER_PUBLIC};
    }
    TRY(read_object(&question, call, types[object], args[object], error));
    if (question.subject == ON_COLUMN && !question.is_absent)
        TRY(read_column(&question, call, types[object + 1], args[object + 1], error));
    bool is_held = false;
    TRY(question.is_absent || holds_any(&question, args[call->arg_count - 1].text, &is_held, error));
    *result = question.is_absent ? value_null() : value_int(is_held);
    return true;
}

#define FORM(name, subject, ...) \
    { name, {__VA_ARGS__, TYPE_TEXT}, TYPE_BOOL, FUNCTION_STABLE, .row = has_privilege, .variant = (subject) }
#define FOR_ANY_ROLE(name, subject, ...)                                           \
    FORM(name, subject, __VA_ARGS__), FORM(name, subject, TYPE_NAME, __VA_ARGS__), \
        FORM(name, subject, TYPE_OID, __VA_ARGS__)
#define BY_NAME_OR_OID(name, subject) FOR_ANY_ROLE(name, subject, TYPE_TEXT), FOR_ANY_ROLE(name, subject, TYPE_OID)

const Function privilege_functions[] = {
    BY_NAME_OR_OID("has_table_privilege", ON_TABLE),
    BY_NAME_OR_OID("has_any_column_privilege", ON_ANY_COLUMN),
    BY_NAME_OR_OID("has_schema_privilege", ON_SCHEMA),
    BY_NAME_OR_OID("has_database_privilege", ON_DATABASE),
    BY_NAME_OR_OID("has_function_privilege", ON_FUNCTION),
    BY_NAME_OR_OID("has_type_privilege", ON_TYPE),
    FOR_ANY_ROLE("has_column_privilege", ON_COLUMN, TYPE_TEXT, TYPE_TEXT),
    FOR_ANY_ROLE("has_column_privilege", ON_COLUMN, TYPE_TEXT, TYPE_INT2),
    FOR_ANY_ROLE("has_column_privilege", ON_COLUMN, TYPE_OID, TYPE_TEXT),
    FOR_ANY_ROLE("has_column_privilege", ON_COLUMN, TYPE_OID, TYPE_INT2),
    FOR_ANY_ROLE("pg_has_role", ON_ROLE, TYPE_NAME),
    FOR_ANY_ROLE("pg_has_role", ON_ROLE, TYPE_OID),
    {0},
};
