/* engine/commands/explain_plan.c: describes a plan's nodes for EXPLAIN, in PostgreSQL's words where it has them. */
#include "engine/commands/explain_plan.h"

#include <inttypes.h>
#include <math.h>

#include "base/stack.h"
#include "engine/names.h"
#include "exec/partitions.h"
#include "plan/custom.h"
#include "plan/join_keys.h"
#include "plan/print.h"

#define ARROW "->  "

enum { FIELD_INDENT = 2, VARIABLE_WIDTH = 32, KILOBYTE = 1024 };

/* A node, and what more than one part of its description needs. */
typedef struct Node {
    const Plan *plan;
    NodeStatistics statistics;
    List join_keys, join_rest;
    const PartitionReport *partitions;
} Node;

static const char *const join_names[] = {[JOIN_INNER] = "Inner", [JOIN_LEFT] = "Left", [JOIN_FULL] = "Full",
                                         [JOIN_SEMI] = "Semi",   [JOIN_ANTI] = "Anti", [JOIN_MARK] = "Mark"};

static const char *node_type(const Node *node) {
    const Plan *plan = node->plan;
    switch (plan->kind) {
    case PLAN_SCAN: return plan->scan.partitions != NULL ? "Partition Scan" : "Seq Scan";
    case PLAN_REMOTE: return "Remote Scan";
    case PLAN_VALUES: return plan->columns.count == 0 || plan->rows.count == 0 ? "Result" : "Values Scan";
    case PLAN_FILTER: return "Filter";
    case PLAN_PROJECT: return "Project";
    case PLAN_JOIN: return node->join_keys.count > 0 ? "Hash Join" : "Nested Loop";
    case PLAN_AGGREGATE: return plan->groups.count > 0 ? "HashAggregate" : "Aggregate";
    case PLAN_WINDOW: return "WindowAgg";
    case PLAN_SORT: return plan->top.count != NULL ? "Top-N Sort" : "Sort";
    case PLAN_LIMIT: return "Limit";
    case PLAN_DISTINCT_ON: return "Unique";
    case PLAN_UNION_ALL: return "Append";
    case PLAN_INTERSECT: return plan->keeps_duplicates ? "HashSetOp Intersect All" : "HashSetOp Intersect";
    case PLAN_EXCEPT: return plan->keeps_duplicates ? "HashSetOp Except All" : "HashSetOp Except";
    case PLAN_EXPAND: return "ProjectSet";
    case PLAN_WITH: return "With";
    case PLAN_CTE_SCAN: return "CTE Scan";
    case PLAN_CUSTOM: return "Custom Scan";
    case PLAN_RECURSIVE: return "Recursive Union";
    }
    return "Node";
}

static int row_width(const Plan *plan) {
    int width = 0;
    LIST_EACH (const Column, column, plan->columns) {
        int length = type_info(column->type.id)->length;
        width += length > 0 ? length : VARIABLE_WIDTH;
    }
    return width;
}

static const char *remote_sql(const Plan *plan, NodeStatistics statistics) {
    return statistics.remote_sql != NULL ? statistics.remote_sql : plan->remote.query.sql;
}

static NodeStatistics statistics_of(const Explainer *explainer, const Plan *plan) {
    return explainer->execution != NULL ? exec_statistics(explainer->execution, plan) : (NodeStatistics){0};
}

/* Actual figures are averages over a node's loops, as in PostgreSQL. */
static double per_loop(const Node *node, double total) {
    return node->statistics.loops > 0 ? total / (double)node->statistics.loops : 0;
}

/* ---- The heading ---- */

static void append_title(const Node *node, Buffer *out) {
    const Plan *plan = node->plan;
    if (plan->kind == PLAN_JOIN && plan->join.kind != JOIN_INNER)
        buffer_printf(out, "%s %s Join", node->join_keys.count > 0 ? "Hash" : "Nested Loop",
                      join_names[plan->join.kind]);
    else
        buffer_append_string(out, node_type(node));
    if (plan->kind == PLAN_SCAN) {
        buffer_printf(out, " on %s.", plan->scan.table->schema);
        names_append_quoted(out, plan->scan.table->name);
    } else if (plan->kind == PLAN_REMOTE || plan->cte != NULL) {
        buffer_append_string(out, plan->kind == PLAN_WITH ? " " : " on ");
        names_append_quoted(out, plan->cte != NULL ? plan->cte->name : plan->remote.query.source->name);
    }
}

static void append_range(Buffer *out, double from, double to, int decimals) {
    writer_append_fixed(out, from, decimals);
    buffer_append_string(out, "..");
    writer_append_fixed(out, to, decimals);
}

static void append_actual(const Explainer *explainer, const Node *node, Buffer *out) {
    NodeStatistics statistics = node->statistics;
    if (statistics.loops == 0) {
        buffer_append_string(out, " (never executed)");
        return;
    }
    buffer_append_string(out, " (actual");
    if (explainer->options.timing) {
        buffer_append_string(out, " time=");
        append_range(out, per_loop(node, (double)statistics.startup_micros / 1000),
                     per_loop(node, (double)statistics.total_micros / 1000), 3);
    }
    buffer_append_string(out, " rows=");
    writer_append_fixed(out, per_loop(node, (double)statistics.rows), 0);
    buffer_printf(out, " loops=%" PRIu64 ")", statistics.loops);
}

static void write_text_heading(Explainer *explainer, const Node *node, bool is_root) {
    ExplainWriter *writer = &explainer->writer;
    const Plan *plan = node->plan;
    Buffer *out = &writer->out;
    buffer_append_repeated(out, ' ', writer->indent);
    if (!is_root) buffer_append_string(out, ARROW);
    writer->indent += (is_root ? 0 : strlen(ARROW)) + FIELD_INDENT;
    append_title(node, out);
    if (explainer->options.costs) {
        buffer_append_string(out, "  (cost=");
        append_range(out, plan->startup_cost, plan->total_cost, 2);
        buffer_append_string(out, " rows=");
        writer_append_fixed(out, ceil(plan->estimated_rows), 0);
        buffer_printf(out, " width=%d)", row_width(plan));
    }
    if (explainer->options.analyze) append_actual(explainer, node, out);
    buffer_append_char(out, '\n');
}

static void write_json_heading(Explainer *explainer, const Node *node) {
    ExplainWriter *writer = &explainer->writer;
    const Plan *plan = node->plan;
    writer_string(writer, "Node Type", node_type(node));
    if (plan->kind == PLAN_JOIN) writer_string(writer, "Join Type", join_names[plan->join.kind]);
    if (plan->kind == PLAN_REMOTE) writer_string(writer, "Source", plan->remote.query.source->name);
    if (plan->kind == PLAN_SCAN) writer_string(writer, "Schema", plan->scan.table->schema);
    if (plan->kind == PLAN_SCAN) writer_string(writer, "Relation Name", plan->scan.table->name);
    if (plan->cte != NULL) writer_string(writer, "CTE Name", plan->cte->name);
    if (explainer->options.costs) {
        writer_number(writer, "Startup Cost", plan->startup_cost, 2, "");
        writer_number(writer, "Total Cost", plan->total_cost, 2, "");
        writer_number(writer, "Plan Rows", ceil(plan->estimated_rows), 0, "");
        writer_number(writer, "Plan Width", row_width(plan), 0, "");
    }
    if (!explainer->options.analyze) return;
    if (explainer->options.timing) {
        writer_number(writer, "Actual Startup Time", per_loop(node, (double)node->statistics.startup_micros / 1000), 3,
                      "");
        writer_number(writer, "Actual Total Time", per_loop(node, (double)node->statistics.total_micros / 1000), 3, "");
    }
    writer_number(writer, "Actual Rows", per_loop(node, (double)node->statistics.rows), 0, "");
    writer_number(writer, "Actual Loops", (double)node->statistics.loops, 0, "");
}

/* ---- The fields ---- */

static void write_expr(Explainer *explainer, const char *key, const Expr *expr) {
    if (expr == NULL || expr_is_true(expr)) return;
    expr_print(explainer->environment, expr, &explainer->writer.value);
    writer_value(&explainer->writer, key);
}

static void write_exprs(Explainer *explainer, const char *key, List exprs) {
    LIST_EACH (const Expr, expr, exprs) {
        expr_print(explainer->environment, expr, &explainer->writer.value);
        writer_item(&explainer->writer, key);
    }
    writer_end_list(&explainer->writer);
}

static void write_assignments(Explainer *explainer, const char *key, List assignments, bool with_passed) {
    LIST_EACH (const Assignment, assignment, assignments) {
        if (!with_passed && assignment->expr->kind == EXPR_COLUMN) continue;
        expr_print(explainer->environment, assignment->expr, &explainer->writer.value);
        writer_item(&explainer->writer, key);
    }
    writer_end_list(&explainer->writer);
}

static void write_order(Explainer *explainer, List order) {
    LIST_EACH (const SortKey, key, order) {
        sort_key_print(explainer->environment, key, &explainer->writer.value);
        writer_item(&explainer->writer, "Sort Key");
    }
    writer_end_list(&explainer->writer);
}

static void write_output(Explainer *explainer, List columns) {
    LIST_EACH (const Column, column, columns) {
        Expr reference = {.kind = EXPR_COLUMN, .type = column->type, .column = column};
        expr_print(explainer->environment, &reference, &explainer->writer.value);
        writer_item(&explainer->writer, "Output");
    }
    writer_end_list(&explainer->writer);
}

static bool write_join(Explainer *explainer, const Node *node) {
    List keyed = {0};
    TRY(expr_conjuncts(&explainer->builder, node->plan->condition, &keyed));
    LIST_EACH (const Expr, term, node->join_rest) {
        ptrdiff_t at = list_find(keyed, term);
        if (at >= 0) list_remove(&keyed, (size_t)at);
    }
    const Expr *equalities = expr_junction(&explainer->builder, EXPR_AND, keyed);
    const Expr *rest = expr_junction(&explainer->builder, EXPR_AND, node->join_rest);
    TRY(equalities && rest);
    write_expr(explainer, "Hash Cond", equalities);
    write_expr(explainer, "Join Filter", rest);
    if (node->plan->join.kind == JOIN_MARK) write_expr(explainer, "Test", node->plan->join.test);
    return true;
}

static bool write_remote(Explainer *explainer, const Node *node) {
    writer_string(&explainer->writer, "Remote SQL", remote_sql(node->plan, node->statistics));
    write_exprs(explainer, "Remote Parameters", node->plan->remote.query.parameters);
    RemoteStatistics statement = {node->plan->remote.query.source->name, remote_sql(node->plan, node->statistics),
                                  node->statistics.remote_rows};
    Builder *builder = &explainer->builder;
    return builder_push(builder, &explainer->remote_scans,
                        arena_copy(builder->arena, &statement, sizeof statement, builder->error));
}

static void write_partitions(Explainer *explainer, const Node *node) {
    ExplainWriter *writer = &explainer->writer;
    const Plan *plan = node->plan;
    uint64_t read = node->partitions != NULL ? node->partitions->selected : 0;
    uint64_t total = MAX(plan->scan.table->partitioning->partition_count, read);
    write_expr(explainer, "Partition Filter", plan->scan.partitions->condition);
    if (writer->is_json) {
        writer_number(writer, "Partitions Read", (double)read, 0, "");
        writer_number(writer, "Partitions Total", (double)total, 0, "");
    } else {
        buffer_printf(&writer->value, "%" PRIu64 " of %" PRIu64, read, total);
        writer_value(writer, "Partitions");
    }
    if (node->partitions != NULL && node->partitions->later.count > 0)
        writer_number(writer, "Statements Not Shown", (double)node->partitions->later.count, 0, "");
}

static void write_reasons(ExplainWriter *writer, List reasons) {
    LIST_EACH (const char, reason, reasons) {
        buffer_append_string(&writer->value, reason);
        (writer->is_json ? writer_item : writer_value)(writer, "Kept Local");
    }
    writer_end_list(writer);
}

static bool write_fields(Explainer *explainer, const Node *node) {
    const Plan *plan = node->plan;
    ExplainWriter *writer = &explainer->writer;
    if (explainer->options.verbose) write_output(explainer, plan->columns);
    if (plan->kind == PLAN_REMOTE) TRY(write_remote(explainer, node));
    if (plan->kind == PLAN_CUSTOM) writer_string(writer, "Custom Plan Provider", plan->custom->name);
    if (plan_scans_partitions(plan)) write_partitions(explainer, node);
    if (plan->kind == PLAN_JOIN) TRY(write_join(explainer, node));
    if (plan->kind == PLAN_FILTER) write_expr(explainer, "Filter", plan->condition);
    if (plan->kind == PLAN_LIMIT) {
        write_expr(explainer, "Count", plan->limit.count);
        write_expr(explainer, "Offset", plan->limit.offset);
    }
    write_assignments(explainer, "Group Key", plan->groups, true);
    if (plan->kind == PLAN_AGGREGATE && plan->grouping_sets.count > 0)
        writer_number(writer, "Grouping Sets", (double)plan->grouping_sets.count, 0, "");
    write_exprs(explainer, plan->kind == PLAN_WINDOW ? "Partition Key" : "Distinct Key", plan->partition);
    write_order(explainer, plan->order);
    write_assignments(explainer, "Computes", plan->assignments, false);
    if (node->statistics.peak_bytes > 0 && explainer->options.timing)
        writer_number(writer, "Peak Memory Usage", ceil((double)node->statistics.peak_bytes / KILOBYTE), 0, " kB");
    if (node->statistics.spilled_bytes > 0)
        writer_number(writer, "Disk Usage", ceil((double)node->statistics.spilled_bytes / KILOBYTE), 0, " kB");
    if (node->statistics.threads > 1) writer_number(writer, "Threads", (double)node->statistics.threads, 0, "");
    if (node->statistics.connections > 1)
        writer_number(writer, "Connections", (double)node->statistics.connections, 0, "");
    write_reasons(writer, plan->local_reasons);
    return true;
}

static bool write_partition_plan(Explainer *explainer, const PartitionReport *report) {
    const Execution *outer = explainer->execution;
    explainer->execution = report->execution;
    writer_open(&explainer->writer, "Plans", '[');
    TRY(explain_plan(explainer, report->first.plan, false));
    writer_close(&explainer->writer, ']');
    explainer->execution = outer;
    return list_extend(explainer->builder.arena, &explainer->remote_scans, report->later, explainer->builder.error);
}

bool explain_plan(Explainer *explainer, const Plan *plan, bool is_root) {
    TRY(stack_check(explainer->builder.error));
    ExplainWriter *writer = &explainer->writer;
    Node node = {.plan = plan, .statistics = statistics_of(explainer, plan)};
    if (plan->kind == PLAN_JOIN)
        TRY(join_split_keys(&explainer->builder, plan, plan->condition, &node.join_keys, &node.join_rest));
    node.partitions = node.statistics.partitions;
    if (plan_scans_partitions(plan) && !explainer->options.analyze)
        TRY(node.partitions =
                partitions_preview(plan, &explainer->preview, explainer->builder.arena, explainer->builder.error));
    size_t indent = writer->indent;
    writer_open(writer, is_root ? "Plan" : NULL, '{');
    if (writer->is_json)
        write_json_heading(explainer, &node);
    else
        write_text_heading(explainer, &node, is_root);
    TRY(write_fields(explainer, &node));
    if (node.partitions != NULL && node.partitions->first.plan != NULL)
        TRY(write_partition_plan(explainer, node.partitions));
    if (plan->inputs.count > 0) {
        writer_open(writer, "Plans", '[');
        LIST_EACH (const Plan, input, plan->inputs) TRY(explain_plan(explainer, input, false));
        writer_close(writer, ']');
    }
    writer_close(writer, '}');
    writer->indent = indent;
    return true;
}

static void write_remote_entry(Explainer *explainer, const char *source, const char *sql, uint64_t rows) {
    ExplainWriter *writer = &explainer->writer;
    writer_open(writer, NULL, '{');
    writer_string(writer, "Source", source);
    writer_string(writer, "SQL", sql);
    if (explainer->options.analyze) writer_number(writer, "Rows", (double)rows, 0, "");
    writer_close(writer, '}');
}

void explain_remote_scans(Explainer *explainer) {
    ExplainWriter *writer = &explainer->writer;
    writer_open(writer, "Remote", '[');
    LIST_EACH (const RemoteStatistics, scan, explainer->remote_scans)
        write_remote_entry(explainer, scan->source, scan->sql, scan->rows);
    if (explainer->write_sql != NULL)
        write_remote_entry(explainer, explainer->write_source, explainer->write_sql, explainer->write_returned);
    writer_close(writer, ']');
}
