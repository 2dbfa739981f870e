/* source/source.c: makes a Source from its URI, and counts its references. */
#include "source/source.h"

#include "base/memory.h"
#include "source/csv/csv.h"
#include "source/csv/folder.h"
#include "source/h2/h2.h"
#include "source/odbc/odbc.h"
#include "source/pool.h"
#include "source/postgres/postgres.h"
#include "source/settings.h"
#include "source/sqlite/sqlite.h"
#include "source/trino/trino.h"

typedef struct UriForm {
    const char *scheme, *extension; /* one of the two */
    const SourceOps *ops;
} UriForm;

static const UriForm uri_forms[] = {
    {"postgresql://", NULL, &postgres_ops},
    {"postgres://", NULL, &postgres_ops},
    {"h2://", NULL, &h2_ops},
    {"trino://", NULL, &trino_ops},
    {"odbc:", NULL, &odbc_ops},
    {"sqlite:", NULL, &sqlite_ops},
    {NULL, ".db", &sqlite_ops},
    {NULL, ".sqlite", &sqlite_ops},
    {NULL, ".sqlite3", &sqlite_ops},
    {"csv:", NULL, &csv_ops},
};

/* Shows no more of the URI than is sure to hold no password. */
static void report_unknown_uri(const char *uri, Error *error) {
    size_t scheme = strspn(uri, "abcdefghijklmnopqrstuvwxyz0123456789+-");
    if (scheme > 0 && uri[scheme] == ':') {
        error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "unsupported kind of source \"%.*s\"", (int)scheme, uri);
    } else if (strpbrk(uri, ":=@") == NULL) {
        error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot tell what kind of source \"%s\" is", uri);
    } else {
        error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot tell what kind of source the URI names");
    }
    error_write_hint(
        error,
        "Use postgresql://user@host/database, h2://user@host:port/database, trino://user@host:port/catalog/schema, "
        "odbc:DSN=name, sqlite:PATH or csv:PATH.");
}

static const SourceOps *find_ops(const char *uri, Error *error) {
    bool may_be_path = strstr(uri, "://") == NULL;
    for (size_t i = 0; i < COUNT_OF(uri_forms); i++) {
        const UriForm *form = &uri_forms[i];
        if (form->scheme != NULL ? text_starts_with(text_of(uri), form->scheme)
                                 : may_be_path && text_ends_with(text_of(uri), form->extension)) {
            return form->ops;
        }
    }
    if (may_be_path && csv_folder_claims(uri)) return &csv_ops;
    report_unknown_uri(uri, error);
    return NULL;
}

static bool configure(Source *source, const char *uri, List options, Error *error) {
    SourceAddress address = {0};
    TRY(source->ops->parse_uri(uri, &source->arena, &address, error));
    source->uri = address.uri;
    source->display_uri = address.display_uri;
    if (source->ops->prepare != NULL) TRY(source->ops->prepare(source, error));
    TRY(settings_read(source, address.connect_timeout, options, error));
    const char *dialect = source->settings.dialect != NULL ? source->settings.dialect : source->ops->dialect;
    if (dialect != NULL) {
        const Dialect *loaded = dialect_load(dialect, &source->arena, error);
        TRY(loaded);
        source->dialect = loaded;
    }
    if (source->ops->connect != NULL) TRY(source->pool = pool_create(source, error));
    return true;
}

Source *source_create_builtin(const char *name, const SourceOps *ops, void *context, Error *error) {
    Source *source = memory_alloc(1, sizeof *source, error);
    TRY(source);
    source->ops = ops;
    source->context = context;
    source->uri = source->display_uri = "";
    source->settings = (SourceSettings){.read_only = true, .metadata_ttl = INT32_MAX};
    atomic_init(&source->references, 1);
    source->name = arena_strdup(&source->arena, name, error);
    if (source->name != NULL) return source;
    source_release(source);
    return NULL;
}

Source *source_create(const char *name, const char *uri, List options, Error *error) {
    const SourceOps *ops = find_ops(uri, error);
    TRY(ops);
    Source *source = source_create_builtin(name, ops, NULL, error);
    if (source != NULL && configure(source, uri, options, error)) return source;
    source_release(source);
    return NULL;
}

bool source_probe(Source *source, Error *error) {
    return source->ops->probe == NULL || source->ops->probe(source, error);
}

Source *source_retain(Source *source) {
    atomic_fetch_add(&source->references, 1);
    return source;
}

void source_release(Source *source) {
    if (source == NULL || atomic_fetch_sub(&source->references, 1) > 1) return;
    pool_destroy(source->pool);
    arena_free(&source->mirror_arena);
    arena_free(&source->arena);
    free(source);
}

static void release_pinned(void *source) { source_release(source); }

bool source_pin(Source *source, Arena *arena, Error *error) {
    return arena_defer(arena, release_pinned, source_retain(source), error);
}

const char *source_kind(const Source *source) { return source->ops->kind; }

const char *source_name_from_uri(const char *uri, Arena *arena, Error *error) {
    const SourceOps *ops = find_ops(uri, error);
    SourceAddress address;
    TRY(ops && ops->parse_uri(uri, arena, &address, error));
    return address.name;
}
