/* An extension with one of each hook, each of which changes an outcome that a test can see. */
#include <stdlib.h>
#include <string.h>

#include "weir_extension.h"

static int is(const char *a, const char *b) { return a != NULL && strcmp(a, b) == 0; }

static int scans(weir_context *c, const weir_plan *plan, const char *name) {
    const char *table = weir_plan_table(c, plan);
    return table != NULL && is(strrchr(table, '.') + 1, name);
}

static const weir_expr *column_named(weir_context *c, const weir_plan *plan, const char *name) {
    const weir_expr *column;
    for (int i = 0; (column = weir_plan_column(c, plan, i)) != NULL && !is(weir_expr_name(c, column), name); i++)
        continue;
    return column;
}

/* ---- HOW MANY table [WHERE ...], and REMEMBER name AS 'value' ---- */

static void remember(weir_context *c, void *data, void *state) {
    const char **pair = data;
    weir_store_put(c, NULL, pair[0], pair[1]);
    if (is(pair[1], "poison")) weir_fail(c, "22000", "not that\nTry another value.");
}

static const char *parse(weir_context *c, void *data, const char *sql) {
    if (weir_accept(c, "how many")) {
        const char *table = weir_take(c, WEIR_TOKEN_TABLE);
        if (table == NULL) weir_expect(c, NULL);
        const char *rest = weir_take(c, WEIR_TOKEN_REST);
        return weir_print(c, "SELECT count(*) FROM %s %s", table, rest != NULL ? rest : "");
    }
    const char **pair = weir_accept(c, "remember") ? weir_alloc(c, 2 * sizeof *pair) : NULL;
    if (pair == NULL) return NULL;
    pair[0] = weir_take(c, WEIR_TOKEN_NAME);
    weir_expect(c, "as");
    pair[1] = weir_accept(c, "null") ? NULL : weir_take(c, WEIR_TOKEN_STRING);
    weir_expect(c, "");
    weir_command(c, "REMEMBER", remember, pair);
    return NULL;
}

/* ---- The tables up_to.nN, and any table or column that was remembered ---- */

static const char *resolve(weir_context *c, void *data, int kind, const char *const *name) {
    if (name[1] == NULL) return weir_store_get(c, NULL, name[0]);
    if (kind != WEIR_NAME_TABLE || !is(name[0], "up_to")) return NULL;
    return weir_print(c, "SELECT n FROM generate_series(1, %ld) n", strtol(name[1] + 1, NULL, 10));
}

/* ---- A table named accounts shows only the user's own rows, and only the end of a card ---- */

static const weir_plan *own_rows(weir_context *c, void *data, const weir_plan *plan) {
    if (!scans(c, plan, "accounts")) return NULL;
    const weir_expr *owner = column_named(c, plan, "owner"), *card = column_named(c, plan, "card");
    const char *condition = weir_print(c, "$1 = %s", weir_quote(c, weir_statement(c)->user, '\''));
    plan = weir_plan_filter(c, plan, weir_expr_make(c, condition, 1, &owner));
    return weir_plan_compute(c, plan, card, weir_expr_make(c, "'*' || right($1, 2)", 1, &card));
}

/* ---- Checks ---- */

static void forbid(weir_context *c, void *data, const weir_plan *plan) {
    if (is(weir_statement(c)->command, "TRUNCATE TABLE")) weir_fail(c, "42501", "no TRUNCATE here");
    if (scans(c, plan, "vault")) weir_fail(c, "42501", "%s is closed", weir_plan_table(c, plan));
    if (weir_plan_kind(c, plan) == WEIR_PLAN_FILTER &&
        is(weir_expr_value(c, weir_expr_arg(c, weir_plan_expr(c, plan, 0), 1)), "13"))
        weir_fail(c, "42501", "13 is unlucky");
}

/* ---- A filter on unsent(x) is one on x ---- */

static const weir_plan *unwrap(weir_context *c, void *data, const weir_plan *plan) {
    const weir_expr *condition = weir_plan_kind(c, plan) == WEIR_PLAN_FILTER ? weir_plan_expr(c, plan, 0) : NULL;
    return is(weir_expr_name(c, condition), "unsent") ? weir_plan_with_expr(c, plan, 0, weir_expr_arg(c, condition, 0))
                                                      : NULL;
}

/* ---- A table named squares is computed, and so is an ORDER BY backwards(x), as its input's rows last to first ---- */

static int next_square(weir_context *c, void *data, void *state) {
    int64_t n = ++*(int64_t *)state;
    for (int i = 0; i < *(int *)data; i++) weir_set_int64(c, i, i == 0 ? n : n * n);
    return n <= weir_get_int64(c, 0);
}

typedef struct Stacked {
    struct Stacked *below;
    const char *value;
} Stacked;

static int next_backwards(weir_context *c, void *data, void *state) {
    Stacked **top = state, *row;
    while (weir_read(c, 0) && (row = weir_alloc(c, sizeof *row)) != NULL) {
        const char *text = weir_get_text(c, 0);
        char *kept = text != NULL ? weir_alloc(c, strlen(text) + 1) : NULL;
        *row = (Stacked){*top, kept != NULL ? memcpy(kept, text, strlen(text) + 1) : NULL};
        *top = row;
    }
    if (*top == NULL) return 0;
    for (int i = 0; i < *(int *)data; i++) weir_set_text(c, i, (*top)->value);
    *top = (*top)->below;
    return 1;
}

static int *count_columns(weir_context *c, const weir_plan *plan) {
    int *count = weir_alloc(c, sizeof *count);
    while (count != NULL && weir_plan_column(c, plan, *count) != NULL) ++*count;
    return count;
}

static const weir_plan *compute(weir_context *c, void *data, const weir_plan *plan) {
    if (scans(c, plan, "squares")) {
        const weir_expr *most = weir_expr_make(c, "now() IS NOT NULL", 0, NULL);
        most = weir_expr_make(c, "$1::int * 5000", 1, &most);
        return weir_plan_produce(c, plan, 0, next_square, count_columns(c, plan), sizeof(int64_t), 1, &most);
    }
    if (weir_plan_kind(c, plan) != WEIR_PLAN_SORT || !is(weir_expr_name(c, weir_plan_expr(c, plan, 0)), "backwards"))
        return NULL;
    return weir_plan_produce(c, plan, 1, next_backwards, count_columns(c, plan), sizeof(Stacked *), 0, NULL);
}

/* ---- Functions ---- */

static void twice(weir_context *c, void *data, void *state) { weir_set_int64(c, 0, 2 * weir_get_int64(c, 0)); }
static void twice_text(weir_context *c, void *data, void *state) {
    weir_set_text(c, 0, weir_print(c, "%s%s", weir_get_text(c, 0), weir_get_text(c, 0)));
}
static void same(weir_context *c, void *data, void *state) { weir_set_text(c, 0, weir_get_text(c, 0)); }
static void is_missing(weir_context *c, void *data, void *state) { weir_set_int64(c, 0, weir_is_null(c, 0)); }
static void tick(weir_context *c, void *data, void *state) { weir_set_int64(c, 0, ++*(int64_t *)state); }
static void recall(weir_context *c, void *data, void *state) {
    weir_set_text(c, 0, weir_store_get(c, NULL, weir_get_text(c, 0)));
}

typedef struct Total {
    double squares;
    int64_t count;
} Total;

static void add_square(weir_context *c, void *data, void *state) {
    Total *total = state;
    total->squares += weir_get_double(c, 0) * weir_get_double(c, 0);
    total->count++;
}

static void finish_squares(weir_context *c, void *data, void *state) {
    const Total *total = state;
    if (total->count > 0) weir_set_double(c, 0, total->squares);
}

typedef struct Words {
    size_t at;
    int64_t count;
} Words;

static int next_word(weir_context *c, void *data, void *state) {
    Words *words = state;
    const char *text = weir_get_text(c, 0);
    if (text == NULL || text[words->at += strspn(text + words->at, " ")] == '\0') return 0;
    size_t length = strcspn(text + words->at, " ");
    weir_set_text(c, 0, weir_print(c, "%.*s", (int)length, text + words->at));
    if (data == NULL) weir_set_int64(c, 1, ++words->count);
    words->at += length;
    return 1;
}

void weir_extension_init(weir_context *c) {
    static const char *const doubling[] = {"postgres", "$1 + $1", "sqlite", "2 * $1", NULL};
    static const char *const summing[] = {"postgres", "sum($1 * $1)", NULL};
    static const WeirFunction functions[] = {
        {"twice", {"bigint"}, "bigint", .scalar = twice, .spellings = doubling},
        {"twice", {"text"}, "text", .scalar = twice_text},
        {"twice_small", {"integer"}, "smallint", .scalar = twice},
        {"unsent", {"boolean"}, "boolean", .scalar = same},
        {"backwards", {"text"}, "text", .scalar = same},
        {"same_moment", {"timestamptz"}, "timestamptz", .scalar = same},
        {"as_date", {"text"}, "date", .scalar = same},
        {"is_missing", {"text"}, "boolean", WEIR_TAKES_NULLS, .scalar = is_missing},
        {"tick", {NULL}, "integer", WEIR_VOLATILE, .scalar = tick, .state_size = sizeof(int64_t)},
        {"recall", {"text"}, "text", WEIR_STABLE, .scalar = recall},
        {"sum_squares",
         {"float8"},
         "float8",
         .step = add_square,
         .finish = finish_squares,
         .state_size = sizeof(Total),
         .spellings = summing},
        {"words", {"text"}, "word varchar(5), place integer", .rows = next_word, .state_size = sizeof(Words)},
        {"bare_words", {"text"}, "word text", .rows = next_word, .state_size = sizeof(Words), .data = "bare"},
    };
    weir_inject_parser(c, "parse", parse, NULL);
    weir_inject_resolution_rule(c, "resolve", resolve, NULL);
    weir_inject_post_hoc_resolution_rule(c, "own_rows", own_rows, NULL);
    weir_inject_check_rule(c, "forbid", forbid, NULL);
    weir_inject_optimizer_rule(c, "unwrap", unwrap, NULL);
    weir_inject_planner_strategy(c, "compute", compute, NULL);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) weir_inject_function(c, &functions[i]);
}
