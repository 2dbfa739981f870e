/* optimizer/joins/greedy.c: of all the pairs that a condition connects, join the one whose result is smallest, and
 * repeat. Pairs of one source go first unless they multiply rows, since the source then ships only the result. */
#include "optimizer/estimate.h"
#include "optimizer/estimate/join.h"
#include "optimizer/joins/graph.h"

/* Tables that share one key are all connected, so a part is tried with no more partners once it has so many. */
enum { MOST_PARTNERS = 32 };

/* The later, the sooner it is joined. */
typedef enum Rank { RANK_NESTED_LOOP, RANK_KEYED, RANK_REMOTE } Rank;

typedef struct Pairing {
    size_t first, second; /* parts, in that order */
    Rank rank;
    double rows;
} Pairing;

typedef struct Search {
    const JoinGraph *graph;
    Builder scratch;  /* for the length of the search */
    Builder trials;   /* for joins that are only looked at */
    JoinPart **parts; /* NULL once merged into another */
    size_t count;
    List pairings; /* of Pairing */
} Search;

static bool try_pair(Search *search, size_t first, size_t second, size_t *partners) {
    const JoinPart *a = search->parts[first], *b = search->parts[second];
    if (a == NULL || b == NULL || !graph_connects(a, b)) return true;
    arena_reset(search->trials.arena);
    const Plan *join = graph_try_join(search->graph, &search->trials, a, b);
    TRY(join);
    if (expr_is_true(join->condition)) return true;
    double rows[] = {a->plan->estimated_rows, b->plan->estimated_rows};
    bool stays_remote =
        a->source != NULL && a->source == b->source && join->estimated_rows <= 1.5 * (rows[0] + rows[1]);
    bool is_nested_loop = join->join_estimate->key_count == 0 && MIN(rows[0], rows[1]) > 1;
    *partners += !is_nested_loop;
    Pairing *pairing = builder_alloc(&search->scratch, sizeof *pairing);
    TRY(builder_push(&search->scratch, &search->pairings, pairing));
    *pairing = (Pairing){first, second,
                         is_nested_loop ? RANK_NESTED_LOOP
                         : stays_remote ? RANK_REMOTE
                                        : RANK_KEYED,
                         join->estimated_rows};
    return true;
}

/* Tries a part with the others, from the one at `from` on. */
static bool find_partners(Search *search, size_t part, size_t from) {
    TRY(cancel_check(search->graph->optimizer->environment->cancel, search->scratch.error));
    for (size_t other = from, partners = 0; other < search->count && partners < MOST_PARTNERS; other++) {
        if (other != part) TRY(try_pair(search, MIN(part, other), MAX(part, other), &partners));
    }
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

/* Of equals, the pair that comes first in the query. */
static bool is_better(const Pairing *a, const Pairing *b) {
    if (a->rank != b->rank) return a->rank > b->rank;
    if (a->rows != b->rows) return a->rows < b->rows;
    return a->first != b->first ? a->first < b->first : a->second < b->second;
}

/* Also drops every pairing of the two. */
static void take_best_pair(Search *search, size_t *first, size_t *second) {
    if (search->pairings.count == 0) {
        smallest_two(search, first, second);
        return;
    }
    const Pairing *best = search->pairings.items[0];
    LIST_EACH (const Pairing, pairing, search->pairings) {
        if (is_better(pairing, best)) best = pairing;
    }
    size_t a = *first = best->first, b = *second = best->second, kept = 0;
    LIST_EACH (Pairing, pairing, search->pairings) {
        if (pairing->first != a && pairing->first != b && pairing->second != a && pairing->second != b)
            search->pairings.items[kept++] = pairing;
    }
    search->pairings.count = kept;
}

static Plan *join_all(Search *search) {
    Builder *builder = search->graph->optimizer->builder;
    JoinPart **parts = search->parts;
    for (size_t i = 0; i < search->count; i++) TRY(find_partners(search, i, i + 1));
    for (size_t left = search->count, first, second; left > 1; left--) {
        take_best_pair(search, &first, &second);
        TRY(parts[first] = graph_join(search->graph, builder, parts[first], parts[second]));
        parts[second] = NULL;
        TRY(estimate_node(builder, parts[first]->plan) && find_partners(search, first, 0));
    }
    return parts[0]->plan;
}

Plan *graph_search_greedily(const JoinGraph *graph) {
    Builder *builder = graph->optimizer->builder;
    Arena scratch = {0}, trials = {0};
    Search search = {graph, *builder, *builder, .count = graph->parts.count};
    search.scratch.arena = &scratch;
    search.trials.arena = &trials;
    search.parts = arena_copy(&scratch, graph->parts.items, search.count * sizeof(JoinPart *), builder->error);
    Plan *plan = search.parts != NULL ? join_all(&search) : NULL;
    arena_free(&scratch);
    arena_free(&trials);
    return plan;
}
