/* functions/string/bit.c: operators, casts and aggregates of bit strings, which hold a digit in each byte. */
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/integer.h"

typedef enum BitOperation { BIT_AND, BIT_OR, BIT_XOR } BitOperation;

/* `to` may be `left`'s own bytes. */
static bool combine_bits(const Call *call, Text left, Text right, char *to, Error *error) {
    static const char *const names[] = {"AND", "OR", "XOR"};
    BitOperation operation = (BitOperation)call->function->variant;
    if (left.length != right.length) {
        return error_set(error, SQLSTATE_STRING_LENGTH_MISMATCH, "cannot %s bit strings of different sizes",
                         names[operation]);
    }
    for (size_t i = 0; i < left.length; i++) {
        char a = left.data[i], b = right.data[i];
        to[i] = (char)('0' | (operation == BIT_AND ? a & b : operation == BIT_OR ? a | b : a ^ b));
    }
    return true;
}

static bool bit_combine(const Call *call, const Value *args, Value *result, Error *error) {
    char *to = string_allocate(call, args[0].text.length, &result->text, error);
    return to != NULL && combine_bits(call, args[0].text, args[1].text, to, error);
}

static bool bit_not(const Call *call, const Value *args, Value *result, Error *error) {
    char *to = string_allocate(call, args[0].text.length, &result->text, error);
    TRY(to);
    for (size_t i = 0; i < args[0].text.length; i++) to[i] = (char)(args[0].text.data[i] ^ 1);
    return true;
}

/* The variant is 1 for a shift to the left and -1 for one to the right. */
static bool bit_shift(const Call *call, const Value *args, Value *result, Error *error) {
    Text bits = args[0].text;
    char *to = string_allocate(call, bits.length, &result->text, error);
    TRY(to);
    int64_t from = args[1].integer * call->function->variant;
    for (size_t i = 0; i < bits.length; i++, from++)
        to[i] = (char)(from >= 0 && (size_t)from < bits.length ? bits.data[from] : '0');
    return true;
}

static bool bit_get(const Call *call, const Value *args, Value *result, Error *error) {
    TRY(string_check_index(args[1].integer, args[0].text.length, "bit index", error));
    result->integer = args[0].text.data[args[1].integer] == '1';
    return true;
}

static bool bit_set(const Call *call, const Value *args, Value *result, Error *error) {
    Text bits = args[0].text;
    TRY(string_check_index(args[1].integer, bits.length, "bit index", error) &&
        string_check_bit(args[2].integer, error));
    size_t at = (size_t)args[1].integer;
    Text parts[] = {text_slice(bits, 0, at), text_of(args[2].integer ? "1" : "0"),
                    text_slice(bits, at + 1, bits.length)};
    return string_join(call, parts, COUNT_OF(parts), &result->text, error);
}

static bool bit_count(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = 0;
    for (size_t i = 0; i < args[0].text.length; i++) result->integer += args[0].text.data[i] == '1';
    return true;
}

static bool bit_octet_length(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = (int64_t)(args[0].text.length + 7) / 8;
    return true;
}

/* Keeps the integer's low bits, so unlike other casts it must know the length that is wanted. */
static bool bit_from_integer(const Call *call, const Value *args, Value *result, Error *error) {
    size_t length = (size_t)MAX(call->result_type.modifier, 1);
    char *to = string_allocate(call, length, &result->text, error);
    TRY(to);
    for (size_t i = 0; i < length; i++)
        to[i] = (char)('0' + ((uint64_t)args[0].integer >> MIN(length - 1 - i, 63) & 1));
    return true;
}

static bool bit_to_integer(const Call *call, const Value *args, Value *result, Error *error) {
    bool is_narrow = call->function->result == TYPE_INT4;
    if (args[0].text.length > (is_narrow ? 32 : 64)) return integer_out_of_range(call->function->result, error);
    uint64_t number = 0;
    for (size_t i = 0; i < args[0].text.length; i++) number = number << 1 | (args[0].text.data[i] == '1');
    result->integer = is_narrow ? (int32_t)number : (int64_t)number;
    return true;
}

typedef struct Bits {
    char *digits; /* NULL before the first row */
    size_t length;
} Bits;

static bool bits_add(const Call *call, Bits *bits, Text more, Error *error) {
    if (bits->digits != NULL) return combine_bits(call, (Text){bits->digits, bits->length}, more, bits->digits, error);
    *bits = (Bits){arena_string(call->state_arena, more, error), more.length};
    return bits->digits != NULL;
}

static bool bits_update(const Call *call, void *const *states, Error *error) {
    CALL_EACH_ROW (row, call) TRY(bits_add(call, states[row], call->args[0].texts[row], error));
    return true;
}

static bool bits_merge(const Call *call, void *state, const void *later, Error *error) {
    const Bits *more = later;
    return more->digits == NULL || bits_add(call, state, (Text){more->digits, more->length}, error);
}

static bool bits_finish(const Call *call, void *state, Value *result, Error *error) {
    const Bits *bits = state;
    result->is_null = bits->digits == NULL;
    return result->is_null || arena_copy_text(call->arena, (Text){bits->digits, bits->length}, &result->text, error);
}

static const AggregateOps bits_ops = {sizeof(Bits), bits_update, bits_finish, bits_merge};

const Function string_bit_functions[] = {
    {"&", {TYPE_BIT, TYPE_BIT}, TYPE_BIT, .row = bit_combine, .variant = BIT_AND},
    {"|", {TYPE_BIT, TYPE_BIT}, TYPE_BIT, .row = bit_combine, .variant = BIT_OR},
    {"#", {TYPE_BIT, TYPE_BIT}, TYPE_BIT, .row = bit_combine, .variant = BIT_XOR},
    {"~", {TYPE_BIT}, TYPE_BIT, .row = bit_not},
    {"<<", {TYPE_BIT, TYPE_INT4}, TYPE_BIT, .row = bit_shift, .variant = 1},
    {">>", {TYPE_BIT, TYPE_INT4}, TYPE_BIT, .row = bit_shift, .variant = -1},
    {"get_bit", {TYPE_BIT, TYPE_INT4}, TYPE_INT4, .row = bit_get},
    {"set_bit", {TYPE_BIT, TYPE_INT4, TYPE_INT4}, TYPE_BIT, .row = bit_set},
    {"bit_count", {TYPE_BIT}, TYPE_INT8, FUNCTION_NEVER_FAILS, .row = bit_count},
    {"octet_length", {TYPE_BIT}, TYPE_INT4, FUNCTION_NEVER_FAILS, .row = bit_octet_length},
    {"bit_and", {TYPE_BIT}, TYPE_BIT, .aggregate = &bits_ops, .variant = BIT_AND},
    {"bit_or", {TYPE_BIT}, TYPE_BIT, .aggregate = &bits_ops, .variant = BIT_OR},
    {"bit_xor", {TYPE_BIT}, TYPE_BIT, .aggregate = &bits_ops, .variant = BIT_XOR},
    {"::", {TYPE_BIT}, TYPE_VARBIT, FUNCTION_IMPLICIT_CAST | FUNCTION_NEVER_FAILS, .batch = function_relabel},
    {"::", {TYPE_VARBIT}, TYPE_BIT, FUNCTION_IMPLICIT_CAST | FUNCTION_NEVER_FAILS, .batch = function_relabel},
    {"::", {TYPE_INT4}, TYPE_BIT, FUNCTION_EXPLICIT_CAST, .row = bit_from_integer},
    {"::", {TYPE_INT8}, TYPE_BIT, FUNCTION_EXPLICIT_CAST, .row = bit_from_integer},
    {"::", {TYPE_BIT}, TYPE_INT4, FUNCTION_EXPLICIT_CAST, .row = bit_to_integer},
    {"::", {TYPE_BIT}, TYPE_INT8, FUNCTION_EXPLICIT_CAST, .row = bit_to_integer},
    {0},
};
