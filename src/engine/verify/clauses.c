/* engine/verify/clauses.c: tests how values are written, sorted and grouped, and LIMIT and OFFSET. */
#include "engine/verify/edges.h"
#include "engine/verify/probe.h"

static bool check_fixed(Verifier *verifier, const Expr *expr) {
    Probe probe;
    TRY(expr && probe_start(verifier, NULL, 0, false, &probe) && probe_fill(&probe, NULL));
    probe.expr = expr;
    return probe_check_values(&probe);
}

static bool check_spellings(Verifier *verifier, Type type) {
    List values;
    TRY(probe_values(verifier, type, edges_of(type.id), false, &values));
    LIST_EACH (const Expr, value, values) {
        TRY(check_fixed(verifier, value));
        TRY(check_fixed(verifier, expr_make_of(&verifier->builder, EXPR_PARAMETER, type, EXPRS(value))));
    }
    return true;
}

static bool start_column(Verifier *verifier, Type type, bool is_stored, Probe *probe) {
    List values;
    return probe_start(verifier, &type, 1, is_stored, probe) &&
           probe_values(verifier, type, edges_of(type.id), true, &values) && probe_fill(probe, &values);
}

static const Term *column_term(const Probe *probe) { return ((const Binding *)probe->scope.items[0])->term; }

static const Expr *cell_at(const Probe *probe, int64_t position) {
    const List *row = probe->rows.items[(uint64_t)position % probe->rows.count];
    return row->items[0];
}

static bool judge(Probe *probe, bool is_right, const char *expected, const char *got, const Answer *answer) {
    if (answer->failure != NULL || !is_right)
        return probe_fail(probe, probe->rows, expected, answer->failure != NULL ? answer->failure : got, answer);
    probe_pass(probe, probe->rows.count);
    return true;
}

static bool is_in_order(const Expr *first, const Expr *second, SortDirection direction) {
    if (first->constant.is_null != second->constant.is_null) return first->constant.is_null == direction.nulls_first;
    int order = value_compare(first->type.id, &first->constant, &second->constant);
    return direction.descending ? order >= 0 : order <= 0;
}

static bool check_sort(Verifier *verifier, Type type, bool is_stored, SortDirection direction) {
    Probe probe;
    Writer *writer = &verifier->writer;
    TRY(start_column(verifier, type, is_stored, &probe));
    if (probe.rows.count == 0) return true;
    Composer composer = {writer};
    compose_text(&composer, " ORDER BY ");
    compose_sql(&composer, write_sort_key(writer, column_term(&probe), direction));
    Question question = {.tail = compose_finish(&composer, false)};
    if (question.tail == NULL) return writer_forget(writer);
    Answer answer;
    TRY(probe_ask(&probe, probe.rows, &question, &answer));
    for (size_t i = 1; i < answer.count; i++) {
        const Expr *first = cell_at(&probe, answer.positions[i - 1]), *second = cell_at(&probe, answer.positions[i]);
        if (is_in_order(first, second, direction)) continue;
        const char *early = probe_show(&probe, type.id, &first->constant),
                   *late = probe_show(&probe, type.id, &second->constant);
        TRY(early && late);
        const char *got = arena_printf(verifier->builder.arena, verifier->error, "%s before %s", early, late);
        return judge(&probe, false, "the other order", got, &answer);
    }
    return judge(&probe, answer.count == probe.rows.count, "every row", "another number of rows", &answer);
}

static bool check_groups(Verifier *verifier, Type type, bool is_stored) {
    Probe probe;
    Writer *writer = &verifier->writer;
    TRY(start_column(verifier, type, is_stored, &probe));
    if (probe.rows.count == 0 || !dialect_has(writer->dialect, FEATURE_GROUP_BY)) return true;
    const Sql *key = term_form(writer, column_term(&probe), "group");
    Question question = {.tail = key != NULL ? sql_around(writer, " GROUP BY ", key, "") : NULL, .aggregates = true};
    if (question.tail == NULL) return writer_forget(writer);
    size_t groups = 0;
    for (int64_t i = 0; i < (int64_t)probe.rows.count; i++) {
        int64_t first = 0;
        while (value_compare(type.id, &cell_at(&probe, first)->constant, &cell_at(&probe, i)->constant) != 0) first++;
        groups += first == i;
    }
    Answer answer;
    TRY(probe_ask(&probe, probe.rows, &question, &answer));
    Arena *arena = verifier->builder.arena;
    return judge(&probe, answer.count == groups, arena_printf(arena, verifier->error, "%zu groups", groups),
                 arena_printf(arena, verifier->error, "%zu groups", answer.count), &answer);
}

bool verify_type(Verifier *verifier, TypeId id) {
    static const SortDirection directions[] = {{false, false}, {false, true}, {true, true}, {true, false}};
    Type type = type_of(id);
    TRY(check_spellings(verifier, type));
    if (!type_is_comparable(type)) return true;
    for (size_t i = 0; i < COUNT_OF(directions); i++) TRY(check_sort(verifier, type, i % 2 == 0, directions[i]));
    return check_groups(verifier, type, false) && check_groups(verifier, type, true);
}

/* Numbers of 0 are left out of the clause. */
static bool check_limit(Verifier *verifier, const char *clause, size_t count, size_t offset) {
    Probe probe;
    Writer *writer = &verifier->writer;
    TRY(start_column(verifier, type_of(TYPE_INT4), false, &probe));
    if (probe.rows.count <= count + offset) return true;
    const Sql *numbers[2];
    size_t given = 0;
    for (size_t i = count == 0; i < 2U - (offset == 0); i++) {
        Composer number = {writer};
        compose_number(&number, i == 0 ? count : offset);
        TRY(numbers[given++] = compose_finish(&number, true));
    }
    Composer composer = {writer};
    compose_text(&composer, " ORDER BY t.c0 ");
    compose_sql(&composer, clause_write(writer, clause, numbers, given));
    Question question = {.tail = compose_finish(&composer, false)};
    if (question.tail == NULL) return writer_forget(writer);
    Answer answer;
    TRY(probe_ask(&probe, probe.rows, &question, &answer));
    bool is_right =
        answer.count == (count > 0 ? count : probe.rows.count - offset) && answer.positions[0] == (int64_t)offset;
    return judge(&probe, is_right, "the rows asked for", "other rows", &answer);
}

bool verify_limits(Verifier *verifier) {
    return check_limit(verifier, "limit", 3, 0) && check_limit(verifier, "offset", 0, 2) &&
           check_limit(verifier, "limit_offset", 3, 2) && check_limit(verifier, "ties", 3, 0) &&
           check_limit(verifier, "ties_offset", 3, 2);
}
