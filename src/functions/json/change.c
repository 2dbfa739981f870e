/* functions/json/change.c: functions that give a changed copy of a document. */
#include "base/stack.h"
#include "functions/json/node.h"
#include "functions/json/tables.h"
#include "functions/variadic.h"

static bool refuse(const char *message, Error *error) {
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", message);
}

static void remove_member(JsonMembers *members, size_t index) {
    members->count--;
    memmove(members->items + index, members->items + index + 1, (members->count - index) * sizeof *members->items);
}

static bool concatenate(const Call *call, const Value *args, Value *result, Error *error) {
    JsonKind kind =
        jsonb_kind(args[0].text) == JSON_OBJECT && jsonb_kind(args[1].text) == JSON_OBJECT ? JSON_OBJECT : JSON_ARRAY;
    JsonMembers members = {0};
    for (size_t i = 0; i < 2; i++) {
        TRY(jsonb_kind(args[i].text) == kind ? jsonb_members(args[i].text, call->arena, &members, error)
                                             : json_members_add(&members, (Text){0}, args[i].text, call->arena, error));
    }
    return jsonb_make(kind, members, call->arena, &result->text, error);
}

static bool is_named(JsonKind container, JsonMember member, const Variadic *names) {
    if (container == JSON_ARRAY && jsonb_kind(member.value) != JSON_STRING) return false;
    Text name = container == JSON_ARRAY ? jsonb_string(member.value) : member.key;
    for (size_t i = 0; i < names->count; i++) {
        Value given = variadic_get(names, i);
        if (!given.is_null && text_equal(given.text, name)) return true;
    }
    return false;
}

static bool check_flat(const Value *array, Error *error) {
    if (array_open(array->text).bounds.dimensions <= 1) return true;
    return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
}

static bool delete_keys(const Call *call, const Value *args, Value *result, Error *error) {
    Text jsonb = args[0].text;
    bool is_array = type_is_array(call->args[1].type);
    if (is_array) TRY(check_flat(&args[1], error));
    if (json_kind_is_scalar(jsonb_kind(jsonb))) return refuse("cannot delete from scalar", error);
    Variadic names = variadic_open(call, args, 1, is_array);
    JsonMembers kept = {0};
    for (size_t i = 0; i < jsonb_count(jsonb); i++) {
        JsonMember member = jsonb_member(jsonb, i);
        if (!is_named(jsonb_kind(jsonb), member, &names))
            TRY(json_members_add(&kept, member.key, member.value, call->arena, error));
    }
    return jsonb_make(jsonb_kind(jsonb), kept, call->arena, &result->text, error);
}

static bool delete_element(const Call *call, const Value *args, Value *result, Error *error) {
    JsonKind kind = jsonb_kind(args[0].text);
    if (kind != JSON_ARRAY)
        return refuse(
            kind == JSON_OBJECT ? "cannot delete from object using integer index" : "cannot delete from scalar", error);
    JsonMembers members = {0};
    TRY(jsonb_members(args[0].text, call->arena, &members, error));
    int64_t index = args[1].integer + (args[1].integer < 0 ? (int64_t)members.count : 0);
    if (index >= 0 && index < (int64_t)members.count) remove_member(&members, (size_t)index);
    return jsonb_make(kind, members, call->arena, &result->text, error);
}

typedef enum Action { DELETE, REPLACE, REPLACE_OR_ADD, INSERT_BEFORE, INSERT_AFTER } Action;

typedef struct Edit {
    Action action;
    Array path;
    Text value;
    Arena *arena;
} Edit;

/* `at` is where the path's last step leads, or where a missing member would go. */
static bool edit_members(const Edit *edit, JsonKind kind, Text key, bool exists, size_t at, JsonMembers *members,
                         Error *error) {
    bool inserts = edit->action >= INSERT_BEFORE;
    if (exists && inserts && kind == JSON_OBJECT) {
        refuse("cannot replace existing key", error);
        return error_hint(error, "Use jsonb_set to replace a key's value.");
    }
    if (exists && edit->action == DELETE) remove_member(members, at);
    if (exists && (edit->action == REPLACE || edit->action == REPLACE_OR_ADD)) members->items[at].value = edit->value;
    if (exists ? !inserts : edit->action < REPLACE_OR_ADD) return true;
    if (exists && edit->action == INSERT_AFTER) at++;
    TRY(json_members_add(members, key, edit->value, edit->arena, error));
    memmove(members->items + at + 1, members->items + at, (members->count - 1 - at) * sizeof *members->items);
    members->items[at] = (JsonMember){key, edit->value};
    return true;
}

static bool edit_at(const Edit *edit, size_t depth, Text *jsonb, Error *error) {
    TRY(stack_check(error));
    Value step = array_get(&edit->path, depth);
    if (step.is_null)
        return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "path element at position %zu is null", depth + 1);
    JsonKind kind = jsonb_kind(*jsonb);
    if (json_kind_is_scalar(kind)) return true;
    JsonMembers members = {0};
    TRY(jsonb_members(*jsonb, edit->arena, &members, error));
    int64_t index = 0, count = (int64_t)members.count;
    if (kind == JSON_OBJECT) {
        while (index < count && !text_equal(members.items[index].key, step.text)) index++;
    } else if (!json_step_index(step.text, &index)) {
        return error_set(error, SQLSTATE_INVALID_TEXT, "path element at position %zu is not an integer: \"%.*s\"",
                         depth + 1, TEXT_ARGS(step.text));
    }
    if (index < 0) index += count;
    bool exists = index >= 0 && index < count;
    if (depth + 1 == edit->path.count) {
        TRY(edit_members(edit, kind, step.text, exists, (size_t)MIN(MAX(index, 0), count), &members, error));
    } else if (exists) {
        TRY(edit_at(edit, depth + 1, &members.items[index].value, error));
    }
    return jsonb_make(kind, members, edit->arena, jsonb, error);
}

static bool edit_path(const Call *call, const Value *args, Action action, Text value, Value *result, Error *error) {
    Edit edit = {action, array_open(args[1].text), value, call->arena};
    TRY(check_flat(&args[1], error));
    if (json_kind_is_scalar(jsonb_kind(args[0].text)))
        return refuse(action == DELETE ? "cannot delete path in scalar" : "cannot set path in scalar", error);
    *result = args[0];
    if (edit.path.count == 0 || (jsonb_count(args[0].text) == 0 && action < REPLACE_OR_ADD)) return true;
    return edit_at(&edit, 0, &result->text, error);
}

static bool delete_path(const Call *call, const Value *args, Value *result, Error *error) {
    return edit_path(call, args, DELETE, (Text){0}, result, error);
}

static bool set(const Call *call, const Value *args, Value *result, Error *error) {
    Text value = args[2].is_null ? jsonb_constant(JSON_NULL) : args[2].text;
    return edit_path(call, args, args[3].integer ? REPLACE_OR_ADD : REPLACE, value, result, error);
}

static bool insert(const Call *call, const Value *args, Value *result, Error *error) {
    return edit_path(call, args, args[3].integer ? INSERT_AFTER : INSERT_BEFORE, args[2].text, result, error);
}

static bool set_lax(const Call *call, const Value *args, Value *result, Error *error) {
    *result = args[0].is_null || args[1].is_null || args[3].is_null ? value_null() : args[0];
    if (result->is_null) return true;
    Text treatment = args[4].is_null ? (Text){0} : args[4].text;
    if (!args[4].is_null && (!args[2].is_null || text_is(treatment, "use_json_null")))
        return set(call, args, result, error);
    if (text_is(treatment, "delete_key")) return delete_path(call, args, result, error);
    if (text_is(treatment, "raise_exception"))
        return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "JSON value must not be null");
    return text_is(treatment, "return_target") || refuse("null_value_treatment must be \"delete_key\", "
                                                         "\"return_target\", \"use_json_null\", or \"raise_exception\"",
                                                         error);
}

static bool strip_jsonb(Text *jsonb, Arena *arena, Error *error) {
    JsonKind kind = jsonb_kind(*jsonb);
    if (json_kind_is_scalar(kind)) return true;
    TRY(stack_check(error));
    JsonMembers kept = {0};
    for (size_t i = 0; i < jsonb_count(*jsonb); i++) {
        JsonMember member = jsonb_member(*jsonb, i);
        if (kind == JSON_OBJECT && jsonb_kind(member.value) == JSON_NULL) continue;
        TRY(strip_jsonb(&member.value, arena, error) &&
            json_members_add(&kept, member.key, member.value, arena, error));
    }
    return jsonb_make(kind, kept, arena, jsonb, error);
}

static bool strip_json(Text json, Arena *arena, Buffer *out, Error *error) {
    JsonKind kind = json_kind(json);
    JsonMembers members = {0};
    if (kind == JSON_STRING) TRY(json_unescape(json, arena, &json, error));
    if (json_kind_is_scalar(kind)) {
        if (kind == JSON_STRING) json_write_string(json, out);
        if (kind != JSON_STRING) buffer_append_text(out, text_trim(json));
        return true;
    }
    TRY(stack_check(error) && json_members(json, arena, &members, error));
    buffer_append_char(out, kind == JSON_ARRAY ? '[' : '{');
    for (size_t i = 0, written = 0; i < members.count; i++) {
        if (kind == JSON_OBJECT && json_kind(members.items[i].value) == JSON_NULL) continue;
        if (written++ > 0) buffer_append_char(out, ',');
        if (kind == JSON_OBJECT) json_write_string(members.items[i].key, out);
        if (kind == JSON_OBJECT) buffer_append_char(out, ':');
        TRY(strip_json(members.items[i].value, arena, out, error));
    }
    buffer_append_char(out, kind == JSON_ARRAY ? ']' : '}');
    return true;
}

static bool strip_nulls(const Call *call, const Value *args, Value *result, Error *error) {
    *result = args[0];
    if (call->function->result == TYPE_JSONB) return strip_jsonb(&result->text, call->arena, error);
    Buffer text = {0};
    return buffer_finish_if(strip_json(args[0].text, call->arena, &text, error), &text, call->arena, &result->text,
                            error);
}

#define PATH ARRAY_OF(TYPE_TEXT)

const Function json_change_functions[] = {
    {"||", {TYPE_JSONB, TYPE_JSONB}, TYPE_JSONB, .row = concatenate},
    {"jsonb_concat", {TYPE_JSONB, TYPE_JSONB}, TYPE_JSONB, .row = concatenate},
    {"-", {TYPE_JSONB, TYPE_TEXT}, TYPE_JSONB, .row = delete_keys},
    {"-", {TYPE_JSONB, PATH}, TYPE_JSONB, .row = delete_keys},
    {"-", {TYPE_JSONB, TYPE_INT4}, TYPE_JSONB, .row = delete_element},
    {"#-", {TYPE_JSONB, PATH}, TYPE_JSONB, .row = delete_path},
    {"jsonb_set",
     {TYPE_JSONB, PATH, TYPE_JSONB, TYPE_BOOL},
     TYPE_JSONB,
     .row = set,
     .parameters = "jsonb_in,path,replacement,create_if_missing=true"},
    {"jsonb_set_lax",
     {TYPE_JSONB, PATH, TYPE_JSONB, TYPE_BOOL, TYPE_TEXT},
     TYPE_JSONB,
     FUNCTION_TAKES_NULLS,
     .row = set_lax,
     .parameters = "jsonb_in,path,replacement,create_if_missing=true,null_value_treatment=use_json_null"},
    {"jsonb_insert",
     {TYPE_JSONB, PATH, TYPE_JSONB, TYPE_BOOL},
     TYPE_JSONB,
     .row = insert,
     .parameters = "jsonb_in,path,replacement,insert_after=false"},
    {"json_strip_nulls", {TYPE_JSON}, TYPE_JSON, .row = strip_nulls},
    {"jsonb_strip_nulls", {TYPE_JSONB}, TYPE_JSONB, .row = strip_nulls},
    {0},
};
