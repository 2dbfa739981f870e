/* exec/partitions.c: the rows of a partitioned table, from a query of its own for every few partitions. */
#include "exec/partitions.h"

#include "base/stack.h"
#include "exec/key_feed.h"
#include "source/source.h"

typedef struct Partitions {
    PartitionReport *report;
    PartitionReading *reading;
    Execution *running; /* NULL between two queries */
    bool is_last;
    Query later; /* the running query, unless that is the first */
    Arena *later_arena;
} Partitions;

static void free_report(void *report) { arena_free(&((PartitionReport *)report)->arena); }
static void close_execution(void *execution) { exec_close(execution); }
static void stop_running(void *state) { exec_stop(((Partitions *)state)->running); }

static PartitionReport *make_report(Arena *arena, Error *error) {
    PartitionReport *report = arena_alloc(arena, sizeof *report, error);
    return report != NULL && arena_defer(arena, free_report, report, error) ? report : NULL;
}

static bool note_statements(PartitionReport *report, const Plan *plan, const Execution *execution, Error *error) {
    Arena *arena = &report->arena;
    TRY(stack_check(error));
    LIST_EACH (const Plan, input, plan->inputs) TRY(note_statements(report, input, execution, error));
    if (plan->kind != PLAN_REMOTE) return true;
    NodeStatistics done = execution != NULL ? exec_statistics(execution, plan) : (NodeStatistics){0};
    const char *sql = done.remote_sql != NULL ? done.remote_sql : plan->remote.query.sql;
    RemoteStatistics statement = {arena_strdup(arena, plan->remote.query.source->name, error),
                                  arena_strdup(arena, sql, error), done.remote_rows};
    TRY(statement.source && statement.sql);
    return list_push_made(arena, &report->later, arena_copy(arena, &statement, sizeof statement, error), error);
}

/* The keys that the joins above have found. They are copied, as the report outlives the operator. */
static bool gather_hints(Operator *op, Arena *arena, List *hints, Error *error) {
    Builder builder = {arena, operator_context(op)->environment->functions, error};
    List chosen = {0};
    bool is_hopeless = false;
    TRY(key_feed_choose(op, &chosen, &is_hopeless, error));
    if (is_hopeless) return builder_push(&builder, hints, expr_bool(&builder, false));
    LIST_EACH (const FedKeys, fed, chosen) {
        KeyList list = fed->list;
        Value *values = arena_copy(arena, list.values, list.count * sizeof *values, error);
        TRY(list.values = values);
        for (size_t i = 0; i < list.count; i++) TRY(value_keep(list.type, arena, &values[i], error));
        TRY(builder_push(&builder, hints, key_list_condition(&builder, &list)));
    }
    return true;
}

static bool start_query(Operator *op, Query *query, Arena *arena, Error *error) {
    Partitions *partitions = op->state;
    ExecOptions options = op->execution->options;
    TRY(op->plan->scan.partitions->planner->plan_next(partitions->reading, arena, query, &partitions->is_last, error));
    if (query->plan == NULL) return true;
    TRY(options.scope = execution_scope(op->execution, error));
    TRY(source_scope_extend(options.scope, query->plan, !partitions->is_last, error));
    Execution *execution = exec_start(query, &options, error);
    TRY(execution && arena_defer(arena, close_execution, execution, error));
    partitions->running = execution;
    return true;
}

static bool partitions_open(Operator *op, Error *error) {
    Partitions *partitions = op->state;
    if (op->statistics.partitions == NULL) TRY(op->statistics.partitions = make_report(&op->execution->arena, error));
    PartitionReport *report = partitions->report = op->statistics.partitions;
    free_report(report); /* of an earlier round */
    *report = (PartitionReport){0};
    List hints = {0};
    SourceScope *scope = execution_scope(op->execution, error);
    TRY(scope && (partitions->later_arena = operator_scratch(op, error)));
    TRY(arena_defer(&op->arena, stop_running, partitions, error) && gather_hints(op, &report->arena, &hints, error));
    TRY(partitions->reading = op->plan->scan.partitions->planner->select(op->plan, hints, scope, operator_context(op),
                                                                         &report->arena, &report->selected, error));
    TRY(start_query(op, &report->first, &report->arena, error));
    report->execution = partitions->running;
    return true;
}

static bool partitions_next(Operator *op, Batch *out, Error *error) {
    Partitions *partitions = op->state;
    while (partitions->running != NULL) {
        TRY(exec_next(partitions->running, out, error));
        if (out->row_count > 0) break;
        if (partitions->later.plan != NULL)
            TRY(note_statements(partitions->report, partitions->later.plan, partitions->running, error));
        partitions->running = NULL;
        arena_reset(partitions->later_arena);
        if (!partitions->is_last) TRY(start_query(op, &partitions->later, partitions->later_arena, error));
    }
    return true;
}

const OperatorOps partitions_operator = {sizeof(Partitions), partitions_open, partitions_next};

static bool plan_all(const Plan *scan, const ExecOptions *options, SourceScope *scope, PartitionReport *report,
                     Error *error) {
    const PartitionPlanner *planner = scan->scan.partitions->planner;
    PartitionReading *reading =
        planner->select(scan, (List){0}, scope, &options->context, &report->arena, &report->selected, error);
    bool is_last = true, done = reading && planner->plan_next(reading, &report->arena, &report->first, &is_last, error);
    while (done && !is_last) {
        Arena scratch = {0};
        Query query;
        done = planner->plan_next(reading, &scratch, &query, &is_last, error) &&
               note_statements(report, query.plan, NULL, error);
        arena_free(&scratch);
    }
    return done;
}

const PartitionReport *partitions_preview(const Plan *scan, const ExecOptions *options, Arena *arena, Error *error) {
    PartitionReport *report = make_report(arena, error);
    SourceScope *scope = report != NULL ? source_scope_open(options->session, NULL, error) : NULL;
    bool done = scope != NULL && plan_all(scan, options, scope, report, error);
    source_scope_close(scope);
    return done ? report : NULL;
}
