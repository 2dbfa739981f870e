#include "base/hash.h"

#include <xxhash.h>

uint64_t hash_text(Text text) { return XXH3_64bits(text.data, text.length); }
