/* source/postgres/forms.h: values in PostgreSQL's binary forms, and when its forms are those of a Weir session. */
#pragma once

#include "source/libpq/stream.h"

extern const LinkCodec postgres_codec;

/* 0 leaves the type to the server, and then the value is sent as text. */
static inline Oid postgres_parameter_oid(TypeId type) { return type == TYPE_UNKNOWN ? 0 : type_info(type)->oid; }

/* Fails with 42804 unless the server's type for this column of the query has the forms of the one that is expected. */
MUST_CHECK bool postgres_check_column(const RemoteQuery *query, size_t position, Oid oid, Error *error);

/* Whether the server writes a value of this type exactly as the link's session would. */
bool postgres_form_is_same(const Link *link, TypeId type, bool is_binary);
