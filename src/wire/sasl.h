/* wire/sasl.h: the server's side of a SCRAM-SHA-256 login (RFC 5802), bound to the TLS channel if the client can. */
#pragma once

#include "engine/scram.h"
#include "wire/message.h"

/* Runs the exchange, and says whether the client knew the password. `end_point` is the certificate's hash, or empty. */
MUST_CHECK bool sasl_exchange(Transport *transport, const ScramVerifier *verifier, Text end_point, Arena *arena,
                              bool *is_proven, Error *error);

/* A verifier that no password matches. Its salt is the same whenever the secret and the user are, as a real one is. */
MUST_CHECK bool sasl_mock_verifier(const unsigned char secret[SCRAM_KEY_SIZE], const char *user, ScramVerifier *out,
                                   Error *error);

/* Bytes that nobody can guess. */
MUST_CHECK bool sasl_random(void *out, size_t size, Error *error);
