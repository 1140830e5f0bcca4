#include "host/breeder/scores.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "host/base/file.h"

// "tag,segments,reward,seconds,check", where the check covers all before it.
static bool add_line(char *line, const int64_t *tags, int count, play_scores *scores) {
    char *last = strrchr(line, ',');
    char check[16];
    if (!last)
        return false;
    format_into(check, sizeof check, "%08" PRIx32,
                play_line_check(line, (size_t)(last + 1 - line)));
    if (strcmp(trim(last + 1), check) != 0)
        return false;
    double fields[4];
    const char *at = line;
    for (int i = 0; i < COUNT_OF(fields); i++) {
        const char *end;
        fields[i] = scan_real(at, &end);
        if (end == at || *end != ',')
            return false;
        at = end + 1;
    }
    if (at != last + 1 || !(fields[1] >= 1.0 && fields[1] <= 1e12) || !(fields[3] >= 0.0))
        return false;
    for (int i = 0; i < count; i++) {
        if ((double)tags[i] != fields[0])
            continue;
        scores->segments[i] += (int64_t)fields[1];
        scores->rewards[i] += fields[2];
        scores->seconds[i] += fields[3];
        return true;
    }
    return false;
}

// By bytes, since a power cut can leave zeros in a file.
stampede_status play_scores_read(const char *path, const int64_t *tags, int count,
                                 play_scores *scores, stampede_error *error) {
    *scores = (play_scores){0};
    FILE *file = fopen(path, "rb");
    if (!file && errno == ENOENT)
        return STAMPEDE_OK;
    char line[2 * PLAY_LINE_SIZE] = "";
    size_t length = 0;
    for (int byte, total = 1; file && !scores->is_full && (byte = getc(file)) != EOF; total++) {
        scores->is_full = total >= PLAY_FULL_LOG;
        const bool ends = byte == '\n' || byte == '\r';
        if (!ends && length + 1 < sizeof line)
            line[length++] = (char)(byte ? byte : '?');
        line[length] = '\0';
        if (ends && trim(line)[0] && !add_line(line, tags, count, scores))
            scores->torn_lines++;
        length = ends ? 0 : length;
    }
    if (length > 0)
        add_line(line, tags, count, scores); // not torn if it fails: it may still be being written
    const stampede_status status =
        file && !ferror(file)
            ? STAMPEDE_OK
            : FAILED(error, "%s: cannot read it (%s). Check its permissions, or remove it.", path,
                     strerror(errno));
    if (file)
        fclose(file);
    return status;
}
