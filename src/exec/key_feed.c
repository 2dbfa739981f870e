#include "exec/key_feed.h"

#include "exec/join.h"
#include "exec/sorter.h"
#include "plan/plan_walk.h"
#include "types/integer.h"

enum {
    FEW_VALUES = 10,          /* statistics that show so few may just be old */
    MAX_HINTED_KEYS = 10000,  /* in the condition of a table that is read without SQL */
    FEW_KEYS = 1000,          /* so few cost next to nothing, and guard against a scan that was underestimated */
    ROWS_PER_KEY = 1,         /* a source spends as long on reading and planning for one key as on shipping so many */
    ROWS_PER_SEEK = 125,      /* by its default costs, PostgreSQL would as soon read so many in order as find one */
    MAX_UNINDEXED_BATCHES = 4 /* each reads the whole table, which takes about a sixth as long as shipping it */
};

#define MAX_USEFUL_SHARE 0.6

/* The table's column that a target is, casts aside; or NULL. */
static const Column *stored_column(const Expr *target) {
    while (target->kind == EXPR_CALL && function_is_cast(target->function)) target = expr_arg(target, 0);
    return target->kind == EXPR_COLUMN && target->column->table != NULL ? target->column : NULL;
}

/* An index that starts with the target, a unique one of only that column if there is one; or NULL. */
static const TableIndex *find_index(const Expr *target) {
    const Column *column = stored_column(target);
    const TableIndex *found = NULL;
    if (column == NULL) return NULL;
    LIST_EACH (const TableIndex, index, column->table->indexes) {
        const IndexPart *first = index->parts.count > 0 ? index->parts.items[0] : NULL;
        if (first == NULL || first->column != (int)column->position || index->predicate != NULL) continue;
        if (found == NULL || (index->is_unique && index->parts.count == 1)) found = index;
    }
    return found;
}

/* How many values the target takes before any filter; 0 if that is not known. */
static double known_values(const Expr *target) {
    const Column *column = stored_column(target);
    if (column == NULL) return 0;
    const TableIndex *index = find_index(target);
    if (index != NULL && index->is_unique && index->parts.count == 1) return MAX(column->table->rows, 0);
    return column->table->columns[column->position].distinct_values;
}

static bool orders_or_limits(const Plan *plan, const void *context) {
    return plan->kind == PLAN_SORT || plan->kind == PLAN_LIMIT || plan->kind == PLAN_DISTINCT_ON ||
           (plan->kind == PLAN_SCAN && plan->scan.sample != NULL);
}

/* Whether its rows for some keys, followed by its rows for the others, are as good as its rows for all. */
static bool can_split(const Plan *scan) {
    const Plan *fragment = scan->kind == PLAN_REMOTE ? scan->remote.fragment : NULL;
    return fragment != NULL && !plan_any(fragment, orders_or_limits, NULL) && !plan_is_volatile(fragment);
}

/* Whether the source would use an index for so many keys. If not, each slice of them would read the whole table. */
static bool will_seek(const Expr *target, size_t key_count) {
    if (find_index(target) == NULL) return false;
    const Table *table = stored_column(target)->table;
    return traits_have(table->traits, "cheap_seeks") || (double)key_count * ROWS_PER_SEEK < table->rows;
}

static double scan_rows(const Plan *scan) {
    double rows = scan->kind == PLAN_REMOTE ? scan->remote.query.rows : scan->estimated_rows;
    return rows < 0 ? INFINITY : MAX(rows, 1);
}

/* Keys that leave most of a column's values are of no use, however few they are. */
static double most_useful_keys(const Plan *scan, const Expr *target, struct KeyWorth worth) {
    double values = known_values(target);
    if (scan->kind == PLAN_SCAN || values <= FEW_VALUES) return worth.most_keys;
    return MIN(worth.most_keys, MAX_USEFUL_SHARE * MAX(values, worth.domain));
}

static double most_sendable_keys(const Plan *scan, const Expr *target, size_t limit) {
    if (!can_split(scan) || limit == 0) return (double)limit;
    return find_index(target) != NULL ? INFINITY : (double)limit * MAX_UNINDEXED_BATCHES;
}

/* Drops NULLs, and integers that no value of the target's type can equal. */
static Selection possible_keys(const Vector *keys, size_t count, TypeId type, RowIndex *room) {
    bool checks_range = type_is_integer(type) && type < keys->type;
    size_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        room[kept] = (RowIndex)row;
        kept += !keys->nulls[row] && (!checks_range || integer_fits(keys->ints[row], type));
    }
    return (Selection){room, kept};
}

/* The distinct keys in one column of a join's table. It gives up once they are more than `most`. */
static RowStore *collect(const RowStore *rows, size_t column, TypeId type, double most, Operator *scan, Arena *arena,
                         Error *error) {
    Vector keys;
    RowIndex room[BATCH_CAPACITY];
    TRY(vector_init(&keys, rows->columns[column].type.id, MIN(rows->count + 1, BATCH_CAPACITY), arena, error));
    KeyTable *distinct = key_table_create(&keys, 1, 0, arena, error);
    TRY(distinct);
    for (size_t done = 0; done < rows->count && (double)distinct->store->count <= most; done += BATCH_CAPACITY) {
        size_t count = MIN(rows->count - done, BATCH_CAPACITY);
        Batch batch = {&keys, 1};
        row_store_read(rows, column, done, count, &keys);
        batch_select(&batch, possible_keys(&keys, count, type, room));
        TRY(cancel_check(operator_cancel(scan), error) && key_table_keep_new(distinct, &keys, &batch, room, error));
    }
    return distinct->store;
}

static bool list_keys(Operator *scan, RowStore *keys, KeyList *list, Error *error) {
    TRY(sort_store(keys, (SortOrder){&(SortColumn){0}, 1}, SIZE_MAX, operator_cancel(scan), error));
    Value *values = arena_array(&scan->arena, keys->count, sizeof *values, error);
    TRY(values);
    for (size_t i = 0; i < keys->count; i++) {
        values[i] = row_store_get(keys, i, 0);
        TRY(value_keep(list->type, &scan->arena, &values[i], error));
    }
    list->values = values;
    list->count = keys->count;
    return true;
}

/* Inserts a candidate, in order of share, unless its join is not ready or it has too many keys. */
static bool offer(Operator *scan, Operator *join, const KeyFeed *feed, size_t at, List *candidates, Error *error) {
    const Expr *key = feed->keys.items[at], *target = feed->targets.items[at];
    TypeId type = target->type.id;
    size_t column;
    const KeyTable *table = join_built_table(join, key, &column);
    if (table == NULL || (key->type.id != type && !(type_is_integer(type) && type_is_integer(key->type.id))))
        return true;
    size_t limit = scan->plan->kind == PLAN_REMOTE ? key_list_limit(scan->plan, type) : MAX_HINTED_KEYS;
    double most =
        MIN(most_useful_keys(scan->plan, target, feed->worth[at]), most_sendable_keys(scan->plan, target, limit));
    bool are_distinct = table->key_count == 1 && table->next == NULL;
    if (are_distinct && (double)table->store->count > most + 1) return true; /* one may be NULL */
    FedKeys fed = {{target, type}, join, limit};
    Arena scratch = {0};
    RowStore *keys = collect(table->store, column, type, most, scan, &scratch, error);
    bool is_useful = keys != NULL && (double)keys->count <= most;
    bool ok = keys != NULL && (!is_useful || list_keys(scan, keys, &fed.list, error));
    arena_free(&scratch);
    if (!ok || !is_useful) return ok;
    fed.can_slice = can_split(scan->plan) && will_seek(target, fed.list.count);
    fed.share = MIN((double)fed.list.count / MAX(feed->worth[at].domain, 1), 1);
    TRY(list_push_made(&scan->arena, candidates, arena_copy(&scan->arena, &fed, sizeof fed, error), error));
    void **items = candidates->items;
    for (size_t i = candidates->count - 1; i > 0 && ((FedKeys *)items[i - 1])->share > fed.share; i--) {
        void *moved = items[i];
        items[i] = items[i - 1];
        items[i - 1] = moved;
    }
    return true;
}

static bool has_target(List chosen, const Expr *target) {
    LIST_EACH (const FedKeys, fed, chosen) {
        if (expr_equal(fed->list.target, target)) return true;
    }
    return false;
}

bool key_feed_choose(Operator *scan, List *chosen, bool *is_hopeless, Error *error) {
    List candidates = {0};
    LIST_EACH (const KeyFeed, feed, scan->plan->key_feeds) {
        Operator *join = scan->parent;
        while (join != NULL && join->plan != feed->join) join = join->parent;
        for (size_t i = 0; join != NULL && i < feed->keys.count; i++) {
            TRY(offer(scan, join, feed, i, &candidates, error));
        }
    }
    double rows = scan_rows(scan->plan);
    LIST_EACH (const FedKeys, fed, candidates) {
        const KeyList *list = &fed->list;
        *is_hopeless |= list->count == 0;
        bool still_pays = scan->plan->kind == PLAN_SCAN || list->count <= FEW_KEYS ||
                          (double)list->count * ROWS_PER_KEY < rows * (1 - fed->share);
        if (chosen->count > 0 && (list->count > fed->limit || has_target(*chosen, list->target) || !still_pays))
            continue;
        TRY(list_push(&scan->arena, chosen, fed, error));
        rows = MAX(rows * fed->share, 1);
    }
    return true;
}

bool key_feed_has_enough(const Operator *join) {
    const Operator *op = join;
    if (join->plan->join.enough_rows == 0) return false;
    while (op->parent->plan->kind != PLAN_SORT) op = op->parent;
    return op->statistics.rows >= (uint64_t)join->plan->join.enough_rows;
}

Source *key_feed_lookup_source(const Plan *input, const Plan *join) {
    const Plan *plan = input;
    if (plan_is_volatile(plan)) return NULL;
    while (plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT) plan = plan_input(plan, 0);
    if (!can_split(plan)) return NULL;
    LIST_EACH (const KeyFeed, feed, plan->key_feeds) {
        LIST_EACH (const Expr, target, feed->targets) {
            if (feed->join == join && find_index(target) != NULL) return plan->remote.query.source;
        }
    }
    return NULL;
}
