/* dialect/select/statement.c: puts a Select's clauses together, as a statement or as a subquery. */
#include "dialect/select/parts.h"

List select_columns(const Select *select) { return select->columns; }

Select *select_copy(Writer *writer, const Select *select) {
    TRY(select);
    Select *copy = arena_copy(writer->builder->arena, select, sizeof *select, writer->builder->error);
    TRY(copy);
    List *lists[] = {&copy->columns, &copy->from,  &copy->where,      &copy->group_by,
                     &copy->having,  &copy->order, &copy->definitions};
    for (size_t i = 0; i < COUNT_OF(lists); i++) lists[i]->capacity = lists[i]->count;
    return copy;
}

Select *select_at_stage(Writer *writer, const Select *select, Stage latest) {
    return select == NULL || select->stage <= latest ? select_copy(writer, select) : select_enclose(writer, select);
}

const Select *select_unordered(Writer *writer, const Select *select) {
    if (select == NULL || select->order.count == 0) return select;
    Select *copy = select_at_stage(writer, select, STAGE_WINDOWED);
    if (copy != NULL) copy->order = (List){0};
    return copy;
}

static bool is_fetched(const Term *term) { return term->stored != NULL && term->stored->type.id == term->type.id; }

static const Sql *write_shown(Writer *writer, const Column *column, const Term *term) {
    if (is_fetched(term)) return term_form(writer, term, "fetch");
    if (term->is_loose) TRY(writer_refuse(writer, "the source's number may differ in its scale or its sign of zero"));
    if (term->type.id == TYPE_BPCHAR && column->type.modifier != term->type.modifier) {
        Term as_read = *term; /* it is padded again by the column's length, if that has one */
        as_read.type.modifier = column->type.modifier;
        TRY(term = term_copy(writer, as_read));
    }
    return term_form(writer, term, "select");
}

bool select_add_column(Writer *writer, List *columns, const Column *column, const Term *term) {
    TRY(column && term);
    Builder *builder = writer->builder;
    Binding binding = {column, term, write_shown(writer, column, term)};
    TRY(binding.shown);
    return builder_push(builder, columns, WRITER_COPY(writer, binding));
}

bool select_absorb(Writer *writer, Select *select, const Select *other) {
    Builder *builder = writer->builder;
    LIST_EACH (const NamedQuery, definition, other->definitions) {
        TRY(list_push_unique(builder->arena, &select->definitions, definition, builder->error));
    }
    select->table_count += other->table_count;
    select->rows_read += other->rows_read;
    return true;
}

const Select *select_keep(Writer *writer, const Select *input, Bitset needed, double rows) {
    Select *select = select_copy(writer, input);
    TRY(select);
    select->rows = rows;
    select->columns = (List){0};
    LIST_EACH (const Binding, binding, input->columns) {
        if (bitset_has(needed, binding->column->id)) TRY(builder_push(writer->builder, &select->columns, binding));
    }
    return select;
}

/* Without an aggregate in its list, a query that has no GROUP BY would give a row for each that it reads. */
static bool needs_aggregate(const Select *select) {
    LIST_EACH (const Binding, binding, select->columns) {
        if (binding->term->has_aggregate) return false;
    }
    return select->is_one_group;
}

void compose_from(Composer *composer, List items) {
    LIST_EACH (const FromItem, item, items) {
        if (item_at > 0) compose_text(composer, item->join);
        compose_sql(composer, item->table);
        if (item_at > 0) compose_text(composer, item->on != NULL ? " ON " : " ON 1 = 1");
        if (item->on != NULL) compose_sql(composer, item->on);
    }
}

static void compose_query(Composer *composer, const Select *select, List items, bool is_subquery) {
    compose_text(composer, "SELECT ");
    LIST_EACH (const Sql, item, items) {
        if (item_at > 0) compose_text(composer, ", ");
        compose_sql(composer, item);
        if (!is_subquery) continue;
        compose_text(composer, " AS c");
        compose_number(composer, item_at + 1);
    }
    if (needs_aggregate(select)) {
        compose_text(composer, items.count > 0 ? ", count(*) AS n" : "count(*) AS n");
    } else if (items.count == 0) {
        compose_text(composer, is_subquery ? "1 AS n" : "1");
    }
    if (select->from.count > 0) compose_text(composer, " FROM ");
    compose_from(composer, select->from);
    compose_junction(composer, " WHERE ", select->where, " AND ");
    compose_list(composer, " GROUP BY ", select->group_by);
    compose_junction(composer, " HAVING ", select->having, " AND ");
    for (size_t i = 0; i < select->order.count && (!is_subquery || select->limit != NULL); i++) {
        compose_text(composer, i == 0 ? " ORDER BY " : ", ");
        compose_sql(composer, ((const OrderItem *)select->order.items[i])->sql);
    }
    if (select->limit == NULL) return;
    compose_text(composer, " ");
    compose_sql(composer, select->limit);
}

static bool check_width(Writer *writer, const Select *select, size_t item_count) {
    return writer_within(writer, LIMIT_COLUMNS, item_count + select->group_by.count + select->order.count) &&
           writer_within(writer, LIMIT_TABLES, select->table_count);
}

const Sql *select_as_subquery(Writer *writer, const Select *select, List items) {
    TRY(check_width(writer, select, items.count));
    Composer composer = {writer};
    compose_query(&composer, select, items, true);
    return compose_finish(&composer, false);
}

static bool compose_statement(Composer *composer, const Select *select) {
    List items = {0};
    LIST_EACH (const Binding, binding, select->columns)
        TRY(builder_push(composer->writer->builder, &items, binding->shown));
    bool is_recursive = false;
    LIST_EACH (const NamedQuery, definition, select->definitions) is_recursive |= definition->is_recursive;
    LIST_EACH (const NamedQuery, definition, select->definitions) {
        compose_text(composer, definition_at > 0 ? ", " : is_recursive ? "WITH RECURSIVE " : "WITH ");
        compose_sql(composer, definition->name);
        compose_text(composer, " AS ");
        compose_subquery(composer, definition->body);
        if (definition_at + 1 == select->definitions.count) compose_text(composer, " ");
    }
    compose_query(composer, select, items, false);
    if (select->lock != NULL) compose_sql(composer, select->lock);
    return true;
}

bool select_check(Writer *writer, const Select *select) {
    TRY(select && check_width(writer, select, select->columns.count));
    Composer composer = {writer};
    bool fits = compose_statement(&composer, select) && compose_fits(&composer);
    buffer_free(&composer.buffer);
    return fits;
}

/* A reader must know which values are as a table stores them, under whatever name the query gave their column. */
static const Column *column_for_reader(Writer *writer, const Binding *binding) {
    if (!is_fetched(binding->term) || binding->column == binding->term->stored) return binding->column;
    Column column = *binding->term->stored;
    column.id = binding->column->id;
    return WRITER_COPY(writer, column);
}

bool select_finish(Writer *writer, const Select *select, RemoteQuery *out) {
    LIST_EACH (const Binding, binding, select->columns)
        TRY(builder_push(writer->builder, &out->columns, column_for_reader(writer, binding)));
    out->rows = select->rows;
    out->has_filler = select->columns.count == 0 || needs_aggregate(select);
    out->joins = select->table_count > 1;
    Composer composer = {writer};
    composer.has_failed = !compose_statement(&composer, select);
    return (out->sql = sql_finish(writer, compose_finish_unlimited(&composer, false), &out->parameters)) != NULL;
}
