/* Binary forms that a client or a source may get wrong. tests/oracle has the right ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "types/value.h"

#define BYTES(literal) ((Text){literal, sizeof(literal) - 1})

static void assert_refused(TypeId type, Text bytes, const char *sqlstate) {
    Environment environment = {0};
    Arena arena = {0};
    Value value;
    Error error;
    assert_false(value_receive(&environment, type_of(type), bytes, &arena, &value, &error));
    assert_string_equal(error.sqlstate, sqlstate);
    arena_free(&arena);
}

static void a_fixed_size_must_be_exact(void **state) {
    static const TypeId types[] = {TYPE_BOOL,   TYPE_INT2,      TYPE_INT4,        TYPE_INT8,     TYPE_FLOAT4,
                                   TYPE_FLOAT8, TYPE_CHAR,      TYPE_UUID,        TYPE_DATE,     TYPE_TIME,
                                   TYPE_TIMETZ, TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ, TYPE_INTERVAL, TYPE_OID};
    static const char zeros[32] = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        size_t length = (size_t)type_info(types[i])->length;
        assert_refused(types[i], (Text){zeros, length - 1}, "22P03");
        assert_refused(types[i], (Text){zeros, length + 1}, "22P03");
    }
}

static void a_time_must_be_in_range(void **state) {
    assert_refused(TYPE_TIMESTAMP, BYTES("\x80\0\0\0\0\0\0\1"), "22008");
    assert_refused(TYPE_TIMETZ, BYTES("\0\0\0\0\0\0\0\0\0\1\0\0"), "22009");
}

/* An array starts with its dimensions, its flags and its element's OID. */
static void a_header_must_fit_the_type(void **state) {
    assert_refused(ARRAY_OF(TYPE_INT4), BYTES("\xff\xff\xff\xff\0\0\0\0\0\0\0\x17"), "22P03");
    assert_refused(ARRAY_OF(TYPE_INT4), BYTES("\0\0\0\0\0\0\0\0\0\0\0\x19"), "42804");
    assert_refused(TYPE_VARBIT, BYTES("\0\0\0\x09\xff"), "22P03");
    assert_refused(TYPE_JSONB, BYTES("\2{}"), "22P03");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fixed_size_must_be_exact),
        cmocka_unit_test(a_time_must_be_in_range),
        cmocka_unit_test(a_header_must_fit_the_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
