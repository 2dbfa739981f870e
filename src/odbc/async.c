#include "odbc/async.h"

#include <semaphore.h>

#include "base/thread.h"
#include "odbc/statement.h"

typedef struct Start {
    Statement *statement;
    sem_t has_entered;
} Start;

static void *run_call(void *argument) {
    Start *start = argument;
    Statement *statement = statement_enter(start->statement);
    sem_post(&start->has_entered);
    Error error;
    bool ok = statement->async.work(statement, &error);
    statement->async.is_finished = true;
    statement->async.outcome = statement_leave(statement, ok, &error);
    return NULL;
}

/* Returns once the thread has the lock, so that SQLCancel finds the call. */
static bool start_thread(Statement *statement, StatementWork *work) {
    Start start = {statement};
    sem_init(&start.has_entered, 0, 0);
    statement->async.work = work;
    bool has_started = thread_start(&statement->async.thread, NULL, run_call, &start);
    while (has_started && sem_wait(&start.has_entered) != 0) continue;
    sem_destroy(&start.has_entered);
    if (!has_started) statement->async.work = NULL;
    return has_started;
}

void async_join(Statement *statement) {
    if (statement->async.work == NULL) return;
    pthread_join(statement->async.thread, NULL);
    statement->async.work = NULL;
    statement->async.is_finished = false;
}

/* Another function's call waits for the pending one, and is then out of sequence. Without a thread, a call just takes
 * its time. */
static SQLRETURN call_now(SQLHSTMT handle, StatementWork *work) {
    ON_STATEMENT(handle,
                 (statement->async.work == NULL || statement_check_idle(statement, error)) && work(statement, error));
}

SQLRETURN async_call(SQLHSTMT handle, StatementWork *work) {
    Statement *statement = (Statement *)handle_check(SQL_HANDLE_STMT, handle);
    if (statement == NULL) return SQL_INVALID_HANDLE;
    AsyncCall *call = &statement->async;
    if (call->work == work) {
        if (!call->is_finished) return SQL_STILL_EXECUTING;
        async_join(statement);
        return call->outcome;
    }
    if (call->work == NULL && call->is_enabled && start_thread(statement, work)) return SQL_STILL_EXECUTING;
    return call_now(handle, work);
}
