#include "types/json/ops.h"

#include "base/utf8.h"
#include "types/json/json.h"
#include "types/json/path.h"

/* The binary forms of jsonb and jsonpath are this byte and then their text. */
enum { BINARY_VERSION = 1 };

static bool parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    *out = value_text(text);
    if (type.id == TYPE_JSON) return json_validate(text, error);
    if (type.id == TYPE_JSONB) return json_to_jsonb(text, arena, &out->text, error);
    JsonPath path;
    Buffer normal = {0};
    TRY(json_path_parse(text, arena, &path, error));
    return buffer_finish_if(json_path_format(&path, &normal, error), &normal, arena, &out->text, error);
}

static bool format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    if (type == TYPE_JSONB) return jsonb_format(value->text, false, out, error);
    buffer_append_text(out, value->text);
    return true;
}

static bool receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error) {
    if (type.id != TYPE_JSON) {
        if (bytes.length == 0 || bytes.data[0] != BINARY_VERSION) {
            return error_set(error, SQLSTATE_INVALID_BINARY, "unsupported %s version number", type_name(type.id));
        }
        bytes = text_slice(bytes, 1, bytes.length);
    }
    return utf8_validate(bytes, error) && parse(environment, type, bytes, arena, out, error);
}

static bool send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    if (type != TYPE_JSON) buffer_append_char(out, BINARY_VERSION);
    return format(environment, type, value, out, error);
}

static int compare(const Value *a, const Value *b) { return jsonb_compare(a->text, b->text); }

static uint64_t hash(const Value *value) { return jsonb_hash(value->text); }

const TypeOps json_ops = {parse, format, receive, send};
const TypeOps jsonb_ops = {parse, format, receive, send, .compare = compare, .hash = hash};
const TypeOps jsonpath_ops = {parse, format, receive, send};
