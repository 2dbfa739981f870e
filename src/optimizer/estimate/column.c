#include "optimizer/estimate/column.h"

#include <math.h>

#include "eval/eval.h"
#include "plan/expr_walk.h"
#include "plan/summary.h"
#include "types/datetime/calendar.h"
#include "types/datetime/zone.h"
#include "types/numeric.h"

static const double UNKNOWN_NULL_SHARE = 0.05;

/* Beyond the last bound there may be rows that are newer than the statistics: so many of one bound's share. */
static const double BEYOND_THE_BOUNDS = 0.1;

double table_rows(const Table *table) { return table->rows < 0 ? UNKNOWN_ROWS : fmax(table->rows, 1); }

static bool find_column(const Expr *expr, const void *found) {
    if (expr->kind == EXPR_COLUMN) *(const Column **)found = expr->column;
    return expr->kind == EXPR_COLUMN;
}

const Column *expr_first_column(const Expr *expr) {
    const Column *found = NULL;
    expr_any(expr, find_column, &found);
    return found;
}

const Column *expr_plain_column(const Expr *expr) {
    while (expr->kind == EXPR_CALL && function_is_cast(expr->function)) expr = expr_arg(expr, 0);
    return expr->kind == EXPR_COLUMN ? expr->column : NULL;
}

const Column *expr_stored_column(const Expr *expr) {
    const Column *column = expr_plain_column(expr);
    return column != NULL && column->table != NULL ? column : NULL;
}

static const TableColumn *stored(const Column *column) { return &column->table->columns[column->position]; }

bool column_leads_an_index(const Column *column) {
    LIST_EACH (const TableIndex, index, column->table->indexes) {
        const IndexPart *part = index->parts.count > 0 ? index->parts.items[0] : NULL;
        if (part != NULL && part->column == (int)column->position && index->predicate == NULL) return true;
    }
    return false;
}

double column_distinct(const Column *column) {
    double rows = table_rows(column->table);
    if (stored(column)->distinct_values > 0) return fmax(stored(column)->distinct_values, 1);
    LIST_EACH (const TableIndex, index, column->table->indexes) {
        if (!index->is_unique || index->parts.count != 1) continue;
        if (((const IndexPart *)index->parts.items[0])->column == (int)column->position) return rows;
    }
    if (column->type.id == TYPE_BOOL) return 2;
    /* With a summary, a sample has found no value twice. */
    bool has_many = type_is_integer(column->type.id) || stored(column)->summary != NULL;
    return fmin(rows, fmax(sqrt(rows), has_many ? rows / 10 : 10));
}

double column_null_share(const Column *column) {
    if (stored(column)->not_null) return 0;
    return stored(column)->summary != NULL ? stored(column)->summary->null_share : UNKNOWN_NULL_SHARE;
}

/* Of the rows that are neither NULL nor among the most common. */
static double other_share(const ColumnSummary *summary) {
    double share = 1 - summary->null_share;
    for (size_t i = 0; i < summary->common_count; i++) share -= summary->shares[i];
    return fmax(share, 0);
}

static bool is_moment(TypeId type) { return type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ; }

/* A place on a line that keeps the values' order, and that types which compare with each other share. NaN if none. */
static double place_of(TypeId type, const Value *value) {
    if (type == TYPE_DATE) return (double)value->integer * (double)MICROS_PER_DAY;
    if (type == TYPE_NUMERIC) return numeric_is_nan(&value->numeric) ? NAN : numeric_to_double(&value->numeric);
    if (type_storage(type) == STORAGE_FLOAT) return value->real;
    return type_storage(type) == STORAGE_INT ? (double)value->integer : NAN;
}

/* A value that a column is compared with. */
typedef struct Probe {
    TypeId type, column_type;
    Value value;
    double place;
} Probe;

/* Estimates run only cheap functions of simple types, none of which needs a connection. */
static bool is_unfit_to_run(const Expr *expr, const void *context) {
    static const char *const cheap[] = {"=",
                                        "<>",
                                        "<",
                                        "<=",
                                        ">",
                                        ">=",
                                        "+",
                                        "-",
                                        "*",
                                        "/",
                                        "%",
                                        "&",
                                        "mod",
                                        "abs",
                                        "~~",
                                        "!~~",
                                        "~~*",
                                        "!~~*",
                                        "^@",
                                        "starts_with",
                                        "lower",
                                        "upper",
                                        "length",
                                        "left",
                                        "right",
                                        "substr",
                                        "substring",
                                        "btrim",
                                        "extract",
                                        "date_part",
                                        "date_trunc",
                                        "now",
                                        "current_date",
                                        "current_timestamp",
                                        "localtimestamp"};
    if (expr->kind == EXPR_PARAMETER || expr->kind == EXPR_SUBQUERY || expr->type.id > TYPE_INTERVAL) return true;
    if (expr->function == NULL) return false;
    if (expr->function->flags & FUNCTION_VOLATILE) return true;
    for (size_t i = 0; i < COUNT_OF(cheap); i++) {
        if (string_equal(expr->function->name, cheap[i])) return false;
    }
    return !function_is_cast(expr->function);
}

static Environment environment_of_now(void) {
    int64_t now = timestamp_now();
    return (Environment){.transaction_time = now, .statement_time = now};
}

/* Such as now() - interval '1 day'. */
static bool find_moment(const Expr *expr, Value *out) {
    if (!is_moment(expr->type.id) || expr_any(expr, is_unfit_to_run, NULL)) return false;
    Environment environment = environment_of_now();
    Arena scratch = {0};
    Error ignored;
    bool found = eval_constant(&(EvalContext){&environment}, expr, &scratch, out, &ignored);
    arena_free(&scratch);
    environment_free(&environment);
    return found;
}

static bool is_number(TypeId type) {
    return type_is_integer(type) || type == TYPE_NUMERIC || type_storage(type) == STORAGE_FLOAT;
}

static bool make_probe(const Column *column, const Expr *value, Probe *out) {
    TypeId own = stored(column)->type.id, type = value->type.id;
    *out = (Probe){type, own};
    if (stored(column)->summary == NULL) return false;
    if (value->kind == EXPR_CONSTANT) out->value = value->constant;
    if ((value->kind != EXPR_CONSTANT && !find_moment(value, &out->value)) || out->value.is_null) return false;
    out->place = place_of(type, &out->value);
    if (type == own || (type_is_string(type) && type_is_string(own))) return true;
    return !isnan(out->place) && ((is_number(type) && is_number(own)) || (is_moment(type) && is_moment(own)));
}

/* The sign of a column's value less the probe. */
static int compare_with(const Value *value, const Probe *probe) {
    if (probe->type == probe->column_type || isnan(probe->place))
        return value_compare(probe->column_type, value, &probe->value);
    double place = place_of(probe->column_type, value);
    return (place > probe->place) - (place < probe->place);
}

double column_share_equal(const Column *column, const Expr *value) {
    Probe probe;
    if (!make_probe(column, value, &probe)) return -1;
    const ColumnSummary *summary = stored(column)->summary;
    for (size_t i = 0; i < summary->common_count; i++) {
        if (compare_with(&summary->common[i], &probe) == 0) return summary->shares[i];
    }
    double others = fmax(column_distinct(column) - (double)summary->common_count, 1);
    return fmax(other_share(summary) / others, 1 / table_rows(column->table));
}

static double share_of_bounds_below(const ColumnSummary *summary, const Probe *probe) {
    if (summary->bound_count < 2) return 0.5;
    const Value *below = NULL, *above = NULL;
    double count = 0, stretches = (double)summary->bound_count - 1;
    for (const Value *bound = summary->bounds; bound < summary->bounds + summary->bound_count; bound++) {
        bool is_below = compare_with(bound, probe) <= 0;
        count += is_below;
        if (is_below && (below == NULL || value_compare(probe->column_type, bound, below) > 0)) below = bound;
        if (!is_below && (above == NULL || value_compare(probe->column_type, bound, above) < 0)) above = bound;
    }
    if (below == NULL || above == NULL)
        return below == NULL ? BEYOND_THE_BOUNDS / stretches : 1 - BEYOND_THE_BOUNDS / stretches;
    double low = place_of(probe->column_type, below), high = place_of(probe->column_type, above);
    double within = (probe->place - low) / (high - low);
    return (count - 1 + (within >= 0 && within <= 1 ? within : 0.5)) / stretches;
}

double column_share_below(const Column *column, const Expr *value, bool or_equal) {
    Probe probe;
    if (!make_probe(column, value, &probe)) return -1;
    const ColumnSummary *summary = stored(column)->summary;
    double share = other_share(summary) * share_of_bounds_below(summary, &probe);
    for (size_t i = 0; i < summary->common_count; i++) {
        if (compare_with(&summary->common[i], &probe) < or_equal) share += summary->shares[i];
    }
    return share;
}

/* The batch has the most common values, the bounds, and a NULL. */
static bool run_on_summary(const Column *column, const Expr *condition, Environment *environment, Arena *arena,
                           double *share) {
    const ColumnSummary *summary = stored(column)->summary;
    size_t values = summary->common_count + summary->bound_count, passed_count, passed_bounds = 0;
    RowIndex passed[BATCH_CAPACITY];
    Vector vector;
    Error ignored;
    TRY(values < BATCH_CAPACITY && vector_init(&vector, column->type.id, values + 1, arena, &ignored));
    for (size_t i = 0; i < summary->common_count; i++) vector_set(&vector, i, &summary->common[i]);
    for (size_t i = 0; i < summary->bound_count; i++)
        vector_set(&vector, summary->common_count + i, &summary->bounds[i]);
    vector.nulls[values] = true;
    EvalContext context = {environment};
    Evaluator *evaluator =
        evaluator_create(&context, condition, (List){(void *[]){(void *)column}, 1, 1}, arena, &ignored);
    TRY(evaluator &&
        evaluator_select(evaluator, &(Batch){&vector, 1, batch_all_rows, values + 1}, passed, &passed_count, &ignored));
    *share = 0;
    for (size_t i = 0; i < passed_count; i++) {
        if (passed[i] < summary->common_count) *share += summary->shares[passed[i]];
        if (passed[i] == values) *share += summary->null_share;
        passed_bounds += passed[i] >= summary->common_count && passed[i] < values;
    }
    *share += other_share(summary) * ((double)passed_bounds + 0.5) / ((double)summary->bound_count + 1);
    return true;
}

double column_share_passing(const Column *column, const Expr *condition) {
    if (stored(column)->summary == NULL || column->type.id != stored(column)->type.id ||
        expr_any(condition, is_unfit_to_run, NULL))
        return -1;
    Environment environment = environment_of_now();
    Arena scratch = {0};
    double share;
    bool ran = run_on_summary(column, condition, &environment, &scratch, &share);
    arena_free(&scratch);
    environment_free(&environment);
    return ran ? share : -1;
}
