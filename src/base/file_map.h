/* base/file_map.h: parts of a temporary file, mapped into memory, of which only so much stays resident.
 *
 * A store to a shared mapping raises SIGBUS if the disk has no room for it, and on a copy-on-write file system setting
 * room aside does not prevent that. So except on file systems that are known to write in place, the mappings are
 * private, and changed pages are written with calls that can fail. No other thread may change a page during a trim. */
#pragma once

#include "base/temp_file.h"

/* Kept apart from its memory, so that a trim touches no page of the file. */
typedef struct Mapping {
    char *start;
    size_t size;
    uint64_t offset;
    struct Mapping *next, **link;
} Mapping;

/* Start as {file}. It holds nothing while it has no mappings. */
typedef struct FileMap {
    TempFile file;
    Mapping *mappings;
    bool is_private;
    bool is_behind;        /* the last trim could not write the changed pages */
    int statistics;        /* /proc/self/statm, or -1 */
    size_t least_resident; /* since the last trim */
} FileMap;

/* Its bytes are zero. */
MUST_CHECK Mapping *file_map_add(FileMap *map, size_t size, Error *error);
void file_map_remove(FileMap *map, Mapping *mapping);

/* Lets go of the pages if too many are in memory. Those that cannot be written stay there, and lose nothing. */
void file_map_trim(FileMap *map);

/* After such a trim, tries again, and fails as temp_file_write does. */
MUST_CHECK bool file_map_check(FileMap *map, Error *error);
