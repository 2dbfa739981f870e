/* engine/short_path.c: a source's answer as a portal's rows. */
#include "engine/short_path.h"

bool short_path_suits(const Query *query) {
    const Plan *plan = query->plan;
    if (plan->kind != PLAN_REMOTE || plan->key_feeds.count > 0) return false;
    List columns = plan->remote.query.columns;
    if (columns.count != query->outputs.count) return false;
    LIST_EACH (const Output, output, query->outputs) {
        const Column *column = columns.items[output_at];
        if (output->column->id != column->id || output->type.id != column->type.id) return false;
    }
    return true;
}

static bool send_statement(Portal *portal, Error *error) {
    const RemoteQuery *query = &portal->binding->query.plan->remote.query;
    Value *values = exec_constants(&portal->context, query->parameters, &portal->arena, error);
    TRY(values);
    TRY(portal->remote =
            source_cursor_open_alone(&portal->connection->session, query, values, portal->relay_formats, error));
    return true;
}

bool short_path_produce(Portal *portal, Batch *out, Error *error) {
    if (portal->remote == NULL) TRY(send_statement(portal, error));
    TRY(source_cursor_fetch(portal->remote, out, error));
    portal->relayed = source_cursor_relayed(portal->remote);
    return true;
}

void short_path_stop(Portal *portal) {
    source_cursor_close(portal->remote);
    portal->remote = NULL;
}
