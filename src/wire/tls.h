/* wire/tls.h: the server's certificate and TLS policy, shared by all its connections. */
#pragma once

#include <openssl/ssl.h>

#include "base/error.h"

typedef struct Tls {
    SSL_CTX *context;
    /* The certificate's hash, to which SCRAM binds a login. Empty if its signature names no hash function. */
    unsigned char end_point[EVP_MAX_MD_SIZE];
    unsigned end_point_length;
} Tls;

/* Both files are PEM. It is to be closed even on failure. */
MUST_CHECK bool tls_open(Tls *tls, const char *certificate_path, const char *key_path, Error *error);
void tls_close(Tls *tls);

/* Why this thread's last call of OpenSSL failed. Clears OpenSSL's queue of errors. */
const char *tls_failure_reason(void);
