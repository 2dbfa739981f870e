/* exec/join_probe.c: runs a hash join's probe side against its table. Unless it spills, the output keeps the probe
 * side's order. */
#include "exec/join.h"

/* Lays out the pairs in hand. A side that they lack is NULL. */
static bool fill_view(Join *join, PairView *view, size_t count, Batch *out, Error *error) {
    TRY(batch_buffer_reserve(&view->buffer, count, error));
    Selection pairs = selection_first(count);
    bool is_sweeping = join->phase == JOIN_SWEEPING;
    for (size_t i = 0; i < view->buffer.count; i++) {
        Vector *vector = &view->buffer.vectors[i];
        PairColumn source = view->sources[i];
        if (source.origin == FROM_BUILD) {
            row_store_gather(join->table->store, source.position, join->pair_builds, pairs, vector);
        } else if (source.origin == FROM_MARK) {
            for (size_t pair = 0; pair < count; pair++) {
                Verdict verdict = is_sweeping ? join->build_verdicts[join->pair_builds[pair]]
                                              : join->probe_verdicts[join->pair_probes[pair]];
                vector->ints[pair] = verdict == VERDICT_MATCHED;
                vector->nulls[pair] = verdict == VERDICT_UNKNOWN;
            }
        } else if (is_sweeping) {
            memset(vector->nulls, true, count);
        } else {
            vector_gather(vector, &join->probe.columns[source.position], join->pair_probes, pairs);
        }
    }
    *out = batch_buffer_rows(&view->buffer, count);
    return true;
}

/* Narrows a selection among the first `count` pairs to those that pass the residual condition. */
static bool select_matches(Join *join, size_t count, Selection *pairs, Error *error) {
    if (join->residual.evaluator == NULL) return true;
    Batch batch;
    TRY(fill_view(join, &join->residual.view, count, &batch, error));
    batch_select(&batch, *pairs);
    pairs->rows = join->passed;
    return evaluator_select(join->residual.evaluator, &batch, join->passed, &pairs->count, error);
}

/* Points the cursor of each row at its chain in a table over some of the keys. */
static void look_up(Join *join, const KeyTable *table, Selection rows) {
    const Vector *keys = join->keys;
    key_table_find(table, keys, rows, join->cursors);
    for (size_t i = 0; i < table->key_count; i++) {
        if (join->nulls_match[i] || !vector_may_have_nulls(&keys[i], rows)) continue;
        SELECTION_EACH (row, rows) {
            if (keys[i].nulls[row]) join->cursors[row] = NO_ROW;
        }
    }
}

/* Whether a probe row's pairs alone do not tell if it has a match. */
static bool needs_verdicts(const Join *join) {
    return join->residual.evaluator != NULL || join->chunk_verdicts != NULL;
}

/* The next pairs, in order. Where a probe row may need padding, that is its last pair. */
static size_t make_pairs(Join *join) {
    const KeyTable table = *join->table;
    RowIndex *probes = join->pair_probes;
    RowId *builds = join->pair_builds;
    bool may_fail = needs_verdicts(join), may_pad = join->pads_probe && !join->has_more_chunks;
    size_t count = 0, at = join->at, most = join->op->execution->batch_rows;
    for (; at < join->probe.row_count && count < most; at++) {
        RowIndex row = join->probe.rows[at];
        RowId id = join->cursors[row];
        bool pads = may_pad && (may_fail || id == NO_ROW);
        for (; id != NO_ROW && count < most; id = key_table_next(&table, id)) {
            probes[count] = row;
            builds[count++] = id;
        }
        if (count == most && (id != NO_ROW || pads)) {
            join->cursors[row] = id;
            break;
        }
        if (!pads) continue;
        probes[count] = row;
        builds[count++] = NO_ROW;
    }
    join->at = at;
    return count;
}

/* Keeps the pairs that match, and the padding of the probe rows that have had no match. */
static bool keep_matches(Join *join, size_t *count, Error *error) {
    Selection matches = {join->passed, 0};
    for (size_t pair = 0; pair < *count; pair++) {
        join->passed[matches.count] = (RowIndex)pair;
        matches.count += join->pair_builds[pair] != NO_ROW;
    }
    TRY(select_matches(join, *count, &matches, error));
    size_t kept = 0;
    for (size_t pair = 0, next = 0; pair < *count; pair++) {
        RowIndex row = join->pair_probes[pair];
        if (next < matches.count && matches.rows[next] == pair) {
            join->probe_verdicts[row] = VERDICT_MATCHED;
            next++;
        } else if (join->pair_builds[pair] != NO_ROW || join->probe_verdicts[row] == VERDICT_MATCHED) {
            continue;
        }
        join->pair_probes[kept] = row;
        join->pair_builds[kept++] = join->pair_builds[pair];
    }
    *count = kept;
    return true;
}

static bool next_pairs(Join *join, size_t *count, Error *error) {
    *count = make_pairs(join);
    if (join->table->next != NULL) row_store_prefetch(join->table->store, join->pair_builds, *count);
    if (needs_verdicts(join) && *count > 0) TRY(keep_matches(join, count, error));
    for (size_t pair = 0; join->sweeps && pair < *count; pair++) {
        if (join->pair_builds[pair] != NO_ROW) join->build_verdicts[join->pair_builds[pair]] = VERDICT_MATCHED;
    }
    return true;
}

static void raise_verdict(Join *join, size_t pair, Verdict verdict) {
    uint8_t *held = &join->probe_verdicts[join->pair_probes[pair]];
    *held = (uint8_t)MAX(*held, verdict);
}

static bool judge_pairs(Join *join, size_t count, bool applies_test, Error *error) {
    Selection matches = selection_first(count);
    TRY(select_matches(join, count, &matches, error));
    if (!applies_test) {
        SELECTION_EACH (pair, matches) raise_verdict(join, pair, VERDICT_MATCHED);
        return true;
    }
    Batch batch;
    Vector truth;
    TRY(fill_view(join, &join->test.view, count, &batch, error));
    batch_select(&batch, matches);
    TRY(evaluator_run(join->test.evaluator, &batch, &truth, error));
    SELECTION_EACH (pair, matches) {
        raise_verdict(join, pair,
                      truth.nulls[pair]  ? VERDICT_UNKNOWN
                      : truth.ints[pair] ? VERDICT_MATCHED
                                         : VERDICT_NONE);
    }
    return true;
}

/* Follows the rows' chains, a few steps of each at a time, until each has reached the `goal` or its end. */
static bool search_chains(Join *join, const KeyTable *table, Selection rows, bool applies_test, Verdict goal,
                          Error *error) {
    look_up(join, table, rows);
    for (size_t steps = 1;; steps = MIN(2 * steps, BATCH_CAPACITY)) {
        size_t searching = 0, count = 0;
        SELECTION_EACH (row, rows) {
            join->active[searching] = (RowIndex)row;
            searching += join->cursors[row] != NO_ROW && join->probe_verdicts[row] < goal;
        }
        if (searching == 0) return true;
        rows = (Selection){join->active, searching};
        size_t share = MIN(steps, BATCH_CAPACITY / searching);
        SELECTION_EACH (row, rows) {
            RowId id = join->cursors[row];
            for (size_t end = count + share; id != NO_ROW && count < end; id = key_table_next(table, id)) {
                join->pair_probes[count] = (RowIndex)row;
                join->pair_builds[count++] = id;
            }
            join->cursors[row] = id;
        }
        TRY(cancel_check(operator_cancel(join->op), error) && judge_pairs(join, count, applies_test, error));
    }
}

/* A test of equalities that is true for no build row can be NULL only where one of the two rows has a NULL key. */
static bool search_unknowns(Join *join, Error *error) {
    const Vector *keys = join->keys;
    for (int wants_null = 0; wants_null < 2; wants_null++) {
        size_t count = 0;
        SELECTION_EACH (row, selection_of(&join->probe)) {
            bool has_null = false;
            for (size_t i = join->plain_key_count; i < join->table->key_count; i++) has_null |= keys[i].nulls[row];
            if (has_null == wants_null && join->probe_verdicts[row] == VERDICT_NONE)
                join->spare[count++] = (RowIndex)row;
        }
        const KeyTable *table = wants_null ? join->by_plain_keys : join->with_null_test_key;
        TRY(search_chains(join, table, (Selection){join->spare, count}, true, VERDICT_UNKNOWN, error));
    }
    return true;
}

static bool is_output(const Join *join, Verdict verdict) {
    return join->kind == JOIN_MARK || (verdict == VERDICT_MATCHED) == (join->kind == JOIN_SEMI);
}

/* A semi, anti or mark join whose left input probes. */
static bool judge_probe_rows(Join *join, size_t *count, Error *error) {
    Selection rows = selection_of(&join->probe);
    bool hashes_test = join->by_plain_keys != NULL;
    TRY(search_chains(join, join->table, rows, join->test.evaluator != NULL && !hashes_test, VERDICT_MATCHED, error));
    if (hashes_test) TRY(search_unknowns(join, error));
    if (join->has_more_chunks) return true;
    size_t kept = 0;
    SELECTION_EACH (row, rows) {
        join->pair_probes[kept] = (RowIndex)row;
        kept += is_output(join, join->probe_verdicts[row]);
    }
    *count = kept;
    return true;
}

static bool mark_matches(Join *join, size_t count, Error *error) {
    Selection matches = selection_first(count);
    TRY(cancel_check(operator_cancel(join->op), error) && select_matches(join, count, &matches, error));
    SELECTION_EACH (pair, matches) join->build_verdicts[join->pair_builds[pair]] = VERDICT_MATCHED;
    return true;
}

/* The next row of a chain that has no match yet. Those that have one leave the chain, unless it is needed again. */
static RowId next_unmatched(Join *join, RowId id) {
    RowId next = key_table_next(join->table, id);
    while (next != NO_ROW && join->build_verdicts[next] == VERDICT_MATCHED) next = key_table_next(join->table, next);
    if (join->table->next != NULL && !join->op->repeats) join->table->next[id] = next;
    return next;
}

/* A semi, anti or mark join whose left input is in the table. */
static bool judge_build_rows(Join *join, Error *error) {
    size_t count = 0;
    look_up(join, join->table, selection_of(&join->probe));
    SELECTION_EACH (row, selection_of(&join->probe)) {
        for (RowId id = join->cursors[row]; id != NO_ROW; id = next_unmatched(join, id)) {
            if (join->build_verdicts[id] == VERDICT_MATCHED) continue;
            join->pair_probes[count] = (RowIndex)row;
            join->pair_builds[count++] = id;
            if (count < BATCH_CAPACITY) continue;
            TRY(mark_matches(join, count, error));
            count = 0;
        }
    }
    return count == 0 || mark_matches(join, count, error);
}

/* Does some of the probing, which may leave `count` pairs to output. */
static bool probe_step(Join *join, size_t *count, Error *error) {
    if (join->at < join->probe.row_count) {
        return cancel_check(operator_cancel(join->op), error) && next_pairs(join, count, error);
    }
    TRY(join_pull_probe_rows(join, error));
    join->at = join->gives_pairs ? 0 : join->probe.row_count;
    if (join->probe.row_count == 0) {
        join->phase = JOIN_SWEEPING;
        return true;
    }
    if (!join->gives_pairs) return join->sweeps ? judge_build_rows(join, error) : judge_probe_rows(join, count, error);
    look_up(join, join->table, selection_of(&join->probe));
    return next_pairs(join, count, error);
}

static size_t sweep(Join *join) {
    size_t count = 0, most = join->op->execution->batch_rows;
    for (; join->sweeps && join->swept < join->table->store->count && count < most; join->swept++) {
        join->pair_builds[count] = (RowId)join->swept;
        count += is_output(join, join->build_verdicts[join->swept]);
    }
    return count;
}

/* Leaves no pairs once it is done with the table. */
static bool join_with_table(Join *join, size_t *count, Error *error) {
    bool needs_build_rows =
        join->builds_left ? join->kind != JOIN_FULL : join->kind == JOIN_INNER || join->kind == JOIN_SEMI;
    if (needs_build_rows && join->table->store->count == 0 && join->chunk_verdicts == NULL) return true;
    while (*count == 0 && join->phase == JOIN_PROBING) TRY(probe_step(join, count, error));
    if (join->phase == JOIN_SWEEPING) *count = sweep(join);
    return true;
}

static bool join_next(Operator *op, Batch *out, Error *error) {
    Join *join = op->state;
    for (size_t count = 0;; join->phase = JOIN_BUILDING) {
        if (join->phase == JOIN_BUILDING) {
            TRY(join_build(join, error));
            join->phase = JOIN_PROBING;
            join->swept = 0;
        }
        TRY(join_with_table(join, &count, error));
        if (count > 0) {
            TRY(fill_view(join, &join->output, count, out, error));
            operator_pace(op, out);
            return true;
        }
        bool found;
        TRY(join_advance(join, &found, error));
        if (!found) return true;
    }
}

static void join_rewind(Operator *op) {
    Join *join = op->state;
    join->phase = JOIN_PROBING;
    join->at = join->probe.row_count = join->swept = 0;
    if (join->sweeps) memset(join->build_verdicts, VERDICT_NONE, join->table->store->count);
}

const OperatorOps join_operator = {sizeof(Join), join_prepare, join_next, join_rewind};
