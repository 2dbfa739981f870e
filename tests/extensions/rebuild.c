/* An extension whose rules replace one part of a node, and whose command releases what it has deferred. */
#include <string.h>

#include "weir_extension.h"

static int is(const char *a, const char *b) { return a != NULL && strcmp(a, b) == 0; }

/* LIMIT 13 becomes LIMIT 2, and LIMIT 14 is given a second input. */
static const weir_plan *limits(weir_context *c, void *data, const weir_plan *plan) {
    if (weir_plan_kind(c, plan) != WEIR_PLAN_LIMIT) return NULL;
    const char *count = weir_expr_value(c, weir_plan_expr(c, plan, 0));
    const weir_plan *input = weir_plan_input(c, plan, 0);
    if (is(count, "13")) return weir_plan_with_expr(c, plan, 0, weir_expr_make(c, "2::bigint", 0, NULL));
    if (is(count, "14")) return weir_plan_with_input(c, plan, 1, input);
    return NULL;
}

/* Each branch of a UNION ALL gives only its first row. */
static const weir_plan *branches(weir_context *c, void *data, const weir_plan *plan) {
    if (weir_plan_kind(c, plan) != WEIR_PLAN_UNION_ALL) return NULL;
    const weir_plan *input;
    for (int i = 0; (input = weir_plan_input(c, plan, i)) != NULL; i++)
        plan = weir_plan_with_input(c, plan, i, weir_plan_limit(c, input, weir_expr_make(c, "1", 0, NULL)));
    return plan;
}

/* A min and a max, in that order, become two of max. */
static const weir_plan *calls(weir_context *c, void *data, const weir_plan *plan) {
    if (weir_plan_kind(c, plan) != WEIR_PLAN_AGGREGATE || !is(weir_expr_name(c, weir_plan_expr(c, plan, 0)), "min"))
        return NULL;
    const weir_expr *second = weir_plan_expr(c, plan, 1);
    return weir_plan_with_expr(c, plan, 0, second != NULL ? second : weir_expr_make(c, "0", 0, NULL));
}

static void count_release(void *count) { ++*(int64_t *)count; }
static void defer(weir_context *c, void *data, void *state) { weir_defer(c, count_release, data); }
static void releases(weir_context *c, void *data, void *state) { weir_set_int64(c, 0, *(int64_t *)data); }

static const char *parse(weir_context *c, void *data, const char *sql) {
    if (weir_accept(c, "defer")) weir_command(c, "DEFER", defer, data);
    return weir_accept(c, "twice") ? weir_print(c, "SELECT 2 * %s", weir_take(c, WEIR_TOKEN_NUMBER)) : NULL;
}

void weir_extension_init(weir_context *c) {
    int64_t *count = weir_alloc(c, sizeof *count);
    weir_inject_parser(c, "parse", parse, count);
    weir_inject_optimizer_rule(c, "limits", limits, NULL);
    weir_inject_post_hoc_resolution_rule(c, "branches", branches, NULL);
    weir_inject_post_hoc_resolution_rule(c, "calls", calls, NULL);
    weir_inject_function(
        c, &(WeirFunction){"releases", {NULL}, "bigint", WEIR_VOLATILE, .scalar = releases, .data = count});
}
