/* sql/build.h: what the grammar's actions make nodes with. Private to this folder.
 *
 * A builder that fails returns NULL or false, with the parser's error filled. So that calls can nest, one that is
 * handed a NULL operand or type fails too. */
#pragma once

#include "sql/parser.h"

/* A List on the caller's stack. Having no capacity marks it as borrowed, and builders copy it. */
#define ARGS(...) ((List){(void *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *), 0})

/* The values of grammar symbols that are not nodes. */

typedef struct Name {
    List parts;
    int position;
    bool is_quoted; /* its last part was */
} Name;

typedef struct Clause {
    List items;
    int position;
} Clause;

/* The start of a predicate, such as IS NOT or NOT IN. */
typedef struct Test {
    Token token;
    bool negated;
} Test;

typedef struct IntervalFields {
    int bits; /* 0 without a qualifier */
    List precision;
} IntervalFields;

typedef struct GroupBy {
    List items;
    bool distinct;
} GroupBy;

typedef struct WrittenExpr {
    AstExpr *expr;
    const char *text;
} WrittenExpr;

typedef enum Lifetime { LIFETIME_PERMANENT, LIFETIME_TEMPORARY, LIFETIME_UNLOGGED } Lifetime;

/* One of the two. */
typedef struct TableElement {
    AstColumnDefinition *column;
    AstConstraint *constraint;
} TableElement;

/* What DEFERRABLE, INITIALLY DEFERRED and their opposites add to a constraint. */
typedef struct Timing {
    int position;
    bool deferrable, deferred;
} Timing;

/* build_value.c: names, lists, constants and types */

MUST_CHECK bool build_list(Parser *parser, List items, List *out);
MUST_CHECK bool build_name(Parser *parser, Token word, Name *out);
MUST_CHECK bool build_system_name(Parser *parser, Token token, const char *name, Name *out);
MUST_CHECK const char *build_joined(Parser *parser, const char *left, char separator, const char *right);
MUST_CHECK AstExpr *build_boolean(Parser *parser, Token token, bool value);
MUST_CHECK AstExpr *build_integer(Parser *parser, int position, int64_t value);
MUST_CHECK AstExpr *build_number(Parser *parser, Token number);
MUST_CHECK AstExpr *build_string(Parser *parser, Token string);
MUST_CHECK AstExpr *build_parameter(Parser *parser, Token parameter);
MUST_CHECK AstExpr *build_sign(Parser *parser, Token sign, AstExpr *operand);
MUST_CHECK AstExpr *build_typed_literal(Parser *parser, AstType *type, Token string);
MUST_CHECK AstType *build_type(Parser *parser, Token keyword, const char *name, List modifiers);
MUST_CHECK AstType *build_float_type(Parser *parser, Token keyword, List precision);
MUST_CHECK AstType *build_interval_type(Parser *parser, Token keyword, IntervalFields fields);
MUST_CHECK AstType *build_modified_type(Parser *parser, Name name, List arguments, List order_by);

/* CHAR and BIT mean a length of 1, except before a literal. */
MUST_CHECK bool build_default_length(Parser *parser, AstType *type);

/* build_expr.c */

MUST_CHECK AstExpr *build_expr(Parser *parser, AstExprKind kind, int position, List args);
MUST_CHECK AstExpr *build_named(Parser *parser, AstExprKind kind, Name name, List args);
MUST_CHECK AstExpr *build_column(Parser *parser, Token word);
MUST_CHECK AstExpr *build_infix(Parser *parser, Token symbol, AstExpr *left, AstExpr *right);
MUST_CHECK AstExpr *build_chain(Parser *parser, AstExprKind kind, Token keyword, AstExpr *left, AstExpr *right);
MUST_CHECK AstExpr *build_cast(Parser *parser, int position, AstExpr *operand, AstType *type);
MUST_CHECK AstExpr *build_test(Parser *parser, AstExprKind kind, Test test, List args);
MUST_CHECK AstExpr *build_not_if(Parser *parser, Test test, AstExpr *operand);
MUST_CHECK AstExpr *build_in_list(Parser *parser, Test test, AstExpr *value, List items);
MUST_CHECK AstExpr *build_in_query(Parser *parser, Test test, AstExpr *value, AstQuery *query);
MUST_CHECK AstExpr *build_overlaps(Parser *parser, Token keyword, AstExpr *left, AstExpr *right);
MUST_CHECK AstExpr *build_subquery(Parser *parser, AstExprKind kind, int position, AstQuery *query);
MUST_CHECK AstExpr *build_field(Parser *parser, AstExpr *record, Token field);
MUST_CHECK AstExpr *build_subscripts(Parser *parser, AstExpr *container, List subscripts);
MUST_CHECK AstExpr *build_row(Parser *parser, Token first, List items);
MUST_CHECK AstExpr *build_sql_value(Parser *parser, Token keyword, List precision);
MUST_CHECK AstExpr *build_call(Parser *parser, Name name, List args, AstCall call);
MUST_CHECK AstExpr *build_system_call(Parser *parser, Token token, const char *name, List args);
MUST_CHECK AstExpr *build_keyword_call(Parser *parser, Token keyword, List args);
MUST_CHECK bool build_within_group(Parser *parser, AstExpr *call, Clause order_by);

/* `end` is NULL for a frame without BETWEEN. */
MUST_CHECK AstFrame *build_frame(Parser *parser, AstBound start, const AstBound *end);

/* build_query.c */

MUST_CHECK AstRelation *build_relation(Parser *parser, Name name);
MUST_CHECK AstTarget *build_star_target(Parser *parser, Token star);
MUST_CHECK AstQuery *build_table_query(Parser *parser, Token keyword, AstRelation *table);
MUST_CHECK AstFrom *build_from_subquery(Parser *parser, AstQuery *query, AstAlias alias);
MUST_CHECK AstFrom *build_join(Parser *parser, AstJoinKind kind, AstFrom *left, AstFrom *right);
MUST_CHECK bool build_add_tail(Parser *parser, AstQuery *query, const AstQuery *tail);
MUST_CHECK bool build_add_with(Parser *parser, AstQuery *query, AstWith *with);

/* A SELECT's INTO, if it has one, waits for build_query_statement; one that is never claimed fails the check. */
MUST_CHECK bool build_select_into(Parser *parser, const AstQuery *query, AstStatement *into);
MUST_CHECK AstStatement *build_query_statement(Parser *parser, AstQuery *query);
MUST_CHECK bool build_check_no_into(Parser *parser);

/* build_statement.c */

/* These three give the statement its position and text. `before` is the token before it. */
MUST_CHECK AstStatement *build_spanned(Parser *parser, Token before, AstStatement *statement);
MUST_CHECK bool build_add_statement(Parser *parser, Token before, AstStatement *statement);
MUST_CHECK AstStatement *build_explain(Parser *parser, List options, Token before, AstStatement *statement);

MUST_CHECK AstOption *build_option(Parser *parser, Token token, const char *name, const char *value);
MUST_CHECK AstAssignTarget *build_assign_target(Parser *parser, AstExpr *path);
MUST_CHECK bool build_copy(Parser *parser, AstCopy *copy, List options);
MUST_CHECK AstStatement *build_new_table(Parser *parser, AstRelation *table, Lifetime lifetime);
MUST_CHECK bool build_add_element(Parser *parser, AstCreateTable *table, TableElement element);
MUST_CHECK AstStatement *build_new_view(Parser *parser, AstRelation *view, Lifetime lifetime, bool or_replace);
MUST_CHECK AstConstraint *build_constraint(Parser *parser, AstConstraintKind kind, Token first);
MUST_CHECK bool build_timing(Parser *parser, AstConstraint *constraint, Timing timing);
MUST_CHECK bool build_column_timing(Parser *parser, AstColumnDefinition *column, Timing timing);
MUST_CHECK AstStatement *build_set(Parser *parser, const char *name, List values);
MUST_CHECK AstStatement *build_show(Parser *parser, const char *name);
MUST_CHECK bool build_scroll(Parser *parser, AstDeclare *declare, AstSwitch scroll);
