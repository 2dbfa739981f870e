/* system/tables/zones.c: pg_timezone_names, from the system's tzdata. */
#include <dirent.h>

#include "system/tables/tables.h"
#include "types/datetime/zone.h"

#ifndef WEIR_ZONEINFO
#define WEIR_ZONEINFO "/usr/share/zoneinfo"
#endif

enum { DEEPEST_ZONE = 3 };

static void close_folder(void *folder) { closedir(folder); }

/* A zone's name starts with a capital, which leaves out the index files and the copies in posix/ and right/. */
static bool list_zone_names(const char *name, int depth, Arena *arena, List *out, Error *error) {
    const char *path = arena_printf(arena, error, WEIR_ZONEINFO "/%s", name);
    TRY(path);
    DIR *folder = depth < DEEPEST_ZONE ? opendir(path) : NULL;
    if (folder == NULL) return depth == 0 || list_push(arena, out, name, error);
    TRY(arena_defer(arena, close_folder, folder, error));
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] < 'A' || entry->d_name[0] > 'Z') continue;
        const char *inner = arena_printf(arena, error, "%s%s%s", name, depth > 0 ? "/" : "", entry->d_name);
        TRY(inner != NULL && list_zone_names(inner, depth + 1, arena, out, error));
    }
    return true;
}

static bool fill_zones(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    List names = {0};
    TRY(list_zone_names("", 0, &row->arena, &names, error));
    LIST_EACH (const char, name, names) {
        const TimeZone *zone;
        TRY(zone_lookup(row->environment, text_of(name), &zone, error));
        if (zone == NULL) continue;
        const ZoneOffset *offset = zone_offset_at(zone, row->environment->transaction_time);
        row_put_text(row, "name", name);
        row_put_text(row, "abbrev", offset->abbreviation);
        row_put(row, "utc_offset", (Value){.interval = {offset->seconds * INT64_C(1000000)}});
        row_put_bool(row, "is_dst", offset->is_daylight);
        TRY(row_emit(row));
    }
    return true;
}

const SystemTable zone_tables[] = {
    {"pg_timezone_names", 12126, "name:text abbrev:text utc_offset:interval is_dst:bool", fill_zones, TABLE_IS_VIEW},
    {0},
};
