#include "source/mirror.h"

#include "source/option.h"

const Mirror *mirror_parse(const char *text, Arena *arena, Error *error) {
    Mirror *mirror = arena_alloc(arena, sizeof *mirror, error);
    char *rest = mirror != NULL ? arena_strdup(arena, text, error) : NULL;
    TRY(rest && (mirror->text = arena_strdup(arena, text, error)));
    mirror->cluster = strsep(&rest, ".");
    /* Trino has every name in lower case. */
    for (char *at = rest; at != NULL && *at != '\0'; at++) *at = ascii_lower(*at);
    mirror->catalog = strsep(&rest, ".");
    mirror->schema = strsep(&rest, ".");
    if (mirror->cluster[0] != '\0' && mirror->catalog != NULL && mirror->catalog[0] != '\0' &&
        (mirror->schema == NULL || mirror->schema[0] != '\0') && rest == NULL)
        return mirror;
    option_report_invalid(MIRROR_OPTION, text, "a Trino source and one of its catalogs, as in 'cluster.crm'", error);
    return NULL;
}
