/* system/tables/server.c: the views of the running gateway and of the connection. */
#include "system/roles.h"
#include "system/tables/tables.h"

static bool fill_report(SystemScan *scan, Error *error) {
    const Inventory *inventory = scan->inventory;
    return inventory->host->report(inventory->connection, (SystemReport)scan->table->variant, &scan->row, error);
}

static bool fill_sources(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    User role = role_current(scan->inventory);
    List sources = {0};
    TRY(catalog_list_sources(&scan->inventory->lookup, &sources, error));
    LIST_EACH (const Source, source, sources) {
        row_put_text(row, "name", source->name);
        row_put_text(row, "kind", source_kind(source));
        row_put_text(row, "uri", role.is_administrator ? source->display_uri : NULL);
        row_put_text(row, "dialect",
                     source->settings.dialect == NULL ? source->ops->dialect
                     : role.is_administrator          ? source->settings.dialect
                                                      : NULL);
        row_put_bool(row, "read_only", source->settings.read_only);
        row_put_int(row, "pool_size", source->settings.pool_size);
        row_put(row, "metadata_ttl", (Value){.interval = {source->settings.metadata_ttl * 1000}});
        const Mirror *mirror = source->mirror;
        row_put_text(row, "mirror", mirror != NULL ? mirror->text : NULL);
        TRY(row_emit(row));
    }
    return true;
}

const SystemTable server_tables[] = {
    {"pg_settings", 12104,
     "name:text setting:text unit:text category:text=Ungrouped short_desc:text extra_desc:text context:text=user "
     "vartype:text=string source:text=default min_val:text max_val:text enumvals:_text boot_val:text reset_val:text "
     "sourcefile:text sourceline:int4 pending_restart:bool=f",
     fill_report, TABLE_IS_VIEW, .variant = REPORT_SETTINGS},
    {"pg_prepared_statements", 12095,
     "name:text statement:text prepare_time:timestamptz parameter_types:_regtype from_sql:bool=t "
     "generic_plans:int8=0 custom_plans:int8=0",
     fill_report, TABLE_IS_VIEW, .variant = REPORT_PREPARED_STATEMENTS},
    {"pg_cursors", 12077,
     "name:text statement:text is_holdable:bool=f is_binary:bool=f is_scrollable:bool=f creation_time:timestamptz",
     fill_report, TABLE_IS_VIEW, .variant = REPORT_CURSORS},
    {"pg_stat_activity", 12222,
     "datid:oid=5 datname@database pid:int4 leader_pid:int4 usesysid:oid usename application_name:text "
     "client_addr:text client_hostname:text client_port:int4 backend_start:timestamptz xact_start:timestamptz "
     "query_start:timestamptz state_change:timestamptz wait_event_type:text wait_event:text state:text "
     "backend_xid:xid backend_xmin:xid query_id:int8 query:text backend_type:text",
     fill_report, TABLE_IS_VIEW, .variant = REPORT_ACTIVITY},
    {"pg_stat_database", 12266,
     "datid:oid=5 datname@database numbackends:int4 xact_commit:int8 xact_rollback:int8 blks_read:int8 blks_hit:int8 "
     "tup_returned:int8 tup_fetched:int8 tup_inserted:int8 tup_updated:int8 tup_deleted:int8 conflicts:int8 "
     "temp_files:int8 temp_bytes:int8 deadlocks:int8 checksum_failures:int8 checksum_last_failure:timestamptz "
     "blk_read_time:float8 blk_write_time:float8 session_time:float8 active_time:float8 "
     "idle_in_transaction_time:float8 sessions:int8 sessions_abandoned:int8 sessions_fatal:int8 sessions_killed:int8 "
     "stats_reset:timestamptz",
     scan_emit, TABLE_IS_VIEW},
    {0},
};

const SystemTable weir_tables[] = {
    {"sources", 14001,
     "name:text kind:text uri:text dialect:text read_only:bool pool_size:int4 metadata_ttl:interval mirror:text",
     fill_sources, TABLE_IS_VIEW},
    {"activity", 14002,
     "pid:int4 usename application_name:text client_addr:text client_port:int4 backend_start:timestamptz "
     "xact_start:timestamptz query_start:timestamptz state:text source_rows:int8 query:text",
     fill_report, TABLE_IS_VIEW, .variant = REPORT_ACTIVITY},
    {"statements", 14003,
     "usename query:text calls:int8 errors:int8 total_ms:float8 max_ms:float8 rows:int8 source_rows:int8", fill_report,
     TABLE_IS_VIEW, .variant = REPORT_STATEMENTS},
    {"extensions", 14010,
     "name:text position:int4 path:text stored:bool loaded:bool error:text hooks:_text functions:_text", fill_report,
     TABLE_IS_VIEW, .variant = REPORT_EXTENSIONS},
    {0},
};
