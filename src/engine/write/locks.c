#include "engine/write/locks.h"

#include "catalog/partitions/folders.h"
#include "engine/access.h"
#include "source/write.h"

bool locks_begin(Connection *connection, List tables, Error *error) {
    LIST_EACH (const Table, table, tables) {
        if (table->source->dialect == NULL && !source_is_files(table->source) && table->partitioning == NULL) continue;
        TRY(transaction_check_writable(connection, "SELECT FOR UPDATE", error));
        TRY(access_require_on_table(connection, table, PRIVILEGE_UPDATE, error));
        const Partitioning *partitioning = table->partitioning;
        /* Which members a query reads is known only once its scan opens, which then does this for them. */
        bool is_left_to_scan = partitioning != NULL && (partitioning->member_count > 0 || partitioning->home == NULL);
        if (!connection->session.transaction.is_open || is_left_to_scan) continue;
        Source *source = partitioning != NULL ? partitions_file_source(table, error) : table->source;
        SourceWrite *write = source != NULL ? source_write_begin(&connection->session, source, NULL, error) : NULL;
        TRY(write && source_write_finish(write, error));
    }
    return true;
}
