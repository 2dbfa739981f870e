/* engine/extension/parse.c: offers statements to the extensions' parsers, and gives those their tokens. */
#include "sql/parse.h"
#include "base/utf8.h"
#include "engine/extension/api.h"
#include "sql/lexer.h"

/* ---- Tokens ---- */

static Lexeme next_lexeme(const Context *context) { return lexer_scan(context->sql, context->parsed); }

static bool is_same_token(Text a, Text b) {
    for (size_t i = 0; a.length == b.length && i < a.length; i++) {
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i])) return false;
    }
    return a.length == b.length;
}

/* Moves past as many of the tokens as come next, and returns whether those were all. */
static bool skip_tokens(Context *context, Text tokens) {
    Lexeme wanted = lexer_scan(tokens, 0);
    if (wanted.kind == LEXEME_END) return next_lexeme(context).kind == LEXEME_END;
    for (; wanted.kind != LEXEME_END; wanted = lexer_scan(tokens, wanted.end)) {
        Lexeme found = next_lexeme(context);
        if (!is_same_token(lexeme_text(context->sql, found), lexeme_text(tokens, wanted))) return false;
        context->parsed = found.end;
    }
    return true;
}

int extension_accept(weir_context *c, const char *tokens) {
    Context *context = ENTER(STAGE_PARSER);
    TRY(context && context_check_text(context, tokens, "accept"));
    size_t start = context->parsed;
    if (skip_tokens(context, text_of(tokens))) return 1;
    context->parsed = start;
    return 0;
}

void extension_expect(weir_context *c, const char *tokens) {
    Context *context = ENTER(STAGE_PARSER);
    if (context == NULL || (tokens != NULL && skip_tokens(context, text_of(tokens)))) return;
    Lexeme found = next_lexeme(context);
    int position = (int)found.start + 1;
    if (found.kind == LEXEME_END)
        error_write(context->error, position, SQLSTATE_SYNTAX_ERROR, "syntax error at end of input");
    else
        error_write(context->error, position, SQLSTATE_SYNTAX_ERROR, "syntax error at or near \"%.*s\"",
                    TEXT_ARGS(lexeme_text(context->sql, found)));
    context->has_failed = true;
}

static const char *take_as_written(Context *context, size_t start, size_t end) {
    context->parsed = end;
    return context_made(context, arena_string(context->arena, text_slice(context->sql, start, end), context->error));
}

/* The grammar knows how each kind of quoting is undone. */
static const char *take_decoded(Context *context, Lexeme lexeme) {
    context->parsed = lexeme.end;
    const AstExpr *ast = sql_parse_expr(context->arena, lexeme_text(context->sql, lexeme), context->error);
    if (ast == NULL) context->error->position = (int)lexeme.start + 1;
    TRY(context_made(context, ast));
    return ast->kind == AST_COLUMN ? ast->name.items[0] : ast->text;
}

static const char *take_word(Context *context, Lexeme lexeme) {
    size_t length = utf8_clip(lexeme_text(context->sql, lexeme), SQL_MAX_NAME_LENGTH);
    char *name = (char *)take_as_written(context, lexeme.start, lexeme.end);
    TRY(name);
    name[length] = '\0';
    for (char *at = name; *at != '\0'; at++) *at = ascii_lower(*at);
    return name;
}

static bool is_name(Lexeme lexeme) {
    return lexeme.kind == LEXEME_WORD || lexeme.kind == LEXEME_QUOTED_NAME || lexeme.kind == LEXEME_UNICODE_NAME;
}

static size_t end_of_dotted_name(Text sql, size_t end) {
    for (;;) {
        Lexeme dot = lexer_scan(sql, end), part = lexer_scan(sql, dot.end);
        if (!lexeme_is(sql, dot, ".") || !is_name(part)) return end;
        end = part.end;
    }
}

const char *extension_take(weir_context *c, int token) {
    Context *context = ENTER(STAGE_PARSER);
    TRY(context);
    Lexeme next = next_lexeme(context);
    switch (token) {
    case WEIR_TOKEN_NAME:
        return next.kind == LEXEME_WORD ? take_word(context, next) : is_name(next) ? take_decoded(context, next) : NULL;
    case WEIR_TOKEN_TABLE:
        return is_name(next) ? take_as_written(context, next.start, end_of_dotted_name(context->sql, next.end)) : NULL;
    case WEIR_TOKEN_STRING:
        return next.kind >= LEXEME_STRING && next.kind <= LEXEME_DOLLAR_STRING ? take_decoded(context, next) : NULL;
    case WEIR_TOKEN_NUMBER: return next.kind == LEXEME_NUMBER ? take_as_written(context, next.start, next.end) : NULL;
    case WEIR_TOKEN_REST:
        return next.kind != LEXEME_END ? take_as_written(context, next.start, context->sql.length) : NULL;
    default: return context_misuse(context, "weir_take has no kind of token %d", token);
    }
}

void extension_command(weir_context *c, const char *tag, WeirAction *run, void *data) {
    Context *context = ENTER(STAGE_PARSER);
    if (context == NULL || !context_check_text(context, tag, "command")) return;
    if (run == NULL || strlen(tag) >= PORTAL_TAG_SIZE) {
        context_misuse(context, "a command needs a callback, and a tag of less than %d bytes", PORTAL_TAG_SIZE);
        return;
    }
    ExtensionCommand command = {context->hook, arena_strdup(context->arena, tag, context->error), run, data};
    if (context_made(context, command.tag) != NULL)
        context->command = context_made(context, arena_copy(context->arena, &command, sizeof command, context->error));
}

/* ---- Statements ---- */

typedef struct Parsing {
    Connection *connection;
    Arena *arena;
    Error *error;
    const char *text; /* of one statement, from its first token to its last */
} Parsing;

/* The statement keeps the user's own text, which parses to the same again. */
static AstStatement *parse_replacement(const Parsing *parsing, const Hook *parser, size_t start, const char *given) {
    Error *error = parsing->error;
    const char *sql = arena_printf(parsing->arena, error, "%.*s%s", (int)start, parsing->text, given);
    List parsed = {0};
    TRY(sql);
    if (!sql_parse(parsing->arena, text_of(sql), &parsed, error)) {
        error->position = 0;
        error_write_detail(error, "In the statement that parser \"%s\" made.", parser->name);
        return NULL;
    }
    TRY(parsed.count == 1 || error_set(error, SQLSTATE_EXTENSION_FAULT,
                                       "parser \"%s\" returned %zu statements, not one", parser->name, parsed.count));
    AstStatement *statement = parsed.items[0];
    statement->rewriter = parser->name;
    return statement;
}

/* Offers the text from `start` on. Leaves NULL if no parser takes it. */
static bool offer(const Parsing *parsing, size_t start, AstStatement **out) {
    LIST_EACH (const Hook, parser, parsing->connection->extensions->hooks[WEIR_PARSER]) {
        Context context = context_make(parser, STAGE_PARSER, parsing->arena, parsing->error);
        context.connection = parsing->connection;
        context.cancel = &parsing->connection->cancel;
        context.builder = &(Builder){parsing->arena, parsing->connection->environment.functions, parsing->error};
        context.sql = text_of(parsing->text);
        context.parsed = start;
        const char *sql = ((WeirParser *)parser->callback)(&context.base, parser->data, parsing->text + start);
        TRY(context_finish(&context));
        if (context.command != NULL && start > 0)
            return error_set(parsing->error, SQLSTATE_NOT_SUPPORTED, "EXPLAIN of %s is not supported",
                             context.command->tag);
        if (context.command != NULL) {
            AstStatement statement = {STATEMENT_EXTENSION, .extension = context.command};
            return (*out = arena_copy(parsing->arena, &statement, sizeof statement, parsing->error)) != NULL;
        }
        if (sql != NULL) return (*out = parse_replacement(parsing, parser, start, sql)) != NULL;
    }
    return true;
}

/* Where the statement that an EXPLAIN explains starts; else 0. */
static size_t explained_start(Text sql) {
    Lexeme lexeme = lexer_scan(sql, 0);
    if (!lexeme_is(sql, lexeme, "explain")) return 0;
    lexeme = lexer_scan(sql, lexeme.end);
    if (lexeme_is(sql, lexeme, "(")) {
        while (lexeme.kind != LEXEME_END && !lexeme_is(sql, lexeme, ")")) lexeme = lexer_scan(sql, lexeme.end);
        lexeme = lexer_scan(sql, lexeme.end);
    }
    while (lexeme_is(sql, lexeme, "analyze") || lexeme_is(sql, lexeme, "analyse") || lexeme_is(sql, lexeme, "verbose"))
        lexeme = lexer_scan(sql, lexeme.end);
    return lexeme.kind != LEXEME_END ? lexeme.start : 0;
}

static bool has_parsers(const ExtensionSet *set) { return set != NULL && set->hooks[WEIR_PARSER].count > 0; }

/* Leaves NULL for a statement that is Weir's own. */
static bool offer_statement(const Parsing *parsing, AstStatement **out) {
    if (!has_parsers(parsing->connection->extensions)) return true;
    size_t explained = explained_start(text_of(parsing->text));
    return offer(parsing, 0, out) && (*out != NULL || explained == 0 || offer(parsing, explained, out));
}

/* From the first token of one statement to its last. */
static Text without_ending(Text sql, SqlSplit split) {
    size_t end = split.start, limit = split.end - split.is_complete;
    for (Lexeme lexeme = lexer_scan(sql, end); lexeme.kind != LEXEME_END && lexeme.start < limit;
         lexeme = lexer_scan(sql, end))
        end = lexeme.end;
    return text_slice(sql, split.start, end);
}

/* Weir's own parser gets the text from `from`, as a lone statement's positions are those that its user sees. */
static AstStatement *parse_one(const Parsing *parsing, Text sql, size_t from, size_t start, size_t end) {
    AstStatement *statement = NULL;
    List parsed = {0};
    size_t origin = start;
    bool ok = offer_statement(parsing, &statement);
    if (ok && statement == NULL) {
        ok = sql_parse(parsing->arena, text_slice(sql, origin = from, end), &parsed, parsing->error);
        if (ok) statement = parsed.items[0];
    }
    if (!ok && parsing->error->position > 0) parsing->error->position += (int)origin;
    return statement;
}

static bool parse_each(Connection *connection, Arena *arena, Text sql, List *statements, Error *error) {
    bool is_split_only = false;
    TRY(utf8_validate(sql, error));
    for (size_t at = 0; at < sql.length;) {
        Text rest = text_slice(sql, at, sql.length);
        SqlSplit split = sql_split(rest);
        Text text = without_ending(rest, split);
        size_t start = at + split.start, from = statements->count > 0 ? at : 0;
        at += split.end;
        if (text.length == 0) continue;
        Parsing parsing = {connection, arena, error, arena_string(arena, text, error)};
        TRY(parsing.text);
        AstStatement *statement =
            is_split_only ? arena_alloc(arena, sizeof *statement, error) : parse_one(&parsing, sql, from, start, at);
        TRY(list_push_made(arena, statements, statement, error));
        statement->text = parsing.text;
        statement->position = (int)start + 1;
        is_split_only |= statement->kind == STATEMENT_LOAD || statement->kind == STATEMENT_UNLOAD;
    }
    return true;
}

bool extensions_parse(Connection *connection, Arena *arena, Text sql, List *statements, Error *error) {
    TRY(extensions_refresh(connection, connection_catalog_version(connection), error));
    if (!has_parsers(connection->extensions) || sql.length > TEXT_MAX_LENGTH) {
        if (sql_parse(arena, sql, statements, error)) return true;
        /* In a script, a LOAD may yet bring the syntax that is missing. */
        if (!error_is(error, SQLSTATE_SYNTAX_ERROR) && !error_is(error, SQLSTATE_NOT_SUPPORTED)) return false;
    }
    return parse_each(connection, arena, sql, statements, error);
}
