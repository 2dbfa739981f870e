/* dialect/write/change_row.c: the statement that changes one row, whose values and identity are its parameters. */
#include "dialect/built_in.h"
#include "dialect/write/parts.h"

static const Sql *write_row_insert(Writer *writer, const Change *change) {
    List row = {0};
    LIST_EACH (const ColumnValue, value, change->values)
        TRY(builder_push(writer->builder, &row, write_marker(writer, change->table, value)));
    const Sql *rows = NULL;
    if (row.count > 0) TRY(rows = write_values(writer, (List){(void *[]){&row}, 1, 1}));
    return write_insert(writer, change, rows);
}

static const Sql *write_identity_test(Writer *writer, const Table *table, const ColumnValue *value) {
    const TableColumn *column = &table->columns[value->position];
    Composer composer = {writer};
    compose_column(&composer, column);
    compose_text(&composer, " ");
    compose_built_in(&composer, "=");
    compose_text(&composer, " ");
    compose_sql(&composer, write_marker(writer, table, value));
    return compose_finish(&composer, false);
}

static const Sql *write_row_change(Writer *writer, const Change *change) {
    RowChoice choice = {0};
    LIST_EACH (const ColumnValue, value, change->values) {
        const Sql *marker = value->value != NULL ? write_marker(writer, change->table, value) : NULL;
        TRY(add_assignment(writer, change->table, value, marker, &choice.assignments));
    }
    if (change->identity.count == 0) TRY(writer_refuse(writer, "its rows are not identified"));
    LIST_EACH (const ColumnValue, value, change->identity)
        TRY(builder_push(writer->builder, &choice.conditions, write_identity_test(writer, change->table, value)));
    return write_update_or_delete(writer, change, &choice);
}

bool dialect_change_row(Writer *writer, const Change *change, ChangeSql *out) {
    writer->table = change->table;
    const Sql *sql =
        change->kind == CHANGE_INSERT ? write_row_insert(writer, change) : write_row_change(writer, change);
    return change_sql_finish(writer, sql, out);
}
