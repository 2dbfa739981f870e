/* types/environment.c: the parts of an environment that are made on first use. */
#include "types/environment.h"

#include <sys/random.h>

#include "base/hash.h"
#include "base/workers.h"

locale_t environment_ctype(Environment *environment, Error *error) {
    if (environment->ctype == (locale_t)0) environment->ctype = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (environment->ctype == (locale_t)0) {
        error_write(error, 0, SQLSTATE_SYSTEM_ERROR, "could not load the C.UTF-8 locale");
    }
    return environment->ctype;
}

static uint64_t rotate_left(uint64_t bits, int count) { return bits << count | bits >> (64 - count); }

static uint64_t split_mix(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

void environment_seed(Environment *environment, uint64_t seed) {
    environment->random_state[0] = split_mix(&seed);
    environment->random_state[1] = split_mix(&seed);
}

/* xoroshiro128**, seeded by SplitMix64: PostgreSQL's choice, so that setseed gives the same sequence in both. */
uint64_t environment_random(Environment *environment) {
    uint64_t *state = environment->random_state;
    if (UNLIKELY((state[0] | state[1]) == 0)) {
        uint64_t seed;
        if (getrandom(&seed, sizeof seed, GRND_NONBLOCK) != sizeof seed) {
            seed = hash_int((uint64_t)clock_monotonic()) ^ (uintptr_t)environment;
        }
        environment_seed(environment, seed);
    }
    uint64_t first = state[0], mixed = state[1] ^ first;
    state[0] = rotate_left(first, 24) ^ mixed ^ mixed << 16;
    state[1] = rotate_left(mixed, 37);
    return rotate_left(first * 5, 7) * 9;
}

size_t environment_lanes(const Environment *environment) {
    return environment->threads > 0 ? environment->threads : workers_processors(environment->workers);
}

Environment environment_fork(const Environment *environment) {
    Environment fork = *environment;
    fork.object_names = NULL;
    fork.connection = NULL;
    fork.arena = (Arena){0};
    fork.zones = (Map){0};
    fork.ctype = (locale_t)0;
    fork.random_state[0] = fork.random_state[1] = 0;
    return fork;
}

void environment_free(Environment *environment) {
    if (environment->ctype != (locale_t)0) freelocale(environment->ctype);
    arena_free(&environment->arena);
    environment->ctype = (locale_t)0;
    environment->zones = (Map){0};
    environment->zone = NULL;
}
