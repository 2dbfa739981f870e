/* binder/scope.c: scopes, fields, ranges and the record of references. */
#include "binder/scope.h"

#include "base/stack.h"

Scope *scope_create(Binder *binder) {
    Scope *scope = builder_alloc(binder->builder, sizeof *scope);
    TRY(scope);
    *scope = (Scope){.binder = binder, .builder = binder->builder};
    TRY(scope->references = builder_alloc(binder->builder, sizeof *scope->references));
    return scope;
}

Scope *scope_nest(Scope *parent) {
    Scope *scope = builder_alloc(parent->builder, sizeof *scope);
    TRY(scope);
    scope->binder = parent->binder;
    scope->builder = parent->builder;
    scope->references = parent->references;
    scope->view = parent->view;
    scope->parent = parent;
    return scope;
}

bool scope_descend(const Scope *scope) {
    return stack_check(scope->builder->error) &&
           cancel_check(scope->binder->environment->cancel, scope->builder->error);
}

Field *fields_add(const Scope *scope, List *fields, Field field, const Expr *expr) {
    TRY(field.expr = expr);
    Field *copy = scope_copy(scope, &field, sizeof field);
    TRY(scope_push(scope, fields, copy));
    return copy;
}

bool fields_copy(const Scope *scope, List fields, List *out) {
    LIST_EACH (const Field, field, fields) TRY(fields_add(scope, out, *field, field->expr));
    return true;
}

bool fields_columns(const Scope *scope, List fields, List *columns) {
    LIST_EACH (const Field, field, fields) TRY(scope_push(scope, columns, field->expr->column));
    return true;
}

/* A name with a capital must have been quoted, and so means exactly that spelling. */
static bool is_folded_spelling(const char *written, const char *stored) {
    for (; *written != '\0'; written++, stored++)
        if (*written != ascii_lower(*stored)) return false;
    return *stored == '\0';
}

size_t fields_find(List fields, const char *name, bool folded, Field **found) {
    size_t count = 0;
    LIST_EACH (Field, field, fields) {
        bool matches =
            folded ? field->folds_case && is_folded_spelling(name, field->name) : string_equal(name, field->name);
        if (matches && count++ == 0) *found = field;
    }
    return count;
}

bool fields_rename(const Scope *scope, List fields, List names, const char *what, const char *owner) {
    if (names.count > fields.count)
        return scope_fail(scope, 0, SQLSTATE_INVALID_COLUMN_REFERENCE,
                          "%s \"%s\" has %zu columns available but %zu columns specified", what, owner, fields.count,
                          names.count);
    LIST_EACH (const char, name, names) {
        Field *field = fields.items[name_at];
        field->name = name;
        field->folds_case = false;
    }
    return true;
}

Range *range_create(Scope *scope, const char *name, const AstAlias *alias, List fields, Plan *plan) {
    TRY(plan);
    Range *range = builder_alloc(scope->builder, sizeof *range);
    TRY(range);
    *range = (Range){.name = name, .fields = fields, .plan = plan, .ordinal = scope->all_ranges.count};
    if (alias != NULL && alias->name != NULL) {
        range->name = alias->name;
        range->has_alias = true;
        TRY(fields_rename(scope, fields, alias->columns, "table", alias->name));
    }
    TRY(scope_push(scope, &scope->all_ranges, range));
    return range;
}

const Expr *references_add(const Scope *scope, Reference reference) {
    TRY(reference.expr);
    TRY(scope_push(scope, scope->references, scope_copy(scope, &reference, sizeof reference)));
    return reference.expr;
}

const Reference *references_find(const Scope *scope, size_t mark, unsigned kinds) {
    for (size_t i = mark; i < scope->references->count; i++) {
        const Reference *reference = scope->references->items[i];
        if (reference->owner == scope && (reference->kind & kinds)) return reference;
    }
    return NULL;
}

const char *dotted_name(const Scope *scope, List name) {
    Buffer text = {0};
    LIST_EACH (const char, part, name) buffer_printf(&text, "%s%s", part_at > 0 ? "." : "", part);
    const char *joined = buffer_finish_string(&text, scope->builder->arena, scope->builder->error);
    return joined != NULL ? joined : list_last(name);
}

const char *builtin_name(List name) {
    size_t first = name.count == 3 && string_equal(name.items[0], "weir") ? 1 : 0;
    if (name.count == 1 || (name.count == first + 2 && string_equal(name.items[first], "pg_catalog")))
        return list_last(name);
    return NULL;
}

bool schema_check(const Scope *scope, List name, int position) {
    Environment *environment = scope->binder->environment;
    if (name.count != 2 || builtin_name(name) != NULL || environment->object_names == NULL) return true;
    Buffer quoted = {0};
    Text schema;
    uint32_t oid;
    buffer_append_quoted(&quoted, text_of(name.items[0]), '"');
    TRY(buffer_finish(&quoted, scope->builder->arena, &schema, scope->builder->error));
    return environment->object_names->find(environment, TYPE_REGNAMESPACE, schema, &oid, scope->builder->error) ||
           scope_locate(scope, position);
}

const Relation *relation_find(const Scope *scope, const AstRelation *name) {
    const Binder *binder = scope->binder;
    Relation *relation = builder_alloc(scope->builder, sizeof *relation);
    TRY(relation);
    const Relation *within = scope->view != NULL ? scope->view->relation : NULL;
    if (!binder->find_relation(binder->finder_context, name, within, relation, scope->builder->error))
        return scope_locate(scope, name->position);
    return relation;
}

const char *relation_name(const Relation *relation) {
    return relation->table != NULL ? relation->table->name : relation->name;
}

static const char *relation_schema(const Relation *relation) {
    return relation->table != NULL ? relation->table->schema : relation->schema;
}

bool relations_equal(const Relation *a, const Relation *b) {
    return string_equal(relation_name(a), relation_name(b)) && string_equal(relation_schema(a), relation_schema(b));
}
