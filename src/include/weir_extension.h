/* weir_extension.h: teach Weir syntax, rules, policies and functions. This header is the manual for extensions.
 *
 *     static void refuse_truncate(weir_context *c, void *data, const weir_plan *plan) {
 *         if (strcmp(weir_statement(c)->command, "TRUNCATE TABLE") == 0) weir_fail(c, "42501", "no TRUNCATE here");
 *     }
 *
 *     void weir_extension_init(weir_context *c) {
 *         weir_inject_check_rule(c, "refuse_truncate", refuse_truncate, NULL);
 *     }
 *
 * Build with `cc -shared -fPIC $(pkg-config --cflags weir)`, and run LOAD './NAME.so'. An extension links with nothing
 * of Weir's: each weir_NAME(c, ...) is a macro for the member NAME of WeirApi, the table that the context carries. So
 * one file loads into any program that holds Weir, of this version or a later one.
 *
 * Contexts. Weir gives each callback a context, which serves only during that call and on that thread.
 * Failure.  weir_fail, or a call that goes wrong, marks the context as failed. Later calls then do nothing and give
 *           NULL or 0, and the statement fails when the callback returns, whatever it returns. So a callback need only
 *           test the pointers that it follows itself.
 * Memory.   Weir copies the strings that it is given. What it returns lasts as long as what weir_alloc gives; but in a
 *           callback that has a state, strings and new expressions last only for that call.
 * Text.     Every string is NUL-terminated UTF-8. Text serves for a value of any type, and is always in PostgreSQL's
 *           default styles and in UTC. Types are named as in SQL. Indexes count from 0.
 * Threads.  Callbacks run on any thread, several at once. `data` is the pointer that came with the callback.
 * Trust.    An extension is part of the process. Weir checks the shape of what it returns, not its meaning. */
#ifndef WEIR_EXTENSION_H
#define WEIR_EXTENSION_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version that an extension needs. An older Weir refuses to load it. Later versions only add: members at the ends
 * of structures, and new constants. */
#ifndef WEIR_EXTENSION_VERSION
#define WEIR_EXTENSION_VERSION 1
#endif

#ifdef __GNUC__
#define WEIR_EXPORTED __attribute__((visibility("default")))
#define WEIR_FORMAT(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define WEIR_EXPORTED
#define WEIR_FORMAT(at)
#endif

typedef struct weir_context {
    const struct WeirApi *api;
} weir_context;

/* A node of a typed plan, and a typed expression. Neither ever changes: a rule makes new ones. A column is an
 * expression, and is the same column wherever it appears in a statement. */
typedef struct weir_plan weir_plan;
typedef struct weir_expr weir_expr;

/* The extension defines this. It runs once for each gateway that loads it, and alone may call weir_inject_*.
 * If it fails, nothing is loaded. */
WEIR_EXPORTED void weir_extension_init(weir_context *c);

/* ---- Hooks, in the order in which a statement meets them. Those of one kind run in the order of loading ---- */

/* weir_inject_parser: is offered each statement before Weir's own parser, maybe twice, so it must change nothing. It
 * takes the statement by returning the SQL to run in its place, or by calling weir_command. Otherwise it returns NULL,
 * which hands the statement on. */
typedef const char *WeirParser(weir_context *c, void *data, const char *sql);

/* weir_inject_resolution_rule: is asked about a name that means nothing to Weir. `name` has its dotted parts, and then
 * NULL. It returns a query to stand for a table, an expression to stand for a column, or else NULL. That SQL runs with
 * the privileges of whoever wrote the name. */
enum { WEIR_NAME_TABLE, WEIR_NAME_COLUMN };
typedef const char *WeirResolver(weir_context *c, void *data, int kind, const char *const *name);

/* A rule is given one node, and returns what replaces it, or NULL to leave it. A replacement must have each column
 * that weir_is_needed, and may hold no node twice.
 *
 * weir_inject_post_hoc_resolution_rule: sees each node once, from the leaves up, as the statement was written, with its
 *     views and subqueries. It may change the statement's meaning, as a filter on a user's rows does.
 * weir_inject_optimizer_rule: sees each node, from the leaves up, once subqueries are joins and filters have sunk, and
 *     before joins are ordered. After any change Weir tidies the plan and starts again, until nothing changes.
 * weir_inject_planner_strategy: sees each node once, from the root down, just before the plan is cut into remote
 *     statements. The first strategy that replaces a node has it. See weir_plan_produce and weir_plan_sieve. */
typedef const weir_plan *WeirRule(weir_context *c, void *data, const weir_plan *plan);

/* weir_inject_check_rule: may refuse a statement, by weir_fail. It is called with a NULL plan for each statement but
 * LOAD, UNLOAD and those that end a transaction, and with each node after the post-hoc rules. A write inside WITH, and
 * what EXPLAIN or EXECUTE runs, is a statement of its own. A cached plan is not checked again. */
typedef void WeirCheck(weir_context *c, void *data, const weir_plan *plan);

typedef struct WeirStatement {
    const char *command; /* as in its tag: "SELECT", "UPDATE", "DROP TABLE" */
    const char *user;
    int is_administrator;
    const char *table; /* the target of INSERT, UPDATE, DELETE or MERGE, as weir_plan_table names it; else NULL */
    int has_where;     /* of an UPDATE or DELETE */
} WeirStatement;

/* ---- Functions, for weir_inject_function ---- */

/* These read their arguments by weir_get_*, and give results by weir_set_*; one that is not set is NULL. `state` starts
 * zeroed. A WeirRows returns 1 when it has set a row, and 0 at the end. */
typedef void WeirAction(weir_context *c, void *data, void *state);
typedef int WeirRows(weir_context *c, void *data, void *state);

/* Without flags, the answer depends on the arguments alone, and a NULL argument gives NULL, or no rows, without a call.
 */
enum {
    WEIR_TAKES_NULLS = 1,
    WEIR_STABLE = 2,  /* it depends on more, but stays the same throughout a statement */
    WEIR_VOLATILE = 4 /* it may differ at each call, and is never sent to a source */
};

typedef struct WeirFunction {
    const char *name;         /* in lower case, and not a built-in's. Several may share one, with other arguments */
    const char *arguments[8]; /* their types */
    const char *result;       /* its type; for a table function, its columns: "id bigint, name text" */
    int flags;
    WeirAction *scalar;        /* a scalar function has this, with a state for each place where a statement calls it */
    WeirAction *step, *finish; /* an aggregate these, with one for each group. More steps may follow a finish */
    WeirRows *rows;            /* a table function this, with one for each row of arguments */
    size_t state_size;
    void *data;
    /* Optional: a dialect's name, a template as in a dialect file, and so on, until NULL: {"postgres", "md5($1)",
     * NULL}. A source of that dialect, or of one that extends it, then computes the function, and must give the same
     * answer. */
    const char *const *spellings;
} WeirFunction;

/* ---- What the calls below take and give ---- */

/* A kind that an extension does not know is to be taken as OTHER. In brackets are a node's expressions. */
enum {
    WEIR_PLAN_OTHER,     /* after the check rules, also a scan that samples rows, locks them or is being written to */
    WEIR_PLAN_SCAN,      /* of one table [in a WeirSieve, the condition that its rows must meet] */
    WEIR_PLAN_FILTER,    /* [its condition] */
    WEIR_PLAN_PROJECT,   /* [one for each column] */
    WEIR_PLAN_AGGREGATE, /* [one for each column: the groups, then the aggregates] */
    WEIR_PLAN_SORT,      /* [its keys] */
    WEIR_PLAN_LIMIT,     /* [the count and the offset, as bigints that are SQL's NULL for none] */
    WEIR_PLAN_UNION_ALL,
    WEIR_PLAN_INNER_JOIN, /* [its condition], as for each join */
    WEIR_PLAN_LEFT_JOIN,
    WEIR_PLAN_FULL_JOIN,
    WEIR_PLAN_SEMI_JOIN, /* the rows of input 0 that have a match */
    WEIR_PLAN_ANTI_JOIN  /* those that have none */
};

/* A call's name is a function's or an operator's, or "::", "AND", "OR", "NOT", "IS NULL", "IN", "COALESCE", or as in
 * "= ANY". The first argument of IN and ANY is the value tested. */
enum { WEIR_EXPR_OTHER, WEIR_EXPR_COLUMN, WEIR_EXPR_CONSTANT, WEIR_EXPR_PARAMETER, WEIR_EXPR_CALL };

enum {
    WEIR_TOKEN_NAME,   /* an identifier, folded or unquoted */
    WEIR_TOKEN_TABLE,  /* a dotted name, as SQL */
    WEIR_TOKEN_STRING, /* its contents */
    WEIR_TOKEN_NUMBER,
    WEIR_TOKEN_REST /* all that is left, as SQL */
};

enum { WEIR_UNORDERED = 2 };

typedef struct WeirEntry {
    const char *table; /* as weir_plan_table names it, or NULL */
    const char *key, *value;
} WeirEntry;

typedef struct WeirFile {
    const char *path;
    const char *stamp; /* differs once the file has changed, or the way in which it is read */
} WeirFile;

/* Is asked as a scan comes to each file. Returns 0 only if no row of the file can meet the scan's condition, which by
 * now may hold the keys of a join too. The file is then never opened. The scan is the same for each of its files. */
typedef int WeirSieve(weir_context *c, void *data, void *state, const weir_plan *scan, const WeirFile *file);

typedef void WeirCallback(void); /* stands for a hook's own type */
enum { WEIR_PARSER, WEIR_RESOLUTION, WEIR_POST_HOC, WEIR_CHECK, WEIR_OPTIMIZER, WEIR_STRATEGY, WEIR_HOOK_KINDS };

typedef struct WeirApi {
    int version;

    /* ---- Loading: by the weir_inject_* macros. EXPLAIN (VERBOSE) and errors show a hook as EXTENSION.NAME ---- */
    void (*inject_hook)(weir_context *c, int version, int kind, const char *name, WeirCallback *hook, void *data);
    void (*inject_function)(weir_context *c, int version, const WeirFunction *function);

    /* ---- Anywhere ---- */

    /* A second line in the message is its hint. */
    void (*fail)(weir_context *c, const char *sqlstate, const char *format, ...) WEIR_FORMAT(3);
    /* Whether the context has failed. It does so here if the statement is cancelled, so a long loop should ask. */
    int (*failed)(weir_context *c);
    /* Zeroed. It lasts as long as the gateway in weir_extension_init, the state in a callback that has one, and the
     * statement elsewhere. `release` is called at that same end. */
    void *(*alloc)(weir_context *c, size_t size);
    void (*defer)(weir_context *c, void (*release)(void *object), void *object);
    const char *(*print)(weir_context *c, const char *format, ...)WEIR_FORMAT(2);
    /* As an SQL string for '\'', or as a name for '"'. */
    const char *(*quote)(weir_context *c, const char *text, char mark);

    /* ---- In a hook or a command ---- */

    const WeirStatement *(*statement)(weir_context *c); /* a parser knows only the user */
    void (*notice)(weir_context *c, const char *message);

    /* ---- In a parser, which starts at the statement's first token ---- */

    /* Moves past these tokens, in any letter case, if they come next: "primary key (". "" is the statement's end. */
    int (*accept)(weir_context *c, const char *tokens);
    /* The same, or else fails with a syntax error; always, for NULL. */
    void (*expect)(weir_context *c, const char *tokens);
    /* Moves past a WEIR_TOKEN_* and gives it, if one comes next. */
    const char *(*take)(weir_context *c, int token);
    /* Takes the statement. `run` is called, with a NULL state, each time that it runs, by any user. A statement that
     * gives rows is instead made a SELECT from a table function. */
    void (*command)(weir_context *c, const char *tag, WeirAction *run, void *data);

    /* ---- Reading plans and expressions. An index out of range, or a NULL node, gives NULL or 0 ---- */

    int (*plan_kind)(weir_context *c, const weir_plan *plan);
    const weir_plan *(*plan_input)(weir_context *c, const weir_plan *plan, int i);
    const weir_expr *(*plan_column)(weir_context *c, const weir_plan *plan, int i); /* what it gives */
    const weir_expr *(*plan_expr)(weir_context *c, const weir_plan *plan, int i);
    /* A scan's table, as SQL, and spelt one way: crm.orders, "crm.sales".orders, public.sales, pg_temp.t. */
    const char *(*plan_table)(weir_context *c, const weir_plan *scan);
    /* Whether what is above the node that the rule was given reads this column. In a post-hoc rule, always. */
    int (*is_needed)(weir_context *c, const weir_expr *column);

    int (*expr_kind)(weir_context *c, const weir_expr *expr);
    const char *(*expr_name)(weir_context *c, const weir_expr *expr); /* a column's or a call's; else "" */
    const char *(*expr_type)(weir_context *c, const weir_expr *expr); /* as pg_typeof spells it */
    const weir_expr *(*expr_arg)(weir_context *c, const weir_expr *expr, int i);
    const char *(*expr_value)(weir_context *c, const weir_expr *constant); /* NULL for SQL's NULL, or for no constant */
    int (*expr_equal)(weir_context *c, const weir_expr *a, const weir_expr *b);
    int (*expr_reads)(weir_context *c, const weir_expr *expr, const weir_expr *column); /* with NULL, any column */
    int (*expr_is_volatile)(weir_context *c, const weir_expr *expr);
    /* -1, 0 or 1, by the values of two expressions that read no column and are not volatile. WEIR_UNORDERED if either
     * is NULL or not known: only a sieve knows parameters, now() and the like. */
    int (*expr_compare)(weir_context *c, const weir_expr *a, const weir_expr *b);

    /* ---- Making them: in a parser, a rule or a command, and expressions in a check or a sieve too ---- */

    /* From SQL without subqueries or aggregates, in which $1, $2, ... stand for `args`: "$1 BETWEEN 0 AND $2". */
    const weir_expr *(*expr_make)(weir_context *c, const char *sql, int count, const weir_expr *const *args);
    /* These three give a copy with one part replaced. An expression must be of the same type as the one before. */
    const weir_expr *(*expr_with_arg)(weir_context *c, const weir_expr *expr, int i, const weir_expr *arg);
    const weir_plan *(*plan_with_expr)(weir_context *c, const weir_plan *plan, int i, const weir_expr *expr);
    const weir_plan *(*plan_with_input)(weir_context *c, const weir_plan *plan, int i, const weir_plan *input);

    /* Of each column of a table, named as in SQL. The user needs the privilege on it, such as "SELECT" or "CREATE". */
    const weir_plan *(*plan_scan)(weir_context *c, const char *table, const char *privilege);
    const weir_plan *(*plan_filter)(weir_context *c, const weir_plan *input, const weir_expr *condition);
    const weir_plan *(*plan_limit)(weir_context *c, const weir_plan *input, const weir_expr *count);
    const weir_plan *(*plan_join)(weir_context *c, int kind, const weir_plan *left, const weir_plan *right,
                                  const weir_expr *condition);
    /* The input's rows, in which `column` has this value: in place of its own, or else as one more column. */
    const weir_plan *(*plan_compute)(weir_context *c, const weir_plan *input, const weir_expr *column,
                                     const weir_expr *value);

    /* ---- In a strategy ---- */

    /* A node with the columns of `plan`, whose rows come from `rows`; Weir gathers them into batches. It has a state
     * for each run. Its arguments are `args`, which read no column. With `keeps_inputs` it may weir_read the inputs of
     * `plan`, which are planned as usual; without, they never run. */
    const weir_plan *(*plan_produce)(weir_context *c, const weir_plan *plan, int keeps_inputs, WeirRows *rows,
                                     void *data, size_t state_size, int count, const weir_expr *const *args);
    /* The same scan, but only of the files that `keeps` keeps, with a state for each run. NULL if its table is not in
     * files. */
    const weir_plan *(*plan_sieve)(weir_context *c, const weir_plan *scan, WeirSieve *keeps, void *data,
                                   size_t state_size);

    /* ---- Rows ---- */

    /* These read the current row: at first a callback's arguments, and then the row that weir_read last moved to. NULL
     * reads as NULL or 0. Numbers convert as casts do, and a boolean is 0 or 1. Text lasts until the row changes. */
    int (*is_null)(weir_context *c, int i);
    int64_t (*get_int64)(weir_context *c, int i);
    double (*get_double)(weir_context *c, int i);
    const char *(*get_text)(weir_context *c, int i);

    /* These set a column of the result, and convert to its type. NULL text is SQL's NULL. */
    void (*set_int64)(weir_context *c, int i, int64_t value);
    void (*set_double)(weir_context *c, int i, double value);
    void (*set_text)(weir_context *c, int i, const char *value);

    /* Moves to the next row of a produced node's input, or in a command, with 0, of its latest query. 0 at the end. */
    int (*read)(weir_context *c, int input);

    /* ---- In a command ---- */

    /* Starts a SELECT, as the user. */
    void (*query)(weir_context *c, const char *sql);
    /* The files of a scan's table, until one with a NULL path; NULL if it is not in files. */
    const WeirFile *(*files)(weir_context *c, const weir_plan *scan);
    /* Starts a query of one of those files alone, which no rule sees: `select` is its list, such as "max(id)". */
    void (*query_file)(weir_context *c, const weir_plan *scan, const WeirFile *file, const char *select);

    /* ---- The extension's own data, in the catalog file ----
     *
     * An entry belongs to a scan's table, and goes when Weir drops that table or detaches its source. With a NULL scan
     * it belongs to none. */

    const char *(*store_get)(weir_context *c, const weir_plan *scan, const char *key); /* NULL if there is none */
    /* The entries whose keys start so, in order, until one with a NULL key. With a NULL scan, those of every table too.
     */
    const WeirEntry *(*store_list)(weir_context *c, const weir_plan *scan, const char *prefix);
    /* In a command. A NULL value removes the entry. All of its changes are made together when it ends, unless it has
     * failed; they drop cached plans, and no ROLLBACK undoes them. */
    void (*store_put)(weir_context *c, const weir_plan *scan, const char *key, const char *value);
} WeirApi;

/* ---- The names to call ---- */

/* The conditional has the compiler check the hook's type. */
#define WEIR_INJECT(c, kind, Type, name, hook, data) \
    (c)->api->inject_hook(c, WEIR_EXTENSION_VERSION, kind, name, (WeirCallback *)(1 ? (hook) : (Type *)0), data)

#define weir_inject_parser(c, name, hook, data) WEIR_INJECT(c, WEIR_PARSER, WeirParser, name, hook, data)
#define weir_inject_resolution_rule(c, name, hook, data) WEIR_INJECT(c, WEIR_RESOLUTION, WeirResolver, name, hook, data)
#define weir_inject_post_hoc_resolution_rule(c, name, hook, data) \
    WEIR_INJECT(c, WEIR_POST_HOC, WeirRule, name, hook, data)
#define weir_inject_check_rule(c, name, hook, data) WEIR_INJECT(c, WEIR_CHECK, WeirCheck, name, hook, data)
#define weir_inject_optimizer_rule(c, name, hook, data) WEIR_INJECT(c, WEIR_OPTIMIZER, WeirRule, name, hook, data)
#define weir_inject_planner_strategy(c, name, hook, data) WEIR_INJECT(c, WEIR_STRATEGY, WeirRule, name, hook, data)
#define weir_inject_function(c, ...) (c)->api->inject_function(c, WEIR_EXTENSION_VERSION, __VA_ARGS__)

#define weir_fail(c, ...) (c)->api->fail(c, __VA_ARGS__)
#define weir_failed(c) (c)->api->failed(c)
#define weir_alloc(c, ...) (c)->api->alloc(c, __VA_ARGS__)
#define weir_defer(c, ...) (c)->api->defer(c, __VA_ARGS__)
#define weir_print(c, ...) (c)->api->print(c, __VA_ARGS__)
#define weir_quote(c, ...) (c)->api->quote(c, __VA_ARGS__)
#define weir_statement(c) (c)->api->statement(c)
#define weir_notice(c, ...) (c)->api->notice(c, __VA_ARGS__)
#define weir_accept(c, ...) (c)->api->accept(c, __VA_ARGS__)
#define weir_expect(c, ...) (c)->api->expect(c, __VA_ARGS__)
#define weir_take(c, ...) (c)->api->take(c, __VA_ARGS__)
#define weir_command(c, ...) (c)->api->command(c, __VA_ARGS__)
#define weir_plan_kind(c, ...) (c)->api->plan_kind(c, __VA_ARGS__)
#define weir_plan_input(c, ...) (c)->api->plan_input(c, __VA_ARGS__)
#define weir_plan_column(c, ...) (c)->api->plan_column(c, __VA_ARGS__)
#define weir_plan_expr(c, ...) (c)->api->plan_expr(c, __VA_ARGS__)
#define weir_plan_table(c, ...) (c)->api->plan_table(c, __VA_ARGS__)
#define weir_is_needed(c, ...) (c)->api->is_needed(c, __VA_ARGS__)
#define weir_expr_kind(c, ...) (c)->api->expr_kind(c, __VA_ARGS__)
#define weir_expr_name(c, ...) (c)->api->expr_name(c, __VA_ARGS__)
#define weir_expr_type(c, ...) (c)->api->expr_type(c, __VA_ARGS__)
#define weir_expr_arg(c, ...) (c)->api->expr_arg(c, __VA_ARGS__)
#define weir_expr_value(c, ...) (c)->api->expr_value(c, __VA_ARGS__)
#define weir_expr_equal(c, ...) (c)->api->expr_equal(c, __VA_ARGS__)
#define weir_expr_reads(c, ...) (c)->api->expr_reads(c, __VA_ARGS__)
#define weir_expr_is_volatile(c, ...) (c)->api->expr_is_volatile(c, __VA_ARGS__)
#define weir_expr_compare(c, ...) (c)->api->expr_compare(c, __VA_ARGS__)
#define weir_expr_make(c, ...) (c)->api->expr_make(c, __VA_ARGS__)
#define weir_expr_with_arg(c, ...) (c)->api->expr_with_arg(c, __VA_ARGS__)
#define weir_plan_with_expr(c, ...) (c)->api->plan_with_expr(c, __VA_ARGS__)
#define weir_plan_with_input(c, ...) (c)->api->plan_with_input(c, __VA_ARGS__)
#define weir_plan_scan(c, ...) (c)->api->plan_scan(c, __VA_ARGS__)
#define weir_plan_filter(c, ...) (c)->api->plan_filter(c, __VA_ARGS__)
#define weir_plan_limit(c, ...) (c)->api->plan_limit(c, __VA_ARGS__)
#define weir_plan_join(c, ...) (c)->api->plan_join(c, __VA_ARGS__)
#define weir_plan_compute(c, ...) (c)->api->plan_compute(c, __VA_ARGS__)
#define weir_plan_produce(c, ...) (c)->api->plan_produce(c, __VA_ARGS__)
#define weir_plan_sieve(c, ...) (c)->api->plan_sieve(c, __VA_ARGS__)
#define weir_is_null(c, ...) (c)->api->is_null(c, __VA_ARGS__)
#define weir_get_int64(c, ...) (c)->api->get_int64(c, __VA_ARGS__)
#define weir_get_double(c, ...) (c)->api->get_double(c, __VA_ARGS__)
#define weir_get_text(c, ...) (c)->api->get_text(c, __VA_ARGS__)
#define weir_set_int64(c, ...) (c)->api->set_int64(c, __VA_ARGS__)
#define weir_set_double(c, ...) (c)->api->set_double(c, __VA_ARGS__)
#define weir_set_text(c, ...) (c)->api->set_text(c, __VA_ARGS__)
#define weir_read(c, ...) (c)->api->read(c, __VA_ARGS__)
#define weir_query(c, ...) (c)->api->query(c, __VA_ARGS__)
#define weir_files(c, ...) (c)->api->files(c, __VA_ARGS__)
#define weir_query_file(c, ...) (c)->api->query_file(c, __VA_ARGS__)
#define weir_store_get(c, ...) (c)->api->store_get(c, __VA_ARGS__)
#define weir_store_list(c, ...) (c)->api->store_list(c, __VA_ARGS__)
#define weir_store_put(c, ...) (c)->api->store_put(c, __VA_ARGS__)

#ifdef __cplusplus
}
#endif

#endif
