#include "host/base/digest.h"

#include "host/base/file.h"

static stamp_text stamp_of(const char *content, size_t length) {
    stamp_text stamp;
    format_into(stamp.chars, sizeof stamp.chars, EXPORT_STAMP "%s",
                show_digest(digest_add(0, content, length)).chars);
    return stamp;
}

stamp_text stamp_for(const text *content) {
    return stamp_of(text_string(content), content->length);
}

const char *stamp_find(const char *content) {
    const char *line = strstr(content, EXPORT_STAMP);
    while (line && line > content && line[-1] != '\n')
        line--;
    return line;
}

bool stamp_holds(const char *content) {
    const char *line = stamp_find(content);
    if (!line)
        return false;
    const stamp_text wanted = stamp_of(content, (size_t)(line - content));
    const char *rest = strstr(line, EXPORT_STAMP);
    const size_t length = strlen(wanted.chars);
    return strncmp(rest, wanted.chars, length) == 0 &&
           rest[length + strspn(rest + length, " *)\n")] == '\0';
}

stampede_status stamp_allows_replacing(const char *path, stampede_error *error) {
    if (!path_exists(path))
        return STAMPEDE_OK;
    text old = {0};
    stampede_status status = file_read_text(path, MEBIBYTES(16), &old, error);
    if (status == STAMPEDE_OK && old.length > 0 && !stamp_holds(text_string(&old)))
        status = BAD_INPUT(error,
                           "%s: this file exists, and was written or edited by hand. Remove it, or "
                           "choose another name.",
                           path);
    text_destroy(&old);
    return status;
}
