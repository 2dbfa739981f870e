/* source/memory/spool.c: rows are packed into blocks, each of which is read back as one batch. */
#include "source/memory/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "plan/expr.h"

enum { BLOCK_BYTES = 1 << 20, MOST_BYTES_IN_MEMORY = 16 << 20 };

typedef struct Block {
    size_t row_count, size;
    const char *bytes; /* NULL if it is in the file */
    off_t offset;
} Block;

struct Spool {
    List columns;
    Storage *storages;
    Arena arena; /* the blocks */
    List blocks;
    Buffer open_block;
    size_t open_rows, most_rows;
    int file; /* -1 until it is needed */
    off_t file_size;
    size_t most_in_memory;
    uint64_t closed_size; /* of all the blocks */
};

struct SpoolReader {
    const Spool *spool;
    size_t next_block;
    Vector *vectors;
    Buffer bytes;
};

static void spool_free(void *object) {
    Spool *spool = object;
    if (spool->file >= 0) close(spool->file);
    buffer_free(&spool->open_block);
    arena_free(&spool->arena);
}

Spool *spool_create(List columns, Arena *arena, Error *error) {
    Spool *spool =
        arena_copy(arena, &(Spool){columns, .file = -1, .most_in_memory = MOST_BYTES_IN_MEMORY}, sizeof *spool, error);
    TRY(spool && (spool->storages = arena_array(arena, columns.count, sizeof *spool->storages, error)));
    LIST_EACH (const Column, column, columns) spool->storages[column_at] = type_storage(column->type.id);
    TRY(arena_defer(arena, spool_free, spool, error));
    return spool;
}

static bool fail_on_file(const char *action, Error *error) {
    bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    char reason[128];
    return error_set(error, is_full ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR, "could not %s a temporary file: %s",
                     action, strerror_r(errno, reason, sizeof reason));
}

static bool create_file(Spool *spool, Error *error) {
    const char *folder = getenv("TMPDIR");
    char *path = arena_printf(&spool->arena, error, "%s/weir-XXXXXX", folder != NULL && *folder ? folder : "/tmp");
    TRY(path);
    spool->file = mkostemp(path, O_CLOEXEC);
    return (spool->file >= 0 && unlink(path) == 0) || fail_on_file("create", error);
}

static bool write_to_file(Spool *spool, Text bytes, Error *error) {
    if (spool->file < 0) TRY(create_file(spool, error));
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count = write(spool->file, bytes.data + done, bytes.length - done);
        if (count < 0 && errno != EINTR) return fail_on_file("write to", error);
        done += (size_t)MAX(count, 0);
    }
    spool->file_size += (off_t)bytes.length;
    return true;
}

static bool close_block(Spool *spool, Error *error) {
    if (spool->open_rows == 0) return true;
    Text bytes = buffer_text(&spool->open_block);
    Block block = {spool->open_rows, bytes.length, .offset = spool->file_size};
    TRY(buffer_check(&spool->open_block, error));
    if (spool->arena.size + bytes.length <= spool->most_in_memory)
        TRY(block.bytes = arena_copy(&spool->arena, bytes.data, bytes.length, error));
    else
        TRY(write_to_file(spool, bytes, error));
    spool->most_rows = MAX(spool->most_rows, spool->open_rows);
    spool->open_rows = 0;
    spool->closed_size += bytes.length;
    buffer_clear(&spool->open_block);
    return list_push_made(&spool->arena, &spool->blocks, arena_copy(&spool->arena, &block, sizeof block, error), error);
}

void spool_limit_memory(Spool *spool, size_t bytes) { spool->most_in_memory = bytes; }

uint64_t spool_size(const Spool *spool) { return spool->closed_size + spool->open_block.length; }

bool spool_finish(Spool *spool, Error *error) {
    TRY(close_block(spool, error));
    buffer_free(&spool->open_block);
    return true;
}

static size_t limb_bytes(const Numeric *numeric) {
    return numeric->kind == NUMERIC_BIG ? (size_t)abs(numeric->limb_count) * sizeof(uint64_t) : 0;
}

static void pack(Storage storage, const Value *value, Buffer *out) {
    buffer_append_char(out, (char)value->is_null);
    if (value->is_null) return;
    if (storage == STORAGE_TEXT) {
        uint32_t length = (uint32_t)value->text.length;
        buffer_append(out, &length, sizeof length);
        buffer_append_text(out, value->text);
        return;
    }
    buffer_append(out, value, storage_width(storage));
    if (storage == STORAGE_NUMERIC) buffer_append(out, value->numeric.limbs, limb_bytes(&value->numeric));
}

static const char *unpack(Storage storage, const char *at, Value *out) {
    *out = (Value){.is_null = *at++ != 0};
    if (out->is_null) return at;
    if (storage == STORAGE_TEXT) {
        uint32_t length;
        memcpy(&length, at, sizeof length);
        out->text = (Text){at + sizeof length, length};
        return out->text.data + length;
    }
    memcpy(out, at, storage_width(storage));
    at += storage_width(storage);
    if (storage != STORAGE_NUMERIC || out->numeric.kind != NUMERIC_BIG) return at;
    out->numeric.limbs = at;
    return at + limb_bytes(&out->numeric);
}

static bool end_row(Spool *spool, Error *error) {
    return (++spool->open_rows < BATCH_CAPACITY && spool->open_block.length < BLOCK_BYTES) || close_block(spool, error);
}

bool spool_add_row(Spool *spool, const Value *row, Error *error) {
    for (size_t i = 0; i < spool->columns.count; i++) pack(spool->storages[i], &row[i], &spool->open_block);
    return end_row(spool, error);
}

bool spool_add_batch(Spool *spool, const Batch *rows, Error *error) {
    for (size_t row = 0; row < rows->row_count; row++) {
        for (size_t i = 0; i < spool->columns.count; i++) {
            Value value = vector_get(&rows->columns[i], rows->rows[row]);
            pack(spool->storages[i], &value, &spool->open_block);
        }
        TRY(end_row(spool, error));
    }
    return true;
}

static void reader_free(void *reader) { buffer_free(&((SpoolReader *)reader)->bytes); }

SpoolReader *spool_open(Spool *spool, Arena *arena, Error *error) {
    SpoolReader *reader = arena_copy(arena, &(SpoolReader){spool}, sizeof *reader, error);
    TRY(reader && spool_finish(spool, error) && arena_defer(arena, reader_free, reader, error));
    TRY(reader->vectors = arena_array(arena, spool->columns.count, sizeof *reader->vectors, error));
    LIST_EACH (const Column, column, spool->columns)
        TRY(vector_init(&reader->vectors[column_at], column->type.id, spool->most_rows, arena, error));
    return reader;
}

static const char *load_block(SpoolReader *reader, const Block *block, Error *error) {
    if (block->bytes != NULL) return block->bytes;
    char *room = buffer_reserve(&reader->bytes, block->size);
    TRY(buffer_check(&reader->bytes, error));
    for (size_t done = 0; done < block->size;) {
        errno = EIO;
        ssize_t count = pread(reader->spool->file, room + done, block->size - done, block->offset + (off_t)done);
        if (count <= 0 && errno != EINTR) TRY(fail_on_file("read", error));
        done += (size_t)MAX(count, 0);
    }
    return room;
}

bool spool_read(SpoolReader *reader, Batch *out, Error *error) {
    const Spool *spool = reader->spool;
    *out = (Batch){reader->vectors, spool->columns.count, batch_all_rows, 0};
    if (reader->next_block == spool->blocks.count) return true;
    const Block *block = spool->blocks.items[reader->next_block++];
    const char *at = load_block(reader, block, error);
    TRY(at);
    for (; out->row_count < block->row_count; out->row_count++) {
        for (size_t i = 0; i < out->column_count; i++) {
            Value value;
            at = unpack(spool->storages[i], at, &value);
            vector_set(&out->columns[i], out->row_count, &value);
        }
    }
    return true;
}
