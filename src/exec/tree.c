/* exec/tree.c: chooses an operator for each plan node, and decides what a recursion keeps from round to round. */
#include "base/stack.h"
#include "exec/join.h"

enum { MAX_RECURSION_LEVEL = 62 };

enum { HIGHEST_LOOK = 256 };

enum { MOST_COPIED_VALUES = 1 << 20 };

/* The WITHs and RECURSIVEs around a node. */
typedef struct Enclosing {
    Operator *provider;
    int level;
    const struct Enclosing *outer;
} Enclosing;

static const OperatorOps *choose_ops(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_SCAN: return plan->scan.partitions != NULL ? &partitions_operator : &scan_operator;
    case PLAN_REMOTE: return &scan_operator;
    case PLAN_VALUES: return &values_operator;
    case PLAN_FILTER: return &filter_operator;
    case PLAN_PROJECT: return &project_operator;
    case PLAN_JOIN: return &join_operator;
    case PLAN_AGGREGATE: {
        bool only_groups = plan->groups.count > 0 && plan->assignments.count == 0 && plan->grouping_sets.count == 0;
        return only_groups ? &distinct_operator : &aggregate_operator;
    }
    case PLAN_WINDOW: return &window_operator;
    case PLAN_SORT: return &sort_operator;
    case PLAN_LIMIT: return &limit_operator;
    case PLAN_DISTINCT_ON: return &distinct_operator;
    case PLAN_UNION_ALL: return &union_operator;
    case PLAN_INTERSECT:
    case PLAN_EXCEPT: return &set_operator;
    case PLAN_EXPAND: return &expand_operator;
    case PLAN_WITH: return &with_operator;
    case PLAN_CTE_SCAN: return &cte_scan_operator;
    case PLAN_CUSTOM: return &custom_operator;
    case PLAN_RECURSIVE: break;
    }
    return &recursive_operator;
}

static Operator *make_operator(Execution *execution, const OperatorOps *ops, const Plan *plan, size_t input_count,
                               Error *error) {
    Operator *op = arena_alloc(&execution->arena, sizeof *op, error);
    TRY(op);
    *op = (Operator){ops, execution, plan, .input_count = input_count, .dependencies = DEPENDS_ON_STATEMENT};
    TRY(op->inputs = arena_array(&execution->arena, input_count, sizeof(Operator *), error));
    return op;
}

static bool find_provider(Operator *scan, const Enclosing *enclosing, Error *error) {
    while (enclosing != NULL && enclosing->provider->plan->cte != scan->plan->cte) enclosing = enclosing->outer;
    if (enclosing == NULL) {
        return error_set(error, SQLSTATE_INTERNAL_ERROR, "WITH query \"%s\" is read outside its scope",
                         scan->plan->cte->name);
    }
    Operator *provider = scan->provider = enclosing->provider;
    scan->dependencies |= provider->work_table != 0 ? provider->work_table : provider->inputs[0]->dependencies;
    return true;
}

/* Whether the input gives the same rows in every round of the innermost loop among `loops`. */
static bool is_invariant(const Operator *input, Dependencies loops) {
    return __builtin_clzll(input->dependencies) > __builtin_clzll(loops);
}

/* An input that would give the same rows again runs once: its parent keeps them, or else a replay does. */
static bool keep_invariant_inputs(Operator *op, Error *error) {
    if (op->plan->kind == PLAN_WITH) op->kept_input = op->inputs[0];
    if (op->plan->kind == PLAN_JOIN) op->kept_input = op->inputs[join_build_side(op)];
    for (size_t i = 0; i < op->input_count; i++) {
        Operator *input = op->inputs[i];
        if (input == op->kept_input || !is_invariant(input, op->dependencies | (i == 1 ? op->work_table : 0))) continue;
        if (input->plan->kind != PLAN_CTE_SCAN) {
            Operator *replay = make_operator(op->execution, &replay_operator, input->plan, 1, error);
            TRY(replay);
            replay->dependencies = input->dependencies;
            replay->kept_input = replay->inputs[0] = input;
            op->inputs[i] = input->parent = replay;
        }
        op->inputs[i]->repeats = true;
    }
    return true;
}

/* Only one input of an operator gives rows at a time. */
static size_t count_copied_columns(const Operator *op) {
    size_t below = op->provider != NULL ? op->provider->inputs[0]->copied_columns : 0;
    for (size_t i = 0; i < op->input_count; i++) below = MAX(below, op->inputs[i]->copied_columns);
    bool copies = op->ops == &join_operator || op->ops == &expand_operator || op->ops == &cte_scan_operator ||
                  op->ops == &distinct_operator || op->ops == &set_operator;
    return below + (copies ? op->plan->columns.count : 0);
}

static Operator *build(Execution *execution, const Plan *plan, const Enclosing *enclosing, Error *error) {
    TRY(stack_check(error));
    Operator *op = make_operator(execution, choose_ops(plan), plan, plan->inputs.count, error);
    TRY(list_push_made(&execution->arena, &execution->operators, op, error));
    Enclosing inner = {op, enclosing ? enclosing->level : 0, enclosing};
    if (plan->kind == PLAN_RECURSIVE) {
        if (++inner.level > MAX_RECURSION_LEVEL) {
            TRY(error_set(error, SQLSTATE_TOO_COMPLEX, "recursive queries are nested more than %d deep",
                          MAX_RECURSION_LEVEL));
        }
        op->work_table = (Dependencies)1 << inner.level;
    }
    if (plan->kind == PLAN_CTE_SCAN) TRY(find_provider(op, enclosing, error));
    bool provides = plan->kind == PLAN_WITH || plan->kind == PLAN_RECURSIVE;
    LIST_EACH (const Plan, input, plan->inputs) {
        TRY(op->inputs[input_at] = build(execution, input, provides && input_at == 1 ? &inner : enclosing, error));
        op->dependencies |= op->inputs[input_at]->dependencies & ~op->work_table;
    }
    op->copied_columns = count_copied_columns(op);
    op->repeats = op->dependencies != DEPENDS_ON_STATEMENT;
    TRY(keep_invariant_inputs(op, error));
    for (size_t i = 0; i < op->input_count; i++) op->inputs[i]->parent = op;
    return op;
}

/* A chain of operators that copy holds its length times its width in vectors. Shorter batches keep those in bounds. */
static size_t batch_rows_within(size_t copied_columns) {
    size_t rows = selection_capacity(1);
    while (rows < BATCH_CAPACITY && copied_columns * selection_capacity(rows + 1) <= MOST_COPIED_VALUES) {
        rows = selection_capacity(rows + 1);
    }
    return rows;
}

Operator *operator_tree(Execution *execution, const Plan *plan, Error *error) {
    Operator *root = build(execution, plan, NULL, error);
    if (root != NULL) execution->batch_rows = batch_rows_within(root->copied_columns);
    return root;
}

/* Every operator of a deep plan asks, so each looks only so far up, and beyond that assumes that it is. */
bool operator_is_limited(const Operator *op) {
    size_t levels = 0;
    for (const Operator *parent; (parent = op->parent) != NULL && parent->ops != &replay_operator; op = parent) {
        if (++levels > HIGHEST_LOOK) return true;
        if (parent->ops == &limit_operator && parent->plan->limit.count != NULL) return true;
        bool reads_whole = parent->ops == &sort_operator || parent->ops == &aggregate_operator ||
                           parent->ops == &window_operator || op == parent->kept_input ||
                           (parent->ops == &set_operator && op == parent->inputs[1]);
        if (reads_whole && !(parent->ops == &join_operator && join_builds_in_parts(parent))) break;
    }
    return false;
}
