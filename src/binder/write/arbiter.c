/* binder/write/arbiter.c: finds the unique indexes that ON CONFLICT means. */
#include "binder/write/writing.h"
#include "sql/parse.h"

static const Expr *bind_text(Scope *scope, const char *text) {
    const AstExpr *ast = sql_parse_expr(scope->builder->arena, text_of(text), scope->builder->error);
    return ast != NULL ? expression_bind_in(scope, ast, (Clause){"a stored expression", 0}) : NULL;
}

bool stored_text_bind(Writing *writing, const char *text, const Expr **out) {
    Scope *scope = writing->scope;
    size_t mark = references_mark(scope);
    *out = text != NULL ? bind_text(scope, text) : NULL;
    scope->references->count = mark;
    const Error *error = writing->builder->error;
    return *out != NULL || text == NULL || error_is(error, "42") || error_is(error, "22") || error_is(error, "0A") ||
           error_is(error, SQLSTATE_INVALID_SCHEMA_NAME);
}

static bool read_index(Writing *writing, const TableIndex *index, Arbiter *out) {
    Builder *builder = writing->builder;
    *out = (Arbiter){index};
    List keys = {0};
    TRY(index->predicate != NULL ? stored_text_bind(writing, index->predicate, &out->predicate)
                                 : (out->predicate = expr_bool(builder, true)) != NULL);
    if (out->predicate == NULL || out->predicate->type.id != TYPE_BOOL) return true;
    LIST_EACH (const IndexPart, part, index->parts) {
        const Expr *key;
        TRY(part->column < 0 ? stored_text_bind(writing, part->expression, &key)
                             : (key = expr_column(builder, writing->row.items[part->column])) != NULL);
        if (key == NULL || key->type.id == TYPE_UNKNOWN) return true;
        TRY(builder_push(builder, &keys, key));
    }
    out->keys = keys;
    return true;
}

static bool contains_all(const Scope *scope, List whole, List part) {
    LIST_EACH (const Expr, item, part) {
        bool is_found = false;
        LIST_EACH (const Expr, held, whole) is_found |= expression_is_same(scope, held, item);
        TRY(is_found);
    }
    return true;
}

/* A partial index counts if each of its conditions is among those stated. */
static bool is_inferred(Writing *writing, const Arbiter *arbiter, List keys, List conditions, bool *out) {
    const Scope *scope = writing->scope;
    List needed = {0};
    *out = contains_all(scope, arbiter->keys, keys) && contains_all(scope, keys, arbiter->keys);
    if (*out) TRY(expr_conjuncts(writing->builder, arbiter->predicate, &needed));
    *out = *out && contains_all(scope, conditions, needed);
    return true;
}

static bool bind_specification(Writing *writing, const AstOnConflict *ast, List *keys, List *conditions) {
    Scope *scope = writing->scope;
    LIST_EACH (const AstIndexKey, key, ast->keys) {
        if (key->descending || key->nulls != AST_NULLS_DEFAULT)
            return scope_fail(scope, key->position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                              "a sort order is not allowed in ON CONFLICT clause");
        TRY(scope_push(scope, keys, expression_bind_in(scope, key->expr, (Clause){"index expressions", 0})));
    }
    if (ast->key_where == NULL) return true;
    scope->clause = (Clause){"index predicates", 0};
    const Expr *condition = expression_bind_condition(scope, ast->key_where, "WHERE");
    return condition != NULL && expr_conjuncts(writing->builder, condition, conditions);
}

bool arbiters_find(Writing *writing, const AstOnConflict *ast, List *out) {
    Scope *scope = writing->scope;
    const Table *table = writing->plan->table;
    bool is_specified = ast->keys.count > 0 || ast->constraint != NULL;
    if (!is_specified && ast->assignments.count > 0) {
        scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR,
                   "ON CONFLICT DO UPDATE requires inference specification or constraint name");
        return scope_hint(scope, "Write ON CONFLICT (column) DO UPDATE.");
    }
    List keys = {0}, conditions = {0};
    TRY(bind_specification(writing, ast, &keys, &conditions));
    LIST_EACH (const TableIndex, index, table->indexes) {
        if (!index->is_unique || (ast->constraint != NULL && !string_equal(index->name, ast->constraint))) continue;
        Arbiter arbiter;
        bool counts = true;
        TRY(read_index(writing, index, &arbiter));
        if (keys.count > 0) TRY(is_inferred(writing, &arbiter, keys, conditions, &counts));
        if (counts) TRY(scope_push(scope, out, scope_copy(scope, &arbiter, sizeof arbiter)));
        if (counts && is_specified) break;
    }
    if (out->count > 0 || !is_specified) return true;
    if (ast->constraint != NULL)
        return scope_fail(scope, 0, SQLSTATE_UNDEFINED_OBJECT, "constraint \"%s\" for table \"%s\" does not exist",
                          ast->constraint, table->name);
    return scope_fail(scope, 0, SQLSTATE_INVALID_COLUMN_REFERENCE,
                      "there is no unique or exclusion constraint matching the ON CONFLICT specification");
}
