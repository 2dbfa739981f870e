/* types/json/path_format.c: json_path_format, which brackets as PostgreSQL does. */
#include "base/stack.h"
#include "types/json/json.h"
#include "types/json/path.h"

enum { TIGHTEST = 6 };

static bool format_node(const PathNode *node, bool in_brackets, Buffer *out, Error *error);

static int precedence(const PathNode *node) {
    switch (node->kind) {
    case PATH_OR: return 0;
    case PATH_AND: return 1;
    case PATH_COMPARISON:
    case PATH_STARTS_WITH: return 2;
    case PATH_ARITHMETIC: return text_is(node->text, "+") || text_is(node->text, "-") ? 3 : 4;
    case PATH_SIGN: return 5;
    default: return TIGHTEST;
    }
}

static bool format_between(const char *before, const PathNode *node, const char *after, Buffer *out, Error *error) {
    buffer_append_string(out, before);
    TRY(format_node(node, false, out, error));
    buffer_append_string(out, after);
    return true;
}

static void format_level(const char *before, uint32_t level, Buffer *out) {
    buffer_append_string(out, before);
    if (level == PATH_LAST_LEVEL) buffer_append_string(out, "last");
    if (level != PATH_LAST_LEVEL) buffer_append_int(out, level);
}

static bool format_accessor(const PathNode *node, Buffer *out, Error *error) {
    const PathNode *base = node->left;
    bool needs_brackets =
        base->kind >= PATH_SIGN || (base->kind == PATH_LITERAL && jsonb_kind(base->text) == JSON_NUMBER);
    TRY(format_between(needs_brackets ? "(" : "", base, needs_brackets ? ")" : "", out, error));
    switch (node->kind) {
    case PATH_KEY:
        buffer_append_char(out, '.');
        json_write_string(node->text, out);
        break;
    case PATH_ANY_KEY: buffer_append_string(out, ".*"); break;
    case PATH_ANY_ELEMENT: buffer_append_string(out, "[*]"); break;
    case PATH_METHOD: buffer_printf(out, ".%.*s()", TEXT_ARGS(node->text)); break;
    case PATH_FILTER: return format_between("?(", node->right, ")", out, error);
    case PATH_DESCEND:
        buffer_append_string(out, ".**");
        if (node->first_level == 0 && node->last_level == PATH_LAST_LEVEL) break;
        format_level("{", node->first_level, out);
        if (node->last_level != node->first_level) format_level(" to ", node->last_level, out);
        buffer_append_char(out, '}');
        break;
    default:
        LIST_EACH (const PathNode, range, node->ranges) {
            TRY(format_between(range_at == 0 ? "[" : ",", range->left, "", out, error));
            if (range->right != NULL) TRY(format_between(" to ", range->right, "", out, error));
        }
        buffer_append_char(out, ']');
    }
    return true;
}

static void format_regex(const PathNode *node, Buffer *out) {
    buffer_append_string(out, " like_regex ");
    json_write_string(node->text, out);
    if (node->flags.length == 0) return;
    buffer_append_string(out, " flag \"");
    for (const char *flag = "ismq"; *flag != '\0'; flag++) {
        if (memchr(node->flags.data, *flag, node->flags.length) != NULL) buffer_append_char(out, *flag);
    }
    buffer_append_char(out, '"');
}

static bool format_operator(const PathNode *node, bool in_brackets, Buffer *out, Error *error) {
    if (in_brackets) buffer_append_char(out, '(');
    if (node->kind == PATH_SIGN) buffer_append_text(out, node->text);
    TRY(format_node(node->left, precedence(node->left) <= precedence(node), out, error));
    if (node->kind == PATH_LIKE_REGEX) format_regex(node, out);
    if (node->right != NULL) {
        buffer_printf(out, " %.*s ", TEXT_ARGS(node->text));
        TRY(format_node(node->right, precedence(node->right) <= precedence(node), out, error));
    }
    if (in_brackets) buffer_append_char(out, ')');
    return true;
}

static bool format_node(const PathNode *node, bool in_brackets, Buffer *out, Error *error) {
    TRY(stack_check(error));
    switch (node->kind) {
    case PATH_LITERAL: return jsonb_format(node->text, false, out, error);
    case PATH_ROOT: buffer_append_char(out, '$'); return true;
    case PATH_CURRENT: buffer_append_char(out, '@'); return true;
    case PATH_LAST: buffer_append_string(out, "last"); return true;
    case PATH_VARIABLE:
        buffer_append_char(out, '$');
        json_write_string(node->text, out);
        return true;
    case PATH_NOT: return format_between("!(", node->left, ")", out, error);
    case PATH_IS_UNKNOWN: return format_between("(", node->left, ") is unknown", out, error);
    case PATH_EXISTS: return format_between("exists (", node->left, ")", out, error);
    default:
        return node->kind < PATH_SIGN ? format_accessor(node, out, error)
                                      : format_operator(node, in_brackets, out, error);
    }
}

bool json_path_format(const JsonPath *path, Buffer *out, Error *error) {
    if (path->is_strict) buffer_append_string(out, "strict ");
    return format_node(path->root, true, out, error);
}
