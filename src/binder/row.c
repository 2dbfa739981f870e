/* binder/row.c: row constructors, and the selection of a record's fields. */
#include "binder/expression.h"

enum { MAX_ROW_ENTRIES = 1664 };

const Expr *row_of_fields(Scope *scope, List fields) {
    RecordField *members = builder_alloc(scope->builder, (fields.count + 1) * sizeof *members);
    TRY(members);
    List args = {0};
    LIST_EACH (const Field, field, fields) {
        members[field_at] = (RecordField){field->name, field->expr->type};
        TRY(scope_push(scope, &args, field->expr));
    }
    Type type = type_of(TYPE_RECORD);
    TRY(type.shape = scope_copy(scope, &(RecordShape){fields.count, members}, sizeof(RecordShape)));
    return call_internal(scope, "$row", type, args);
}

const Expr *row_of_values(Scope *scope, List values) {
    List fields = {0};
    LIST_EACH (const Expr, value, values) {
        const char *name = arena_printf(scope->builder->arena, scope->builder->error, "f%zu", value_at + 1);
        TRY(name && fields_add(scope, &fields, (Field){.name = name}, coerce_for_any(scope, value)));
    }
    return row_of_fields(scope, fields);
}

const Expr *row_field(Scope *scope, const Expr *record, size_t index) {
    TRY(record);
    if (expr_is_call_to(record, "$row")) return expr_arg(record, index);
    return expr_named_as(scope->builder, "$field", record->type.shape->fields[index].type,
                         EXPRS(record, expr_int(scope->builder, TYPE_INT4, (int64_t)index)));
}

bool row_bind_values(Scope *scope, const AstExpr *ast, List *values) {
    LIST_EACH (const AstExpr, arg, ast->args) {
        if (arg->kind != AST_STAR && arg->kind != AST_ALL_FIELDS) {
            TRY(scope_push(scope, values, expression_bind(scope, arg)));
            continue;
        }
        List fields = {0};
        TRY(fields_expand(scope, arg, &fields));
        LIST_EACH (const Field, field, fields) TRY(scope_push(scope, values, field->expr));
    }
    return values->count <= MAX_ROW_ENTRIES || scope_fail(scope, ast->position, SQLSTATE_TOO_MANY_COLUMNS,
                                                          "a row can have at most %d entries", MAX_ROW_ENTRIES);
}

const Expr *row_bind(Scope *scope, const AstExpr *ast) {
    List values = {0};
    TRY(row_bind_values(scope, ast, &values));
    return row_of_values(scope, values);
}

ptrdiff_t row_find_field(const Expr *record, const char *name) {
    const RecordShape *shape = record->type.id == TYPE_RECORD ? record->type.shape : NULL;
    for (size_t i = 0; shape != NULL && i < shape->count; i++)
        if (string_equal(shape->fields[i].name, name)) return (ptrdiff_t)i;
    return -1;
}

const Expr *field_bind(Scope *scope, const AstExpr *ast) {
    size_t mark = references_mark(scope);
    const Expr *value = expression_bind(scope, ast->args.items[0]);
    TRY(value);
    ptrdiff_t index = row_find_field(value, ast->text);
    if (index >= 0) return row_field(scope, value, (size_t)index);
    if (call_fits_field_notation(scope, ast->text, value))
        return call_by_field_notation(scope, ast->text, value, mark, ast->position);
    if (value->type.id != TYPE_RECORD)
        return scope_fail(scope, ast_expr_start(ast), SQLSTATE_WRONG_OBJECT_TYPE,
                          "column notation .%s applied to type %s, which is not a composite type", ast->text,
                          type_name(value->type.id));
    return scope_fail(scope, ast_expr_start(ast), SQLSTATE_UNDEFINED_COLUMN,
                      "could not identify column \"%s\" in record data type", ast->text);
}

bool fields_expand(Scope *scope, const AstExpr *ast, List *fields) {
    if (ast->kind == AST_STAR) return star_expand(scope, ast, fields);
    const Expr *record = expression_bind(scope, ast->args.items[0]);
    TRY(record);
    if (record->type.id != TYPE_RECORD)
        return scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE, "type %s is not composite",
                          type_name(record->type.id));
    const RecordShape *shape = record->type.shape;
    if (shape == NULL)
        return scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE, "the fields of this record are not known");
    for (size_t i = 0; i < shape->count; i++) {
        Field field = {.name = shape->fields[i].name, .position = ast->position};
        TRY(fields_add(scope, fields, field, row_field(scope, record, i)));
    }
    return true;
}
