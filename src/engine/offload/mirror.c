#include "engine/offload/mirror.h"

#include "base/stack.h"
#include "optimizer/decorrelate/decorrelate.h"
#include "optimizer/passes.h"
#include "source/driver.h"

/* Notes why, for EXPLAIN. False only if that fails. */
#define DECLINE(relocation, ...)                                                                                       \
    (((relocation)->reason = arena_printf((relocation)->builder->arena, (relocation)->builder->error, __VA_ARGS__)) != \
     NULL)

/* Rows that the gateway holds itself are joined there, whatever else happens. */
static bool is_attached(const Source *source) { return source->uri[0] != '\0'; }

static bool collect_scans(Builder *builder, Plan *plan, List *out) {
    TRY(stack_check(builder->error));
    LIST_EACH (Plan, input, plan->inputs) TRY(collect_scans(builder, input, out));
    return plan->kind != PLAN_SCAN || !is_attached(plan->scan.table->source) || builder_push(builder, out, plan);
}

static bool find_cluster(Relocation *relocation, List scans) {
    Source *common = NULL;
    LIST_EACH (const Plan, scan, scans) {
        Source *source = scan->scan.table->source, *cluster = source;
        const Mirror *mirror = source->mirror;
        if (mirror != NULL)
            TRY(catalog_find_source(relocation->lookup, mirror->cluster, &cluster, relocation->builder->error));
        if (cluster == NULL || cluster->ops->describe_in == NULL) {
            return mirror == NULL ? DECLINE(relocation, "source \"%s\" has no mirror", source->name)
                                  : DECLINE(relocation, "there is no Trino source \"%s\"", mirror->cluster);
        }
        if (common != NULL && common != cluster) return DECLINE(relocation, "the mirrors are in different clusters");
        common = cluster;
    }
    relocation->cluster = common;
    return true;
}

static bool is_varying_text(TypeId type) { return type == TYPE_TEXT || type == TYPE_VARCHAR; }

/* A connector rounds, reformats or cuts some types, and has the database itself test text for equality. */
static bool is_faithful(const TableColumn *own, const TableColumn *seen) {
    static const char *const obstacles[] = {"type=foreign", "nanoseconds", "collation=nondeterministic"};
    for (size_t i = 0; i < COUNT_OF(obstacles); i++) {
        if (traits_have(own->traits, obstacles[i]) || traits_have(seen->traits, obstacles[i])) return false;
    }
    Type type = own->type;
    if (is_varying_text(type.id)) return is_varying_text(seen->type.id);
    if (type.id != seen->type.id) return false;
    if (type.id == TYPE_NUMERIC || type.id == TYPE_BPCHAR) return type.modifier == seen->type.modifier;
    if (type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ)
        return seen->type.modifier < 0 || (type.modifier >= 0 && type.modifier <= seen->type.modifier);
    return type.id <= TYPE_FLOAT8 || type.id == TYPE_BYTEA || type.id == TYPE_UUID || type.id == TYPE_DATE;
}

/* By exact name, as the cluster folds "Total" and "total" into one. */
static const TableColumn *find_column(const Table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++) {
        if (string_equal(table->columns[i].name, name)) return &table->columns[i];
    }
    return NULL;
}

static const char *mirrored_schema(const Table *table, const Mirror *mirror) {
    bool is_default = string_equal(table->schema, table->source->name);
    return is_default && mirror->schema != NULL ? mirror->schema : table->remote_schema;
}

/* The types, keys and statistics stay those of the table that the query named. */
static bool move_scan(Relocation *relocation, Plan *scan, const Table *seen) {
    Builder *builder = relocation->builder;
    const Table *own = scan->scan.table;
    Table *table = arena_copy(builder->arena, own, sizeof *own, builder->error);
    TRY(table && (table->columns = arena_copy(builder->arena, own->columns, own->column_count * sizeof *own->columns,
                                              builder->error)));
    table->source = seen->source;
    table->remote_catalog = seen->remote_catalog;
    table->remote_schema = seen->remote_schema;
    table->traits = seen->traits;
    LIST_EACH (Column, column, scan->columns) {
        TableColumn *stored = &table->columns[column->position];
        stored->traits = find_column(seen, stored->name)->traits;
        column->table = table;
    }
    scan->scan.table = table;
    relocation->moved++;
    return true;
}

static bool relocate_scan(Relocation *relocation, Plan *scan) {
    const Table *own = scan->scan.table, *seen = NULL;
    const Mirror *mirror = own->source->mirror;
    if (mirror == NULL) return true;
    if (scan->scan.sample != NULL) return DECLINE(relocation, "%s.%s is sampled", own->schema, own->name);
    /* The cluster logs in as a user of its own, who may see other rows. */
    if (traits_have(own->traits, "rewritten"))
        return DECLINE(relocation, "%s.%s has row security or rules", own->schema, own->name);
    TRY(catalog_find_mirrored(relocation->lookup, relocation->cluster, mirror->catalog, mirrored_schema(own, mirror),
                              own->name, &seen, relocation->builder->error));
    if (seen == NULL) return DECLINE(relocation, "the mirror lacks %s.%s", own->schema, own->name);
    LIST_EACH (const Column, column, scan->columns) {
        const TableColumn *stored = &own->columns[column->position], *twin = find_column(seen, stored->name);
        if (twin != NULL && is_faithful(stored, twin)) continue;
        return DECLINE(relocation, "the mirror lacks the exact values of %s.%s.%s", own->schema, own->name,
                       stored->name);
    }
    return move_scan(relocation, scan, seen);
}

bool mirror_relocate(Relocation *relocation, Query *query) {
    Builder *builder = relocation->builder;
    List needed = {0}, scans = {0};
    LIST_EACH (const Output, output, query->outputs)
        TRY(list_push_unique(builder->arena, &needed, output->column, builder->error));
    /* After this no scan is inside a subquery, and each has only the columns that are read. */
    TRY(decorrelate_plan(builder, &query->plan) && prune_columns(builder, &query->plan, needed, false));
    TRY(collect_scans(builder, query->plan, &scans) && find_cluster(relocation, scans));
    for (size_t i = 0; relocation->cluster != NULL && i < scans.count; i++)
        TRY(relocate_scan(relocation, scans.items[i]));
    return true;
}
