/* engine/partitions/member_change.c: restates some rows' change as one to the table that is their partition. */
#include "engine/partitions/destination.h"
#include "types/container/array.h"

typedef struct Restating {
    PartitionTarget *target;
    const Parcel *parcel;
    Builder builder;
    Change change;
    List columns; /* of Column: those of `rows` */
    Batch rows;
} Restating;

/* Adds a column to the member's batch: `expr`, over the one column `input` whose values are `values`. */
static bool add_value(Restating *restating, const Column *input, const Vector *values, const Expr *expr,
                      size_t position, List *out) {
    Builder *builder = &restating->builder;
    const TableColumn *stored = &restating->change.table->columns[position];
    List inputs = {0};
    TRY(builder_push(builder, &inputs, input) && (expr = member_convert(builder, expr, stored->type)));
    Evaluator *evaluator =
        evaluator_create(&restating->target->owner->portal->context, expr, inputs, builder->arena, builder->error);
    Batch batch = {(Vector *)values, 1, restating->rows.rows, restating->rows.row_count};
    TRY(evaluator &&
        evaluator_run(evaluator, &batch, &restating->rows.columns[restating->rows.column_count++], builder->error));
    const Column *column = column_make(builder, stored->name, stored->type);
    ColumnValue value = {position, expr_column(builder, column)};
    return value.value != NULL && builder_push(builder, &restating->columns, column) &&
           builder_push(builder, out, arena_copy(builder->arena, &value, sizeof value, builder->error));
}

/* A member that has a key among its own columns gets its value too. */
static bool add_values(Restating *restating) {
    Builder *builder = &restating->builder;
    const Parcel *parcel = restating->parcel;
    const Table *table = restating->target->table;
    const Member *member = &parcel->destination->member;
    for (size_t i = 0; i < table->column_count; i++) {
        ptrdiff_t position = member->positions[i];
        if (position < 0 || (parcel->kind == CHANGE_UPDATE && !parcel->is_changed[i])) continue;
        const Column *input = column_make(builder, "value", table->columns[i].type);
        TRY(add_value(restating, input, &parcel->rows.columns[i], expr_column(builder, input), (size_t)position,
                      &restating->change.values));
    }
    return true;
}

static bool add_identity(Restating *restating) {
    Builder *builder = &restating->builder;
    Destination *destination = restating->parcel->destination;
    const Table *member = destination->member.table;
    const Vector *values = &restating->parcel->identity[IDENTITY_VALUES];
    if (destination->identified == NULL)
        TRY(destination->identified = source_identified_table(member, &restating->target->arena, builder->error));
    restating->change.table = destination->identified;
    size_t count = destination->identified->column_count - member->column_count;
    if (array_open(values->texts[restating->rows.rows[0]]).count != count)
        return destination_refuse_stale(restating->target, builder->error);
    const Column *input = column_make(builder, "identity", type_of(values->type));
    for (size_t i = 0; i < count; i++) {
        const Expr *text =
            expr_named_as(builder, "$subscript", type_of(TYPE_TEXT),
                          EXPRS(expr_column(builder, input), expr_int(builder, TYPE_INT4, (int64_t)i + 1)));
        TRY(add_value(restating, input, values, text, member->column_count + i, &restating->change.identity));
    }
    return true;
}

static bool send_change(Restating *restating, Error *error) {
    PartitionTarget *target = restating->target;
    Builder *builder = &restating->builder;
    Portal *portal = target->owner->portal;
    const Table *member = restating->change.table;
    ChangeKind kind = restating->change.kind;
    size_t most_columns = target->table->column_count + 2 * member->column_count + IDENTITY_COUNT;
    TRY(restating->rows.columns = arena_array(builder->arena, most_columns, sizeof(Vector), error));
    TRY((kind == CHANGE_INSERT || add_identity(restating)) && (kind == CHANGE_DELETE || add_values(restating)));
    if (kind == CHANGE_UPDATE && restating->change.values.count == 0) return true;
    ChangeSql sql = {0};
    Writer writer = target_writer(portal->connection, builder, member->source);
    if (kind != CHANGE_INSERT && writer.dialect != NULL && !dialect_change_row(&writer, &restating->change, &sql))
        return target_refused(&writer, portal->tag, member->source, error);
    return (target->members.table == member || target_switch(&target->members, member, error)) &&
           target_apply(&target->members, &(Step){&restating->change, &sql, restating->columns}, &restating->rows,
                        error);
}

bool member_change(PartitionTarget *target, const Parcel *parcel, Error *error) {
    Arena scratch = {0};
    Restating restating = {target,
                           parcel,
                           {&scratch, target->owner->portal->connection->engine->functions, error},
                           {parcel->kind, parcel->destination->member.table},
                           .rows = {.rows = parcel->rows.rows, .row_count = parcel->rows.row_count}};
    bool done = send_change(&restating, error);
    arena_free(&scratch);
    return done;
}
