/* SQL with ODBC's escapes and markers. */
#include "odbc/escapes.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const casts[] = {"integer", NULL, "date"};
    Arena arena = {0};
    Error error;
    const char *text = arena_string(&arena, (Text){(const char *)data, size}, &error);
    require(text != NULL, &error);
    for (int flags = 0; flags < 4; flags++) {
        EscapeOptions options = {casts, COUNT_OF(casts), .no_scan = flags & 1, .keep_markers = flags & 2};
        List parts = {0};
        if (tolerate(escapes_translate(&arena, text, options, &parts, &error), &error) && parts.count == 0) abort();
    }
    arena_free(&arena);
    return 0;
}
