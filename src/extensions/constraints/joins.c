/* extensions/constraints/joins.c: drops a join that a key makes redundant.
 *
 *     orders o JOIN customers c ON o.customer_id = c.id   =>   orders o WHERE o.customer_id IS NOT NULL
 *
 * A foreign key says that a row whose key has no NULL matches exactly one row of the target. So the target need not be
 * read if nothing but its key is wanted of it, as the row has that itself. The same settles EXISTS, and turns NOT
 * EXISTS into a test for NULL. A left join needs less: only that the target's key is unique. */
#include "constraints.h"

enum { MOST_ITEMS = 256 };

/* Tables joined by inner joins, with the conditions of those and of the filters between them. */
typedef struct Cluster {
    const weir_plan *leaves[MOST_ITEMS];
    const weir_expr *terms[MOST_ITEMS];
    int leaf_count, term_count;
    bool is_unfit; /* too large, or a condition would be evaluated another number of times if it moved */
} Cluster;

/* How a join's terms equate a foreign key's columns with its target's. */
typedef struct Match {
    int count;
    const weir_expr *columns[MOST_KEY_COLUMNS], *targets[MOST_KEY_COLUMNS];
    bool is_used[MOST_ITEMS]; /* for each term */
} Match;

static bool is_call(weir_context *c, const weir_expr *expr, const char *name) {
    return weir_expr_kind(c, expr) == WEIR_EXPR_CALL && same(weir_expr_name(c, expr), name);
}

static void add_terms(weir_context *c, Cluster *cluster, const weir_expr *condition) {
    if (is_call(c, condition, "AND")) {
        const weir_expr *term;
        for (int i = 0; (term = weir_expr_arg(c, condition, i)) != NULL; i++) add_terms(c, cluster, term);
    } else if (cluster->term_count == MOST_ITEMS || weir_expr_is_volatile(c, condition)) {
        cluster->is_unfit = true;
    } else if (!same(weir_expr_value(c, condition), "t")) {
        cluster->terms[cluster->term_count++] = condition;
    }
}

/* Pruning leaves these where a filter reads a column that nothing above it does. */
static bool only_passes(weir_context *c, const weir_plan *plan) {
    const weir_expr *column;
    if (weir_plan_kind(c, plan) != WEIR_PLAN_PROJECT) return false;
    for (int i = 0; (column = weir_plan_column(c, plan, i)) != NULL; i++) {
        if (!weir_expr_equal(c, column, weir_plan_expr(c, plan, i))) return false;
    }
    return true;
}

static void gather(weir_context *c, Cluster *cluster, const weir_plan *plan, int depth) {
    int kind = weir_plan_kind(c, plan);
    if (depth == MOST_ITEMS || cluster->leaf_count == MOST_ITEMS) {
        cluster->is_unfit = true;
    } else if (kind == WEIR_PLAN_INNER_JOIN || kind == WEIR_PLAN_FILTER || only_passes(c, plan)) {
        if (kind != WEIR_PLAN_PROJECT) add_terms(c, cluster, weir_plan_expr(c, plan, 0));
        for (int i = 0; weir_plan_input(c, plan, i) != NULL; i++)
            gather(c, cluster, weir_plan_input(c, plan, i), depth + 1);
    } else {
        cluster->leaves[cluster->leaf_count++] = plan;
    }
}

/* ---- Columns ---- */

static bool gives(weir_context *c, const weir_plan *plan, const weir_expr *wanted) {
    const weir_expr *column;
    for (int i = 0; (column = weir_plan_column(c, plan, i)) != NULL; i++) {
        if (weir_expr_equal(c, column, wanted)) return true;
    }
    return false;
}

/* The scan from which a column comes up unchanged, or NULL. An outer join on the way may have made it NULL. */
static const weir_plan *find_origin(weir_context *c, const weir_plan *plan, const weir_expr *column) {
    if (!gives(c, plan, column)) return NULL;
    while (plan != NULL && weir_plan_kind(c, plan) != WEIR_PLAN_SCAN) {
        const weir_plan *input;
        for (int i = 0; (input = weir_plan_input(c, plan, i)) != NULL && !gives(c, input, column); i++) continue;
        plan = input;
    }
    return plan;
}

static const weir_expr *column_named(weir_context *c, const weir_plan *scan, const char *name) {
    const weir_expr *column;
    for (int i = 0; (column = weir_plan_column(c, scan, i)) != NULL && !same(weir_expr_name(c, column), name); i++)
        continue;
    return column;
}

static bool is_integer(const char *type) {
    return same(type, "smallint") || same(type, "integer") || same(type, "bigint");
}
static bool is_text(const char *type) { return same(type, "text") || same(type, "character varying"); }

/* Looks through the casts that keep different values different. */
static const weir_expr *as_column(weir_context *c, const weir_expr *expr) {
    while (is_call(c, expr, "::")) {
        const char *to = weir_expr_type(c, expr), *from = weir_expr_type(c, expr = weir_expr_arg(c, expr, 0));
        if (!(is_text(from) && is_text(to)) && !(is_integer(from) && (same(to, "bigint") || same(to, "numeric"))))
            return NULL;
    }
    return weir_expr_kind(c, expr) == WEIR_EXPR_COLUMN ? expr : NULL;
}

/* What the term says that the column equals, or NULL. */
static const weir_expr *equated_with(weir_context *c, const weir_expr *term, const weir_expr *column) {
    for (int side = 0; side < 2 && is_call(c, term, "="); side++) {
        if (weir_expr_equal(c, as_column(c, weir_expr_arg(c, term, side)), column))
            return weir_expr_arg(c, term, 1 - side);
    }
    return NULL;
}

/* 1.0 equals 1.00, but cannot be shown in its place. */
static bool can_stand_for(weir_context *c, const weir_expr *column, const weir_expr *target) {
    const char *from = weir_expr_type(c, column), *to = weir_expr_type(c, target);
    if ((is_integer(from) && is_integer(to)) || (is_text(from) && is_text(to))) return true;
    return same(from, to) && (same(to, "uuid") || same(to, "date") || same(to, "bytea") ||
                              strncmp(to, "timestamp", strlen("timestamp")) == 0);
}

/* ---- Foreign keys ---- */

static bool match_key(weir_context *c, const Cluster *cluster, const Key *key, const weir_plan *scan,
                      const weir_plan *target, Match *match) {
    *match = (Match){key->columns.count};
    for (int i = 0; i < match->count; i++) {
        match->columns[i] = column_named(c, scan, key->columns.items[i]);
        match->targets[i] = column_named(c, target, key->target_columns.items[i]);
        bool is_equated = false;
        for (int at = 0; at < cluster->term_count; at++) {
            const weir_expr *other = as_column(c, equated_with(c, cluster->terms[at], match->targets[i]));
            if (weir_expr_equal(c, other, match->columns[i])) is_equated = match->is_used[at] = true;
        }
        if (!is_equated) return false;
    }
    return true;
}

static bool is_read(weir_context *c, const Cluster *cluster, const Match *match, const weir_expr *column) {
    for (int at = 0; at < cluster->term_count; at++) {
        if (!match->is_used[at] && weir_expr_reads(c, cluster->terms[at], column)) return true;
    }
    return weir_is_needed(c, column);
}

static bool reads_only_key(weir_context *c, const Cluster *cluster, const Match *match, const weir_plan *target) {
    const weir_expr *column;
    for (int i = 0; (column = weir_plan_column(c, target, i)) != NULL; i++) {
        bool has_stand_in = false;
        for (int at = 0; at < match->count; at++)
            has_stand_in |=
                weir_expr_equal(c, match->targets[at], column) && can_stand_for(c, match->columns[at], column);
        if (!has_stand_in && is_read(c, cluster, match, column)) return false;
    }
    return true;
}

/* Finds a foreign key, of a table within `within`, that makes the scan of its target needless. */
static bool find_match(weir_context *c, const Cluster *cluster, const weir_plan *within, const weir_plan *target,
                       Match *match) {
    const char *table = weir_plan_table(c, target);
    const weir_expr *column;
    for (int i = 0; table != NULL && (column = weir_plan_column(c, target, i)) != NULL; i++) {
        for (int at = 0; at < cluster->term_count; at++) {
            const weir_expr *other = as_column(c, equated_with(c, cluster->terms[at], column));
            const weir_plan *scan = other != NULL ? find_origin(c, within, other) : NULL;
            if (scan == NULL) continue;
            for (const Key *key = keys_list(c, scan); key->name != NULL; key++) {
                if (same(key->target, table) && match_key(c, cluster, key, scan, target, match) &&
                    reads_only_key(c, cluster, match, target))
                    return true;
            }
        }
    }
    return false;
}

static const weir_expr *conjoin(weir_context *c, const weir_expr *all, const weir_expr *term) {
    return all == NULL ? term : weir_expr_make(c, "$1 AND $2", 2, (const weir_expr *[]){all, term});
}

static const weir_expr *key_is_whole(weir_context *c, const Match *match) {
    const weir_expr *all = NULL;
    for (int i = 0; i < match->count; i++)
        all = conjoin(c, all, weir_expr_make(c, "$1 IS NOT NULL", 1, &match->columns[i]));
    return all;
}

/* The input's rows that would have matched, with the target's key where that is read. */
static const weir_plan *without_target(weir_context *c, const Cluster *cluster, const Match *match,
                                       const weir_plan *input) {
    const weir_plan *plan = weir_plan_filter(c, input, key_is_whole(c, match));
    for (int i = 0; i < match->count; i++) {
        if (!is_read(c, cluster, match, match->targets[i])) continue;
        const char *cast = weir_print(c, "$1::%s", weir_expr_type(c, match->targets[i]));
        plan = weir_plan_compute(c, plan, match->targets[i], weir_expr_make(c, cast, 1, &match->columns[i]));
    }
    /* A filter each: the tidying that follows merges them, and sinks them into the joins again. */
    for (int at = 0; at < cluster->term_count; at++) {
        if (!match->is_used[at]) plan = weir_plan_filter(c, plan, cluster->terms[at]);
    }
    return plan;
}

static const weir_plan *drop_inner(weir_context *c, const Cluster *cluster) {
    Match match;
    for (int target = 0; target < cluster->leaf_count; target++) {
        if (!key_may_refer_to(c, cluster->leaves[target])) continue;
        for (int other = 0; other < cluster->leaf_count; other++) {
            if (other == target || !find_match(c, cluster, cluster->leaves[other], cluster->leaves[target], &match))
                continue;
            const weir_plan *rest = NULL;
            for (int i = 0; i < cluster->leaf_count; i++) {
                if (i == target) continue;
                rest = rest == NULL ? cluster->leaves[i]
                                    : weir_plan_join(c, WEIR_PLAN_INNER_JOIN, rest, cluster->leaves[i],
                                                     weir_expr_make(c, "true", 0, NULL));
            }
            return without_target(c, cluster, &match, rest);
        }
    }
    return NULL;
}

static const weir_plan *drop_anti(weir_context *c, const Cluster *cluster, const Match *match, const weir_plan *left) {
    for (int at = 0; at < cluster->term_count; at++) {
        if (!match->is_used[at]) return NULL;
    }
    return weir_plan_filter(c, left, weir_expr_make(c, "NOT $1", 1, (const weir_expr *[]){key_is_whole(c, match)}));
}

/* ---- Unique keys ---- */

static bool reads_any(weir_context *c, const weir_expr *expr, const weir_plan *scan) {
    const weir_expr *column;
    for (int i = 0; (column = weir_plan_column(c, scan, i)) != NULL; i++) {
        if (weir_expr_reads(c, expr, column)) return true;
    }
    return false;
}

static bool pins(weir_context *c, const Cluster *cluster, const weir_plan *scan, const Names *names) {
    for (int i = 0; i < names->count; i++) {
        const weir_expr *column = column_named(c, scan, names->items[i]);
        bool is_pinned = false;
        for (int at = 0; at < cluster->term_count && !is_pinned; at++) {
            const weir_expr *other = equated_with(c, cluster->terms[at], column);
            is_pinned = other != NULL && !reads_any(c, other, scan);
        }
        if (!is_pinned) return false;
    }
    return true;
}

/* The columns that a foreign key refers to are unique too. */
static bool matches_at_most_one(weir_context *c, const Cluster *cluster, const weir_plan *scan) {
    const char *table = weir_plan_table(c, scan);
    for (const Key *key = keys_list(c, NULL); key->name != NULL; key++) {
        bool is_foreign = key->kind == KEY_FOREIGN;
        if (same(is_foreign ? key->target : key->table, table) &&
            pins(c, cluster, scan, is_foreign ? &key->target_columns : &key->columns))
            return true;
    }
    return false;
}

static bool is_unread(weir_context *c, const weir_plan *plan) {
    const weir_expr *column;
    for (int i = 0; (column = weir_plan_column(c, plan, i)) != NULL; i++) {
        if (weir_is_needed(c, column)) return false;
    }
    return true;
}

const weir_plan *drop_redundant_join(weir_context *c, void *data, const weir_plan *plan) {
    int kind = weir_plan_kind(c, plan);
    bool is_inner = kind == WEIR_PLAN_INNER_JOIN;
    if (!is_inner && kind != WEIR_PLAN_LEFT_JOIN && kind != WEIR_PLAN_SEMI_JOIN && kind != WEIR_PLAN_ANTI_JOIN)
        return NULL;
    const weir_plan *left = weir_plan_input(c, plan, 0), *right = weir_plan_input(c, plan, 1);
    Cluster cluster = {0};
    gather(c, &cluster, is_inner ? plan : right, 0);
    if (!is_inner) add_terms(c, &cluster, weir_plan_expr(c, plan, 0));
    if (cluster.is_unfit) return NULL;
    if (is_inner) return drop_inner(c, &cluster);
    const weir_plan *target = cluster.leaves[0];
    if (cluster.leaf_count != 1 || weir_plan_kind(c, target) != WEIR_PLAN_SCAN) return NULL;
    if (kind == WEIR_PLAN_LEFT_JOIN)
        return is_unread(c, right) && matches_at_most_one(c, &cluster, target) ? left : NULL;
    Match match;
    if (!find_match(c, &cluster, left, target, &match)) return NULL;
    return kind == WEIR_PLAN_SEMI_JOIN ? without_target(c, &cluster, &match, left)
                                       : drop_anti(c, &cluster, &match, left);
}
