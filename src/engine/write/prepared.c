#include "engine/write/prepared.h"

#include "engine/planning.h"
#include "engine/write/target.h"

static void release_binding(void *binding) { binding_release(binding); }

Binding *write_binding(Portal *portal, Error *error) {
    const Binder *bound = &portal->binding->binder;
    Binding *binding =
        binding_create(portal->connection, (ParameterTypes){bound->parameter_types, bound->parameter_count}, error);
    TRY(binding && arena_defer(&portal->arena, release_binding, binding, error));
    return binding;
}

WriteMode write_first_mode(const Connection *connection, const Table *table) {
    return table->source->dialect != NULL && !connection->settings.without_pushdown ? WRITE_NATIVE : WRITE_BY_ROW;
}

static bool optimize(PreparedWrite *write, Query *query) {
    Binding *binding = write->binding;
    Connection *connection = binding->connection;
    Optimizer optimizer = {&binding->builder, &connection->environment, !connection->settings.without_pushdown,
                           binding->rules_fired};
    TRY(query->plan == NULL || planning_optimize(binding, write, &optimizer, query));
    binding->rules_fired = optimizer.fired;
    return true;
}

static bool is_one_row(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT) plan = plan_input(plan, 0);
    return plan->kind == PLAN_VALUES && plan->rows.count == 1;
}

static bool write_whole(PreparedWrite *write, Writer *writer) {
    const WritePlan *plan = write->plan;
    const Change *change = plan->changes.count == 1 ? plan->changes.items[0] : NULL;
    if (change == NULL || plan->selector != NULL) return writer_refuse(writer, "its rows are changed in several ways");
    if (plan->overwrite != NULL) return writer_refuse(writer, "it reads its rows before it replaces any");
    if (plan->returning.carried.count > 0) return writer_refuse(writer, "RETURNING reads more than its target");
    if (plan->keys.count > 0 && change->conflict == NULL)
        return writer_refuse(writer, "its conflicts are found locally");
    if (plan->keys.count > 0 && !is_one_row(plan->rows.plan)) TRY(writer_require(writer, FEATURE_STATEMENT_SNAPSHOT));
    return dialect_change_all(writer, change, plan->rows.plan, plan->anchor, &write->statements[0]);
}

static bool write_by_row(PreparedWrite *write, Writer *writer) {
    LIST_EACH (const Change, change, write->plan->changes) {
        bool is_plain = change->kind == CHANGE_INSERT && change->conflict == NULL && !change->overrides_identity &&
                        write->plan->returning.query.plan == NULL;
        if (!is_plain) TRY(dialect_change_row(writer, change, &write->statements[change_at]));
    }
    return true;
}

/* Leaves a refusal in the writer if the plan's mode will not do. */
static bool prepare_plan(PreparedWrite *write, Writer *writer) {
    Builder *builder = writer->builder;
    WritePlan *plan = write->plan;
    TRY(optimize(write, &plan->rows));
    TRY(write->statements =
            arena_array(builder->arena, plan->changes.count, sizeof *write->statements, builder->error));
    if (writer->dialect == NULL) return true;
    if (write->refusal == NULL && write_first_mode(write->binding->connection, plan->table) == WRITE_NATIVE) {
        write->is_whole = write_whole(write, writer);
        write->refusal = writer->refusal;
        if (write->is_whole || !writer_forget(writer)) return write->is_whole;
    }
    return write_by_row(write, writer);
}

static bool prepare(PreparedWrite *write, Error *error) {
    const Source *source = write->plan->table->source;
    Writer writer = target_writer(write->binding->connection, &write->binding->builder, source);
    bool is_ready = prepare_plan(write, &writer);
    if (!is_ready && write->plan->mode == WRITE_NATIVE && writer_forget(&writer)) {
        WritePlan *by_row = write->rebind(write, WRITE_BY_ROW);
        TRY(by_row);
        write->plan = by_row;
        is_ready = prepare_plan(write, &writer);
    }
    return is_ready ? optimize(write, &write->plan->returning.query)
                    : target_refused(&writer, write->command, source, error);
}

bool write_prepare(PreparedWrite *write, Error *error) {
    if (write->is_prepared) return true;
    Binding *binding = write->binding;
    int64_t started = clock_monotonic();
    binding->builder.error = error;
    write->is_prepared = prepare(write, error);
    binding->is_single_use |= !write->is_prepared;
    binding->planning_micros = clock_monotonic() - started;
    return write->is_prepared;
}
