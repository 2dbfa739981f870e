/* binder/write/definition.c: the columns and constraints of CREATE TABLE. */
#include "base/utf8.h"
#include "binder/write/writing.h"

enum { MAX_TABLE_COLUMNS = 1600, MAX_NAME_BYTES = 63 };

typedef struct Definer {
    Scope *scope;
    const AstCreateTable *ast;
    TableDefinition *definition;
    Table *table;
    List names; /* of char: those of the constraints so far */
} Definer;

static bool add_trait(Definer *definer, TableColumn *column, const char *trait) {
    return scope_push(definer->scope, &column->traits, trait);
}

static TypeId serial_type(const AstType *ast) {
    static const struct {
        const char *name;
        TypeId id;
    } serials[] = {{"smallserial", TYPE_INT2}, {"serial2", TYPE_INT2},   {"serial", TYPE_INT4},
                   {"serial4", TYPE_INT4},     {"bigserial", TYPE_INT8}, {"serial8", TYPE_INT8}};
    for (size_t i = 0; ast->name.count == 1 && !ast->is_array && i < COUNT_OF(serials); i++) {
        if (string_equal(ast->name.items[0], serials[i].name)) return serials[i].id;
    }
    return TYPE_NONE;
}

static bool begin(Binder *binder, const AstCreateTable *ast, size_t count, TableDefinition *definition, Definer *out) {
    Builder *builder = binder->builder;
    *out = (Definer){binder_begin(binder), ast, definition, &definition->table};
    TRY(out->scope);
    if (count > MAX_TABLE_COLUMNS)
        return scope_fail(out->scope, 0, SQLSTATE_TOO_MANY_COLUMNS, "tables can have at most %d columns",
                          MAX_TABLE_COLUMNS);
    if (ast->options.count > 0)
        return scope_fail(out->scope, ((const AstOption *)ast->options.items[0])->position, SQLSTATE_NOT_SUPPORTED,
                          "storage parameters are not supported");
    definition->is_unlogged = ast->unlogged;
    definition->table.kind = 'r';
    TRY(definition->table.columns = arena_array(builder->arena, count, sizeof(TableColumn), builder->error));
    return (definition->defaults = arena_array(builder->arena, count, sizeof(Expr *), builder->error)) != NULL;
}

static TableColumn *add_column(Definer *definer, const char *name, Type type) {
    Table *table = definer->table;
    for (size_t i = 0; i < table->column_count; i++) {
        if (string_equal(table->columns[i].name, name))
            return scope_fail(definer->scope, 0, SQLSTATE_DUPLICATE_COLUMN, "column \"%s\" specified more than once",
                              name);
    }
    TypeId element = type_element(type.id);
    if (element == TYPE_UNKNOWN || element >= TYPE_RECORD)
        return scope_fail(definer->scope, 0, SQLSTATE_INVALID_TABLE_DEFINITION, "column \"%s\" has pseudo-type %s",
                          name, type_name(type.id));
    table->columns[table->column_count] = (TableColumn){name, type, ""};
    return &table->columns[table->column_count++];
}

static bool define_column(Definer *definer, const AstColumnDefinition *ast) {
    Type type = type_of(serial_type(ast->type));
    bool is_serial = type.id != TYPE_NONE;
    if (!is_serial) TRY(type_name_resolve(definer->scope, ast->type, &type));
    const char *collation = ast->collation.count > 0 ? list_last(ast->collation) : "default";
    if (!string_equal(collation, "default") && !string_equal(collation, "C") && !string_equal(collation, "POSIX"))
        return scope_fail(definer->scope, ast->position, SQLSTATE_NOT_SUPPORTED, "collation \"%s\" is not supported",
                          collation);
    TableColumn *column = add_column(definer, ast->name, type);
    TRY(column);
    column->not_null = is_serial;
    return !is_serial || add_trait(definer, column, "serial");
}

/* ---- Constraints ---- */

static bool is_name_taken(const Definer *definer, const char *name) {
    LIST_EACH (const char, taken, definer->names) {
        if (string_equal(taken, name)) return true;
    }
    return false;
}

/* A source makes up its own names. For a table that Weir holds they are PostgreSQL's: orders_pkey, orders_ref_key. */
static bool name_constraint(Definer *definer, const char *given, List columns, const char *suffix, const char **out) {
    Scope *scope = definer->scope;
    Builder *builder = scope->builder;
    *out = given;
    if (given != NULL && is_name_taken(definer, given))
        return scope_fail(scope, 0, SQLSTATE_DUPLICATE_OBJECT, "constraint \"%s\" for relation \"%s\" already exists",
                          given, definer->table->name);
    if (given == NULL && definer->table->source != NULL) return true;
    const char *stem = definer->table->name;
    LIST_EACH (const char, column, columns)
        TRY(stem = arena_printf(builder->arena, builder->error, "%s_%s", stem, column));
    int length = (int)utf8_valid_length((Text){stem, MIN(strlen(stem), MAX_NAME_BYTES - strlen(suffix) - 1)});
    for (size_t number = 0; *out == NULL || (given == NULL && is_name_taken(definer, *out)); number++)
        TRY(*out = arena_printf(builder->arena, builder->error, "%.*s_%s%.0zu", length, stem, suffix, number));
    return scope_push(scope, &definer->names, *out);
}

static bool is_mutable_call(const Expr *expr, const void *context) {
    return expr->function != NULL && (expr->function->flags & (FUNCTION_STABLE | FUNCTION_VOLATILE));
}

static bool check_generation(Definer *definer, const AstConstraint *ast, const Expr *value, size_t mark) {
    Scope *scope = definer->scope;
    const Reference *reference = references_find(scope, mark, REFERENCE_COLUMN);
    if (ast->kind == AST_CONSTRAINT_DEFAULT)
        return reference == NULL || scope_fail(scope, reference->position, SQLSTATE_NOT_SUPPORTED,
                                               "cannot use column reference in DEFAULT expression");
    return !expr_any(value, is_mutable_call, NULL) ||
           scope_fail(scope, 0, SQLSTATE_INVALID_OBJECT_DEFINITION, "generation expression is not immutable");
}

static bool define_value(Definer *definer, const AstConstraint *ast, size_t position) {
    Scope *scope = definer->scope;
    TableColumn *column = &definer->table->columns[position];
    if (column->default_text != NULL || column->traits.count > 0)
        return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR,
                          "multiple default values specified for column \"%s\" of table \"%s\"", column->name,
                          definer->table->name);
    if (ast->kind == AST_CONSTRAINT_IDENTITY) {
        if (!type_is_integer(column->type.id))
            return scope_fail(scope, 0, SQLSTATE_INVALID_PARAMETER_VALUE,
                              "identity column type must be smallint, integer, or bigint");
        column->not_null = true;
        return add_trait(definer, column, "identity") &&
               (!ast->always || add_trait(definer, column, "identity=always"));
    }
    size_t mark = references_mark(scope);
    const Expr *value = expression_bind_in(scope, ast->expr, (Clause){"DEFAULT expression", 0});
    TRY(value && check_generation(definer, ast, value, mark));
    if (!coerce_is_possible(scope, value->type.id, column->type.id, CAST_ASSIGNMENT))
        return scope_fail(scope, 0, SQLSTATE_DATATYPE_MISMATCH,
                          "column \"%s\" is of type %s but default expression is of type %s", column->name,
                          type_name(column->type.id), type_name(value->type.id));
    column->default_text = ast->expr_text;
    TRY(definer->definition->defaults[position] = coerce(scope, value, column->type, CAST_ASSIGNMENT, ast->position));
    return ast->kind == AST_CONSTRAINT_DEFAULT || add_trait(definer, column, "generated");
}

static bool define_check(Definer *definer, const AstConstraint *ast) {
    Scope *scope = definer->scope;
    size_t mark = references_mark(scope);
    scope->clause = (Clause){"check constraint", 0};
    TableCheck check = {.expression = ast->expr_text};
    TRY(scope_push(scope, &definer->definition->conditions, expression_bind_condition(scope, ast->expr, "CHECK")));
    List columns = {0};
    for (size_t i = mark; i < references_mark(scope); i++) {
        const Field *field = ((const Reference *)scope->references->items[i])->field;
        if (field != NULL) TRY(list_push_unique(scope->builder->arena, &columns, field->name, scope->builder->error));
    }
    TRY(name_constraint(definer, ast->name, columns.count == 1 ? columns : (List){0}, "check", &check.name));
    return scope_push(scope, &definer->table->checks, scope_copy(scope, &check, sizeof check));
}

static bool define_key(Definer *definer, const AstConstraint *ast, List columns) {
    Scope *scope = definer->scope;
    Table *table = definer->table;
    TableIndex index = {.method = "btree", .is_unique = true, .is_constraint = true};
    index.is_primary = ast->kind == AST_CONSTRAINT_PRIMARY_KEY;
    if (index.is_primary && table_primary_key(table) != NULL)
        return scope_fail(scope, ast->position, SQLSTATE_INVALID_TABLE_DEFINITION,
                          "multiple primary keys for table \"%s\" are not allowed", table->name);
    LIST_EACH (const char, name, columns) {
        size_t position;
        TRY(binder_find_column(table, name, ast->position, &position, scope->builder->error));
        LIST_EACH (const IndexPart, part, index.parts) {
            if (part->column == (int)position)
                return scope_fail(scope, ast->position, SQLSTATE_DUPLICATE_COLUMN,
                                  "column \"%s\" appears twice in a key", name);
        }
        TableColumn *column = &table->columns[position];
        if (!type_is_comparable(column->type))
            return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT, "data type %s cannot be part of a key",
                              type_name(column->type.id));
        column->not_null |= index.is_primary;
        TRY(scope_push(scope, &index.parts, scope_copy(scope, &(IndexPart){(int)position}, sizeof(IndexPart))));
    }
    TRY(name_constraint(definer, ast->name, index.is_primary ? (List){0} : columns, index.is_primary ? "pkey" : "key",
                        &index.name));
    return scope_push(scope, &table->indexes, scope_copy(scope, &index, sizeof index));
}

static bool spell_columns(Definer *definer, const Table *table, List names, int position, List *out) {
    LIST_EACH (const char, name, names) {
        size_t column;
        TRY(binder_find_column(table, name, position, &column, definer->scope->builder->error));
        TRY(scope_push(definer->scope, out, table->columns[column].name));
    }
    return true;
}

static const Table *find_referenced(Definer *definer, const AstRelation *name) {
    const Table *own = definer->table;
    if (string_equal(list_last(name->name), own->name) &&
        (name->name.count == 1 || string_equal(name->name.items[name->name.count - 2], own->schema)))
        return own;
    const Relation *relation = relation_find(definer->scope, name);
    TRY(relation);
    if (relation->table != NULL && relation->table->source == own->source) return relation->table;
    return scope_fail(definer->scope, name->position, SQLSTATE_NOT_SUPPORTED,
                      "a foreign key can only refer to a table in the same source");
}

static bool define_foreign_key(Definer *definer, const AstConstraint *ast, List columns) {
    static const char actions[] = {[AST_KEY_NO_ACTION] = 'a',
                                   [AST_KEY_RESTRICT] = 'r',
                                   [AST_KEY_CASCADE] = 'c',
                                   [AST_KEY_SET_NULL] = 'n',
                                   [AST_KEY_SET_DEFAULT] = 'd'};
    Scope *scope = definer->scope;
    if (definer->table->source == NULL)
        return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED,
                          "foreign keys on temporary tables are not supported");
    const Table *target = find_referenced(definer, ast->references);
    TRY(target);
    ForeignKey key = {ast->name, target->remote_schema, target->name, .on_update = actions[ast->on_update],
                      .on_delete = actions[ast->on_delete]};
    TRY(spell_columns(definer, definer->table, columns, ast->position, &key.columns));
    TRY(spell_columns(definer, target, ast->referenced_columns, ast->position, &key.target_columns));
    if (key.target_columns.count == 0) {
        const TableIndex *primary = table_primary_key(target);
        if (primary == NULL)
            return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT,
                              "there is no primary key for referenced table \"%s\"", target->name);
        LIST_EACH (const IndexPart, part, primary->parts)
            TRY(scope_push(scope, &key.target_columns, target->columns[part->column].name));
    }
    if (key.columns.count != key.target_columns.count)
        return scope_fail(scope, ast->position, SQLSTATE_INVALID_FOREIGN_KEY,
                          "number of referencing and referenced columns for foreign key disagree");
    return scope_push(scope, &definer->table->foreign_keys, scope_copy(scope, &key, sizeof key));
}

/* Foreign keys wait for a second pass, as one may refer to a key of its own table. `position` is a column's, or -1. */
static bool define_constraints(Definer *definer, List constraints, ptrdiff_t position, bool is_second_pass) {
    LIST_EACH (const AstConstraint, ast, constraints) {
        if (is_second_pass != (ast->kind == AST_CONSTRAINT_FOREIGN_KEY)) continue;
        const char *lacking = ast->deferrable || ast->initially_deferred ? "DEFERRABLE"
                              : ast->match_full                          ? "MATCH FULL"
                              : ast->nulls_not_distinct                  ? "NULLS NOT DISTINCT"
                                                                         : NULL;
        if (lacking != NULL)
            return scope_fail(definer->scope, ast->position, SQLSTATE_NOT_SUPPORTED, "%s is not supported", lacking);
        List columns = ast->columns;
        if (position >= 0) TRY(scope_push(definer->scope, &columns, definer->table->columns[position].name));
        switch (ast->kind) {
        case AST_CONSTRAINT_NULL: break;
        case AST_CONSTRAINT_NOT_NULL: definer->table->columns[position].not_null = true; break;
        case AST_CONSTRAINT_CHECK: TRY(define_check(definer, ast)); break;
        case AST_CONSTRAINT_UNIQUE:
        case AST_CONSTRAINT_PRIMARY_KEY: TRY(define_key(definer, ast, columns)); break;
        case AST_CONSTRAINT_FOREIGN_KEY: TRY(define_foreign_key(definer, ast, columns)); break;
        default: TRY(define_value(definer, ast, (size_t)position));
        }
    }
    return true;
}

bool binder_define_table(Binder *binder, const AstCreateTable *ast, TableDefinition *definition) {
    Definer definer;
    TRY(begin(binder, ast, ast->columns.count, definition, &definer));
    LIST_EACH (const AstColumnDefinition, column, ast->columns) TRY(define_column(&definer, column));
    Plan *scan = plan_scan(binder->builder, definer.table, NULL);
    TRY(scope_push(definer.scope, &definer.scope->ranges, from_scan(definer.scope, scan, definer.table->name, NULL)));
    definition->row = scan->columns;
    for (int pass = 0; pass < 2; pass++) {
        LIST_EACH (const AstColumnDefinition, column, ast->columns)
            TRY(define_constraints(&definer, column->constraints, (ptrdiff_t)column_at, pass));
        TRY(define_constraints(&definer, ast->constraints, -1, pass));
    }
    return true;
}

bool binder_define_table_as(Binder *binder, const AstCreateTable *ast, List outputs, TableDefinition *definition) {
    Definer definer;
    TRY(begin(binder, ast, outputs.count, definition, &definer));
    if (ast->column_names.count > outputs.count)
        return scope_fail(definer.scope, 0, SQLSTATE_SYNTAX_ERROR, "too many column names were specified");
    LIST_EACH (const Output, output, outputs) {
        const char *name = output_at < ast->column_names.count ? ast->column_names.items[output_at] : output->name;
        TRY(add_column(&definer, name, output->type));
    }
    return true;
}
