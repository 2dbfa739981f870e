/* engine/plan_cache.c: the plans of the queries that one connection repeats. */
#include "engine/plan_cache.h"

#include "base/hash.h"
#include "base/memory.h"
#include "engine/extension/extension.h"
#include "engine/literals.h"
#include "engine/template.h"
#include "source/memory/store.h"
#include "source/metadata.h"
#include "sql/lexer.h"

/* In bytes. Planning is a small part of the work of anything larger. */
enum { LONGEST_TEXT = 4096, LARGEST_PLAN = 256 * 1024 };

enum { PLAN_CACHE_SIZE = 64 };

typedef struct CachedPlan {
    uint64_t hash;        /* of the text, with the types that were declared for its parameters */
    uint64_t last_use;    /* 0 for a free entry */
    Statement *statement; /* NULL until the text has come twice */
    Text sql;             /* these two belong to the statement */
    ParameterTypes declared;
    bool is_unsuitable;
} CachedPlan;

typedef struct PlanCache {
    CachedPlan plans[PLAN_CACHE_SIZE];
    uint64_t uses;
    Arena scratch; /* for the length of one call */
} PlanCache;

typedef struct PlanKey {
    Text sql;
    ParameterTypes declared;
    enum { KEY_PLAIN, KEY_WITH_PARAMETERS, KEY_TEMPLATE } kind;
} PlanKey;

/* ---- What may be kept ---- */

static bool contains_folded(Text text, const char *word) {
    for (size_t at = 0, length = strlen(word); at + length <= text.length; at++) {
        if (text_is_folded(text_slice(text, at, at + length), word)) return true;
    }
    return false;
}

/* Binding reads a literal such as 'today' or 'orders'::regclass once, and nothing tells when that value goes stale. */
static bool may_have_passing_literal(Text sql) {
    static const char *const moments[] = {"now", "today", "tomorrow", "yesterday"};
    if (contains_folded(sql, "regclass")) return true;
    for (Lexeme lexeme = lexer_scan(sql, 0); lexeme.kind != LEXEME_END; lexeme = lexer_scan(sql, lexeme.end)) {
        if (lexeme.kind == LEXEME_ESCAPE_STRING || lexeme.kind == LEXEME_UNICODE_STRING) return true;
        if (lexeme.kind != LEXEME_STRING && lexeme.kind != LEXEME_DOLLAR_STRING) continue;
        Text text = lexeme_text(sql, lexeme);
        if (memchr(text.data, '\n', text.length) || memchr(text.data, '\r', text.length) ||
            memchr(text.data, '\\', text.length))
            return true; /* a word could be in pieces */
        for (size_t i = 0; i < COUNT_OF(moments); i++) {
            if (contains_folded(text, moments[i])) return true;
        }
    }
    return false;
}

/* Only the metadata of a source's own tables expires, and with it the estimates that a plan rests on. */
static bool is_source_table(const Binding *binding, const Table *table) {
    return table->source->pool != NULL && !metadata_is_private(&binding->connection->session, table->source);
}

static bool uses_only_source_tables(const Binding *binding) {
    LIST_EACH (const RelationUse, use, binding->binder.uses) {
        const Table *table = use->relation.table;
        if (use->relation.copy != NULL || (table != NULL && !is_source_table(binding, table))) return false;
    }
    return binding->target != NULL ? is_source_table(binding, binding->target) : binding->binder.uses.count > 0;
}

static bool is_worth_keeping(const Statement *statement) {
    const Binding *binding = statement->binding;
    if (statement->ast != NULL && statement->ast->rewriter != NULL) return false; /* its literals are in another text */
    if (binding->ast == NULL || binding->is_single_use) return false;
    AstStatementKind kind = binding->ast->kind;
    bool is_change =
        kind == STATEMENT_INSERT || kind == STATEMENT_UPDATE || kind == STATEMENT_DELETE || kind == STATEMENT_MERGE;
    if (!(kind == STATEMENT_QUERY ? binding->write == NULL : is_change) || !uses_only_source_tables(binding))
        return false;
    LIST_EACH (const RelationUse, use, binding->binder.uses) {
        if (use->relation.table == NULL && may_have_passing_literal(text_of(use->relation.view_text))) return false;
    }
    return !may_have_passing_literal(text_of(statement->ast->text)) &&
           !may_have_passing_literal(text_of(binding->ast->text));
}

/* ---- Entries ---- */

static void drop_statement(CachedPlan *plan) {
    statement_release(plan->statement);
    plan->statement = NULL;
}

void plan_cache_free(Connection *connection) {
    PlanCache *cache = connection->plans;
    if (cache == NULL) return;
    for (size_t i = 0; i < PLAN_CACHE_SIZE; i++) drop_statement(&cache->plans[i]);
    arena_free(&cache->scratch);
    free(cache);
    connection->plans = NULL;
}

static Text types_as_bytes(ParameterTypes types) {
    return (Text){types.count > 0 ? (const char *)types.types : "", types.count * sizeof *types.types};
}

static bool can_serve(const CachedPlan *plan, PlanKey key) {
    const Binding *binding = plan->statement->binding;
    return text_equal(plan->sql, key.sql) && text_equal(types_as_bytes(plan->declared), types_as_bytes(key.declared)) &&
           binding_is_current(binding) && uses_only_source_tables(binding);
}

/* The key's entry, whose statement, if it has one, is fit to run. A key that is new gets NULL, and is remembered in
 * place of the one that was used longest ago. */
static CachedPlan *find_plan(PlanCache *cache, PlanKey key) {
    uint64_t hash = hash_combine(hash_combine(hash_text(key.sql), hash_text(types_as_bytes(key.declared))), key.kind);
    CachedPlan *oldest = cache->plans;
    for (CachedPlan *plan = cache->plans; plan < cache->plans + PLAN_CACHE_SIZE; plan++) {
        if (plan->last_use < oldest->last_use) oldest = plan;
        if (plan->last_use == 0 || plan->hash != hash) continue;
        plan->last_use = ++cache->uses;
        if (plan->statement != NULL && plan->statement->binding->arena.size > LARGEST_PLAN) plan->is_unsuitable = true;
        if (plan->statement != NULL && (plan->is_unsuitable || !can_serve(plan, key))) drop_statement(plan);
        return plan;
    }
    drop_statement(oldest);
    *oldest = (CachedPlan){.hash = hash, .last_use = ++cache->uses};
    return NULL;
}

static bool keep(CachedPlan *plan, PlanKey key, Statement *statement, Error *error) {
    Text types = types_as_bytes(key.declared);
    plan->declared.count = key.declared.count;
    TRY(plan->declared.types = arena_copy(&statement->arena, types.data, types.length, error));
    TRY(arena_copy_text(&statement->arena, key.sql, &plan->sql, error));
    plan->statement = statement_retain(statement);
    return true;
}

/* ---- Preparing ---- */

static Statement *prepare_anew(Connection *connection, PlanKey key, Error *error) {
    if (key.kind == KEY_PLAIN) return statement_prepare_plain(connection, key.sql, error);
    /* Binding overwrites the types that it infers, and the key must stay as it was. */
    Arena scratch = {0};
    Text types = types_as_bytes(key.declared);
    ParameterTypes declared = {arena_copy(&scratch, types.data, types.length, error), key.declared.count};
    Statement *statement = declared.types != NULL ? statement_prepare(connection, key.sql, declared, error) : NULL;
    arena_free(&scratch);
    return statement;
}

/* Callers get copies, so the statements that are kept are never bound again. */
static Statement *prepare_same_text(PlanCache *cache, Connection *connection, PlanKey key, Error *error) {
    CachedPlan *plan = find_plan(cache, key);
    if (plan != NULL && plan->statement != NULL) return statement_copy(plan->statement, error);
    Statement *statement = prepare_anew(connection, key, error);
    if (statement == NULL || plan == NULL || plan->is_unsuitable) return statement;
    plan->is_unsuitable = !is_worth_keeping(statement);
    if (plan->is_unsuitable) return statement;
    Statement *copy = keep(plan, key, statement, error) ? statement_copy(statement, error) : NULL;
    statement_release(statement);
    return copy;
}

/* A template that fails costs only speed, as its original has been prepared already. */
static void try_template(CachedPlan *plan, PlanKey key, Statement *original) {
    Error ignored;
    const Binding *binding = original->binding;
    plan->is_unsuitable = binding->ast == NULL || !uses_only_source_tables(binding);
    if (plan->is_unsuitable) return;
    Statement *template = prepare_anew(original->connection, key, &ignored);
    plan->is_unsuitable = template == NULL || !is_worth_keeping(template);
    if (!plan->is_unsuitable && template_plan(original))
        plan->is_unsuitable = !template_suits(template, original) || !keep(plan, key, template, &ignored);
    statement_release(template);
}

static Statement *prepare_from_template(PlanCache *cache, Connection *connection, PlanKey original, Error *error) {
    Literals literals;
    TRY(literals_extract(original.sql, &cache->scratch, &literals, error));
    if (literals.count == 0) return prepare_same_text(cache, connection, original, error);
    PlanKey key = {literals.template, {literals.types, literals.count}, KEY_TEMPLATE};
    CachedPlan *plan = find_plan(cache, key);
    if (plan == NULL || plan->is_unsuitable) return prepare_same_text(cache, connection, original, error);
    if (plan->statement == NULL) {
        Statement *statement = prepare_anew(connection, original, error);
        if (statement != NULL) try_template(plan, key, statement);
        return statement;
    }
    /* The original reports a bad literal, with its position. */
    Error ignored;
    const Value *values = literals_read(&literals, plan->statement, &cache->scratch, &ignored);
    if (values == NULL) return prepare_anew(connection, original, error);
    return statement_from_template(plan->statement, original.sql, literals.trimmed, values, error);
}

static Statement *prepare(Connection *connection, PlanKey key, Error *error) {
    /* In a failed transaction, it is preparing that fails. */
    if (key.sql.length > LONGEST_TEXT || connection->transaction.has_failed)
        return prepare_anew(connection, key, error);
    if (connection->plans == NULL) TRY(connection->plans = memory_alloc(1, sizeof(PlanCache), error));
    PlanCache *cache = connection->plans;
    if (key.declared.count > 0 || extensions_read_literals(connection->extensions))
        return prepare_same_text(cache, connection, key, error);
    arena_reset(&cache->scratch);
    return prepare_from_template(cache, connection, key, error);
}

Statement *plan_cache_prepare(Connection *connection, Text sql, ParameterTypes declared, Error *error) {
    return prepare(connection, (PlanKey){sql, declared, KEY_WITH_PARAMETERS}, error);
}

Statement *plan_cache_prepare_plain(Connection *connection, Text sql, Error *error) {
    return prepare(connection, (PlanKey){.sql = sql, .kind = KEY_PLAIN}, error);
}
