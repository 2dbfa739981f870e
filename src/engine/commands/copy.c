/* engine/commands/copy.c: COPY TO, to the client or to a file. */
#include <errno.h>
#include <stdio.h>

#include "engine/access.h"
#include "engine/commands/command.h"
#include "engine/commands/copy_encoder.h"
#include "engine/write/commands.h"

/* SELECT columns FROM table. */
static const AstQuery *query_of_table(Arena *arena, const AstCopy *copy, Error *error) {
    int position = copy->table->position;
    AstQuery *query = arena_alloc(arena, sizeof *query, error);
    AstFrom from = {.kind = AST_FROM_RELATION, .position = position, .table.relation = copy->table};
    TRY(query && list_push_made(arena, &query->select.from, arena_copy(arena, &from, sizeof from, error), error));
    query->kind = AST_QUERY_SELECT;
    for (size_t i = 0; i < MAX(copy->columns.count, 1); i++) {
        AstExpr column = {.kind = copy->columns.count > 0 ? AST_COLUMN : AST_STAR, .position = position};
        if (copy->columns.count > 0) column.name = (List){.items = &copy->columns.items[i], .count = 1};
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (string_equal(copy->columns.items[earlier], copy->columns.items[i]))
                TRY(error_set(error, SQLSTATE_DUPLICATE_COLUMN, "column \"%s\" specified more than once",
                              (const char *)copy->columns.items[i]));
        }
        AstTarget target = {.expr = arena_copy(arena, &column, sizeof column, error), .position = position};
        TRY(target.expr &&
            list_push_made(arena, &query->select.targets, arena_copy(arena, &target, sizeof target, error), error));
    }
    return query;
}

bool copy_bind(Binding *binding, const AstStatement *ast, Error *error) {
    const AstCopy *copy = &ast->copy;
    if (copy->is_program) return error_set(error, SQLSTATE_NOT_SUPPORTED, "COPY with PROGRAM is not supported");
    if (copy->is_from) return true;
    if (copy->table == NULL && (copy->query == NULL || copy->query->kind != STATEMENT_QUERY))
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "COPY TO takes only a table or a query");
    const AstQuery *query = copy->table != NULL ? query_of_table(&binding->arena, copy, error) : copy->query->query;
    return query != NULL && binder_bind_query(&binding->binder, query, &binding->query);
}

static bool send_encoded(CopyEncoder *encoder, const CopyChannel *channel, Error *error) {
    TRY(buffer_check(&encoder->out, error));
    if (encoder->out.length > 0) TRY(channel->write(channel->context, buffer_text(&encoder->out), error));
    buffer_clear(&encoder->out);
    return true;
}

static bool send_batch(const Portal *portal, const Batch *batch, CopyEncoder *encoder, const CopyChannel *channel,
                       Error *error) {
    Text relayed = portal->relayed;
    for (size_t i = 0; i < batch->row_count; i++) {
        TRY(portal->relayed.length > 0 ? copy_encode_relayed_row(encoder, &relayed, error)
                                       : copy_encode_row(encoder, batch, batch->rows[i], error));
        TRY(send_encoded(encoder, channel, error));
    }
    return true;
}

/* The first rows are read before anything is sent, so that most failures come before the copy begins. */
static bool send_rows(Portal *portal, CopyEncoder *encoder, const CopyChannel *channel, Error *error) {
    Batch batch;
    TRY(portal->produce(portal, &batch, error));
    bool is_binary = encoder->options.format == COPY_BINARY;
    if (channel->begin != NULL) TRY(channel->begin(channel->context, false, is_binary, encoder->outputs.count, error));
    copy_encode_header(encoder);
    /* Clients take a binary header to be part of the first row's message. */
    if (!is_binary) TRY(send_encoded(encoder, channel, error));
    uint64_t count = 0;
    while (batch.row_count > 0) {
        TRY(send_batch(portal, &batch, encoder, channel, error));
        count += batch.row_count;
        TRY(cancel_check(&portal->connection->cancel, error) && portal->produce(portal, &batch, error));
    }
    copy_encode_trailer(encoder);
    portal_count_in_tag(portal, count);
    return send_encoded(encoder, channel, error);
}

static bool copy_to(Portal *portal, CopyOptions options, const CopyChannel *channel, Error *error) {
    CopyEncoder encoder = {
        .options = options, .outputs = portal->binding->query.outputs, .environment = &portal->connection->environment};
    TRY(copy_encoder_start(&encoder, &portal->arena, error));
    portal->relay_formats = encoder.formats;
    bool sent = portal_stream_query(portal, error) && send_rows(portal, &encoder, channel, error);
    portal_stop_query(portal);
    copy_encoder_free(&encoder);
    return sent;
}

typedef struct CopyFile {
    const char *path;
    FILE *stream; /* NULL until the copy begins, so that a query that fails at once leaves the file alone */
} CopyFile;

static bool fail_file(const CopyFile *file, Error *error) {
    const char *sqlstate = errno == ENOENT   ? SQLSTATE_UNDEFINED_FILE
                           : errno == ENOSPC ? SQLSTATE_DISK_FULL
                           : errno == EACCES ? SQLSTATE_INSUFFICIENT_PRIVILEGE
                                             : SQLSTATE_IO_ERROR;
    return error_set(error, sqlstate, "could not write file \"%s\": %m", file->path);
}

static bool open_file(void *context, bool is_in, bool is_binary, size_t column_count, Error *error) {
    CopyFile *file = context;
    file->stream = fopen(file->path, "we");
    return file->stream != NULL || fail_file(file, error);
}

static bool write_file(void *context, Text row, Error *error) {
    CopyFile *file = context;
    return fwrite(row.data, 1, row.length, file->stream) == row.length || fail_file(file, error);
}

bool copy_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    CopyOptions options;
    if (ast->copy.is_from) return copy_from_run(portal, ast, error);
    TRY(copy_options_read(&ast->copy, &options, error));
    if (ast->copy.file == NULL) {
        if (connection->copy.write == NULL)
            return error_set(error, SQLSTATE_NOT_SUPPORTED, "this client cannot receive COPY TO STDOUT");
        return copy_to(portal, options, &connection->copy, error);
    }
    TRY(access_require_administrator(connection, "COPY to a file", error));
    CopyFile file = {.path = ast->copy.file};
    bool copied =
        copy_to(portal, options, &(CopyChannel){.begin = open_file, .write = write_file, .context = &file}, error);
    bool closed = file.stream == NULL || fclose(file.stream) == 0;
    return copied && (closed || fail_file(&file, error));
}
