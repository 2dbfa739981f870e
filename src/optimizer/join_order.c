/* optimizer/join_order.c: order_joins.
 *
 * Greedy: of all the pairs that a condition connects, join the one whose result is smallest, and repeat. Pairs of one
 * source go first unless they multiply rows, since the source then does the work and ships only the result. */
#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/passes.h"
#include "plan/join_keys.h"

/* Beyond this the search would take longer than it can save, and the tables keep the order of the query. */
enum { MOST_TABLES = 200 };

typedef struct Term {
    const Expr *expr;
    Bitset columns;
    bool is_used;
} Term;

/* Some tables, already joined. */
typedef struct Part {
    Plan *plan;
    Bitset columns;
    const Source *source;
} Part;

typedef struct Graph {
    Builder *builder;
    List parts;   /* of Part; NULL once merged into another */
    List terms;   /* of Term */
    List classes; /* of List of Expr: columns that the conditions make all equal */
} Graph;

typedef struct Pairing {
    Plan *join; /* NULL if no condition connects the two */
    int rank;   /* the lower, the sooner */
} Pairing;

static bool is_movable_join(const Plan *plan) {
    return plan->kind == PLAN_JOIN && plan->join.kind == JOIN_INNER && !expr_is_volatile(plan->condition);
}

static uint32_t member_id(const Expr *member) { return expr_without_relabel(member)->column->id; }

static List *class_of(const Graph *graph, const Expr *member) {
    LIST_EACH (List, class, graph->classes) {
        LIST_EACH (const Expr, held, *class) {
            if (expr_equal(held, member)) return class;
        }
    }
    return NULL;
}

static bool equate(Graph *graph, const Expr *left, const Expr *right) {
    Builder *builder = graph->builder;
    List *class = class_of(graph, left), *other = class_of(graph, right);
    if (class == NULL) {
        TRY(builder_push(builder, &graph->classes, class = builder_alloc(builder, sizeof *class)));
        TRY(builder_push(builder, class, left));
    }
    if (other == NULL) return builder_push(builder, class, right);
    if (other == class) return true;
    list_remove(&graph->classes, (size_t)list_find(graph->classes, other));
    return list_extend(builder->arena, class, *other, builder->error);
}

static bool add_terms(Graph *graph, const Plan *join) {
    Builder *builder = graph->builder;
    List terms = {0};
    TRY(expr_conjuncts(builder, join->condition, &terms));
    LIST_EACH (const Expr, expr, terms) {
        Term *term = builder_alloc(builder, sizeof *term);
        TRY(term && expr_columns(builder, expr, &term->columns));
        term->expr = expr;
        bool equates = expr->kind == EXPR_CALL && expr_is_equality(expr) && bitset_count(term->columns) == 2;
        LIST_EACH (const Expr, operand, expr->args)
            equates = equates && expr_without_relabel(operand)->kind == EXPR_COLUMN;
        TRY(equates ? equate(graph, expr_arg(expr, 0), expr_arg(expr, 1)) : builder_push(builder, &graph->terms, term));
    }
    return true;
}

/* A join only ever tests one member of a class on each side, so those of one table must be equal beforehand. */
static bool equate_within(const Graph *graph, Part *part) {
    Builder *builder = graph->builder;
    List conditions = {0};
    LIST_EACH (const List, class, graph->classes) {
        const Expr *first = NULL;
        LIST_EACH (const Expr, member, *class) {
            if (!bitset_has(part->columns, member_id(member))) continue;
            if (first != NULL) TRY(builder_push(builder, &conditions, expr_compare(builder, "=", first, member)));
            if (first == NULL) first = member;
        }
    }
    if (conditions.count == 0) return true;
    return (part->plan = plan_filter_all(builder, part->plan, conditions)) != NULL &&
           estimate_node(builder, part->plan);
}

static bool collect(Optimizer *optimizer, Graph *graph, Plan *plan) {
    Builder *builder = graph->builder;
    TRY(stack_check(builder->error));
    if (is_movable_join(plan)) {
        return collect(optimizer, graph, plan_input(plan, 0)) && collect(optimizer, graph, plan_input(plan, 1)) &&
               add_terms(graph, plan);
    }
    Part *part = builder_alloc(builder, sizeof *part);
    TRY(builder_push(builder, &graph->parts, part) && order_joins(optimizer, &plan));
    *part = (Part){.plan = plan, .source = plan_sole_source(plan)};
    return columns_to_set(builder, plan->columns, &part->columns);
}

static const Expr *member_in(const List *class, const Part *part) {
    LIST_EACH (const Expr, member, *class) {
        if (bitset_has(part->columns, member_id(member))) return member;
    }
    return NULL;
}

static bool is_covered(const Term *term, const Part *a, const Part *b) {
    BITSET_EACH (id, term->columns) {
        if (!bitset_has(a->columns, id) && !bitset_has(b->columns, id)) return false;
    }
    return true;
}

static bool pair(Graph *graph, const Part *a, const Part *b, bool even_if_apart, Pairing *out) {
    Builder *builder = graph->builder;
    List conditions = {0};
    LIST_EACH (const List, class, graph->classes) {
        const Expr *left = member_in(class, a), *right = left != NULL ? member_in(class, b) : NULL;
        if (right != NULL) TRY(builder_push(builder, &conditions, expr_compare(builder, "=", left, right)));
    }
    bool has_key = conditions.count > 0;
    LIST_EACH (const Term, term, graph->terms) {
        if (term->is_used || !is_covered(term, a, b)) continue;
        has_key |= expr_is_equality(term->expr);
        TRY(builder_push(builder, &conditions, term->expr));
    }
    *out = (Pairing){0};
    if (conditions.count == 0 && !even_if_apart) return true;
    TRY(out->join = plan_join(builder, JOIN_INNER, a->plan, b->plan, expr_junction(builder, EXPR_AND, conditions)));
    TRY(estimate_node(builder, out->join));
    double rows[] = {a->plan->estimated_rows, b->plan->estimated_rows};
    bool stays_remote =
        a->source != NULL && a->source == b->source && out->join->estimated_rows <= 1.5 * (rows[0] + rows[1]);
    out->rank = !has_key && MIN(rows[0], rows[1]) > 1 ? 2 : stays_remote ? 0 : 1;
    return true;
}

static bool is_better(const Pairing *pairing, const Pairing *best) {
    if (pairing->join == NULL || best->join == NULL) return pairing->join != NULL;
    if (pairing->rank != best->rank) return pairing->rank < best->rank;
    return pairing->join->estimated_rows < best->join->estimated_rows;
}

/* With nothing connected, the two smallest parts. */
static void smallest_two(const Graph *graph, size_t *first, size_t *second) {
    size_t found[2] = {SIZE_MAX, SIZE_MAX};
    for (size_t round = 0; round < 2; round++) {
        double least = 0;
        LIST_EACH (const Part, part, graph->parts) {
            if (part == NULL || part_at == found[0]) continue;
            if (found[round] != SIZE_MAX && part->plan->estimated_rows >= least) continue;
            least = part->plan->estimated_rows;
            found[round] = part_at;
        }
    }
    *first = MIN(found[0], found[1]);
    *second = MAX(found[0], found[1]);
}

static bool merge(Graph *graph, size_t first, size_t second, Plan *join) {
    Part *part = graph->parts.items[first], *other = graph->parts.items[second];
    LIST_EACH (Term, term, graph->terms) term->is_used |= is_covered(term, part, other);
    graph->parts.items[second] = NULL;
    part->plan = join;
    if (part->source != other->source) part->source = NULL;
    return bitset_add_all(graph->builder->arena, &part->columns, other->columns, graph->builder->error);
}

static Plan *search(Graph *graph, const Cancel *cancel) {
    size_t count = graph->parts.count, changed = SIZE_MAX;
    Pairing *pairings = arena_array(graph->builder->arena, count * count, sizeof *pairings, graph->builder->error);
    TRY(pairings);
    for (size_t left = count; left > 1; left--) {
        TRY(cancel_check(cancel, graph->builder->error));
        Pairing best = {0};
        size_t first = 0, second = 0;
        for (size_t i = 0; i < count; i++) {
            for (size_t j = i + 1; graph->parts.items[i] != NULL && j < count; j++) {
                if (graph->parts.items[j] == NULL) continue;
                Pairing *pairing = &pairings[i * count + j];
                bool is_stale = changed == SIZE_MAX || i == changed || j == changed;
                if (is_stale) TRY(pair(graph, graph->parts.items[i], graph->parts.items[j], false, pairing));
                if (!is_better(pairing, &best)) continue;
                best = *pairing;
                first = i;
                second = j;
            }
        }
        if (best.join == NULL) {
            smallest_two(graph, &first, &second);
            TRY(pair(graph, graph->parts.items[first], graph->parts.items[second], true, &best));
        }
        TRY(merge(graph, first, second, best.join));
        changed = first;
    }
    return ((Part *)graph->parts.items[0])->plan;
}

static size_t count_tables(const Plan *plan) {
    if (!is_movable_join(plan)) return 1;
    return stack_is_low() ? MOST_TABLES + 1 : count_tables(plan_input(plan, 0)) + count_tables(plan_input(plan, 1));
}

bool order_joins(Optimizer *optimizer, Plan **root) {
    Builder *builder = optimizer->builder;
    Plan *plan = *root;
    TRY(stack_check(builder->error));
    size_t tables = count_tables(plan);
    if (tables < 3 || tables > MOST_TABLES || plan_is_ordered(plan)) {
        for (size_t i = 0; i < plan->inputs.count; i++) TRY(order_joins(optimizer, plan_slot(plan, i)));
        return plan_refresh(builder, plan) != NULL && estimate_node(builder, plan);
    }
    Graph graph = {.builder = builder};
    TRY(collect(optimizer, &graph, plan));
    LIST_EACH (Part, part, graph.parts) TRY(equate_within(&graph, part));
    return (*root = search(&graph, optimizer->environment->cancel)) != NULL &&
           optimizer_note_fired(optimizer, "order_joins");
}
