/* What no comparison with PostgreSQL can show about numbers: hashes, limits, damaged input and the use of memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "functions/kept.h"
#include "types/float.h"
#include "types/numeric.h"

static Numeric parsed(const char *text, Arena *arena) {
    Numeric numeric;
    Error error;
    assert_true(numeric_parse(text_of(text), arena, &numeric, &error));
    return numeric;
}

static void equal_numbers_hash_alike(void **state) {
    static const char *const pairs[][2] = {{"0", "-0.000"},
                                           {"1.5", "1.50000000000000000000000000000"},
                                           {"-100", "-1e2"},
                                           {"1e30", "1000000000000000000000000000000.00"},
                                           {"nan", "NaN"}};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        Numeric a = parsed(pairs[i][0], &arena), b = parsed(pairs[i][1], &arena);
        assert_int_equal(numeric_compare(&a, &b), 0);
        assert_int_equal(numeric_hash(&a), numeric_hash(&b));
    }
    assert_int_equal(float_hash(0.0), float_hash(-0.0));
    assert_int_equal(float_hash(NAN), float_hash(-NAN));
    arena_free(&arena);
}

static void numerics_stop_at_their_limits(void **state) {
    static const char *const too_large[] = {"1e131072", "1e-16384", "1e99999999999999999999", "0e-99999999999"};
    Arena arena = {0};
    Error error;
    Numeric result, largest = parsed("9e131071", &arena), smallest = parsed("1e-16383", &arena);
    for (size_t i = 0; i < COUNT_OF(too_large); i++) {
        assert_false(numeric_parse(text_of(too_large[i]), &arena, &result, &error));
        assert_string_equal(error.sqlstate, SQLSTATE_OUT_OF_RANGE);
    }
    assert_false(numeric_add(&largest, &largest, &arena, &result, &error));
    assert_false(numeric_divide(&largest, &smallest, &arena, &result, &error));
    assert_true(numeric_multiply(&smallest, &smallest, &arena, &result, &error));
    assert_true(numeric_is_zero(&result));
    assert_int_equal(result.scale, NUMERIC_MAX_SCALE);
    arena_free(&arena);
}

static void damaged_binary_numerics_are_refused(void **state) {
    static const Text damaged[] = {
        {"\0\0\0", 3},                    /* no header */
        {"\0\2\0\0\0\0\0\0\0\1", 10},     /* a group is missing */
        {"\0\1\0\0\0\0\0\0\x27\x10", 10}, /* a group of 10000 */
        {"\0\1\0\0\x12\x34\0\0\0\1", 10}, /* no such sign */
        {"\0\1\0\0\0\0\x40\0\0\1", 10},   /* too many decimals */
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        Numeric numeric;
        Error error;
        assert_false(numeric_receive(damaged[i], &arena, &numeric, &error));
        assert_string_equal(error.sqlstate, SQLSTATE_INVALID_BINARY);
    }
    arena_free(&arena);
}

static void printed_floats_read_back(void **state) {
    Environment dice = {0};
    environment_seed(&dice, 1);
    Buffer text = {0};
    for (int i = 0; i < 20000; i++) {
        TypeId type = i % 2 ? TYPE_FLOAT4 : TYPE_FLOAT8;
        int range = type == TYPE_FLOAT4 ? 150 : 1075;
        double real =
            ldexp((double)environment_random(&dice), (int)(environment_random(&dice) % (2U * range)) - range - 64);
        if (type == TYPE_FLOAT4) real = (float)real;
        buffer_clear(&text);
        float_format(real, type, &text);
        double read;
        Error error;
        assert_true(float_parse(buffer_text(&text), type, &read, &error));
        assert_memory_equal(&read, &real, sizeof real);
    }
    buffer_free(&text);
}

static void a_kept_value_reuses_its_memory(void **state) {
    static const char long_text[1000] = "text";
    Arena arena = {0};
    KeptValue kept = {0};
    Error error;
    for (size_t i = 0; i < 100000; i++) {
        assert_true(
            kept_replace(&kept, STORAGE_TEXT, value_text((Text){long_text, i % sizeof long_text}), &arena, &error));
    }
    assert_memory_equal(kept.value.text.data, long_text, kept.value.text.length);
    assert_in_range(arena.size, 1, 100000);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_numbers_hash_alike),
        cmocka_unit_test(numerics_stop_at_their_limits),
        cmocka_unit_test(damaged_binary_numerics_are_refused),
        cmocka_unit_test(printed_floats_read_back),
        cmocka_unit_test(a_kept_value_reuses_its_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
