/* dialect/select/match.c: semi, anti and mark joins, written with EXISTS or IN. */
#include "dialect/select/parts.h"
#include "plan/join_keys.h"

/* A source that hashes joins may still compare every pair for an IN whose rows do not fit its memory. */
static const double MOST_ROWS_OF_HASHED_IN = 50000;

typedef struct Match {
    Writer *writer;
    const Plan *join;
    const Select *left, *right;
    List scope; /* both inputs' columns */
} Match;

/* The right input's rows that satisfy a List of Sql. */
static const Sql *write_matches(const Match *match, List terms, List items) {
    Writer *writer = match->writer;
    Select *inner = select_copy(writer, match->right);
    TRY(inner && list_extend(writer->builder->arena, &inner->where, terms, writer->builder->error));
    return select_as_subquery(writer, inner, items);
}

static const Sql *write_exists(const Match *match, const Expr *condition) {
    Writer *writer = match->writer;
    List terms = {0};
    TRY(condition && write_conjuncts(writer, match->scope, condition, &terms, NULL));
    if (terms.count > 0) TRY(check_join_speed(writer, match->join, match->left, match->right, terms));
    Composer composer = {writer};
    compose_text(&composer, "EXISTS ");
    compose_subquery(&composer, write_matches(match, terms, (List){0}));
    return compose_finish(&composer, false);
}

/* The subquery names nothing outside itself, so that the source runs it once. */
static const Sql *write_in(const Match *match, const Expr *equality) {
    Writer *writer = match->writer;
    List keys = {0}, rest = {0}, items = {0};
    TRY(join_split_keys(writer->builder, match->join, equality, &keys, &rest));
    const JoinKey *key = keys.count == 1 && rest.count == 0 ? keys.items[0] : NULL;
    bool is_too_big = dialect_has(writer->dialect, FEATURE_HASH_JOIN) &&
                      !dialect_has(writer->dialect, FEATURE_SUBQUERIES_AS_JOINS) &&
                      match->right->rows > MOST_ROWS_OF_HASHED_IN;
    if (key == NULL || key->nulls_match || is_too_big) {
        TRY(writer_refuse(writer, "the source has no index for this subquery, and would run it for every row"));
    }
    if (key->left->type.id != key->right->type.id && !type_is_integer(key->left->type.id)) {
        TRY(writer_refuse(writer, "the subquery's column has another type"));
    }
    TRY(builder_push(writer->builder, &items,
                     term_form(writer, write_expr(writer, match->scope, key->right), "equal")));
    Composer composer = {writer};
    compose_operand(&composer, term_form(writer, write_expr(writer, match->scope, key->left), "equal"));
    compose_text(&composer, " IN ");
    compose_subquery(&composer, write_matches(match, (List){0}, items));
    return compose_finish(&composer, false);
}

/* Never NULL. */
static const Sql *write_has_match(const Match *match) {
    Writer *writer = match->writer;
    const Sql *exists = write_exists(match, match->join->condition);
    const char *refusal = writer->refusal;
    if (exists != NULL || dialect_has(writer->dialect, FEATURE_SUBQUERIES_AS_JOINS) || !writer_forget(writer))
        return exists;
    const Sql *in = write_in(match, match->join->condition);
    if (in == NULL && writer_forget(writer)) writer->refusal = refusal;
    return in == NULL || match->join->join.kind == JOIN_SEMI ? in : sql_around(writer, "", in, " IS TRUE");
}

/* The test, ORed over the matches. */
static const Sql *write_any(const Match *match) {
    Writer *writer = match->writer;
    Builder *builder = writer->builder;
    const Expr *condition = match->join->condition, *test = match->join->join.test;
    if (expr_is_true(condition)) {
        const Sql *in = write_in(match, test);
        if (in != NULL || !writer_forget(writer)) return in;
    }
    const Sql *holds = write_exists(match, expr_and(builder, condition, test));
    TRY(holds);
    Composer composer = {writer};
    compose_text(&composer, "CASE WHEN ");
    compose_operand(&composer, holds);
    compose_text(&composer, " THEN TRUE WHEN ");
    compose_operand(&composer, write_exists(match, expr_and(builder, condition, expr_is_null(builder, test))));
    compose_text(&composer, " THEN NULL ELSE FALSE END");
    return compose_finish(&composer, false);
}

/* Some sources lose the brackets around an EXISTS that is an operand when they write a subquery out again. */
static const Sql *write_as_value(Writer *writer, const Sql *exists) {
    TRY(exists);
    Composer composer = {writer};
    compose_text(&composer, "CASE WHEN ");
    compose_operand(&composer, exists);
    compose_text(&composer, " THEN TRUE ELSE FALSE END");
    return compose_finish(&composer, false);
}

const Select *select_by_match(Writer *writer, const Plan *join, const Select *left, const Select *right) {
    Builder *builder = writer->builder;
    TRY(writer_require(writer, FEATURE_EXISTS));
    if (right->reads_working_table) TRY(writer_refuse(writer, "a recursive step would need a subquery"));
    Select *select = select_at_stage(writer, left, STAGE_ROWS);
    TRY(select && (right = select_at_stage(writer, select_unordered(writer, right), STAGE_ROWS)));
    Match match = {writer, join, select, right};
    TRY(list_copy(builder->arena, select->columns, &match.scope, builder->error));
    TRY(list_extend(builder->arena, &match.scope, right->columns, builder->error));
    JoinKind kind = join->join.kind;
    const Sql *found = kind == JOIN_MARK && join->join.test != NULL ? write_any(&match) : write_has_match(&match);
    if (kind == JOIN_MARK && join->join.test == NULL) found = write_as_value(writer, found);
    TRY(found && select_absorb(writer, select, right));
    if (kind == JOIN_MARK) {
        TRY(select_add_column(writer, &select->columns, join->mark, term_computed(writer, found, join->mark->type)));
        /* What reads the mark may be a join's condition, or another subquery. */
        if (dialect_has(writer->dialect, FEATURE_SUBQUERIES_AS_JOINS)) return select_enclose(writer, select);
    } else {
        TRY(builder_push(builder, &select->where, kind == JOIN_SEMI ? found : sql_around(writer, "NOT ", found, "")));
    }
    return select;
}
