/* source/memory/spool.c: rows are packed into blocks, each of which is read back as one batch. */
#include "source/memory/spool.h"

#include <stdlib.h>

#include "plan/expr.h"

enum { BLOCK_BYTES = 1 << 20, MOST_BYTES_IN_MEMORY = 16 << 20 };

typedef struct Block {
    size_t row_count, size;
    const char *bytes; /* NULL if it is in the file */
    uint64_t offset;
} Block;

struct Spool {
    Vector *like; /* only their types */
    size_t column_count;
    Arena arena; /* the blocks */
    List blocks;
    Buffer open_block;
    size_t open_rows, most_rows, block_bytes;
    TempFile *file, own_file;
    Claim claim;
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
    temp_file_close(&spool->own_file);
    claim_release(&spool->claim);
    buffer_free(&spool->open_block);
    arena_free(&spool->arena);
}

static Spool *make(size_t column_count, Arena *arena, Error *error) {
    Spool *spool = arena_alloc(arena, sizeof *spool, error);
    TRY(spool && (spool->like = arena_array(arena, column_count, sizeof(Vector), error)));
    spool->column_count = column_count;
    return arena_defer(arena, spool_free, spool, error) ? spool : NULL;
}

static Vector vector_like(TypeId type) { return (Vector){.type = type, .storage = (uint8_t)type_storage(type)}; }

Spool *spool_create(List columns, Arena *arena, Error *error) {
    Spool *spool = make(columns.count, arena, error);
    TRY(spool);
    LIST_EACH (const Column, column, columns) spool->like[column_at] = vector_like(column->type.id);
    spool->file = &spool->own_file;
    spool->block_bytes = BLOCK_BYTES;
    spool->most_in_memory = MOST_BYTES_IN_MEMORY;
    return spool;
}

Spool *spool_create_in(TempFile *file, const Vector *like, size_t column_count, size_t block_bytes, Arena *arena,
                       Error *error) {
    Spool *spool = make(column_count, arena, error);
    TRY(spool);
    for (size_t i = 0; i < column_count; i++) spool->like[i] = vector_like(like[i].type);
    spool->file = file;
    spool->block_bytes = block_bytes;
    return spool;
}

void spool_charge(Spool *spool, Budget *budget) {
    size_t share = budget_memory_limit(budget) / 8;
    spool->claim.budget = spool->own_file.budget = budget;
    spool->most_in_memory = MIN(spool->most_in_memory, share);
    spool->block_bytes = MIN(spool->block_bytes, share);
}

static bool close_block(Spool *spool, Error *error) {
    if (spool->open_rows == 0) return true;
    Text bytes = buffer_text(&spool->open_block);
    Block block = {spool->open_rows, bytes.length};
    TRY(buffer_check(&spool->open_block, error));
    size_t held = spool->arena.size + bytes.length;
    if (bytes.length == 0 || (held <= spool->most_in_memory && claim_hold(&spool->claim, held)))
        TRY(block.bytes = arena_copy(&spool->arena, bytes.data, bytes.length, error));
    else
        TRY(temp_file_append(spool->file, bytes, &block.offset, error));
    spool->most_rows = MAX(spool->most_rows, spool->open_rows);
    spool->open_rows = 0;
    spool->closed_size += bytes.length;
    buffer_clear(&spool->open_block);
    return list_push_made(&spool->arena, &spool->blocks, arena_copy(&spool->arena, &block, sizeof block, error), error);
}

void spool_limit_memory(Spool *spool, size_t bytes) { spool->most_in_memory = MIN(spool->most_in_memory, bytes); }

uint64_t spool_size(const Spool *spool) { return spool->closed_size + spool->open_block.length; }

bool spool_finish(Spool *spool, Error *error) {
    TRY(close_block(spool, error));
    buffer_free(&spool->open_block);
    return true;
}

static size_t limb_bytes(const Numeric *numeric) {
    return numeric->kind == NUMERIC_BIG ? (size_t)abs(numeric->limb_count) * sizeof(uint64_t) : 0;
}

static size_t packed_size(const Vector *vector, size_t row) {
    if (vector->nulls[row]) return 1;
    if (vector->storage == STORAGE_TEXT) return 1 + sizeof(uint32_t) + vector->texts[row].length;
    if (vector->storage == STORAGE_NUMERIC) return 1 + sizeof(Numeric) + limb_bytes(&vector->numerics[row]);
    return 1 + storage_width(vector->storage);
}

static inline char *put(char *at, const void *data, size_t size) {
    bytes_copy(at, data, size);
    return at + size;
}

static inline void pack(const Vector *vector, size_t row, Buffer *out) {
    size_t size = packed_size(vector, row);
    char *at = buffer_reserve(out, size);
    if (at == NULL) return;
    out->length += size;
    *at++ = (char)vector->nulls[row];
    if (size == 1) return;
    if (vector->storage <= STORAGE_FLOAT) {
        put(at, &vector->ints[row], sizeof(int64_t));
    } else if (vector->storage == STORAGE_TEXT) {
        uint32_t length = (uint32_t)vector->texts[row].length;
        put(put(at, &length, sizeof length), vector->texts[row].data, length);
    } else {
        at = put(at, &vector->numerics[row], sizeof(Numeric));
        if (size > 1 + sizeof(Numeric)) put(at, vector->numerics[row].limbs, size - 1 - sizeof(Numeric));
    }
}

static inline const char *unpack(const char *at, Vector *vector, size_t row) {
    vector->nulls[row] = *at++ != 0;
    if (vector->nulls[row]) return at;
    if (vector->storage <= STORAGE_FLOAT) {
        memcpy(&vector->ints[row], at, sizeof(int64_t));
        return at + sizeof(int64_t);
    }
    if (vector->storage == STORAGE_TEXT) {
        uint32_t length;
        memcpy(&length, at, sizeof length);
        vector->texts[row] = (Text){at + sizeof length, length};
        return at + sizeof length + length;
    }
    Numeric *numeric = memcpy(&vector->numerics[row], at, sizeof(Numeric)); /* or an interval, which is as wide */
    at += sizeof(Numeric);
    if (vector->storage != STORAGE_NUMERIC || numeric->kind != NUMERIC_BIG) return at;
    numeric->limbs = at;
    return at + limb_bytes(numeric);
}

static bool end_row(Spool *spool, Error *error) {
    return (++spool->open_rows < BATCH_CAPACITY && spool->open_block.length < spool->block_bytes) ||
           close_block(spool, error);
}

bool spool_add_row(Spool *spool, const Value *row, Error *error) {
    for (size_t i = 0; i < spool->column_count; i++) {
        Value value = row[i];
        pack(&(Vector){.data = &value, .nulls = &value.is_null, .storage = spool->like[i].storage}, 0,
             &spool->open_block);
    }
    return end_row(spool, error);
}

bool spool_add_batch(Spool *spool, const Batch *rows, Error *error) {
    for (size_t row = 0; row < rows->row_count; row++) {
        for (size_t i = 0; i < spool->column_count; i++) pack(&rows->columns[i], rows->rows[row], &spool->open_block);
        TRY(end_row(spool, error));
    }
    return true;
}

static void reader_free(void *reader) { buffer_free(&((SpoolReader *)reader)->bytes); }

SpoolReader *spool_open(Spool *spool, Arena *arena, Error *error) {
    SpoolReader *reader = arena_copy(arena, &(SpoolReader){spool}, sizeof *reader, error);
    TRY(reader && spool_finish(spool, error) && arena_defer(arena, reader_free, reader, error));
    TRY(reader->vectors = arena_array(arena, spool->column_count, sizeof *reader->vectors, error));
    for (size_t i = 0; i < spool->column_count; i++)
        TRY(vector_init(&reader->vectors[i], spool->like[i].type, spool->most_rows, arena, error));
    return reader;
}

void spool_rewind(SpoolReader *reader) { reader->next_block = 0; }

static const char *load_block(SpoolReader *reader, const Block *block, Error *error) {
    if (block->bytes != NULL) return block->bytes;
    char *room = buffer_reserve(&reader->bytes, block->size);
    TRY(buffer_check(&reader->bytes, error));
    return temp_file_read(reader->spool->file, block->offset, room, block->size, error) ? room : NULL;
}

bool spool_read(SpoolReader *reader, Batch *out, Error *error) {
    const Spool *spool = reader->spool;
    *out = (Batch){reader->vectors, spool->column_count, batch_all_rows, 0};
    if (reader->next_block == spool->blocks.count) return true;
    const Block *block = spool->blocks.items[reader->next_block++];
    const char *at = load_block(reader, block, error);
    TRY(at);
    for (size_t row = 0; row < block->row_count; row++) {
        for (size_t i = 0; i < spool->column_count; i++) at = unpack(at, &reader->vectors[i], row);
    }
    out->row_count = block->row_count;
    return true;
}
