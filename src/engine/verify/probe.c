/* engine/verify/probe.c: makes a probe's rows, and sends them. */
#include "engine/verify/probe.h"

#include <math.h>

#include "engine/verify/edges.h"
#include "types/numeric.h"

static const Sql *write_reference(Writer *writer, size_t number) {
    Composer composer = {writer};
    compose_text(&composer, "t.c");
    compose_number(&composer, number);
    return compose_finish_unlimited(&composer, true);
}

const Sql *probe_position(Probe *probe) { return write_reference(&probe->verifier->writer, 0); }

bool probe_start(Verifier *verifier, const Type *types, size_t count, bool is_stored, Probe *out) {
    Builder *builder = &verifier->builder;
    Writer *writer = &verifier->writer;
    *out = (Probe){verifier, .is_stored = is_stored};
    writer->used_entries = &out->used;
    for (size_t i = 0; i < count; i++) {
        Column *column = column_make(builder, verifier->table.columns[i].name, types[i]);
        Binding *binding = builder_alloc(builder, sizeof *binding);
        const Sql *reference = write_reference(writer, i + 1);
        TRY(binding && reference && builder_push(builder, &out->columns, column));
        column->table = is_stored ? &verifier->table : NULL;
        column->position = i;
        binding->column = column;
        const Term *term = is_stored ? term_stored(writer, reference, column)
                                     : &(Term){.type = types[i], .value = reference, .is_column = true, .varies = true};
        TRY(term);
        Term bounded = *term;
        if (types[i].id == TYPE_NUMERIC) bounded.digits = (Digits){EDGE_WHOLE_DIGITS, EDGE_SCALE, .is_known = true};
        binding->term = term_copy(writer, bounded);
        TRY(binding->term && builder_push(builder, &out->scope, binding));
    }
    return true;
}

/* Without crediting the entries that it takes, which verify_type tests. */
static const Sql *write_cell(Writer *writer, const Expr *constant, bool is_stored) {
    List *used = writer->used_entries;
    writer->used_entries = NULL;
    const Term *term = term_fixed(writer, constant);
    const Sql *sql = term_value(writer, term);
    writer->used_entries = used;
    return sql != NULL && is_stored ? term->bare : sql;
}

static bool add_value(Verifier *verifier, Type type, Value value, bool must_be_written, List *out) {
    const Expr *constant = expr_constant(&verifier->builder, type, value);
    TRY(constant);
    if (must_be_written && write_cell(&verifier->writer, constant, false) == NULL)
        return writer_forget(&verifier->writer);
    return builder_push(&verifier->builder, out, constant);
}

bool probe_values(Verifier *verifier, Type type, const char *edges, bool must_be_written, List *out) {
    *out = (List){0};
    for (const char *at = edges; *at != '\0'; at = strchr(at, '|') + 1) {
        Value value = {0};
        TRY(value_parse(verifier->session->environment, type, (Text){at, strcspn(at, "|")}, verifier->builder.arena,
                        &value, verifier->error));
        TRY(add_value(verifier, type, value, must_be_written, out));
    }
    return add_value(verifier, type, value_null(), must_be_written, out);
}

static bool is_storable(const Expr *constant) {
    static const int64_t first_day = -730119, day = 86400000000; /* 0001-01-01; microseconds */
    const Value *value = &constant->constant;
    if (value->is_null) return true;
    switch (constant->type.id) {
    case TYPE_FLOAT4:
    case TYPE_FLOAT8: return isfinite(value->real);
    case TYPE_NUMERIC: return numeric_is_finite(&value->numeric);
    case TYPE_DATE: return value->integer >= first_day && value->integer != INT32_MAX;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ: return value->integer >= first_day * day && value->integer != INT64_MAX;
    default: return true;
    }
}

/* Not every source can store NaN, an infinity or a year BC, so those are tested only as computed values. */
static bool keep_storable(Probe *probe, const List *candidates, List *out) {
    for (size_t i = 0; i < probe->columns.count; i++) {
        LIST_EACH (const Expr, value, candidates[i]) {
            if (!probe->is_stored || is_storable(value)) TRY(builder_push(&probe->verifier->builder, &out[i], value));
        }
    }
    return true;
}

bool probe_fill(Probe *probe, const List *candidates) {
    enum { STRIDE = 7919 }; /* a prime, so that no combination comes twice */
    Builder *builder = &probe->verifier->builder;
    List values[PROBE_MOST_COLUMNS] = {0};
    TRY(keep_storable(probe, candidates, values));
    size_t total = 1, longest = 0;
    for (size_t i = 0; i < probe->columns.count; i++) {
        total *= values[i].count;
        longest = MAX(longest, values[i].count);
    }
    /* A sample starts with each value beside the next one, where the edges keep those that are nearly equal. */
    size_t neighbours = total > PROBE_MOST_ROWS * 2 ? longest : 0;
    for (size_t number = 0; number < MIN(total, neighbours + PROBE_MOST_ROWS * 2); number++) {
        List *row = builder_alloc(builder, sizeof *row);
        TRY(builder_push(builder, &probe->rows, row));
        for (size_t i = 0, rest = number * STRIDE % total; i < probe->columns.count; rest /= values[i++].count) {
            TRY(builder_push(builder, row,
                             values[i].items[(number < neighbours ? number + i : rest) % values[i].count]));
        }
    }
    return true;
}

static void compose_row(Composer *composer, const Probe *probe, const List *row, size_t position, bool is_named) {
    for (size_t i = 0; i <= row->count; i++) {
        if (i > 0) compose_text(composer, ", ");
        i > 0 ? compose_sql(composer, write_cell(composer->writer, row->items[i - 1], probe->is_stored))
              : compose_number(composer, position);
        if (!is_named) continue;
        compose_text(composer, " AS c");
        compose_number(composer, i);
    }
}

static void compose_union(Composer *composer, const Probe *probe, List rows) {
    LIST_EACH (const List, row, rows) {
        compose_text(composer, row_at == 0 ? " FROM (SELECT " : " UNION ALL SELECT ");
        compose_row(composer, probe, row, row_at, row_at == 0);
    }
    compose_text(composer, ") t");
}

static void compose_values(Composer *composer, const Probe *probe, List rows) {
    LIST_EACH (const List, row, rows) {
        compose_text(composer, row_at == 0 ? " FROM (VALUES (" : "), (");
        compose_row(composer, probe, row, row_at, false);
    }
    for (size_t i = 0; i <= probe->columns.count; i++) {
        compose_text(composer, i == 0 ? ")) t (c" : ", c");
        compose_number(composer, i);
    }
    compose_text(composer, ")");
}

static const Sql *write_statement(Probe *probe, List rows, const Question *question) {
    Composer composer = {&probe->verifier->writer};
    compose_text(&composer, question->aggregates ? "SELECT COUNT(*)" : "SELECT t.c0");
    if (question->selected != NULL) {
        compose_text(&composer, ", ");
        compose_sql(&composer, question->selected);
    }
    (dialect_has(composer.writer->dialect, FEATURE_VALUES) ? compose_values : compose_union)(&composer, probe, rows);
    if (question->tail != NULL) compose_sql(&composer, question->tail);
    return compose_finish_unlimited(&composer, false);
}

static bool read_answer(Verifier *verifier, SourceCursor *cursor, Answer *out) {
    for (Batch batch = {0};;) {
        TRY(source_cursor_fetch(cursor, &batch, verifier->error));
        if (batch.row_count == 0) return true;
        for (size_t row = 0; row < batch.row_count && out->count < PROBE_MOST_ROWS; row++, out->count++) {
            out->positions[out->count] = vector_get(&batch.columns[0], row).integer;
            if (batch.column_count == 1) continue;
            out->values[out->count] = vector_get(&batch.columns[1], row);
            TRY(value_keep(batch.columns[1].type, verifier->builder.arena, &out->values[out->count], verifier->error));
        }
    }
}

static bool run_query(Verifier *verifier, const RemoteQuery *query, Answer *out) {
    Value *parameters = builder_alloc(&verifier->builder, (query->parameters.count + 1) * sizeof *parameters);
    TRY(parameters);
    /* A probe's parameter carries its value as its one argument. */
    LIST_EACH (const Expr, parameter, query->parameters) {
        parameters[parameter_at] = (parameter->kind == EXPR_PARAMETER ? expr_arg(parameter, 0) : parameter)->constant;
    }
    SourceScope *scope = source_scope_open(verifier->session, NULL, verifier->error);
    SourceCursor *cursor = scope != NULL ? source_cursor_open(scope, query, parameters, verifier->error) : NULL;
    bool ok = cursor != NULL && read_answer(verifier, cursor, out);
    source_cursor_close(cursor);
    source_scope_close(scope);
    return ok;
}

bool probe_ask(Probe *probe, List rows, const Question *question, Answer *out) {
    Verifier *verifier = probe->verifier;
    Builder *builder = &verifier->builder;
    Error *error = verifier->error;
    RemoteQuery query = {verifier->source};
    TRY(query.sql = sql_finish(&verifier->writer, write_statement(probe, rows, question), &query.parameters));
    Type first = type_of(question->aggregates ? TYPE_INT8 : TYPE_INT4);
    TRY(builder_push(builder, &query.columns, column_make(builder, "position", first)));
    if (question->selected != NULL)
        TRY(builder_push(builder, &query.columns, column_make(builder, "value", question->type)));
    *out = (Answer){.sql = query.sql};
    verifier->result->statement_count++;
    if (run_query(verifier, &query, out)) return true;
    if (error_is(error, "08") || error_is(error, "57") || error_is(error, SQLSTATE_OUT_OF_MEMORY)) return false;
    return (out->failure = arena_printf(builder->arena, error, "error %s: %s", error->sqlstate, error->message)) !=
           NULL;
}
