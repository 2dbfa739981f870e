/* unit/test_catalog.c: what the catalog learns of real tables, and how long it keeps it. */
#include "catalog/catalog.h"
#include "catalog/users.h"
#include "unit/source_support.h"

typedef struct Server {
    const char *variable; /* holds its URI; NULL for SQLite */
    const char *database;
    const char *text_sql;  /* makes catalog_text (plain, loose), where `loose` ignores case */
    const char *traits[3]; /* of that table, of `plain` and of `loose` */
    const char *clean_up_sql;
} Server;

static const Server servers[] = {
    {"WEIR_TEST_POSTGRES",
     "postgres",
     "CREATE COLLATION catalog_loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);"
     "CREATE TABLE catalog_text (plain text, loose text COLLATE catalog_loose)",
     {"has_c_utf8", "collation=c", "collation=nondeterministic"},
     "DROP COLLATION catalog_loose"},
    {"WEIR_TEST_H2",
     "catalog",
     "SET IGNORECASE TRUE; CREATE TABLE catalog_text (plain varchar_casesensitive, loose varchar)",
     {"ignorecase", "collation=binary", "collation=ignorecase"},
     "SET IGNORECASE FALSE"},
    {NULL,
     NULL,
     "CREATE TABLE catalog_text (plain text, loose text COLLATE NOCASE)",
     {"encoding=utf8", "collation=binary", "collation=nocase"},
     "VACUUM"},
};

typedef struct Fixture {
    const Server *server;
    Environment environment;
    SourceSession session;
    Arena arena;
    CatalogLookup lookup;
    Source *source;
    Error error;
} Fixture;

static void execute(Fixture *fixture, const char *sql) {
    assert_done(fixture, source_execute(&fixture->session, fixture->source, sql, &fixture->error));
}

static int set_up(void **state) {
    Fixture *fixture = calloc(1, sizeof *fixture);
    const Server *server = fixture->server = *state;
    const char *uri = test_source_uri(server->variable, server->database, &fixture->arena, &fixture->error);
    fixture->session.environment = &fixture->environment;
    fixture->lookup = (CatalogLookup){catalog_open(NULL, &fixture->error), &fixture->session, NULL, &fixture->arena};
    assert_done(fixture, catalog_attach(fixture->lookup.catalog, "s", uri, (List){0}, false, &fixture->error));
    assert_done(fixture, catalog_find_source(&fixture->lookup, "s", &fixture->source, &fixture->error));
    execute(fixture, "CREATE TABLE catalog_parent (a integer NOT NULL, b integer DEFAULT 7, PRIMARY KEY (b, a));"
                     "INSERT INTO catalog_parent VALUES (1, 2), (3, 4)");
    *state = fixture;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    execute(fixture, "DROP TABLE catalog_parent");
    catalog_close(fixture->lookup.catalog);
    arena_free(&fixture->arena);
    free(fixture);
    return 0;
}

static const Table *find(Fixture *fixture, const char *name) {
    CatalogRelation found;
    RelationName bare = {.parts = {(void *[]){(void *)name}, 1}};
    assert_done(fixture, catalog_find(&fixture->lookup, bare, &found, &fixture->error));
    return found.table;
}

static void keys_and_defaults_are_read(void **state) {
    Fixture *fixture = *state;
    execute(fixture, "CREATE TABLE catalog_child (x integer, y integer,"
                     " FOREIGN KEY (y, x) REFERENCES catalog_parent (b, a) ON DELETE CASCADE ON UPDATE SET NULL)");
    const Table *parent = find(fixture, "catalog_parent"), *child = find(fixture, "catalog_child");
    List referrers = {0};
    assert_done(fixture, catalog_list_referrers(&fixture->lookup, parent, &referrers, &fixture->error));
    execute(fixture, "DROP TABLE catalog_child");

    assert_int_equal(referrers.count, 1);
    assert_int_equal(((RelationEntry *)referrers.items[0])->oid, child->oid);

    assert_true(parent->rows >= 2 && parent->columns[0].not_null && !child->columns[0].not_null);
    assert_string_equal(parent->columns[1].default_text, "7");
    const TableIndex *primary = table_primary_key(parent);
    assert_int_equal(primary->parts.count, 2);
    assert_int_equal(((IndexPart *)primary->parts.items[0])->column, 1);

    assert_int_equal(child->foreign_keys.count, 1);
    const ForeignKey *key = child->foreign_keys.items[0];
    assert_string_equal(key->target_table, "catalog_parent");
    assert_int_equal(key->columns.count, 2);
    assert_string_equal(key->columns.items[0], "y");
    assert_string_equal(key->target_columns.items[0], "b");
    assert_true(key->on_delete == 'c' && key->on_update == 'n');

    const Table *owner;
    const TableIndex *index;
    RelationName name = {{(void *[]){"s", (void *)primary->name}, 2}, true};
    assert_done(fixture, catalog_find_index(&fixture->lookup, name, &owner, &index, &fixture->error));
    assert_true(index != NULL && index->is_primary && owner->oid == parent->oid);
}

static void view_queries_and_checks_are_read(void **state) {
    Fixture *fixture = *state;
    execute(fixture, "CREATE TABLE catalog_checked (a integer CONSTRAINT small CHECK (a < 41));"
                     "CREATE VIEW catalog_as (has) AS SELECT a + 42 FROM catalog_checked");
    const Table *table = find(fixture, "catalog_checked"), *view = find(fixture, "catalog_as");
    execute(fixture, "DROP VIEW catalog_as; DROP TABLE catalog_checked");
    assert_true(view->kind == 'v' && table->definition == NULL);
    assert_true(text_starts_with(text_trim(text_of(view->definition)), "SELECT") && strstr(view->definition, "+ 42"));
    if (fixture->server->variable == NULL) return; /* SQLite has no catalog of checks */
    assert_int_equal(table->checks.count, 1);
    const TableCheck *check = table->checks.items[0];
    assert_string_equal(check->name, "small");
    assert_non_null(strstr(check->expression, "< 41"));
}

static void table_options_become_traits(void **state) {
    Fixture *fixture = *state;
    execute(fixture, "CREATE TABLE \"a)s\" (w int PRIMARY KEY) /* strict */ WITHOUT ROWID;"
                     "CREATE TABLE b (w int CHECK (w <> ')w')) -- without rowid\n STRICT");
    List keyed = find(fixture, "a)s")->traits, strict = find(fixture, "b")->traits;
    assert_false(traits_have(keyed, "rowid") || traits_have(keyed, "strict"));
    assert_true(traits_have(strict, "rowid") && traits_have(strict, "strict"));
}

static unsigned privileges(Fixture *fixture, const char *user, const char *schema, const char *name) {
    unsigned held = 0;
    assert_done(fixture, catalog_privileges(fixture->lookup.catalog, user, (QualifiedName){schema, name}, &held,
                                            &fixture->error));
    return held;
}

static void grant(Fixture *fixture, const char *user, QualifiedName target, unsigned granted) {
    List users = {(void *[]){(void *)user}, 1}, targets = {(void *[]){&target}, 1};
    assert_done(fixture, catalog_grant(fixture->lookup.catalog, users, targets, granted, &fixture->error));
}

static void grants_go_with_their_user_or_object(void **state) {
    Fixture *fixture = *state;
    Catalog *catalog = fixture->lookup.catalog;
    Error *error = &fixture->error;
    assert_done(fixture, catalog_create_user(catalog, &(User){"ann"}, error) &&
                             catalog_create_user(catalog, &(User){"bo"}, error));
    grant(fixture, "ann", (QualifiedName){"s", ""}, PRIVILEGE_SELECT);
    grant(fixture, USER_PUBLIC, (QualifiedName){"s.sales", "t"}, PRIVILEGE_INSERT);
    assert_int_equal(privileges(fixture, "ann", "s.sales", "t"), PRIVILEGE_SELECT | PRIVILEGE_INSERT);
    assert_int_equal(privileges(fixture, "ann", "s2", "t") | privileges(fixture, "bo", "s", "t"), 0);
    assert_int_equal(privileges(fixture, "nobody", "s.sales", "t"), 0);

    View view = {.name = "v", .query_text = "SELECT", .owner = "bo"};
    List views = {(void *[]){"v"}, 1}, users = {(void *[]){"bo"}, 1};
    assert_done(fixture, catalog_create_view(catalog, &view, false, error));
    grant(fixture, "ann", (QualifiedName){"public", "v"}, PRIVILEGE_SELECT);
    view.owner = NULL;
    assert_done(fixture, catalog_create_view(catalog, &view, true, error));
    assert_int_equal(privileges(fixture, "ann", "public", "v"), PRIVILEGE_SELECT);
    assert_int_equal(privileges(fixture, "bo", "public", "v"), PRIVILEGE_ALL);
    assert_false(catalog_drop_users(catalog, users, error));
    assert_string_equal(error->sqlstate, "2BP01");

    assert_done(fixture, catalog_drop_views(catalog, views, false, error) && catalog_drop_users(catalog, users, error));
    assert_done(fixture, catalog_detach(catalog, "s", error));
    assert_int_equal(privileges(fixture, "ann", "s.sales", "t") | privileges(fixture, "ann", "public", "v"), 0);
}

static void collations_become_traits(void **state) {
    Fixture *fixture = *state;
    execute(fixture, fixture->server->text_sql);
    const Table *table = find(fixture, "catalog_text");
    execute(fixture, "DROP TABLE catalog_text");
    execute(fixture, fixture->server->clean_up_sql);
    assert_true(traits_have(table->traits, fixture->server->traits[0]));
    assert_true(traits_have(table->columns[0].traits, fixture->server->traits[1]));
    assert_true(traits_have(table->columns[1].traits, fixture->server->traits[2]));
}

static void a_table_outlives_the_cache_and_keeps_its_oid(void **state) {
    Fixture *fixture = *state;
    const Table *before = find(fixture, "catalog_parent");
    execute(fixture, "ALTER TABLE catalog_parent ADD c integer");
    assert_ptr_equal(find(fixture, "catalog_parent"), before);

    catalog_invalidate(fixture->lookup.catalog, fixture->source, "catalog_parent");
    const Table *after = find(fixture, "catalog_parent");
    assert_true(!catalog_table_is_current(before) && catalog_table_is_current(after));
    assert_true(before->column_count == 2 && after->column_count == 3 && before->oid == after->oid);

    ObjectKind kind;
    QualifiedName name;
    assert_true(catalog_object(fixture->lookup.catalog, after->oid, &kind, &name) && kind == OBJECT_RELATION);
    assert_string_equal(name.name, "catalog_parent");

    assert_done(fixture, catalog_detach(fixture->lookup.catalog, "s", &fixture->error));
    assert_null(find(fixture, "catalog_parent"));
    assert_false(catalog_table_is_current(after));
    assert_string_equal(after->source->name, "s");
}

static void changes_in_the_source_are_noticed(void **state) {
    Fixture *fixture = *state;
    assert_null(find(fixture, "catalog_new"));
    execute(fixture, "CREATE TABLE catalog_new (a integer)");
    assert_non_null(find(fixture, "catalog_new"));
    execute(fixture, "DROP TABLE catalog_new");
    assert_false(source_execute(&fixture->session, fixture->source, "SELECT * FROM catalog_new", &fixture->error));
    assert_string_equal(fixture->error.sqlstate, "42P01");
    assert_null(find(fixture, "catalog_new"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ALL(keys_and_defaults_are_read),
        ON_ALL(view_queries_and_checks_are_read),
        ON_POSTGRES(grants_go_with_their_user_or_object),
        ON_SERVER(table_options_become_traits, "SQLite", 2),
        ON_ALL(collations_become_traits),
        ON_ALL(a_table_outlives_the_cache_and_keeps_its_oid),
        ON_ALL(changes_in_the_source_are_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
