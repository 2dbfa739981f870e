/* types/container/record.c: the layout of a record's bytes.
 *
 *     header | an entry for each field | each field's name and cell */
#include "types/container/record.h"

#include "base/utf8.h"
#include "types/container/cell.h"

typedef struct RecordHeader {
    uint8_t depth, unused;
    uint16_t count;
} RecordHeader;

typedef struct RecordEntry {
    uint32_t start; /* of the name, within the record */
    uint16_t type;
    uint8_t name_length, is_null;
} RecordEntry;

static size_t entry_offset(size_t field) { return sizeof(RecordHeader) + field * sizeof(RecordEntry); }

static RecordEntry entry_of(Text record, size_t field) {
    RecordEntry entry;
    memcpy(&entry, record.data + entry_offset(field), sizeof entry);
    return entry;
}

size_t record_count(Text record) {
    RecordHeader header;
    memcpy(&header, record.data, sizeof header);
    return header.count;
}

TypeId record_type(Text record, size_t field) { return (TypeId)entry_of(record, field).type; }

Text record_name(Text record, size_t field) {
    RecordEntry entry = entry_of(record, field);
    return (Text){record.data + entry.start, entry.name_length};
}

Value record_get(Text record, size_t field) {
    RecordEntry entry = entry_of(record, field);
    if (entry.is_null) return value_null();
    size_t end = field + 1 < record_count(record) ? entry_of(record, field + 1).start : record.length;
    return cell_read(type_storage((TypeId)entry.type), text_slice(record, entry.start + entry.name_length, end));
}

static Text field_name(const RecordField *field) {
    Text name = text_of(field->name == NULL ? "" : field->name);
    return (Text){name.data, utf8_clip(name, UINT8_MAX)};
}

bool record_make(const RecordShape *shape, const Value *fields, Arena *arena, Value *out, Error *error) {
    if (shape->count > UINT16_MAX) return error_set(error, SQLSTATE_TOO_MANY_COLUMNS, "a row has too many fields");
    RecordHeader header = {.count = (uint16_t)shape->count};
    size_t size = entry_offset(shape->count), at = size;
    for (size_t i = 0; i < shape->count; i++) {
        size += field_name(&shape->fields[i]).length;
        if (fields[i].is_null) continue;
        size += cell_size(type_storage(shape->fields[i].type.id), &fields[i]);
        TRY(cell_deepen(shape->fields[i].type.id, &fields[i], &header.depth, error));
    }
    if (size > TEXT_MAX_LENGTH) return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "row is too big: size %zu", size);
    char *bytes = arena_bytes(arena, size, error);
    TRY(bytes);
    memcpy(bytes, &header, sizeof header);
    for (size_t i = 0; i < shape->count; i++) {
        TypeId type = shape->fields[i].type.id;
        Text name = field_name(&shape->fields[i]);
        RecordEntry entry = {(uint32_t)at, (uint16_t)type, (uint8_t)name.length, fields[i].is_null};
        memcpy(bytes + entry_offset(i), &entry, sizeof entry);
        bytes_copy(bytes + at, name.data, name.length);
        at += name.length;
        if (fields[i].is_null) continue;
        cell_write(type_storage(type), &fields[i], bytes + at);
        at += cell_size(type_storage(type), &fields[i]);
    }
    *out = value_text((Text){bytes, size});
    return true;
}
