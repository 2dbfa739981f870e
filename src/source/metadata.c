#include "source/metadata.h"

#include "source/lease.h"

static bool is_default_schema(const SourceConnection *connection, const char *schema) {
    return schema == NULL || (connection->default_schema != NULL && string_equal(connection->default_schema, schema));
}

const char *metadata_schema_name(const Source *source, const char *schema, Arena *arena, Error *error) {
    if (schema == NULL) return arena_strdup(arena, source->name, error);
    return arena_printf(arena, error, "%s.%s", source->name, schema);
}

bool metadata_is_private(const SourceSession *session, const Source *source) {
    for (const SourceLease *lease = session->leases; lease != NULL; lease = lease->next) {
        if (lease->source == source) return lease->has_defined;
    }
    return false;
}

/* A lease whose connection is ready. */
static SourceLease *lease_ready(SourceSession *session, Source *source, Error *error) {
    SourceLease *lease = lease_acquire(session, source, error);
    if (lease == NULL || lease_connection(lease, error) != NULL) return lease;
    lease_release(lease);
    return NULL;
}

bool metadata_list_schemas(SourceSession *session, Source *source, Arena *arena, List *out, Error *error) {
    if (source->ops->list_schemas == NULL) return true;
    SourceLease *lease = lease_ready(session, source, error);
    TRY(lease);
    List all = {0};
    bool listed = source->ops->list_schemas(lease->connection, arena, &all, error);
    LIST_EACH (const char, schema, all) {
        if (!is_default_schema(lease->connection, schema)) listed = listed && list_push(arena, out, schema, error);
    }
    lease_release(lease);
    return listed;
}

static bool match_schema(SourceConnection *connection, const char **schema, Arena *arena, Error *error) {
    const Source *source = connection->source;
    List all = {0};
    if (source->ops->list_schemas != NULL) TRY(source->ops->list_schemas(connection, arena, &all, error));
    const char *match = NULL;
    LIST_EACH (const char, each, all) {
        if (match == NULL ? string_equal_folded(each, *schema) : string_equal(each, *schema)) match = each;
    }
    if (match == NULL)
        return error_set(error, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s.%s\" does not exist", source->name, *schema);
    *schema = is_default_schema(connection, match) ? NULL : match;
    return true;
}

bool metadata_find_schema(SourceSession *session, Source *source, const char **schema, Arena *arena, Error *error) {
    SourceLease *lease = lease_ready(session, source, error);
    TRY(lease);
    bool found = match_schema(lease->connection, schema, arena, error);
    lease_release(lease);
    return found;
}

bool metadata_list_names(SourceSession *session, Source *source, NameFilter filter, Arena *arena, List *out,
                         Error *error) {
    if (filter.schema != NULL && source->ops->list_schemas == NULL) return true;
    SourceLease *lease = lease_ready(session, source, error);
    TRY(lease);
    List all = {0};
    bool listed = source->ops->list_names(lease->connection, filter, arena, &all, error);
    LIST_EACH (RemoteName, name, all) {
        if (is_default_schema(lease->connection, name->schema)) name->schema = NULL;
        if (filter.schema != NULL || name->schema == NULL) listed = listed && list_push(arena, out, name, error);
    }
    lease_release(lease);
    return listed;
}

bool metadata_list_referrers(SourceSession *session, const Table *table, Arena *arena, List *out, Error *error) {
    if (table->source->ops->list_referrers == NULL) return true;
    SourceLease *lease = lease_ready(session, table->source, error);
    TRY(lease);
    bool listed = table->source->ops->list_referrers(lease->connection, table, arena, out, error);
    LIST_EACH (RemoteName, name, *out) {
        if (is_default_schema(lease->connection, name->schema)) name->schema = NULL;
    }
    lease_release(lease);
    return listed;
}

static void estimate_key_values(Table *table) {
    LIST_EACH (const TableIndex, index, table->indexes) {
        if (!index->is_unique || index->predicate != NULL || index->parts.count != 1 || table->rows <= 0) continue;
        const IndexPart *part = index->parts.items[0];
        if (part->column >= 0) table->columns[part->column].distinct_values = table->rows;
    }
}

bool metadata_describe(SourceSession *session, Source *source, const char *schema, const char *name, Arena *arena,
                       Table *out, Error *error) {
    *out = (Table){.source = source, .kind = 'r', .rows = -1};
    if (schema != NULL && source->ops->list_schemas == NULL) return true;
    SourceLease *lease = lease_ready(session, source, error);
    TRY(lease);
    bool described = source->ops->describe(lease->connection, schema, name, arena, out, error);
    if (is_default_schema(lease->connection, schema)) schema = NULL;
    lease_release(lease);
    if (!described || out->name == NULL) return described;
    out->source = source;
    estimate_key_values(out);
    out->schema = metadata_schema_name(source, schema, arena, error);
    return out->schema != NULL;
}

bool metadata_describe_in(SourceSession *session, Source *cluster, const char *catalog, const char *schema,
                          const char *name, Arena *arena, Table *out, Error *error) {
    *out = (Table){.source = cluster, .schema = cluster->name, .kind = 'r', .rows = -1};
    SourceLease *lease = lease_ready(session, cluster, error);
    TRY(lease);
    bool described = cluster->ops->describe_in(lease->connection, catalog, schema, name, arena, out, error);
    lease_release(lease);
    return described;
}
