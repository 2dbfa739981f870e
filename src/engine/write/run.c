/* engine/write/run.c: takes each row of a write's query to the change that it selects. */
#include "engine/write/run.h"

#include "engine/commands/command.h"
#include "engine/partitions/target.h"
#include "exec/key_table.h"
#include "plan/partitioning.h"
#include "plan/plan_walk.h"
#include "source/memory/feed.h"

/* A batch this short is changed row after row, in order. A longer one costs a round trip for each change at most. */
enum { MOST_ORDERED_ROWS = 256 };

/* The values of a RowKey that rows have had so far. */
typedef struct SeenKeys {
    Vector *vectors;
    KeyTable *table;
} SeenKeys;

typedef struct Router {
    WriteRun *run;
    const WritePlan *plan;
    Arena *arena;
    Arena ahead; /* holds the rows that were read ahead */
    SeenKeys *seen;
    RowIndex kept[BATCH_CAPACITY], chosen[BATCH_CAPACITY];
    RowId ids[BATCH_CAPACITY];
} Router;

static Step step_of(const WriteRun *run, size_t index) {
    const WritePlan *plan = run->write->plan;
    return (Step){plan->changes.items[index], &run->write->statements[index], plan->columns, plan->returning.carried,
                  run->returned};
}

static const Vector *vector_of(const Router *router, const Batch *rows, const Column *column) {
    return &rows->columns[list_find(router->plan->columns, column)];
}

/* ---- Rows that repeat a key ---- */

static bool point_at_keys(Router *router, const Batch *rows, Error *error) {
    LIST_EACH (const RowKey, key, router->plan->keys) {
        SeenKeys *seen = &router->seen[key_at];
        if (seen->vectors == NULL)
            TRY(seen->vectors = arena_array(router->arena, key->columns.count, sizeof(Vector), error));
        LIST_EACH (const Column, column, key->columns) seen->vectors[column_at] = *vector_of(router, rows, column);
        if (seen->table == NULL)
            TRY(seen->table = key_table_create(seen->vectors, key->columns.count, 0, router->arena, error));
    }
    return true;
}

static bool has_null(const SeenKeys *seen, RowIndex row) {
    for (size_t i = 0; i < seen->table->key_count; i++) {
        if (seen->vectors[i].nulls[row]) return true;
    }
    return false;
}

/* A row that one key turns away must not take up another, so rows go through one at a time. */
static bool admit(Router *router, RowIndex row, bool *is_new, Error *error) {
    Selection alone = {&row, 1}, added;
    *is_new = false;
    LIST_EACH (const RowKey, key, router->plan->keys) {
        const SeenKeys *seen = &router->seen[key_at];
        if (has_null(seen, row)) continue;
        key_table_find(seen->table, seen->vectors, alone, router->ids);
        if (router->ids[row] == NO_ROW) continue;
        if (key->command == NULL) return true;
        error_write(error, 0, SQLSTATE_CARDINALITY_VIOLATION, "%s command cannot affect row a second time",
                    key->command);
        return error_hint(error, "Make sure that no two of the given rows match the same row of the table.");
    }
    for (size_t i = 0; i < router->plan->keys.count; i++) {
        const SeenKeys *seen = &router->seen[i];
        if (!has_null(seen, row))
            TRY(key_table_insert(seen->table, seen->vectors, alone, router->ids, router->chosen, &added, error));
    }
    *is_new = true;
    return true;
}

static bool drop_repeats(Router *router, Batch *rows, Error *error) {
    size_t count = 0;
    TRY(point_at_keys(router, rows, error));
    for (size_t i = 0; i < rows->row_count; i++) {
        bool is_new;
        TRY(admit(router, rows->rows[i], &is_new, error));
        if (is_new) router->kept[count++] = rows->rows[i];
    }
    rows->rows = router->kept;
    rows->row_count = count;
    return true;
}

/* ---- Routing ---- */

static bool apply(Router *router, size_t change, const Batch *batch, const RowIndex *rows, size_t count, Error *error) {
    Step step = step_of(router->run, change);
    return target_apply(router->run->target, &step, &(Batch){batch->columns, batch->column_count, rows, count}, error);
}

static bool apply_in_order(Router *router, const Batch *batch, const int64_t *changes, Error *error) {
    const RowIndex *rows = batch->rows;
    for (size_t first = 0, end = 0; first < batch->row_count; first = end) {
        while (end < batch->row_count && changes[rows[end]] == changes[rows[first]]) end++;
        TRY(apply(router, (size_t)changes[rows[first]], batch, rows + first, end - first, error));
    }
    return true;
}

static bool route(Router *router, Batch batch, Error *error) {
    const WritePlan *plan = router->plan;
    if (plan->keys.count > 0) TRY(drop_repeats(router, &batch, error));
    if (plan->selector == NULL) return apply(router, 0, &batch, batch.rows, batch.row_count, error);
    const int64_t *changes = vector_of(router, &batch, plan->selector)->ints;
    if (batch.row_count <= MOST_ORDERED_ROWS) return apply_in_order(router, &batch, changes, error);
    for (size_t change = 0; change < plan->changes.count; change++) {
        size_t count = 0;
        for (size_t i = 0; i < batch.row_count; i++) {
            if (changes[batch.rows[i]] == (int64_t)change) router->chosen[count++] = batch.rows[i];
        }
        TRY(apply(router, change, &batch, router->chosen, count, error));
    }
    return true;
}

/* ---- Reading ---- */

static bool has_members(const Table *table) {
    return table->partitioning != NULL && table->partitioning->member_count > 0;
}

/* Any table of a source may be a view of the target, and any table a partition. Files change only once the statement
 * has ended. */
static bool may_read_target(const Plan *plan, const void *context) {
    const Table *target = context;
    if (source_is_files(target->source) || (target->partitioning != NULL && !has_members(target))) return false;
    if (plan->kind == PLAN_REMOTE) return plan->remote.query.source == target->source || has_members(target);
    if (plan->kind == PLAN_SCAN && has_members(plan->scan.table)) return true;
    return plan->kind == PLAN_SCAN && plan->scan.table->source == target->source &&
           plan->scan.table->oid == target->oid;
}

static bool start_query(WriteRun *run, Error *error) {
    Portal *portal = run->target->portal;
    ExecOptions options = {
        .context = portal->context, .session = &portal->connection->session, .measures_time = run->measures_time};
    return (run->execution = exec_start(&run->write->plan->rows, &options, error)) != NULL;
}

static SpoolReader *read_ahead(Router *router, Replacement *replacement, Error *error) {
    Spool *spool = spool_create(router->plan->columns, &router->ahead, error);
    TRY(spool);
    spool_charge(spool, &router->run->target->portal->connection->budget);
    for (;;) {
        Batch batch;
        TRY(exec_next(router->run->execution, &batch, error));
        if (batch.row_count == 0) return spool_open(spool, &router->ahead, error);
        TRY(spool_add_batch(spool, &batch, error) &&
            (replacement == NULL || replacement_note(replacement, &batch, error)));
    }
}

/* Each further run has more partitions locked, so they come to an end. */
static SpoolReader *read_under_locks(Router *router, Replacement *replacement, Error *error) {
    for (;;) {
        SpoolReader *rows = read_ahead(router, replacement, error);
        bool is_stale;
        TRY(rows && replacement_lock(replacement, &is_stale, error));
        if (!is_stale) return rows;
        arena_free(&router->ahead);
        exec_close(router->run->execution);
        TRY(start_query(router->run, error));
    }
}

static bool route_all(Router *router, Error *error) {
    const WritePlan *plan = router->plan;
    Replacement *replacement = NULL;
    SpoolReader *ahead = NULL;
    TRY(router->seen = arena_array(router->arena, plan->keys.count, sizeof *router->seen, error));
    if (plan->overwrite != NULL) TRY(replacement = replacement_begin(router->run->target, plan, error));
    bool reads_target = plan_any(plan->rows.plan, may_read_target, plan->table);
    if (plan->overwrite != NULL && (reads_target || plan->overwrite->varying.count > 0))
        TRY(ahead = read_under_locks(router, replacement, error));
    else if (reads_target)
        TRY(ahead = read_ahead(router, NULL, error));
    if (replacement != NULL) TRY(replacement_clear(replacement, error));
    for (;;) {
        Batch batch;
        TRY(ahead != NULL ? spool_read(ahead, &batch, error) : exec_next(router->run->execution, &batch, error));
        if (batch.row_count == 0) return true;
        TRY(route(router, batch, error));
    }
}

static void close_execution(void *execution) { exec_close(execution); }

static bool run_by_row(WriteRun *run, Error *error) {
    Portal *portal = run->target->portal;
    const WritePlan *plan = run->write->plan;
    if (run->target->partitions != NULL) TRY(partition_target_reserve(run->target, plan, error));
    TRY(start_query(run, error));
    Arena arena = {0};
    Router router = {run, plan, &arena};
    bool done = route_all(&router, error);
    arena_free(&router.ahead);
    arena_free(&arena);
    if (done) return arena_defer(&portal->arena, close_execution, run->execution, error);
    exec_close(run->execution);
    return false;
}

bool write_run(WriteRun *run, Error *error) {
    const RowFeed *feed = run->write->plan->returning.feed;
    if (feed != NULL) {
        TRY(run->returned = spool_create(feed->columns, &run->target->portal->arena, error));
        spool_charge(run->returned, &run->target->portal->connection->budget);
    }
    if (!run->write->is_whole) return run_by_row(run, error);
    Step step = step_of(run, 0);
    return target_apply(run->target, &step, &(Batch){.rows = batch_all_rows, .row_count = 1}, error);
}

bool write_run_once(Target *target, PreparedWrite *write, Error *error) {
    write->command = target->portal->tag;
    return write->plan != NULL && write_prepare(write, error) && write_run(&(WriteRun){target, write}, error);
}
