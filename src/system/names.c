/* system/names.c: from an object's name to its OID and back, under the search path. */
#include "system/names.h"

#include "functions/string/quote.h"
#include "sql/parse.h"
#include "system/roles.h"
#include "system/routines.h"

/* ---- The search path ---- */

static CatalogLookup searching_lookup(Inventory *inventory) {
    return inventory->host->lookup(inventory->connection, &inventory->arena);
}

static bool path_has(List path, const char *schema) {
    LIST_EACH (const char, each, path) {
        if (string_equal(each, schema)) return true;
    }
    return false;
}

static bool schema_has(Inventory *inventory, const char *schema, const char *name, bool *out, Error *error) {
    InventoryRelation *relation;
    TRY(inventory_table_named(inventory, (QualifiedName){schema, name}, &relation, error));
    *out = relation != NULL;
    return true;
}

static bool has_rival(Inventory *inventory, QualifiedName name, bool *out, Error *error) {
    List sources = {0};
    TRY(catalog_list_sources(&inventory->lookup, &sources, error));
    LIST_EACH (const Source, source, sources) {
        if (!*out && !string_equal(source->name, name.schema))
            TRY(schema_has(inventory, source->name, name.name, out, error));
    }
    return true;
}

bool names_visibility(Inventory *inventory, QualifiedName name, bool seeks_rivals, Visibility *out, Error *error) {
    const List *chosen = searching_lookup(inventory).search_path;
    List path = chosen != NULL ? *chosen : (List){(void *[]){CATALOG_OWN_SCHEMA}, 1, 0};
    bool is_source = chosen == NULL && strchr(name.schema, '.') == NULL && system_schema_named(name.schema) == NULL;
    bool is_shadowed = false;
    *out = NAME_VISIBLE;
    if (string_equal(name.schema, MEMORY_SCHEMA)) return true;
    if (inventory->temporary != NULL) TRY(schema_has(inventory, MEMORY_SCHEMA, name.name, &is_shadowed, error));
    if (!is_shadowed && !path_has(path, "pg_catalog")) {
        if (string_equal(name.schema, "pg_catalog")) return true;
        TRY(schema_has(inventory, "pg_catalog", name.name, &is_shadowed, error));
    }
    is_shadowed = is_shadowed || !(is_source || path_has(path, name.schema));
    for (size_t i = 0; !is_shadowed && i < path.count; i++) {
        if (string_equal(path.items[i], name.schema)) return true;
        TRY(schema_has(inventory, path.items[i], name.name, &is_shadowed, error));
    }
    bool is_ambiguous = false;
    if (!is_shadowed && seeks_rivals) TRY(has_rival(inventory, name, &is_ambiguous, error));
    *out = is_shadowed ? NAME_HIDDEN : is_ambiguous ? NAME_AMBIGUOUS : NAME_VISIBLE;
    return true;
}

void names_write_qualified(QualifiedName name, Buffer *out) {
    quote_identifier(text_of(name.schema), out);
    buffer_append_char(out, '.');
    quote_identifier(text_of(name.name), out);
}

bool names_write_relation(Inventory *inventory, QualifiedName name, Buffer *out, Error *error) {
    Visibility visibility;
    TRY(names_visibility(inventory, name, true, &visibility, error));
    if (visibility == NAME_VISIBLE) {
        quote_identifier(text_of(name.name), out);
    } else {
        names_write_qualified(name, out);
    }
    return true;
}

/* ---- From names ---- */

/* Unlike in a statement, a keyword needs no quotes here. Gives 0 if there is no valid name. */
static size_t read_name_part(Text text, size_t *at, char *to, bool *is_quoted) {
    size_t length = 0;
    *is_quoted = *at < text.length && text.data[*at] == '"';
    if (!*is_quoted) {
        while (*at < text.length && text.data[*at] != '.' && !ascii_is_space(text.data[*at]))
            to[length++] = ascii_lower(text.data[(*at)++]);
        return length;
    }
    while (++*at < text.length) {
        if (text.data[*at] == '"' && (++*at == text.length || text.data[*at] != '"')) return length;
        to[length++] = text.data[*at];
    }
    return 0;
}

static bool read_dotted_name(Text text, Arena *arena, RelationName *out, Error *error) {
    char *to = arena_bytes(arena, text.length + 1, error);
    TRY(to);
    for (;;) {
        size_t at = 0;
        text = text_trim(text);
        size_t length = read_name_part(text, &at, to, &out->is_quoted);
        text = text_trim(text_slice(text, at, text.length));
        if (length == 0 || (text.length > 0 && text.data[0] != '.'))
            return error_set(error, SQLSTATE_INVALID_NAME, "invalid name syntax");
        to[length] = '\0';
        TRY(list_push(arena, &out->parts, to, error));
        if (text.length == 0) return true;
        to += length + 1;
        text = text_slice(text, 1, text.length);
    }
}

static bool find_relation(Inventory *inventory, RelationName name, uint32_t *oid, Error *error) {
    InventoryRelation *temporary = NULL;
    if (name.parts.count == 1 || string_equal(name.parts.items[name.parts.count - 2], MEMORY_SCHEMA))
        TRY(inventory_temporary_named(inventory, list_last(name.parts), &temporary, error));
    if (temporary != NULL) {
        *oid = temporary->oid;
        return true;
    }
    CatalogLookup lookup = searching_lookup(inventory);
    CatalogRelation found;
    TRY(catalog_find(&lookup, name, &found, error));
    if (found.table == NULL && found.view == NULL) {
        const TableIndex *index;
        TRY(catalog_find_index(&lookup, name, &found.table, &index, error));
        if (index != NULL)
            return catalog_oid(lookup.catalog, OBJECT_INDEX, (QualifiedName){found.table->schema, index->name}, oid,
                               error);
        TRY(catalog_resolve(&lookup, name, &found, error));
    }
    *oid = found.table != NULL ? found.table->oid : found.view->oid;
    return true;
}

static bool find_schema(Inventory *inventory, const char *name, uint32_t *oid, Error *error) {
    InventorySchema *schema;
    TRY(inventory_schema_named(inventory, name, &schema, error));
    if (schema == NULL) return error_set(error, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist", name);
    *oid = schema->oid;
    return true;
}

static bool find_role(Inventory *inventory, const char *name, uint32_t *oid, Error *error) {
    const User *role;
    TRY(roles_find_named(inventory, text_of(name), &role, error));
    if (role == NULL) return error_set(error, SQLSTATE_UNDEFINED_OBJECT, "role \"%s\" does not exist", name);
    *oid = role->oid;
    return true;
}

static bool find_routine(Inventory *inventory, List name, Text written, Arena *arena, uint32_t *oid, Error *error) {
    List routines = {0};
    uint32_t schema_oid = OID_PG_CATALOG;
    size_t matches = 0;
    TRY(name.count == 1 || find_schema(inventory, name.items[name.count - 2], &schema_oid, error));
    TRY(routines_list(inventory->session->environment, arena, &routines, error));
    LIST_EACH (const Routine, routine, routines) {
        if (routine->schema_oid != schema_oid || !routine_is_named(routine) ||
            !string_equal(routine->name, list_last(name)))
            continue;
        *oid = routine->oid;
        matches++;
    }
    if (matches == 0)
        return error_set(error, SQLSTATE_UNDEFINED_FUNCTION, "function \"%.*s\" does not exist", TEXT_ARGS(written));
    return matches == 1 ||
           error_set(error, SQLSTATE_AMBIGUOUS_FUNCTION, "more than one function named \"%.*s\"", TEXT_ARGS(written));
}

static bool find_type(Text written, Arena *arena, uint32_t *oid, Error *error) {
    const AstType *ast = sql_parse_type(arena, written, error);
    if (ast == NULL) {
        error->position = 0;
        return false;
    }
    bool is_builtin = ast->name.count == 1 || string_equal(ast->name.items[ast->name.count - 2], "pg_catalog");
    const TypeInfo *info = type_info(is_builtin ? type_from_name(list_last(ast->name)) : TYPE_NONE);
    *oid = ast->is_array ? info->array_oid : info->oid;
    return *oid != 0 || error_set(error, SQLSTATE_UNDEFINED_OBJECT, "type \"%.*s\" does not exist", TEXT_ARGS(written));
}

static bool find_object(Environment *environment, TypeId type, Text written, Arena *arena, uint32_t *oid,
                        Error *error) {
    if (type == TYPE_REGTYPE) return find_type(written, arena, oid, error);
    RelationName name = {0};
    Inventory *inventory = inventory_open(environment, arena, error);
    TRY(inventory != NULL && read_dotted_name(written, arena, &name, error));
    if (type == TYPE_REGCLASS) return find_relation(inventory, name, oid, error);
    if (type == TYPE_REGPROC) return find_routine(inventory, name.parts, written, arena, oid, error);
    const char *word = name.parts.items[0];
    if (type == TYPE_REGNAMESPACE && name.parts.count == 2) {
        TRY(word = arena_printf(arena, error, "%s.%s", word, (const char *)name.parts.items[1]));
    } else if (name.parts.count > 1) {
        return error_set(error, SQLSTATE_INVALID_NAME, "invalid name syntax");
    }
    return (type == TYPE_REGNAMESPACE ? find_schema : find_role)(inventory, word, oid, error);
}

bool names_find(Environment *environment, TypeId type, Text name, uint32_t *oid, Error *error) {
    Arena arena = {0};
    bool found = find_object(environment, type, name, &arena, oid, error);
    arena_free(&arena);
    return found;
}

bool names_error_is_absence(const Error *error) {
    return error_is(error, SQLSTATE_UNDEFINED_TABLE) || error_is(error, SQLSTATE_UNDEFINED_OBJECT) ||
           error_is(error, SQLSTATE_INVALID_SCHEMA_NAME) || error_is(error, SQLSTATE_UNDEFINED_FUNCTION) ||
           error_is(error, SQLSTATE_AMBIGUOUS_FUNCTION);
}

/* ---- To names ---- */

static bool write_routine(Inventory *inventory, uint32_t oid, Arena *arena, Buffer *out, Error *error) {
    const Environment *environment = inventory->session->environment;
    const Routine *routine;
    InventorySchema *schema;
    TRY(routines_find(environment, oid, arena, &routine, error));
    if (routine == NULL) return true;
    TRY(inventory_schema(inventory, routine->schema_oid, &schema, error));
    if (schema->oid == OID_PG_CATALOG && registry_overloads(environment->functions, routine->name).count <= 1) {
        quote_identifier(text_of(routine->name), out);
    } else {
        names_write_qualified((QualifiedName){schema->name, routine->name}, out);
    }
    return true;
}

/* Writes nothing if no object has the OID. */
static bool write_object(Inventory *inventory, TypeId type, uint32_t oid, Arena *arena, Buffer *out, Error *error) {
    if (type == TYPE_REGCLASS) {
        InventoryRelation *relation;
        TRY(inventory_relation(inventory, oid, &relation, error));
        return relation == NULL ||
               names_write_relation(inventory, (QualifiedName){relation->schema->name, relation->name}, out, error);
    }
    if (type == TYPE_REGPROC) return write_routine(inventory, oid, arena, out, error);
    InventorySchema *schema = NULL;
    const User *role = NULL;
    TRY(type == TYPE_REGROLE ? roles_find(inventory, oid, &role, error)
                             : inventory_schema(inventory, oid, &schema, error));
    if (role != NULL) quote_identifier(text_of(role->name), out);
    if (schema != NULL) quote_identifier(text_of(schema->name), out);
    return true;
}

bool names_format(Environment *environment, TypeId type, uint32_t oid, Buffer *out, Error *error) {
    size_t start = out->length;
    if (type != TYPE_REGTYPE) {
        Arena arena = {0};
        Inventory *inventory = inventory_open(environment, &arena, error);
        bool written = inventory != NULL && write_object(inventory, type, oid, &arena, out, error);
        arena_free(&arena);
        TRY(written);
    } else if (type_from_oid(oid) != TYPE_NONE) {
        buffer_append_string(out, type_name(type_from_oid(oid)));
    }
    if (out->length == start) buffer_append_int(out, oid);
    return true;
}
