/* wire/tls.c: the server's certificate and TLS policy. */
#include "wire/tls.h"

#include <openssl/err.h>
#include <string.h>

const char *tls_failure_reason(void) {
    unsigned long code = ERR_peek_error();
    const char *reason = ERR_SYSTEM_ERROR(code) ? strerrordesc_np(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return reason != NULL ? reason : "unknown reason";
}

/* Without this, OpenSSL would ask on the terminal. */
static int refuse_passphrase(char *passphrase, int size, int is_writing, void *context) { return -1; }

/* RFC 5929: the hash function of the certificate's signature, but never one weaker than SHA-256. */
static void hash_certificate(Tls *tls) {
    X509 *certificate = SSL_CTX_get0_certificate(tls->context);
    int algorithm = NID_undef;
    if (X509_get_signature_info(certificate, &algorithm, NULL, NULL, NULL) != 1) return;
    const EVP_MD *digest =
        algorithm == NID_md5 || algorithm == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(algorithm);
    if (digest == NULL || X509_digest(certificate, digest, tls->end_point, &tls->end_point_length) != 1)
        tls->end_point_length = 0;
}

static bool cannot_load(const char *what, const char *path, Error *error) {
    return error_set(error, SQLSTATE_CONFIG_FILE_ERROR, "could not load the TLS %s \"%s\": %s", what, path,
                     tls_failure_reason());
}

bool tls_open(Tls *tls, const char *certificate_path, const char *key_path, Error *error) {
    *tls = (Tls){.context = SSL_CTX_new(TLS_server_method())};
    SSL_CTX *context = tls->context;
    if (context == NULL)
        return error_set(error, SQLSTATE_SYSTEM_ERROR, "could not start TLS: %s", tls_failure_reason());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION | SSL_OP_NO_TICKET |
                                     SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_default_passwd_cb(context, refuse_passphrase);
    if (SSL_CTX_use_certificate_chain_file(context, certificate_path) != 1)
        return cannot_load("certificate", certificate_path, error);
    if (SSL_CTX_use_PrivateKey_file(context, key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return cannot_load("key", key_path, error) ||
               error_hint(error, "It must be the certificate's own key, in PEM format and without a passphrase.");
    hash_certificate(tls);
    return true;
}

void tls_close(Tls *tls) {
    SSL_CTX_free(tls->context);
    *tls = (Tls){0};
}
