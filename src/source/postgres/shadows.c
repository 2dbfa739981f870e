#include "source/postgres/shadows.h"

#include "source/libpq/catalog_rows.h"

/* Finding them scans the catalog, so a link keeps them as long as a table's metadata would be kept. */
typedef struct Shadows {
    Arena arena;
    List traits; /* of char */
    uint64_t schema_generation;
    int64_t expiry;
} Shadows;

/* PostgreSQL prefers a function or operator that fits the arguments exactly to a built-in one that takes any type or
 * a domain's base type, and it reads count(x) as a cast if there is a type named count. One that needs a type of its
 * own, as citext's do, is never in the way. Users' objects are numbered from 16384. */
static const char shadows_sql[] =
    "SELECT DISTINCT 'shadowed=' || name FROM ("
    "  SELECT proname, proargtypes::oid[] FROM pg_catalog.pg_proc WHERE oid >= 16384"
    "  UNION ALL SELECT oprname, ARRAY[oprleft, oprright] FROM pg_catalog.pg_operator WHERE oid >= 16384"
    "  UNION ALL SELECT typname, NULL FROM pg_catalog.pg_type WHERE oid >= 16384 AND typrelid = 0 AND typarray <> 0"
    ") own(name, arguments)"
    " WHERE (EXISTS (SELECT FROM pg_catalog.pg_proc WHERE proname = name AND oid < 16384 OFFSET 0)"
    "  OR EXISTS (SELECT FROM pg_catalog.pg_operator WHERE oprname = name AND oid < 16384 OFFSET 0))"
    " AND NOT EXISTS (SELECT FROM pg_catalog.pg_type WHERE oid = ANY (arguments) AND oid >= 16384 AND typtype <> 'd')";

static bool load(Link *link, Shadows *shadows, Error *error) {
    const Source *source = link->base.source;
    uint64_t generation = atomic_load(&source->schema_generation);
    if (generation == shadows->schema_generation && clock_monotonic() < shadows->expiry) return true;
    arena_free(&shadows->arena);
    *shadows = (Shadows){.schema_generation = generation};
    TRY(catalog_rows_list_strings(link, shadows_sql, &shadows->arena, &shadows->traits, error));
    shadows->expiry = clock_monotonic() + source->settings.metadata_ttl * 1000;
    return true;
}

bool postgres_add_shadows(Link *link, Description *description) {
    Error *error = description->error;
    if (link->shadows == NULL) {
        Shadows *shadows = arena_alloc(&link->arena, sizeof *shadows, error);
        TRY(shadows && arena_defer(&link->arena, arena_release, &shadows->arena, error));
        link->shadows = shadows;
    }
    return load(link, link->shadows, error) &&
           describe_traits(description, &description->table->traits, link->shadows->traits);
}
