/* JSON documents and paths. */
#include "fuzz/round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const TypeId types[] = {TYPE_JSON, TYPE_JSONB, TYPE_JSONPATH};
    return round_trip(types, COUNT_OF(types), data, size);
}
