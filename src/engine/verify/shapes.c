#include "engine/verify/shapes.h"

#include "engine/verify/edges.h"

/* Above this, a count or a width would make a huge value. */
enum { LARGEST_SIZE = 1000 };

typedef struct Shapes {
    Verifier *verifier;
    const char *name;
    const Callee *callee;
    List columns[PROBE_MOST_COLUMNS],
        constants[PROBE_MOST_COLUMNS]; /* of Expr: each argument's values in either role */
    List settled;                      /* of Entry: those that wrote the call on columns alone */
} Shapes;

static bool gather_values(Shapes *shapes, size_t argument, bool must_be_written, List *out) {
    const Callee *callee = shapes->callee;
    Type type = callee->args[argument];
    const char *meaningful = edges_for_function(shapes->name, argument, type.id);
    TRY(probe_values(shapes->verifier, type, meaningful != NULL ? meaningful : edges_of(type.id), must_be_written,
                     out));
    bool may_be_size = type_is_integer(type.id) && callee->kind == EXPR_CALL && callee->count > 1 &&
                       (type_storage(callee->result.id) == STORAGE_TEXT || callee->result.id == TYPE_NUMERIC ||
                        string_equal(shapes->name, "$single"));
    for (size_t i = out->count; may_be_size && i-- > 0;) {
        const Value *value = &((const Expr *)out->items[i])->constant;
        if (!value->is_null && (value->integer > LARGEST_SIZE || value->integer < -LARGEST_SIZE)) list_remove(out, i);
    }
    return true;
}

/* Whether the probe used an entry for the call itself that columns alone did not reach. */
static bool is_news(Shapes *shapes, const Probe *probe) {
    LIST_EACH (const Entry, entry, probe->used) {
        if (entry->kind != ENTRY_FORM && !list_contains(shapes->settled, entry)) return true;
    }
    return false;
}

/* An approximate entry shows only in the supersets that compare it with a constant. */
static bool check_bounds(Probe *probe) {
    static const char *const operators[] = {"<=", "=", ">="};
    Builder *builder = &probe->verifier->builder;
    const Expr *call = probe->expr;
    List bounds;
    TRY(probe_values(probe->verifier, call->type, "1|", false, &bounds));
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        TRY(probe->expr = expr_compare(builder, operators[i], call, bounds.items[0]));
        probe->used = (List){0};
        TRY(probe_check_condition(probe));
    }
    return true;
}

static bool check_probe(Shapes *shapes, Probe *probe, const List *values, bool is_first) {
    Writer *writer = &shapes->verifier->writer;
    const Expr *expr = probe->expr;
    if (expr->kind == EXPR_AGGREGATE) return probe_fill(probe, values) && probe_check_aggregate(probe);
    const Term *term = write_expr(writer, probe->scope, expr);
    TRY(term != NULL || writer_forget(writer));
    if (term != NULL && (is_first || is_news(shapes, probe))) {
        TRY(probe_fill(probe, values));
        bool is_approximate = term->value == NULL && term->approximate != NULL;
        TRY(is_approximate ? expr->type.id != TYPE_NUMERIC || check_bounds(probe) : probe_check_values(probe));
    }
    if (expr->type.id != TYPE_BOOL) return true;
    bool is_exact = true;
    size_t before = probe->used.count;
    if (write_condition(writer, probe->scope, expr, &is_exact) == NULL) return writer_forget(writer);
    if (probe->used.count == before || !is_news(shapes, probe)) return true;
    return (probe->rows.count > 0 || probe_fill(probe, values)) && probe_check_condition(probe);
}

/* Arguments from `from` to `to` are the constants of that number, and the others columns. */
static bool check_shape(Shapes *shapes, bool is_stored, size_t from, size_t to, size_t number) {
    const Callee *callee = shapes->callee;
    Builder *builder = &shapes->verifier->builder;
    Type types[PROBE_MOST_COLUMNS];
    List values[PROBE_MOST_COLUMNS], args = {0};
    size_t count = 0;
    for (size_t i = 0; i < callee->count; i++) {
        if (i >= from && i < to) continue;
        types[count] = callee->args[i];
        values[count++] = shapes->columns[i];
    }
    Probe probe;
    TRY(probe_start(shapes->verifier, types, count, is_stored, &probe));
    for (size_t i = 0, column = 0; i < callee->count; i++) {
        const List *constants = &shapes->constants[i];
        TRY(builder_push(builder, &args,
                         i >= from && i < to ? constants->items[(number + i - from) % constants->count]
                                             : expr_column(builder, probe.columns.items[column++])));
    }
    Expr *expr = expr_make(builder, callee->kind, callee->result, args);
    TRY(probe.expr = expr);
    expr->function = callee->function;
    if (callee->kind == EXPR_AGGREGATE)
        expr->aggregate = (AggregateClauses){args.count, .is_distinct = callee->is_distinct};
    TRY(check_probe(shapes, &probe, values, from == to && !is_stored));
    return from < to || list_extend(builder->arena, &shapes->settled, probe.used, builder->error);
}

static bool check_constants(Shapes *shapes, size_t from, size_t to) {
    for (size_t i = 0; i < shapes->constants[from].count; i++) TRY(check_shape(shapes, true, from, to, i));
    return true;
}

bool verify_callee(Verifier *verifier, const char *name, const Callee *callee) {
    if (callee->count == 0 && callee->kind != EXPR_AGGREGATE) return true; /* Weir computes it, and sends the value */
    Shapes shapes = {verifier, name, callee};
    arena_reset(verifier->builder.arena);
    verifier->writer.reasons = (List){0};
    verifier->writer.used_entries = NULL;
    for (size_t i = 0; i < callee->count; i++) {
        if (edges_of(callee->args[i].id) == NULL) return true;
        TRY(gather_values(&shapes, i, true, &shapes.columns[i]) &&
            gather_values(&shapes, i, false, &shapes.constants[i]));
    }
    TRY(check_shape(&shapes, false, 0, 0, 0));
    if (callee->kind == EXPR_AGGREGATE) {
        bool is_window = callee->function->window != WINDOW_NONE;
        return !is_window || callee->count == 0 ||
               check_shape(&shapes, false, MIN(callee->count - 1, 1), MIN(callee->count, 2), 1);
    }
    TRY(check_shape(&shapes, true, 0, 0, 0));
    for (size_t i = 0; callee->count > 1 && i < callee->count; i++) TRY(check_constants(&shapes, i, i + 1));
    return callee->count < 3 || check_constants(&shapes, 1, callee->count);
}
