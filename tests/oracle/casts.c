/* oracle/casts.c: trials of casts, of modifiers, and of each type's text and binary forms. */
#include "functions/general/cast.h"
#include "oracle/oracle.h"

static bool run_cast(Oracle *oracle, const Function *function, const Sample *sample, Type to, Answer *answer) {
    *answer = (Answer){.sql = oracle_printf(oracle, "SELECT %s::%s", sample->sql, oracle_type_sql(oracle, to)),
                       .type = to.id,
                       .row_count = 1};
    if (function == NULL) return error_set(&oracle->error, SQLSTATE_CANNOT_COERCE, "there is no such cast");
    Call call = {.function = function,
                 .arg_count = 1,
                 .result_type = to,
                 .environment = &oracle->environment,
                 .arena = &oracle->arena};
    return function_run_once(&call, &sample->type.id, &sample->value, answer->rows, &oracle->error);
}

static bool check_cast(Oracle *oracle, const Function *function, const Sample *sample, Type to) {
    Answer answer;
    answer.has_failed = !run_cast(oracle, function, sample, to, &answer);
    return oracle_check(oracle, &answer);
}

/* A string that is meant as a value of the type. */
static Sample string_for(Oracle *oracle, TypeId string_type, TypeId type) {
    const char *text = sample_text(oracle, type, 0);
    Sample sample = {.type = type_of(string_type)};
    sample.sql = oracle_printf(oracle, "%s::%s", oracle_literal(oracle, text), oracle_type_sql(oracle, sample.type));
    bool ok =
        value_parse(&oracle->environment, sample.type, text_of(text), &oracle->arena, &sample.value, &oracle->error);
    return ok ? sample : sample_make(oracle, string_type, 0);
}

void oracle_try_cast(Oracle *oracle, TypeId from, TypeId to) {
    if (from == to || to == TYPE_RECORD || !oracle_begin(oracle, "cast", (TypeId[]){from, TYPE_NONE}, to)) return;
    const Function *cast = registry_find_cast(oracle->registry, from, to, CAST_EXPLICIT);
    int rounds = cast == NULL ? 1 : from == TYPE_TEXT ? oracle->rounds * 4 : oracle->rounds;
    /* One function serves every string type here, and the other trials have been through it. */
    if (from != TYPE_TEXT && cast == cast_through_text(from, to)) rounds = 1 + rounds / 8;
    for (int round = 0; round < rounds; round++) {
        arena_reset(&oracle->arena);
        Sample sample = type_is_string(from) ? string_for(oracle, from, to) : sample_make(oracle, from, 0);
        /* Without a length, a cast from an integer keeps one bit. */
        Type target =
            to == TYPE_BIT && type_is_integer(from) ? (Type){to, 1 + (int)oracle_roll(oracle, 70)} : type_of(to);
        if (!check_cast(oracle, cast, &sample, target)) return;
    }
}

static bool check_modifier(Oracle *oracle, const Sample *sample) {
    TypeId element = type_element(sample->type.id);
    int32_t numbers[2] = {1 + (int32_t)oracle_roll(oracle, element == TYPE_NUMERIC ? 24 : 6)};
    numbers[1] = (int32_t)oracle_roll(oracle, 10) - 2;
    Type type = sample->type;
    size_t count = element == TYPE_NUMERIC ? 2 : 1;
    if (element == TYPE_INTERVAL) {
        static const int32_t field_masks[] = {0x4, 0x6, 0x8, 0x408, 0xc00, 0x1c08, 0x7fff};
        numbers[1] = numbers[0];
        numbers[0] = field_masks[oracle_roll(oracle, COUNT_OF(field_masks))];
        count = numbers[0] >= 0x1000 ? 2 : 1;
    }
    if (!type_make_modifier(type.id, numbers, count, &type.modifier, &oracle->error)) return true;
    return check_cast(oracle, registry_find(oracle->registry, "$modify", &type.id, 1), sample, type);
}

void oracle_try_forms(Oracle *oracle, TypeId type) {
    if (!oracle_begin(oracle, "form", (TypeId[]){TYPE_NONE}, type)) return;
    for (int round = 0; round < oracle->rounds * (type_is_array(type) ? 1 : 3); round++) {
        arena_reset(&oracle->arena);
        Sample sample = sample_make(oracle, type, SAMPLE_NOT_NULL);
        Answer answer = {.sql = oracle_printf(oracle, "SELECT %s", sample.sql),
                         .type = type,
                         .rows = {sample.value},
                         .row_count = 1};
        if (!oracle_check(oracle, &answer) || !oracle_check_binary(oracle, &sample) || !check_modifier(oracle, &sample))
            return;
    }
}
