/* catalog/partitions/drafts.c: the partitions that a transaction has made. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "catalog/partitions/folders.h"
#include "catalog/partitions/stored.h"

typedef struct Draft {
    Partition *partition;
    size_t folders_made; /* at the end of its path */
    bool is_undone;
} Draft;

/* A transaction writes to one source, so they are all of one table. */
typedef struct PartitionDrafts {
    Catalog *catalog;
    const char *table_name, *table_id;
    List all; /* of Draft, oldest first */
    size_t registered;
    Map by_name; /* of Draft: those that are not registered */
    Arena arena;
} PartitionDrafts;

static PartitionDrafts *drafts_of(const SourceSession *session, const Table *table) {
    PartitionDrafts *drafts = session->partition_drafts;
    return drafts != NULL && string_equal(drafts->table_id, table->partitioning->id) ? drafts : NULL;
}

static PartitionDrafts *start_drafts(SourceSession *session, const Table *table, Error *error) {
    PartitionDrafts *drafts = memory_alloc(1, sizeof *drafts, error);
    TRY(drafts);
    drafts->catalog = table->partitioning->catalog;
    drafts->table_name = arena_strdup(&drafts->arena, table->name, error);
    drafts->table_id = arena_strdup(&drafts->arena, table->partitioning->id, error);
    if (drafts->table_name != NULL && drafts->table_id != NULL) return session->partition_drafts = drafts;
    arena_free(&drafts->arena);
    free(drafts);
    return NULL;
}

static bool make_folders(const Table *table, Draft *draft, Error *error) {
    char *path = (char *)draft->partition->folder;
    for (char *end = path + strlen(table->partitioning->location); *end != '\0';) {
        end += 1 + strcspn(end + 1, "/");
        char next = *end;
        *end = '\0';
        int failure = mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 ? 0 : errno;
        *end = next;
        draft->folders_made += failure == 0;
        if (failure == 0 || failure == EEXIST) continue;
        /* An undo removes the last folders of a path, so this one ends where the making did. */
        while (*--end != '/') {
        }
        error_write(error, 0,
                    failure == ENAMETOOLONG ? SQLSTATE_NAME_TOO_LONG
                    : failure == ENOENT     ? SQLSTATE_UNDEFINED_FILE
                                            : SQLSTATE_IO_ERROR,
                    "could not make a folder for a partition of \"%s\": %s: %s", table->name, strerrordesc_np(failure),
                    draft->partition->name);
        *end = '\0';
        return false;
    }
    return true;
}

Partition *partition_drafts_add(SourceSession *session, const Table *table, const Value *keys, bool *had_folder,
                                Error *error) {
    PartitionDrafts *drafts = session->partition_drafts;
    TRY(drafts != NULL || (drafts = start_drafts(session, table, error)));
    Arena *arena = &drafts->arena;
    Partition *partition = partition_make(table, keys, arena, error);
    TRY(partition &&
        (partition->folder = arena_printf(arena, error, "%s/%s", table->partitioning->location, partition->name)));
    Draft *draft = arena_copy(arena, &(Draft){partition}, sizeof *draft, error);
    TRY(list_push_made(arena, &drafts->all, draft, error) && make_folders(table, draft, error));
    *had_folder = draft->folders_made == 0;
    return map_put(arena, &drafts->by_name, text_of(partition->name), draft, error) ? partition : NULL;
}

Partition *partition_drafts_find(const SourceSession *session, const Table *table, const char *name) {
    const PartitionDrafts *drafts = drafts_of(session, table);
    const Draft *draft = drafts != NULL ? map_get(&drafts->by_name, text_of(name)) : NULL;
    return draft != NULL && !draft->is_undone ? draft->partition : NULL;
}

bool partition_drafts_list(const SourceSession *session, const Table *table, Arena *arena, List *out, Error *error) {
    const PartitionDrafts *drafts = drafts_of(session, table);
    if (drafts == NULL) return true;
    for (size_t i = drafts->registered; i < drafts->all.count; i++)
        TRY(list_push(arena, out, ((const Draft *)drafts->all.items[i])->partition, error));
    return true;
}

/* The catalog must not name a folder that a power failure can take back. */
static bool sync_folders(const Table *table, Error *error) {
    int folder = open(table->partitioning->location, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_synced = folder >= 0 && fsync(folder) == 0;
    if (!is_synced) error_write(error, 0, SQLSTATE_IO_ERROR, "could not sync the folder of \"%s\": %m", table->name);
    if (folder >= 0) close(folder);
    return is_synced;
}

/* As it is now. Sets NULL if it has been dropped. */
static bool find_table(PartitionDrafts *drafts, const Table **out, Error *error) {
    TRY(partitioned_find(&(CatalogLookup){drafts->catalog, .arena = &drafts->arena}, drafts->table_name, out, error));
    if (*out != NULL && !string_equal((*out)->partitioning->id, drafts->table_id)) *out = NULL;
    return true;
}

bool partition_drafts_register(SourceSession *session, Error *error) {
    PartitionDrafts *drafts = session->partition_drafts;
    if (drafts == NULL || drafts->registered == drafts->all.count) return true;
    const Table *table;
    List partitions = {0};
    TRY(find_table(drafts, &table, error));
    if (table != NULL) TRY(partition_drafts_list(session, table, &drafts->arena, &partitions, error));
    if (partitions.count > 0)
        TRY(sync_folders(table, error) && partitions_add(table, partitions, CLASH_MUST_AGREE, error));
    drafts->registered = drafts->all.count;
    drafts->by_name = (Map){0};
    return true;
}

size_t partition_drafts_mark(const SourceSession *session) {
    return session->partition_drafts != NULL ? session->partition_drafts->all.count : 0;
}

/* A folder stays if it is not empty, or if another session's RECOVER PARTITIONS has found it. */
static void remove_folders(const Table *table, const Draft *draft, Arena *arena, Error *ignored) {
    char *path = (char *)draft->partition->folder;
    Partition *found = NULL;
    if (table != NULL && (!partitions_find(table, draft->partition->name, arena, &found, ignored) || found != NULL))
        return;
    for (size_t i = 0; i < draft->folders_made && rmdir(path) == 0; i++) *strrchr(path, '/') = '\0';
}

void partition_drafts_undo(SourceSession *session, size_t mark) {
    PartitionDrafts *drafts = session->partition_drafts;
    if (drafts == NULL) return;
    Error ignored;
    const Table *table = NULL;
    size_t kept = MAX(mark, drafts->registered);
    bool can_remove = drafts->all.count > kept && find_table(drafts, &table, &ignored);
    for (; drafts->all.count > kept; drafts->all.count--) {
        Draft *draft = list_last(drafts->all);
        draft->is_undone = true;
        if (can_remove) remove_folders(table, draft, &drafts->arena, &ignored);
    }
    if (mark > 0) return;
    arena_free(&drafts->arena);
    free(drafts);
    session->partition_drafts = NULL;
}
