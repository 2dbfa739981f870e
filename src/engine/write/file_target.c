/* engine/write/file_target.c: changes a table that is a CSV file. It has no defaults, so DEFAULT is NULL. */
#include "engine/write/target.h"
#include "source/csv/csv.h"
#include "source/csv/edit.h"

/* Also finds the file. */
static CsvEdit *edit_of(Target *target, Error *error) {
    if (target->file == NULL)
        TRY(target->file = csv_place(target->remote, target->table, &target->portal->arena, error));
    return csv_edit_of(target->remote, error);
}

/* A vector for each of the table's columns: the change's value, or else NULLs. */
static Vector *whole_rows(const CsvTable *table, const Step *step, const Batch *rows, Arena *arena, Error *error) {
    Vector *columns = arena_array(arena, table->column_count, sizeof *columns, error);
    bool *nulls = arena_array(arena, batch_extent(rows), sizeof *nulls, error);
    TRY(columns && nulls);
    memset(nulls, true, batch_extent(rows));
    for (size_t i = 0; i < table->column_count; i++)
        columns[i] = (Vector){.nulls = nulls, .type = table->columns[i].type.id};
    LIST_EACH (const ColumnValue, value, step->change->values) {
        if (value->value != NULL) columns[value->position] = *step_vector(step, rows, value->value->column);
    }
    return columns;
}

static bool change_rows(Target *target, CsvEdit *edit, const Step *step, const Batch *rows, Vector *whole, Arena *arena,
                        Error *error) {
    const Change *change = step->change;
    const CsvTable *table = &target->file->table;
    Batch batch = {whole, table->column_count, rows->rows, rows->row_count};
    if (change->kind == CHANGE_INSERT) return csv_edit_append(edit, table, target->file->path, &batch, error);
    const ColumnValue *identity = change->identity.items[0];
    const int64_t *ids = step_vector(step, rows, identity->value->column)->ints;
    if (change->kind == CHANGE_DELETE) return csv_edit_delete(edit, table, ids, rows, error);
    batch.column_count = change->values.count;
    size_t *positions = arena_array(arena, batch.column_count, sizeof *positions, error);
    TRY(positions && (batch.columns = arena_array(arena, batch.column_count, sizeof(Vector), error)));
    LIST_EACH (const ColumnValue, value, change->values) {
        positions[value_at] = value->position;
        batch.columns[value_at] = whole[value->position];
    }
    return csv_edit_update(edit, table, ids, positions, &batch, error);
}

static bool return_rows(const Step *step, const Batch *rows, const Vector *whole, Arena *arena, Error *error) {
    List wanted = step->change->returned;
    Value *row = arena_array(arena, wanted.count + step->carried.count + 1, sizeof *row, error);
    TRY(row);
    for (size_t i = 0; i < rows->row_count; i++) {
        LIST_EACH (const Column, column, wanted) row[column_at] = vector_get(&whole[column->position], rows->rows[i]);
        TRY(step_return(step, row, rows, rows->rows[i], error));
    }
    return true;
}

bool file_target_apply(Target *target, const Step *step, const Batch *rows, Error *error) {
    CsvEdit *edit = edit_of(target, error);
    TRY(edit);
    Arena arena = {0};
    Vector *whole = whole_rows(&target->file->table, step, rows, &arena, error);
    bool done = whole != NULL && change_rows(target, edit, step, rows, whole, &arena, error) &&
                (step->returned == NULL || return_rows(step, rows, whole, &arena, error));
    arena_free(&arena);
    target->count += rows->row_count;
    return done;
}

bool file_target_truncate(Target *target, Error *error) {
    CsvEdit *edit = edit_of(target, error);
    return edit != NULL && csv_edit_truncate(edit, &target->file->table, target->file->path, error);
}

bool file_target_drop(Target *target, Error *error) {
    CsvEdit *edit = csv_edit_of(target->remote, error);
    TRY(edit);
    const CsvPlace *place = csv_place_in_folder(target->remote, target->table, false, &target->portal->arena, error);
    return place != NULL && csv_edit_drop(edit, place->path, error);
}

/* NULL if a file can keep all that the definition asks for. */
static const char *find_unkept(const TableDefinition *definition) {
    const Table *table = &definition->table;
    if (table->indexes.count > 0 || table->foreign_keys.count > 0) return "keys";
    if (table->checks.count > 0) return "CHECK constraints";
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        TypeId element = type_element(column->type.id);
        if (column->default_text != NULL || column->traits.count > 0) return "defaults or generated values";
        if (column->not_null) return "NOT NULL constraints";
        if (element > TYPE_OID) return type_name(element);
    }
    return NULL;
}

bool file_target_create(Target *target, const TableDefinition *definition, Error *error) {
    const Table *table = &definition->table;
    const char *unkept = find_unkept(definition);
    if (unkept != NULL) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED,
                         "this CREATE TABLE is not supported on source \"%s\": a CSV file cannot keep %s",
                         table->source->name, unkept);
    }
    CsvEdit *edit = csv_edit_of(target->remote, error);
    TRY(edit);
    const CsvPlace *place = csv_place_in_folder(target->remote, table, true, &target->portal->arena, error);
    return place != NULL && csv_edit_create(edit, &place->table, place->path, error);
}
