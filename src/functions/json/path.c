/* functions/json/path.c: the functions and operators that take a jsonpath. */
#include "functions/json/path_run.h"
#include "functions/json/tables.h"

/* The variants. */
typedef enum Answer { ANSWER_ROWS, ANSWER_EXISTS, ANSWER_MATCH, ANSWER_ARRAY, ANSWER_FIRST } Answer;

/* The operators have two arguments, and are silent. */
static bool is_silent(const Call *call, const Value *args) { return call->arg_count == 2 || args[3].integer; }

/* `*failed` is set where a silent call met a fault in the document. */
static bool find_items(const Call *call, const Value *args, Arena *arena, JsonMembers *items, bool *failed,
                       Error *error) {
    Text variables = call->arg_count == 2 ? jsonb_constant(JSON_NULL) : args[2].text;
    if (call->arg_count > 2 && jsonb_kind(variables) != JSON_OBJECT) {
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "\"vars\" argument is not an object");
    }
    JsonPath path;
    TRY(json_path_parse(args[1].text, arena, &path, error));
    *failed = !json_path_run(call, &path, args[0].text, variables, call->function->variant == ANSWER_EXISTS, arena,
                             items, error);
    return !*failed ||
           (is_silent(call, args) && error_is(error, "22") && !error_is(error, SQLSTATE_INVALID_REGULAR_EXPRESSION));
}

static bool answer(const Call *call, const Value *args, Value *result, Error *error) {
    JsonMembers items = {0};
    bool failed;
    TRY(find_items(call, args, call->arena, &items, &failed, error));
    JsonKind kind = items.count == 1 ? jsonb_kind(items.items[0].value) : JSON_ARRAY;
    switch ((Answer)call->function->variant) {
    case ANSWER_ARRAY: return jsonb_make(JSON_ARRAY, items, call->arena, &result->text, error);
    case ANSWER_FIRST: *result = items.count > 0 ? value_text(items.items[0].value) : value_null(); return true;
    case ANSWER_EXISTS: *result = failed ? value_null() : value_int(items.count > 0); return true;
    default:
        *result = kind == JSON_TRUE || kind == JSON_FALSE ? value_int(kind == JSON_TRUE) : value_null();
        if (!result->is_null || kind == JSON_NULL || is_silent(call, args)) return true;
        return error_set(error, SQLSTATE_SINGLETON_JSON_ITEM_REQUIRED, "single boolean result is expected");
    }
}

typedef struct QueryState {
    JsonMembers items;
    size_t next;
} QueryState;

static bool next_item(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error) {
    QueryState *query = state;
    if (query->next == 0) TRY(find_items(call, args, call->state_arena, &query->items, &(bool){false}, error));
    *done = query->next == query->items.count;
    if (!*done) *result = value_text(query->items.items[query->next++].value);
    return true;
}

static const TableOps query = {sizeof(QueryState), next_item};

#define PATH_FUNCTION(name, result, ...)                                  \
    {                                                                     \
        name, {TYPE_JSONB, TYPE_JSONPATH, TYPE_JSONB, TYPE_BOOL}, result, \
            .parameters = "target,path,vars={},silent=false", __VA_ARGS__ \
    }

const Function json_path_functions[] = {
    {"@?", {TYPE_JSONB, TYPE_JSONPATH}, TYPE_BOOL, .row = answer, .variant = ANSWER_EXISTS},
    {"@@", {TYPE_JSONB, TYPE_JSONPATH}, TYPE_BOOL, .row = answer, .variant = ANSWER_MATCH},
    PATH_FUNCTION("jsonb_path_exists", TYPE_BOOL, .row = answer, .variant = ANSWER_EXISTS),
    PATH_FUNCTION("jsonb_path_match", TYPE_BOOL, .row = answer, .variant = ANSWER_MATCH),
    PATH_FUNCTION("jsonb_path_query_array", TYPE_JSONB, .row = answer, .variant = ANSWER_ARRAY),
    PATH_FUNCTION("jsonb_path_query_first", TYPE_JSONB, .row = answer, .variant = ANSWER_FIRST),
    PATH_FUNCTION("jsonb_path_query", TYPE_JSONB, .table = &query),
    {0},
};
