/* The function registry: that its rows are well formed, and how it finds them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "functions/registry.h"

static int set_up(void **state) {
    Error error;
    *state = registry_create(&error);
    return *state == NULL;
}

static int tear_down(void **state) {
    registry_destroy(*state);
    return 0;
}

static void each_row_has_one_implementation(void **state) {
    List all = registry_all(*state);
    LIST_EACH (const Function, function, all) {
        int count = (function->batch != NULL) + (function->row != NULL) + (function->aggregate != NULL) +
                    (function->table != NULL) + (function->window != WINDOW_NONE);
        if (count != 1) fail_msg("%s has %d implementations", function->name, count);
        assert_int_equal(function_is_cast(function), string_equal(function->name, "::"));
    }
}

static void no_signature_is_registered_twice(void **state) {
    List all = registry_all(*state);
    LIST_EACH (const Function, function, all) {
        List overloads = registry_overloads(*state, function->name);
        LIST_EACH (const Function, other, overloads) {
            if (other == function || memcmp(other->args, function->args, sizeof other->args) != 0) continue;
            if (function_is_cast(function) && other->result != function->result) continue;
            fail_msg("%s(%s, ...) is registered twice", function->name, type_name(function->args[0]));
        }
    }
}

static void finds_exact_then_polymorphic(void **state) {
    assert_int_equal(registry_find(*state, "+", (TypeId[]){TYPE_INT2, TYPE_INT8}, 2)->result, TYPE_INT8);
    assert_int_equal(registry_find(*state, "count", NULL, 0)->args[0], TYPE_NONE);
    assert_int_equal(registry_find(*state, "count", (TypeId[]){TYPE_JSON}, 1)->args[0], TYPE_ANY);
    assert_non_null(registry_find(*state, "greatest", (TypeId[]){TYPE_DATE, TYPE_DATE, TYPE_DATE}, 3));
    assert_non_null(registry_find(*state, "=", (TypeId[]){ARRAY_OF(TYPE_INT4), ARRAY_OF(TYPE_INT4)}, 2));
    assert_null(registry_find(*state, "=", (TypeId[]){ARRAY_OF(TYPE_INT4), ARRAY_OF(TYPE_INT8)}, 2));
    assert_null(registry_find(*state, "+", (TypeId[]){TYPE_INT4, TYPE_NUMERIC}, 2));
    assert_null(registry_find(*state, "no_such_function", NULL, 0));
}

static void casts_need_their_context(void **state) {
    static const struct {
        TypeId from, to;
        CastContext least;
    } cases[] = {
        {TYPE_INT4, TYPE_NUMERIC, CAST_IMPLICIT},
        {TYPE_NUMERIC, TYPE_INT4, CAST_ASSIGNMENT},
        {TYPE_INT4, TYPE_BOOL, CAST_EXPLICIT},
        {TYPE_UNKNOWN, TYPE_DATE, CAST_IMPLICIT},
        {TYPE_DATE, TYPE_TEXT, CAST_ASSIGNMENT},
        {TYPE_TEXT, TYPE_DATE, CAST_EXPLICIT},
        {ARRAY_OF(TYPE_INT4), ARRAY_OF(TYPE_INT8), CAST_IMPLICIT},
        {ARRAY_OF(TYPE_INT4), ARRAY_OF(TYPE_TEXT), CAST_ASSIGNMENT},
        {ARRAY_OF(TYPE_TEXT), ARRAY_OF(TYPE_INT4), CAST_EXPLICIT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (CastContext context = CAST_IMPLICIT; context <= CAST_EXPLICIT; context++) {
            assert_int_equal(registry_find_cast(*state, cases[i].from, cases[i].to, context) != NULL,
                             context >= cases[i].least);
        }
    }
}

static const char *failure_of(const FunctionRegistry *registry, const char *name, Type result, const TypeId *types,
                              const Value *args, size_t count, Error *error) {
    Arena arena = {0};
    Environment environment = {.functions = registry};
    Call call = {.function = registry_find(registry, name, types, count),
                 .arg_count = count,
                 .result_type = result,
                 .environment = &environment,
                 .arena = &arena};
    Value value;
    bool ok = function_run_once(&call, types, args, &value, error);
    arena_free(&arena);
    return ok ? "none" : error->sqlstate;
}

static void internal_functions_raise_their_errors(void **state) {
    Error error;
    TypeId counts[] = {TYPE_INT8, TYPE_INT8}, strings[] = {TYPE_VARCHAR};
    Type count = type_of(TYPE_INT8), short_string = {TYPE_VARCHAR, length_modifier(2)};
    Value one_row[] = {value_null(), value_int(1)}, two_rows[] = {value_null(), value_int(2)};
    Value negative = value_int(-1), word = value_text(text_of("long"));
    assert_string_equal(failure_of(*state, "$single", count, counts, one_row, 2, &error), "none");
    assert_string_equal(failure_of(*state, "$single", count, counts, two_rows, 2, &error), "21000");
    assert_string_equal(failure_of(*state, "$limit", count, counts, &negative, 1, &error), "2201W");
    assert_string_equal(failure_of(*state, "$offset", count, counts, &negative, 1, &error), "2201X");
    assert_string_equal(failure_of(*state, "$modify", short_string, strings, &word, 1, &error), "none");
    assert_string_equal(failure_of(*state, "$assign", short_string, strings, &word, 1, &error), "22001");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_has_one_implementation),       cmocka_unit_test(no_signature_is_registered_twice),
        cmocka_unit_test(finds_exact_then_polymorphic),          cmocka_unit_test(casts_need_their_context),
        cmocka_unit_test(internal_functions_raise_their_errors),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
