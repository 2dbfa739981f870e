/* source/csv/notes.c: notes are CSV themselves: a line about the file, and one for each column. */
#include "source/csv/notes.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "source/files/io.h"
#include "source/path.h"

#define SIGNATURE "weir notes 1"

enum { STAMPED_BYTES = 64 << 10 };

/* The numbers that follow a line's first field. */
enum { SIZE, CHECKSUM, DELIMITER, ENCODING, TITLE_LINES, HAS_HEADER, KEEPS_BLANK_ROWS, FILE_NUMBERS };
enum { OID, MODIFIER, IS_DECLARED, DECIMALS, ORDERS, COLUMN_NUMBERS };

static const char *path_for(const char *path, Arena *arena, Error *error) {
    const char *name = path_name(path);
    return arena_printf(arena, error, "%.*s.%s.weir", (int)(name - path), path, name);
}

/* Unlike a time, it survives a copy. */
static bool checksum(const CsvLayout *file, int64_t *out, Error *error) {
    Buffer start = {0};
    bool is_read = io_read(file->descriptor, 0, MIN(file->size, STAMPED_BYTES), &start, error);
    *out = (int64_t)crc32(0, (const Bytef *)start.data, (uInt)start.length);
    buffer_free(&start);
    return is_read;
}

static bool damaged(const CsvScanner *scanner, Error *error) {
    error_write(error, 0, SQLSTATE_DATA_CORRUPTED, "file \"%s\" is damaged in line %zu", scanner->path, scanner->line);
    return error_hint(error, "It holds the types of the file of that name. Without it, they are inferred.");
}

/* A field ends at a comma or a line feed, where strtoll stops. */
static bool read_numbers(const CsvScanner *scanner, size_t count, int64_t *out, Error *error) {
    if (scanner->count != count + 1) return damaged(scanner, error);
    for (size_t i = 0; i < count; i++) {
        Text text = scanner->fields[i + 1].text;
        if (text.length == 0 || (!ascii_is_digit(text.data[0]) && text.data[0] != '-')) return damaged(scanner, error);
        out[i] = strtoll(text.data, NULL, 10);
    }
    return true;
}

static bool read_columns(CsvScanner *scanner, Arena *arena, List *out, Error *error) {
    for (;;) {
        int64_t numbers[COLUMN_NUMBERS];
        TRY(csv_scanner_next(scanner, error));
        if (scanner->count == 0) return true;
        TRY(read_numbers(scanner, COLUMN_NUMBERS, numbers, error));
        CsvColumnNote note = {arena_string(arena, scanner->fields[0].text, error),
                              {type_from_oid((uint32_t)numbers[OID]), (int32_t)numbers[MODIFIER]},
                              numbers[IS_DECLARED] != 0,
                              (unsigned)numbers[DECIMALS],
                              (unsigned)numbers[ORDERS]};
        TypeId element = type_element(note.type.id);
        if (element < TYPE_BOOL || element >= TYPE_RECORD || note.type.modifier < -1) return damaged(scanner, error);
        TRY(note.name && list_push_made(arena, out, arena_copy(arena, &note, sizeof note, error), error));
    }
}

static bool read_lines(CsvScanner *scanner, const CsvLayout *file, Arena *arena, CsvNotes *out, Error *error) {
    int64_t numbers[FILE_NUMBERS], sum;
    TRY(csv_scanner_next(scanner, error) && read_numbers(scanner, FILE_NUMBERS, numbers, error));
    if (!text_is(scanner->fields[0].text, SIGNATURE) || (uint64_t)numbers[ENCODING] > CSV_WINDOWS_1252 ||
        numbers[DELIMITER] <= 0 || numbers[DELIMITER] > INT8_MAX || strchr("\"\r\n", (char)numbers[DELIMITER])) {
        return damaged(scanner, error);
    }
    TRY(checksum(file, &sum, error));
    if ((uint64_t)numbers[SIZE] == file->size && numbers[CHECKSUM] == sum) {
        *out = (CsvNotes){.is_current = true,
                          .delimiter = (char)numbers[DELIMITER],
                          .encoding = (CsvEncoding)numbers[ENCODING],
                          .title_lines = (size_t)numbers[TITLE_LINES],
                          .has_header = numbers[HAS_HEADER] != 0,
                          .keeps_blank_rows = numbers[KEEPS_BLANK_ROWS] != 0};
    }
    return read_columns(scanner, arena, &out->columns, error);
}

bool csv_notes_read(FileView *view, const CsvLayout *file, Arena *arena, CsvNotes *out, Error *error) {
    const char *path = path_for(file->path, arena, error);
    int descriptor;
    *out = (CsvNotes){0};
    TRY(path);
    if (strlen(path_name(path)) > NAME_MAX) return true;
    TRY(file_view_read(view, path, &descriptor, error));
    if (descriptor < 0) return true;
    struct stat status;
    CsvScanner scanner = {0};
    bool is_read = (fstat(descriptor, &status) == 0 || io_failed("open file", path, error)) &&
                   csv_scanner_open(&scanner, path, (CsvInput){descriptor, CSV_UTF8, 0, (uint64_t)status.st_size}, ',',
                                    NULL, error) &&
                   read_lines(&scanner, file, arena, out, error);
    csv_scanner_close(&scanner);
    close(descriptor);
    return is_read;
}

static void format_column(const CsvColumnNote *note, Buffer *out) {
    const TypeInfo *info = type_info(type_element(note->type.id));
    buffer_append_quoted(out, text_of(note->name), '"');
    buffer_printf(out, ",%" PRIu32 ",%" PRId32 ",%d,%u,%u\n",
                  type_is_array(note->type.id) ? info->array_oid : info->oid, note->type.modifier, note->is_declared,
                  note->decimals, note->orders);
}

bool csv_notes_write(FileStore *store, const CsvLayout *file, const CsvNotes *notes, Error *error) {
    int64_t sum;
    TRY(checksum(file, &sum, error));
    Buffer text = {0};
    buffer_printf(&text, SIGNATURE ",%" PRIu64 ",%" PRId64 ",%d,%d,%zu,%d,%d\n", file->size, sum, notes->delimiter,
                  notes->encoding, notes->title_lines, notes->has_header, notes->keeps_blank_rows);
    LIST_EACH (const CsvColumnNote, note, notes->columns) format_column(note, &text);
    Arena arena = {0};
    const char *path = path_for(file->path, &arena, error);
    int descriptor = -1;
    struct stat status;
    bool is_written = path != NULL && buffer_check(&text, error) && file_store_put(store, path, &descriptor, error);
    if (is_written && fstat(file->descriptor, &status) == 0) io_copy_access(&status, descriptor);
    is_written = is_written && io_write(descriptor, buffer_text(&text), path, error);
    if (descriptor >= 0) close(descriptor);
    buffer_free(&text);
    arena_free(&arena);
    return is_written;
}

bool csv_notes_remove(FileStore *store, const char *path, Error *error) {
    Arena arena = {0};
    const char *own = path_for(path, &arena, error);
    bool is_removed = own != NULL && (strlen(path_name(own)) > NAME_MAX || file_store_remove(store, own, error));
    arena_free(&arena);
    return is_removed;
}

const CsvColumnNote *csv_notes_find(const CsvNotes *notes, const char *name) {
    LIST_EACH (const CsvColumnNote, note, notes->columns) {
        if (string_equal_folded(note->name, name)) return note;
    }
    return NULL;
}
