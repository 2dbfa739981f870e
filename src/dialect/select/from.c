/* dialect/select/from.c: the Selects that read one thing: a table, a subquery or a CTE. */
#include "dialect/digits.h"
#include "dialect/select/parts.h"

/* A guess for a table without statistics, high enough that no nested loop is risked on it. */
static const double UNKNOWN_TABLE_ROWS = 10000;

static void compose_alias(Composer *composer, size_t alias) {
    compose_text(composer, "t");
    compose_number(composer, alias);
}

/* A table's column, or else a subquery's by its position. */
static const Sql *write_reference(Writer *writer, size_t alias, const TableColumn *column, size_t position) {
    Composer composer = {writer};
    compose_alias(&composer, alias);
    compose_text(&composer, column != NULL ? "." : ".c");
    if (column != NULL) {
        compose_column(&composer, column);
    } else {
        compose_number(&composer, position + 1);
    }
    return compose_finish_unlimited(&composer, true);
}

static Select *select_of_item(Writer *writer, const Sql *table) {
    TRY(table);
    Builder *builder = writer->builder;
    Select *select = builder_alloc(builder, sizeof *select);
    FromItem item = {" JOIN ", table};
    TRY(select && builder_push(builder, &select->from, WRITER_COPY(writer, item)));
    return select;
}

static void compose_sample_clause(Composer *composer, const char *clause, const Expr *argument) {
    if (composer->has_failed || argument == NULL) return;
    Writer *writer = composer->writer;
    compose_text(composer, " ");
    compose_sql(composer,
                clause_write(writer, clause, SQLS(term_value(writer, write_expr(writer, (List){0}, argument)))));
}

/* A source without row locks has no clause for them. */
static bool write_lock(Writer *writer, const Plan *scan, Select *select) {
    static const char *const strengths[] = {[LOCK_KEY_SHARE] = "lock_key_share",
                                            [LOCK_SHARE] = "lock_share",
                                            [LOCK_NO_KEY_UPDATE] = "lock_no_key_update",
                                            [LOCK_UPDATE] = "lock_update"};
    RowLock lock = scan->scan.lock;
    if (lock.strength == LOCK_NONE) return true;
    const Sql *strength = clause_write(writer, strengths[lock.strength], NULL, 0);
    if (strength == NULL) return writer_forget(writer);
    Composer composer = {writer};
    compose_text(&composer, " ");
    compose_sql(&composer, strength);
    if (lock.wait != LOCK_WAIT) {
        compose_text(&composer, " ");
        compose_sql(&composer, clause_write(writer, lock.wait == LOCK_SKIP ? "lock_skip" : "lock_nowait", NULL, 0));
    }
    if ((select->lock = compose_finish(&composer, false)) != NULL) return true;
    return writer_forget(writer) &&
           error_set(writer->builder->error, SQLSTATE_NOT_SUPPORTED, "dialect %s does not support %s",
                     writer->dialect->name, lock.wait == LOCK_SKIP ? "SKIP LOCKED" : "NOWAIT");
}

const Select *select_scan(Writer *writer, const Plan *scan, const Sample *sample) {
    const Table *table = writer->table = scan->scan.table;
    if (sample != NULL && strchr("rmp", table->kind) == NULL)
        TRY(writer_refuse(writer, "the source can sample only a table"));
    size_t alias = ++writer->alias_count;
    Composer composer = {writer};
    compose_table(&composer, table);
    compose_text(&composer, " ");
    compose_alias(&composer, alias);
    if (sample != NULL) {
        compose_sample_clause(&composer, sample->by_block ? "sample_system" : "sample_bernoulli", sample->percent);
        compose_sample_clause(&composer, "sample_repeatable", sample->seed);
    }
    Select *select = select_of_item(writer, compose_finish_unlimited(&composer, true));
    TRY(select && write_lock(writer, scan, select));
    select->table_count = 1;
    select->rows = select->rows_read = table->rows < 0 ? UNKNOWN_TABLE_ROWS : table->rows;
    LIST_EACH (const Column, column, scan->columns) {
        const Sql *reference = write_reference(writer, alias, &table->columns[column->position], 0);
        TRY(select_add_column(writer, &select->columns, column, term_stored(writer, reference, column)));
    }
    return select;
}

/* A stored column leaves a subquery as it is, so that it is read, and its index is found, outside. */
static const Sql *write_exported(Writer *writer, const Term *term) {
    return term->stored != NULL ? term->bare : term_form(writer, term, "export");
}

static const Term *import_term(Writer *writer, const Term *inner, size_t alias, size_t position) {
    const Sql *reference = write_reference(writer, alias, NULL, position);
    TRY(reference);
    if (inner->stored != NULL && inner->type.id == inner->stored->type.id) {
        return term_stored(writer, reference, inner->stored);
    }
    return term_copy(writer, (Term){.type = inner->type,
                                    .value = reference,
                                    .is_column = true,
                                    .varies = true,
                                    .is_loose = inner->is_loose,
                                    .hands_on_null = term_may_fold_to_null(inner),
                                    .digits = term_digits(inner)});
}

static const Term *exported_term(Writer *writer, const Term *term) {
    if (term->stored == NULL || term->type.id == term->stored->type.id) return term;
    return term_computed(writer, term_value(writer, term), term->type);
}

static bool export_term(Writer *writer, const Term *term, List *items) {
    TRY(term = exported_term(writer, term));
    return builder_push(writer->builder, items, write_exported(writer, term));
}

/* The order's keys follow the columns, except those that are among them. */
static size_t key_position(const Select *select, const OrderItem *key, size_t *next_hidden) {
    LIST_EACH (const Binding, binding, select->columns) {
        if (binding->term == key->term) return binding_at;
    }
    return (*next_hidden)++;
}

static NamedQuery *export_query(Writer *writer, const Select *select) {
    if (select->lock != NULL) TRY(writer_refuse(writer, "its input locks rows"));
    if (select->reads_working_table) TRY(writer_refuse(writer, "a recursive step would need a subquery"));
    List items = {0};
    LIST_EACH (const Binding, binding, select->columns) TRY(export_term(writer, binding->term, &items));
    size_t next_hidden = items.count;
    LIST_EACH (const OrderItem, key, select->order) {
        if (key_position(select, key, &next_hidden) == items.count) TRY(export_term(writer, key->term, &items));
    }
    NamedQuery query = {.body = select_as_subquery(writer, select, items), .select = select};
    TRY(query.body);
    return WRITER_COPY(writer, query);
}

Select *select_from(Writer *writer, const NamedQuery *query) {
    TRY(query);
    const Select *inner = query->select;
    size_t alias = ++writer->alias_count, next_hidden = inner->columns.count;
    Composer composer = {writer};
    query->name != NULL ? compose_sql(&composer, query->name) : compose_subquery(&composer, query->body);
    compose_text(&composer, " ");
    compose_alias(&composer, alias);
    Select *select = select_of_item(writer, compose_finish(&composer, true));
    TRY(select && select_absorb(writer, select, inner));
    select->rows = inner->rows;
    select->has_subquery = true;
    select->reads_working_table = query->body == NULL;
    if (query->name != NULL && query->body != NULL) TRY(builder_push(writer->builder, &select->definitions, query));
    LIST_EACH (const Binding, binding, inner->columns) {
        TRY(select_add_column(writer, &select->columns, binding->column,
                              import_term(writer, binding->term, alias, binding_at)));
    }
    LIST_EACH (const OrderItem, key, inner->order) {
        size_t position = key_position(inner, key, &next_hidden);
        const Term *term = position < inner->columns.count ? ((const Binding *)select->columns.items[position])->term
                                                           : import_term(writer, key->term, alias, position);
        TRY(select_order_by(writer, select, term, key->direction));
    }
    return select;
}

Select *select_enclose(Writer *writer, const Select *select) {
    TRY(select && writer_require(writer, FEATURE_SUBQUERY));
    return select_from(writer, export_query(writer, select));
}

const Sql *write_query_name(Writer *writer) {
    Composer composer = {writer};
    compose_text(&composer, "weir_with_");
    compose_number(&composer, ++writer->alias_count);
    return compose_finish(&composer, true);
}

const NamedQuery *select_name(Writer *writer, const Select *definition) {
    TRY(writer_require(writer, FEATURE_WITH));
    NamedQuery *query = export_query(writer, definition);
    TRY(query && (query->name = write_query_name(writer)));
    return query;
}

const Select *select_named(Writer *writer, const NamedQuery *query, const Plan *cte_scan) {
    Select *select = select_from(writer, query);
    TRY(select);
    List scope = select->columns;
    select->columns = (List){0};
    LIST_EACH (const Column, column, cte_scan->columns) {
        const Term *read = scope_term(writer, scope, cte_scan->cte_columns.items[column_at]);
        TRY(select_add_column(writer, &select->columns, column, read));
    }
    return select;
}
