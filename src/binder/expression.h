/* binder/expression.h: binds expressions. Each `..._bind` takes a node of its own kinds. */
#pragma once

#include "binder/overload.h"

/* ---- expression.c ---- */

/* The result may be of TYPE_UNKNOWN, for the caller to convert. */
MUST_CHECK const Expr *expression_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *expression_bind_in(Scope *scope, const AstExpr *ast, Clause clause);
MUST_CHECK bool expression_bind_all(Scope *scope, List asts, List *out);

/* A boolean, as the argument of "WHERE", "AND" or the like. */
MUST_CHECK const Expr *expression_bind_condition(Scope *scope, const AstExpr *ast, const char *construct);

/* One that may name outer columns but none of this level, such as LIMIT's. */
MUST_CHECK const Expr *expression_bind_fixed(Scope *scope, const AstExpr *ast, Clause clause);

/* What to write in place of an operand that will be repeated: itself, or a column that `lets` then defines. */
MUST_CHECK const Expr *operand_share(Scope *scope, const Expr *operand, List *lets);
MUST_CHECK const Expr *operand_wrap(Scope *scope, List lets, const Expr *body);

/* ---- same.c ---- */

/* Records how an expression that holds a subquery or a shared operand was written. Such a one makes new columns each
 * time that it is bound, so only its syntax can show that two are the same. */
MUST_CHECK bool expression_spell(Scope *scope, const Expr *expr, const AstExpr *ast);

/* Like expr_equal, but two that are spelled alike are the same too. The second takes Lists of Expr. */
bool expression_is_same(const Scope *scope, const Expr *a, const Expr *b);
bool exprs_equal(const Scope *scope, List a, List b);

/* The position that the same expression was added with, or -1. */
ptrdiff_t same_exprs_find(const Scope *scope, const SameExprs *exprs, const Expr *wanted);
MUST_CHECK bool same_exprs_add(const Scope *scope, SameExprs *exprs, const Expr *expr, size_t position);

/* The column of an equal call, which is added if there is none. */
MUST_CHECK const Column *calls_intern(const Scope *scope, Calls *calls, const Expr *call);

/* ---- literal.c ---- */

MUST_CHECK const Expr *literal_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *parameter_bind(Scope *scope, const AstExpr *ast);

/* Moves the parameters' types to the arena, with room for `count`. It must come before any binding. */
MUST_CHECK bool parameters_reserve(Binder *binder, size_t count);

/* ---- column.c ---- */

MUST_CHECK const Expr *column_bind(Scope *scope, const AstExpr *ast);

/* `t.*` as one value, and `*` or `t.*` as Fields. */
MUST_CHECK const Expr *star_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK bool star_expand(Scope *scope, const AstExpr *ast, List *fields);

/* Whether this level's FROM has a column of that name. */
bool column_is_local(const Scope *scope, const AstExpr *ast);

/* ---- operator.c ---- */

/* The symbol of an operator whose name may be qualified. */
MUST_CHECK const char *operator_symbol(Scope *scope, const AstExpr *ast);
MUST_CHECK bool operator_choose(Scope *scope, const char *symbol, const Expr *left, const Expr *right, int position,
                                Overload *out);
MUST_CHECK const Expr *operator_apply(Scope *scope, const char *symbol, const Expr *left, const Expr *right,
                                      int position);
MUST_CHECK const Expr *operator_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *quantified_array_bind(Scope *scope, const AstExpr *ast);

/* ---- comparison.c ---- */

/* A value, or the fields of a row constructor, which are compared one by one and so may still be untyped. */
typedef struct Operand {
    List values; /* of Expr */
    bool is_row;
} Operand;

MUST_CHECK bool operand_bind(Scope *scope, const AstExpr *ast, Operand *out);

/* The operator between two rows field by field, or else between two values. */
MUST_CHECK const Expr *operands_apply(Scope *scope, const char *symbol, Operand left, Operand right, int position);
MUST_CHECK const Expr *null_test_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *distinct_test_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *between_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *in_list_bind(Scope *scope, const AstExpr *ast);

/* ---- conditional.c ---- */

MUST_CHECK const Expr *case_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *coalesce_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *extremum_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *nullif_bind(Scope *scope, const AstExpr *ast);

/* ---- array.c ---- */

/* `target` is the array type that it is being cast to, or TYPE_NONE. */
MUST_CHECK const Expr *array_bind(Scope *scope, const AstExpr *ast, Type target);
MUST_CHECK const Expr *subscript_bind(Scope *scope, const AstExpr *ast);

/* ---- row.c ---- */

/* A record of Fields, or of Exprs under the names f1, f2, ... */
MUST_CHECK const Expr *row_of_fields(Scope *scope, List fields);
MUST_CHECK const Expr *row_of_values(Scope *scope, List values);

/* The index of the field of that name, or -1 if the value is no record or has none. */
ptrdiff_t row_find_field(const Expr *record, const char *name);

/* One field of a record that has a shape. */
MUST_CHECK const Expr *row_field(Scope *scope, const Expr *record, size_t index);

/* A row constructor's values, with its stars expanded. */
MUST_CHECK bool row_bind_values(Scope *scope, const AstExpr *ast, List *values);
MUST_CHECK const Expr *row_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *field_bind(Scope *scope, const AstExpr *ast);

/* Appends the Fields of `*`, `t.*` or `(x).*`. */
MUST_CHECK bool fields_expand(Scope *scope, const AstExpr *ast, List *fields);

/* ---- subquery.c ---- */

MUST_CHECK const Expr *subquery_bind(Scope *scope, const AstExpr *ast);

/* (a, b) = (SELECT ...) */
MUST_CHECK const Expr *row_subquery_bind(Scope *scope, const AstExpr *ast, const char *symbol);

/* ---- call.c ---- */

MUST_CHECK const Expr *call_bind(Scope *scope, const AstExpr *ast);
MUST_CHECK const Expr *sql_value_bind(Scope *scope, const AstExpr *ast);

/* Whether `value.name` can mean name(value), as it does where there is no such field; and that call. */
bool call_fits_field_notation(Scope *scope, const char *name, const Expr *value);
MUST_CHECK const Expr *call_by_field_notation(Scope *scope, const char *name, const Expr *value, size_t mark,
                                              int position);

/* A call to one of Weir's own functions, which takes any arguments and gives the type stated. */
MUST_CHECK const Expr *call_internal(Scope *scope, const char *name, Type type, List args);

/* ---- aggregate.c ---- */

typedef struct GroupingCall {
    const Column *column;
    List args; /* of Expr */
    int position;
} GroupingCall;

/* Adds DISTINCT, ORDER BY and FILTER to a resolved call. */
MUST_CHECK const Expr *aggregate_complete(Scope *scope, const AstExpr *ast, const Expr *call);

/* Records it at the level whose columns it names. `mark` is from before its arguments were bound. */
MUST_CHECK const Expr *aggregate_record(Scope *scope, const Expr *aggregate, size_t mark, int position);
MUST_CHECK const Expr *grouping_call_bind(Scope *scope, const AstExpr *ast);

/* ---- window.c ---- */

typedef struct Window {
    const char *name;
    List partition; /* of Expr */
    List order;     /* of SortKey */
    Frame frame;
    bool has_frame;
    Calls calls;
} Window;

MUST_CHECK bool windows_define(Scope *scope, List definitions);
MUST_CHECK const Expr *window_record(Scope *scope, const AstExpr *ast, const Expr *call, size_t mark);
MUST_CHECK bool windows_map_exprs(Scope *scope, ExprRewrite *rewrite, void *context);
MUST_CHECK Plan *windows_plan(Scope *scope, Plan *input);

/* ---- set_call.c ---- */

typedef struct SetCall {
    const Column *column;
    const Expr *call;
    size_t level; /* calls of one level run in step, after those in their arguments */
    bool is_planned;
} SetCall;

MUST_CHECK const Expr *set_call_record(Scope *scope, const Expr *call, size_t mark, int position);

/* Fails if a set-returning call has been bound since the mark. */
MUST_CHECK bool set_calls_refuse(Scope *scope, size_t mark, const char *construct);

/* Adds the columns that the expressions name, also through the arguments of set-returning calls. */
MUST_CHECK bool set_calls_columns(Scope *scope, List exprs, Bitset *needed);

/* Expands the calls that the expressions need, or with NULL all that are left. */
MUST_CHECK Plan *set_calls_plan(Scope *scope, Plan *input, const List *exprs);

/* ---- order.c ---- */

MUST_CHECK bool sort_direction_bind(Scope *scope, const AstSortKey *ast, SortDirection *out);

/* A key that is an expression over the input, never an output's name or number. */
MUST_CHECK const SortKey *sort_key_bind(Scope *scope, const AstSortKey *ast);

/* ---- ast_equal.c ---- */

/* Whether two expressions are written alike. False when in doubt. */
bool ast_equal(const AstExpr *a, const AstExpr *b);
