/* eval/membership.c: IN, ANY and ALL. Equality with fixed values goes through a hash set. */
#include "eval/cell.h"
#include "eval/node.h"
#include "types/container/array.h"

enum { ELEMENTS_PER_CHECK = 256, MIN_SHARING_ROWS = 8 };

typedef struct ValueSet {
    CellType type;
    Vector slots; /* NULL marks a free one */
    int shift;    /* turns a hash into a slot */
    size_t mask;
    bool has_null;
    List others;  /* of Node: the items of an IN that are not fixed */
    Text array;   /* the one that it was made from, if any */
    Arena *arena; /* which then holds both */
} ValueSet;

static ValueSet *set_create(TypeId type, size_t count, Arena *arena, Error *error) {
    ValueSet *set = arena_alloc(arena, sizeof *set, error);
    TRY(set);
    int bits = 5;
    while (((size_t)1 << bits) < 2 * count) bits++;
    size_t capacity = (size_t)1 << bits;
    *set = (ValueSet){.type = cell_type(type), .shift = 64 - bits, .mask = capacity - 1};
    TRY(vector_init(&set->slots, type, capacity, arena, error));
    memset(set->slots.nulls, true, capacity);
    return set;
}

/* The slot that holds the value, or the free one where it belongs. */
static inline size_t set_slot(const ValueSet *set, const void *cell) {
    size_t slot = cell_hash(set->type, cell) >> set->shift;
    while (!set->slots.nulls[slot] && !cell_equal(set->type, vector_cell(&set->slots, slot), cell)) {
        slot = (slot + 1) & set->mask;
    }
    return slot;
}

static void set_add(ValueSet *set, const Value *value) {
    set->has_null |= value->is_null;
    if (!value->is_null) vector_set(&set->slots, set_slot(set, value), value);
}

/* Writes `operand IN (set)`, or its negation, and returns the rows that were not found, in `room`. */
static Selection set_test(const ValueSet *set, const Vector *operand, bool negates, Selection rows, RowIndex *room,
                          Vector *result) {
    size_t missing = 0;
    SELECTION_EACH (row, rows) {
        bool found = !operand->nulls[row] && !set->slots.nulls[set_slot(set, vector_cell(operand, row))];
        result->ints[row] = found != negates;
        result->nulls[row] = !found && (operand->nulls[row] || set->has_null);
        room[missing] = (RowIndex)row;
        missing += !found;
    }
    return (Selection){room, missing};
}

static bool collect_items(Evaluator *evaluator, Node *node, Error *error) {
    size_t count = node->expr->args.count;
    ValueSet *set = set_create(node->args[0]->expr->type.id, count - 1, evaluator->arena, error);
    TRY(set);
    for (size_t i = 1; i < count; i++) {
        if (!node->args[i]->is_fixed) {
            TRY(list_push(evaluator->arena, &set->others, node->args[i], error));
            continue;
        }
        const Value *value = node_fixed_value(evaluator, node->args[i], error);
        TRY(value);
        set_add(set, value);
    }
    node->set = set;
    return true;
}

static Selection compare_item(CellType type, const Vector *operand, const Vector *item, Selection rows, RowIndex *room,
                              Vector *result) {
    size_t missing = 0;
    SELECTION_EACH (row, rows) {
        bool is_null = operand->nulls[row] || item->nulls[row];
        bool found = !is_null && cell_equal(type, vector_cell(operand, row), vector_cell(item, row));
        result->ints[row] = found;
        result->nulls[row] = !found && (result->nulls[row] || is_null);
        if (!found) room[missing++] = (RowIndex)row;
    }
    return (Selection){room, missing};
}

bool node_run_in(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    Vector *operand = &node->operands[0];
    TRY(node_run(evaluator, node->args[0], rows, operand, error));
    if (node->set == NULL) TRY(collect_items(evaluator, node, error));
    TRY(node_result(evaluator, node, rows, out, error));
    rows = set_test(node->set, operand, false, rows, node->home->rows, out);
    for (size_t i = 0; i < node->set->others.count && rows.count > 0; i++) {
        Vector item;
        TRY(node_run(evaluator, node->set->others.items[i], rows, &item, error));
        rows = compare_item(node->set->type, operand, &item, rows, node->home->rows, out);
    }
    return true;
}

/* Whether all the rows have the very same array, as they do a fixed one or a subquery's. */
static bool share_one_array(const Vector *arrays, Selection rows) {
    if (arrays->nulls[rows.rows[0]]) return false;
    if (arrays->is_constant) return true;
    Text first = arrays->texts[rows.rows[0]];
    SELECTION_EACH (row, rows) {
        if (arrays->nulls[row] || arrays->texts[row].data != first.data) return false;
    }
    return rows.count >= MIN_SHARING_ROWS;
}

static bool can_hash(const Expr *expr, const Array *array) {
    Type type = expr_arg(expr, 0)->type;
    bool is_alike = type.id == array->element || (type_is_integer(type.id) && type_is_integer(array->element));
    return is_alike && array->count > 0 && type.id != TYPE_RECORD && type_is_comparable(type) &&
           string_equal(expr->function->name, expr->kind == EXPR_ANY ? "=" : "<>");
}

/* Makes node->set the set of an array's elements, unless it is that already. */
static bool collect_elements(Evaluator *evaluator, Node *node, Text bytes, Error *error) {
    if (node->set != NULL && (node->args[1]->is_fixed || text_equal(node->set->array, bytes))) return true;
    Arena *arena = node->set != NULL ? node->set->arena : NULL;
    if (arena == NULL) {
        TRY(arena = arena_alloc(evaluator->arena, sizeof *arena, error));
        TRY(arena_defer(evaluator->arena, arena_release, arena, error));
    }
    node->set = NULL;
    arena_reset(arena);
    TRY(arena_copy_text(arena, bytes, &bytes, error));
    Array array = array_open(bytes);
    TRY(node->set = set_create(node->operands[0].type, array.count, arena, error));
    node->set->array = bytes;
    node->set->arena = arena;
    for (size_t i = 0; i < array.count; i++) {
        Value element = array_get(&array, i);
        set_add(node->set, &element);
    }
    return true;
}

/* Writes each array's element `index`, and returns the rows whose array has one, in `room`. */
static Selection take_elements(const Vector *arrays, size_t index, Selection rows, RowIndex *room, Vector *elements) {
    size_t kept = 0;
    SELECTION_EACH (row, rows) {
        if (arrays->nulls[row]) continue;
        Array array = array_open(arrays->texts[row]);
        if (index >= array.count) continue;
        if (kept == 0) {
            elements->type = array.element;
            elements->storage = (uint8_t)type_storage(array.element);
        }
        Value element = array_get(&array, index);
        vector_set(elements, row, &element);
        room[kept++] = (RowIndex)row;
    }
    return (Selection){room, kept};
}

/* Tests every row against its first element, then the undecided ones against their second, and so on. */
static bool test_elements(Evaluator *evaluator, Node *node, Vector arrays, Selection rows, Vector *out, Error *error) {
    int64_t decisive = node->expr->kind == EXPR_ANY;
    size_t extent = selection_extent(rows);
    Vector truth, *elements = &node->operands[1];
    TRY(vector_init(elements, TYPE_TEXT, extent, &evaluator->results, error)); /* wide enough for any type */
    TRY(vector_init(&truth, TYPE_BOOL, extent, &evaluator->results, error));
    SELECTION_EACH (row, rows) {
        out->ints[row] = !decisive;
        out->nulls[row] = arrays.nulls[row];
    }
    for (size_t index = 0;; index++) {
        rows = take_elements(&arrays, index, rows, node->home->rows, elements);
        if (rows.count == 0) return true;
        if (index % ELEMENTS_PER_CHECK == ELEMENTS_PER_CHECK - 1) {
            TRY(cancel_check(evaluator->context.environment->cancel, error));
        }
        memset(truth.nulls + rows.rows[0], false, selection_extent(rows) - rows.rows[0]);
        TRY(node_apply(evaluator, node, rows, node->home->other_rows, &truth, error));
        rows = junction_fold(out, &truth, decisive, rows, node->home->rows);
    }
}

bool node_run_quantified(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    TRY(node_run(evaluator, node->args[0], rows, &node->operands[0], error));
    Vector arrays;
    TRY(node_run(evaluator, node->args[1], rows, &arrays, error));
    TRY(node_result(evaluator, node, rows, out, error));
    Array array = share_one_array(&arrays, rows) ? array_open(arrays.texts[rows.rows[0]]) : (Array){0};
    if (!can_hash(node->expr, &array)) return test_elements(evaluator, node, arrays, rows, out, error);
    TRY(collect_elements(evaluator, node, arrays.texts[rows.rows[0]], error));
    set_test(node->set, &node->operands[0], node->expr->kind == EXPR_ALL, rows, node->home->rows, out);
    return true;
}
