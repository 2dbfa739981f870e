/* engine/extension/context.h: a loaded extension, and one call into it. Private to this folder. */
#pragma once

#include "catalog/extensions.h"
#include "engine/extension/extension.h"
#include "weir_extension.h"

typedef struct Extension {
    Engine *engine;
    Arena arena;
    const char *name;
    const char *target;  /* as in StoredExtension */
    const char *path;    /* of its file; NULL if it is linked in, or was not found */
    const char *failure; /* why one that the catalog lists could not be loaded; else NULL */
    void *library;
    List hooks[WEIR_HOOK_KINDS]; /* of Hook */
    List functions;              /* of arrays of one Function, which end with a zeroed one */
    bool is_for_this_run;        /* it stays though the catalog does not list it */
    atomic_bool is_stored;
} Extension;

typedef struct Hook {
    Extension *extension;
    const char *name; /* EXTENSION.NAME */
    WeirCallback *callback;
    void *data;
} Hook;

struct ExtensionSet {
    List extensions;
    List hooks[WEIR_HOOK_KINDS];
    FunctionRegistry *functions; /* the engine's own, if no extension adds any */
    const Extension *missing;    /* the first that has a failure, or NULL */
};

typedef struct ExtensionCommand {
    const Hook *parser;
    const char *tag;
    WeirAction *run;
    void *data;
} ExtensionCommand;

/* What a context was made for. */
typedef enum Stage {
    STAGE_LOADING = 1 << 0,
    STAGE_PARSER = 1 << 1,
    STAGE_RESOLUTION = 1 << 2,
    STAGE_POST_HOC = 1 << 3,
    STAGE_CHECK = 1 << 4,
    STAGE_OPTIMIZER = 1 << 5,
    STAGE_STRATEGY = 1 << 6,
    STAGE_COMMAND = 1 << 7,
    STAGE_SIEVE = 1 << 8,
    STAGE_FUNCTION = 1 << 9,
    STAGE_PRODUCER = 1 << 10,

    IN_RULE = STAGE_POST_HOC | STAGE_OPTIMIZER | STAGE_STRATEGY,
    WITH_BUILDER = IN_RULE | STAGE_PARSER | STAGE_CHECK | STAGE_COMMAND | STAGE_SIEVE,
    WITH_CONNECTION = IN_RULE | STAGE_PARSER | STAGE_RESOLUTION | STAGE_CHECK | STAGE_COMMAND,
    ANYWHERE = (1 << 11) - 1,
} Stage;

/* The row that weir_get_* read: `values` if there are any, or else a position in the vectors. */
typedef struct CurrentRow {
    const Vector *vectors; /* these give the types in either case */
    const Value *values;
    size_t count, position;
} CurrentRow;

/* What weir_read steps through. */
typedef struct RowReader {
    Batch batch;
    size_t next;
    bool has_ended;
} RowReader;

typedef struct Context {
    weir_context base;
    const Hook *hook;
    Stage stage;
    Arena *arena; /* for weir_alloc */
    Error *error;
    bool has_failed;
    bool has_refused; /* by weir_fail, so the message is the extension's own */
    const Cancel *cancel;
    Environment plain; /* for text forms that no setting changes */
    Arena scratch;     /* for what need last only for the call; see context_strings */
    Arena row_texts;

    Connection *connection;
    Binding *binding;
    Builder *builder;
    WeirStatement statement;
    const Table *target;    /* of the write */
    const Bitset *needed;   /* the columns read above a rule's node; NULL for all */
    const EvalContext *run; /* a sieve's */

    Text sql; /* a parser's */
    size_t parsed;
    const ExtensionCommand *command;

    CurrentRow row;
    Value *results;
    const RecordField *result_fields;
    size_t result_count;
    Arena *result_arena;
    RowReader *readers;
    size_t reader_count;
    bool (*pull)(struct Context *context, size_t input, Batch *out);
    void *pull_state;

    List entries; /* of ExtensionEntry: what a command is to store */
    Map files;    /* of ScannedFile, by path: those that it has listed */
} Context;

/* ---- context.c ---- */

Context context_make(const Hook *hook, Stage stage, Arena *arena, Error *error);

/* For a hook of the binding, which reports to its builder's Error. */
Context context_for_binding(const Hook *hook, Stage stage, Binding *binding);

/* Frees what it holds, and returns whether all went well. */
MUST_CHECK bool context_finish(Context *context);

/* The start of each call in WeirApi. NULL if the context has failed, as it does here if it is for another stage. */
Context *context_enter(weir_context *base, unsigned stages, const char *call);

/* Notes the outcome of a step that filled the context's Error, and passes it on. */
static inline bool context_check(Context *context, bool ok) {
    context->has_failed |= !ok;
    return ok;
}

static inline void *context_made(Context *context, const void *made) {
    context->has_failed |= made == NULL;
    return (void *)made;
}

/* For a call that breaks the rules of weir_extension.h. */
#define context_misuse(context, ...) \
    (error_write((context)->error, 0, SQLSTATE_EXTENSION_FAULT, __VA_ARGS__), context_made(context, NULL))

/* Fails unless the string is there, and is UTF-8. */
bool context_check_text(Context *context, const char *text, const char *call);

/* Where the strings that it is given go. */
Arena *context_strings(Context *context);

/* As weir_plan_table gives it. */
const char *context_table_name(Context *context, QualifiedName table);

/* ---- locate.c ---- */

/* The name that a target goes by: its file's, without the folder or the suffix. */
MUST_CHECK const char *extension_name(const char *target, Arena *arena, Error *error);

/* Sets the extension's path, and makes a target that is a path absolute. Fails with 58P01. */
MUST_CHECK bool extension_locate(Extension *extension, Error *error);

/* ---- rule.c ---- */

typedef struct RuleCall {
    Binding *binding;
    Stage stage;
    WeirStatement statement;
    const Table *target;
} RuleCall;

/* Offers one node to a rule. Sets what replaces it, checked and noted for EXPLAIN in `fired`, or else NULL. */
MUST_CHECK bool rule_offer(const RuleCall *call, const Hook *hook, Plan *plan, const Bitset *needed, List *fired,
                           Plan **out);

/* ---- rows.c ---- */

/* The value's text in the default styles, in the arena. It must not be NULL. */
const char *context_format(Context *context, TypeId type, const Value *value, Arena *arena);

/* Makes each of the results NULL, and forgets the strings of the call before. */
void context_start_row(Context *context);

/* ---- query.c ---- */

/* Ends a command's query, and gives the binding for its next. Once that has an optimized query, it can be started. */
MUST_CHECK Binding *context_begin_query(Context *context);
MUST_CHECK bool context_start_query(Context *context);
void context_end_query(Context *context);
