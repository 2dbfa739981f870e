/* engine/commands/command.h: what each kind of statement does. This folder has a file for each family of them. */
#pragma once

#include "engine/portal.h"

/* Finds a statement's parameters and result columns, and changes nothing outside the binding. */
typedef bool CommandBind(Binding *binding, const AstStatement *ast, Error *error);

/* Does the work, or starts it, and leaves any rows in the portal. */
typedef bool CommandRun(Portal *portal, const AstStatement *ast, Error *error);

typedef enum CommandFlag {
    COMMAND_READS_NO_SOURCE = 1 << 0, /* so the isolation level may still change after it */
    COMMAND_ENDS_FAILURE = 1 << 1,    /* it may run in a failed transaction */
    COMMAND_FOR_ADMINISTRATORS = 1 << 2,
    COMMAND_CHANGES_CATALOG = 1 << 3, /* at once, whatever becomes of the transaction */
} CommandFlag;

typedef struct Command {
    CommandRun *run;   /* NULL if `bind` puts another statement in its place */
    CommandBind *bind; /* optional */
    unsigned flags;
} Command;

/* Fails with 0A000 for a statement that Weir parses but cannot run. */
MUST_CHECK const Command *command_find(const AstStatement *ast, Error *error);

/* Fails with 25P02 in a failed transaction, unless the command is a way out of that. */
MUST_CHECK bool command_check_transaction(const Command *command, const Connection *connection, Error *error);

/* query.c */
CommandBind query_statement_bind;
CommandRun query_statement_run;

/* explain.c */
CommandBind explain_bind;
CommandRun explain_run;

/* prepare.c */
CommandBind execute_bind;
CommandRun prepare_run, deallocate_run, discard_run, unlisten_run;

/* control.c */
CommandRun begin_run, end_run, savepoint_run, release_run, rollback_to_run, set_transaction_run,
    set_characteristics_run;

/* fetch.c */
CommandBind declare_bind, fetch_bind;
CommandRun declare_run, fetch_run, move_run, close_run;

/* copy.c */
CommandBind copy_bind;
CommandRun copy_run;

/* user.c */
CommandRun create_user_run, alter_user_run, drop_user_run, grant_run;

/* set.c */
CommandBind show_bind;
CommandRun set_run, show_run;

/* attach.c */
CommandRun attach_run, detach_run, alter_source_run, refresh_run;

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
