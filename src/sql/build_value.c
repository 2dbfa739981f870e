/* sql/build_value.c: makes names, lists, constants and types. */
#include <inttypes.h>

#include "sql/build.h"

bool build_list(Parser *parser, List items, List *out) {
    if (items.capacity > 0) {
        *out = items;
        return true;
    }
    return !list_contains(items, NULL) && list_copy(parser->arena, items, out, parser->error);
}

bool build_name(Parser *parser, Token word, Name *out) {
    *out = (Name){.position = word.position, .is_quoted = word.is_quoted};
    return parser_push(parser, &out->parts, word.text);
}

bool build_system_name(Parser *parser, Token token, const char *name, Name *out) {
    *out = (Name){.position = token.position};
    return parser_push(parser, &out->parts, "pg_catalog") && parser_push(parser, &out->parts, name);
}

const char *build_joined(Parser *parser, const char *left, char separator, const char *right) {
    /* Joining part after part is quadratic, and nothing has so long a name. */
    if (strlen(left) > 1024) {
        error_write(parser->error, (int)parser->previous_end, SQLSTATE_NAME_TOO_LONG, "dotted name is too long");
        return NULL;
    }
    return arena_printf(parser->arena, parser->error, "%s%c%s", left, separator, right);
}

AstExpr *build_boolean(Parser *parser, Token token, bool value) {
    return NODE(parser, AstExpr, AST_BOOLEAN, token.position, .boolean = value);
}

AstExpr *build_integer(Parser *parser, int position, int64_t value) {
    return NODE(parser, AstExpr, AST_INTEGER, position, .integer = value);
}

static bool read_integer(const char *text, int64_t *out) {
    bool is_negative = *text == '-';
    int64_t value = 0;
    for (text += is_negative; *text != '\0'; text++) {
        if (!ascii_is_digit(*text) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, is_negative ? '0' - *text : *text - '0', &value)) {
            return false;
        }
    }
    *out = value;
    return true;
}

AstExpr *build_number(Parser *parser, Token number) {
    int64_t value;
    if (read_integer(number.text, &value)) return build_integer(parser, number.position, value);
    return NODE(parser, AstExpr, AST_DECIMAL, number.position, .text = number.text);
}

AstExpr *build_string(Parser *parser, Token string) {
    return NODE(parser, AstExpr, AST_STRING, string.position, .text = string.text);
}

AstExpr *build_parameter(Parser *parser, Token parameter) {
    return NODE(parser, AstExpr, AST_PARAMETER, parameter.position, .integer = parameter.integer);
}

/* Folding the minus into a number makes -2147483648 an integer, though 2147483648 is a bigint. */
AstExpr *build_sign(Parser *parser, Token sign, AstExpr *operand) {
    TRY(operand);
    if (sign.text[0] != '-' || (operand->kind != AST_INTEGER && operand->kind != AST_DECIMAL)) {
        Name name;
        TRY(build_name(parser, sign, &name));
        return build_named(parser, AST_OPERATOR, name, ARGS(operand));
    }
    const char *text = operand->kind == AST_DECIMAL
                           ? operand->text
                           : arena_printf(parser->arena, parser->error, "%" PRId64, operand->integer);
    TRY(text);
    TRY(sign.text = text[0] == '-' ? text + 1 : build_joined(parser, "", '-', text));
    return build_number(parser, sign);
}

AstExpr *build_typed_literal(Parser *parser, AstType *type, Token string) {
    TRY(type);
    return build_cast(parser, type->position, build_string(parser, string), type);
}

AstType *build_type(Parser *parser, Token keyword, const char *name, List modifiers) {
    Name dotted;
    TRY(build_system_name(parser, keyword, name, &dotted));
    return NODE(parser, AstType, dotted.parts, modifiers, .position = keyword.position);
}

AstType *build_float_type(Parser *parser, Token keyword, List precision) {
    enum { REAL_BITS = 24, DOUBLE_BITS = 53 };
    if (precision.count == 0) return build_type(parser, keyword, "float8", precision);
    const AstExpr *bits = precision.items[0];
    if (bits->integer < 1 || bits->integer > DOUBLE_BITS) {
        error_write(parser->error, bits->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "precision for type float must be %s", bits->integer < 1 ? "at least 1 bit" : "less than 54 bits");
        return NULL;
    }
    return build_type(parser, keyword, bits->integer <= REAL_BITS ? "float4" : "float8", (List){0});
}

AstType *build_interval_type(Parser *parser, Token keyword, IntervalFields fields) {
    List modifiers = {0};
    if (fields.bits != 0) TRY(parser_push(parser, &modifiers, build_integer(parser, keyword.position, fields.bits)));
    TRY(list_extend(parser->arena, &modifiers, fields.precision, parser->error));
    return build_type(parser, keyword, "interval", modifiers);
}

AstType *build_modified_type(Parser *parser, Name name, List arguments, List order_by) {
    LIST_EACH (const AstExpr, argument, arguments) {
        TRY(argument->kind != AST_NAMED_ARGUMENT ||
            parser_reject(parser, argument->position, "type modifier cannot have parameter name"));
    }
    TRY(order_by.count == 0 || parser_reject(parser, name.position, "type modifier cannot have ORDER BY"));
    return NODE(parser, AstType, name.parts, arguments, .position = name.position);
}

bool build_default_length(Parser *parser, AstType *type) {
    const char *name = list_last(type->name);
    if (type->modifiers.count > 0 || (!string_equal(name, "bpchar") && !string_equal(name, "bit"))) return true;
    return parser_push(parser, &type->modifiers, build_integer(parser, type->position, 1));
}
