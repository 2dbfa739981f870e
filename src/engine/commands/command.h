/* engine/commands/command.h: what each kind of statement does. This folder has a file for each family of them. */
#pragma once

#include "engine/portal.h"

/* Finds a statement's parameters and result columns, and changes nothing outside the binding. */
typedef bool CommandBind(Binding *binding, const AstStatement *ast, Error *error);

/* Does the work, or starts it, and leaves any rows in the portal. */
typedef bool CommandRun(Portal *portal, const AstStatement *ast, Error *error);

typedef struct Command {
    CommandRun *run;   /* NULL if `bind` puts another statement in its place */
    CommandBind *bind; /* optional */
} Command;

/* Fails with 0A000 for a statement that Weir parses but cannot run. */
MUST_CHECK const Command *command_find(const AstStatement *ast, Error *error);

/* query.c */
CommandBind query_statement_bind;
CommandRun query_statement_run;

/* explain.c */
CommandBind explain_bind;
CommandRun explain_run;

/* prepare.c */
CommandBind execute_bind;
CommandRun prepare_run, deallocate_run, discard_run;

/* set.c */
CommandBind show_bind;
CommandRun set_run, show_run;

/* attach.c */
CommandRun attach_run, detach_run, refresh_run;

/* describe.c */
CommandBind show_sources_bind, show_tables_bind, show_columns_bind, show_indexes_bind;
CommandRun show_sources_run, show_tables_run, show_columns_run, show_indexes_run;

/* index.c */
CommandRun create_index_run, drop_index_run;

/* view.c */
CommandRun create_view_run, drop_view_run;

/* For IF EXISTS and IF NOT EXISTS: turns the failure that `error` holds into a notice. Returns `skips`. */
MUST_CHECK bool command_skip(Portal *portal, bool skips, const Error *error);

/* A binder without parameters, for a command that binds as it runs. It lasts as long as the portal. */
MUST_CHECK Binder *command_binder(Portal *portal, Error *error);
