/* optimizer/joins/exhaustive.c: finds the cheapest way to join each connected set of tables, from the ways to join its
 * two halves. */
#include <math.h>

#include "optimizer/estimate.h"
#include "optimizer/estimate/cost.h"
#include "optimizer/joins/graph.h"

/* A chain of 12 tables has 286 pairs of halves, a star of 9 has 1,024, and 7 tables joined on one key have 966. */
enum { MOST_PARTS = 12, MOST_PAIRS = 1200 };

/* Tables that are sent together get their source's own planner, statistics and workers, and depend on fewer of Weir's
 * estimates. So a plan with one more statement must be cheaper by this factor. */
static const double RISK_OF_A_STATEMENT = 1.3;

/* Costs that are so close count as equal. */
static const double NEARLY = 0.995;

typedef unsigned PartSet; /* a bit for each of the graph's parts */

typedef struct Best {
    PartSet neighbours, half; /* `half` is the left input's parts */
    bool is_connected;
    const JoinPart *part;
    double cost;
    int statements;
} Best;

typedef struct Search {
    const JoinGraph *graph;
    Builder trials;
    Best *best; /* by PartSet */
    PartSet all;
    size_t pair_count;
} Search;

typedef bool PairVisitor(Search *search, PartSet left, PartSet right);

/* Smaller sets come first. The left half has the set's first table, as in the query. */
static bool visit_pairs(Search *search, PairVisitor *visit) {
    const Best *best = search->best;
    for (PartSet set = 3; set <= search->all && search->pair_count <= MOST_PAIRS; set++) {
        PartSet others = set & (set - 1);
        for (PartSet right = others; right != 0; right = (right - 1) & others) {
            PartSet left = set ^ right;
            if (best[left].is_connected && best[right].is_connected && (best[left].neighbours & right))
                TRY(visit(search, left, right));
        }
    }
    return true;
}

static bool count_pair(Search *search, PartSet left, PartSet right) {
    Best *both = &search->best[left | right];
    both->is_connected = true;
    both->neighbours = search->best[left].neighbours | search->best[right].neighbours;
    search->pair_count++;
    return true;
}

static double smaller_input(const JoinPart *part) {
    return fmin(plan_input(part->plan, 0)->estimated_rows, plan_input(part->plan, 1)->estimated_rows);
}

/* Of equals, the one that ends with the smallest table: that is read first, and the rest can stream past it. */
static bool is_better(const JoinPart *part, double cost, const Best *best) {
    if (best->part == NULL || cost < NEARLY * best->cost) return true;
    return NEARLY * cost < best->cost && smaller_input(part) < smaller_input(best->part);
}

static bool try_pair(Search *search, PartSet left, PartSet right) {
    TRY(cancel_check(search->graph->optimizer->environment->cancel, search->trials.error));
    JoinPart *part = graph_join(search->graph, &search->trials, search->best[left].part, search->best[right].part);
    TRY(part);
    cost_node(part->plan);
    int statements = part->plan->home != NULL ? 1 : search->best[left].statements + search->best[right].statements;
    double cost = cost_to_fetch(part->plan, &(Narrowings){0}) * pow(RISK_OF_A_STATEMENT, statements);
    Best *both = &search->best[left | right];
    if (is_better(part, cost, both)) *both = (Best){both->neighbours, left, true, part, cost, statements};
    return true;
}

/* A table that no condition names may be joined with any other. */
static void start(Search *search) {
    List parts = search->graph->parts;
    PartSet apart = 0;
    LIST_EACH (const JoinPart, part, parts) {
        Best *best = &search->best[1U << part_at];
        *best = (Best){.is_connected = true, .part = part, .statements = 1};
        LIST_EACH (const JoinPart, other, parts) {
            if (other != part && graph_connects(part, other)) best->neighbours |= 1U << other_at;
        }
        if (best->neighbours == 0) apart |= 1U << part_at;
    }
    for (PartSet one = 1; one <= search->all; one <<= 1)
        search->best[one].neighbours |= apart & one ? search->all : apart;
}

/* Makes the winner again, to last. */
static const JoinPart *build(const Search *search, PartSet set) {
    const Best *best = &search->best[set];
    if (best->half == 0) return best->part;
    const JoinPart *left = build(search, best->half), *right = left != NULL ? build(search, set ^ best->half) : NULL;
    JoinPart *part = right != NULL ? graph_join(search->graph, search->graph->optimizer->builder, left, right) : NULL;
    if (part != NULL) cost_node(part->plan);
    return part;
}

static bool run_search(Search *search, Plan **out) {
    TRY(search->best = arena_array(search->trials.arena, search->all + 1, sizeof(Best), search->trials.error));
    start(search);
    TRY(visit_pairs(search, count_pair));
    if (search->pair_count > MOST_PAIRS || !search->best[search->all].is_connected) return true;
    TRY(visit_pairs(search, try_pair));
    const JoinPart *whole = build(search, search->all);
    TRY(whole);
    *out = whole->plan;
    return true;
}

bool graph_search_exhaustively(const JoinGraph *graph, Plan **out) {
    *out = NULL;
    if (graph->parts.count > MOST_PARTS) return true;
    Arena scratch = {0};
    Search search = {graph, *graph->optimizer->builder, .all = (1U << graph->parts.count) - 1};
    search.trials.arena = &scratch;
    bool ok = run_search(&search, out);
    arena_free(&scratch);
    return ok;
}
