/* dialect/index_ddl.h: CREATE INDEX and DROP INDEX in a source's own SQL. What the source lacks is 0A000. */
#pragma once

#include "dialect/dialect.h"
#include "plan/plan.h"

typedef struct IndexKey {
    const Expr *expr; /* over a scan's columns */
    SortDirection direction;
} IndexKey;

typedef struct IndexOption {
    const char *name, *value;
} IndexOption;

typedef struct IndexDefinition {
    const Table *table;
    const char *name;
    const char *method; /* NULL for the default */
    bool is_unique;
    List keys;             /* of IndexKey */
    List included;         /* of Column */
    List options;          /* of IndexOption */
    const Expr *predicate; /* NULL for all rows */
} IndexDefinition;

MUST_CHECK const char *dialect_create_index(const Dialect *dialect, Builder *builder, Environment *environment,
                                            const IndexDefinition *index);
MUST_CHECK const char *dialect_drop_index(const Dialect *dialect, Builder *builder, const Table *table,
                                          const char *name);
