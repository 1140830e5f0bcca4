#include "host/base/suggest.h"

#include <ctype.h>
#include <string.h>

#include "host/base/text.h"

enum {
    LONGEST = 64
};

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, changes and swaps of neighbours that turn a into b.
static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = least(strlen(a), LONGEST);
    const size_t columns = least(strlen(b), LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void suggestion_offer(suggestion *hint, const char *known) {
    const size_t used = strlen(hint->known);
    format_into(hint->known + used, sizeof hint->known - used, "%s%s", used ? ", " : "", known);

    const size_t length = strlen(hint->wanted);
    const size_t distance = edit_distance(hint->wanted, known);
    // "speed" for "speed_mps" is as likely a slip as a misspelling.
    const bool part = length >= 3 && (strstr(known, hint->wanted) == known ||
                                      (strlen(known) >= 3 && strstr(hint->wanted, known)));
    if ((part || distance <= (length + 1) / 3) && (!hint->nearest || distance < hint->distance)) {
        hint->nearest = known;
        hint->distance = distance;
    }
}

const char *suggestion_remedy(suggestion *hint) {
    if (hint->nearest)
        format_into(hint->remedy, sizeof hint->remedy, "Did you mean '%s'?", hint->nearest);
    else if (hint->known[0])
        format_into(hint->remedy, sizeof hint->remedy, "Choose from: %s.", hint->known);
    else
        format_into(hint->remedy, sizeof hint->remedy, "There are none to choose from; remove it.");
    return hint->remedy;
}
