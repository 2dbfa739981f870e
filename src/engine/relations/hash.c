/* engine/relations/hash.c: the name of a relation's content. */
#include "engine/relations/hash.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>

struct RelationHasher {
    EVP_MD_CTX *digest;
};

static bool fail_hash(Error *error) { return error_set(error, SQLSTATE_INTERNAL_ERROR, "could not compute SHA-256"); }

static void free_digest(void *digest) { EVP_MD_CTX_free(digest); }

RelationHasher *relation_hash_start(const char *columns, const char *format, Arena *arena, Error *error) {
    RelationHasher *hasher = arena_alloc(arena, sizeof *hasher, error);
    const char *head = arena_printf(arena, error, "%s\n%s\n", columns, format);
    TRY(hasher && head && ((hasher->digest = EVP_MD_CTX_new()) || error_out_of_memory(error)));
    TRY(arena_defer(arena, free_digest, hasher->digest, error));
    TRY(EVP_DigestInit_ex(hasher->digest, EVP_sha256(), NULL) == 1 || fail_hash(error));
    return relation_hash_add(hasher, text_of(head), error) ? hasher : NULL;
}

bool relation_hash_add(RelationHasher *hasher, Text bytes, Error *error) {
    return EVP_DigestUpdate(hasher->digest, bytes.data, bytes.length) == 1 || fail_hash(error);
}

bool relation_hash_finish(RelationHasher *hasher, char out[RELATION_HASH_SIZE], Error *error) {
    unsigned char sum[SHA256_DIGEST_LENGTH];
    TRY(EVP_DigestFinal_ex(hasher->digest, sum, NULL) == 1 || fail_hash(error));
    for (size_t i = 0; i < sizeof sum; i++) (void)snprintf(out + 2 * i, 3, "%02x", sum[i]);
    return true;
}
