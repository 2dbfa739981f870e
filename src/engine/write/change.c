/* engine/write/change.c: INSERT, UPDATE, DELETE and MERGE. */
#include "base/pager.h"
#include "engine/access.h"
#include "engine/write/commands.h"
#include "engine/write/names.h"
#include "engine/write/run.h"
#include "engine/write/with.h"
#include "source/memory/feed.h"
#include "source/memory/store.h"

typedef struct Request {
    const AstStatement *ast;
    const Table *table;
} Request;

static WritePlan *bind_request(const PreparedWrite *write, WriteMode mode) {
    const Request *request = write->context;
    return binder_bind_write(&write->binding->binder, request->ast, request->table, mode);
}

PreparedWrite *change_bind_one(Binding *binding, const AstStatement *ast, Error *error) {
    Connection *connection = binding->connection;
    Arena *arena = &binding->arena;
    const AstRelation *name = ast->write.table;
    Request request = {ast, write_find_table(connection, name, ast_statement_name(ast->kind), arena, error)};
    TRY(request.table);
    if (ast->write.overwrite) TRY(write_require_qualified(connection, name, request.table, "INSERT OVERWRITE", error));
    PreparedWrite write = {binding, .rebind = bind_request,
                           .context = arena_copy(arena, &request, sizeof request, error)};
    TRY(write.context && (write.plan = bind_request(&write, write_first_mode(connection, request.table))));
    write.command = ast_statement_name(ast->kind);
    return arena_copy(arena, &write, sizeof write, error);
}

bool change_bind(Binding *binding, const AstStatement *ast, Error *error) {
    TRY(with_writes_bind(binding, ast->write.with, error) && (binding->write = change_bind_one(binding, ast, error)));
    const WritePlan *plan = binding->write->plan;
    binding->target = plan->table;
    binding->returns_rows = plan->returning.query.plan != NULL;
    binding->outputs = plan->returning.query.outputs;
    return with_writes_check(binding, error);
}

static unsigned privileges_needed(const WritePlan *plan) {
    static const Privilege by_kind[] = {
        [CHANGE_INSERT] = PRIVILEGE_INSERT, [CHANGE_UPDATE] = PRIVILEGE_UPDATE, [CHANGE_DELETE] = PRIVILEGE_DELETE};
    unsigned needed = (plan->reads_table ? PRIVILEGE_SELECT : 0) | (plan->overwrite != NULL ? PRIVILEGE_DELETE : 0);
    LIST_EACH (const Change, change, plan->changes) {
        needed |= by_kind[change->kind];
        if (change->conflict != NULL && change->conflict->values.count > 0) needed |= PRIVILEGE_UPDATE;
    }
    return needed;
}

static bool keep_rows(Portal *portal, Execution *execution, Error *error) {
    Arena *arena = arena_copy(&portal->arena, &(Arena){.pager = portal->connection->pager}, sizeof *arena, error);
    TRY(arena && arena_defer(&portal->arena, arena_release, arena, error));
    for (Batch batch = {.row_count = 1}; batch.row_count > 0;) {
        TRY(exec_next(execution, &batch, error));
        for (size_t i = 0; i < batch.row_count; i++) {
            Value *row = arena_array(arena, batch.column_count, sizeof *row, error);
            pager_visit(arena->pager);
            TRY(list_push_made(arena, &portal->rows, row, error));
            for (size_t column = 0; column < batch.column_count; column++) {
                row[column] = vector_get(&batch.columns[column], batch.rows[i]);
                TRY(value_keep(batch.columns[column].type, arena, &row[column], error));
            }
        }
    }
    return true;
}

/* It runs to its end before the write is finished, as a failure in it must undo the write. */
static bool run_returning(Portal *portal, const WriteRun *run, Error *error) {
    const Returning *returning = &run->write->plan->returning;
    if (returning->query.plan == NULL) return true;
    returning->feed->rows = run->returned;
    ExecOptions options = {.context = portal->context, .session = &portal->connection->session};
    Execution *execution = exec_start(&returning->query, &options, error);
    bool done = execution != NULL && keep_rows(portal, execution, error);
    exec_close(execution);
    returning->feed->rows = NULL;
    return done;
}

bool change_prepare(Portal *portal, PreparedWrite *write, Error *error) {
    return access_require_on_table(portal->connection, write->plan->table, privileges_needed(write->plan), error) &&
           write_prepare(write, error);
}

bool change_execute(WriteRun *run, Error *error) {
    Portal *portal = run->target->portal;
    const PreparedWrite *write = run->write;
    const Table *table = write->plan->table;
    if (!source_is_memory(table->source)) TRY(transaction_check_writable(portal->connection, write->command, error));
    bool done = target_open(run->target, table->source, table, write_input(write), error) && write_run(run, error) &&
                run_returning(portal, run, error);
    return target_close(run->target, done, error);
}

bool change_run(Portal *portal, const AstStatement *ast, Error *error) {
    Target target = {portal};
    PreparedWrite *write = portal->binding->write;
    TRY(change_prepare(portal, write, error) && with_writes_run(portal, error));
    TRY(change_execute(&(WriteRun){&target, write}, error));
    if (ast->kind == STATEMENT_INSERT) portal_count_in_tag(portal, 0); /* once the new row's OID */
    portal_count_in_tag(portal, target.count);
    return true;
}
