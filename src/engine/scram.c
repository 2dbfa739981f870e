/* engine/scram.c: SCRAM-SHA-256 verifiers. */
#include "engine/scram.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "base/buffer.h"
#include "base/utf8.h"

#define PREFIX "SCRAM-SHA-256$"

enum { MAX_ITERATION_DIGITS = 9, MAX_ENCODED_SIZE = (SCRAM_MAX_SALT_SIZE + 2) / 3 * 4 };

/* ---- SASLprep (RFC 4013). A password that it refuses is used as it is, as clients do. ---- */

static bool maps_to_nothing(uint32_t c) {
    return c == 0xad || c == 0x34f || c == 0x1806 || (c >= 0x180b && c <= 0x180d) || (c >= 0x200c && c <= 0x200d) ||
           c == 0x2060 || (c >= 0xfe00 && c <= 0xfe0f) || c == 0xfeff;
}

/* The RFC also refuses what Unicode 3.2 lacked, of which emoji are what people put in passwords. */
static bool is_refused(uint32_t c) {
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)c);
    return category == UTF8PROC_CATEGORY_CN || category >= UTF8PROC_CATEGORY_ZL || (c >= 0xfffc && c <= 0xfffd) ||
           (c >= 0x1f000 && c <= 0x1ffff);
}

static bool map_characters(Text password, Buffer *out) {
    bool has_left_to_right = false, has_right_to_left = false, starts_right_to_left = false, is_right_to_left = false;
    for (size_t at = 0; at < password.length;) {
        uint32_t c = utf8_next(password, &at);
        if (c == 0x200b || utf8proc_category((utf8proc_int32_t)c) == UTF8PROC_CATEGORY_ZS) c = ' ';
        if (maps_to_nothing(c)) continue;
        if (is_refused(c)) return false;
        int direction = utf8proc_get_property((utf8proc_int32_t)c)->bidi_class;
        is_right_to_left = direction == UTF8PROC_BIDI_CLASS_R || direction == UTF8PROC_BIDI_CLASS_AL;
        if (out->length == 0) starts_right_to_left = is_right_to_left;
        has_left_to_right |= direction == UTF8PROC_BIDI_CLASS_L;
        has_right_to_left |= is_right_to_left;
        buffer_append_code_point(out, c);
    }
    return out->length > 0 && (!has_right_to_left || (starts_right_to_left && is_right_to_left && !has_left_to_right));
}

/* Sets a string on the heap, or NULL for a password that is to be used as it is. */
static bool normalize(Text password, char **out, Error *error) {
    Buffer mapped = {0};
    bool applies = utf8_valid_length(password) == password.length && map_characters(password, &mapped);
    bool ok = buffer_string(&mapped, error) != NULL;
    *out = ok && applies ? (char *)utf8proc_NFKC((const utf8proc_uint8_t *)mapped.data) : NULL;
    buffer_free(&mapped);
    return ok && (!applies || *out != NULL || error_out_of_memory(error));
}

/* ---- Verifiers ---- */

static bool sign(const unsigned char *key, const char *text, unsigned char *out) {
    return HMAC(EVP_sha256(), key, SCRAM_KEY_SIZE, (const unsigned char *)text, strlen(text), out, NULL) != NULL;
}

bool scram_make(const char *password, ScramVerifier *out, Error *error) {
    char *normalized = NULL;
    TRY(normalize(text_of(password), &normalized, error));
    *out = (ScramVerifier){.iterations = SCRAM_ITERATIONS, .salt_size = SCRAM_SALT_SIZE};
    unsigned char salted[SCRAM_KEY_SIZE], client_key[SCRAM_KEY_SIZE];
    bool made = RAND_bytes(out->salt, SCRAM_SALT_SIZE) == 1 &&
                PKCS5_PBKDF2_HMAC(normalized != NULL ? normalized : password, -1, out->salt, SCRAM_SALT_SIZE,
                                  SCRAM_ITERATIONS, EVP_sha256(), sizeof salted, salted) == 1 &&
                sign(salted, "Client Key", client_key) && sign(salted, "Server Key", out->server_key) &&
                EVP_Digest(client_key, sizeof client_key, out->stored_key, NULL, EVP_sha256(), NULL) == 1;
    OPENSSL_cleanse(salted, sizeof salted);
    OPENSSL_cleanse(client_key, sizeof client_key);
    free(normalized);
    return made || error_set(error, SQLSTATE_INTERNAL_ERROR, "OpenSSL could not hash the password");
}

const char *scram_format(const ScramVerifier *verifier, Arena *arena, Error *error) {
    unsigned char salt[MAX_ENCODED_SIZE + 1], stored_key[MAX_ENCODED_SIZE + 1], server_key[MAX_ENCODED_SIZE + 1];
    EVP_EncodeBlock(salt, verifier->salt, (int)verifier->salt_size);
    EVP_EncodeBlock(stored_key, verifier->stored_key, SCRAM_KEY_SIZE);
    EVP_EncodeBlock(server_key, verifier->server_key, SCRAM_KEY_SIZE);
    return arena_printf(arena, error, PREFIX "%d:%s$%s:%s", verifier->iterations, salt, stored_key, server_key);
}

/* Decodes the base 64 up to `end`, and moves past that. Returns the number of bytes; 0 if there are too many. */
static size_t decode_field(const char **at, char end, unsigned char *out, size_t capacity) {
    const char *start = *at, *stop = strchr(start, end);
    if (stop == NULL || stop - start < 4 || stop - start > MAX_ENCODED_SIZE) return 0;
    unsigned char bytes[MAX_ENCODED_SIZE];
    int size = EVP_DecodeBlock(bytes, (const unsigned char *)start, (int)(stop - start)) - (stop[-1] == '=') -
               (stop[-2] == '=');
    if (size <= 0 || (size_t)size > capacity) return 0;
    bytes_copy(out, bytes, (size_t)size);
    *at = stop + 1;
    return (size_t)size;
}

bool scram_parse(const char *text, ScramVerifier *out) {
    if (!text_starts_with(text_of(text), PREFIX)) return false;
    const char *at = text + strlen(PREFIX);
    *out = (ScramVerifier){0};
    for (int digits = 0; digits < MAX_ITERATION_DIGITS && ascii_is_digit(*at); digits++)
        out->iterations = out->iterations * 10 + (*at++ - '0');
    if (out->iterations == 0 || *at++ != ':') return false;
    out->salt_size = decode_field(&at, '$', out->salt, sizeof out->salt);
    return out->salt_size > 0 && decode_field(&at, ':', out->stored_key, SCRAM_KEY_SIZE) == SCRAM_KEY_SIZE &&
           decode_field(&at, '\0', out->server_key, SCRAM_KEY_SIZE) == SCRAM_KEY_SIZE;
}
