/* An extension whose rule breaks the API's terms, in the way that a filter's constant names: WHERE x = 'loop'. */
#include <string.h>

#include "weir_extension.h"

static const weir_plan *misbehave(weir_context *c, void *data, const weir_plan *plan) {
    const weir_expr *condition = weir_plan_kind(c, plan) == WEIR_PLAN_FILTER ? weir_plan_expr(c, plan, 0) : NULL;
    const weir_expr *column = weir_expr_arg(c, condition, 0), *yes = weir_expr_make(c, "true", 0, NULL);
    const weir_plan *input = weir_plan_input(c, plan, 0);
    const char *fault = weir_expr_value(c, weir_expr_arg(c, condition, 1));
    if (fault == NULL || strncmp(fault, data, strlen(data)) != 0) return NULL;
    fault += strlen(data);
    const weir_plan *other = weir_plan_scan(c, "pg_catalog.pg_am", "SELECT");
    if (strcmp(fault, "loop") == 0) return weir_plan_with_expr(c, plan, 0, condition);
    if (strcmp(fault, "grow") == 0) {
        const weir_expr *doubled = weir_expr_make(c, "$1 || $1", 1, &column);
        return weir_plan_with_expr(c, plan, 0, weir_expr_with_arg(c, condition, 0, doubled));
    }
    if (strcmp(fault, "text condition") == 0) return weir_plan_filter(c, input, column);
    if (strcmp(fault, "other type") == 0) return weir_plan_compute(c, plan, column, yes);
    if (strcmp(fault, "no operator") == 0)
        return weir_plan_filter(c, input, weir_expr_make(c, "$1 + 1 > 0", 1, &column));
    if (strcmp(fault, "lost column") == 0) return other;
    if (strcmp(fault, "stray column") == 0)
        return weir_plan_join(c, WEIR_PLAN_SEMI_JOIN, input, weir_plan_filter(c, other, condition), yes);
    if (strcmp(fault, "node twice") == 0) return weir_plan_join(c, WEIR_PLAN_SEMI_JOIN, plan, input, yes);
    if (strcmp(fault, "row limit") == 0) return weir_plan_limit(c, plan, weir_expr_make(c, "length($1)", 1, &column));
    if (strcmp(fault, "null") == 0) return weir_plan_filter(c, NULL, yes);
    weir_store_put(c, NULL, "key", "value");
    return NULL;
}

static const char *parse(weir_context *c, void *data, const char *sql) {
    if (weir_accept(c, "how many")) return "SELECT 'few' AS many";
    return weir_accept(c, "garble") ? "SELEC 1" : weir_accept(c, "double") ? "SELECT 1; SELECT 2" : NULL;
}

static void overreach(weir_context *c, void *data, void *state) { weir_set_text(c, 0, weir_get_text(c, 1)); }
static void not_text(weir_context *c, void *data, void *state) { weir_set_text(c, 0, "\xff"); }

void weir_extension_init(weir_context *c) {
    weir_inject_parser(c, "parse", parse, NULL);
    weir_inject_post_hoc_resolution_rule(c, "early", misbehave, "early ");
    weir_inject_optimizer_rule(c, "misbehave", misbehave, "");
    weir_inject_function(c, &(WeirFunction){"overreach", {"text"}, "text", .scalar = overreach});
    weir_inject_function(c, &(WeirFunction){"not_text", {NULL}, "text", .scalar = not_text});
}
