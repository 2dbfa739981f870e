/* functions/aggregate/total.c: the slow paths of an exact sum. */
#include "functions/aggregate/total.h"

#include "types/numeric/big.h"

static bool add_wide(Total *total, const Numeric *term) {
    int scale = MAX(total->scale, term->scale);
    Int128 sum = total->coefficient, wide;
    if (!wide_load(term, &wide) || !wide_shift_left(&wide, scale - term->scale) ||
        !wide_shift_left(&sum, scale - total->scale) || __builtin_add_overflow(sum, wide, &sum)) {
        return false;
    }
    total->coefficient = sum;
    total->scale = scale;
    return true;
}

bool total_add_general(const Call *call, Total *total, const Numeric *term, Error *error) {
    if (add_wide(total, term)) return true;
    if (total->rest == NULL) TRY(total->rest = arena_alloc(call->state_arena, sizeof *total->rest, error));
    Numeric rest;
    TRY(numeric_add(&total->rest->value.numeric, term, call->arena, &rest, error));
    return kept_replace(total->rest, STORAGE_NUMERIC, value_numeric(rest), call->state_arena, error);
}

bool total_add_total(const Call *call, Total *total, const Total *more, Error *error) {
    Numeric term;
    return total_read(call, more, &term, error) && total_add(call, total, &term, error);
}

bool total_read(const Call *call, const Total *total, Numeric *out, Error *error) {
    TRY(numeric_from_int128(total->coefficient, total->scale, call->arena, out, error));
    return total->rest == NULL || numeric_add(out, &total->rest->value.numeric, call->arena, out, error);
}
