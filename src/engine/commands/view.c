/* engine/commands/view.c: CREATE VIEW and DROP VIEW. A view is kept as text, and is bound wherever it is used. */
#include "engine/commands/view.h"

#include "base/map.h"
#include "engine/commands/command.h"
#include "engine/names.h"
#include "sql/parse.h"

bool view_outputs(Connection *connection, const View *view, Arena *arena, List *out, Error *error) {
    Buffer buffer = {0};
    buffer_append_string(&buffer, "TABLE " NAMES_OWN_SCHEMA ".");
    names_append_quoted(&buffer, view->name);
    Text sql = {0};
    TRY(buffer_finish(&buffer, arena, &sql, error));
    const AstQuery *ast = sql_parse_query(arena, sql, error);
    Binder *binder = ast != NULL ? binding_scratch(connection, arena, error) : NULL;
    Query query = {0};
    if (binder == NULL || !binder_bind_query(binder, ast, &query)) {
        error->position = 0;
        return false;
    }
    *out = query.outputs;
    return true;
}

/* Sets NULL if there is none. No source is asked. */
static bool find_view(Portal *portal, const char *name, const View **out, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    CatalogRelation found = {0};
    TRY(catalog_find(&lookup, EXACT_NAME(NAMES_OWN_SCHEMA, name), &found, error));
    *out = found.view;
    return true;
}

static bool is_in_own_schema(List name) {
    return name.count == 1 || (string_equal(name.items[name.count - 2], NAMES_OWN_SCHEMA) &&
                               (name.count == 2 || string_equal(name.items[0], ENGINE_DATABASE)));
}

/* ---- CREATE VIEW ---- */

static bool check_placement(Portal *portal, const AstCreateView *create, Error *error) {
    const AstRelation *view = create->view;
    if (create->temporary ||
        (view->name.count > 1 && string_equal(view->name.items[view->name.count - 2], MEMORY_SCHEMA)))
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "temporary views are not supported");
    if (create->options.count > 0) {
        const AstOption *option = create->options.items[0];
        return error_at(error, option->position, SQLSTATE_NOT_SUPPORTED, "view option \"%s\" is not supported",
                        option->name);
    }
    if (is_in_own_schema(view->name)) return true;
    CatalogLookup lookup = portal_lookup(portal);
    const char *schema = view->name.items[view->name.count == 3 && string_equal(view->name.items[0], ENGINE_DATABASE)];
    Source *source = NULL;
    TRY(catalog_find_source(&lookup, schema, &source, error));
    if (source == NULL)
        return error_at(error, view->position, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist", schema);
    error_write(error, view->position, SQLSTATE_NOT_SUPPORTED, "cannot create a view in source \"%s\"", schema);
    return error_hint(error, "Weir keeps its views in the schema " NAMES_OWN_SCHEMA ".");
}

static bool name_columns(Arena *arena, List given, List outputs, List *out, Error *error) {
    if (given.count > outputs.count)
        return error_set(error, SQLSTATE_SYNTAX_ERROR, "CREATE VIEW specifies more column names than columns");
    Map seen = {0};
    LIST_EACH (const Output, output, outputs) {
        const char *name = output_at < given.count ? given.items[output_at] : output->name;
        if (map_get(&seen, text_of(name)) != NULL)
            return error_set(error, SQLSTATE_DUPLICATE_COLUMN, "column \"%s\" specified more than once", name);
        if (type_element(output->type.id) == TYPE_RECORD && output->type.shape == NULL)
            return error_set(error, SQLSTATE_INVALID_TABLE_DEFINITION, "column \"%s\" has pseudo-type %s", name,
                             type_name(output->type.id));
        TRY(map_put(arena, &seen, text_of(name), name, error) && list_push(arena, out, name, error));
    }
    return true;
}

static bool list_dependencies(const Connection *connection, Arena *arena, List uses, List *out, Error *error) {
    LIST_EACH (const RelationUse, use, uses) {
        /* What an extension has resolved is in no catalog. */
        if (use->within != NULL || use->relation.resolutions > 0) continue;
        const Relation *used = &use->relation;
        if (used->table != NULL && table_is_private(connection, used->table))
            return error_set(error, SQLSTATE_NOT_SUPPORTED, "a view cannot read the temporary table \"%s\"",
                             used->table->name);
        QualifiedName name = used->table != NULL ? (QualifiedName){used->table->schema, used->table->name}
                                                 : (QualifiedName){used->schema, used->name};
        TRY(list_push_made(arena, out, arena_copy(arena, &name, sizeof name, error), error));
    }
    return true;
}

static bool fail_changed_type(const char *column, Type from, Type to, Error *error) {
    Buffer change = {0};
    type_format(from, &change);
    buffer_append_string(&change, " to ");
    type_format(to, &change);
    error_write(error, 0, SQLSTATE_INVALID_TABLE_DEFINITION, "cannot change data type of view column \"%s\" from %.*s",
                column, TEXT_ARGS(buffer_text(&change)));
    buffer_free(&change);
    return false;
}

/* A replacement may only add columns at the end, so that the views on top of it keep their meaning. */
static bool check_replacement(Portal *portal, const View *view, List outputs, Error *error) {
    const View *old = NULL;
    TRY(find_view(portal, view->name, &old, error));
    if (old == NULL) return true;
    if (old->column_names.count > outputs.count)
        return error_set(error, SQLSTATE_INVALID_TABLE_DEFINITION, "cannot drop columns from view");
    LIST_EACH (const char, name, old->column_names) {
        const char *new_name = view->column_names.items[name_at];
        if (!string_equal(name, new_name))
            return error_set(error, SQLSTATE_INVALID_TABLE_DEFINITION,
                             "cannot change name of view column \"%s\" to \"%s\"", name, new_name);
    }
    List old_outputs = {0};
    /* A view whose tables are gone has no types to keep, and replacing it is the way to mend it. */
    if (!view_outputs(portal->connection, old, &portal->arena, &old_outputs, error)) return error_is(error, "42");
    for (size_t i = 0; i < MIN(old_outputs.count, old->column_names.count); i++) {
        const Output *before = old_outputs.items[i], *after = outputs.items[i];
        if (before->type.id != after->type.id || before->type.modifier != after->type.modifier)
            return fail_changed_type(before->name, before->type, after->type, error);
    }
    return true;
}

bool create_view_run(Portal *portal, const AstStatement *ast, Error *error) {
    const AstCreateView *create = &ast->create_view;
    Connection *connection = portal->connection;
    Binder *binder = command_binder(portal, error);
    Query query = {0};
    TRY(binder && binder_bind_query(binder, create->query, &query) && check_placement(portal, create, error));
    View view = {.name = list_last(create->view->name),
                 .query_text = create->query_text,
                 .owner = string_equal(connection->user, USER_ADMINISTRATOR) ? NULL : connection->user,
                 .search_path = connection->settings.search_path};
    TRY(name_columns(&portal->arena, create->column_names, query.outputs, &view.column_names, error));
    TRY(list_dependencies(portal->connection, &portal->arena, binder->uses, &view.dependencies, error));
    if (create->or_replace) TRY(check_replacement(portal, &view, query.outputs, error));
    return catalog_create_view(connection->engine->catalog, &view, create->or_replace, error);
}

/* ---- DROP VIEW ---- */

/* For a name that is not one of Weir's views. */
static bool refuse_drop(Portal *portal, const AstRelation *relation, bool if_exists, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    const char *name = list_last(relation->name);
    CatalogRelation found = {0};
    TRY(catalog_find(&lookup, names_for_catalog(relation), &found, error));
    if (found.table != NULL && found.table->kind == 'v')
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "cannot drop view \"%s\" in source \"%s\"", name,
                         found.table->source->name);
    if (found.table != NULL) return error_set(error, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a view", name);
    error_write(error, 0, SQLSTATE_UNDEFINED_TABLE, "view \"%s\" does not exist", name);
    return command_skip(portal, if_exists, error);
}

bool drop_view_run(Portal *portal, const AstStatement *ast, Error *error) {
    List names = {0};
    LIST_EACH (const AstRelation, relation, ast->drop.relations) {
        const View *view = NULL;
        if (is_in_own_schema(relation->name)) TRY(find_view(portal, list_last(relation->name), &view, error));
        TRY(view != NULL ? list_push(&portal->arena, &names, view->name, error)
                         : refuse_drop(portal, relation, ast->drop.if_exists, error));
    }
    return names.count == 0 || catalog_drop_views(portal->connection->engine->catalog, names, ast->drop.cascade, error);
}
