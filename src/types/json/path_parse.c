/* types/json/path_parse.c: json_path_parse, by recursive descent. */
#include "base/stack.h"
#include "base/utf8.h"
#include "types/json/json.h"
#include "types/json/path.h"

typedef struct Parser {
    Text rest;
    Arena *arena;
    Error *error;
    int filters, subscripts; /* how many are open around here */
} Parser;

static const PathNode *parse_or(Parser *parser);
static const PathNode *parse_sum(Parser *parser);

/* Also passes the blanks and comments that follow. */
static void skip(Parser *parser, size_t length) {
    for (;;) {
        Text rest = parser->rest = text_trim(text_slice(parser->rest, length, parser->rest.length));
        const char *end = text_starts_with(rest, "/*") ? memmem(rest.data + 2, rest.length - 2, "*/", 2) : NULL;
        if (end == NULL) return;
        length = (size_t)(end + 2 - rest.data);
    }
}

static char peek(const Parser *parser, size_t ahead) {
    return ahead < parser->rest.length ? parser->rest.data[ahead] : '\0';
}

static bool syntax_error(const Parser *parser) {
    if (parser->rest.length == 0)
        return error_set(parser->error, SQLSTATE_SYNTAX_ERROR, "syntax error at end of jsonpath input");
    Text near = text_slice(parser->rest, 0, utf8_offset(parser->rest, 1));
    return error_set(parser->error, SQLSTATE_SYNTAX_ERROR, "syntax error at or near \"%.*s\" of jsonpath input",
                     TEXT_ARGS(near));
}

static bool ends_word(char c) { return ascii_is_space(c) || strchr("?%$.[]{}()|&!=<>@#,*:-+/\\\"", c) != NULL; }

static Text next_word(const Parser *parser) {
    size_t length = 0;
    while (!ends_word(peek(parser, length))) length++;
    return text_slice(parser->rest, 0, length);
}

static bool accept(Parser *parser, const char *token) {
    bool is_next =
        ascii_is_alpha(token[0]) ? text_is_folded(next_word(parser), token) : text_starts_with(parser->rest, token);
    if (is_next) skip(parser, strlen(token));
    return is_next;
}

static bool expect(Parser *parser, const char *token) { return accept(parser, token) || syntax_error(parser); }

/* `tokens` ends with NULL. */
static bool accept_one_of(Parser *parser, const char *const *tokens, Text *out) {
    for (; *tokens != NULL; tokens++) {
        *out = text_of(*tokens);
        if (accept(parser, *tokens)) return true;
    }
    return false;
}

static PathNode *make(Parser *parser, PathNode node) {
    return arena_copy(parser->arena, &node, sizeof node, parser->error);
}

/* Fails unless the operand was parsed and is of the kind that its place needs. */
static bool is_operand(const Parser *parser, const PathNode *node, bool must_be_predicate) {
    return node != NULL && (path_is_predicate(node) == must_be_predicate || syntax_error(parser));
}

/* \xXX, \uXXXX or \u{X...}, from its letter on. */
static bool read_hex_escape(const Parser *parser, size_t *at, uint32_t *out) {
    bool is_unicode = peek(parser, (*at)++) == 'u', has_braces = is_unicode && peek(parser, *at) == '{';
    size_t most = has_braces ? 6 : is_unicode ? 4 : 2, count = 0;
    *at += has_braces;
    for (*out = 0; count < most && ascii_hex_value(peek(parser, *at)) >= 0; count++)
        *out = *out << 4 | (uint32_t)ascii_hex_value(peek(parser, (*at)++));
    bool is_whole = has_braces ? count > 0 && peek(parser, (*at)++) == '}' : count == most;
    return (is_whole && *out <= 0x10ffff) || syntax_error(parser);
}

/* From after the backslash. The escapes are JavaScript's, which has more than JSON. */
static bool read_escape(const Parser *parser, size_t *at, Buffer *out) {
    static const char letters[] = "bfnrtv", meanings[] = "\b\f\n\r\t\v";
    char c = peek(parser, *at);
    if (c == '\0' || c == '\n') return syntax_error(parser);
    if (c != 'x' && c != 'u') {
        const char *known = strchr(letters, c);
        buffer_append(out, known != NULL ? &meanings[known - letters] : &c, 1);
        ++*at;
        return true;
    }
    uint32_t code_point, low = 0;
    TRY(read_hex_escape(parser, at, &code_point));
    if (code_point >= 0xd800 && code_point <= 0xdbff && peek(parser, *at) == '\\' && peek(parser, *at + 1) == 'u') {
        ++*at;
        TRY(read_hex_escape(parser, at, &low));
    }
    TRY(json_join_escapes(&code_point, low, "jsonpath", parser->error));
    buffer_append_code_point(out, code_point);
    return true;
}

static bool read_name(Parser *parser, Buffer *out) {
    bool is_quoted = peek(parser, 0) == '"';
    size_t at = is_quoted;
    for (char c; (c = peek(parser, at)) == '\\' || (is_quoted ? c != '"' && c != '\0' : !ends_word(c));) {
        at++;
        if (c != '\\') buffer_append_char(out, c);
        if (c == '\\') TRY(read_escape(parser, &at, out));
    }
    if (is_quoted ? peek(parser, at) != '"' : at == 0) return syntax_error(parser);
    skip(parser, at + is_quoted);
    return true;
}

/* With or without double quotes. */
static bool parse_name(Parser *parser, Text *out) {
    Buffer name = {0};
    return buffer_finish_if(read_name(parser, &name), &name, parser->arena, out, parser->error);
}

static bool parse_string(Parser *parser, Text *out) {
    return peek(parser, 0) == '"' ? parse_name(parser, out) : syntax_error(parser);
}

static size_t skip_digits(const Parser *parser, size_t at) {
    while (ascii_is_digit(peek(parser, at))) at++;
    return at;
}

static bool parse_number(Parser *parser, Numeric *out) {
    size_t end = peek(parser, 0) == '0' ? 1 : skip_digits(parser, 0);
    if (peek(parser, end) == '.') end = skip_digits(parser, end + 1);
    size_t exponent = end + (peek(parser, end + 1) == '+' || peek(parser, end + 1) == '-' ? 2 : 1);
    if (ascii_lower(peek(parser, end)) == 'e' && ascii_is_digit(peek(parser, exponent)))
        end = skip_digits(parser, exponent);
    Text digits = text_slice(parser->rest, 0, end);
    parser->rest = text_slice(parser->rest, end, parser->rest.length);
    if (end == 0 || next_word(parser).length > 0) return syntax_error(parser);
    skip(parser, 0);
    return numeric_parse(digits, parser->arena, out, parser->error);
}

static const PathNode *number_literal(Parser *parser, const Numeric *number) {
    Text jsonb;
    return jsonb_make_number(number, parser->arena, &jsonb, parser->error)
               ? make(parser, (PathNode){PATH_LITERAL, .text = jsonb})
               : NULL;
}

static const PathNode *parse_predicate_in_brackets(Parser *parser) {
    const PathNode *predicate = expect(parser, "(") ? parse_or(parser) : NULL;
    return is_operand(parser, predicate, true) && expect(parser, ")") ? predicate : NULL;
}

static const PathNode *only_within(Parser *parser, PathKind kind, int open, const char *message) {
    if (open == 0) TRY(error_set(parser->error, SQLSTATE_SYNTAX_ERROR, "%s", message));
    return make(parser, (PathNode){kind});
}

static const PathNode *parse_primary(Parser *parser) {
    PathNode node = {PATH_LITERAL};
    Text text = next_word(parser);
    Numeric number;
    if (accept(parser, "@"))
        return only_within(parser, PATH_CURRENT, parser->filters, "@ is not allowed in root expressions");
    if (accept(parser, "last"))
        return only_within(parser, PATH_LAST, parser->subscripts, "LAST is allowed only in array subscripts");
    if (accept(parser, "(")) {
        const PathNode *inner = parse_or(parser);
        TRY(inner && expect(parser, ")"));
        if (!path_is_predicate(inner) || !accept(parser, "is")) return inner;
        return expect(parser, "unknown") ? make(parser, (PathNode){PATH_IS_UNKNOWN, inner}) : NULL;
    }
    if (accept(parser, "exists")) {
        TRY(expect(parser, "(") && is_operand(parser, node.left = parse_sum(parser), false) && expect(parser, ")"));
        node.kind = PATH_EXISTS;
    } else if (peek(parser, 0) == '$') {
        parser->rest = text_slice(parser->rest, 1, parser->rest.length);
        node.kind = peek(parser, 0) == '"' || next_word(parser).length > 0 ? PATH_VARIABLE : PATH_ROOT;
        if (node.kind == PATH_VARIABLE) TRY(parse_name(parser, &node.text));
        skip(parser, 0);
    } else if (peek(parser, 0) == '"') {
        TRY(parse_string(parser, &text) && jsonb_make_string(text, parser->arena, &node.text, parser->error));
    } else if (text_is(text, "null") || text_is(text, "true") || text_is(text, "false")) {
        node.text = jsonb_constant(json_kind(text));
        skip(parser, text.length);
    } else {
        if (!ascii_is_digit(peek(parser, peek(parser, 0) == '.'))) TRY(syntax_error(parser));
        return parse_number(parser, &number) ? number_literal(parser, &number) : NULL;
    }
    return make(parser, node);
}

static bool parse_level(Parser *parser, uint32_t *out) {
    *out = PATH_LAST_LEVEL;
    if (accept(parser, "last")) return true;
    Numeric number;
    int64_t level;
    if (strchr(".eE", peek(parser, skip_digits(parser, 0))) != NULL) return syntax_error(parser);
    TRY(parse_number(parser, &number) && numeric_to_integer(&number, TYPE_INT4, &level, parser->error));
    *out = (uint32_t)level;
    return true;
}

static bool parse_after_dot(Parser *parser, PathNode *node) {
    static const char *const methods[] = {"type", "size", "double", "ceiling", "floor", "abs", NULL};
    if (accept(parser, "**")) {
        node->kind = PATH_DESCEND;
        node->last_level = PATH_LAST_LEVEL;
        if (!accept(parser, "{")) return true;
        TRY(parse_level(parser, &node->first_level));
        node->last_level = node->first_level;
        return (!accept(parser, "to") || parse_level(parser, &node->last_level)) && expect(parser, "}");
    }
    node->kind = accept(parser, "*") ? PATH_ANY_KEY : PATH_KEY;
    if (node->kind == PATH_ANY_KEY) return true;
    if (ascii_is_digit(peek(parser, 0))) return syntax_error(parser);
    Parser at_name = *parser;
    TRY(parse_name(parser, &node->text));
    if (!accept(parser, "(")) return true;
    if (text_is_folded(node->text, "datetime") || text_is_folded(node->text, "keyvalue")) {
        return error_set(parser->error, SQLSTATE_NOT_SUPPORTED, "the jsonpath method .%.*s() is not supported",
                         TEXT_ARGS(node->text));
    }
    node->kind = PATH_METHOD;
    return accept_one_of(&at_name, methods, &node->text) ? expect(parser, ")") : syntax_error(&at_name);
}

static bool parse_subscripts(Parser *parser, PathNode *node) {
    node->kind = accept(parser, "*") ? PATH_ANY_ELEMENT : PATH_SUBSCRIPTS;
    parser->subscripts++;
    for (bool has_more = node->kind == PATH_SUBSCRIPTS; has_more; has_more = accept(parser, ",")) {
        PathNode range = {PATH_SUBSCRIPTS};
        TRY(is_operand(parser, range.left = parse_sum(parser), false));
        if (accept(parser, "to")) TRY(is_operand(parser, range.right = parse_sum(parser), false));
        TRY(list_push_made(parser->arena, &node->ranges, make(parser, range), parser->error));
    }
    parser->subscripts--;
    return expect(parser, "]");
}

static const PathNode *parse_accessors(Parser *parser) {
    const PathNode *base = parse_primary(parser);
    while (base != NULL) {
        PathNode node = {PATH_FILTER, base};
        if (accept(parser, ".")) {
            TRY(parse_after_dot(parser, &node));
        } else if (accept(parser, "[")) {
            TRY(parse_subscripts(parser, &node));
        } else if (accept(parser, "?")) {
            parser->filters++;
            TRY(node.right = parse_predicate_in_brackets(parser));
            parser->filters--;
        } else {
            break;
        }
        base = make(parser, node);
    }
    return base;
}

static const PathNode *parse_signed(Parser *parser) {
    TRY(stack_check(parser->error));
    PathNode node = {PATH_SIGN};
    if (!accept_one_of(parser, (const char *const[]){"+", "-", NULL}, &node.text)) return parse_accessors(parser);
    TRY(is_operand(parser, node.left = parse_signed(parser), false));
    if (node.left->kind != PATH_LITERAL || jsonb_kind(node.left->text) != JSON_NUMBER) return make(parser, node);
    Numeric number = jsonb_number(node.left->text);
    if (text_is(node.text, "-")) TRY(numeric_negate(&number, parser->arena, &number, parser->error));
    return number_literal(parser, &number);
}

static const PathNode *parse_chain(Parser *parser, PathKind kind, const char *const *operators,
                                   const PathNode *(*parse_operand)(Parser *)) {
    PathNode node = {kind, parse_operand(parser)};
    bool joins_predicates = kind != PATH_ARITHMETIC;
    while (node.left != NULL && accept_one_of(parser, operators, &node.text)) {
        TRY(is_operand(parser, node.left, joins_predicates));
        TRY(is_operand(parser, node.right = parse_operand(parser), joins_predicates));
        node.left = make(parser, node);
    }
    return node.left;
}

static const PathNode *parse_product(Parser *parser) {
    return parse_chain(parser, PATH_ARITHMETIC, (const char *const[]){"*", "/", "%", NULL}, parse_signed);
}

static const PathNode *parse_sum(Parser *parser) {
    return parse_chain(parser, PATH_ARITHMETIC, (const char *const[]){"+", "-", NULL}, parse_product);
}

static bool parse_regex(Parser *parser, PathNode *node) {
    node->kind = PATH_LIKE_REGEX;
    TRY(parse_string(parser, &node->text) && (!accept(parser, "flag") || parse_string(parser, &node->flags)));
    for (size_t i = 0; i < node->flags.length; i++) {
        char flag = node->flags.data[i];
        if (flag == 'x')
            return error_set(parser->error, SQLSTATE_NOT_SUPPORTED, "the like_regex flag \"x\" is not supported");
        if (strchr("ismq", flag) == NULL)
            return error_set(parser->error, SQLSTATE_SYNTAX_ERROR, "unrecognized like_regex flag");
    }
    return true;
}

static const PathNode *parse_comparison(Parser *parser) {
    static const char *const operators[] = {"==", "!=", "<>", "<=", ">=", "<", ">", NULL};
    if (accept(parser, "!")) {
        const PathNode *operand = peek(parser, 0) == '(' ? parse_predicate_in_brackets(parser) : parse_primary(parser);
        return is_operand(parser, operand, true) ? make(parser, (PathNode){PATH_NOT, operand}) : NULL;
    }
    PathNode node = {PATH_COMPARISON, parse_sum(parser)};
    if (node.left == NULL || path_is_predicate(node.left)) return node.left;
    if (accept_one_of(parser, operators, &node.text)) {
        if (text_is(node.text, "<>")) node.text = text_of("!=");
        TRY(is_operand(parser, node.right = parse_sum(parser), false));
    } else if (accept(parser, "starts")) {
        node = (PathNode){PATH_STARTS_WITH, node.left, .text = text_of("starts with")};
        TRY(expect(parser, "with") && (peek(parser, 0) == '"' || peek(parser, 0) == '$' || syntax_error(parser)));
        TRY(node.right = parse_primary(parser));
    } else if (accept(parser, "like_regex")) {
        TRY(parse_regex(parser, &node));
    } else {
        return node.left;
    }
    return make(parser, node);
}

static const PathNode *parse_and(Parser *parser) {
    return parse_chain(parser, PATH_AND, (const char *const[]){"&&", NULL}, parse_comparison);
}

static const PathNode *parse_or(Parser *parser) {
    TRY(stack_check(parser->error));
    return parse_chain(parser, PATH_OR, (const char *const[]){"||", NULL}, parse_and);
}

bool json_path_parse(Text text, Arena *arena, JsonPath *out, Error *error) {
    Parser parser = {text, arena, error};
    skip(&parser, 0);
    if (parser.rest.length == 0) {
        return error_set(error, SQLSTATE_INVALID_TEXT, "invalid input syntax for type jsonpath: \"%.*s\"",
                         TEXT_ARGS(text));
    }
    out->is_strict = !accept(&parser, "lax") && accept(&parser, "strict");
    return (out->root = parse_or(&parser)) != NULL && (parser.rest.length == 0 || syntax_error(&parser));
}
