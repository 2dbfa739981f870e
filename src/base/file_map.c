#include "base/file_map.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/memory.h"

enum { LEAST_RESIDENT = 4 << 20, MOST_RESIDENT = 256 << 20, PAGES_AT_ONCE = 512 };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

/* ---- Changed pages ---- */

/* Never kept open: after a fork it would describe the parent. */
static int open_page_table(void) { return open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC); }

static bool read_page_table(int table, const void *start, uint64_t *entries, size_t count) {
    size_t size = count * sizeof *entries;
    return pread(table, entries, size, (off_t)((uintptr_t)start / page_size() * sizeof *entries)) == (ssize_t)size;
}

/* The first store to a page of a private mapping replaces the file's page by a copy. */
static bool is_changed(uint64_t entry) {
    enum { FILE_BIT = 61, SWAPPED_BIT = 62, PRESENT_BIT = 63 };
    return ((entry >> PRESENT_BIT | entry >> SWAPPED_BIT) & ~(entry >> FILE_BIT) & 1) != 0;
}

/* The stack is known to be changed. */
static bool can_find_changes(void) {
    uint64_t entry = 0;
    int table = open_page_table();
    if (table < 0) return false;
    bool is_read = read_page_table(table, &entry, &entry, 1);
    close(table);
    return is_read && is_changed(entry);
}

static bool writes_in_place(const TempFile *file) {
    struct statfs system;
    return fstatfs(file->descriptor, &system) == 0 &&
           (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC || system.f_type == TMPFS_MAGIC);
}

static bool fail_page_table(Error *error) {
    return error_set(error, SQLSTATE_IO_ERROR, "could not read /proc/self/pagemap: %m");
}

static bool write_changes(const FileMap *map, const Mapping *mapping, int table, Error *error) {
    size_t page = page_size();
    for (size_t done = 0; done < mapping->size; done += PAGES_AT_ONCE * page) {
        uint64_t entries[PAGES_AT_ONCE];
        size_t count = MIN((mapping->size - done) / page, PAGES_AT_ONCE);
        TRY(read_page_table(table, mapping->start + done, entries, count) || fail_page_table(error));
        for (size_t first = 0, end = 0; first < count; first = ++end) {
            while (end < count && is_changed(entries[end])) end++;
            size_t at = done + first * page;
            Text run = {mapping->start + at, (end - first) * page};
            if (run.length > 0) TRY(temp_file_write(&map->file, mapping->offset + at, run, error));
        }
    }
    return true;
}

/* ---- Trimming ---- */

/* Of the whole process; SIZE_MAX if that is not known. Only with shared mappings are all our pages those of a file. */
static size_t resident_bytes(const FileMap *map) {
    enum { ALL_FIELD = 2, FILES_FIELD = 3 };
    char text[128] = {0}, *at = text;
    size_t pages = 0;
    if (map->statistics < 0 || pread(map->statistics, text, sizeof text - 1, 0) <= 0) return SIZE_MAX;
    for (int field = map->is_private ? ALL_FIELD : FILES_FIELD; field > 0; field--)
        pages = (size_t)strtoull(at, &at, 10);
    return pages * page_size();
}

/* The pages stay in the kernel's cache, which writes them out when it needs the room. */
static bool release_pages(FileMap *map, Error *error) {
    int table = map->is_private ? open_page_table() : -1;
    bool ok = !map->is_private || table >= 0 || fail_page_table(error);
    for (const Mapping *each = map->mappings; ok && each != NULL; each = each->next) {
        ok = !map->is_private || write_changes(map, each, table, error);
        if (ok) madvise(each->start, each->size, MADV_DONTNEED);
    }
    if (table >= 0) close(table);
    map->is_behind = !ok;
    map->least_resident = resident_bytes(map);
    return ok;
}

void file_map_trim(FileMap *map) {
    if (map->mappings == NULL) return;
    size_t resident = resident_bytes(map), limit = budget_memory_limit(map->file.budget);
    map->least_resident = MIN(map->least_resident, resident);
    if (resident != SIZE_MAX && resident - map->least_resident < MIN(MAX(limit / 4, LEAST_RESIDENT), MOST_RESIDENT))
        return;
    Error ignored; /* file_map_check meets it again */
    release_pages(map, &ignored);
}

bool file_map_check(FileMap *map, Error *error) { return !map->is_behind || release_pages(map, error); }

/* ---- Mappings ---- */

static bool place(FileMap *map, Mapping *mapping, Error *error) {
    TRY(temp_file_extend(&map->file, mapping->size, &mapping->offset, error));
    if (map->mappings == NULL) map->is_private = !writes_in_place(&map->file) && can_find_changes();
    mapping->start =
        mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, map->is_private ? MAP_PRIVATE | MAP_NORESERVE : MAP_SHARED,
             map->file.descriptor, (off_t)mapping->offset);
    if (mapping->start != MAP_FAILED) return true;
    temp_file_discard(&map->file, mapping->offset, mapping->size);
    return error_out_of_memory(error);
}

Mapping *file_map_add(FileMap *map, size_t size, Error *error) {
    TRY(file_map_check(map, error));
    size_t page = page_size();
    Mapping *mapping = memory_alloc(1, sizeof *mapping, error);
    TRY(mapping);
    *mapping = (Mapping){.size = (size + page - 1) / page * page, .next = map->mappings, .link = &map->mappings};
    if (!place(map, mapping, error)) {
        free(mapping);
        if (map->mappings == NULL) temp_file_close(&map->file);
        return NULL;
    }
    if (mapping->next != NULL) {
        mapping->next->link = &mapping->next;
    } else {
        map->statistics = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
        map->least_resident = resident_bytes(map);
    }
    return map->mappings = mapping;
}

void file_map_remove(FileMap *map, Mapping *mapping) {
    *mapping->link = mapping->next;
    if (mapping->next != NULL) mapping->next->link = mapping->link;
    munmap(mapping->start, mapping->size);
    temp_file_discard(&map->file, mapping->offset, mapping->size);
    free(mapping);
    if (map->mappings != NULL) return;
    temp_file_close(&map->file);
    if (map->statistics >= 0) close(map->statistics);
    map->is_behind = false;
}
