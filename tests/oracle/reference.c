/* oracle/reference.c: asks PostgreSQL, and compares its answer with Weir's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "oracle/oracle.h"
#include "types/datetime/zone.h"
#include "types/float.h"

enum { DEFAULT_ROUNDS = 24, SHOWN_BYTES = 300 };

static const char *setting(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : fallback;
}

static void execute(Oracle *oracle, const char *sql) {
    PGresult *result = PQexec(oracle->postgres, sql);
    bool ok = PQresultStatus(result) == PGRES_COMMAND_OK;
    PQclear(result);
    if (!ok) fail_msg("%s: %s", sql, PQerrorMessage(oracle->postgres));
}

void oracle_open(Oracle *oracle, const char *uri) {
    int rounds = (int)strtol(setting("WEIR_ORACLE_ROUNDS", "0"), NULL, 10);
    *oracle = (Oracle){.postgres = PQconnectdb(uri),
                       .seed = strtoull(setting("WEIR_ORACLE_SEED", "1"), NULL, 10),
                       .rounds = rounds > 0 ? rounds : DEFAULT_ROUNDS};
    execute(oracle, "SET statement_timeout = '2s'; SET client_min_messages = error; SET client_encoding = 'UTF8';"
                    "SET DateStyle = 'ISO, MDY'; SET TimeZone = 'UTC'; SET search_path = information_schema");
    assert_int_equal(regcomp(&oracle->names, setting("WEIR_ORACLE_ONLY", "."), REG_EXTENDED | REG_NOSUB), 0);
    assert_int_equal(regcomp(&oracle->types, setting("WEIR_ORACLE_TYPES", "."), REG_EXTENDED | REG_NOSUB), 0);
    oracle->registry = registry_create(&oracle->error);
    assert_non_null(oracle->registry);
    oracle->environment.functions = oracle->registry;
}

void oracle_close(Oracle *oracle) {
    PQfinish(oracle->postgres);
    registry_destroy(oracle->registry);
    environment_free(&oracle->environment);
    arena_free(&oracle->arena);
    arena_free(&oracle->site_arena);
    regfree(&oracle->names);
    regfree(&oracle->types);
}

void oracle_set_zone(Oracle *oracle, const char *zone) {
    assert_true(zone_find(&oracle->environment, text_of(zone), &oracle->environment.zone, &oracle->error));
    execute(oracle, oracle_printf(oracle, "SET TimeZone = '%s'", zone));
}

static const char *finish(Oracle *oracle, Buffer *buffer) {
    Error error;
    const char *string = buffer_finish_string(buffer, &oracle->arena, &error);
    assert_non_null(string);
    return string;
}

const char *oracle_printf(Oracle *oracle, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string;
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    assert_true(length >= 0);
    assert_true(arena_defer(&oracle->arena, free, string, &oracle->error));
    return string;
}

const char *oracle_literal(Oracle *oracle, const char *text) {
    Buffer literal = {0};
    buffer_append_quoted(&literal, text_of(text), '\'');
    return finish(oracle, &literal);
}

const char *oracle_type_sql(Oracle *oracle, Type type) {
    Buffer name = {0};
    type_format(type, &name);
    return finish(oracle, &name);
}

static bool matches(const regex_t *filter, const char *name) { return regexec(filter, name, 0, NULL, 0) == 0; }

bool oracle_begin(Oracle *oracle, const char *name, const TypeId *types, TypeId result) {
    bool has_wanted_type = matches(&oracle->types, type_info(result)->name);
    uint64_t seed = hash_combine(oracle->seed, hash_text(text_of(name)));
    for (; *types != TYPE_NONE; types++) {
        has_wanted_type |= matches(&oracle->types, type_info(*types)->name);
        seed = hash_combine(seed, type_info(*types)->oid);
    }
    arena_reset(&oracle->site_arena);
    oracle->site = NULL;
    environment_seed(&oracle->dice, hash_combine(seed, type_info(result)->oid));
    oracle->environment.transaction_time = oracle->environment.statement_time = timestamp_now();
    return has_wanted_type && matches(&oracle->names, name);
}

static bool differ(Oracle *oracle, const char *sql, const char *expected, const char *got) {
    const char *zone = zone_is_utc(oracle->environment.zone) ? "" : zone_name(oracle->environment.zone);
    printf("%s; %s%s\n    PostgreSQL: %.*s\n    Weir:       %.*s\n", sql, zone[0] != '\0' ? "-- in " : "", zone,
           SHOWN_BYTES, expected, SHOWN_BYTES, got);
    fflush(stdout);
    oracle->differences++;
    return false;
}

static const char *weir_failure(Oracle *oracle) {
    return oracle_printf(oracle, "ERROR %s %s", oracle->error.sqlstate, oracle->error.message);
}

static const char *weir_row(Oracle *oracle, TypeId type, const Value *value) {
    if (value->is_null) return "(null)";
    Buffer text = {0};
    if (value_format(&oracle->environment, type, value, &text, &oracle->error)) return finish(oracle, &text);
    buffer_free(&text);
    return weir_failure(oracle);
}

static const char *postgres_row(const PGresult *result, size_t row) {
    if (row >= (size_t)PQntuples(result)) return "(no more rows)";
    return PQgetisnull(result, (int)row, 0) ? "(null)" : PQgetvalue(result, (int)row, 0);
}

static bool floats_are_close(const Answer *answer, const char *expected, const char *got) {
    double a, b;
    Error error;
    return (answer->type == TYPE_FLOAT4 || answer->type == TYPE_FLOAT8) &&
           float_parse(text_of(expected), TYPE_FLOAT8, &a, &error) &&
           float_parse(text_of(got), TYPE_FLOAT8, &b, &error) && fabs(a - b) < fabs(a) * answer->tolerance;
}

static bool compare_rows(Oracle *oracle, const Answer *answer, const PGresult *result) {
    if (PQftype(result, 0) != type_info(answer->type)->oid) {
        return differ(oracle, answer->sql, oracle_printf(oracle, "type %u", PQftype(result, 0)),
                      type_name(answer->type));
    }
    for (size_t row = 0; row < MAX(answer->row_count, (size_t)PQntuples(result)); row++) {
        const char *expected = postgres_row(result, row);
        /* PostgreSQL can be led to make text that is not UTF-8, which Weir never holds. */
        if (utf8_valid_length(text_of(expected)) < strlen(expected)) continue;
        const char *got =
            row < answer->row_count ? weir_row(oracle, answer->type, &answer->rows[row]) : "(no more rows)";
        if (!string_equal(expected, got) && !floats_are_close(answer, expected, got)) {
            return differ(oracle, answer->sql, expected, got);
        }
    }
    return true;
}

static bool compare(Oracle *oracle, const Answer *answer, const PGresult *result) {
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (PQresultStatus(result) != PGRES_TUPLES_OK && sqlstate == NULL) fail_msg("%s", PQerrorMessage(oracle->postgres));
    /* PostgreSQL gave up or met a fault of its own, so there is no right answer. */
    if (sqlstate != NULL &&
        (string_equal(sqlstate, SQLSTATE_QUERY_CANCELED) || string_equal(sqlstate, SQLSTATE_INTERNAL_ERROR))) {
        return true;
    }
    if (answer->has_failed && sqlstate != NULL && error_is(&oracle->error, sqlstate)) return true;
    /* Weir may refuse, as long as it never gives another answer. */
    if (answer->has_failed && error_is(&oracle->error, SQLSTATE_NOT_SUPPORTED)) {
        oracle->refusals++;
        return true;
    }
    if (sqlstate == NULL && !answer->has_failed) return compare_rows(oracle, answer, result);
    const char *got = answer->has_failed      ? weir_failure(oracle)
                      : answer->row_count > 0 ? weir_row(oracle, answer->type, &answer->rows[0])
                                              : "(no rows)";
    if (sqlstate == NULL) return differ(oracle, answer->sql, postgres_row(result, 0), got);
    const char *expected =
        oracle_printf(oracle, "ERROR %s %s", sqlstate, PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    return text_starts_with(text_of(got), oracle_printf(oracle, "ERROR %s", sqlstate)) ||
           differ(oracle, answer->sql, expected, got);
}

bool oracle_check(Oracle *oracle, const Answer *answer) {
    oracle->trials++;
    PGresult *result = PQexec(oracle->postgres, answer->sql);
    bool agrees = compare(oracle, answer, result);
    PQclear(result);
    return agrees;
}

/* Weir must read PostgreSQL's bytes, and PostgreSQL Weir's. The bytes themselves may differ, as a NaN's do. */
bool oracle_check_binary(Oracle *oracle, const Sample *sample) {
    const char *sql = oracle_printf(oracle, "SELECT %s /* in binary */", sample->sql);
    Answer received = {.sql = sql, .type = sample->type.id, .row_count = 1};
    PGresult *result = PQexecParams(oracle->postgres, sql, 0, NULL, NULL, NULL, NULL, 1);
    bool agrees = true;
    if (PQntuples(result) == 1) {
        Text bytes = {PQgetvalue(result, 0, 0), (size_t)PQgetlength(result, 0, 0)};
        received.has_failed = !value_receive(&oracle->environment, sample->type, bytes, &oracle->arena,
                                             &received.rows[0], &oracle->error);
        agrees = oracle_check(oracle, &received);
    }
    PQclear(result);
    if (!agrees || sample->type.id == TYPE_RECORD) return agrees;

    Buffer bytes = {0};
    Answer sent = {.sql = sql, .type = sample->type.id, .rows = {sample->value}, .row_count = 1};
    sent.has_failed = !value_send(&oracle->environment, sample->type.id, &sample->value, &bytes, &oracle->error);
    const char *data = bytes.length > 0 ? bytes.data : "";
    int length = (int)bytes.length, is_binary = 1;
    result =
        PQexecParams(oracle->postgres, "SELECT $1", 1, &type_info(sample->type.id)->oid, &data, &length, &is_binary, 0);
    buffer_free(&bytes);
    agrees = compare(oracle, &sent, result);
    PQclear(result);
    return agrees;
}
