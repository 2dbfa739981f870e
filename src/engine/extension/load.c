/* engine/extension/load.c: which extensions an engine has, kept in step with its catalog.
 *
 * A set is published before the catalog's version grows, or under the mutex that a reader of the new version then waits
 * for. So no plan of the new version is made under the old set. */
#include <dlfcn.h>

#include "base/memory.h"
#include "engine/extension/context.h"

#define ENTRY_POINT "weir_extension_init"

typedef void Initializer(weir_context *);

struct Extensions {
    const ExtensionSet *_Atomic current;
    _Atomic uint64_t synced; /* one more than the version of the catalog that `current` matches */
    pthread_mutex_t mutex;   /* guards every change */
    Arena arena;             /* owns every set and extension that there has been */
};

Extensions *extensions_create(Error *error) {
    Extensions *extensions = memory_alloc(1, sizeof *extensions, error);
    if (extensions != NULL) pthread_mutex_init(&extensions->mutex, NULL);
    return extensions;
}

void extensions_destroy(Extensions *extensions) {
    if (extensions == NULL) return;
    arena_free(&extensions->arena);
    pthread_mutex_destroy(&extensions->mutex);
    free(extensions);
}

/* ---- One extension ---- */

static void close_extension(void *object) {
    Extension *extension = object;
    arena_free(&extension->arena); /* first, as that may call into the library */
    if (extension->library != NULL) dlclose(extension->library);
    free(extension);
}

static Extension *make_extension(Engine *engine, const char *target, Error *error) {
    Extension *extension = memory_alloc(1, sizeof *extension, error);
    TRY(extension);
    extension->engine = engine;
    if ((extension->name = extension_name(target, &extension->arena, error)) != NULL &&
        (extension->target = arena_strdup(&extension->arena, target, error)) != NULL)
        return extension;
    close_extension(extension);
    return NULL;
}

static Initializer *open_library(Extension *extension, Error *error) {
    extension->library = dlopen(extension->path, RTLD_NOW | RTLD_LOCAL);
    TRY(extension->library != NULL || error_set(error, SQLSTATE_SYSTEM_ERROR, "%s", dlerror()));
    Initializer *init = (Initializer *)dlsym(extension->library, ENTRY_POINT);
    TRY(init != NULL ||
        error_set(error, SQLSTATE_UNDEFINED_FUNCTION, "\"%s\" does not export " ENTRY_POINT, extension->path));
    return init;
}

static bool has_function(const Extension *extension, const Function *wanted) {
    LIST_EACH (const Function, function, extension->functions) {
        if (function != wanted && string_equal(function->name, wanted->name) &&
            memcmp(function->args, wanted->args, sizeof wanted->args) == 0)
            return true;
    }
    return false;
}

static bool check_functions(const Extension *extension, const Extension *other, Error *error) {
    LIST_EACH (const Function, function, extension->functions) {
        if (has_function(other, function))
            return error_set(error, SQLSTATE_DUPLICATE_FUNCTION,
                             "extension \"%s\" already has a function %s with the same argument types", other->name,
                             function->name);
    }
    return true;
}

/* A NULL `init` is that of its file, which has been located. */
static bool start_extension(Extension *extension, Initializer *init, List others, Error *error) {
    if (init == NULL) TRY(init = open_library(extension, error));
    Hook loader = {extension, extension->name};
    Context context = context_make(&loader, STAGE_LOADING, &extension->arena, error);
    init(&context.base);
    TRY(context_finish(&context) && check_functions(extension, extension, error));
    LIST_EACH (const Extension, other, others) TRY(check_functions(extension, other, error));
    return true;
}

static bool explain_failure(const char *name, Error *error) {
    if (error_is(error, SQLSTATE_OUT_OF_MEMORY)) return false;
    Error cause = *error;
    error_write(error, 0, cause.sqlstate, "could not load extension \"%s\": %s", name, cause.message);
    return error_hint(error, "%s", cause.hint);
}

/* ---- Sets ---- */

static List current_list(const Extensions *extensions) {
    const ExtensionSet *set = atomic_load(&extensions->current);
    return set != NULL ? set->extensions : (List){0};
}

static Extension *find_named(List extensions, const char *name) {
    LIST_EACH (Extension, extension, extensions) {
        if (string_equal(extension->name, name)) return extension;
    }
    return NULL;
}

static void destroy_registry(void *registry) { registry_destroy(registry); }

static bool add_functions(Engine *engine, ExtensionSet *set, const Extension *extension, Error *error) {
    if (extension->functions.count > 0 && set->functions == engine->functions) {
        TRY(set->functions = registry_copy(engine->functions, error));
        TRY(arena_defer(&engine->extensions->arena, destroy_registry, set->functions, error));
    }
    LIST_EACH (const Function, function, extension->functions) TRY(registry_add(set->functions, function, error));
    return true;
}

static bool make_set(Engine *engine, List members, const ExtensionSet **out, Error *error) {
    Arena *arena = &engine->extensions->arena;
    *out = NULL;
    if (members.count == 0) return true;
    ExtensionSet *set = arena_alloc(arena, sizeof *set, error);
    TRY((*out = set) && list_copy(arena, members, &set->extensions, error));
    set->functions = engine->functions;
    LIST_EACH (const Extension, extension, members) {
        if (extension->failure != NULL && set->missing == NULL) set->missing = extension;
        for (size_t kind = 0; kind < WEIR_HOOK_KINDS; kind++)
            TRY(list_extend(arena, &set->hooks[kind], extension->hooks[kind], error));
        TRY(add_functions(engine, set, extension, error));
    }
    return true;
}

/* ---- Following the catalog ---- */

static Extension *stand_in(Engine *engine, const StoredExtension *stored, const Error *cause, Error *error) {
    Extension *extension = make_extension(engine, stored->target, error);
    TRY(extension && arena_defer(&engine->extensions->arena, close_extension, extension, error));
    return (extension->failure = arena_strdup(&extension->arena, cause->message, error)) != NULL ? extension : NULL;
}

static Extension *open_stored(Engine *engine, const StoredExtension *stored, List others, Error *error) {
    Error cause;
    Extension *extension = make_extension(engine, stored->target, error);
    TRY(extension);
    if (extension_locate(extension, &cause) && start_extension(extension, NULL, others, &cause))
        return arena_defer(&engine->extensions->arena, close_extension, extension, error) ? extension : NULL;
    close_extension(extension);
    TRY(!error_is(&cause, SQLSTATE_OUT_OF_MEMORY) || error_out_of_memory(error));
    return stand_in(engine, stored, &cause, error);
}

static bool stays(Extension *extension, List listed) {
    const StoredExtension *found = NULL;
    LIST_EACH (const StoredExtension, stored, listed) {
        if (string_equal(stored->name, extension->name)) found = stored;
    }
    extension->is_stored = found != NULL;
    return extension->is_for_this_run || (found != NULL && string_equal(found->target, extension->target));
}

/* With the mutex held. */
static bool follow_catalog(Engine *engine, Arena *scratch, Error *error) {
    List before = current_list(engine->extensions), listed = {0}, members = {0};
    TRY(catalog_list_extensions(engine->catalog, scratch, &listed, error));
    LIST_EACH (Extension, extension, before) {
        if (stays(extension, listed)) TRY(list_push(scratch, &members, extension, error));
    }
    LIST_EACH (const StoredExtension, stored, listed) {
        if (find_named(members, stored->name) != NULL) continue;
        Extension *extension = open_stored(engine, stored, members, error);
        TRY(list_push_made(scratch, &members, extension, error));
        extension->is_stored = true;
    }
    if (lists_equal(before, members)) return true;
    const ExtensionSet *set;
    TRY(make_set(engine, members, &set, error));
    atomic_store(&engine->extensions->current, set);
    return true;
}

bool extensions_refresh(Connection *connection, uint64_t catalog_version, Error *error) {
    Engine *engine = connection->engine;
    Extensions *extensions = engine->extensions;
    if (atomic_load(&extensions->synced) <= catalog_version) {
        Arena scratch = {0};
        pthread_mutex_lock(&extensions->mutex);
        bool is_synced = atomic_load(&extensions->synced) > catalog_version;
        if (!is_synced && (is_synced = follow_catalog(engine, &scratch, error)))
            atomic_store(&extensions->synced, catalog_version + 1);
        pthread_mutex_unlock(&extensions->mutex);
        arena_free(&scratch);
        TRY(is_synced);
    }
    const ExtensionSet *set = atomic_load(&extensions->current);
    if (set == connection->extensions) return true;
    connection->extensions = set;
    connection->environment.functions = set != NULL ? set->functions : engine->functions;
    if (set != NULL && set->missing != NULL)
        connection_notice(connection, SEVERITY_WARNING, SQLSTATE_WARNING,
                          "extension \"%s\" could not be loaded, so no table can be used: %s", set->missing->name,
                          set->missing->failure);
    return true;
}

/* ---- LOAD and UNLOAD ---- */

/* Makes a set in which `to` has the place of `from`. Either may be NULL. */
static bool replace_member(Engine *engine, const Extension *from, const Extension *to, Arena *scratch,
                           const ExtensionSet **out, Error *error) {
    List before = current_list(engine->extensions), members = {0};
    LIST_EACH (const Extension, member, before) {
        if (member != from || to != NULL) TRY(list_push(scratch, &members, member == from ? to : member, error));
    }
    if (from == NULL) TRY(list_push(scratch, &members, to, error));
    return make_set(engine, members, out, error);
}

static bool remember(Extension *extension, bool is_stored, Error *error) {
    Catalog *catalog = extension->engine->catalog;
    if (is_stored) TRY(catalog_add_extension(catalog, (StoredExtension){extension->name, extension->target}, error));
    extension->is_stored |= is_stored;
    extension->is_for_this_run |= !is_stored;
    return true;
}

/* Sets NULL for `*made` once the engine owns it. */
static bool load(Engine *engine, LoadRequest request, Extension **made, Arena *scratch, Error *error) {
    Extension *extension = *made;
    TRY(follow_catalog(engine, scratch, error));
    List others = current_list(engine->extensions);
    Extension *namesake = find_named(others, extension->name);
    if (request.init == NULL && !extension_locate(extension, error)) return explain_failure(extension->name, error);
    if (namesake != NULL && namesake->failure == NULL) {
        if (namesake->path != NULL && extension->path != NULL && string_equal(namesake->path, extension->path))
            return remember(namesake, request.is_stored, error);
        error_write(error, 0, SQLSTATE_DUPLICATE_OBJECT, "another extension named \"%s\" is loaded", extension->name);
        return error_hint(error, "UNLOAD it first.");
    }
    if (!start_extension(extension, request.init, others, error)) return explain_failure(extension->name, error);
    *made = NULL;
    const ExtensionSet *set;
    TRY(arena_defer(&engine->extensions->arena, close_extension, extension, error));
    TRY(replace_member(engine, namesake, extension, scratch, &set, error) &&
        remember(extension, request.is_stored, error));
    atomic_store(&engine->extensions->current, set);
    catalog_touch(engine->catalog);
    return true;
}

bool extensions_load(Engine *engine, LoadRequest request, Error *error) {
    Extension *made = make_extension(engine, request.target, error);
    TRY(made);
    Arena scratch = {0};
    pthread_mutex_lock(&engine->extensions->mutex);
    bool is_loaded = load(engine, request, &made, &scratch, error);
    pthread_mutex_unlock(&engine->extensions->mutex);
    if (made != NULL) close_extension(made);
    arena_free(&scratch);
    return is_loaded;
}

static bool unload(Engine *engine, const char *target, bool with_data, Arena *scratch, Error *error) {
    const char *name = extension_name(target, scratch, error);
    TRY(name && follow_catalog(engine, scratch, error));
    const Extension *extension = find_named(current_list(engine->extensions), name);
    if (extension == NULL) return error_set(error, SQLSTATE_UNDEFINED_OBJECT, "extension \"%s\" is not loaded", name);
    const ExtensionSet *set;
    TRY(replace_member(engine, extension, NULL, scratch, &set, error) &&
        catalog_remove_extension(engine->catalog, name, with_data, error));
    atomic_store(&engine->extensions->current, set);
    return true;
}

bool extensions_unload(Engine *engine, const char *target, bool with_data, Error *error) {
    Arena scratch = {0};
    pthread_mutex_lock(&engine->extensions->mutex);
    bool is_unloaded = unload(engine, target, with_data, &scratch, error);
    pthread_mutex_unlock(&engine->extensions->mutex);
    arena_free(&scratch);
    return is_unloaded;
}
