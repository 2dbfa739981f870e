#include "engine/write/with.h"

#include "base/pager.h"
#include "engine/write/run.h"
#include "source/memory/feed.h"

typedef struct WithWrite {
    WrittenCte cte; /* first, as the binder's list holds this */
    PreparedWrite *write;
    RowFeed *feed;
    size_t end_use; /* the binder's uses from here on are those of later parts */
} WithWrite;

/* The write as a statement of its own, whose WITH starts with the items before it. */
static const AstStatement *stand_alone(Arena *arena, const AstWith *with, size_t index, Error *error) {
    AstStatement statement = *((const AstCte *)with->ctes.items[index])->write;
    AstWith visible = {.recursive = with->recursive, .position = with->position};
    TRY(list_extend(arena, &visible.ctes, (List){with->ctes.items, index}, error));
    if (statement.write.with != NULL) TRY(list_extend(arena, &visible.ctes, statement.write.with->ctes, error));
    TRY(statement.write.with = arena_copy(arena, &visible, sizeof visible, error));
    return arena_copy(arena, &statement, sizeof statement, error);
}

static RowFeed *make_feed(Builder *builder, List outputs) {
    List columns = {0};
    LIST_EACH (const Output, output, outputs)
        TRY(builder_push(builder, &columns, column_make(builder, output->name, output->type)));
    return row_feed_create(columns, builder->arena, builder->error);
}

bool with_writes_bind(Binding *binding, const AstWith *with, Error *error) {
    Binder *binder = &binding->binder;
    if (with == NULL) return true;
    LIST_EACH (const AstCte, cte, with->ctes) {
        if (cte->write == NULL) continue;
        if (cte->write->kind == STATEMENT_MERGE)
            return error_at(error, cte->position, SQLSTATE_NOT_SUPPORTED, "MERGE not supported in WITH query");
        const AstStatement *ast = stand_alone(&binding->arena, with, cte_at, error);
        WithWrite item = {{cte}};
        TRY(ast && (item.write = change_bind_one(binding, ast, error)));
        item.end_use = binder->uses.count;
        const Query *returning = &item.write->plan->returning.query;
        if (returning->plan != NULL) {
            TRY(item.feed = make_feed(&binding->builder, returning->outputs));
            item.cte.rows = &item.feed->table;
        }
        TRY(builder_push(&binding->builder, &binder->written, arena_copy(&binding->arena, &item, sizeof item, error)));
        binding->is_single_use = true; /* a feed serves one run at a time */
    }
    return true;
}

static bool is_same_table(const Table *a, const Table *b) {
    return a != NULL && a->source == b->source && a->oid == b->oid;
}

bool with_writes_check(const Binding *binding, Error *error) {
    const Binder *binder = &binding->binder;
    LIST_EACH (const WithWrite, item, binder->written) {
        const Table *table = item->write->plan->table;
        bool is_named = is_same_table(binding->target, table);
        LIST_EACH (const WithWrite, other, binder->written)
            is_named |= other_at > item_at && is_same_table(other->write->plan->table, table);
        LIST_EACH (const RelationUse, use, binder->uses)
            is_named |= use_at >= item->end_use && is_same_table(use->relation.table, table);
        if (is_named)
            return error_at(error, item->cte.ast->position, SQLSTATE_NOT_SUPPORTED,
                            "table \"%s\" cannot be both changed in WITH and named in the rest of the statement",
                            table->name);
    }
    return true;
}

static bool run_one(Portal *portal, const WithWrite *item, Error *error) {
    Target target = {portal};
    TRY(change_prepare(portal, item->write, error) && change_execute(&(WriteRun){&target, item->write}, error));
    if (item->feed == NULL) return true;
    TRY(item->feed->rows = spool_create(item->feed->columns, &portal->arena, error));
    spool_charge(item->feed->rows, &portal->connection->budget);
    LIST_EACH (const Value, row, portal->rows) {
        TRY(spool_add_row(item->feed->rows, row, error));
        pager_visit(portal->connection->pager);
    }
    portal->rows = (List){0};
    return true;
}

bool with_writes_run(Portal *portal, Error *error) {
    LIST_EACH (const WithWrite, item, portal->binding->binder.written) TRY(run_one(portal, item, error));
    return true;
}
