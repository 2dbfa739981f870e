/* unit/api_relations.c: Arrow streams, the appender and relations named by their content, in both modes. */
#include "api/handles.h"
#include "api_support.h"

/* Of "id bigint, name text\ncsv\n1,one\n2,\n", by sha256sum. */
#define HASH "5004315555ac673a94425c2bfacfebb98356dc596e40b83b9694f960c62328af"
#define UPLOAD "COPY weir.relation('" HASH "', 'id bigint, name text') FROM STDIN (FORMAT csv)"
#define IS_CACHED "SELECT weir.relation_cached('" HASH "')"

typedef struct Input {
    const char *text;
    int status_at_end;
} Input;

static int give(void *context, const char **data, size_t *size) {
    Input *input = context;
    *data = input->text;
    *size = *input->text != '\0';
    input->text += *size;
    return *size > 0 ? WEIR_OK : input->status_at_end;
}

static int upload(weir_conn *conn, const char *sql, Input input) {
    assert_ok(conn, weir_on_copy(conn, NULL, give, &input));
    int status = weir_exec(conn, sql);
    (void)weir_on_copy(conn, NULL, NULL, NULL);
    return status;
}

static int register_query(weir_conn *conn, const char *name, const char *sql) {
    struct ArrowArrayStream stream;
    assert_ok(conn, weir_query_arrow(conn, sql, &stream));
    int status = weir_register_arrow(conn, name, &stream);
    assert_null(stream.release);
    return status;
}

static void only_a_whole_upload_with_its_hash_is_stored(void **state) {
    assert_fails(*state, upload(*state, UPLOAD, (Input){"1,one\n3,\n"}), "22000");
    assert_fails(*state, upload(*state, UPLOAD, (Input){"1,one\n2,\n", WEIR_ERROR}), "58030");
    assert_fails(*state, upload(*state, UPLOAD, (Input){"one,1\n"}), "22P02");
    assert_fails(*state, upload(*state, "COPY weir.relation('0', 'a int') FROM STDIN (HEADER)", (Input){""}), "0A000");
    assert_fails(*state, upload(*state, "COPY weir.relation('0') FROM STDIN", (Input){""}), "42601");
    assert_answer(*state, IS_CACHED, "f");
    assert_fails(*state, weir_exec(*state, "SELECT * FROM weir.relation('" HASH "')"), "42P01");

    assert_ok(*state, upload(*state, UPLOAD, (Input){"1,one\n2,\n"}));
    assert_ok(*state, upload(*state, UPLOAD, (Input){"1,one\n2,\n"}));
    assert_fails(*state, upload(*state, UPLOAD, (Input){"7,other\n"}), "22000");
    assert_answer(*state, IS_CACHED, "t");
    assert_answer(*state, "SELECT json_agg(r.name ORDER BY id) FROM weir.relation('" HASH "') r", "[\"one\", null]");
    assert_fails(*state, weir_exec(*state, "CREATE VIEW leak AS SELECT * FROM weir.relation('" HASH "')"), "0A000");
}

static void a_relation_is_private(void **state) {
    assert_ok(*state, upload(*state, UPLOAD, (Input){"1,one\n2,\n"}));
    assert_ok(*state, weir_exec(*state, "SELECT count(*) FROM weir.relation('" HASH "')"));
    void *other;
    assert_int_equal(open_remote(&other), WEIR_OK);
    assert_answer(other, IS_CACHED, "f");
    assert_fails(other, weir_exec(other, "SELECT count(*) FROM weir.relation('" HASH "')"), "42P01");
    weir_close(other);
}

static void every_type_survives_arrow(void **state) {
    assert_ok(
        *state,
        weir_exec(
            *state,
            "CREATE TEMP TABLE original AS SELECT n % 3 = 0 AS b, (-n)::int2 AS s, n AS i, n * -5000000000 AS l,"
            " n::real / 7::real AS f, n / 7::float8 AS g, (n * -1e20 / 7)::numeric(38,3) AS d, repeat('é', n % 5) AS u,"
            " '\\x00ff'::bytea AS z, date '1960-01-01' + n AS day, time '01:02:03.000004' AS t,"
            " timestamp '1969-12-31 23:59:59.5' AS ts, timestamptz '2024-02-29 12:00+09' AS tz,"
            " interval '1 mon -2 days 3.5 s' AS span FROM generate_series(1, 9000) n;"
            "INSERT INTO original DEFAULT VALUES"));
    assert_ok(*state, register_query(*state, "Copy", "TABLE original"));
    assert_answer(*state, "SELECT count(*) FROM (TABLE original INTERSECT ALL TABLE \"Copy\") same", "9001");
    assert_ok(*state, register_query(*state, "other", "SELECT ARRAY[1.50] AS a, 0.1 AS n"));
    assert_answer(*state, "SELECT a[1] || n FROM other", "1.500.1");
}

static void arrays_are_lists(void **state) {
    assert_ok(*state,
              weir_exec(*state, "CREATE TEMP TABLE original (i int[], t text[], d numeric(4,1)[], b bool[]);"
                                "INSERT INTO original VALUES ('{1,NULL}', '{\"a,b\",\"\"}', '{-0.5}', '{t,NULL,f}'),"
                                " ('{}', NULL, '{NULL}', '{}'), (NULL, '{é}', NULL, '{t}')"));
    assert_ok(*state, register_query(*state, "copy", "TABLE original"));
    assert_answer(*state, "SELECT count(*) FROM (TABLE original INTERSECT ALL TABLE copy) same", "3");
    assert_fails(*state, register_query(*state, "r", "SELECT ARRAY[[1], [2]] AS a"), "58030");
    assert_non_null(strstr(weir_errmsg(*state), "array of 2 dimensions"));
}

static void any_user_may_have_relations(void **state) {
    assert_ok(*state, weir_exec(*state, "CREATE USER ann PASSWORD 'secret'"));
    char uri[200];
    (void)snprintf(uri, sizeof uri, "postgresql://ann:secret@%s/weir", gateway.address);
    weir_conn *ann;
    assert_int_equal(weir_open(uri, &ann), WEIR_OK);
    assert_ok(ann, upload(ann, UPLOAD, (Input){"1,one\n2,\n"}));
    assert_ok(ann, register_query(ann, "r", "SELECT 1 AS id"));
    assert_answer(ann, "SELECT name FROM r JOIN weir.relation('" HASH "') USING (id)", "one");
    assert_fails(ann, weir_exec(ann, "DELETE FROM r"), "0A000");
    assert_fails(ann, weir_exec(ann, "SET weir.relation_quota = '5GB'"), "22023");
    assert_ok(ann, weir_unregister(ann, "r"));
    weir_close(ann);
}

static void assert_next_run(weir_stmt *stmt, int64_t expected) {
    assert_int_equal(weir_step(stmt), WEIR_ROW);
    assert_int_equal(weir_column_int64(stmt, 0), expected);
    assert_int_equal(weir_reset(stmt), WEIR_OK);
}

static void a_plan_lasts_until_the_name_changes(void **state) {
    assert_ok(*state, register_query(*state, "r", "SELECT 1 AS n"));
    weir_stmt *stmt = prepare(*state, "TABLE r");
    const Binding *first = stmt->statement != NULL ? stmt->statement->binding : NULL;
    assert_next_run(stmt, 1);
    if (first != NULL) assert_ptr_equal(stmt->statement->binding, first);
    assert_next_run(stmt, 1);
    assert_ok(*state, register_query(*state, "r", "SELECT 2 AS n"));
    assert_next_run(stmt, 2);
    assert_ok(*state, weir_unregister(*state, "r"));
    assert_fails(*state, weir_step(stmt), "42P01");
    weir_finalize(stmt);
}

static void a_name_can_be_replaced_and_removed(void **state) {
    assert_ok(*state, register_query(*state, "r", "SELECT generate_series(1, 5000) AS n"));
    weir_stmt *old = first_row(*state, "TABLE r");
    assert_fails(*state, register_query(*state, "r", "SELECT date 'infinity' AS n"), "58030");
    assert_fails(*state, weir_exec(*state, "DELETE FROM r"), "0A000");
    assert_answer(*state, "SELECT count(*) FROM r", "5000");
    assert_ok(*state, register_query(*state, "r", "SELECT 1 AS n WHERE false"));
    assert_answer(*state, "SELECT count(*) FROM r", "0");
    while (weir_step(old) == WEIR_ROW) continue;
    assert_int_equal(weir_rows_affected(old), 5000);
    weir_finalize(old);
    assert_ok(*state, weir_unregister(*state, "r"));
    assert_fails(*state, weir_exec(*state, "TABLE r"), "42P01");
    assert_fails(*state, weir_unregister(*state, "r"), "42P01");
}

/* With no room left, only what needs no upload can succeed. */
static void large_content_is_sent_once(void **state) {
    const char *rows = "SELECT generate_series(1, 500) AS n";
    assert_ok(*state, register_query(*state, "first", rows));
    assert_ok(*state, weir_exec(*state, "SET weir.relation_quota = 1"));
    assert_fails(*state, register_query(*state, "second", rows), "54000");
    assert_ok(*state, weir_exec(*state, "SET weir.local_relation_threshold = '1kB'"));
    assert_ok(*state, register_query(*state, "second", rows));
    assert_ok(*state, weir_unregister(*state, "first"));
    assert_answer(*state, "SELECT count(*) FROM second", "500");
}

static void the_appender_registers_rows(void **state) {
    const char *const notes[] = {"a,\"b\"\n\\.", "", NULL};
    weir_stmt *rows;
    assert_fails(*state, weir_append_begin(*state, "r", "id nonsense", &rows), "42704");
    assert_ok(*state, weir_append_begin(*state, "r", "id int, note text", &rows));
    assert_fails(*state, weir_append_row(rows), "42P02");
    assert_fails(*state, weir_step(rows), "55000");
    for (int i = 0; i < 3; i++) {
        assert_ok(*state, weir_bind_int64(rows, 1, i));
        assert_ok(*state, weir_bind_text(rows, 2, notes[i]));
        assert_ok(*state, weir_append_row(rows));
    }
    assert_ok(*state, weir_append_end(rows));
    assert_fails(*state, weir_append_row(rows), "55000");
    weir_finalize(rows);
    assert_answer(*state, "SELECT json_agg(note ORDER BY id) FROM r", "[\"a,\\\"b\\\"\\n\\\\.\", \"\", null]");

    assert_ok(*state, weir_append_begin(*state, "r", "day date", &rows));
    assert_ok(*state, weir_bind_text(rows, 1, "never"));
    assert_ok(*state, weir_append_row(rows));
    assert_fails(*state, weir_append_end(rows), "22007");
    weir_finalize(rows);
    assert_answer(*state, "SELECT count(*) FROM r", "3");
}

static int (*real_get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);

static int get_schema_of_a_union(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    int code = real_get_schema(stream, out);
    out->children[0]->format = "+ud:0";
    return code;
}

static void misuse_of_arrow_is_an_error(void **state) {
    struct ArrowArrayStream stream;
    assert_fails(*state, weir_query_arrow(*state, "SELECT 1 / 0", &stream), "22012");
    assert_fails(*state, weir_register_arrow(*state, "r", &stream), "22004");
    assert_fails(*state, weir_register_arrow(*state, "r", NULL), "22004");
    assert_fails(*state, weir_query_arrow(*state, "SELECT 1", NULL), "22004");
    assert_int_equal(weir_append_row(NULL), WEIR_ERROR);
    assert_int_equal(weir_unregister(NULL, "r"), WEIR_ERROR);

    assert_ok(*state, weir_query_arrow(*state, "SELECT 1 AS n", &stream));
    real_get_schema = stream.get_schema;
    stream.get_schema = get_schema_of_a_union;
    assert_fails(*state, weir_register_arrow(*state, "r", &stream), "0A000");
    assert_fails(*state, weir_exec(*state, "TABLE r"), "42P01");

    struct ArrowArray first, second;
    assert_ok(*state, weir_query_arrow(*state, "SELECT generate_series(7, 100000)", &stream));
    assert_int_equal(stream.get_next(&stream, &first), 0);
    weir_close(*state);
    *state = NULL;
    assert_int_not_equal(stream.get_next(&stream, &second), 0);
    assert_non_null(stream.get_last_error(&stream));
    stream.release(&stream);
    assert_int_equal(*(const int32_t *)first.children[0]->buffers[1], 7);
    first.release(&first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(only_a_whole_upload_with_its_hash_is_stored),
        REMOTELY(a_relation_is_private),
        IN_BOTH_MODES(every_type_survives_arrow),
        IN_BOTH_MODES(arrays_are_lists),
        REMOTELY(any_user_may_have_relations),
        IN_BOTH_MODES(a_plan_lasts_until_the_name_changes),
        IN_BOTH_MODES(a_name_can_be_replaced_and_removed),
        REMOTELY(large_content_is_sent_once),
        IN_BOTH_MODES(the_appender_registers_rows),
        IN_BOTH_MODES(misuse_of_arrow_is_an_error),
    };
    return cmocka_run_group_tests(tests, start_gateway, stop_gateway);
}
