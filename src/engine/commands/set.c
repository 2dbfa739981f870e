/* engine/commands/set.c: SET, RESET and SHOW. */
#include "engine/commands/command.h"
#include "engine/names.h"
#include "types/float.h"

/* SET TIME ZONE INTERVAL '...' means that many hours east of Greenwich. */
static bool append_zone_offset(Portal *portal, const AstExpr *cast, Buffer *out, Error *error) {
    Binder *binder = command_binder(portal, error);
    TRY(binder);
    const Expr *expr = binder_bind_value(binder, cast, type_of(TYPE_INTERVAL), "SET");
    Value offset;
    TRY(expr && eval_constant(&portal->context, expr, &portal->arena, &offset, error));
    if (offset.interval.months != 0 || offset.interval.days != 0)
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "a time zone interval cannot have months or days");
    float_format((double)offset.interval.micros / 3600e6, TYPE_FLOAT8, out);
    return true;
}

static bool append_values(Portal *portal, const AstSet *set, Buffer *out, Error *error) {
    const Setting *setting = settings_find(set->name);
    unsigned flags = setting != NULL ? setting->flags : 0;
    if (set->values.count > 1 && !(flags & SETTING_LIST))
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "SET %s takes only one argument", set->name);
    LIST_EACH (const AstExpr, value, set->values) {
        if (value_at > 0) buffer_append_string(out, ", ");
        if (value->kind == AST_CAST)
            TRY(append_zone_offset(portal, value, out, error));
        else if (value->kind == AST_INTEGER)
            buffer_append_int(out, value->integer);
        else if (value->kind == AST_STRING && (flags & SETTING_QUOTES_ITEMS))
            names_append_quoted(out, value->text);
        else
            buffer_append_string(out, value->text);
    }
    return buffer_string(out, error) != NULL;
}

bool set_run(Portal *portal, const AstStatement *ast, Error *error) {
    const AstSet *set = &ast->set;
    Connection *connection = portal->connection;
    if (set->name == NULL) return settings_reset_all(connection, error);
    if (set->local && !transaction_is_block(connection))
        connection_notice(connection, SEVERITY_WARNING, SQLSTATE_NO_ACTIVE_TRANSACTION,
                          "SET LOCAL can only be used in transaction blocks");
    Buffer value = {0};
    bool done = (set->values.count == 0 || append_values(portal, set, &value, error)) &&
                settings_set(connection, set->name, value.data, set->local, error);
    buffer_free(&value);
    return done;
}

bool show_bind(Binding *binding, const AstStatement *ast, Error *error) {
    if (ast->name == NULL)
        return binding_set_outputs(binding, TYPE_TEXT, NAMES("name", "setting", "description"), error);
    const Setting *setting = settings_find(ast->name);
    return binding_set_outputs(binding, TYPE_TEXT, NAMES(setting != NULL ? setting->name : ast->name), error);
}

bool show_run(Portal *portal, const AstStatement *ast, Error *error) {
    if (ast->name != NULL) {
        const char *value = settings_require(portal->connection, ast->name, error);
        return value != NULL && portal_add_row(portal, &value, error);
    }
    for (const Setting *setting = setting_table; setting->name != NULL; setting++) {
        const char *row[] = {setting->name, settings_get(portal->connection, setting->name), setting->description};
        TRY(portal_add_row(portal, row, error));
    }
    return true;
}
