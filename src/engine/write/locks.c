#include "engine/write/locks.h"

#include "engine/access.h"
#include "source/write.h"

bool locks_begin(Connection *connection, List tables, Error *error) {
    LIST_EACH (const Table, table, tables) {
        if (table->source->dialect == NULL && !source_is_files(table->source)) continue;
        TRY(transaction_check_writable(connection, "SELECT FOR UPDATE", error));
        TRY(access_require_on_table(connection, table, PRIVILEGE_UPDATE, error));
        if (!connection->session.transaction.is_open) continue;
        SourceWrite *write = source_write_begin(&connection->session, table->source, NULL, error);
        TRY(write && source_write_finish(write, error));
    }
    return true;
}
