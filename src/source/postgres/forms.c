/* source/postgres/forms.c: the values that go to and come from PostgreSQL. */
#include "source/postgres/forms.h"

#include "types/datetime/zone.h"
#include "types/numeric.h"

static bool encode_parameter(LinkStream *stream, TypeId type, const Value *value, LinkParameter *out, Error *error) {
    out->type = postgres_parameter_oid(type);
    out->is_binary = out->type != 0;
    return value->is_null || value_send(&stream->defaults, type, value, &out->bytes, error);
}

static bool is_plain_text(TypeId type) { return type_is_string(type) || type == TYPE_UNKNOWN; }

bool postgres_check_column(const RemoteQuery *query, size_t position, Oid oid, Error *error) {
    const Column *column = query->columns.items[position];
    TypeId sent = type_from_oid(oid), wanted = column->type.id;
    if (sent == wanted || (is_plain_text(sent) && is_plain_text(wanted))) return true;
    error_write(error, 0, SQLSTATE_DATATYPE_MISMATCH, "source \"%s\" returned column \"%s\" as %s, not as %s",
                query->source->name, column->name != NULL ? column->name : "?column?",
                sent != TYPE_NONE ? type_name(sent) : "another type", type_name(wanted));
    return error_hint(error, "If the table has just changed, run the statement again.");
}

static bool check_columns(LinkStream *stream, const PGresult *result, Error *error) {
    for (size_t i = 0; i < stream->query->columns.count; i++)
        TRY(postgres_check_column(stream->query, i, PQftype(result, (int)i), error));
    return true;
}

/* The server has checked the text's encoding, and applied the type's modifier. */
static bool decode_value(LinkStream *stream, const Column *column, Text bytes, Arena *arena, Value *out, Error *error) {
    TypeId type = column->type.id;
    if (is_plain_text(type) || type == TYPE_BYTEA) return arena_copy_text(arena, bytes, &out->text, error);
    if (type == TYPE_NUMERIC) return numeric_receive(bytes, arena, &out->numeric, error);
    if (type_storage(type) == STORAGE_TEXT) TRY(arena_copy_text(arena, bytes, &bytes, error));
    return value_receive(&stream->defaults, (Type){type, -1, column->type.shape}, bytes, arena, out, error);
}

const LinkCodec postgres_codec = {true, encode_parameter, check_columns, decode_value};

/* The server's settings are those that postgres_set_up makes. */
bool postgres_form_is_same(const Link *link, TypeId type, bool is_binary) {
    const Environment *session = link->base.environment;
    /* The server flags an array for NULLs that it once held. */
    if (is_binary && type_is_array(type)) return false;
    switch (type_element(type)) {
    case TYPE_BOOL:
    case TYPE_INT2:
    case TYPE_INT4:
    case TYPE_INT8:
    case TYPE_OID:
    case TYPE_NUMERIC:
    case TYPE_TEXT:
    case TYPE_VARCHAR:
    case TYPE_BPCHAR:
    case TYPE_NAME:
    case TYPE_UUID:
    case TYPE_BIT:
    case TYPE_VARBIT:
    case TYPE_TIME:
    case TYPE_TIMETZ:
    case TYPE_JSON: return true;
    case TYPE_JSONB: return traits_have(link->traits, "encoding=utf8"); /* keys are in the order of their bytes */
    case TYPE_FLOAT4:
    case TYPE_FLOAT8: return is_binary || !session->rounds_floats;
    case TYPE_BYTEA: return is_binary || !session->escapes_bytea;
    case TYPE_INTERVAL: return is_binary || session->interval_style == INTERVAL_STYLE_POSTGRES;
    case TYPE_DATE:
    case TYPE_TIMESTAMP: return is_binary || session->date_style == DATE_STYLE_ISO;
    case TYPE_TIMESTAMPTZ: return is_binary || (session->date_style == DATE_STYLE_ISO && zone_is_utc(session->zone));
    default: return false;
    }
}
