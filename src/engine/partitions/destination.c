/* engine/partitions/destination.c: finds or makes the partition for a row, and begins the write that it needs. */
#include "engine/partitions/destination.h"

#include <errno.h>
#include <sys/stat.h>

#include "catalog/partitions/keys.h"

static SourceSession *session_of(const PartitionTarget *target) { return &target->owner->portal->connection->session; }

static bool check_one_source(const PartitionTarget *target, const Source *source, Error *error) {
    if (target->source == NULL || target->source == source) return true;
    error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "cannot write to partitions of \"%s\" that are in different sources",
                target->table->name);
    return error_hint(error, "A transaction can write to only one source, or to the table's folders. "
                             "Use a statement for each.");
}

bool destinations_begin_files(PartitionTarget *target, Error *error) {
    if (target->files != NULL) return true;
    if (target->table->partitioning->home == NULL) return destination_refuse_stale(target, error);
    Source *source = partitions_file_source(target->table, error);
    TRY(source && check_one_source(target, source, error));
    TRY(target->files = source_write_begin(session_of(target), source, target->input, error));
    target->source = source;
    return (target->edit = csv_edit_of(target->files, error)) != NULL &&
           (target->file_columns = partitions_file_columns(target->table, &target->arena, error)) != NULL;
}

static bool begin_members(PartitionTarget *target, Source *source, Error *error) {
    TRY(check_one_source(target, source, error));
    if (target->source != NULL) return true;
    target->source = source;
    return target_open(&target->members, source, NULL, target->input, error);
}

bool destination_refuse_stale(const PartitionTarget *target, Error *error) {
    error_write(error, 0, SQLSTATE_SERIALIZATION_FAILURE, "could not serialize access due to concurrent update");
    return error_detail(error, "\"%s\" changed as the statement began.", target->table->name);
}

static bool check_folder(const PartitionTarget *target, const Partition *partition, Error *error) {
    struct stat status;
    if (stat(partition->folder, &status) == 0) return true;
    error_write(error, 0, errno == ENOENT ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR,
                "could not use folder \"%s\": %m", partition->folder);
    return partition_report_gone(target->table, partition, error);
}

static Destination *add_destination(PartitionTarget *target, Partition *partition, bool is_draft, Error *error) {
    Arena *arena = &target->arena;
    Destination made = {partition, (uint32_t)target->destinations.count, is_draft};
    TRY(partition->folder != NULL
            ? destinations_begin_files(target, error) && (is_draft || check_folder(target, partition, error))
            : partition_find_member(target->table, partition, session_of(target), arena, &made.member, error) &&
                  begin_members(target, made.member.table->source, error));
    Destination *destination = arena_copy(arena, &made, sizeof made, error);
    TRY(list_push_made(arena, &target->destinations, destination, error));
    return map_put(arena, &target->by_name, text_of(partition->name), destination, error) ? destination : NULL;
}

/* Sets NULL if there is no such partition. */
static bool find_named(PartitionTarget *target, const char *name, Destination **out, Error *error) {
    if ((*out = map_get(&target->by_name, text_of(name))) != NULL) return true;
    Partition *partition = partition_drafts_find(session_of(target), target->table, name);
    bool is_draft = partition != NULL;
    if (!is_draft) TRY(partitions_find(target->table, name, &target->arena, &partition, error));
    return partition == NULL || (*out = add_destination(target, partition, is_draft, error)) != NULL;
}

Destination *destination_named(PartitionTarget *target, Text name, Error *error) {
    Destination *destination = map_get(&target->by_name, name);
    if (destination != NULL) return destination;
    const char *string = arena_string(&target->arena, name, error);
    TRY(string && find_named(target, string, &destination, error));
    TRY(destination != NULL || destination_refuse_stale(target, error));
    return destination;
}

Destination *destination_of(PartitionTarget *target, const Partition *partition, Error *error) {
    return destination_named(target, text_of(partition->name), error);
}

/* A folder that is there already was never recovered, or was dropped. Its files become the partition's. */
static bool adopt_folder(PartitionTarget *target, Partition *partition, Error *error) {
    if (target->replaces_partitions) return csv_edit_clear(target->edit, partition->folder, error);
    TRY(partition_measure_folder(target->table, partition, error));
    if (partition->rows > 1)
        connection_notice(target->owner->portal->connection, SEVERITY_NOTICE, SQLSTATE_WARNING,
                          "new partition %s of \"%s\" also holds the files that were in its folder", partition->name,
                          target->table->name);
    return true;
}

static Destination *find_or_make(PartitionTarget *target, const Value *keys, const char *name, Error *error) {
    const Table *table = target->table;
    Destination *destination;
    TRY(find_named(target, name, &destination, error));
    if (destination != NULL) return destination;
    if (table->partitioning->location == NULL) {
        error_write(error, 0, SQLSTATE_CHECK_VIOLATION, "no partition of relation \"%s\" found for row", table->name);
        error_write_detail(error, "The row belongs in partition %s.", name);
        error_write_hint(error, "Add that partition. Only a table with a LOCATION makes its own.");
        return NULL;
    }
    /* Another writer may have made it while this one waited for the lock. */
    if (target->files == NULL)
        TRY(destinations_begin_files(target, error) && find_named(target, name, &destination, error));
    if (destination != NULL) return destination;
    bool had_folder;
    Partition *partition = partition_drafts_add(session_of(target), table, keys, &had_folder, error);
    TRY(partition && (!had_folder || adopt_folder(target, partition, error)));
    return add_destination(target, partition, true, error);
}

/* Cheaper than a name, and as good at telling values apart. */
static bool write_key_bytes(PartitionTarget *target, const Value *keys, Error *error) {
    Buffer *out = &target->key_bytes;
    buffer_clear(out);
    for (size_t i = 0; i < target->table->partitioning->key_count; i++) {
        TypeId type = partitioning_key(target->table, i)->type.id;
        buffer_append_char(out, (char)keys[i].is_null);
        if (keys[i].is_null) continue;
        if (type == TYPE_NUMERIC) {
            TRY(value_format(session_of(target)->environment, type, &keys[i], out, error));
        } else if (type_storage(type) == STORAGE_TEXT) {
            buffer_append(out, &keys[i].text.length, sizeof keys[i].text.length);
            buffer_append_text(out, keys[i].text);
        } else {
            buffer_append(out, &keys[i].integer, sizeof keys[i].integer);
        }
    }
    return buffer_check(out, error);
}

Destination *destination_for_keys(PartitionTarget *target, const Value *keys, Error *error) {
    TRY(write_key_bytes(target, keys, error));
    Text bytes = buffer_text(&target->key_bytes);
    Destination *destination = map_get(&target->by_keys, bytes);
    if (destination != NULL) return destination;
    TRY(arena_copy_text(&target->arena, bytes, &bytes, error));
    buffer_clear(&target->key_bytes);
    const char *name = partition_name_write(target->table, keys, &target->key_bytes, error)
                           ? buffer_string(&target->key_bytes, error)
                           : NULL;
    TRY(name && (destination = find_or_make(target, keys, name, error)));
    return map_put(&target->arena, &target->by_keys, bytes, destination, error) ? destination : NULL;
}

static bool share_source(const Partition *a, const Partition *b) {
    if (a->folder != NULL || b->folder != NULL) return a->folder != NULL && b->folder != NULL;
    const char *left = a->member.schema, *right = b->member.schema;
    return text_equal((Text){left, strcspn(left, ".")}, (Text){right, strcspn(right, ".")});
}

bool partitions_share_source(List partitions) {
    LIST_EACH (const Partition, partition, partitions) {
        if (!share_source(partitions.items[0], partition)) return false;
    }
    return true;
}
