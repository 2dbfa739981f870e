/* Tries every type, cast and function against PostgreSQL. oracle/oracle.h says how to narrow or deepen a run. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "oracle/oracle.h"

enum { EXIT_SKIPPED = 77 };

static int set_up(void **state) {
    *state = malloc(sizeof(Oracle));
    assert_non_null(*state);
    oracle_open(*state, getenv("WEIR_TEST_POSTGRES"));
    return 0;
}

static int tear_down(void **state) {
    oracle_close(*state);
    free(*state);
    return 0;
}

static void expect_agreement(const Oracle *oracle) {
    print_message("%zu trials, of which Weir refused %zu as not supported\n", oracle->trials, oracle->refusals);
    assert_int_equal(oracle->differences, 0);
}

static void text_and_binary_forms_agree(void **state) {
    for (TypeId type = TYPE_BOOL; type < TYPE_ANY; type++) {
        if (sample_exists(type)) oracle_try_forms(*state, type);
        if (sample_exists(ARRAY_OF(type))) oracle_try_forms(*state, ARRAY_OF(type));
    }
    expect_agreement(*state);
}

static void casts_agree(void **state) {
    TypeId types[TYPE_ID_COUNT] = {ARRAY_OF(TYPE_INT4), ARRAY_OF(TYPE_NUMERIC), ARRAY_OF(TYPE_TEXT),
                                   ARRAY_OF(TYPE_DATE)};
    size_t count = 0;
    while (types[count] != TYPE_NONE) count++;
    for (TypeId type = TYPE_BOOL; type < TYPE_ANY; type++) {
        if (sample_exists(type)) types[count++] = type;
    }
    for (size_t from = 0; from < count; from++) {
        for (size_t to = 0; to < count; to++) oracle_try_cast(*state, types[from], types[to]);
    }
    expect_agreement(*state);
}

static void functions_agree(void **state) {
    Oracle *oracle = *state;
    List functions = registry_all(oracle->registry);
    LIST_EACH (const Function, function, functions) oracle_try_function(oracle, function);
    expect_agreement(oracle);
}

int main(void) {
    if (getenv("WEIR_TEST_POSTGRES") == NULL) {
        print_message("skipped: WEIR_TEST_POSTGRES is not set\n");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(text_and_binary_forms_agree, set_up, tear_down),
        cmocka_unit_test_setup_teardown(casts_agree, set_up, tear_down),
        cmocka_unit_test_setup_teardown(functions_agree, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
