/* source/libpq/transaction.c: a link's transaction, and the savepoint that guards it against its reads. */
#include "source/libpq/link.h"

static bool run(Link *link, const char *sql, Error *error) { return link_query(link, sql, NULL, NULL, 0, error); }

/* A failure leaves it unknown whether the statement took effect. */
bool link_begin(Link *link, const char *sql, Error *error) {
    if (run(link, sql, error)) return true;
    link->base.is_broken = true;
    return false;
}

bool link_guard(Link *link, Error *error) {
    if (!link->server->errors_abort || !link->base.in_transaction) return true;
    /* Returning to the savepoint would release the locks taken under it. */
    if (link->guard_has_locks) TRY(link_unguard(link, error));
    if (!link->is_guarded) TRY(run(link, "SAVEPOINT " LINK_GUARD, error));
    link->is_guarded = true;
    link->guard_has_locks = link->base.is_writing;
    return true;
}

bool link_unguard(Link *link, Error *error) {
    bool was_guarded = link->is_guarded;
    link->is_guarded = link->guard_has_locks = false;
    return !was_guarded || run(link, "RELEASE " LINK_GUARD, error);
}

bool link_execute(SourceConnection *base, const char *sql, Error *error) {
    return link_unguard((Link *)base, error) && run((Link *)base, sql, error);
}

bool link_commit(Link *link, const char *sql, Error *error) {
    const char *name = link->base.source->name;
    link->is_guarded = link->guard_has_locks = false;
    if (PQtransactionStatus(link->pg) == PQTRANS_INERROR) { /* COMMIT would roll it back without an error */
        return error_set(error, SQLSTATE_IN_FAILED_TRANSACTION, "the transaction has failed in source \"%s\"", name);
    }
    return run(link, sql, error) || source_fail_commit(&link->base, error);
}

void link_rollback(Link *link, const char *sql) {
    link->is_guarded = link->guard_has_locks = false;
    link_clean_up(link, sql);
}
