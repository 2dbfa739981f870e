/* engine/scram.h: SCRAM-SHA-256 verifiers, which prove a password without holding it (RFC 5802 and RFC 7677).
 * Their text is PostgreSQL's: SCRAM-SHA-256$iterations:salt$stored_key:server_key, in base 64. */
#pragma once

#include "base/arena.h"

enum { SCRAM_KEY_SIZE = 32, SCRAM_SALT_SIZE = 16, SCRAM_MAX_SALT_SIZE = 64, SCRAM_ITERATIONS = 4096 };

typedef struct ScramVerifier {
    int iterations;
    unsigned char salt[SCRAM_MAX_SALT_SIZE];
    size_t salt_size;
    unsigned char stored_key[SCRAM_KEY_SIZE], server_key[SCRAM_KEY_SIZE];
} ScramVerifier;

/* With a new random salt. The password is normalized as clients do it. */
MUST_CHECK bool scram_make(const char *password, ScramVerifier *out, Error *error);

MUST_CHECK const char *scram_format(const ScramVerifier *verifier, Arena *arena, Error *error);

/* Whether the text is a verifier. */
MUST_CHECK bool scram_parse(const char *text, ScramVerifier *out);
