// The last line of an exported text file: a comment with a checksum of all before it. A file whose
// stamp holds has not been edited, so a later export may replace it.
#ifndef HOST_BASE_STAMP_H
#define HOST_BASE_STAMP_H

#include "host/base/text.h"

#define EXPORT_STAMP "Exported by Stampede, checksum "

typedef struct {
    char chars[80];
} stamp_text;

// The comment's words, for a file that so far holds `content`.
stamp_text stamp_for(const text *content);
// The start of the line that holds a stamp, or null.
const char *stamp_find(const char *content);
bool stamp_holds(const char *content);

#endif
