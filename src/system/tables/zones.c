/* system/tables/zones.c: pg_timezone_names, from the system's tzdata. */
#include "system/tables/tables.h"
#include "types/datetime/zone.h"

static bool fill_zones(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    List names = {0};
    TRY(zone_list_names(&row->arena, &names, error));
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
