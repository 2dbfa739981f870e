/* optimizer/joins/part.c: joins two parts of a graph, on the conditions between them. */
#include "optimizer/estimate.h"
#include "optimizer/joins/graph.h"

static const Expr *class_member(const JoinGraph *graph, size_t class, size_t at) {
    return ((const List *)graph->classes.items[class])->items[at];
}

static double table_size(const Expr *member) {
    const Table *table = expr_without_relabel(member)->column->table;
    return table != NULL ? table->rows : 0;
}

/* Adds to a part's members, which come in the order of their classes. */
static bool add_members(const JoinGraph *graph, Builder *builder, JoinPart *part, ClassMembers added) {
    if (!bitset_has(part->classes, added.class)) {
        return bitset_add(builder->arena, &part->classes, added.class, builder->error) &&
               builder_push(builder, &part->members, arena_copy(builder->arena, &added, sizeof added, builder->error));
    }
    ClassMembers *held = list_last(part->members);
    double size = table_size(class_member(graph, added.class, added.largest));
    double most = table_size(class_member(graph, added.class, held->largest));
    if (size > most || (size == most && added.largest < held->largest)) held->largest = added.largest;
    held->first = MIN(held->first, added.first);
    return true;
}

bool graph_link(const JoinGraph *graph, JoinPart *part) {
    Builder *builder = graph->optimizer->builder;
    LIST_EACH (const List, class, graph->classes) {
        LIST_EACH (const Expr, member, *class) {
            if (bitset_has(part->columns, class_member_id(member)))
                TRY(add_members(graph, builder, part, (ClassMembers){class_at, member_at, member_at}));
        }
    }
    LIST_EACH (const JoinTerm, term, graph->terms) {
        if (bitset_intersects(term->columns, part->columns))
            TRY(bitset_add(builder->arena, &part->terms, term_at, builder->error));
    }
    return true;
}

bool graph_connects(const JoinPart *a, const JoinPart *b) {
    return bitset_intersects(a->classes, b->classes) || bitset_intersects(a->terms, b->terms);
}

/* Appends a part's members of the classes that the other has too. */
static bool shared_members(Builder *builder, const JoinPart *part, const JoinPart *other, List *out) {
    LIST_EACH (const ClassMembers, members, part->members) {
        if (bitset_has(other->classes, members->class)) TRY(builder_push(builder, out, members));
    }
    return true;
}

static bool names_only(const JoinTerm *term, const JoinPart *a, const JoinPart *b) {
    BITSET_EACH (id, term->columns) TRY(bitset_has(a->columns, id) || bitset_has(b->columns, id));
    return true;
}

Plan *graph_try_join(const JoinGraph *graph, Builder *builder, const JoinPart *a, const JoinPart *b) {
    List lefts = {0}, rights = {0}, conditions = {0};
    TRY(shared_members(builder, a, b, &lefts) && shared_members(builder, b, a, &rights));
    bool has_several_keys = lefts.count > 1;
    LIST_EACH (const ClassMembers, own, lefts) {
        const ClassMembers *other = rights.items[own_at];
        const Expr *left = class_member(graph, own->class, has_several_keys ? own->largest : own->first);
        const Expr *right = class_member(graph, own->class, has_several_keys ? other->largest : other->first);
        TRY(builder_push(builder, &conditions, expr_compare(builder, "=", left, right)));
    }
    BITSET_EACH (at, a->terms) {
        const JoinTerm *term = graph->terms.items[at];
        if (bitset_has(b->terms, at) && names_only(term, a, b)) TRY(builder_push(builder, &conditions, term->expr));
    }
    Plan *join = plan_join(builder, JOIN_INNER, a->plan, b->plan, expr_junction(builder, EXPR_AND, conditions));
    return join != NULL && estimate_rows(builder, join) ? join : NULL;
}

static bool add_both(Builder *builder, Bitset *set, Bitset a, Bitset b) {
    return bitset_add_all(builder->arena, set, a, builder->error) &&
           bitset_add_all(builder->arena, set, b, builder->error);
}

static size_t nth_class(const JoinPart *part, size_t at) {
    return at < part->members.count ? ((const ClassMembers *)part->members.items[at])->class : SIZE_MAX;
}

JoinPart *graph_join(const JoinGraph *graph, Builder *builder, const JoinPart *a, const JoinPart *b) {
    JoinPart *part = builder_alloc(builder, sizeof *part);
    TRY(part && (part->plan = graph_try_join(graph, builder, a, b)));
    TRY(add_both(builder, &part->columns, a->columns, b->columns) &&
        add_both(builder, &part->terms, a->terms, b->terms));
    part->source = a->source == b->source ? a->source : NULL;
    for (size_t i = 0, j = 0; i < a->members.count || j < b->members.count;) {
        const ClassMembers *next = nth_class(a, i) < nth_class(b, j) ? a->members.items[i++] : b->members.items[j++];
        TRY(add_members(graph, builder, part, *next));
    }
    return part;
}
