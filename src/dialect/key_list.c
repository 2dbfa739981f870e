#include "dialect/key_list.h"

#include "plan/plan_walk.h"
#include "types/container/array.h"

enum {
    INTEGER_KEY_BYTES = 32, /* what a key is allowed of a statement's length, with its cast and its comma */
    OTHER_KEY_BYTES = 100,
    FEWEST_ARRAY_KEYS = 16,
};

bool key_list_allow(Writer *writer, const Select *select, Plan *remote) {
    RemoteDraft draft = {select, writer->dialect, writer->table, writer->alias_count};
    TRY(remote->remote.draft = WRITER_COPY(writer, draft));
    return true;
}

size_t key_list_limit(const Plan *remote, TypeId type) {
    const RemoteDraft *draft = remote->remote.draft;
    if (draft == NULL || plan_is_volatile(remote->remote.fragment)) return 0;
    return dialect_limit(draft->dialect, LIMIT_LENGTH) / (type_is_integer(type) ? INTEGER_KEY_BYTES : OTHER_KEY_BYTES);
}

const Expr *key_list_condition(Builder *builder, const KeyList *list) {
    List args = {0};
    TRY(builder_push(builder, &args, list->target));
    for (size_t i = 0; i < list->count; i++) {
        TRY(builder_push(builder, &args, expr_constant(builder, type_of(list->type), list->values[i])));
    }
    return expr_make(builder, EXPR_IN, type_of(TYPE_BOOL), args);
}

/* One array is far cheaper to write and to parse. Strings stay a list, for which dialects know how to keep an index. */
static const Function *array_equality(const Builder *builder, const KeyList *list) {
    if (list->count < FEWEST_ARRAY_KEYS || type_storage(list->type) == STORAGE_TEXT) return NULL;
    return registry_find(builder->functions, "=", (TypeId[]){list->type, list->type}, 2);
}

static const Expr *array_condition(Builder *builder, const KeyList *list, const Function *equals) {
    Value array;
    TRY(array_make(list->type, NULL, list->values, list->count, builder->arena, &array, builder->error));
    const Expr *constant = expr_constant(builder, type_of(ARRAY_OF(list->type)), array);
    Expr *any = expr_make_of(builder, EXPR_ANY, type_of(TYPE_BOOL), EXPRS(list->target, constant));
    if (any != NULL) any->function = equals;
    return any;
}

/* A refusal leaves the statement as it is. */
static bool add_condition(Writer *writer, const Expr *condition, const Select **select, bool *is_sent) {
    List remainder = {0};
    TRY(condition);
    const Select *narrowed = select_filter(writer, *select, condition, &remainder);
    if (narrowed == *select) return true;
    if (!select_check(writer, narrowed)) return writer_forget(writer);
    *select = narrowed;
    *is_sent = true;
    return true;
}

static Writer draft_writer(Builder *builder, Environment *environment, const RemoteDraft *draft) {
    return (Writer){draft->dialect, builder, environment, .table = draft->table, .alias_count = draft->alias_count};
}

bool remote_restrict(Builder *builder, Environment *environment, const Plan *remote, const Expr *condition,
                     RemoteQuery *out) {
    Writer writer = draft_writer(builder, environment, remote->remote.draft);
    List remainder = {0};
    *out = (RemoteQuery){.source = remote->remote.query.source};
    TRY(condition);
    const Select *select = select_filter(&writer, remote->remote.draft->select, condition, &remainder);
    if (!select_check(&writer, select)) return writer_forget(&writer);
    return remainder.count > 0 || select_finish(&writer, select, out);
}

bool remote_sort(Builder *builder, Environment *environment, Plan *remote, Plan *sort) {
    Writer writer = draft_writer(builder, environment, remote->remote.draft);
    const Select *select = select_sort(&writer, sort, remote->remote.draft->select);
    if (!select_check(&writer, select)) return writer_forget(&writer);
    remote->remote.fragment = sort;
    remote->remote.query = (RemoteQuery){.source = remote->remote.query.source};
    return select_finish(&writer, select, &remote->remote.query) && key_list_allow(&writer, select, remote);
}

bool key_list_narrow(Builder *builder, Environment *environment, const Plan *remote, List lists, RemoteQuery *out) {
    const RemoteDraft *draft = remote->remote.draft;
    const Select *select = draft->select;
    Writer writer = draft_writer(builder, environment, draft);
    LIST_EACH (KeyList, list, lists) {
        const Function *equals = array_equality(builder, list);
        list->is_sent = false;
        if (equals != NULL)
            TRY(add_condition(&writer, array_condition(builder, list, equals), &select, &list->is_sent));
        if (!list->is_sent) TRY(add_condition(&writer, key_list_condition(builder, list), &select, &list->is_sent));
    }
    *out = (RemoteQuery){.source = remote->remote.query.source};
    return select_finish(&writer, select, out);
}
