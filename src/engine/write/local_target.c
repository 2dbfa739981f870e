/* engine/write/local_target.c: changes a table that the connection holds, with its defaults and constraints. */
#include "engine/write/row_rules.h"
#include "engine/write/target.h"
#include "source/memory/table.h"

static bool change_row(Target *target, const Step *step, const Batch *rows, size_t position, Error *error) {
    RowRules *rules = target->rules;
    MemoryTable *memory = memory_table_of(target->table);
    const Change *change = step->change;
    const Value *old = NULL;
    if (change->kind != CHANGE_INSERT) {
        const ColumnValue *identity = change->identity.items[0];
        size_t number = (size_t)step_vector(step, rows, identity->value->column)->ints[position];
        old = memory->rows.all[number].values;
        TRY(memory_table_delete(memory, number, error));
        if (change->kind == CHANGE_DELETE) return true;
    }
    for (size_t i = 0; i < rules->table->column_count; i++) {
        rules->row[i] = old != NULL ? old[i] : value_null();
        rules->is_given[i] = old != NULL;
    }
    LIST_EACH (const ColumnValue, value, change->values) {
        rules->is_given[value->position] = value->value != NULL;
        if (value->value != NULL)
            rules->row[value->position] = vector_get(step_vector(step, rows, value->value->column), position);
    }
    return row_rules_complete(rules, error) &&
           memory_table_insert(memory, rules->row, &target->portal->connection->environment, error);
}

bool local_target_apply(Target *target, const Step *step, const Batch *rows, Error *error) {
    List wanted = step->change->returned;
    Value *returned = NULL;
    if (target->rules == NULL) TRY(target->rules = row_rules_create(target->portal, target->table, error));
    target->rules->counters = memory_table_of(target->table)->counters;
    if (step->returned != NULL)
        TRY(returned =
                arena_array(&target->portal->arena, wanted.count + step->carried.count, sizeof *returned, error));
    for (size_t i = 0; i < rows->row_count; i++, target->count++) {
        TRY(change_row(target, step, rows, rows->rows[i], error));
        if (returned == NULL) continue;
        LIST_EACH (const Column, column, wanted) returned[column_at] = target->rules->row[column->position];
        TRY(step_return(step, returned, rows, rows->rows[i], error));
    }
    return true;
}
