/* The ODBC driver's connection strings and the sources' URIs. Nothing is connected to. */
#include "engine/secret.h"
#include "fuzz/fuzz.h"
#include "odbc/keys.h"
#include "source/h2/h2.h"
#include "source/odbc/odbc.h"
#include "source/postgres/postgres.h"
#include "source/trino/trino.h"

static void read_keys(Arena *arena, const char *text) {
    Keys keys = {0};
    List words = {0};
    Error error;
    if (tolerate(keys_parse(arena, text, &keys, &error), &error) && keys_have(&keys, KEY_SOURCES))
        tolerate(keys_split_words(arena, &keys, KEY_SOURCES, &words, &error), &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        const char *scheme;
        const SourceOps *ops;
    } kinds[] = {{"postgresql://", &postgres_ops}, {"h2://", &h2_ops}, {"odbc:", &odbc_ops}, {"trino://", &trino_ops}};
    Arena arena = {0};
    Error error;
    char *text = arena_string(&arena, (Text){(const char *)data, size}, &error);
    require(text != NULL, &error);
    read_keys(&arena, text);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        SourceAddress address;
        if (text_starts_with(text_of(text), kinds[i].scheme))
            tolerate(kinds[i].ops->parse_uri(text, &arena, &address, &error), &error);
    }
    secret_mask(text);
    arena_free(&arena);
    return 0;
}
