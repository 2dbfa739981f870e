#include "types/json/jsonb.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/stack.h"
#include "types/json/json.h"

enum { HEADER = 1 + sizeof(uint32_t), LARGEST = 0x0fffffff };

static size_t read_size(const char *at) {
    uint32_t size;
    memcpy(&size, at, sizeof size);
    return size;
}

static char *write_size(char *at, size_t size) { return mempcpy(at, &(uint32_t){(uint32_t)size}, sizeof(uint32_t)); }

bool json_members_add(JsonMembers *members, Text key, Text value, Arena *arena, Error *error) {
    if (members->count == members->capacity) {
        size_t capacity = MAX(members->capacity * 2, 4);
        JsonMember *items = arena_array(arena, capacity, sizeof *items, error);
        TRY(items);
        bytes_copy(items, members->items, members->count * sizeof *items);
        *members = (JsonMembers){items, members->count, capacity};
    }
    members->items[members->count++] = (JsonMember){key, value};
    return true;
}

const char *json_kind_name(JsonKind kind) {
    static const char *const names[] = {"null", "string", "number", "boolean", "boolean", "array", "object"};
    return names[kind];
}

Text jsonb_string(Text jsonb) { return (Text){jsonb.data + HEADER, read_size(jsonb.data + 1)}; }

Numeric jsonb_number(Text jsonb) {
    Numeric number;
    memcpy(&number, jsonb.data + 1, sizeof number);
    if (number.kind == NUMERIC_BIG) number.limbs = jsonb.data + 1 + sizeof number;
    return number;
}

size_t jsonb_count(Text jsonb) { return read_size(jsonb.data + 1); }

/* A scalar's bytes, or those of a container before its first part. */
static size_t own_size(Text jsonb) {
    switch (jsonb_kind(jsonb)) {
    case JSON_STRING: return HEADER + jsonb_string(jsonb).length;
    case JSON_NUMBER: {
        Numeric number = jsonb_number(jsonb);
        return 1 + sizeof number + numeric_limb_bytes(&number);
    }
    case JSON_ARRAY: return HEADER + jsonb_count(jsonb) * sizeof(uint32_t);
    case JSON_OBJECT: return HEADER + jsonb_count(jsonb) * 2 * sizeof(uint32_t);
    default: return 1;
    }
}

static Text part(Text jsonb, size_t index) {
    const char *end = jsonb.data + HEADER + index * sizeof(uint32_t);
    return text_slice(jsonb, index == 0 ? own_size(jsonb) : read_size(end - sizeof(uint32_t)), read_size(end));
}

JsonMember jsonb_member(Text jsonb, size_t index) {
    if (jsonb_kind(jsonb) == JSON_ARRAY) return (JsonMember){.value = part(jsonb, index)};
    return (JsonMember){jsonb_string(part(jsonb, 2 * index)), part(jsonb, 2 * index + 1)};
}

static int compare_keys(Text a, Text b) {
    return a.length != b.length ? (a.length > b.length ? 1 : -1) : text_compare(a, b);
}

bool jsonb_find(Text jsonb, Text key, Text *out) {
    for (size_t low = 0, high = jsonb_kind(jsonb) == JSON_OBJECT ? jsonb_count(jsonb) : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        JsonMember member = jsonb_member(jsonb, middle);
        int order = compare_keys(member.key, key);
        if (order == 0) {
            *out = member.value;
            return true;
        }
        if (order < 0) low = middle + 1;
        if (order > 0) high = middle;
    }
    return false;
}

bool jsonb_members(Text jsonb, Arena *arena, JsonMembers *out, Error *error) {
    for (size_t i = 0; i < jsonb_count(jsonb); i++) {
        JsonMember member = jsonb_member(jsonb, i);
        TRY(json_members_add(out, member.key, member.value, arena, error));
    }
    return true;
}

Text jsonb_constant(JsonKind kind) {
    static const char kinds[] = {JSON_NULL, JSON_STRING, JSON_NUMBER, JSON_FALSE, JSON_TRUE};
    return (Text){&kinds[kind], 1};
}

static char *allocate(size_t size, Arena *arena, Text *out, Error *error) {
    if (size > LARGEST)
        TRY(error_set(error, SQLSTATE_LIMIT_EXCEEDED, "jsonb value is larger than the limit of %d bytes", LARGEST));
    char *bytes = arena_bytes(arena, size, error);
    if (bytes != NULL) *out = (Text){bytes, size};
    return bytes;
}

static char *write_string(char *at, Text string) {
    *at = JSON_STRING;
    bytes_copy(write_size(at + 1, string.length), string.data, string.length);
    return at + HEADER + string.length;
}

bool jsonb_make_string(Text string, Arena *arena, Text *out, Error *error) {
    char *bytes = allocate(HEADER + string.length, arena, out, error);
    return bytes != NULL && write_string(bytes, string) != NULL;
}

bool jsonb_make_number(const Numeric *number, Arena *arena, Text *out, Error *error) {
    char *bytes = allocate(1 + sizeof *number + numeric_limb_bytes(number), arena, out, error);
    TRY(bytes);
    Numeric stored; /* with no pointer and no stray padding, so that equal bytes mean an identical value */
    memset(&stored, 0, sizeof stored);
    stored.coefficient = number->kind == NUMERIC_BIG ? 0 : number->coefficient;
    stored.limb_count = number->limb_count;
    stored.scale = number->scale;
    stored.kind = number->kind;
    *bytes = JSON_NUMBER;
    bytes_copy(mempcpy(bytes + 1, &stored, sizeof stored), number->limbs, numeric_limb_bytes(number));
    return true;
}

static int compare_members(const void *left, const void *right) {
    const JsonMember *a = *(const JsonMember *const *)left, *b = *(const JsonMember *const *)right;
    int order = compare_keys(a->key, b->key);
    return order != 0 ? order : (a > b) - (a < b);
}

static bool sort_members(JsonMembers *members, Arena *arena, Error *error) {
    const JsonMember **sorted = arena_array(arena, members->count, sizeof(void *), error);
    TRY(sorted);
    for (size_t i = 0; i < members->count; i++) sorted[i] = &members->items[i];
    qsort(sorted, members->count, sizeof(void *), compare_members);
    JsonMembers distinct = {0};
    for (size_t i = 0; i < members->count; i++) {
        if (i + 1 < members->count && text_equal(sorted[i]->key, sorted[i + 1]->key)) continue;
        TRY(json_members_add(&distinct, sorted[i]->key, sorted[i]->value, arena, error));
    }
    *members = distinct;
    return true;
}

bool jsonb_make(JsonKind kind, JsonMembers members, Arena *arena, Text *out, Error *error) {
    bool is_object = kind == JSON_OBJECT;
    if (is_object && members.count > 1) TRY(sort_members(&members, arena, error));
    size_t first = HEADER + members.count * (is_object ? 2 : 1) * sizeof(uint32_t), size = first;
    for (size_t i = 0; i < members.count; i++) {
        size += members.items[i].value.length + (is_object ? HEADER + members.items[i].key.length : 0);
    }
    char *bytes = allocate(size, arena, out, error);
    TRY(bytes);
    *bytes = (char)kind;
    char *ends = write_size(bytes + 1, members.count), *at = bytes + first;
    for (size_t i = 0; i < members.count; i++) {
        if (is_object) {
            at = write_string(at, members.items[i].key);
            ends = write_size(ends, (size_t)(at - bytes));
        }
        at = mempcpy(at, members.items[i].value.data, members.items[i].value.length);
        ends = write_size(ends, (size_t)(at - bytes));
    }
    return true;
}

static Text next_part(Text jsonb) { return text_slice(jsonb, own_size(jsonb), jsonb.length); }

static int compare_own(Text a, Text b) {
    JsonKind kind = jsonb_kind(a);
    if (kind != jsonb_kind(b)) return kind > jsonb_kind(b) ? 1 : -1;
    if (kind == JSON_STRING) return text_compare(jsonb_string(a), jsonb_string(b));
    if (kind == JSON_NUMBER) {
        Numeric x = jsonb_number(a), y = jsonb_number(b);
        return numeric_compare(&x, &y);
    }
    return json_kind_is_scalar(kind) ? 0 : (jsonb_count(a) > jsonb_count(b)) - (jsonb_count(a) < jsonb_count(b));
}

static bool is_empty_array(Text jsonb) { return jsonb_kind(jsonb) == JSON_ARRAY && jsonb_count(jsonb) == 0; }

/* The parts lie in the order in which they compare, so this needs no recursion. */
int jsonb_compare(Text a, Text b) {
    if (is_empty_array(a) != is_empty_array(b))
        return is_empty_array(a) ? -1 : 1; /* as in PostgreSQL, at the top only */
    for (; a.length > 0; a = next_part(a), b = next_part(b)) {
        int order = compare_own(a, b);
        if (order != 0) return order;
    }
    return 0;
}

uint64_t jsonb_hash(Text jsonb) {
    uint64_t hash = 0;
    for (; jsonb.length > 0; jsonb = next_part(jsonb)) {
        hash = hash_combine(hash, jsonb_kind(jsonb));
        if (jsonb_kind(jsonb) == JSON_STRING) hash = hash_combine(hash, hash_text(jsonb_string(jsonb)));
        if (jsonb_kind(jsonb) != JSON_NUMBER) continue;
        Numeric number = jsonb_number(jsonb);
        hash = hash_combine(hash, numeric_hash(&number));
    }
    return hash_int(hash);
}

static void break_line(size_t depth, Buffer *out) {
    buffer_append_char(out, '\n');
    buffer_append_repeated(out, ' ', 4 * depth);
}

static bool format_at(Text jsonb, bool is_pretty, size_t depth, Buffer *out, Error *error) {
    JsonKind kind = jsonb_kind(jsonb);
    if (kind == JSON_STRING) {
        json_write_string(jsonb_string(jsonb), out);
    } else if (kind == JSON_NUMBER) {
        Numeric number = jsonb_number(jsonb);
        numeric_format(&number, out);
    } else if (json_kind_is_scalar(kind)) {
        buffer_append_string(out, kind == JSON_NULL ? "null" : kind == JSON_TRUE ? "true" : "false");
    } else {
        TRY(stack_check(error));
        buffer_append_char(out, kind == JSON_ARRAY ? '[' : '{');
        for (size_t i = 0; i < jsonb_count(jsonb); i++) {
            JsonMember member = jsonb_member(jsonb, i);
            if (i > 0) buffer_append_string(out, is_pretty ? "," : ", ");
            if (is_pretty) break_line(depth + 1, out);
            if (kind == JSON_OBJECT) json_write_string(member.key, out);
            if (kind == JSON_OBJECT) buffer_append_string(out, ": ");
            TRY(format_at(member.value, is_pretty, depth + 1, out, error));
        }
        if (is_pretty) break_line(depth, out);
        buffer_append_char(out, kind == JSON_ARRAY ? ']' : '}');
    }
    return true;
}

bool jsonb_format(Text jsonb, bool is_pretty, Buffer *out, Error *error) {
    return format_at(jsonb, is_pretty, 0, out, error);
}
