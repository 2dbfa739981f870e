/* binder/column.c: finds what a column's name, a table's name or a star stands for, at this level or one around it. */
#include "base/suggest.h"
#include "binder/expression.h"
#include "sql/parse.h"

/* database.source.schema.table */
enum { MAX_QUALIFIER_PARTS = 4 };

typedef struct Match {
    Scope *owner;
    Range *range; /* NULL if nothing was found */
    Field *field;
} Match;

static bool check_lateral(Scope *scope, const Range *range, int position) {
    if (!range->refuses_lateral) return true;
    scope_fail(scope, position, SQLSTATE_INVALID_COLUMN_REFERENCE,
               "invalid reference to FROM-clause entry for table \"%s\"",
               range->name != NULL ? range->name : "unnamed_join");
    return scope_detail(scope, "A lateral reference can reach only across an inner or a left join.");
}

static const Expr *refer_to_field(Scope *scope, Match match, int position) {
    TRY(check_lateral(scope, match.range, position));
    /* A node of its own lets a later error about this mention find its position. */
    const Expr *expr = scope_copy(scope, match.field->expr, sizeof(Expr));
    return references_add(scope, (Reference){REFERENCE_COLUMN, match.owner, match.range, match.field, expr, position});
}

/* Above an outer join, a row built from NULL columns would not be the NULL that a missing row is. So the row is built
 * in the range's own plan, which is changed in place because a join already holds it. */
static bool compute_own_row(Scope *scope, Range *range, const Expr *row) {
    List assignments = {0};
    TRY(range->own_row = assignments_add(scope->builder, &assignments, range->name, row));
    Plan *input = scope_copy(scope, range->plan, sizeof *input);
    TRY(input);
    Plan *extended = plan_extend(scope->builder, input, assignments);
    TRY(extended);
    *range->plan = *extended;
    return true;
}

static const Expr *refer_to_row(Scope *scope, Match match, int position) {
    Range *range = match.range;
    if (range->is_scalar) return refer_to_field(scope, (Match){match.owner, range, range->fields.items[0]}, position);
    TRY(check_lateral(scope, range, position));
    const Expr *row = row_of_fields(scope, range->fields);
    TRY(row);
    /* In PostgreSQL the missing row of a join with an alias is a row of NULLs. */
    if (range->is_nullable && range->plan->kind != PLAN_JOIN) {
        if (range->own_row == NULL) TRY(compute_own_row(match.owner, range, row));
        row = expr_column(scope->builder, range->own_row);
    }
    return references_add(scope, (Reference){REFERENCE_COLUMN, match.owner, range, NULL, row, position});
}

static bool has_name(const Range *range, const char *name, const Relation *relation) {
    if (relation != NULL)
        return range->relation != NULL && !range->has_alias && relations_equal(range->relation, relation);
    if (range->name != NULL && string_equal(range->name, name)) return true;
    const Table *table = range->relation != NULL && !range->has_alias ? range->relation->table : NULL;
    return table != NULL && string_equal(table->name, name);
}

/* By its name, or else as the relation that a longer qualifier names. */
static bool find_range(Scope *scope, const char *name, const Relation *relation, int position, Match *out) {
    *out = (Match){0};
    for (Scope *level = scope; level != NULL && out->range == NULL; level = level->parent) {
        LIST_EACH (Range, range, level->ranges) {
            if (!has_name(range, name, relation)) continue;
            if (out->range != NULL)
                return scope_fail(scope, position, SQLSTATE_AMBIGUOUS_ALIAS, "table reference \"%s\" is ambiguous",
                                  name);
            *out = (Match){level, range};
        }
    }
    return true;
}

static bool fail_missing_range(Scope *scope, const char *name, int position) {
    Suggestion suggestion = {.wanted = name};
    for (const Scope *level = scope; level != NULL; level = level->parent) {
        LIST_EACH (const Range, range, level->all_ranges) {
            if (range->name == NULL) continue;
            suggestion_offer(&suggestion, range->name);
            bool is_named = string_equal(range->name, name);
            if (!is_named && (range->relation == NULL || !string_equal(relation_name(range->relation), name))) continue;
            scope_fail(scope, position, SQLSTATE_UNDEFINED_TABLE,
                       "invalid reference to FROM-clause entry for table \"%s\"", name);
            if (is_named) return scope_hint(scope, "\"%s\" cannot be named like this from here.", name);
            return scope_hint(scope, "Did you mean its alias \"%s\"?", range->name);
        }
    }
    scope_fail(scope, position, SQLSTATE_UNDEFINED_TABLE, "missing FROM-clause entry for table \"%s\"", name);
    if (suggestion.best != NULL) scope_hint(scope, "Did you mean \"%s\"?", suggestion.best);
    return false;
}

static bool resolve_qualifier(Scope *scope, List qualifier, int position, Match *out) {
    const char *name = list_last(qualifier);
    if (qualifier.count > MAX_QUALIFIER_PARTS)
        return scope_fail(scope, position, SQLSTATE_SYNTAX_ERROR, "improper qualified name (too many dotted names): %s",
                          dotted_name(scope, qualifier));
    const Relation *relation = NULL;
    AstRelation written = {.name = qualifier, .position = position};
    if (qualifier.count > 1 && (relation = relation_find(scope, &written)) == NULL) {
        const Error *error = scope->builder->error;
        bool is_missing = error_is(error, SQLSTATE_UNDEFINED_TABLE) || error_is(error, SQLSTATE_INVALID_SCHEMA_NAME);
        return is_missing && fail_missing_range(scope, name, position);
    }
    TRY(find_range(scope, name, relation, position, out));
    return out->range != NULL || fail_missing_range(scope, name, position);
}

/* Counts the columns of that name among the ranges. An exact spelling hides the others. */
static size_t find_field(List ranges, bool is_qualified, const AstExpr *ast, Match *out) {
    const char *name = list_last(ast->name);
    size_t count = 0;
    for (int folded = 0; folded <= !ast->is_quoted && count == 0; folded++) {
        LIST_EACH (Range, range, ranges) {
            if (range->hides_fields && !is_qualified) continue;
            size_t here = fields_find(range->fields, name, folded, &out->field);
            if (here > 0) out->range = range;
            count += here;
        }
    }
    return count;
}

bool column_is_local(const Scope *scope, const AstExpr *ast) {
    Match match;
    return find_field(scope->ranges, false, ast, &match) > 0;
}

static const Expr *fail_missing_column(Scope *scope, const AstExpr *ast, const Range *only) {
    const char *name = list_last(ast->name);
    if (only != NULL)
        scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_COLUMN, "column %s.%s does not exist", only->name, name);
    else
        scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist", name);
    Suggestion suggestion = {.wanted = name};
    const Range *nearest = NULL;
    for (const Scope *level = scope; level != NULL; level = level->parent) {
        LIST_EACH (const Range, range, level->all_ranges) {
            if (range->name == NULL) continue;
            LIST_EACH (const Field, field, range->fields) {
                bool is_exact = string_equal(field->name, name);
                if (is_exact && only != NULL) return scope_hint(scope, "Did you mean \"%s.%s\"?", range->name, name);
                if (is_exact)
                    return scope_hint(scope, "\"%s\" has such a column, but it is not visible from here.", range->name);
                if ((only == NULL || range == only) && suggestion_offer(&suggestion, field->name)) nearest = range;
            }
        }
    }
    return nearest != NULL ? scope_hint(scope, "Did you mean \"%s.%s\"?", nearest->name, suggestion.best) : NULL;
}

/* An extension may know what the name stands for. */
static const Expr *resolve_missing_column(Scope *scope, const AstExpr *ast, const Range *only) {
    Binder *binder = scope->binder;
    const char *sql = NULL, *giver = NULL;
    if (binder->hooks != NULL && !binder->hooks->resolve_column(binder->finder_context, ast->name, &sql, &giver))
        return scope_locate(scope, ast->position);
    if (sql == NULL) return fail_missing_column(scope, ast, only);
    if (binder->open_resolutions == BINDER_MAX_RESOLUTIONS)
        return scope_fail(scope, ast->position, SQLSTATE_TOO_COMPLEX, "resolution rule \"%s\" does not settle", giver);
    const AstExpr *meaning = sql_parse_expr(scope->builder->arena, text_of(sql), scope->builder->error);
    binder->open_resolutions++;
    const Expr *expr = meaning != NULL ? expression_bind(scope, meaning) : NULL;
    binder->open_resolutions--;
    if (expr != NULL) return expr;
    scope_detail(scope, "In what rule \"%s\" gave for \"%s\".", giver, dotted_name(scope, ast->name));
    return scope_locate(scope, ast->position);
}

static const Expr *refer_to_only(Scope *scope, const AstExpr *ast, Match match, size_t count) {
    if (count > 1)
        return scope_fail(scope, ast->position, SQLSTATE_AMBIGUOUS_COLUMN, "column reference \"%s\" is ambiguous",
                          (const char *)list_last(ast->name));
    return refer_to_field(scope, match, ast->position);
}

/* t.f means f(t) if there is no such column. */
static const Expr *refer_to_function(Scope *scope, const AstExpr *ast, Match match) {
    const char *name = list_last(ast->name);
    size_t mark = references_mark(scope);
    const Expr *row = refer_to_row(scope, match, ast->position);
    TRY(row);
    if (!call_fits_field_notation(scope, name, row)) return resolve_missing_column(scope, ast, match.range);
    return call_by_field_notation(scope, name, row, mark, ast->position);
}

static bool names_table_oid(const char *name, const Range *range) {
    const Table *table = range->relation != NULL ? range->relation->table : NULL;
    return string_equal(name, "tableoid") && table != NULL && table->kind != 'v' && table->oid != 0;
}

/* The one system column, and only where it is a constant. */
static const Expr *refer_to_table_oid(Scope *scope, const Range *range, int position) {
    const Table *table = range->relation->table;
    if (range->is_nullable || table->kind == 'p' || table->has_children)
        return scope_fail(scope, position, SQLSTATE_NOT_SUPPORTED, "tableoid of %s is not supported",
                          range->is_nullable ? "the nullable side of an outer join"
                                             : "a table with partitions or children");
    return expr_int(scope->builder, TYPE_OID, table->oid);
}

const Expr *column_bind(Scope *scope, const AstExpr *ast) {
    const char *name = list_last(ast->name);
    Match match = {0};
    if (ast->name.count > 1) {
        TRY(resolve_qualifier(scope, (List){ast->name.items, ast->name.count - 1}, ast->position, &match));
        size_t count = find_field((List){(void *[]){match.range}, 1}, true, ast, &match);
        if (count == 0 && names_table_oid(name, match.range))
            return refer_to_table_oid(scope, match.range, ast->position);
        return count > 0 ? refer_to_only(scope, ast, match, count) : refer_to_function(scope, ast, match);
    }
    for (match.owner = scope; match.owner != NULL; match.owner = match.owner->parent) {
        size_t count = find_field(match.owner->ranges, false, ast, &match);
        if (count > 0) return refer_to_only(scope, ast, match, count);
        List ranges = match.owner->ranges;
        if (ranges.count == 1 && names_table_oid(name, ranges.items[0]))
            return refer_to_table_oid(scope, ranges.items[0], ast->position);
    }
    TRY(find_range(scope, name, NULL, ast->position, &match));
    return match.range != NULL ? refer_to_row(scope, match, ast->position) : resolve_missing_column(scope, ast, NULL);
}

const Expr *star_bind(Scope *scope, const AstExpr *ast) {
    if (ast->name.count == 0)
        return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR, "\"*\" is not allowed in this context");
    Match match;
    TRY(resolve_qualifier(scope, ast->name, ast->position, &match));
    return refer_to_row(scope, match, ast->position);
}

static bool expand_range(Scope *scope, Match match, int position, List *fields) {
    LIST_EACH (Field, field, match.range->fields) {
        if (field->is_hidden) continue;
        match.field = field;
        Field *copy = fields_add(scope, fields, *field, refer_to_field(scope, match, position));
        TRY(copy);
        copy->position = position;
    }
    return true;
}

bool star_expand(Scope *scope, const AstExpr *ast, List *fields) {
    if (ast->name.count > 0) {
        Match match;
        return resolve_qualifier(scope, ast->name, ast->position, &match) &&
               expand_range(scope, match, ast->position, fields);
    }
    if (scope->ranges.count == 0)
        return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR,
                          "SELECT * with no tables specified is not valid");
    LIST_EACH (Range, range, scope->ranges) {
        if (!range->hides_fields) TRY(expand_range(scope, (Match){scope, range}, ast->position, fields));
    }
    return true;
}
