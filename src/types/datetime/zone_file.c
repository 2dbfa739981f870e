/* types/datetime/zone_file.c: lists and finds the zones' files in tzdata, and reads their TZif format (RFC 8536). */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "types/datetime/zone_data.h"

#ifndef WEIR_ZONEINFO
#define WEIR_ZONEINFO "/usr/share/zoneinfo"
#endif

enum { DEEPEST_ZONE = 3 };
enum { HEADER_BYTES = 44, OFFSET_BYTES = 6, MAX_FILE_BYTES = 1 << 20, MAX_OFFSET_SECONDS = 26 * 3600 };

/* Opens the folder's entry that matches `part` in any case, and overwrites `part` with its spelling. Closes the folder.
 * Only listed entries are opened, and never ".." or "localtime", so no name leads out of tzdata. */
static int open_entry(int folder, char *part, size_t length) {
    DIR *listing = fdopendir(folder);
    if (listing == NULL) {
        close(folder);
        return -1;
    }
    int file = -1;
    for (const struct dirent *entry; file < 0 && (entry = readdir(listing)) != NULL;) {
        if (entry->d_name[0] == '.' || string_equal(entry->d_name, "localtime")) continue;
        if (!text_is_folded((Text){part, length}, entry->d_name)) continue;
        memcpy(part, entry->d_name, length);
        file = openat(folder, entry->d_name, O_RDONLY | O_CLOEXEC);
    }
    closedir(listing);
    return file;
}

static int open_zone(char *name) {
    int file = open(WEIR_ZONEINFO, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    for (char *part = name; file >= 0; part++) {
        size_t length = strcspn(part, "/");
        file = open_entry(file, part, length);
        part += length;
        if (*part == '\0') break;
    }
    return file;
}

/* Leaves `contents` empty if it is no file that could be a zone. */
static bool read_file(int file, Arena *arena, Text *contents, Error *error) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES) return true;
    char *bytes = arena_bytes(arena, (size_t)status.st_size, error);
    TRY(bytes);
    if (read(file, bytes, (size_t)status.st_size) == status.st_size) *contents = (Text){bytes, (size_t)status.st_size};
    return true;
}

typedef struct Block {
    size_t transition_count, offset_count, name_bytes, leap_count;
    const char *times, *offset_indexes, *offsets, *names;
} Block;

/* Takes a header and its data from the front of `rest`. */
static bool take_block(Text *rest, size_t time_bytes, Block *block) {
    TRY(rest->length >= HEADER_BYTES && text_starts_with(*rest, "TZif"));
    uint64_t counts[6];
    for (size_t i = 0; i < COUNT_OF(counts); i++) counts[i] = bytes_read_big_endian(rest->data + 20 + 4 * i, 4);
    *block = (Block){
        .leap_count = counts[2], .transition_count = counts[3], .offset_count = counts[4], .name_bytes = counts[5]};
    uint64_t size = HEADER_BYTES + counts[0] + counts[1] + counts[2] * (time_bytes + 4) + counts[3] * (time_bytes + 1) +
                    counts[4] * OFFSET_BYTES + counts[5];
    TRY(size <= rest->length);
    block->times = rest->data + HEADER_BYTES;
    block->offset_indexes = block->times + block->transition_count * time_bytes;
    block->offsets = block->offset_indexes + block->transition_count;
    block->names = block->offsets + block->offset_count * OFFSET_BYTES;
    *rest = text_slice(*rest, size, rest->length);
    return true;
}

static int32_t block_seconds(const Block *block, size_t index) {
    return (int32_t)bytes_read_big_endian(block->offsets + index * OFFSET_BYTES, 4);
}

/* Timestamps have no leap seconds, so the zones that count them are of no use. */
static bool block_is_usable(const Block *block) {
    TRY(block->leap_count == 0 && block->offset_count > 0);
    TRY(block->name_bytes > 0 && block->names[block->name_bytes - 1] == '\0');
    for (size_t i = 0; i < block->transition_count; i++) TRY((uint8_t)block->offset_indexes[i] < block->offset_count);
    for (size_t i = 0; i < block->offset_count; i++) {
        TRY((uint8_t)block->offsets[i * OFFSET_BYTES + 5] < block->name_bytes);
        TRY(block_seconds(block, i) >= -MAX_OFFSET_SECONDS && block_seconds(block, i) <= MAX_OFFSET_SECONDS);
    }
    return true;
}

static bool read_transitions(const Block *block, Arena *arena, TimeZone *zone, Error *error) {
    const char *names = arena_copy(arena, block->names, block->name_bytes, error);
    ZoneOffset *offsets = arena_array(arena, block->offset_count, sizeof *offsets, error);
    ZoneTransition *transitions = arena_array(arena, block->transition_count, sizeof *transitions, error);
    TRY(names && offsets && transitions);
    for (size_t i = 0; i < block->offset_count; i++) {
        const char *entry = block->offsets + i * OFFSET_BYTES;
        offsets[i] = (ZoneOffset){block_seconds(block, i), entry[4] != 0, names + (uint8_t)entry[5]};
    }
    for (size_t i = 0; i < block->transition_count; i++) {
        transitions[i].time = (int64_t)bytes_read_big_endian(block->times + i * 8, 8);
        transitions[i].offset = &offsets[(uint8_t)block->offset_indexes[i]];
    }
    zone->initial = offsets;
    zone->transitions = transitions;
    zone->transition_count = block->transition_count;
    return true;
}

static bool load(Text name, Arena *scratch, Arena *arena, const TimeZone **out, Error *error) {
    char *spelling = arena_string(scratch, name, error);
    TRY(spelling);
    int file = open_zone(spelling);
    if (file < 0) return true;
    Text rest = {0};
    bool was_read = read_file(file, scratch, &rest, error);
    close(file);
    TRY(was_read);

    /* The data comes twice: with 32-bit times for old readers, then with 64-bit ones. */
    Block block;
    if (!take_block(&rest, 4, &block) || !take_block(&rest, 8, &block) || !block_is_usable(&block)) return true;
    TimeZone *zone = arena_alloc(arena, sizeof *zone, error);
    const char *footer = arena_string(scratch, text_trim(rest), error);
    TRY(zone && footer && (zone->name = arena_strdup(arena, spelling, error)));
    TRY(read_transitions(&block, arena, zone, error) && zone_rule_parse(footer, arena, &zone->rule, error));
    *out = zone;
    return true;
}

bool zone_file_load(Text name, Arena *arena, const TimeZone **out, Error *error) {
    Arena scratch = {0};
    *out = NULL;
    bool ok = load(name, &scratch, arena, out, error);
    arena_free(&scratch);
    return ok;
}

static void close_folder(void *folder) { closedir(folder); }

/* A zone's name starts with a capital, which leaves out the index files and the copies in posix/ and right/. */
static bool list_names(const char *name, int depth, Arena *arena, List *out, Error *error) {
    const char *path = arena_printf(arena, error, WEIR_ZONEINFO "/%s", name);
    TRY(path);
    DIR *folder = depth < DEEPEST_ZONE ? opendir(path) : NULL;
    if (folder == NULL) return depth == 0 || list_push(arena, out, name, error);
    TRY(arena_defer(arena, close_folder, folder, error));
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] < 'A' || entry->d_name[0] > 'Z') continue;
        const char *inner = arena_printf(arena, error, "%s%s%s", name, depth > 0 ? "/" : "", entry->d_name);
        TRY(inner != NULL && list_names(inner, depth + 1, arena, out, error));
    }
    return true;
}

bool zone_list_names(Arena *arena, List *out, Error *error) { return list_names("", 0, arena, out, error); }
