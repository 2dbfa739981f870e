/* binder/from_function.c: functions in FROM: ROWS FROM, WITH ORDINALITY and column definition lists. */
#include "binder/query.h"

typedef struct FunctionScan {
    const AstFrom *ast;
    List functions; /* of AstFromFunction */
    List calls;     /* of Assignment: the sets to expand */
    List fields;
    bool is_scalar; /* the last function gives no record */
} FunctionScan;

static bool is_parallel_unnest(const AstFromFunction *function) {
    const AstExpr *call = function->call;
    if (call->kind != AST_CALL || call->name.count != 1 || call->args.count < 2) return false;
    return string_equal(call->name.items[0], "unnest") && !call->call->variadic && function->definitions.count == 0;
}

/* unnest(a, b) means ROWS FROM (unnest(a), unnest(b)). */
static bool list_functions(Scope *scope, FunctionScan *scan) {
    LIST_EACH (const AstFromFunction, function, scan->ast->function.functions) {
        if (!is_parallel_unnest(function)) {
            TRY(scope_push(scope, &scan->functions, function));
            continue;
        }
        for (size_t i = 0; i < function->call->args.count; i++) {
            AstFromFunction one = {scope_copy(scope, function->call, sizeof(AstExpr))};
            TRY(one.call);
            one.call->args = (List){&function->call->args.items[i], 1};
            TRY(scope_push(scope, &scan->functions, scope_copy(scope, &one, sizeof one)));
        }
    }
    const AstFromFunction *first = scan->functions.items[0];
    if (scan->ast->function.definitions.count == 0) return true;
    if (scan->functions.count > 1 || first->definitions.count > 0 || scan->ast->function.with_ordinality) {
        scope_fail(scope, scan->ast->position, SQLSTATE_SYNTAX_ERROR, "a column definition list cannot be used here");
        return scope_hint(scope, "Give each function its own list, inside ROWS FROM (...).");
    }
    return true;
}

static const RecordShape *bind_definitions(Scope *scope, List definitions) {
    RecordField *fields = builder_alloc(scope->builder, definitions.count * sizeof *fields);
    TRY(fields);
    LIST_EACH (const AstTypedName, definition, definitions) {
        for (size_t i = 0; i < definition_at; i++)
            if (string_equal(fields[i].name, definition->name))
                return scope_fail(scope, definition->position, SQLSTATE_DUPLICATE_COLUMN,
                                  "column name \"%s\" specified more than once", definition->name);
        RecordField *field = &fields[definition_at];
        field->name = definition->name;
        TRY(type_name_resolve(scope, definition->type, &field->type));
        if (field->type.id == TYPE_UNKNOWN || field->type.id == TYPE_VOID)
            return scope_fail(scope, definition->position, SQLSTATE_INVALID_TABLE_DEFINITION,
                              "column \"%s\" has pseudo-type %s", field->name, type_name(field->type.id));
    }
    return scope_copy(scope, &(RecordShape){definitions.count, fields}, sizeof(RecordShape));
}

static const RecordShape *own_shape(const Expr *call) { return call->kind == EXPR_CALL ? call->function->shape : NULL; }

/* The call, with the shape that a column definition list gives it. */
static const Expr *apply_definitions(Scope *scope, const Expr *call, List definitions, int position) {
    bool is_record = call->type.id == TYPE_RECORD;
    if (definitions.count == 0) {
        if (!is_record || call->type.shape != NULL) return call;
        return scope_fail(scope, position, SQLSTATE_SYNTAX_ERROR,
                          "a column definition list is required for functions returning \"record\"");
    }
    if (!is_record || own_shape(call) != NULL)
        return scope_fail(scope, position, SQLSTATE_SYNTAX_ERROR, "a column definition list is %s",
                          is_record ? "redundant for a function with OUT parameters"
                                    : "only allowed for functions returning \"record\"");
    Expr *shaped = scope_copy(scope, call, sizeof *call);
    TRY(shaped && (shaped->type.shape = bind_definitions(scope, definitions)));
    if (call->type.shape != NULL && common_type_details(call->type, shaped->type).shape == NULL)
        return scope_fail(scope, position, SQLSTATE_DATATYPE_MISMATCH,
                          "function return row and query-specified return row do not match");
    return shaped;
}

/* A function that returns no set gives one row, and NULL beside the further rows of others. */
static const Expr *add_to_expansion(Scope *scope, FunctionScan *scan, const Expr *call, const char *name) {
    Builder *builder = scope->builder;
    if (call->kind == EXPR_CALL && call->function->table != NULL)
        return expr_column(builder, assignments_add(builder, &scan->calls, name, call));
    if (scan->functions.count == 1 && !scan->ast->function.with_ordinality) return call;
    const Expr *one = expr_int(builder, TYPE_INT4, 1);
    CallSite site = {.name = "generate_series"};
    TRY(scope_push(scope, &site.args, one) && scope_push(scope, &site.args, one));
    const Column *row = assignments_add(builder, &scan->calls, name, overload_resolve(scope, &site));
    const Expr *is_padding = expr_is_null(builder, expr_column(builder, row));
    return expr_make_of(builder, EXPR_CASE, call->type, EXPRS(is_padding, expr_null(builder, call->type), call));
}

static bool add_function(Scope *scope, FunctionScan *scan, const AstFromFunction *function) {
    const AstFrom *ast = scan->ast;
    scope->from_call = function->call;
    const Expr *call = expression_bind_in(scope, function->call, (Clause){"functions in FROM", ALLOW_SUBQUERIES});
    scope->from_call = NULL;
    TRY(call = coerce_untyped(scope, call));
    List definitions = function->definitions.count > 0 ? function->definitions : ast->function.definitions;
    TRY(call = apply_definitions(scope, call, definitions, function->call->position));
    const char *name = target_name(function->call, call);
    const Expr *value = add_to_expansion(scope, scan, call, name);
    scan->is_scalar = call->type.id != TYPE_RECORD;
    if (scan->is_scalar) {
        if (scan->functions.count == 1 && ast->alias.name != NULL) name = ast->alias.name;
        if (own_shape(call) != NULL) name = own_shape(call)->fields[0].name;
        return fields_add(scope, &scan->fields, (Field){.name = name}, value);
    }
    for (size_t i = 0; i < call->type.shape->count; i++)
        TRY(fields_add(scope, &scan->fields, (Field){.name = call->type.shape->fields[i].name},
                       row_field(scope, value, i)));
    return true;
}

static Plan *plan_expansion(Scope *scope, FunctionScan *scan) {
    Builder *builder = scope->builder;
    Plan *plan = plan_one_row(builder);
    if (scan->calls.count == 0) return plan;
    TRY(plan = plan_above(builder, PLAN_EXPAND, plan));
    plan->assignments = scan->calls;
    if (scan->ast->function.with_ordinality) {
        plan->mark = column_make(builder, "ordinality", type_of(TYPE_INT8));
        TRY(fields_add(scope, &scan->fields, (Field){.name = "ordinality"}, expr_column(builder, plan->mark)));
    }
    return plan_refresh(builder, plan);
}

Range *from_function_bind(Scope *scope, const AstFrom *ast) {
    FunctionScan scan = {ast};
    TRY(list_functions(scope, &scan));
    LIST_EACH (const AstFromFunction, function, scan.functions) TRY(add_function(scope, &scan, function));
    Plan *plan = plan_expansion(scope, &scan);
    BoundQuery query;
    TRY(plan && query_project(scope, plan, scan.fields, &query));
    const char *name = target_name(((const AstFromFunction *)scan.functions.items[0])->call, NULL);
    Range *range = range_create(scope, name, &ast->alias, query.fields, query.plan);
    TRY(range);
    range->is_scalar = scan.is_scalar && scan.fields.count == 1;
    return range;
}
