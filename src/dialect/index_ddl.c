#include "dialect/index_ddl.h"

#include "dialect/write/parts.h"

typedef struct IndexWriter {
    Writer writer;
    List scope; /* of Binding: the columns named so far */
} IndexWriter;

static const Sql *write_name(Writer *writer, const char *schema, const char *name) {
    return write_table(writer, &(Table){.remote_schema = schema, .name = name});
}

/* An index names its table's columns without a qualifier. */
static const Sql *write_column(Writer *writer, const Column *column) {
    return write_name(writer, NULL, column->table->columns[column->position].name);
}

static const Expr *bind_column(Builder *builder, const Expr *expr, void *context) {
    IndexWriter *index = context;
    if (expr->kind != EXPR_COLUMN || expr->column->table == NULL) return expr;
    return bind_stored_columns(&index->writer, NULL, (List){(void *[]){(void *)expr->column}, 1, 1}, &index->scope)
               ? expr
               : NULL;
}

static const Sql *write_value(IndexWriter *index, const Expr *expr) {
    Writer *writer = &index->writer;
    TRY(expr_rewrite(writer->builder, expr, bind_column, index));
    const Sql *sql = term_value(writer, write_expr(writer, index->scope, expr));
    if (sql != NULL && sql->parameters > 0) TRY(writer_refuse(writer, "an index cannot hold a parameter"));
    return sql;
}

static bool compose_key(Composer *composer, IndexWriter *index, const IndexKey *key) {
    if (key->expr->kind == EXPR_COLUMN) {
        compose_sql(composer, write_column(&index->writer, key->expr->column));
    } else {
        TRY(writer_require(&index->writer, FEATURE_INDEX_EXPRESSION));
        compose_text(composer, "(");
        compose_sql(composer, write_value(index, key->expr));
        compose_text(composer, ")");
    }
    if (key->direction.descending) compose_text(composer, " DESC");
    if (key->direction.nulls_first == key->direction.descending) return true;
    compose_text(composer, key->direction.nulls_first ? " NULLS FIRST" : " NULLS LAST");
    return writer_require(&index->writer, FEATURE_INDEX_NULLS);
}

static bool compose_keys(Composer *composer, IndexWriter *index, List keys) {
    LIST_EACH (const IndexKey, key, keys) {
        compose_text(composer, key_at == 0 ? "(" : ", ");
        TRY(compose_key(composer, index, key));
    }
    compose_text(composer, ")");
    return true;
}

static bool compose_extras(Composer *composer, IndexWriter *index, const IndexDefinition *definition) {
    Writer *writer = &index->writer;
    LIST_EACH (const Column, column, definition->included) {
        TRY(writer_require(writer, FEATURE_INDEX_INCLUDE));
        compose_text(composer, column_at == 0 ? " INCLUDE (" : ", ");
        compose_sql(composer, write_column(writer, column));
        if (column_at + 1 == definition->included.count) compose_text(composer, ")");
    }
    LIST_EACH (const IndexOption, option, definition->options) {
        TRY(writer_require(writer, FEATURE_INDEX_OPTIONS));
        compose_text(composer, option_at == 0 ? " WITH (" : ", ");
        compose_name(composer, option->name);
        compose_text(composer, " = ");
        compose_string(composer, text_of(option->value));
        if (option_at + 1 == definition->options.count) compose_text(composer, ")");
    }
    if (definition->predicate == NULL) return true;
    TRY(writer_require(writer, FEATURE_INDEX_WHERE));
    compose_text(composer, " WHERE ");
    compose_sql(composer, write_value(index, definition->predicate));
    return true;
}

static const char *finish_statement(Writer *writer, const char *command, const Sql *sql) {
    if (sql == NULL && writer->refusal != NULL) {
        error_write(writer->builder->error, 0, SQLSTATE_NOT_SUPPORTED, "this %s is not supported: %s", command,
                    writer->refusal);
    }
    return sql_finish(writer, sql, &(List){0});
}

const char *dialect_create_index(const Dialect *dialect, Builder *builder, Environment *environment,
                                 const IndexDefinition *definition) {
    const Table *table = definition->table;
    IndexWriter index = {{dialect, builder, environment, table, .is_for_index = true}};
    Writer *writer = &index.writer;
    const char *clause =
        arena_printf(builder->arena, builder->error, "create_%s%s_index", definition->is_unique ? "unique_" : "",
                     definition->method != NULL ? definition->method : "btree");
    TRY(clause);
    Composer keys = {writer}, statement = {writer};
    if (!compose_keys(&keys, &index, definition->keys)) keys.has_failed = true;
    compose_sql(&statement,
                clause_write(writer, clause,
                             SQLS(write_name(writer, NULL, definition->name),
                                  write_name(writer, table->remote_schema, table->name), compose_finish(&keys, true))));
    if (!statement.has_failed && !compose_extras(&statement, &index, definition)) statement.has_failed = true;
    return finish_statement(writer, "CREATE INDEX", compose_finish(&statement, false));
}

const char *dialect_drop_index(const Dialect *dialect, Builder *builder, const Table *table, const char *name) {
    Writer *writer = &(Writer){dialect, builder, .table = table};
    const Sql *sql =
        clause_write(writer, "drop_index",
                     SQLS(write_name(writer, table->remote_schema, name),
                          write_name(writer, table->remote_schema, table->name), write_name(writer, NULL, name)));
    return finish_statement(writer, "DROP INDEX", sql);
}
