/* engine/commands/index.c: CREATE INDEX and DROP INDEX, which happen in the table's source. */
#include <stdio.h>

#include "base/utf8.h"
#include "dialect/index_ddl.h"
#include "engine/access.h"
#include "engine/commands/command.h"
#include "engine/names.h"
#include "optimizer/optimizer.h"
#include "plan/expr_walk.h"
#include "sql/parse.h"

enum { SUFFIX_SIZE = 32 };

static const Table *resolve_table(Portal *portal, const AstRelation *name, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    CatalogRelation relation = {0};
    TRY(names_resolve_afresh(&lookup, name, &relation, error));
    const Table *table = relation.table;
    if (table == NULL || table->kind == 'v')
        TRY(error_at(error, name->position, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is a view, which cannot have indexes",
                     (const char *)list_last(name->name)));
    if (table->source->dialect == NULL)
        TRY(error_set(error, SQLSTATE_NOT_SUPPORTED, "source \"%s\" has no indexes", table->source->name));
    return table;
}

/* A failure may also have changed the table, as when the connection is lost. */
static bool run_in_source(Portal *portal, const Table *table, const char *sql, Error *error) {
    TRY(sql);
    bool done = source_execute(&portal->connection->session, table->source, sql, error);
    catalog_invalidate(portal->connection->engine->catalog, table->source, table->name);
    return done;
}

/* ---- CREATE INDEX ---- */

static bool check_clauses(const AstCreateIndex *create, Error *error) {
    const char *clause = create->concurrently         ? "CONCURRENTLY"
                         : create->nulls_not_distinct ? "NULLS NOT DISTINCT"
                                                      : NULL;
    LIST_EACH (const AstIndexKey, key, create->keys) {
        if (key->collation.count > 0) clause = "with COLLATE";
        if (key->operator_class.count > 0) clause = "with an operator class";
    }
    return clause == NULL || error_set(error, SQLSTATE_NOT_SUPPORTED, "CREATE INDEX %s is not supported", clause);
}

static bool is_mutable_call(const Expr *expr, const void *context) {
    return expr->function != NULL && (expr->function->flags & (FUNCTION_STABLE | FUNCTION_VOLATILE));
}

static const Expr *bind_immutable(Binder *binder, const AstExpr *ast, Plan *scan, bool is_predicate, Error *error) {
    const Expr *expr = binder_bind_over_scan(binder, ast, scan, type_of(is_predicate ? TYPE_BOOL : TYPE_NONE),
                                             is_predicate ? "index predicates" : "index expressions");
    TRY(expr);
    if (expr_any(expr, is_mutable_call, NULL))
        TRY(error_at(error, ast_expr_start(ast), SQLSTATE_INVALID_OBJECT_DEFINITION,
                     "functions in index %s must be marked IMMUTABLE", is_predicate ? "predicate" : "expression"));
    Optimizer optimizer = {.builder = binder->builder, .environment = binder->environment, .pushdown = true};
    return optimizer_simplify(&optimizer, expr);
}

static bool bind_included(Binder *binder, const char *name, Plan *scan, IndexDefinition *index, Error *error) {
    AstExpr reference = {.kind = AST_COLUMN, .name = {.items = (void *[]){(void *)name}, .count = 1}};
    const Expr *expr = bind_immutable(binder, &reference, scan, false, error);
    TRY(expr);
    if (expr->kind != EXPR_COLUMN)
        return error_set(error, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist", name);
    return builder_push(binder->builder, &index->included, expr->column);
}

static bool bind_definition(Binder *binder, const AstCreateIndex *create, IndexDefinition *index, Error *error) {
    Builder *builder = binder->builder;
    Plan *scan = plan_scan(builder, index->table, list_last(create->table->name));
    TRY(scan);
    LIST_EACH (const AstIndexKey, given, create->keys) {
        IndexKey *key = builder_alloc(builder, sizeof *key);
        TRY(builder_push(builder, &index->keys, key));
        TRY(key->expr = bind_immutable(binder, given->expr, scan, false, error));
        key->direction.descending = given->descending;
        key->direction.nulls_first =
            given->nulls == AST_NULLS_DEFAULT ? given->descending : given->nulls == AST_NULLS_FIRST;
    }
    LIST_EACH (const char, name, create->include) TRY(bind_included(binder, name, scan, index, error));
    LIST_EACH (const AstOption, given, create->options) {
        IndexOption option = {.name = given->name, .value = given->value != NULL ? given->value : "true"};
        TRY(builder_push(builder, &index->options, arena_copy(builder->arena, &option, sizeof option, error)));
    }
    if (create->where != NULL) TRY(index->predicate = bind_immutable(binder, create->where, scan, true, error));
    return true;
}

static bool is_taken(List relations, const char *name) {
    LIST_EACH (const RelationEntry, relation, relations) {
        if (string_equal(relation->name, name)) return true;
    }
    return false;
}

/* table_column_column_idx, with a number after it if that is taken. */
static const char *make_up_name(Arena *arena, const AstCreateIndex *create, const Table *table, List taken,
                                Error *error) {
    Buffer buffer = {0};
    buffer_append_string(&buffer, table->name);
    LIST_EACH (const AstIndexKey, key, create->keys) {
        const char *function = key->expr->kind == AST_CALL ? list_last(key->expr->name) : "expr";
        buffer_printf(&buffer, "_%s", key->column != NULL ? key->column : function);
    }
    LIST_EACH (const char, name, create->include) buffer_printf(&buffer, "_%s", name);
    Text stem = {0};
    TRY(buffer_finish(&buffer, arena, &stem, error));
    for (size_t number = 0;; number++) {
        char suffix[SUFFIX_SIZE];
        size_t suffix_length = (size_t)snprintf(suffix, sizeof suffix, "_idx%.0zu", number);
        const char *name = arena_printf(arena, error, "%.*s%s",
                                        (int)utf8_clip(stem, SQL_MAX_NAME_LENGTH - suffix_length), stem.data, suffix);
        if (name == NULL || !is_taken(taken, name)) return name;
    }
}

bool create_index_run(Portal *portal, const AstStatement *ast, Error *error) {
    const AstCreateIndex *create = &ast->create_index;
    const Table *table = resolve_table(portal, create->table, error);
    TRY(table && check_clauses(create, error) &&
        access_require_on_table(portal->connection, table, PRIVILEGE_CREATE, error));
    TRY(transaction_start_write(portal->connection, "CREATE INDEX", true, error));
    IndexDefinition index = {
        .table = table, .name = create->name, .method = create->method, .is_unique = create->unique};
    Binder *binder = command_binder(portal, error);
    TRY(binder && bind_definition(binder, create, &index, error));

    CatalogLookup lookup = portal_lookup(portal);
    List taken = {0};
    TRY(catalog_list_indexes(&lookup, table->schema, &taken, error) &&
        catalog_list_tables(&lookup, table->schema, &taken, error));
    if (index.name == NULL) TRY(index.name = make_up_name(&portal->arena, create, table, taken, error));
    if (is_taken(taken, index.name))
        error_write(error, 0, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists", index.name);
    else if (run_in_source(portal, table,
                           dialect_create_index(table->source->dialect, binder->builder, binder->environment, &index),
                           error))
        return true;
    /* The source has the last word: it may ignore case, or another client may have been quicker. */
    return command_skip(portal, create->if_not_exists && error_is(error, SQLSTATE_DUPLICATE_TABLE), error);
}

/* ---- DROP INDEX ---- */

typedef struct FoundIndex {
    const Table *table;
    const TableIndex *index; /* NULL if there is none */
} FoundIndex;

static const TableIndex *index_of_table(const Table *table, RelationName name) {
    const TableIndex *folded = NULL;
    LIST_EACH (const TableIndex, index, table->indexes) {
        if (string_equal(index->name, list_last(name.parts))) return index;
        if (!name.is_quoted && string_equal_folded(index->name, list_last(name.parts))) folded = index;
    }
    return folded;
}

static bool find_index(Portal *portal, const AstDrop *drop, RelationName name, FoundIndex *out, Error *error) {
    if (drop->table != NULL) {
        TRY(out->table = resolve_table(portal, drop->table, error));
        out->index = index_of_table(out->table, name);
        return true;
    }
    CatalogLookup lookup = portal_lookup(portal);
    CatalogRelation other = {0};
    TRY(catalog_find_index(&lookup, name, &out->table, &out->index, error));
    if (out->index == NULL) TRY(catalog_find(&lookup, name, &other, error));
    return (other.table == NULL && other.view == NULL) ||
           error_set(error, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not an index", (const char *)list_last(name.parts));
}

static bool is_listed(List found, FoundIndex wanted) {
    LIST_EACH (const FoundIndex, other, found) {
        if (string_equal(other->table->schema, wanted.table->schema) &&
            string_equal(other->index->name, wanted.index->name))
            return true;
    }
    return false;
}

/* Every name is checked before any index is dropped. */
static bool find_indexes(Portal *portal, const AstDrop *drop, List *out, Error *error) {
    LIST_EACH (const AstRelation, name, drop->relations) {
        FoundIndex found = {0};
        TRY(find_index(portal, drop, names_for_catalog(name), &found, error));
        if (found.index == NULL) {
            error_write(error, 0, SQLSTATE_UNDEFINED_OBJECT, "index \"%s\" does not exist",
                        (const char *)list_last(name->name));
            TRY(command_skip(portal, drop->if_exists, error));
        } else if (!access_require_on_table(portal->connection, found.table, PRIVILEGE_CREATE, error)) {
            return false;
        } else if (found.index->is_constraint || found.index->is_primary) {
            return error_set(error, SQLSTATE_DEPENDENT_OBJECTS,
                             "cannot drop index %s because a constraint on table %s requires it", found.index->name,
                             found.table->name);
        } else if (!is_listed(*out, found)) {
            TRY(list_push_made(&portal->arena, out, arena_copy(&portal->arena, &found, sizeof found, error), error));
        }
    }
    return true;
}

bool drop_index_run(Portal *portal, const AstStatement *ast, Error *error) {
    if (ast->drop.concurrently)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "DROP INDEX CONCURRENTLY is not supported");
    Builder builder = {.arena = &portal->arena, .functions = portal->connection->engine->functions, .error = error};
    List indexes = {0};
    TRY(find_indexes(portal, &ast->drop, &indexes, error) &&
        transaction_start_write(portal->connection, "DROP INDEX", true, error));
    LIST_EACH (const FoundIndex, found, indexes) {
        const char *sql = dialect_drop_index(found->table->source->dialect, &builder, found->table, found->index->name);
        TRY(run_in_source(portal, found->table, sql, error));
    }
    return true;
}
