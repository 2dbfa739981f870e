#include "base/suggest.h"

#include "base/text.h"

enum { LONGEST_NAME = 64, FARTHEST = 3 };

/* Edits between two names, ignoring case; swapping two neighbours is one edit. */
static size_t edit_distance(Text a, Text b) {
    unsigned char cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                char x = ascii_lower(a.data[i - 1]), y = ascii_lower(b.data[j - 1]);
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (x != y));
                if (i > 1 && j > 1 && x == ascii_lower(b.data[j - 2]) && y == ascii_lower(a.data[i - 2])) {
                    best = MIN(best, cost[i - 2][j - 2] + 1);
                }
            }
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a.length][b.length];
}

bool suggestion_offer(Suggestion *suggestion, const char *candidate) {
    Text wanted = text_of(suggestion->wanted), offered = text_of(candidate);
    if (wanted.length > LONGEST_NAME || offered.length > LONGEST_NAME) return false;
    size_t distance = edit_distance(wanted, offered);
    if (distance > FARTHEST || distance > wanted.length / 2) return false;
    if (suggestion->best != NULL && distance >= suggestion->distance) return false;
    suggestion->best = candidate;
    suggestion->distance = distance;
    return true;
}
