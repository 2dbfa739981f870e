/* catalog/partitions/recover.c: finds partitions by their folders' names. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "catalog/partitions/keys.h"
#include "catalog/partitions/partitions.h"

enum { BYTES_PER_FIELD = 8, COMPRESSION = 4 };

typedef struct Discovery {
    const Table *table;
    const Cancel *cancel;
    Arena *arena;
    Value *keys; /* those of the folders that lead here */
    Map found;   /* by name */
    List *out;
} Discovery;

static bool cannot_read(const char *folder, Error *error) {
    const char *sqlstate = errno == ENOENT    ? SQLSTATE_UNDEFINED_FILE
                           : errno == ENOTDIR ? SQLSTATE_WRONG_OBJECT_TYPE
                                              : SQLSTATE_IO_ERROR;
    return error_set(error, sqlstate, "could not read folder \"%s\": %m", folder);
}

/* NULL at the end, and after a failure, which leaves errno set. */
static const struct dirent *next_entry(DIR *listing) {
    errno = 0;
    return readdir(listing); /* NOLINT(concurrency-mt-unsafe): the stream is this thread's own */
}

bool partition_measure_folder(const Table *table, Partition *partition, Error *error) {
    DIR *listing = opendir(partition->folder);
    if (listing == NULL) return cannot_read(partition->folder, error);
    double bytes = 0;
    for (const struct dirent *entry; (entry = next_entry(listing)) != NULL;) {
        struct stat status;
        if (entry->d_name[0] == '.' || fstatat(dirfd(listing), entry->d_name, &status, 0) != 0) continue;
        if (!S_ISREG(status.st_mode)) continue;
        bytes += (double)status.st_size * (text_ends_with(text_of(entry->d_name), ".gz") ? COMPRESSION : 1);
    }
    closedir(listing);
    partition->rows = 1 + bytes / (double)(BYTES_PER_FIELD * table->partitioning->first_key);
    return true;
}

static bool add_partition(Discovery *discovery, const char *folder, Error *error) {
    Arena *arena = discovery->arena;
    Partition *partition = partition_make(discovery->table, discovery->keys, arena, error);
    TRY(partition && (partition->folder = arena_strdup(arena, folder, error)));
    const Partition *twin = map_get(&discovery->found, text_of(partition->name));
    if (twin != NULL)
        return error_set(error, SQLSTATE_DUPLICATE_OBJECT, "folders \"%s\" and \"%s\" are both partition %s",
                         twin->folder, folder, partition->name);
    return partition_measure_folder(discovery->table, partition, error) &&
           map_put(arena, &discovery->found, text_of(partition->name), partition, error) &&
           list_push(arena, discovery->out, partition, error);
}

static bool search(Discovery *discovery, const char *folder, size_t level, Error *error);

static bool is_folder(const struct dirent *entry, const char *path) {
    struct stat status;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN) return entry->d_type == DT_DIR;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Other programs leave their work in progress under names that start with a dot or an underscore. */
static bool visit(Discovery *discovery, const char *parent, const struct dirent *entry, size_t level, Arena *scratch,
                  Error *error) {
    const TableColumn *column = partitioning_key(discovery->table, level);
    const char *name = entry->d_name, *sign = strchr(name, '=');
    if (sign == NULL) return true;
    Text key;
    const char *path = arena_printf(scratch, error, "%s/%s", parent, name);
    TRY(path && partition_unescape((Text){name, (size_t)(sign - name)}, scratch, &key, error));
    bool is_expected = text_is_folded(key, column->name);
    if (!is_folder(entry, path) || (!is_expected && (name[0] == '.' || name[0] == '_'))) return true;
    if (!is_expected) {
        error_write(error, 0, SQLSTATE_INVALID_NAME, "folder \"%s\" is not named after partition column \"%s\"", path,
                    column->name);
        return error_hint(error, "The folders must nest in the order of PARTITIONED BY.");
    }
    if (!partition_value_read(column->type, text_of(sign + 1), scratch, &discovery->keys[level], error))
        return error_set(error, error->sqlstate, "folder \"%s\": %s", path, error->message);
    return search(discovery, path, level + 1, error);
}

static bool search(Discovery *discovery, const char *folder, size_t level, Error *error) {
    TRY(cancel_check(discovery->cancel, error));
    if (level == discovery->table->partitioning->key_count) return add_partition(discovery, folder, error);
    DIR *listing = opendir(folder);
    if (listing == NULL) return cannot_read(folder, error);
    Arena scratch = {0};
    bool done = true;
    for (const struct dirent *entry; done && (entry = next_entry(listing)) != NULL; arena_reset(&scratch))
        done = visit(discovery, folder, entry, level, &scratch, error);
    done = done && (errno == 0 || cannot_read(folder, error));
    arena_free(&scratch);
    closedir(listing);
    return done;
}

bool partitions_discover(const Table *table, const Cancel *cancel, Arena *arena, List *out, Error *error) {
    const Partitioning *partitioning = table->partitioning;
    Discovery discovery = {table, cancel, arena, arena_array(arena, partitioning->key_count, sizeof(Value), error),
                           .out = out};
    return discovery.keys != NULL && search(&discovery, partitioning->location, 0, error);
}
