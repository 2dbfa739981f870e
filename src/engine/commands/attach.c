/* engine/commands/attach.c: ATTACH, DETACH, ALTER SOURCE and REFRESH. */
#include "engine/commands/command.h"
#include "engine/names.h"

bool attach_run(Portal *portal, const AstStatement *ast, Error *error) {
    List options = {0};
    LIST_EACH (const AstOption, given, ast->attach.options) {
        if (given->values.count > 0)
            return error_at(error, given->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                            "option \"%s\" takes one value, not a list", given->name);
        SourceOption option = {.name = given->name, .value = given->value};
        TRY(list_push_made(&portal->arena, &options, arena_copy(&portal->arena, &option, sizeof option, error), error));
    }
    const char *name = ast->attach.name;
    if (name == NULL) TRY(name = source_name_from_uri(ast->attach.uri, &portal->arena, error));
    return catalog_attach(portal->connection->engine->catalog, name, ast->attach.uri, options, true, error);
}

bool detach_run(Portal *portal, const AstStatement *ast, Error *error) {
    return catalog_detach(portal_lookup(portal).catalog, ast->attach.name, error) ||
           command_skip(portal, ast->attach.if_exists && error_is(error, SQLSTATE_UNDEFINED_OBJECT), error);
}

bool alter_source_run(Portal *portal, const AstStatement *ast, Error *error) {
    const char *mirror = NULL;
    LIST_EACH (const AstOption, option, ast->attach.options) {
        if (!string_equal(option->name, MIRROR_OPTION)) {
            error_write(error, option->position, SQLSTATE_NOT_SUPPORTED, "ALTER SOURCE cannot change option \"%s\"",
                        option->name);
            return error_hint(error, "It changes only mirror. For the others, detach the source and attach it again.");
        }
        if (option_at > 0)
            return error_at(error, option->position, SQLSTATE_SYNTAX_ERROR,
                            "option \"mirror\" is given more than once");
        if (option->values.count > 0 || (option->value == NULL) != ast->attach.resets)
            return error_at(error, option->position, SQLSTATE_SYNTAX_ERROR, "%s",
                            ast->attach.resets ? "RESET takes no value" : "option \"mirror\" requires a value");
        mirror = option->value;
    }
    CatalogLookup lookup = portal_lookup(portal);
    return catalog_set_mirror(&lookup, ast->attach.name, mirror, error);
}

/* Connections hold some metadata too, which goes by the generation. */
static bool forget_sources(const CatalogLookup *lookup, Source *only, Error *error) {
    List sources = {0};
    TRY(catalog_list_sources(lookup, &sources, error));
    LIST_EACH (Source, source, sources) {
        if (only == NULL || source == only) atomic_fetch_add(&source->schema_generation, 1);
    }
    catalog_invalidate(lookup->catalog, only, NULL);
    return true;
}

/* A single name is a source's, if there is one of that name. */
bool refresh_run(Portal *portal, const AstStatement *ast, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    const AstRelation *name = ast->relation;
    Source *source = NULL;
    if (name != NULL && name->name.count == 1) TRY(catalog_find_source(&lookup, name->name.items[0], &source, error));
    if (name == NULL || source != NULL) return forget_sources(&lookup, source, error);
    CatalogRelation relation = {0};
    return names_resolve_afresh(&lookup, name, &relation, error);
}
