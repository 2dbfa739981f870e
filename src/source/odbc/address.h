/* source/odbc/address.h: connection strings, and the secrets in them. */
#pragma once

#include "source/driver.h"

MUST_CHECK bool odbc_parse_uri(const char *uri, Arena *arena, SourceAddress *out, Error *error);

/* What the driver manager is given. `secrets` gains each string in it that no message may show. */
MUST_CHECK const char *odbc_connection_string(const Source *source, Arena *arena, List *secrets, Error *error);
