/* sql/complain.c: the parser's errors, and the statements of PostgreSQL's that it knows only by name. */
#include "sql/parser.h"

/* Each entry of these lists is a phrase of whole words. */
static const char *const missing_commands[] = {
    "ALTER INDEX",
    "ALTER VIEW",
    "ANALYSE",
    "ANALYZE",
    "CALL",
    "CHECKPOINT",
    "CLUSTER",
    "COMMENT",
    "COMMIT PREPARED",
    "DO",
    "IMPORT FOREIGN SCHEMA",
    "LISTEN",
    "LOCK",
    "NOTIFY",
    "PREPARE TRANSACTION",
    "REASSIGN OWNED",
    "REFRESH MATERIALIZED VIEW",
    "REINDEX",
    "ROLLBACK PREPARED",
    "SECURITY LABEL",
    "VACUUM",
    NULL,
};

static const char *const verbs[] = {"CREATE", "ALTER", "DROP", NULL};

static const char *const modifiers[] = {
    "OR REPLACE", "TEMP", "TEMPORARY", "LOCAL", "GLOBAL", "UNLOGGED", "TRUSTED", "PROCEDURAL", "CONSTRAINT", NULL,
};

static const char *const missing_objects[] = {
    "ACCESS METHOD",
    "AGGREGATE",
    "CAST",
    "COLLATION",
    "CONVERSION",
    "DATABASE",
    "DEFAULT CONVERSION",
    "DEFAULT PRIVILEGES",
    "DOMAIN",
    "EVENT TRIGGER",
    "EXTENSION",
    "FOREIGN DATA WRAPPER",
    "FOREIGN TABLE",
    "FUNCTION",
    "GROUP",
    "LANGUAGE",
    "LARGE OBJECT",
    "MATERIALIZED VIEW",
    "OPERATOR",
    "OWNED",
    "POLICY",
    "PROCEDURE",
    "PUBLICATION",
    "RECURSIVE VIEW",
    "ROUTINE",
    "RULE",
    "SCHEMA",
    "SEQUENCE",
    "SERVER",
    "STATISTICS",
    "SUBSCRIPTION",
    "SYSTEM",
    "TABLESPACE",
    "TEXT SEARCH",
    "TRANSFORM",
    "TRIGGER",
    "TYPE",
    "USER MAPPING",
    NULL,
};

static const char *const commands_with_passwords[] = {
    "ATTACH", "CREATE USER", "CREATE ROLE", "ALTER USER", "ALTER ROLE", NULL,
};

static bool skip_phrase(Text sql, size_t *at, const char *phrase) {
    size_t end = *at;
    while (*phrase != '\0') {
        Lexeme lexeme = lexer_scan(sql, end);
        if (lexeme.end - lexeme.start != strcspn(phrase, " ")) return false;
        for (end = lexeme.start; end < lexeme.end; end++) {
            if (ascii_upper(sql.data[end]) != *phrase++) return false;
        }
        phrase += *phrase == ' ';
    }
    *at = end;
    return true;
}

/* The phrase that comes next, or NULL. */
static const char *skip_any_phrase(Text sql, size_t *at, const char *const *phrases) {
    while (*phrases != NULL && !skip_phrase(sql, at, *phrases)) phrases++;
    return *phrases;
}

bool parser_reject(Parser *parser, int position, const char *message) {
    return error_at(parser->error, position, SQLSTATE_SYNTAX_ERROR, "%s", message);
}

bool parser_reject_near(Parser *parser, Lexeme lexeme, const char *problem) {
    /* In a mistyped statement any token may be part of the password, and a position would have its line shown. */
    size_t at = parser->statement_start;
    const char *command = skip_any_phrase(parser->sql, &at, commands_with_passwords);
    if (command != NULL) {
        return error_set(parser->error, SQLSTATE_SYNTAX_ERROR, "%s in %s", problem, command) ||
               error_hint(parser->error, "%s",
                          string_equal(command, "ATTACH") ? "Write ATTACH 'uri' AS name [WITH (option value, ...)]."
                                                          : "The user's name comes first, then PASSWORD 'password'.");
    }
    int position = (int)lexeme.start + 1;
    if (lexeme.kind == LEXEME_END) {
        return error_at(parser->error, position, SQLSTATE_SYNTAX_ERROR, "%s at end of input", problem);
    }
    Text text = lexeme_text(parser->sql, lexeme);
    return error_at(parser->error, position, SQLSTATE_SYNTAX_ERROR, "%s at or near \"%.*s\"", problem, TEXT_ARGS(text));
}

bool parser_refuse(Parser *parser, int position, const char *what) {
    return error_at(parser->error, position, SQLSTATE_NOT_SUPPORTED, "%s is not supported", what);
}

bool parser_report_syntax_error(Parser *parser) {
    size_t at = parser->statement_start;
    int position = (int)lexer_scan(parser->sql, at).start + 1;
    if (!parser->reads_statements) return parser_reject_near(parser, parser->current, "syntax error");

    const char *command = skip_any_phrase(parser->sql, &at, missing_commands);
    if (command != NULL) return parser_refuse(parser, position, command);

    const char *verb = skip_any_phrase(parser->sql, &at, verbs);
    while (skip_any_phrase(parser->sql, &at, modifiers) != NULL) continue;
    const char *object = skip_any_phrase(parser->sql, &at, missing_objects);
    if (verb == NULL || object == NULL) return parser_reject_near(parser, parser->current, "syntax error");
    return error_at(parser->error, position, SQLSTATE_NOT_SUPPORTED, "%s %s is not supported", verb, object);
}
