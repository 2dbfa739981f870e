/* oracle/calls.c: trials of scalar functions, operators, table functions and aggregates. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "oracle/oracle.h"

enum { MAX_INPUT_ROWS = 6, ATTEMPTS_TO_SUCCEED = 60 };

/* One call, with its polymorphic types settled. Only an aggregate has other than one row of arguments. */
typedef struct Trial {
    Call call;
    TypeId types[ORACLE_MAX_ARGUMENTS];
    Sample rows[MAX_INPUT_ROWS + 1][ORACLE_MAX_ARGUMENTS];
    size_t row_count;
    size_t direct_count; /* of an ordered-set aggregate's arguments */
    SortDirection directions[ORACLE_MAX_ARGUMENTS];
} Trial;

static TypeId pick_element(Oracle *oracle) {
    static const TypeId elements[] = {TYPE_INT4,        TYPE_INT4,     TYPE_TEXT,  TYPE_TEXT,   TYPE_NUMERIC,
                                      TYPE_INT8,        TYPE_BPCHAR,   TYPE_BOOL,  TYPE_FLOAT8, TYPE_DATE,
                                      TYPE_TIMESTAMPTZ, TYPE_INTERVAL, TYPE_JSONB, TYPE_BYTEA};
    TypeId element = elements[oracle_roll(oracle, COUNT_OF(elements))];
    return sample_exists(element) ? element : TYPE_INT4;
}

static TypeId pick_any(Oracle *oracle) {
    size_t roll = oracle_roll(oracle, 12);
    return roll == 0 ? TYPE_RECORD : roll == 1 ? ARRAY_OF(pick_element(oracle)) : pick_element(oracle);
}

static TypeId settle(TypeId declared, TypeId element) {
    if (declared == TYPE_ANYARRAY || declared == TYPE_ANYCOMPATIBLEARRAY) return ARRAY_OF(element);
    return type_is_polymorphic(declared) ? element : declared;
}

/* nullif, greatest and least are syntax, and take arguments of one type. */
static bool is_syntax(const Function *function) { return function->result == TYPE_ANY; }

static void choose_types(Oracle *oracle, const Function *function, Trial *trial) {
    size_t parameters = function_parameter_count(function), count = parameters;
    bool is_variadic = function->flags & FUNCTION_VARIADIC, is_ordered = function->flags & FUNCTION_ORDERED_SET;
    if (is_variadic) count = is_ordered ? 2 + 2 * oracle_roll(oracle, 2) : count + oracle_roll(oracle, 4);
    if (is_ordered) trial->direct_count = is_variadic ? count / 2 : count - 1;
    TypeId element = pick_element(oracle);
    for (size_t i = 0; i < count; i++) {
        TypeId declared = function->args[MIN(i, parameters - 1)];
        bool is_free = declared == TYPE_ANY && !is_syntax(function) && !is_ordered;
        if (type_is_polymorphic(declared)) oracle->site = NULL; /* a call site's types never change */
        trial->types[i] = is_free ? pick_any(oracle) : settle(declared, element);
    }
    trial->call = (Call){.function = function,
                         .arg_count = count,
                         .result_type = type_of(settle(function->result, element)),
                         .environment = &oracle->environment,
                         .arena = &oracle->arena,
                         .state_arena = &oracle->arena,
                         .site_arena = &oracle->site_arena,
                         .site = &oracle->site,
                         .directions = trial->directions};
    if (type_element(function->result) == TYPE_RECORD) trial->call.result_type.shape = function->shape;
}

static void choose_values(Oracle *oracle, Trial *trial) {
    const Call *call = &trial->call;
    unsigned flags = type_info(call->result_type.id)->length < 0 && call->function->batch == NULL ? SAMPLE_TAME : 0;
    if (type_storage(call->result_type.id) == STORAGE_TEXT) flags = SAMPLE_TAME;
    trial->row_count = call->function->aggregate != NULL ? oracle_roll(oracle, MAX_INPUT_ROWS + 1) : 1;
    /* Direct arguments arrive with the rows, so without a row Weir cannot reject one that is out of range. */
    if (trial->direct_count > 0 && !(call->function->flags & FUNCTION_VARIADIC))
        trial->row_count += trial->row_count == 0;
    for (size_t row = 0; row < MAX(trial->row_count, 1); row++) {
        for (size_t i = 0; i < call->arg_count; i++) {
            bool repeats = i < trial->direct_count && row > 0;
            /* Equal arguments are an edge that chance alone seldom finds. */
            bool echoes = i > 0 && trial->types[i] == trial->types[i - 1] && oracle_roll(oracle, 10) == 0;
            trial->rows[row][i] = repeats  ? trial->rows[0][i]
                                  : echoes ? trial->rows[row][i - 1]
                                           : sample_make(oracle, trial->types[i], flags);
        }
    }
}

static const char *join(Oracle *oracle, const char *list, const char *item) {
    return list[0] == '\0' ? item : oracle_printf(oracle, "%s, %s", list, item);
}

static const char *argument_list(Oracle *oracle, const Sample *samples, size_t count) {
    const char *list = "";
    for (size_t i = 0; i < count; i++) list = join(oracle, list, samples[i].sql);
    return list;
}

static const char *scalar_sql(Oracle *oracle, const Trial *trial) {
    const Function *function = trial->call.function;
    const Sample *args = trial->rows[0];
    size_t count = trial->call.arg_count;
    if (function_is_operator(function)) {
        return oracle_printf(oracle, "SELECT %s %s %s", count == 2 ? args[0].sql : "", function->name,
                             args[count - 1].sql);
    }
    const char *quote = is_syntax(function) ? "" : "\"";
    const char *sql =
        oracle_printf(oracle, "SELECT %s%s%s(%s)", quote, function->name, quote, argument_list(oracle, args, count));
    return function->table != NULL ? oracle_printf(oracle, "%s LIMIT %d", sql, ORACLE_MAX_ROWS) : sql;
}

static const char *aggregate_sql(Oracle *oracle, const Trial *trial) {
    const Call *call = &trial->call;
    const char *columns = "", *values = "";
    for (size_t i = trial->direct_count; i < call->arg_count; i++) {
        const SortDirection *direction = &trial->directions[i - trial->direct_count];
        const char *order = oracle_printf(oracle, " %s NULLS %s", direction->descending ? "DESC" : "ASC",
                                          direction->nulls_first ? "FIRST" : "LAST");
        columns = join(
            oracle, columns,
            oracle_printf(oracle, "column%zu%s", i + 1, call->function->flags & FUNCTION_ORDERED_SET ? order : ""));
    }
    for (size_t row = 0; row < MAX(trial->row_count, 1); row++) {
        const char *list = call->arg_count > 0 ? argument_list(oracle, trial->rows[row], call->arg_count) : "1";
        values = join(oracle, values, oracle_printf(oracle, "(%s)", list));
    }
    if (call->function->flags & FUNCTION_ORDERED_SET) {
        columns = oracle_printf(oracle, "%s) WITHIN GROUP (ORDER BY %s",
                                argument_list(oracle, trial->rows[0], trial->direct_count), columns);
    }
    return oracle_printf(oracle, "SELECT %s(%s) FROM (VALUES %s) AS t%s", call->function->name,
                         call->arg_count > 0 ? columns : "*", values, trial->row_count == 0 ? " WHERE false" : "");
}

static bool is_skipped(const Trial *trial, size_t row) {
    for (size_t i = 0; i < trial->call.arg_count; i++) {
        if (trial->rows[row][i].value.is_null && function_is_strict(trial->call.function)) return true;
    }
    return false;
}

static void load_vectors(Oracle *oracle, Trial *trial, Vector *vectors) {
    for (size_t i = 0; i < trial->call.arg_count; i++) {
        assert_true(vector_init(&vectors[i], trial->types[i], MAX_INPUT_ROWS, &oracle->arena, &oracle->error));
        for (size_t row = 0; row < trial->row_count; row++) vector_set(&vectors[i], row, &trial->rows[row][i].value);
    }
    trial->call.args = vectors;
}

static void *new_state(Oracle *oracle, size_t size) {
    void *state = arena_alloc(&oracle->arena, size + 1, &oracle->error);
    assert_non_null(state);
    return state;
}

static bool run_table(Oracle *oracle, Trial *trial, const Value *args, Answer *answer) {
    const TableOps *ops = trial->call.function->table;
    void *state = new_state(oracle, ops->state_size);
    trial->call.rows = batch_all_rows;
    trial->call.row_count = 1;
    for (bool done = is_skipped(trial, 0); !done && answer->row_count < ORACLE_MAX_ROWS; answer->row_count += !done) {
        Value *row = &answer->rows[answer->row_count];
        TRY(ops->next(&trial->call, args, state, row, &done, &oracle->error));
        if (!done) TRY(value_keep(answer->type, &oracle->arena, row, &oracle->error));
    }
    return true;
}

static int compare_rows(const void *a, const void *b, void *context) {
    const Trial *trial = context;
    RowIndex first = *(const RowIndex *)a, second = *(const RowIndex *)b;
    for (size_t i = trial->direct_count; i < trial->call.arg_count; i++) {
        const Value *x = &trial->rows[first][i].value, *y = &trial->rows[second][i].value;
        SortDirection direction = trial->directions[i - trial->direct_count];
        int order = value_compare(trial->types[i], x, y);
        if (order != 0)
            return (x->is_null || y->is_null ? direction.nulls_first : direction.descending) ? -order : order;
    }
    return first - second;
}

/* Adds the rows one by one, the later ones to a second state where the aggregate can combine the two. */
static bool run_aggregate(Oracle *oracle, Trial *trial, Answer *answer) {
    Call *call = &trial->call;
    const AggregateOps *ops = call->function->aggregate;
    RowIndex order[MAX_INPUT_ROWS];
    memcpy(order, batch_all_rows, sizeof order);
    if (call->function->flags & FUNCTION_ORDERED_SET)
        qsort_r(order, trial->row_count, sizeof *order, compare_rows, trial);
    bool combines = ops->combine != NULL;
    for (size_t i = 0; i < call->arg_count; i++) {
        for (size_t row = 0; row < trial->row_count && call->args[i].storage == STORAGE_FLOAT; row++) {
            /* Floats of very different sizes make the order of the additions show. */
            double real = trial->rows[row][i].value.real;
            combines &= real > 0.01 && real < 1000;
        }
    }
    size_t split = combines ? oracle_roll(oracle, trial->row_count + 1) : trial->row_count;
    void *first = new_state(oracle, ops->state_size), *second = new_state(oracle, ops->state_size);
    void *states[MAX_INPUT_ROWS];
    for (size_t i = 0; i < trial->row_count; i++) {
        if (is_skipped(trial, order[i])) continue;
        states[order[i]] = i < split ? first : second;
        call->rows = &batch_all_rows[order[i]];
        call->row_count = 1;
        TRY(ops->update(call, states, &oracle->error));
    }
    call->row_count = 0;
    if (combines) TRY(ops->combine(call, first, second, &oracle->error));
    answer->tolerance = call->result_type.id == TYPE_FLOAT4 ? 1e-5 : 1e-9;
    answer->row_count = 1;
    return ops->finish(call, first, &answer->rows[0], &oracle->error);
}

static bool run(Oracle *oracle, Trial *trial, Answer *answer) {
    const Function *function = trial->call.function;
    Vector vectors[ORACLE_MAX_ARGUMENTS];
    load_vectors(oracle, trial, vectors);
    Value args[ORACLE_MAX_ARGUMENTS];
    for (size_t i = 0; i < trial->call.arg_count; i++) args[i] = trial->rows[0][i].value;
    answer->row_count = function->aggregate == NULL && function->table == NULL;
    bool ok = function->aggregate != NULL ? run_aggregate(oracle, trial, answer)
              : function->table != NULL
                  ? run_table(oracle, trial, args, answer)
                  : function_run_once(&trial->call, trial->types, args, answer->rows, &oracle->error);
    trial->call.args = NULL;
    return ok;
}

/* Whether PostgreSQL would take the query to mean a different overload. */
static bool is_shadowed(const Oracle *oracle, const Trial *trial) {
    const Function *function = trial->call.function;
    const Function *chosen = registry_find(oracle->registry, function->name, trial->types, trial->call.arg_count);
    if (chosen == NULL || chosen == function) return false;
    return memcmp(chosen->args, trial->types, trial->call.arg_count * sizeof(TypeId)) == 0 &&
           !((chosen->flags ^ function->flags) & FUNCTION_ORDERED_SET);
}

/* Few random strings are a valid unit or format, so most trials look for arguments that Weir accepts. */
static bool try_once(Oracle *oracle, const Function *function) {
    int attempts = oracle_roll(oracle, 3) == 0 ? 1 : ATTEMPTS_TO_SUCCEED;
    Trial trial;
    Answer answer;
    do {
        arena_reset(&oracle->arena);
        trial = (Trial){0};
        choose_types(oracle, function, &trial);
        if (is_shadowed(oracle, &trial)) return true;
        choose_values(oracle, &trial);
        for (size_t i = 0; i < trial.call.arg_count; i++) {
            size_t bits = oracle_roll(oracle, 4);
            trial.directions[i] = (SortDirection){bits & 1, bits & 2};
        }
        answer = (Answer){.type = trial.call.result_type.id, .tolerance = 1e-14};
        answer.has_failed = !run(oracle, &trial, &answer);
    } while (--attempts > 0 && (answer.has_failed || answer.row_count == 0 || answer.rows[0].is_null));
    answer.sql = function->aggregate != NULL ? aggregate_sql(oracle, &trial) : scalar_sql(oracle, &trial);
    if (answer.has_failed && (function->flags & FUNCTION_NEVER_FAILS))
        fail_msg("%s is marked as never failing", answer.sql);
    return oracle_check(oracle, &answer);
}

static bool has_one_right_answer(const Function *function) {
    bool reads_clock = (function->flags & FUNCTION_STABLE) && function->args[0] == TYPE_NONE;
    bool needs_column_list = function->result == TYPE_RECORD && function->shape == NULL;
    return !(function->flags & FUNCTION_VOLATILE) && !reads_clock && !needs_column_list && function->name[0] != '$';
}

void oracle_try_function(Oracle *oracle, const Function *function) {
    if (!has_one_right_answer(function) || function_is_cast(function) || function->window != WINDOW_NONE) return;
    int rounds = oracle->rounds;
    for (const TypeId *type = function->args; *type != TYPE_NONE; type++) {
        if (!type_is_polymorphic(*type) && !sample_exists(*type)) return;
        if (*type == TYPE_TEXT || type_is_polymorphic(*type)) rounds = oracle->rounds * 3;
    }
    if (!oracle_begin(oracle, function->name, function->args, function->result)) return;
    bool agrees = true;
    for (int round = 0; agrees && round < rounds; round++) agrees = try_once(oracle, function);
    if (!agrees || !(function->flags & FUNCTION_STABLE)) return;
    oracle->site = NULL;
    oracle_set_zone(oracle, "America/New_York");
    for (int round = 0; agrees && round < rounds / 2; round++) agrees = try_once(oracle, function);
    oracle_set_zone(oracle, "UTC");
}
