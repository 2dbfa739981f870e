/* engine/extension/extension.h: what the rest of the engine asks of the loaded extensions.
 *
 * An ExtensionSet never changes: loading makes a new one. Sets, and the code that they point into, last until the
 * engine closes, so a statement may keep running under the set that it was bound with. NULL is the set of no
 * extensions. */
#pragma once

#include "engine/commands/command.h"
#include "optimizer/optimizer.h"

typedef struct Extensions Extensions;
typedef struct ExtensionSet ExtensionSet;
struct weir_context;

/* ---- load.c ---- */

/* Loads nothing until a statement comes. */
MUST_CHECK Extensions *extensions_create(Error *error);
void extensions_destroy(Extensions *extensions); /* accepts NULL */

/* Brings the connection's set, and its environment's functions, up to this version of the catalog. */
MUST_CHECK bool extensions_refresh(Connection *connection, uint64_t catalog_version, Error *error);

typedef struct LoadRequest {
    const char *target;                  /* a bundled extension's name, or a path */
    void (*init)(struct weir_context *); /* for one that is linked in; else NULL */
    bool is_stored;
} LoadRequest;

MUST_CHECK bool extensions_load(Engine *engine, LoadRequest request, Error *error);
MUST_CHECK bool extensions_unload(Engine *engine, const char *target, bool with_data, Error *error);

/* ---- commands.c ---- */

CommandRun load_run, unload_run, extension_command_run;

/* The rows of weir.extensions. */
MUST_CHECK bool extensions_report(Connection *connection, SystemRow *row, Error *error);

/* ---- parse.c ---- */

/* As sql_parse, after the extensions' parsers. What follows a LOAD or an UNLOAD is only split: such a statement has
 * only its text and position. */
MUST_CHECK bool extensions_parse(Connection *connection, Arena *arena, Text sql, List *statements, Error *error);

/* ---- review.c: for a binding whose set is not NULL ---- */

extern const BinderHooks extension_binder_hooks;

/* Runs the command's own `bind`, if the check rules let it. */
MUST_CHECK bool extensions_bind(Binding *binding, const AstStatement *ast, Error *error);

/* For a name that the catalog has just failed to find. Leaves that failure if no rule knows the name either. */
MUST_CHECK bool extensions_resolve_table(Binding *binding, const AstRelation *name, const Relation *within,
                                         Relation *out, Error *error);

/* Whether a hook may read a statement's literals, which must then not turn into parameters. Accepts NULL. */
bool extensions_read_literals(const ExtensionSet *set);

/* ---- optimize.c ---- */

/* optimizer_run, with the binding's rules and strategies. `write` is the one that the query feeds, or NULL. */
MUST_CHECK bool extensions_optimize(Binding *binding, const struct PreparedWrite *write, Optimizer *optimizer,
                                    Query *query);
