/* wire/sasl.c: the server's side of a SCRAM-SHA-256 login. */
#include "wire/sasl.h"

#include <openssl/hmac.h>
#include <openssl/rand.h>

#define MECHANISM "SCRAM-SHA-256"
#define MECHANISM_PLUS "SCRAM-SHA-256-PLUS"

/* The codes of the Authentication message. */
enum { AUTHENTICATION_OK = 0, AUTHENTICATION_SASL = 10, AUTHENTICATION_CONTINUE = 11, AUTHENTICATION_FINAL = 12 };

enum { NONCE_SIZE = 18, ENCODED_KEY_SIZE = 44 };

typedef struct Exchange {
    Transport *transport;
    const ScramVerifier *verifier;
    Text end_point;
    Arena *arena;
    const char *binding;    /* what the client's last message must say of the channel */
    const char *nonce;      /* the client's and then the server's */
    const char *transcript; /* the messages so far, which the proof signs */
} Exchange;

static bool fail_cryptography(Error *error) {
    return error_set(error, SQLSTATE_INTERNAL_ERROR, "OpenSSL failed: %s", tls_failure_reason());
}

bool sasl_random(void *out, size_t size, Error *error) {
    return RAND_bytes(out, (int)size) == 1 || fail_cryptography(error);
}

static bool sign(const unsigned char key[SCRAM_KEY_SIZE], const char *text, unsigned char out[SCRAM_KEY_SIZE],
                 Error *error) {
    return HMAC(EVP_sha256(), key, SCRAM_KEY_SIZE, (const unsigned char *)text, strlen(text), out, NULL) != NULL ||
           fail_cryptography(error);
}

bool sasl_mock_verifier(const unsigned char secret[SCRAM_KEY_SIZE], const char *user, ScramVerifier *out,
                        Error *error) {
    *out = (ScramVerifier){.iterations = SCRAM_ITERATIONS, .salt_size = SCRAM_SALT_SIZE};
    return sign(secret, user, out->salt, error);
}

static const char *encode(Arena *arena, const void *bytes, size_t size, Error *error) {
    char *text = arena_bytes(arena, (size + 2) / 3 * 4 + 1, error);
    if (text != NULL) EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
    return text;
}

static bool malformed(const char *detail, Error *error) {
    return message_violation(error, "malformed SCRAM message") || error_detail(error, "%s", detail);
}

static bool check_no_nul(Text text, Error *error) {
    return text.length == 0 || memchr(text.data, '\0', text.length) == NULL || malformed("It holds a NUL byte.", error);
}

/* Up to the next comma, which it passes, or the end. */
static Text take_field(Text *rest) {
    const char *comma = rest->length == 0 ? NULL : memchr(rest->data, ',', rest->length);
    Text field = {rest->data, comma != NULL ? (size_t)(comma - rest->data) : rest->length};
    *rest = text_slice(*rest, field.length + (comma != NULL), rest->length);
    return field;
}

static bool take_attribute(Text *rest, char name, Text *value, Error *error) {
    Text field = take_field(rest);
    if (field.length < 2 || field.data[0] != name || field.data[1] != '=')
        return malformed("", error) || error_detail(error, "Attribute \"%c\" is missing.", name);
    *value = text_slice(field, 2, field.length);
    return true;
}

static void write_step(Transport *transport, int32_t code, Text body) {
    size_t start = message_begin(&transport->output, SERVER_AUTHENTICATION);
    message_put_int32(&transport->output, code);
    buffer_append_text(&transport->output, body);
    message_end(&transport->output, start);
}

static bool ask(Transport *transport, int32_t code, Text body, Message *answer, Error *error) {
    write_step(transport, code, body);
    return transport_flush(transport, NULL, error) && message_receive_password(transport, answer, error);
}

static bool read_header(Exchange *exchange, bool is_bound, Text *rest, Error *error) {
    const char *start = rest->data;
    Text flag = take_field(rest), identity = take_field(rest);
    if (is_bound ? !text_is(flag, "p=tls-server-end-point") : !text_is(flag, "n") && !text_is(flag, "y"))
        return malformed("Its channel binding does not fit the chosen mechanism.", error);
    /* "y" says that the client saw no offer to bind, so something on the way has removed it. */
    if (text_is(flag, "y") && exchange->end_point.length > 0)
        return error_set(error, SQLSTATE_INVALID_AUTHORIZATION, "SCRAM channel binding negotiation error");
    if (identity.length > 0)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "a SCRAM authorization identity is not supported");
    size_t header_size = (size_t)(rest->data - start), data_size = is_bound ? exchange->end_point.length : 0;
    char *binding = arena_bytes(exchange->arena, header_size + data_size, error);
    TRY(binding);
    bytes_copy(binding, start, header_size);
    bytes_copy(binding + header_size, exchange->end_point.data, data_size);
    exchange->binding = encode(exchange->arena, binding, header_size + data_size, error);
    return exchange->binding != NULL;
}

/* Offers the mechanisms, and gives the client's first message without its header. */
static bool open_exchange(Exchange *exchange, Text *first, Error *error) {
    static const char plain[] = MECHANISM "\0", both[] = MECHANISM_PLUS "\0" MECHANISM "\0";
    bool can_bind = exchange->end_point.length > 0;
    Message answer;
    TRY(ask(exchange->transport, AUTHENTICATION_SASL,
            can_bind ? (Text){both, sizeof both} : (Text){plain, sizeof plain}, &answer, error));
    const char *mechanism = message_take_string(&answer, error);
    TRY(mechanism);
    bool is_bound = can_bind && string_equal(mechanism, MECHANISM_PLUS);
    if (!is_bound && !string_equal(mechanism, MECHANISM))
        return message_violation(error, "client selected an invalid SASL authentication mechanism");
    TRY(message_take_value(&answer, first, error) && message_expect_end(&answer, error));
    if (first->data == NULL) {
        TRY(ask(exchange->transport, AUTHENTICATION_CONTINUE, (Text){0}, &answer, error));
        *first = answer.rest;
    }
    return check_no_nul(*first, error) && read_header(exchange, is_bound, first, error);
}

/* The user's name in it is ignored, as the startup packet has given one. */
static const char *make_challenge(Exchange *exchange, Text first, Error *error) {
    Arena *arena = exchange->arena;
    const ScramVerifier *verifier = exchange->verifier;
    Text rest = first, user, theirs;
    TRY(take_attribute(&rest, 'n', &user, error) && take_attribute(&rest, 'r', &theirs, error));
    for (size_t i = 0; i < theirs.length; i++)
        TRY((theirs.data[i] > ' ' && theirs.data[i] <= '~') || malformed("Its nonce is not printable.", error));
    unsigned char random[NONCE_SIZE];
    TRY(sasl_random(random, sizeof random, error));
    const char *ours = encode(arena, random, sizeof random, error);
    const char *salt = encode(arena, verifier->salt, verifier->salt_size, error);
    TRY(ours && salt && (exchange->nonce = arena_printf(arena, error, "%.*s%s", TEXT_ARGS(theirs), ours)));
    const char *challenge = arena_printf(arena, error, "r=%s,s=%s,i=%d", exchange->nonce, salt, verifier->iterations);
    TRY(challenge && (exchange->transcript = arena_printf(arena, error, "%.*s,%s", TEXT_ARGS(first), challenge)));
    return challenge;
}

/* `proof` has a byte to spare, for the padding that decoding writes. */
static bool read_last_message(Exchange *exchange, Text last, unsigned char proof[SCRAM_KEY_SIZE + 1], Error *error) {
    Text rest = last, binding, nonce, encoded;
    TRY(check_no_nul(last, error) && take_attribute(&rest, 'c', &binding, error) &&
        take_attribute(&rest, 'r', &nonce, error));
    if (!text_is(binding, exchange->binding))
        return error_set(error, SQLSTATE_INVALID_AUTHORIZATION, "SCRAM channel binding check failed");
    TRY(text_is(nonce, exchange->nonce) || malformed("Its nonce does not match.", error));
    while (rest.length > 0 && !text_starts_with(rest, "p=")) take_field(&rest);
    Text signed_part = text_slice(last, 0, last.length - rest.length - 1);
    TRY(take_attribute(&rest, 'p', &encoded, error));
    if (rest.length > 0 || encoded.length != ENCODED_KEY_SIZE ||
        EVP_DecodeBlock(proof, (const unsigned char *)encoded.data, ENCODED_KEY_SIZE) != SCRAM_KEY_SIZE + 1)
        return malformed("It does not end in a proof.", error);
    exchange->transcript =
        arena_printf(exchange->arena, error, "%s,%.*s", exchange->transcript, TEXT_ARGS(signed_part));
    return exchange->transcript != NULL;
}

static bool check_proof(const Exchange *exchange, const unsigned char *proof, bool *is_proven, Error *error) {
    unsigned char client_key[SCRAM_KEY_SIZE], stored_key[SCRAM_KEY_SIZE];
    TRY(sign(exchange->verifier->stored_key, exchange->transcript, client_key, error));
    for (size_t i = 0; i < SCRAM_KEY_SIZE; i++) client_key[i] ^= proof[i];
    TRY(EVP_Digest(client_key, sizeof client_key, stored_key, NULL, EVP_sha256(), NULL) == 1 ||
        fail_cryptography(error));
    *is_proven = CRYPTO_memcmp(stored_key, exchange->verifier->stored_key, SCRAM_KEY_SIZE) == 0;
    return true;
}

static bool write_server_proof(const Exchange *exchange, Error *error) {
    unsigned char signature[SCRAM_KEY_SIZE];
    char text[sizeof "v=" + ENCODED_KEY_SIZE] = "v=";
    TRY(sign(exchange->verifier->server_key, exchange->transcript, signature, error));
    EVP_EncodeBlock((unsigned char *)text + 2, signature, sizeof signature);
    write_step(exchange->transport, AUTHENTICATION_FINAL, text_of(text));
    write_step(exchange->transport, AUTHENTICATION_OK, (Text){0});
    return true;
}

bool sasl_exchange(Transport *transport, const ScramVerifier *verifier, Text end_point, Arena *arena, bool *is_proven,
                   Error *error) {
    Exchange exchange = {.transport = transport, .verifier = verifier, .end_point = end_point, .arena = arena};
    Text first;
    Message last;
    unsigned char proof[SCRAM_KEY_SIZE + 1];
    TRY(open_exchange(&exchange, &first, error));
    const char *challenge = make_challenge(&exchange, first, error);
    TRY(challenge && ask(transport, AUTHENTICATION_CONTINUE, text_of(challenge), &last, error));
    TRY(read_last_message(&exchange, last.rest, proof, error) && check_proof(&exchange, proof, is_proven, error));
    return !*is_proven || write_server_proof(&exchange, error);
}
