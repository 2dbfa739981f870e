/* dialect/write/change_all.c: one statement for a whole write.
 *
 * The feeding plan must be a VALUES list, or a query that the cut sent to the target's source with at most a projection
 * left over. An UPDATE or a DELETE takes the FROM and the WHERE of that query's Select. */
#include "dialect/key_list.h"
#include "dialect/select/parts.h"
#include "dialect/write/parts.h"
#include "plan/plan_walk.h"

/* More rows than this go faster in batches. */
enum { MOST_VALUES_ROWS = 500 };

typedef struct Feeding {
    const Plan *base;
    List values; /* of ColumnValue: the change's, over the columns of `base` */
    const Expr *anchor;
} Feeding;

static const Expr *look_through(Builder *builder, const Plan *plan, const Expr *expr) {
    for (; plan->kind == PLAN_PROJECT; plan = plan_input(plan, 0)) {
        Substitution substitution = {0};
        TRY(assignments_substitution(builder, plan->assignments, &substitution));
        expr = expr_substitute(builder, expr, &substitution);
    }
    return expr;
}

static bool find_base(Writer *writer, const Change *change, const Plan *rows, Feeding *out) {
    Builder *builder = writer->builder;
    for (out->base = rows; out->base->kind == PLAN_PROJECT; out->base = plan_input(out->base, 0)) {
        if (plan_is_volatile_itself(out->base)) return writer_refuse(writer, "it computes a volatile value");
    }
    LIST_EACH (const ColumnValue, given, change->values) {
        ColumnValue value = *given;
        if (value.value != NULL) TRY(value.value = look_through(builder, rows, value.value));
        TRY(builder_push(builder, &out->values, WRITER_COPY(writer, value)));
    }
    return true;
}

static const Sql *write_values_insert(Writer *writer, const Change *change, const Feeding *feeding) {
    Builder *builder = writer->builder;
    const Plan *plan = feeding->base;
    size_t count = plan->rows.count;
    if (count == 1 && change->values.count == 0) return write_insert(writer, change, NULL);
    if (count == 0 || count > MOST_VALUES_ROWS || change->values.count == 0)
        TRY(writer_refuse(writer, "its rows are sent in batches"));
    List rows = {0};
    LIST_EACH (const List, given, plan->rows) {
        Substitution cells = {0};
        List *row = builder_alloc(builder, sizeof *row);
        TRY(builder_push(builder, &rows, row));
        LIST_EACH (const Column, column, plan->columns)
            TRY(substitution_add(builder, &cells, column, given->items[column_at]));
        LIST_EACH (const ColumnValue, value, feeding->values) {
            ColumnValue cell = {value->position, expr_substitute(builder, value->value, &cells)};
            TRY(cell.value && (expr_is_fixed(cell.value) || writer_refuse(writer, "it computes a volatile value")));
            TRY(builder_push(builder, row, write_marker(writer, change->table, &cell)));
        }
    }
    const Sql *values = write_values(writer, rows);
    return values != NULL ? write_insert(writer, change, values) : NULL;
}

static const Sql *write_query_insert(Writer *writer, const Change *change, const Feeding *feeding, const Select *rows) {
    /* The order decides which default each row gets, and which of two conflicting rows stays. */
    if (rows->order.count > 0 && rows->limit == NULL) TRY(writer_refuse(writer, "its rows are inserted in order"));
    if (change->values.count == 0) TRY(writer_refuse(writer, "it gives no column a value"));
    Select *select = select_at_stage(writer, rows, STAGE_WINDOWED);
    List items = {0};
    TRY(select);
    LIST_EACH (const ColumnValue, value, feeding->values)
        TRY(builder_push(writer->builder, &items, write_stored(writer, select->columns, change->table, value)));
    if (select->is_one_group && select->columns.count == 0)
        TRY(writer_refuse(writer, "it reads none of its aggregates"));
    /* Without a WHERE, a parser may take ON CONFLICT for the start of a join's condition. */
    if (change->conflict != NULL && select->where.count == 0)
        TRY(builder_push(writer->builder, &select->where, write_verbatim(writer, "1 = 1")));
    const Sql *query = select_as_subquery(writer, select, items);
    return query != NULL ? write_insert(writer, change, query) : NULL;
}

/* The item of FROM that is the target itself, by the alias through which the anchor is read. */
static const FromItem *find_target(Writer *writer, const Change *change, const Select *select, const Expr *anchor,
                                   const char **alias) {
    Builder *builder = writer->builder;
    const Binding *binding = anchor->kind == EXPR_COLUMN ? scope_find_binding(select->columns, anchor->column) : NULL;
    if (binding != NULL && binding->term->stored != NULL) {
        Text reference = binding->term->bare->text;
        const char *dot = memchr(reference.data, '.', reference.length);
        const Sql *table = write_table(writer, change->table);
        TRY(table && (*alias = arena_string(builder->arena, text_slice(reference, 0, (size_t)(dot - reference.data)),
                                            builder->error)));
        const char *wanted = arena_printf(builder->arena, builder->error, "%.*s %s", TEXT_ARGS(table->text), *alias);
        TRY(wanted);
        LIST_EACH (const FromItem, item, select->from) {
            if (text_is(item->table->text, wanted)) return item;
        }
    }
    writer_set_refusal(writer, "its target is read through a subquery");
    return NULL;
}

static const Sql *write_query_change(Writer *writer, const Change *change, const Feeding *feeding,
                                     const Select *select) {
    Builder *builder = writer->builder;
    RowChoice choice = {0};
    if (select->stage != STAGE_ROWS) TRY(writer_refuse(writer, "its rows are grouped"));
    const FromItem *target = find_target(writer, change, select, feeding->anchor, &choice.alias);
    TRY(target);
    LIST_EACH (const FromItem, item, select->from) {
        if (item_at > 0 && !string_equal(item->join, " JOIN ")) TRY(writer_refuse(writer, "it needs an outer join"));
        if (item != target) TRY(builder_push(builder, &choice.others, item->table));
        if (item->on != NULL) TRY(builder_push(builder, &choice.conditions, item->on));
    }
    TRY(list_extend(builder->arena, &choice.conditions, select->where, builder->error));
    LIST_EACH (const ColumnValue, value, feeding->values) {
        const Sql *sql = value->value != NULL ? write_stored(writer, select->columns, change->table, value) : NULL;
        TRY(add_assignment(writer, change->table, value, sql, &choice.assignments));
    }
    return write_update_or_delete(writer, change, &choice);
}

/* How many scans may read the table: its own, and those of views. */
static size_t count_readers(const Plan *plan, const Table *table) {
    size_t count = plan->kind == PLAN_SCAN && (plan->scan.table->oid == table->oid || plan->scan.table->kind == 'v');
    LIST_EACH (const Plan, input, plan->inputs) count += count_readers(input, table);
    return count;
}

static const Sql *write_all(Writer *writer, const Change *change, const Feeding *feeding) {
    const Plan *base = feeding->base;
    bool inserts = change->kind == CHANGE_INSERT;
    if (inserts && base->kind == PLAN_VALUES) return write_values_insert(writer, change, feeding);
    if (base->kind != PLAN_REMOTE || base->remote.query.source != change->table->source)
        TRY(writer_refuse(writer, "its rows are not all computed in the target's source"));
    const RemoteDraft *draft = base->remote.draft;
    writer->alias_count = draft->alias_count;
    if (draft->select->definitions.count > 0) TRY(writer_refuse(writer, "it needs a WITH"));
    if (inserts) return write_query_insert(writer, change, feeding, draft->select);
    if (feeding->anchor == NULL) TRY(writer_refuse(writer, "its target has no columns"));
    if (count_readers(base->remote.fragment, change->table) > 1)
        TRY(writer_require(writer, FEATURE_STATEMENT_SNAPSHOT));
    return write_query_change(writer, change, feeding, draft->select);
}

bool dialect_change_all(Writer *writer, const Change *change, const Plan *rows, const Column *anchor, ChangeSql *out) {
    Feeding feeding = {0};
    writer->table = change->table;
    TRY(find_base(writer, change, rows, &feeding));
    if (anchor != NULL) TRY(feeding.anchor = look_through(writer->builder, rows, expr_column(writer->builder, anchor)));
    return change_sql_finish(writer, write_all(writer, change, &feeding), out);
}
