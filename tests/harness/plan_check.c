/* harness/plan_check.c: a query's checks on its plan.
 * SQLite reads the JSON, so that the checks do not lean on the code under test. */
#include "harness/plan_check.h"

#define REMOTE "json_each(?1, '$[0].Remote')"
#define RULE_FIRED "?2 IN (SELECT value FROM json_each(?1, '$[0].Rules'))"
#define REMOTE_HAS "EXISTS (SELECT 1 FROM " REMOTE " WHERE instr(value ->> 'SQL', ?2))"
#define PLAN_HAS "instr(?1, ?2) OR EXISTS (SELECT 1 FROM json_tree(?1) WHERE instr(atom, ?2))"

typedef struct PlanCheckKind {
    const char *prefix;
    const char *condition; /* on the plan, ?1, and the argument, ?2 */
} PlanCheckKind;

static const PlanCheckKind kinds[] = {
    {"fires=", RULE_FIRED},
    {"not_fires=", "NOT " RULE_FIRED},
    {"remote_statements=", "(SELECT count(*) FROM " REMOTE ") = CAST(?2 AS integer)"},
    {"max_remote_rows=", "(SELECT total(value ->> 'Rows') FROM " REMOTE ") <= CAST(?2 AS integer)"},
    {"remote_has ", REMOTE_HAS},
    {"remote_lacks ", "NOT " REMOTE_HAS},
    {"plan_has ", PLAN_HAS},
    {"plan_lacks ", "NOT (" PLAN_HAS ")"},
};

const PlanCheck *plan_check_parse(Run *run, const char *text) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!text_starts_with(text_of(text), kinds[i].prefix)) continue;
        PlanCheck check = {.kind = &kinds[i], .argument = text + strlen(kinds[i].prefix)};
        return arena_copy(&run->arena, &check, sizeof check, &run->error);
    }
    return NULL;
}

static const char *evaluate(Run *run, const char *expression, const char *plan, const char *argument) {
    sqlite3 *memory = NULL;
    sqlite3_stmt *statement = NULL;
    sqlite3_open(":memory:", &memory);
    sqlite3_prepare_v2(memory, run_printf(run, "SELECT %s", expression), -1, &statement, NULL);
    sqlite3_bind_text(statement, 1, plan, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, argument, -1, SQLITE_STATIC);
    if (sqlite3_step(statement) != SQLITE_ROW) run_abort(run, "%s in the plan:\n%s", sqlite3_errmsg(memory), plan);
    const char *value = run_printf(run, "%s", sqlite3_column_text(statement, 0));
    sqlite3_finalize(statement);
    sqlite3_close(memory);
    return value;
}

static const char *explain(Run *run, const char *sql) {
    weir_stmt *statement = NULL;
    const char *plan = NULL, *request = run_printf(run, "EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) %s", sql);
    if (weir_prepare(run->weir, request, &statement) == WEIR_OK && weir_step(statement) == WEIR_ROW)
        plan = run_printf(run, "%s", weir_column_text(statement, 0));
    else
        run_fail(run, "EXPLAIN failed: %s", weir_errmsg(run->weir));
    weir_finalize(statement);
    return plan;
}

bool plan_check_all(Run *run, const char *sql, List checks) {
    static const char summary[] =
        "'  rules: ' || coalesce(?1 ->> '$[0].Rules', 'none') || (SELECT coalesce(group_concat(char(10) || '  ' || "
        "(value ->> 'Rows') || ' rows: ' || (value ->> 'SQL'), ''), '') FROM " REMOTE ")";
    if (checks.count == 0) return true;
    const char *plan = explain(run, sql);
    TRY(plan);
    LIST_EACH (const PlanCheck, check, checks) {
        if (string_equal(evaluate(run, check->kind->condition, plan, check->argument), "1")) continue;
        run_fail(run, "the plan fails %s%s\n%s", check->kind->prefix, check->argument,
                 evaluate(run, summary, plan, ""));
        return false;
    }
    return true;
}
