/* The shape of the parser's trees, the text that it keeps, its errors and its limits. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/buffer.h"
#include "sql/keyword.h"
#include "sql/parse.h"

static Arena arena;
static Error error;

static int free_arena(void **state) {
    arena_free(&arena);
    return 0;
}

static const char *finish(Buffer *buffer) {
    const char *string = buffer_finish_string(buffer, &arena, &error);
    assert_non_null(string);
    return string;
}

static List parse(const char *sql) {
    List statements = {0};
    if (!sql_parse(&arena, text_of(sql), &statements, &error)) fail_msg("%.200s: %s", sql, error.message);
    return statements;
}

static const AstStatement *parse_one(const char *sql) {
    List statements = parse(sql);
    assert_int_equal(statements.count, 1);
    return statements.items[0];
}

static const AstExpr *parse_expr(const char *sql) {
    const AstExpr *expr = sql_parse_expr(&arena, text_of(sql), &error);
    if (expr == NULL) fail_msg("%.200s: %s", sql, error.message);
    return expr;
}

static void print_expr(Buffer *out, const AstExpr *expr);

static void print_args(Buffer *out, List args) {
    LIST_EACH (const AstExpr, arg, args) {
        buffer_append_string(out, arg_at == 0 ? "(" : " ");
        print_expr(out, arg);
    }
    if (args.count > 0) buffer_append_char(out, ')');
}

/* In prefix form: +(a *(b c)). */
static void print_expr(Buffer *out, const AstExpr *expr) {
    static const char *const labels[AST_GROUPING_SETS + 1] = {
        [AST_AND] = "and",         [AST_OR] = "or",      [AST_NOT] = "not",          [AST_IS_NULL] = "null",
        [AST_BETWEEN] = "between", [AST_IN_LIST] = "in", [AST_ANY_SUBQUERY] = "any", [AST_SUBSCRIPT] = "[]",
    };
    if (expr->negated) buffer_append_char(out, '!');
    if (labels[expr->kind] != NULL) buffer_append_string(out, labels[expr->kind]);
    if (expr->name.count > 0) buffer_append_string(out, list_last(expr->name));
    if (expr->kind == AST_INTEGER) buffer_printf(out, "%" PRId64, expr->integer);
    if (expr->kind == AST_DECIMAL) buffer_printf(out, "#%s", expr->text);
    if (expr->kind == AST_STRING || expr->kind == AST_BITS) buffer_printf(out, "'%s'", expr->text);
    if (expr->kind == AST_FIELD) buffer_printf(out, ".%s", expr->text);
    if (expr->kind == AST_CAST) {
        buffer_append_string(out, list_last(expr->type->name));
        print_args(out, expr->type->modifiers);
        if (expr->type->is_array) buffer_append_string(out, "[]");
    }
    print_args(out, expr->args);
}

static void assert_tree(const char *sql, const char *expected) {
    Buffer out = {0};
    print_expr(&out, parse_expr(sql));
    assert_string_equal(finish(&out), expected);
}

static void assert_fails(const char *sql, const char *sqlstate, const char *message, int position) {
    List statements;
    assert_false(sql_parse(&arena, text_of(sql), &statements, &error));
    assert_string_equal(error.message, message);
    assert_string_equal(error.sqlstate, sqlstate);
    assert_int_equal(error.position, position);
}

static const char *nest(const char *before, const char *middle, const char *after, size_t count) {
    Buffer sql = {0};
    for (size_t i = 0; i < count; i++) buffer_append_string(&sql, before);
    buffer_append_string(&sql, middle);
    for (size_t i = 0; i < count; i++) buffer_append_string(&sql, after);
    return finish(&sql);
}

static void test_precedence(void **state) {
    assert_tree("a + b * c ^ d ^ e", "+(a *(b ^(^(c d) e)))");
    assert_tree("-a ^ b", "^(-(a) b)");
    assert_tree("-1::int", "-(int4(1))");
    assert_tree("a || b + c = d", "=(||(a +(b c)) d)");
    assert_tree("@ a + b", "@(+(a b))");
    assert_tree("NOT a = b IS NOT NULL AND c OR d OR e", "or(and(not(!null(=(a b))) c) d e)");
    assert_tree("a NOT BETWEEN b + 1 AND c AND d", "and(!between(a +(b 1) c) d)");
    assert_tree("a = b NOT IN (1, 2)", "=(a !in(b 1 2))");
    assert_tree("a OPERATOR(pg_catalog.*) b + c", "*(a +(b c))");
    assert_tree("(a).b[1][2].c", ".c([](.b(a)))");
    assert_fails("SELECT 1 < 2 < 3", "42601", "syntax error at or near \"<\"", 14);
}

static void test_special_syntax_becomes_calls(void **state) {
    assert_tree("a NOT ILIKE b ESCAPE c", "!~~*(a like_escape(b c))");
    assert_tree("a SIMILAR TO b", "~(a similar_to_escape(b))");
    assert_tree("a AT TIME ZONE b + c", "+(timezone(b a) c)");
    assert_tree("TRIM(LEADING a FROM b)", "ltrim(b a)");
    assert_tree("EXTRACT(YEAR FROM a)", "extract('year' a)");
    assert_tree("POSITION(a IN b)", "position(b a)");
    assert_tree("SUBSTRING(a FOR b)", "substring(a 1 int4(b))");
    assert_tree("SUBSTRING(a FOR b FROM c)", "substring(a c b)");
    assert_tree("(a, b) OVERLAPS (c, d)", "overlaps(a b c d)");
    assert_tree("a NOT IN (SELECT 1)", "not(any=(a))");
    assert_int_equal(ast_expr_start(parse_expr(" a + 1 AT TIME ZONE b IS NULL")), 2);
}

static void test_numbers(void **state) {
    assert_tree("-9223372036854775808", "-9223372036854775808");
    assert_tree("- -9223372036854775808", "#9223372036854775808");
    assert_tree("-(1.50e3)", "#-1.50e3");
    assert_tree("a<-1", "<(a -1)");
    assert_tree("a!=-1", "!=-(a 1)");
    assert_fails("SELECT 1x", "42601", "trailing junk after numeric literal at or near \"1x\"", 8);
}

static void test_types(void **state) {
    assert_tree("a::character", "bpchar(1)(a)");
    assert_tree("character 'abc'", "bpchar('abc')");
    assert_tree("N'abc'", "bpchar('abc')");
    assert_tree("a::float(24)", "float4(a)");
    assert_tree("a::decimal(5, -2) ARRAY", "numeric(5 -2)[](a)");
    assert_tree("timestamp(3) with time zone 'x'", "timestamptz(3)('x')");
    assert_tree("interval '1' day to second(2)", "interval(7176 2)('1')");
    assert_non_null(sql_parse_type(&arena, text_of("double precision[]"), &error));
    assert_null(sql_parse_type(&arena, text_of("int; SELECT 1"), &error));
}

static void test_quoting(void **state) {
    assert_tree("'it''s' -- don't\n ' one'", "'it's one'");
    assert_tree("E'\\x41\\101\\n\\'\\ud83d\\ude00\\q'", "'AA\n'\xf0\x9f\x98\x80q'");
    assert_tree("U&'!00e9!!\\' UESCAPE '!'", "'\xc3\xa9!\\'");
    assert_tree("$a$ $$ ' $a$ /* a /* b */ c */", "' $$ ' '");
    assert_tree("X'1F'", "'x1F'");
    assert_tree("\"A\"\"b\" + Ab + U&\"\\0041\"", "+(+(A\"b ab) A)");
    assert_tree(nest("\xc3\xa9", "", "", 40), nest("\xc3\xa9", "", "", 31));
    assert_fails("SELECT 'a", "42601", "unterminated quoted string at or near \"'a\"", 8);
    assert_fails("SELECT E'\\ud83d'", "42601", "invalid Unicode surrogate pair", 16);
    assert_null(sql_parse_expr(&arena, text_of("E'\\xff'"), &error));
    assert_string_equal(error.sqlstate, "22021");
}

static void test_keywords_name_what_their_category_allows(void **state) {
    for (size_t i = 0; i < keyword_count(); i++) {
        const Keyword *keyword = keyword_at(i);
        assert_ptr_equal(keyword_find(text_of(keyword->word)), keyword);

        const char *sql = arena_printf(&arena, &error, "SELECT FROM t AS %s", keyword->word);
        bool is_name = keyword->category == KEYWORD_UNRESERVED || keyword->category == KEYWORD_COLUMN_NAME;
        assert_int_equal(sql_parse_query(&arena, text_of(sql), &error) != NULL, is_name);

        sql = arena_printf(&arena, &error, "SELECT 1 %s", keyword->word);
        const AstQuery *query = sql_parse_query(&arena, text_of(sql), &error);
        const AstTarget *target = query != NULL ? query->select.targets.items[0] : NULL;
        assert_int_equal(target != NULL && target->label != NULL, keyword->is_bare_label);
    }
    assert_true(keyword_name_needs_quotes(text_of("select")));
    assert_true(keyword_name_needs_quotes(text_of("Orders")));
    assert_false(keyword_name_needs_quotes(text_of("source")));
}

static void test_statements_keep_their_text(void **state) {
    List statements = parse("; SELECT 1 /* c */ ;;\n EXPLAIN (ANALYZE) TABLE t -- c");
    assert_int_equal(statements.count, 2);
    const AstStatement *first = statements.items[0], *second = statements.items[1];
    assert_string_equal(first->text, "SELECT 1");
    assert_int_equal(first->position, 3);
    assert_string_equal(second->explain.statement->text, "TABLE t");

    assert_string_equal(parse_one("CREATE VIEW v AS (SELECT 1) LIMIT 2;")->create_view.query_text,
                        "(SELECT 1) LIMIT 2");

    const AstCreateIndex *index = &parse_one("CREATE INDEX ON t (lower(a) DESC, (b + 1)) WHERE c > 0")->create_index;
    assert_string_equal(((const AstIndexKey *)index->keys.items[0])->expr_text, "lower(a)");
    assert_string_equal(((const AstIndexKey *)index->keys.items[1])->expr_text, "b + 1");
    assert_int_equal(index->where->kind, AST_OPERATOR);

    const AstColumnDefinition *column =
        list_last(parse_one("CREATE TABLE t (a int DEFAULT 1 + 2 NOT NULL)")->create_table.columns);
    assert_string_equal(((const AstConstraint *)column->constraints.items[0])->expr_text, "1 + 2");
}

static void test_statement_kinds(void **state) {
    static const struct {
        const char *sql;
        AstStatementKind kind;
    } cases[] = {
        {"SELECT 1 INTO TEMP t UNION SELECT 2", STATEMENT_CREATE_TABLE_AS},
        {"ATTACH 'a.db' AS a WITH (read_only true, pool_size 8)", STATEMENT_ATTACH},
        {"INSERT OVERWRITE t PARTITION (a = 1, b) SELECT 1", STATEMENT_INSERT},
        {"CREATE TABLE t (a int) PARTITIONED BY (day date) LOCATION 'f'", STATEMENT_CREATE_TABLE},
        {"ALTER TABLE t ADD PARTITION (a = 1) TABLE s.u", STATEMENT_ADD_PARTITION},
        {"COPY weir.relation('ab', 'a int') FROM STDIN (FORMAT csv)", STATEMENT_COPY},
        {"COPY t TO STDOUT WITH DELIMITER AS ',' NULL AS '' CSV HEADER", STATEMENT_COPY},
        {"DROP INDEX i ON s.t", STATEMENT_DROP_INDEX},
        {"REVOKE SELECT, CREATE ON SOURCE s FROM ann", STATEMENT_REVOKE},
        {"SHOW TABLES", STATEMENT_SHOW_TABLES},
        {"SHOW TRANSACTION ISOLATION LEVEL", STATEMENT_SHOW},
        {"SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY", STATEMENT_SET_CHARACTERISTICS},
        {"ROLLBACK TO savepoint", STATEMENT_ROLLBACK_TO},
        {"MOVE BACKWARD ALL IN c", STATEMENT_MOVE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_int_equal(parse_one(cases[i].sql)->kind, cases[i].kind);
}

static void test_errors(void **state) {
    assert_fails("SELECT (", "42601", "syntax error at end of input", 9);
    assert_fails("SELECT FROM (SELECT 1)", "42601", "subquery in FROM must have an alias", 13);
    assert_fails("SELECT (SELECT 1 INTO t)", "42601", "SELECT ... INTO is not allowed here", 23);
    assert_fails("(SELECT 1 LIMIT 1) LIMIT 2", "42601", "multiple LIMIT clauses not allowed", 26);
    assert_fails("SELECT f() OVER (ROWS UNBOUNDED FOLLOWING)", "42P20", "frame start cannot be UNBOUNDED FOLLOWING",
                 23);
    assert_fails("SELECT 1; vacuum t", "0A000", "VACUUM is not supported", 11);
    assert_fails("CREATE OR REPLACE FUNCTION f()", "0A000", "CREATE FUNCTION is not supported", 1);
    assert_fails("CREATE NONSENSE", "42601", "syntax error at or near \"NONSENSE\"", 8);
}

static void test_errors_show_no_password(void **state) {
    assert_fails("ATTACH s 'postgresql://a:secret@b'", "42601", "syntax error in ATTACH", 0);
    assert_fails("SELECT 1; ALTER USER a PASSWORD 'secret", "42601", "unterminated quoted string in ALTER USER", 0);
}

static void test_long_and_deep_input(void **state) {
    assert_int_equal(parse_expr(nest("a OR ", "a", "", 50000))->args.count, 50001);
    const char *in_list = arena_printf(&arena, &error, "a IN (%s)", nest("1, ", "1", "", 99999));
    assert_int_equal(parse_expr(in_list)->args.count, 100001);
    assert_tree(nest("(", "1", ")", 5000), "1");
    assert_null(sql_parse_expr(&arena, text_of(nest("(", "1", ")", 50000)), &error));
    assert_string_equal(error.sqlstate, "54001");
}

static void test_split(void **state) {
    static const struct {
        const char *sql;
        SqlSplit expected;
    } cases[] = {
        {" a; b;", {true, 1, 3}},
        {"/* ; */ ; a", {true, 9, 9}},
        {"';' \";\" $x$;$x$ E'\\';' (;) -- ;\n;", {true, 0, 33}},
        {"-- ;", {false, 4, 4}},
        {"a (;", {false, 0, 4, '('}},
        {"(';", {false, 0, 3, '\''}},
        {"a $x$;$$", {false, 0, 8, '$'}},
        {"a /* /* */ ;", {false, 0, 12, '*'}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SqlSplit split = sql_split(text_of(cases[i].sql));
        assert_int_equal(split.is_complete, cases[i].expected.is_complete);
        assert_int_equal(split.start, cases[i].expected.start);
        assert_int_equal(split.end, cases[i].expected.end);
        assert_int_equal(split.open, cases[i].expected.open);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_precedence),
        cmocka_unit_test(test_special_syntax_becomes_calls),
        cmocka_unit_test(test_numbers),
        cmocka_unit_test(test_types),
        cmocka_unit_test(test_quoting),
        cmocka_unit_test(test_keywords_name_what_their_category_allows),
        cmocka_unit_test(test_statements_keep_their_text),
        cmocka_unit_test(test_statement_kinds),
        cmocka_unit_test(test_errors),
        cmocka_unit_test(test_errors_show_no_password),
        cmocka_unit_test(test_long_and_deep_input),
        cmocka_unit_test(test_split),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
