#include "source/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "plan/summary.h"

/* In a sample, a value that comes less often may be no more common than one that was missed. */
enum { LEAST_COMMON_COUNT = 3 };

typedef struct Sampled {
    const Value *value;
    TypeId type;
    size_t place; /* in the sample */
} Sampled;

static int compare_sampled(const void *a, const void *b) {
    const Sampled *left = a, *right = b;
    return value_compare(left->type, left->value, right->value);
}

static size_t run_length(const Sampled *sorted, size_t start, size_t count) {
    size_t end = start + 1;
    while (end < count && compare_sampled(&sorted[start], &sorted[end]) == 0) end++;
    return end - start;
}

/* Spearman's. */
static double rank_correlation(const Sampled *sorted, size_t count) {
    double squares = 0, n = (double)count;
    for (size_t i = 0; i < count; i++) squares += pow((double)i - (double)sorted[i].place, 2);
    return count < 2 ? 1 : 1 - 6 * squares / (n * (n * n - 1));
}

/* By how often two sampled rows agree. Where none do, the sample cannot tell, unless it is the whole table. */
static double estimate_distinct(const Sampled *sorted, size_t count, double rows) {
    double seen = 0, agreeing = 0, singles = 0, n = (double)count;
    for (size_t at = 0, run; at < count; at += run) {
        run = run_length(sorted, at, count);
        seen++;
        singles += run == 1;
        agreeing += (double)run * (double)(run - 1);
    }
    if (n >= rows || singles == 0) return seen;
    return agreeing == 0 ? 0 : fmin(rows, fmax(seen + singles, n * (n - 1) / agreeing));
}

static bool summarize(Description *description, const Sampled *sorted, size_t count, size_t sampled_rows,
                      ColumnSummary *summary) {
    Value *values = arena_array(description->arena, count, sizeof *values, description->error);
    double *shares = arena_array(description->arena, count, sizeof *shares, description->error);
    TRY(values && shares);
    size_t least = (double)sampled_rows >= description->table->rows ? 1 : LEAST_COMMON_COUNT;
    for (size_t at = 0, run; at < count; at += run) {
        run = run_length(sorted, at, count);
        Value value = *sorted[at].value;
        TRY(value_keep(sorted[at].type, description->arena, &value, description->error));
        if (run >= least) {
            shares[summary->common_count] = (double)run / (double)sampled_rows;
            values[summary->common_count++] = value;
        }
        for (size_t i = 0; run < least && i < run; i++) values[count - ++summary->bound_count] = value;
    }
    summary->common = values;
    summary->shares = shares;
    summary->bounds = values + count - summary->bound_count;
    summary->null_share = 1 - (double)count / (double)sampled_rows;
    summary->correlation = rank_correlation(sorted, count);
    return true;
}

bool statistics_from_sample(Description *description, TableColumn *column, const Value *values, size_t count) {
    if (count == 0 || !type_is_comparable(column->type)) return true;
    Arena scratch = {0};
    Sampled *sorted = arena_array(&scratch, count, sizeof *sorted, description->error);
    ColumnSummary *summary = arena_alloc(description->arena, sizeof *summary, description->error);
    bool ok = sorted != NULL && summary != NULL;
    size_t present = 0;
    for (size_t i = 0; ok && i < count; i++) {
        sorted[present] = (Sampled){&values[i], column->type.id, present};
        present += !values[i].is_null;
    }
    if (ok) qsort(sorted, present, sizeof *sorted, compare_sampled);
    ok = ok && summarize(description, sorted, present, count, summary);
    if (ok) column->summary = summary;
    if (ok && column->distinct_values == 0)
        column->distinct_values =
            estimate_distinct(sorted, present, description->table->rows * (1 - summary->null_share));
    arena_free(&scratch);
    return ok;
}
