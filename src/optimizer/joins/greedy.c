/* optimizer/joins/greedy.c: of all the pairs that a condition connects, join the one whose result is smallest, and
 * repeat. Pairs of one source go first unless they multiply rows, since the source then ships only the result. */
#include "optimizer/estimate.h"
#include "optimizer/estimate/join.h"
#include "optimizer/joins/graph.h"

typedef struct Pairing {
    int rank; /* the higher, the sooner; 0 if no condition connects the two */
    double rows;
} Pairing;

typedef struct Search {
    const JoinGraph *graph;
    Builder trials;    /* for joins that are only looked at */
    JoinPart **parts;  /* NULL once merged into another */
    Pairing *pairings; /* count by count */
    size_t count;
} Search;

static bool try_pair(Search *search, size_t first, size_t second) {
    const JoinPart *a = search->parts[first], *b = search->parts[second];
    Pairing *pairing = &search->pairings[first * search->count + second];
    *pairing = (Pairing){0};
    if (!graph_connects(search->graph, a, b)) return true;
    arena_reset(search->trials.arena);
    const JoinPart *joined = graph_join(search->graph, &search->trials, a, b);
    TRY(joined);
    const Plan *join = joined->plan;
    if (expr_is_true(join->condition)) return true;
    double rows[] = {a->plan->estimated_rows, b->plan->estimated_rows};
    bool stays_remote = joined->source != NULL && join->estimated_rows <= 1.5 * (rows[0] + rows[1]);
    bool is_nested_loop = join->join_estimate->key_count == 0 && MIN(rows[0], rows[1]) > 1;
    *pairing = (Pairing){is_nested_loop ? 1 : stays_remote ? 3 : 2, join->estimated_rows};
    return true;
}

/* With nothing connected, the two smallest parts. */
static void smallest_two(const Search *search, size_t *first, size_t *second) {
    size_t found[2] = {SIZE_MAX, SIZE_MAX};
    for (size_t round = 0; round < 2; round++) {
        double least = 0;
        for (size_t i = 0; i < search->count; i++) {
            const JoinPart *part = search->parts[i];
            if (part == NULL || i == found[0]) continue;
            if (found[round] != SIZE_MAX && part->plan->estimated_rows >= least) continue;
            least = part->plan->estimated_rows;
            found[round] = i;
        }
    }
    *first = MIN(found[0], found[1]);
    *second = MAX(found[0], found[1]);
}

/* Only the pairs of the part that has `changed` are tried again; all of them for SIZE_MAX. */
static bool choose_pair(Search *search, size_t changed, size_t *first, size_t *second) {
    Pairing best = {0};
    for (size_t i = 0; i < search->count; i++) {
        for (size_t j = i + 1; search->parts[i] != NULL && j < search->count; j++) {
            if (search->parts[j] == NULL) continue;
            if (changed == SIZE_MAX || i == changed || j == changed) TRY(try_pair(search, i, j));
            Pairing pairing = search->pairings[i * search->count + j];
            if (pairing.rank < best.rank || (pairing.rank == best.rank && pairing.rows >= best.rows)) continue;
            best = pairing;
            *first = i;
            *second = j;
        }
    }
    if (best.rank == 0) smallest_two(search, first, second);
    return true;
}

static Plan *join_all(Search *search) {
    Optimizer *optimizer = search->graph->optimizer;
    size_t first = SIZE_MAX, second = 0;
    for (size_t left = search->count; left > 1; left--) {
        TRY(cancel_check(optimizer->environment->cancel, optimizer->builder->error) &&
            choose_pair(search, first, &first, &second));
        TRY(search->parts[first] =
                graph_join(search->graph, optimizer->builder, search->parts[first], search->parts[second]));
        TRY(estimate_node(optimizer->builder, search->parts[first]->plan));
        search->parts[second] = NULL;
    }
    return search->parts[0]->plan;
}

Plan *graph_search_greedily(const JoinGraph *graph) {
    Builder *builder = graph->optimizer->builder;
    size_t count = graph->parts.count;
    Arena scratch = {0}, trials = {0};
    Search search = {graph, *builder, .count = count};
    search.trials.arena = &trials;
    search.parts = arena_copy(&scratch, graph->parts.items, count * sizeof(JoinPart *), builder->error);
    search.pairings = arena_array(&scratch, count * count, sizeof(Pairing), builder->error);
    Plan *plan = search.parts != NULL && search.pairings != NULL ? join_all(&search) : NULL;
    arena_free(&scratch);
    arena_free(&trials);
    return plan;
}
