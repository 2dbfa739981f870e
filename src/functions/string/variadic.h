/* functions/string/variadic.h: the repeated arguments of a call, given one by one or as VARIADIC array. */
#pragma once

#include "functions/function.h"
#include "types/container/array.h"

typedef struct Variadic {
    const Call *call;
    const Value *args;
    size_t first, count;
    Array array; /* if the call spreads one */
} Variadic;

/* Those from position `first` on. A NULL array has none. */
static inline Variadic variadic_open(const Call *call, const Value *args, size_t first) {
    Variadic variadic = {call, args, first, call->arg_count - first};
    if (!call->spreads_array) return variadic;
    if (!args[first].is_null) variadic.array = array_open(args[first].text);
    variadic.count = variadic.array.count;
    return variadic;
}

static inline Value variadic_get(const Variadic *variadic, size_t index, TypeId *type) {
    bool spreads = variadic->call->spreads_array;
    *type = spreads ? variadic->array.element : variadic->call->args[variadic->first + index].type;
    return spreads ? array_get(&variadic->array, index) : variadic->args[variadic->first + index];
}
