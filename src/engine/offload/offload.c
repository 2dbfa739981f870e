#include "engine/offload/offload.h"

#include <stdlib.h>

#include "engine/offload/mirror.h"
#include "engine/offload/work.h"
#include "plan/plan_walk.h"
#include "source/joined.h"

/* The cluster reads the same sources and is slow to start, so it must take over at least this part of the work. */
static const double LEAST_SAVING = 0.5;

typedef struct Offload {
    Query query; /* as it was bound, until the choice is made */
    int64_t threshold;
    bool is_decided;
    Source *cluster;  /* NULL if the statement stays direct */
    const char *note; /* for EXPLAIN */
} Offload;

static bool reads_mirrored_source(const Binding *binding) {
    LIST_EACH (const RelationUse, use, binding->binder.uses) {
        if (use->relation.table != NULL && use->relation.table->source->mirror != NULL) return true;
    }
    return false;
}

static bool copy_query(Builder *builder, const Query *query, Query *out) {
    Substitution renamed = {0};
    TRY(out->plan = plan_copy(builder, query->plan, &renamed));
    LIST_EACH (const Output, output, query->outputs) {
        Output *copy = arena_copy(builder->arena, output, sizeof *output, builder->error);
        TRY(builder_push(builder, &out->outputs, copy));
        copy->column = substitution_get(&renamed, output->column)->column;
    }
    return true;
}

bool offload_prepare(Binding *binding, Error *error) {
    if (binding->connection->settings.without_pushdown || !reads_mirrored_source(binding)) return true;
    Offload *offload = arena_alloc(&binding->arena, sizeof *offload, error);
    TRY(binding->offload = offload);
    offload->threshold = strtoll(settings_get(binding->connection, "weir.offload_threshold"), NULL, 10);
    offload->note = binding->write != NULL || binding->binder.locked.count > 0
                        ? "no: the statement writes or locks rows"
                    : offload->threshold < 0 ? "no: weir.offload_threshold is -1"
                                             : NULL;
    offload->is_decided = offload->note != NULL;
    return offload->is_decided || copy_query(&binding->builder, &binding->query, &offload->query);
}

/* A cancel, a limit that the cluster's owner has set, or a fault of the query itself is for the user to see. The direct
 * plan may escape anything else: a lost cluster, a missing table, or a value that Trino cannot hold. */
static bool is_escapable(const Error *error) {
    return !error_is(error, "57") && !error_is(error, "53") && !error_is(error, SQLSTATE_LIMIT_EXCEEDED) &&
           !error_is(error, SQLSTATE_DIVISION_BY_ZERO) && !error_is(error, SQLSTATE_CARDINALITY_VIOLATION);
}

/* The next run binds again, and so tries the cluster again. */
static bool give_up(Portal *portal, const Source *cluster, Error *error) {
    TRY(is_escapable(error));
    connection_notice(portal->connection, SEVERITY_NOTICE, error->sqlstate,
                      "could not offload to source \"%s\", so the statement runs locally: %s", cluster->name,
                      error->message);
    portal->binding->is_single_use = true;
    portal->offloaded = NULL;
    portal->offload_note = arena_printf(&portal->arena, error, "no: source \"%s\" failed", cluster->name);
    return portal->offload_note != NULL;
}

#define NOTE(binding, error, ...) \
    (((binding)->offload->note = arena_printf(&(binding)->arena, error, __VA_ARGS__)) != NULL)

static bool weigh(Binding *binding, const Relocation *relocation, double direct_work, Error *error) {
    Offload *offload = binding->offload;
    const char *cluster = relocation->cluster->name, *reason = relocation->reason;
    double work = 0;
    TRY(binding_optimize_query(binding, &offload->query, &binding->rules_fired) &&
        work_estimate(&binding->builder, offload->query.plan, &work));
    if (offload->threshold > 0 && work > direct_work * (1 - LEAST_SAVING)) {
        return NOTE(binding, error, "no: source \"%s\" would leave %.0f of %.0f rows of local work", cluster, work,
                    direct_work);
    }
    offload->cluster = relocation->cluster;
    return NOTE(binding, error, "to source \"%s\", which leaves %.0f of %.0f rows of local work%s%s", cluster, work,
                direct_work, reason != NULL ? "; " : "", reason != NULL ? reason : "");
}

static bool decide(Portal *portal, Error *error) {
    Binding *binding = portal->binding;
    int64_t threshold = binding->offload->threshold;
    double work = 0;
    binding->builder.error = error;
    TRY(work_estimate(&binding->builder, binding->query.plan, &work));
    if (threshold > 0 && work <= (double)threshold)
        return NOTE(binding, error, "no: %.0f rows of local work are within weir.offload_threshold", work);
    CatalogLookup lookup = connection_lookup(portal->connection, &binding->arena);
    Relocation relocation = {&binding->builder, &lookup};
    if (!mirror_relocate(&relocation, &binding->offload->query)) {
        return relocation.cluster != NULL && give_up(portal, relocation.cluster, error) &&
               NOTE(binding, error, "%s", portal->offload_note);
    }
    if (relocation.moved > 0) return weigh(binding, &relocation, work, error);
    return NOTE(binding, error, "no: %s", relocation.reason != NULL ? relocation.reason : "it reads no mirrored table");
}

/* The cluster has connections of its own, which see neither this transaction's writes nor its snapshot. */
static const char *transaction_obstacle(const SourceSession *session) {
    if (transaction_writer(session) != NULL) return "no: the transaction has written";
    bool has_snapshot = session->transaction.is_open && session->transaction.mode.isolation != SOURCE_READ_COMMITTED;
    return has_snapshot ? "no: the transaction reads from one snapshot" : NULL;
}

bool offload_choose(Portal *portal, Error *error) {
    Offload *offload = portal->binding->offload;
    if (offload == NULL || portal->offload_note != NULL) return true;
    if ((portal->offload_note = transaction_obstacle(&portal->connection->session)) != NULL) return true;
    if (!offload->is_decided) {
        offload->is_decided = true;
        if (!decide(portal, error)) {
            portal->binding->is_single_use = true;
            offload->cluster = NULL;
            return false;
        }
    }
    portal->offload_note = offload->note;
    portal->offloaded = offload->cluster;
    return true;
}

const Query *offload_query(const Portal *portal) {
    return portal->offloaded != NULL ? &portal->binding->offload->query : &portal->binding->query;
}

bool offload_next(Portal *portal, Batch *out, Error *error) {
    if (portal->offloaded == NULL || portal->has_offloaded_rows) return exec_next(portal->execution, out, error);
    SourceSession *session = &portal->connection->session;
    session->last_failed = NULL;
    portal->has_offloaded_rows = exec_next(portal->execution, out, error);
    if (portal->has_offloaded_rows) return true;
    TRY(session->last_failed == portal->offloaded && give_up(portal, portal->offloaded, error));
    exec_close(portal->execution);
    portal->execution = portal_execute(portal, portal->measures_time, error);
    return portal->execution != NULL && exec_next(portal->execution, out, error);
}
