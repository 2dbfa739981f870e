/* engine/binding.h: what a statement means under one state of the catalog and the settings.
 *
 * A statement makes a new binding when its own goes stale, while portals keep the one that they started with. */
#pragma once

#include "binder/binder.h"
#include "engine/connection.h"
#include "sql/ast_statement.h"

typedef struct Binding {
    Connection *connection;
    Arena arena;
    Builder builder;
    Binder binder;                         /* has the parameters' types, and the relations that were named */
    const struct ExtensionSet *extensions; /* NULL if none is loaded */

    const AstStatement *ast; /* what runs: for EXECUTE, the prepared statement. NULL for an empty one */
    const struct Command *command;
    List arguments; /* of Expr: EXECUTE's, whose values are the parameters of what runs */
    bool returns_rows;
    List outputs;   /* of Output */
    bool is_binary; /* it is the query of a BINARY cursor */

    struct Binding *inner; /* DECLARE's query, or that of the cursor that FETCH reads */
    Query query;           /* where there is one; it is optimized when it first runs */
    const Table *target;   /* of a write */
    struct PreparedWrite *write;
    struct Offload *offload; /* NULL unless one of its sources has a mirror */
    bool is_optimized;
    List rules_fired; /* of char */
    int64_t planning_micros;

    size_t references;
    bool is_single_use; /* it depends on more than the versions below, or optimizing failed half way */
    uint64_t catalog_version, connection_version, temporary_version;
    uint64_t readable_version; /* one more than the catalog's version when the user was last found to have the right */
} Binding;

/* The types of $1, $2, ..., where TYPE_UNKNOWN asks for one to be inferred. */
typedef struct ParameterTypes {
    TypeId *types;
    size_t count;
} ParameterTypes;

/* Has one reference, and means nothing until it is given to binding_bind. */
MUST_CHECK Binding *binding_create(Connection *connection, ParameterTypes parameters, Error *error);
Binding *binding_retain(Binding *binding);
void binding_release(Binding *binding); /* accepts NULL */

/* One without parameters, which lasts as long as the arena. */
MUST_CHECK Binding *binding_create_in(Connection *connection, Arena *arena, Error *error);

/* The binder of such a one, for binding outside any statement. */
MUST_CHECK Binder *binding_scratch(Connection *connection, Arena *arena, Error *error);

/* The tree must outlive the binding. */
MUST_CHECK bool binding_bind(Binding *binding, const AstStatement *ast, Error *error);

/* Makes the query's rows the binding's own. Failures fill the Error that the binding was made with. */
MUST_CHECK bool binding_bind_query(Binding *binding, const AstQuery *ast);

/* Takes over a reference to `inner`, also on failure. */
MUST_CHECK bool binding_keep_inner(Binding *binding, Binding *inner, Error *error);

bool binding_is_current(const Binding *binding);
MUST_CHECK bool binding_optimize(Binding *binding, Error *error);

/* The same for another query that the binding's builder has made. `fired` gains the names of rules. */
MUST_CHECK bool binding_optimize_query(Binding *binding, Query *query, List *fired);

/* For a command that makes its own rows. `names` ends with NULL. */
MUST_CHECK bool binding_set_outputs(Binding *binding, TypeId type, const char *const *names, Error *error);

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
