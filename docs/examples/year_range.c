/* year_range.c: turns extract(year FROM day) = 2024 into a range of days, which a source's index can serve.
 *
 *     cc -shared -fPIC $(pkg-config --cflags weir) -o year_range.so year_range.c */
#include <stdlib.h>
#include <string.h>
#include <weir_extension.h>

static int is_call(weir_context *c, const weir_expr *expr, const char *name) {
    return weir_expr_kind(c, expr) == WEIR_EXPR_CALL && strcmp(weir_expr_name(c, expr), name) == 0;
}

/* The range for one comparison, or NULL if it is of another form. */
static const weir_expr *as_range(weir_context *c, const weir_expr *expr) {
    const weir_expr *call = weir_expr_arg(c, expr, 0), *day = weir_expr_arg(c, call, 1);
    if (!is_call(c, expr, "=") || !is_call(c, call, "extract")) return NULL;
    if (weir_expr_kind(c, day) != WEIR_EXPR_COLUMN || strcmp(weir_expr_type(c, day), "date") != 0) return NULL;
    const char *field = weir_expr_value(c, weir_expr_arg(c, call, 0));
    const char *number = weir_expr_value(c, weir_expr_arg(c, expr, 1));
    if (field == NULL || number == NULL || strcmp(field, "year") != 0) return NULL;
    char *end;
    long year = strtol(number, &end, 10);
    if (*end != '\0' || year < 1 || year > 9998) return NULL;
    const char *sql = weir_print(c, "$1 >= '%04ld-01-01' AND $1 < '%04ld-01-01'", year, year + 1);
    return weir_expr_make(c, sql, 1, &day);
}

/* The condition with each such comparison replaced. */
static const weir_expr *rewrite(weir_context *c, const weir_expr *condition) {
    const weir_expr *range = as_range(c, condition), *term;
    if (range != NULL) return range;
    if (!is_call(c, condition, "AND") && !is_call(c, condition, "OR")) return condition;
    for (int i = 0; (term = weir_expr_arg(c, condition, i)) != NULL; i++) {
        const weir_expr *better = rewrite(c, term);
        if (better != term) condition = weir_expr_with_arg(c, condition, i, better);
    }
    return condition;
}

/* Weir calls it again after each change, until it returns NULL. */
static const weir_plan *year_to_range(weir_context *c, void *data, const weir_plan *plan) {
    (void)data;
    if (weir_plan_kind(c, plan) != WEIR_PLAN_FILTER) return NULL;
    const weir_expr *condition = weir_plan_expr(c, plan, 0), *better = rewrite(c, condition);
    return better != condition ? weir_plan_with_expr(c, plan, 0, better) : NULL;
}

void weir_extension_init(weir_context *c) { weir_inject_optimizer_rule(c, "year_to_range", year_to_range, NULL); }
