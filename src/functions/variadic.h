/* functions/variadic.h: the repeated arguments of a call, given one by one or as the elements of an array. */
#pragma once

#include "functions/function.h"
#include "types/container/array.h"

typedef struct Variadic {
    const Call *call;
    const Value *args;
    size_t first, count;
    bool is_array;
    Array array;
} Variadic;

/* Those from position `first` on, or else the elements of that one argument. A NULL array has none. */
static inline Variadic variadic_open(const Call *call, const Value *args, size_t first, bool is_array) {
    Variadic variadic = {call, args, first, call->arg_count - first, is_array};
    if (!is_array) return variadic;
    if (!args[first].is_null) variadic.array = array_open(args[first].text);
    variadic.count = variadic.array.count;
    return variadic;
}

static inline Value variadic_get(const Variadic *variadic, size_t index) {
    return variadic->is_array ? array_get(&variadic->array, index) : variadic->args[variadic->first + index];
}

static inline TypeId variadic_type(const Variadic *variadic, size_t index) {
    return variadic->is_array ? variadic->array.element : variadic->call->args[variadic->first + index].type;
}
