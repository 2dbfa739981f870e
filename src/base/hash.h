/* base/hash.h: 64-bit hashes for tables in memory. They are never stored. */
#pragma once

#include "base/text.h"

uint64_t hash_text(Text text);

static inline uint64_t hash_int(uint64_t value) {
    Uint128 product = (Uint128)(value ^ 0x2d358dccaa6c78a5ULL) * 0x9e3779b97f4a7c15ULL;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) * 0xd6e8feb86659fd93ULL;
}

static inline uint64_t hash_combine(uint64_t seed, uint64_t hash) { return hash_int(seed) ^ hash; }
