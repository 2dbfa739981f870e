/* Dates, times, numbers and the other scalar types. */
#include "fuzz/round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const TypeId types[] = {TYPE_DATE,     TYPE_TIME,    TYPE_TIMETZ, TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ,
                                   TYPE_INTERVAL, TYPE_NUMERIC, TYPE_INT2,   TYPE_INT4,      TYPE_INT8,
                                   TYPE_FLOAT4,   TYPE_FLOAT8,  TYPE_BOOL,   TYPE_BYTEA,     TYPE_UUID,
                                   TYPE_VARBIT,   TYPE_TEXT};
    return round_trip(types, COUNT_OF(types), data, size);
}
