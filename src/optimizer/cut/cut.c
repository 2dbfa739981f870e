/* optimizer/cut/cut.c: the two passes of the cut; see piece.h. */
#include "optimizer/cut.h"

#include "base/stack.h"
#include "dialect/key_list.h"
#include "optimizer/cut/piece.h"
#include "plan/plan_walk.h"
#include "source/source.h"

Target *cutter_target(Cutter *cutter, Source *source) {
    LIST_EACH (Target, target, cutter->targets) {
        if (target->source == source) return target;
    }
    Target *target = builder_alloc(cutter->builder, sizeof *target);
    TRY(builder_push(cutter->builder, &cutter->targets, target));
    *target = (Target){source, {source->dialect, cutter->builder, cutter->optimizer->environment}};
    return target;
}

const RemoteCte *cutter_find_cte(const Cutter *cutter, const Cte *cte) {
    LIST_EACH (const RemoteCte, remote, cutter->ctes) {
        if (remote->cte == cte) return remote;
    }
    return NULL;
}

static bool offer_cte(Cutter *cutter, const Cte *cte, Target *target, const NamedQuery *query) {
    if (query == NULL) return writer_forget(&target->writer);
    Builder *builder = cutter->builder;
    RemoteCte remote = {cte, target, query};
    return builder_push(builder, &cutter->ctes, arena_copy(builder->arena, &remote, sizeof remote, builder->error));
}

static bool find_source(const Plan *plan, const void *found) {
    if (plan->kind == PLAN_SCAN) *(Source **)found = plan->scan.table->source;
    return plan->kind == PLAN_SCAN;
}

/* Between a CTE's first input and the one that reads it. */
static bool declare_cte(Cutter *cutter, const Plan *plan, const Piece *first) {
    if (plan->kind == PLAN_WITH) {
        if (!piece_is_whole(first) || first->open_ctes.count > 0) return true;
        return offer_cte(cutter, plan->cte, first->target, select_name(&first->target->writer, first->select));
    }
    Source *source = NULL;
    if (!plan_any(plan, find_source, &source) || source == NULL || source->dialect == NULL) return true;
    Target *target = cutter_target(cutter, source);
    return target != NULL && offer_cte(cutter, plan->cte, target, select_working_table(&target->writer, plan));
}

static bool needed_of_input(Builder *builder, Plan *plan, size_t index, Bitset needed, Bitset *out) {
    if (plan->branches.count > 0) return columns_to_set(builder, *(const List *)plan->branches.items[index], out);
    if (plan->kind == PLAN_WITH && index == 0) return columns_to_set(builder, plan_input(plan, 0)->columns, out);
    return bitset_add_all(builder->arena, out, needed, builder->error) && plan_named_columns(builder, plan, out);
}

static Piece *write_pieces(Cutter *cutter, Plan *plan, Bitset needed) {
    Builder *builder = cutter->builder;
    Piece *piece = builder_alloc(builder, sizeof *piece);
    TRY(piece && stack_check(builder->error) && cancel_check(cutter->optimizer->environment->cancel, builder->error));
    *piece = (Piece){plan, .needed = needed};
    LIST_EACH (Plan, input, plan->inputs) {
        bool passes_columns = plan->kind != PLAN_PROJECT && plan->kind != PLAN_AGGREGATE;
        Bitset below = {0};
        TRY(needed_of_input(builder, plan, input_at, passes_columns ? needed : (Bitset){0}, &below));
        if (plan->cte != NULL && input_at == 1 && cutter->optimizer->pushdown)
            TRY(declare_cte(cutter, plan, piece->inputs.items[0]));
        TRY(builder_push(builder, &piece->inputs, write_pieces(cutter, input, below)));
    }
    return piece_write(cutter, piece) ? piece : NULL;
}

static Plan *make_remote(Builder *builder, const Piece *piece) {
    Plan *plan = plan_make(builder, PLAN_REMOTE);
    TRY(plan && select_finish(&piece->target->writer, piece->select, &plan->remote.query));
    plan->remote.query.source = piece->target->source;
    plan->remote.fragment = piece->plan;
    TRY(key_list_allow(&piece->target->writer, piece->select, plan));
    List columns = select_columns(piece->select);
    LIST_EACH (const Binding, binding, columns) TRY(builder_push(builder, &plan->columns, binding->column));
    if (piece->pending.count == 0) return plan;
    TRY(plan = plan_extend(builder, plan, piece->pending));
    plan->local_reasons = piece->pending_reasons;
    return plan;
}

static Plan *choose_cut(Builder *builder, const Piece *piece) {
    TRY(stack_check(builder->error));
    Plan *plan = piece->plan;
    bool is_sent = piece->select != NULL && !piece->is_inflated && piece->open_ctes.count == 0;
    if (is_sent || plan->kind == PLAN_SCAN) {
        TRY(plan = plan_filter_all(builder, is_sent ? make_remote(builder, piece) : plan, piece->recheck));
        if (piece->recheck.count > 0) plan->local_reasons = piece->reasons;
        return plan;
    }
    LIST_EACH (const Piece, input, piece->inputs) TRY(*plan_slot(plan, input_at) = choose_cut(builder, input));
    if (piece->select == NULL) {
        plan->local_reasons = piece->reasons;
    } else if (plan->kind != PLAN_PROJECT) {
        const char *reason = piece->is_inflated ? "a join would multiply the rows shipped" : "it reads a local CTE";
        TRY(builder_push(builder, &plan->local_reasons, reason));
    }
    return plan;
}

bool cut_plan(Optimizer *optimizer, Plan **root, List needed) {
    Cutter cutter = {optimizer, optimizer->builder};
    Bitset columns = {0};
    TRY(columns_to_set(cutter.builder, needed, &columns));
    const Piece *piece = write_pieces(&cutter, *root, columns);
    return piece != NULL && (*root = choose_cut(cutter.builder, piece)) != NULL;
}
