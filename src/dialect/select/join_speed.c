/* dialect/select/join_speed.c: keeps a join local where the source would read one input again for each row of the
 * other. Weir's own hash join reads each input once. */
#include <math.h>

#include "dialect/select/parts.h"
#include "plan/join_keys.h"

/* A nested loop over fewer pairs than this is over before shipping the inputs would be. */
static const double FEW_PAIRS = 250000;

/* How many times Weir's own work a source's loop may take, as it saves shipping the rows. */
static const double TOLERATED_FACTOR = 10;

static bool is_followed_by(Text text, const char *at, const char *next) {
    return text_starts_with(text_slice(text, (size_t)(at - text.data), text.length), next);
}

/* An index serves only a column that stands alone on one side of an equals sign, which is up to the dialect's entries.
 */
static bool is_equated(List terms, const Sql *column) {
    LIST_EACH (const Sql, term, terms) {
        Text text = term->text, name = column->text;
        const char *end = text.data + text.length;
        for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), name.data, name.length)) != NULL; at++) {
            Text before = text_slice(text, 0, (size_t)(at - text.data));
            const char *after = at + name.length;
            if ((before.length == 0 || text_is(before, "(")) && is_followed_by(text, after, " = ")) return true;
            if (text_ends_with(before, " = ") && (after == end || is_followed_by(text, after, ")"))) return true;
        }
    }
    return false;
}

static bool leads_an_index(const Column *stored) {
    LIST_EACH (const TableIndex, index, stored->table->indexes) {
        if (index->predicate != NULL || index->parts.count == 0) continue;
        if (((const IndexPart *)index->parts.items[0])->column == (int)stored->position) return true;
    }
    return false;
}

static bool can_seek(const Writer *writer, const Select *side, List terms, bool is_subquery) {
    bool builds_index = !is_subquery && dialect_has(writer->dialect, FEATURE_AUTOMATIC_INDEX);
    LIST_EACH (const Binding, binding, side->columns) {
        const Term *term = binding->term;
        if (!term->is_column) continue;
        /* A subquery's column is called c1, whatever table it comes from. */
        bool is_in_table = term->stored != NULL && !ascii_is_digit(term->bare->text.data[term->bare->text.length - 1]);
        if (!builds_index && !(is_in_table && leads_an_index(term->stored))) continue;
        if (is_equated(terms, term->bare != NULL ? term->bare : term->value)) return true;
    }
    return false;
}

static bool sends_a_key(List keys, List terms) {
    LIST_EACH (const JoinKey, key, keys) {
        if (!key->nulls_match) return terms.count > 0;
    }
    return false;
}

bool check_join_speed(Writer *writer, const Plan *join, const Select *left, const Select *right, List terms) {
    JoinKind kind = join->join.kind;
    List keys = {0}, rest = {0};
    TRY(join_split_keys(writer->builder, join, join->condition, &keys, &rest));
    bool hashes = dialect_has(writer->dialect, FEATURE_HASH_JOIN) &&
                  (kind != JOIN_MARK || dialect_has(writer->dialect, FEATURE_SUBQUERIES_AS_JOINS));
    if (hashes && sends_a_key(keys, terms)) return true;
    /* A source that can neither hash nor index a subquery's rows may run it again for every row, in either order. */
    bool repeats_subquery = !dialect_has(writer->dialect, FEATURE_HASH_JOIN) &&
                            !dialect_has(writer->dialect, FEATURE_AUTOMATIC_INDEX) &&
                            (left->has_subquery || right->has_subquery);
    if (repeats_subquery) {
        return left->rows_read * right->rows_read <= FEW_PAIRS ||
               writer_refuse(writer, "the source may run a subquery again for every row of this join");
    }
    if (can_seek(writer, right, terms, kind > JOIN_FULL) ||
        (kind == JOIN_INNER && can_seek(writer, left, terms, false))) {
        return true;
    }
    double pairs = left->rows * (hashes ? right->rows : fmax(right->rows_read, right->rows));
    if (kind == JOIN_INNER) pairs = fmin(pairs, right->rows * fmax(left->rows_read, left->rows));
    double local_work = left->rows_read + right->rows_read + (keys.count == 0 ? left->rows * right->rows : 0);
    return pairs <= fmax(FEW_PAIRS, TOLERATED_FACTOR * local_work) ||
           writer_refuse(writer, "the source has no index for this join, and would compare every pair of rows");
}
