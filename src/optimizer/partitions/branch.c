#include "optimizer/partitions/branch.h"

#include "optimizer/estimate.h"
#include "source/joined.h"
#include "source/write.h"
#include "types/container/array.h"

static bool identifies_rows(const Table *table) {
    return table->column_count > partitioning_width(table->partitioning);
}

static Plan *scan_folders(const PartitionReading *reading, Builder *builder, Plan *leaf) {
    Table *table = arena_copy(builder->arena, leaf->scan.table, sizeof *table, builder->error);
    TRY(table);
    Partitioning *partitioning = arena_copy(builder->arena, table->partitioning, sizeof *partitioning, builder->error);
    TRY(partitioning);
    partitioning->folders = &reading->folders;
    table->partitioning = partitioning;
    table->rows = 0;
    LIST_EACH (const Partition, partition, reading->folders.partitions) table->rows += partition->rows;
    leaf->scan.table = table;
    return leaf;
}

/* ---- Members ---- */

/* A write changes rows in one source, which it has begun on by now, so those of any other need no locks. */
static Plan *scan_for_change(const PartitionReading *reading, Builder *builder, const Table *member, RowLock lock) {
    const SourceLease *writer = transaction_writer(reading->session);
    if (writer == NULL || writer->source != member->source) return plan_scan(builder, member, NULL);
    const Table *identified = source_identified_table(member, builder->arena, builder->error);
    /* The lack of an identity matters only if a row of this member is to change. */
    if (identified == NULL)
        return error_is(builder->error, SQLSTATE_NOT_SUPPORTED) ? plan_scan(builder, member, NULL) : NULL;
    Plan *scan = plan_scan(builder, identified, NULL);
    TRY(scan);
    scan->scan.lock = lock;
    return scan;
}

/* In a transaction, FOR UPDATE makes a source the one that is written to. */
static Plan *scan_for_query(const PartitionReading *reading, Builder *builder, const Table *member, RowLock lock) {
    Plan *scan = plan_scan(builder, member, NULL);
    TRY(scan);
    scan->scan.lock = lock;
    if (lock.strength == LOCK_NONE || !reading->session->transaction.is_open) return scan;
    const SourceLease *writer = transaction_writer(reading->session);
    if (writer != NULL && writer->source == member->source) return scan;
    SourceWrite *write = source_write_begin(reading->session, member->source, NULL, builder->error);
    return write != NULL && source_write_finish(write, builder->error) ? scan : NULL;
}

static const Expr *identity_values(Builder *builder, const Plan *scan, size_t first) {
    Type type = type_of(ARRAY_OF(TYPE_TEXT));
    List texts = {0};
    for (size_t i = first; i < scan->columns.count; i++)
        TRY(builder_push(builder, &texts, expr_cast(builder, expr_column(builder, scan->columns.items[i]), TYPE_TEXT)));
    if (texts.count > 0) return expr_named_as(builder, "$array", type, (const Expr *const *)texts.items, texts.count);
    Value none;
    return array_make(TYPE_TEXT, NULL, NULL, 0, builder->arena, &none, builder->error)
               ? expr_constant(builder, type, none)
               : NULL;
}

static const Expr *member_value(Builder *builder, const Partitioning *partitioning, const Partition *partition,
                                const Member *member, const Plan *scan, const Column *column) {
    size_t position = column->position, width = partitioning_width(partitioning);
    if (position < partitioning->first_key)
        return member_convert(builder, expr_column(builder, scan->columns.items[member->positions[position]]),
                              column->type);
    if (position < width)
        return expr_constant(builder, column->type, partition->keys[position - partitioning->first_key]);
    switch (position - width) {
    case IDENTITY_PARTITION: return expr_constant(builder, column->type, value_text(text_of(partition->name)));
    case IDENTITY_LINE: return expr_int(builder, TYPE_INT8, 0);
    default: return identity_values(builder, scan, member->table->column_count);
    }
}

static Plan *scan_member(const PartitionReading *reading, Builder *builder, const Plan *leaf,
                         const Partition *partition) {
    const Table *table = leaf->scan.table;
    Member member;
    TRY(partition_find_member(table, partition, reading->session, builder->arena, &member, builder->error));
    Plan *scan =
        (identifies_rows(table) ? scan_for_change : scan_for_query)(reading, builder, member.table, leaf->scan.lock);
    TRY(scan);
    scan->scan.sample = leaf->scan.sample;
    List assignments = {0};
    LIST_EACH (Column, column, leaf->columns) {
        const Expr *value = member_value(builder, table->partitioning, partition, &member, scan, column);
        column->table = NULL; /* it is this copy's own, and no longer a scan's */
        TRY(builder_push(builder, &assignments, assignment_make(builder, column, value)));
    }
    return plan_project(builder, scan, assignments);
}

/* ---- The fragment ---- */

static bool refresh_chain(Builder *builder, Plan *plan, const Plan *last) {
    return plan == last || (refresh_chain(builder, plan_input(plan, 0), last) && plan_refresh(builder, plan) != NULL);
}

/* `rows` is what has taken the leaf's place. */
static bool optimize(const PartitionReading *reading, Builder *builder, const Substitution *renamed, const Plan *rows,
                     Query *out) {
    const PartitionScan *partitions = reading->scan->scan.partitions;
    Substitution values = {0};
    List constants = {0}, outputs = {0};
    TRY(assignments_substitution(builder, rows->assignments, &values));
    LIST_EACH (const Column, column, reading->scan->columns) {
        const Expr *produced = expr_substitute(builder, substitution_get(&partitions->outputs, column), renamed);
        TRY(produced);
        const Expr *value = substitution_get(&values, produced->column);
        bool is_constant = value != NULL && value->kind == EXPR_CONSTANT;
        Output made = {column->name, produced->column, column->type};
        if (is_constant) TRY(made.column = assignments_add(builder, &constants, column->name, value));
        const Output *output = arena_copy(builder->arena, &made, sizeof made, builder->error);
        TRY(builder_push(builder, &outputs, output) && (is_constant || builder_push(builder, &out->outputs, output)));
    }
    TRY(optimizer_run(&(Optimizer){builder, reading->environment, partitions->pushdown}, out));
    out->outputs = outputs;
    /* The keys are added here, or a source would send them with every row. */
    return constants.count == 0 ||
           ((out->plan = plan_extend(builder, out->plan, constants)) && estimate_node(builder, out->plan));
}

bool branch_plan(const PartitionReading *reading, const Partition *member, Builder *builder, Query *out) {
    const PartitionScan *partitions = reading->scan->scan.partitions;
    Substitution renamed = {0};
    *out = (Query){plan_copy(builder, partitions->fragment, &renamed)};
    TRY(out->plan);
    Plan **slot = &out->plan;
    while ((*slot)->inputs.count > 0) slot = plan_slot(*slot, 0);
    Plan *leaf = *slot;
    LIST_EACH (const Column, key, partitions->keys) {
        TRY(builder_push(builder, &leaf->columns, column_clone(builder, key)));
        TRY(substitution_add(builder, &renamed, key, expr_column(builder, list_last(leaf->columns))));
    }
    List filters = {0};
    LIST_EACH (const Expr, filter, reading->filters)
        TRY(builder_push(builder, &filters, expr_substitute(builder, filter, &renamed)));
    Plan *rows = member != NULL ? scan_member(reading, builder, leaf, member) : scan_folders(reading, builder, leaf);
    TRY(rows && (*slot = plan_filter_all(builder, rows, filters)) && refresh_chain(builder, out->plan, *slot));
    return optimize(reading, builder, &renamed, rows, out);
}
