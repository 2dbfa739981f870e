/* engine/system_host.c: what the system tables ask of the engine. */
#include "engine/system_host.h"

#include "engine/access.h"
#include "engine/commands/view.h"
#include "engine/cursor.h"
#include "engine/extension/extension.h"
#include "engine/setting_values.h"

static CatalogLookup lookup_for(void *connection, Arena *arena) { return connection_lookup(connection, arena); }

static void warn(void *connection, const char *message) {
    connection_notice(connection, SEVERITY_WARNING, SQLSTATE_WARNING, "%s", message);
}

static User current_user(void *context) {
    Connection *connection = context;
    return (User){connection->user, .is_administrator = access_is_administrator(connection)};
}

static MemoryStore *temporary_tables(void *connection) { return ((Connection *)connection)->temporary; }

static bool view_columns(void *connection, const View *view, Arena *arena, List *out, Error *error) {
    return view_outputs(connection, view, arena, out, error);
}

/* ---- Reports ---- */

/* SHOW prints 90s where pg_settings has 90000 and the unit ms. */
static bool put_setting(SystemRow *row, const char *fact, const Setting *setting, const char *value, Error *error) {
    if (!(setting->flags & (SETTING_IN_MILLISECONDS | SETTING_IN_KILOBYTES))) {
        row_put_text(row, fact, value);
        return true;
    }
    Quantity quantity = {setting->flags & SETTING_IN_KILOBYTES ? kilobyte_units : time_units, -1, MOST_BYTES};
    Buffer text = {0};
    int64_t number = 0;
    bool is_read = setting_read_quantity(setting, value, quantity, &number, &text, error);
    buffer_clear(&text);
    buffer_append_int(&text, number);
    row_put_buffer(row, fact, &text);
    return is_read;
}

static bool report_settings(Connection *connection, SystemRow *row, Error *error) {
    for (const Setting *setting = setting_table; setting->name != NULL; setting++) {
        const char *value = settings_get(connection, setting->name);
        const char *initial = setting->initial != NULL ? setting->initial : value;
        const char *reset = settings_reset_value(connection, setting->name);
        row_put_text(row, "name", setting->name);
        row_put_text(row, "unit",
                     setting->flags & SETTING_IN_MILLISECONDS ? "ms"
                     : setting->flags & SETTING_IN_KILOBYTES  ? "kB"
                                                              : NULL);
        row_put_text(row, "short_desc", setting->description);
        row_put_text(row, "boot_val", initial);
        TRY(put_setting(row, "setting", setting, value, error) &&
            put_setting(row, "reset_val", setting, reset != NULL ? reset : initial, error));
        row_put_text(row, "context", setting->apply != NULL ? "user" : "internal");
        row_put_text(row, "source", string_equal(value, initial) ? "default" : "session");
        TRY(row_emit(row));
    }
    return true;
}

static bool report_prepared(Connection *connection, SystemRow *row, Error *error) {
    for (const Statement *statement = connection->prepared; statement != NULL; statement = statement->next) {
        if (statement->name[0] == '\0') continue;
        Value *types = arena_array(&row->arena, statement->parameters.count, sizeof *types, error);
        TRY(types);
        for (size_t i = 0; i < statement->parameters.count; i++)
            types[i] = value_int(type_info(statement->parameters.types[i])->oid);
        row_put_text(row, "name", statement->name);
        row_put_text(row, "statement", statement->shown);
        row_put_int(row, "prepare_time", statement->prepared_at);
        row_put_array(row, "parameter_types", types, statement->parameters.count);
        row_put_bool(row, "from_sql", statement->is_from_sql);
        TRY(row_emit(row));
    }
    return true;
}

static bool report_cursors(Connection *connection, SystemRow *row, Error *error) {
    for (const Cursor *cursor = connection->cursors; cursor != NULL; cursor = cursor->next) {
        if (cursor->name[0] == '\0') continue;
        row_put_text(row, "name", cursor->name);
        row_put_text(row, "statement", cursor->portal->statement->shown);
        row_put_bool(row, "is_holdable", cursor->is_held);
        row_put_bool(row, "is_binary", cursor->portal->binding->is_binary);
        row_put_bool(row, "is_scrollable", cursor->is_scrollable);
        row_put_int(row, "creation_time", cursor->made_at);
        TRY(row_emit(row));
    }
    return true;
}

static const char *state_name(const Activity *activity) {
    if (activity->is_active) return "active";
    if (activity->transaction_status == TRANSACTION_FAILED) return "idle in transaction (aborted)";
    return activity->transaction_status == TRANSACTION_IN_BLOCK ? "idle in transaction" : "idle";
}

/* The address is HOST:PORT, [HOST]:PORT, or empty. The row is given its two parts, which are cut apart in place. */
static void put_client(SystemRow *row, char *address) {
    char *colon = strrchr(address, ':');
    row_put_text(row, "client_port", colon != NULL ? colon + 1 : NULL);
    if (colon != NULL) *colon = '\0';
    address[strcspn(address, "]")] = '\0';
    row_put_text(row, "client_addr", address[0] != '\0' ? address + (address[0] == '[') : NULL);
}

static bool report_activity(Connection *connection, SystemRow *row, Error *error) {
    CatalogLookup lookup = connection_lookup(connection, &row->arena);
    List connections = {0};
    TRY(activity_list(connection, &row->arena, &connections, error));
    LIST_EACH (Activity, activity, connections) {
        const User *user = NULL;
        if (row_wants(row, "usesysid")) TRY(catalog_find_user(&lookup, activity->user, &user, error));
        row_put_int_if(row, "usesysid", user != NULL, user != NULL ? user->oid : 0);
        row_put_text(row, "backend_type", "client backend");
        row_put_int(row, "pid", activity->id);
        row_put_text(row, "usename", activity->user);
        row_put_text(row, "application_name", activity->application);
        put_client(row, activity->client);
        row_put_int(row, "backend_start", activity->connected);
        row_put_int_if(row, "xact_start", activity->transaction_started != 0, activity->transaction_started);
        row_put_int_if(row, "query_start", activity->query_started != 0, activity->query_started);
        row_put_int(row, "state_change", activity->changed);
        row_put_text(row, "state", state_name(activity));
        row_put_text(row, "query", activity->query);
        row_put_int(row, "source_rows", (int64_t)activity->source_rows);
        TRY(row_emit(row));
    }
    return true;
}

static bool report_statements(Connection *connection, SystemRow *row, Error *error) {
    List statements = {0};
    TRY(activity_list_totals(connection, &row->arena, &statements, error));
    LIST_EACH (const StatementTotals, totals, statements) {
        row_put_text(row, "usename", totals->user);
        row_put_text(row, "query", totals->query);
        row_put_int(row, "calls", (int64_t)totals->calls);
        row_put_int(row, "errors", (int64_t)totals->failures);
        row_put(row, "total_ms", value_float((double)totals->total_micros / 1000));
        row_put(row, "max_ms", value_float((double)totals->longest_micros / 1000));
        row_put_int(row, "rows", (int64_t)totals->rows);
        row_put_int(row, "source_rows", (int64_t)totals->source_rows);
        TRY(row_emit(row));
    }
    return true;
}

static bool report(void *connection, SystemReport kind, SystemRow *row, Error *error) {
    static bool (*const reporters[])(Connection *, SystemRow *, Error *) = {
        [REPORT_SETTINGS] = report_settings,     [REPORT_PREPARED_STATEMENTS] = report_prepared,
        [REPORT_CURSORS] = report_cursors,       [REPORT_ACTIVITY] = report_activity,
        [REPORT_STATEMENTS] = report_statements, [REPORT_EXTENSIONS] = extensions_report,
    };
    return reporters[kind](connection, row, error);
}

const SystemHost system_host = {
    .lookup = lookup_for,
    .warn = warn,
    .current_user = current_user,
    .temporary_tables = temporary_tables,
    .view_columns = view_columns,
    .report = report,
};
