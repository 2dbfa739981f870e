/* source/trino/address.h: trino://user:password@host:port/catalog/schema?sslmode=...&sslrootcert=... */
#pragma once

#include "source/driver.h"

typedef struct TrinoAddress {
    const char *user, *password; /* the password is NULL if there is none */
    const char *origin;          /* "https://host:port"; never "http" with a password */
    const char *catalog;         /* NULL if the URI names none */
    const char *schema;
    const char *root_certificates; /* a file; NULL for the system's */
} TrinoAddress;

MUST_CHECK bool trino_parse_uri(const char *uri, Arena *arena, SourceAddress *out, Error *error);

/* Also reads the source's password_env. */
MUST_CHECK bool trino_address(const Source *source, Arena *arena, TrinoAddress *out, Error *error);
