/* dialect/signature.h: how a template's {signature} and $1.weir_type name Weir's own functions and types, for a source
 * that can call back into Weir:
 *
 *     round(numeric,int4) numeric        $modify(numeric) numeric(5,2)
 */
#pragma once

#include "functions/registry.h"

typedef struct Signature {
    const Function *function;
    TypeId args[FUNCTION_MAX_ARGUMENTS];
    size_t arg_count;
    Type result;
} Signature;

void signature_write_type(Type type, Buffer *out);

MUST_CHECK bool signature_read_type(Text text, Type *out, Error *error);
MUST_CHECK bool signature_read(const FunctionRegistry *registry, Text text, Signature *out, Error *error);
