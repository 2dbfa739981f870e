/* engine/partitions/route.c: partition_target_apply. */
#include <stdlib.h>

#include "engine/partitions/destination.h"
#include "engine/write/row_rules.h"

enum { ROW_BITS = 16 };

/* The rows of a batch that make one kind of change: each its destination's number, followed by its position. */
typedef struct Routes {
    uint64_t items[BATCH_CAPACITY];
    size_t count;
} Routes;

typedef struct Routing {
    RowRules *rules;
    Vector *fresh; /* the rows as they are to be */
    Arena values;  /* holds their defaults */
    bool *is_changed;
    Value *returned;
    Vector identity[IDENTITY_COUNT];
    const Vector **given; /* for each column, the batch's vector or NULL */
    Routes routes[CHANGE_DELETE + 1];
} Routing;

static void free_values(void *routing) { arena_free(&((Routing *)routing)->values); }

static Routing *make_routing(PartitionTarget *target, Error *error) {
    Arena *arena = &target->arena;
    size_t width = target->table->column_count;
    Routing *routing = arena_alloc(arena, sizeof *routing, error);
    TRY(routing && arena_defer(arena, free_values, routing, error));
    TRY((routing->rules = row_rules_create(target->owner->portal, target->table, error)) &&
        (routing->fresh = arena_array(arena, width, sizeof(Vector), error)) &&
        (routing->is_changed = arena_array(arena, width, sizeof(bool), error)) &&
        (routing->given = arena_array(arena, width, sizeof(Vector *), error)));
    for (size_t i = 0; i < width; i++)
        TRY(vector_init(&routing->fresh[i], target->table->columns[i].type.id, BATCH_CAPACITY, arena, error));
    return routing;
}

static bool start_batch(PartitionTarget *target, const Step *step, const Batch *rows, Error *error) {
    Routing *routing = target->routing;
    const Table *table = target->table;
    arena_reset(&routing->values);
    for (size_t i = 0; i < COUNT_OF(routing->routes); i++) routing->routes[i].count = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        routing->given[i] = NULL;
        routing->is_changed[i] = traits_have(table->columns[i].traits, "generated");
    }
    LIST_EACH (const ColumnValue, value, step->change->values) {
        routing->is_changed[value->position] = true;
        if (value->value != NULL) routing->given[value->position] = step_vector(step, rows, value->value->column);
    }
    LIST_EACH (const ColumnValue, value, step->change->identity) {
        const Vector *vector = step_vector(step, rows, value->value->column);
        if (value->position >= table->column_count)
            routing->identity[value->position - table->column_count] = *vector;
        else if (!routing->is_changed[value->position])
            routing->given[value->position] = vector;
    }
    size_t returned = step->change->returned.count + step->carried.count;
    return (routing->returned = arena_array(&routing->values, returned, sizeof(Value), error)) != NULL;
}

static void add_route(Routing *routing, ChangeKind kind, const Destination *destination, RowIndex row) {
    Routes *routes = &routing->routes[kind];
    routes->items[routes->count++] = (uint64_t)destination->number << ROW_BITS | row;
}

static Destination *complete_row(PartitionTarget *target, RowIndex row, Error *error) {
    Routing *routing = target->routing;
    RowRules *rules = routing->rules;
    const Table *table = target->table;
    for (size_t i = 0; i < table->column_count; i++) {
        rules->is_given[i] = routing->given[i] != NULL;
        rules->row[i] = rules->is_given[i] ? vector_get(routing->given[i], row) : value_null();
    }
    TRY(row_rules_complete(rules, error));
    for (size_t i = 0; i < table->column_count; i++) {
        if (rules->defaults[i] != NULL)
            TRY(value_keep(table->columns[i].type.id, &routing->values, &rules->row[i], error));
        vector_set(&routing->fresh[i], row, &rules->row[i]);
    }
    return destination_for_keys(target, rules->row + table->partitioning->first_key, error);
}

static bool route_row(PartitionTarget *target, const Step *step, const Batch *rows, RowIndex row, Error *error) {
    Routing *routing = target->routing;
    ChangeKind kind = step->change->kind;
    Destination *from = NULL, *to = NULL;
    if (kind != CHANGE_INSERT)
        TRY(from = destination_named(target, routing->identity[IDENTITY_PARTITION].texts[row], error));
    if (kind != CHANGE_DELETE) TRY(to = complete_row(target, row, error));
    if (from != NULL) add_route(routing, from == to ? CHANGE_UPDATE : CHANGE_DELETE, from, row);
    if (to != NULL && to != from) add_route(routing, CHANGE_INSERT, to, row);
    if (step->returned == NULL) return true;
    LIST_EACH (const Column, column, step->change->returned)
        routing->returned[column_at] = routing->rules->row[column->position];
    return step_return(step, routing->returned, rows, row, error);
}

static bool change_folder(PartitionTarget *target, const Parcel *parcel, Error *error) {
    const CsvTable *columns = target->file_columns;
    const int64_t *lines = parcel->identity[IDENTITY_LINE].ints;
    Batch rows = parcel->rows;
    rows.column_count = columns->column_count;
    if (parcel->kind == CHANGE_INSERT)
        return csv_edit_insert(target->edit, columns, parcel->destination->partition->folder, &rows, error);
    if (!target->began_early) return destination_refuse_stale(target, error);
    if (parcel->kind == CHANGE_DELETE) return csv_edit_delete(target->edit, columns, lines, &rows, error);
    Arena *arena = &target->routing->values;
    size_t *positions = arena_array(arena, columns->column_count, sizeof *positions, error);
    TRY(positions && (rows.columns = arena_array(arena, columns->column_count, sizeof(Vector), error)));
    rows.column_count = 0;
    for (size_t i = 0; i < columns->column_count; i++) {
        if (!parcel->is_changed[i]) continue;
        positions[rows.column_count] = i;
        rows.columns[rows.column_count++] = parcel->rows.columns[i];
    }
    return rows.column_count == 0 || csv_edit_update(target->edit, columns, lines, positions, &rows, error);
}

static int compare_routes(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static bool deliver(PartitionTarget *target, ChangeKind kind, Error *error) {
    Routing *routing = target->routing;
    Routes *routes = &routing->routes[kind];
    RowIndex rows[BATCH_CAPACITY];
    qsort(routes->items, routes->count, sizeof *routes->items, compare_routes);
    for (size_t at = 0; at < routes->count;) {
        uint64_t number = routes->items[at] >> ROW_BITS;
        Parcel parcel = {target->destinations.items[number],
                         kind,
                         {routing->fresh, target->table->column_count, rows},
                         routing->is_changed,
                         routing->identity};
        while (at < routes->count && routes->items[at] >> ROW_BITS == number)
            rows[parcel.rows.row_count++] = (RowIndex)routes->items[at++];
        if (kind != CHANGE_UPDATE)
            parcel.destination->growth += (kind == CHANGE_INSERT ? 1 : -1) * (int64_t)parcel.rows.row_count;
        TRY((parcel.destination->member.table != NULL ? member_change : change_folder)(target, &parcel, error));
    }
    return true;
}

bool partition_target_apply(Target *owner, const Step *step, const Batch *rows, Error *error) {
    PartitionTarget *target = owner->partitions;
    if (target->routing == NULL) TRY(target->routing = make_routing(target, error));
    TRY(start_batch(target, step, rows, error));
    for (size_t i = 0; i < rows->row_count; i++) TRY(route_row(target, step, rows, rows->rows[i], error));
    owner->count += rows->row_count;
    /* Rows leave before others arrive, or a member's unique key might see both. */
    return deliver(target, CHANGE_DELETE, error) && deliver(target, CHANGE_UPDATE, error) &&
           deliver(target, CHANGE_INSERT, error);
}
