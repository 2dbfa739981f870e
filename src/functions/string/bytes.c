/* functions/string/bytes.c: single bytes and bits of a bytea, digests, and random UUIDs. */
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/string/bytea.h"
#include "types/string/ops.h"

/* The variant is the width of what is read or written, in bits. Bits count from the low end of each byte. */
static bool bytes_access(const Call *call, const Value *args, Value *result, Error *error) {
    Text bytes = args[0].text;
    size_t width = (size_t)call->function->variant;
    TRY(string_check_index(args[1].integer, bytes.length * 8 / width, "index", error));
    size_t bit = (size_t)args[1].integer * width, shift = bit % 8;
    unsigned mask = ((1U << width) - 1) << shift, byte = (unsigned char)bytes.data[bit / 8];
    if (call->arg_count == 2) {
        result->integer = (byte & mask) >> shift;
        return true;
    }
    if (width == 1) TRY(string_check_bit(args[2].integer, error));
    char *copy = string_allocate(call, bytes.length, &result->text, error);
    TRY(copy);
    memcpy(copy, bytes.data, bytes.length);
    copy[bit / 8] = (char)((byte & ~mask) | ((unsigned)args[2].integer << shift & mask));
    return true;
}

static bool bytes_bit_count(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = 0;
    for (size_t i = 0; i < args[0].text.length; i++)
        result->integer += __builtin_popcount((unsigned char)args[0].text.data[i]);
    return true;
}

/* Looking up the algorithm costs more than digesting a short value, so a batch does it once. The function's name is
 * also OpenSSL's. */
static bool digest_rows(const Call *call, const EVP_MD *algorithm, EVP_MD_CTX *context, Vector *result, Error *error) {
    bool is_hex = call->function->result == TYPE_TEXT;
    CALL_EACH_ROW (row, call) {
        Text in = call->args[0].texts[row];
        unsigned char digest[EVP_MAX_MD_SIZE];
        unsigned length = 0;
        if (algorithm == NULL || context == NULL || !EVP_DigestInit_ex(context, algorithm, NULL) ||
            !EVP_DigestUpdate(context, in.data, in.length) || !EVP_DigestFinal_ex(context, digest, &length)) {
            return error_set(error, SQLSTATE_INTERNAL_ERROR, "OpenSSL could not compute %s", call->function->name);
        }
        char *to = string_allocate(call, is_hex ? 2 * (size_t)length : length, &result->texts[row], error);
        TRY(to);
        if (is_hex) {
            bytea_write_hex((Text){(const char *)digest, length}, to);
        } else {
            memcpy(to, digest, length);
        }
    }
    return true;
}

static bool bytes_digest(const Call *call, Vector *result, Error *error) {
    EVP_MD *algorithm = EVP_MD_fetch(NULL, call->function->name, NULL);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = digest_rows(call, algorithm, context, result, error);
    EVP_MD_CTX_free(context);
    EVP_MD_free(algorithm);
    return ok;
}

static bool bytes_random_uuid(const Call *call, Vector *result, Error *error) {
    size_t size = call->row_count * UUID_LENGTH;
    char *uuid = arena_bytes(call->arena, size, error);
    TRY(uuid);
    if (RAND_bytes((unsigned char *)uuid, (int)size) != 1)
        return error_set(error, SQLSTATE_INTERNAL_ERROR, "could not generate random values");
    CALL_EACH_ROW (row, call) {
        uuid[6] = (char)((uuid[6] & 0x0f) | 0x40); /* version 4 */
        uuid[8] = (char)((uuid[8] & 0x3f) | 0x80); /* RFC 4122's variant */
        result->texts[row] = (Text){uuid, UUID_LENGTH};
        uuid += UUID_LENGTH;
    }
    return true;
}

const Function string_bytes_functions[] = {
    {"get_byte", {TYPE_BYTEA, TYPE_INT4}, TYPE_INT4, .row = bytes_access, .variant = 8},
    {"set_byte", {TYPE_BYTEA, TYPE_INT4, TYPE_INT4}, TYPE_BYTEA, .row = bytes_access, .variant = 8},
    {"get_bit", {TYPE_BYTEA, TYPE_INT8}, TYPE_INT4, .row = bytes_access, .variant = 1},
    {"set_bit", {TYPE_BYTEA, TYPE_INT8, TYPE_INT4}, TYPE_BYTEA, .row = bytes_access, .variant = 1},
    {"bit_count", {TYPE_BYTEA}, TYPE_INT8, FUNCTION_NEVER_FAILS, .row = bytes_bit_count},
    {"md5", {TYPE_TEXT}, TYPE_TEXT, .batch = bytes_digest},
    {"md5", {TYPE_BYTEA}, TYPE_TEXT, .batch = bytes_digest},
    {"sha224", {TYPE_BYTEA}, TYPE_BYTEA, .batch = bytes_digest},
    {"sha256", {TYPE_BYTEA}, TYPE_BYTEA, .batch = bytes_digest},
    {"sha384", {TYPE_BYTEA}, TYPE_BYTEA, .batch = bytes_digest},
    {"sha512", {TYPE_BYTEA}, TYPE_BYTEA, .batch = bytes_digest},
    {"gen_random_uuid", {0}, TYPE_UUID, FUNCTION_VOLATILE, .batch = bytes_random_uuid},
    {0},
};
