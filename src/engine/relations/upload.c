/* engine/relations/upload.c: receives a relation from the client, hashing it as it comes. */
#include "engine/relations/upload.h"

#include "base/memory.h"
#include "engine/commands/command.h"
#include "engine/copy_options.h"
#include "engine/relations/store.h"
#include "engine/write/commands.h"
#include "sql/parse.h"

/* Once a connection's relations take the first, each further one keeps only the second in memory. */
enum { BYTES_BEFORE_DISK = 16 << 20, SMALL_RELATION_BYTES = 64 << 10, MOST_COLUMNS = 1600 };

typedef struct Upload {
    Connection *connection;
    ClientRelation *relation;
    RelationHasher *hasher;
    uint64_t received, room;
} Upload;

static bool check_form(const AstCopy *copy, Error *error) {
    const AstExpr *call = copy->function;
    if (!binder_is_hashed_relation(call) || call->args.count != 2 || copy->file != NULL || copy->where != NULL)
        return error_set(error, SQLSTATE_SYNTAX_ERROR, "expected COPY weir.relation('hash', 'columns') FROM STDIN");
    LIST_EACH (const AstOption, option, copy->options) {
        if (!string_equal(option->name, "format"))
            return error_set(error, SQLSTATE_NOT_SUPPORTED, "COPY weir.relation takes no option but FORMAT");
    }
    return true;
}

static bool read_columns(Binder *binder, const char *text, Arena *arena, List *out, Error *error) {
    List definitions = {0};
    TRY(sql_parse_typed_names(binder->builder->arena, text_of(text), &definitions, error));
    if (definitions.count > MOST_COLUMNS)
        return error_set(error, SQLSTATE_TOO_MANY_COLUMNS, "relations can have at most %d columns", MOST_COLUMNS);
    LIST_EACH (const AstTypedName, definition, definitions) {
        LIST_EACH (const Column, earlier, *out) {
            if (string_equal(earlier->name, definition->name))
                return error_set(error, SQLSTATE_DUPLICATE_COLUMN, "column \"%s\" specified more than once",
                                 earlier->name);
        }
        Column column = {.name = arena_strdup(arena, definition->name, error)};
        TRY(column.name && binder_resolve_type(binder, definition->type, &column.type));
        TypeId element = type_element(column.type.id);
        if (element == TYPE_UNKNOWN || element >= TYPE_RECORD)
            return error_set(error, SQLSTATE_INVALID_TABLE_DEFINITION, "column \"%s\" has pseudo-type %s", column.name,
                             type_name(column.type.id));
        TRY(list_push_made(arena, out, arena_copy(arena, &column, sizeof column, error), error));
    }
    return true;
}

static bool define(Portal *portal, ClientRelation *relation, const char *column_list, Error *error) {
    Binder *binder = command_binder(portal, error);
    List columns = {0};
    if (binder == NULL || !read_columns(binder, column_list, &relation->arena, &columns, error)) {
        error->position = 0; /* it is in the column list, not in the statement */
        return false;
    }
    TRY(relation->feed = row_feed_create(columns, &relation->arena, error));
    relation->feed->table.name = "relation";
    return (relation->feed->rows = spool_create(columns, &relation->arena, error)) != NULL;
}

static bool check_quota(const Upload *upload, Error *error) {
    if (MAX(upload->received, spool_size(upload->relation->feed->rows)) <= upload->room) return true;
    return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "the connection's relations would exceed weir.relation_quota (%s)",
                     settings_get(upload->connection, "weir.relation_quota"));
}

static bool begin(void *context, bool is_in, bool is_binary, size_t column_count, Error *error) {
    const CopyChannel *client = &((Upload *)context)->connection->copy;
    return client->begin == NULL || client->begin(client->context, is_in, is_binary, column_count, error);
}

static bool read_and_hash(void *context, Text *chunk, Error *error) {
    Upload *upload = context;
    const CopyChannel *client = &upload->connection->copy;
    TRY(client->read(client->context, chunk, error));
    upload->received += chunk->length;
    return check_quota(upload, error) && relation_hash_add(upload->hasher, *chunk, error);
}

bool relation_upload(Portal *portal, const AstCopy *copy, Error *error) {
    static const char *const formats[] = {[COPY_TEXT] = "text", [COPY_CSV] = "csv", [COPY_BINARY] = "binary"};
    Connection *connection = portal->connection;
    CopyOptions options;
    TRY(check_form(copy, error) && copy_options_read(copy, &options, error));
    const char *claimed = ((const AstExpr *)copy->function->args.items[0])->text;
    const char *columns = ((const AstExpr *)copy->function->args.items[1])->text;

    ClientRelation *relation = memory_alloc(1, sizeof *relation, error);
    TRY(relation);
    relation->references = 1;
    TRY(arena_defer(&portal->arena, relation_release, relation, error) && define(portal, relation, columns, error));
    RowFeed *feed = relation->feed;
    const ClientRelation *known = relations_with_hash(connection, text_of(claimed));
    uint64_t used = relations_size(connection) - (known != NULL ? spool_size(known->feed->rows) : 0);
    uint64_t quota = (uint64_t)(connection->settings.relation_quota > 0 ? connection->settings.relation_quota
                                                                        : RELATION_DEFAULT_QUOTA);
    spool_charge(feed->rows, &connection->budget);
    if (used >= BYTES_BEFORE_DISK) spool_limit_memory(feed->rows, SMALL_RELATION_BYTES);

    Upload upload = {connection, relation, .room = quota - MIN(used, quota)};
    uint64_t count = 0;
    TRY(upload.hasher = relation_hash_start(columns, formats[options.format], &portal->arena, error));
    CopyChannel channel = {.begin = begin, .read = read_and_hash, .context = &upload};
    TRY(copy_from_to_feed(portal, copy, &channel, feed, &count, error) && check_quota(&upload, error));
    TRY(relation_hash_finish(upload.hasher, relation->hash, error));
    if (!string_equal_folded(relation->hash, claimed)) {
        error_write(error, 0, SQLSTATE_DATA_EXCEPTION, "the relation does not have the hash that it was sent with");
        return error_detail(error, "Its hash is %s.", relation->hash);
    }
    feed->table.rows = (double)count;
    TRY(known != NULL || (spool_finish(feed->rows, error) && relations_add(connection, relation, error)));
    portal_count_in_tag(portal, count);
    return true;
}
