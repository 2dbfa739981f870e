/* engine/extension/api.h: the members of WeirApi, under the files that define them. Private to this folder. */
#pragma once

#include "engine/extension/context.h"

/* Declares a function of the member's own type. */
#define MEMBER(name) __typeof__(*((WeirApi *)0)->name) extension_##name

/* The start of each. */
#define ENTER(stages) context_enter(c, stages, __func__ + sizeof "extension_" - 1)

/* clang-format off */
/* context.c */
MEMBER(inject_hook); MEMBER(fail); MEMBER(failed); MEMBER(alloc); MEMBER(defer); MEMBER(print); MEMBER(quote);
MEMBER(statement); MEMBER(notice);

/* function.c */
MEMBER(inject_function);

/* parse.c */
MEMBER(accept); MEMBER(expect); MEMBER(take); MEMBER(command);

/* plans.c */
MEMBER(plan_kind); MEMBER(plan_input); MEMBER(plan_column); MEMBER(plan_expr); MEMBER(plan_table); MEMBER(is_needed);
MEMBER(plan_with_expr); MEMBER(plan_with_input); MEMBER(plan_scan); MEMBER(plan_filter); MEMBER(plan_limit);
MEMBER(plan_join); MEMBER(plan_compute);

/* exprs.c */
MEMBER(expr_kind); MEMBER(expr_name); MEMBER(expr_type); MEMBER(expr_arg); MEMBER(expr_value); MEMBER(expr_equal);
MEMBER(expr_reads); MEMBER(expr_is_volatile); MEMBER(expr_compare); MEMBER(expr_make); MEMBER(expr_with_arg);

/* produce.c */
MEMBER(plan_produce);

/* files.c */
MEMBER(plan_sieve); MEMBER(files); MEMBER(query_file);

/* rows.c */
MEMBER(is_null); MEMBER(get_int64); MEMBER(get_double); MEMBER(get_text); MEMBER(set_int64); MEMBER(set_double);
MEMBER(set_text); MEMBER(read);

/* query.c */
MEMBER(query);

/* store.c */
MEMBER(store_get); MEMBER(store_list); MEMBER(store_put);
/* clang-format on */

static inline Plan *plan_of(const weir_plan *plan) { return (Plan *)plan; }
static inline const Expr *expr_of(const weir_expr *expr) { return (const Expr *)expr; }
static inline bool gives_set(const Expr *expr) { return expr->kind == EXPR_CALL && expr->function->table != NULL; }
static inline bool is_index(int i, size_t count) { return i >= 0 && (size_t)i < count; }

/* Fails with 0A000 if the extension is for a later version. */
bool context_check_version(Context *context, int version);

/* Fails unless the expression is there and can stand anywhere: it is no aggregate, and gives no set. */
bool context_check_operand(Context *context, const Expr *expr);

/* Fails unless it has the type. `place` says what it is to be: "a filter's condition". */
bool context_check_type(Context *context, const Expr *expr, Type type, const char *place);

/* The table, if the node is a scan; else it fails. */
const Table *context_scanned_table(Context *context, const weir_plan *scan);
