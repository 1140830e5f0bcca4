// Turns what a compiler says into findings, with remedies for the usual slips.
#include <stdlib.h>
#include <string.h>

#include "host/check/parts.h"

#define READ_ONLY "Only reset and step may change the state, and only step may end the episode."
#define NOT_WHOLE "Cast it to int: senses and actions are floats, choices too."
#define SIGNATURE "Copy the function's first line from docs/guide/tasks.md."

// The first row whose words are in the message gives its remedy.
static const struct {
    const char *words, *remedy;
} remedies[] = {
    {"implicit declaration", "Include its header."},
    {"read-only", READ_ONLY},
    {"const-qualified", READ_ONLY},
    {"discards", READ_ONLY},
    {"conflicting types for 'stampede_", SIGNATURE},
    {"end of non-void", "Return a value on every path."},
    {"does not return a value", "Return a value on every path."},
    {"uninitialized", "Give it a value: devices would each find a different one."},
    {"not an integer", NOT_WHOLE},
    {"requires expression of integer type", NOT_WHOLE},
    {"different kind of symbol", "Rename it; OpenCL or C has that name already."},
    {"assignment used as truth", "Write == to compare."},
    {"result of an assignment", "Write == to compare."},
};

char *cut_place(char *line, source_place *place) {
    for (char *colon = line; (colon = strchr(colon, ':')); colon++) {
        char *end = colon + 1 + strspn(colon + 1, "0123456789");
        if (end == colon + 1)
            continue;
        if (*end == ':' && end[1] != ' ')
            end += 1 + strspn(end + 1, "0123456789");
        if (strncmp(end, ": ", 2) != 0)
            continue;
        *place = (source_place){line, (int)(strtol(colon + 1, NULL, 10) & 0xFFFFFFF)};
        *colon = '\0';
        return end + 2;
    }
    return NULL;
}

// Makes gcc's quotes plain, and drops the name of the warning's flag and the last full stop.
static void tidy(char *message) {
    for (char *at = message; *at; at++) {
        if (strncmp(at, "\xe2\x80\x98", 3) == 0 || strncmp(at, "\xe2\x80\x99", 3) == 0) {
            *at = '\'';
            memmove(at + 1, at + 3, strlen(at + 3) + 1);
        }
    }
    char *flag = strstr(message, " [-W");
    size_t length = flag ? (size_t)(flag - message) : strlen(message);
    length -= length > 0 && message[length - 1] == '.';
    message[length] = '\0';
}

static const char *remedy_for(const char *message) {
    for (int i = 0; i < COUNT_OF(remedies); i++) {
        if (strstr(message, remedies[i].words))
            return remedies[i].remedy;
    }
    return "";
}

static bool starts_with(char **rest, const char *words) {
    const bool found = strncmp(*rest, words, strlen(words)) == 0;
    *rest += found ? strlen(words) : 0;
    return found;
}

// gcc names the types of a wrong argument only in the note that follows. Gives "" if there is none.
static void find_expected(const char *message, const char *rest, char *words, size_t size) {
    const char *note = rest && strstr(message, " argument ") ? strstr(rest, ": note: ") : NULL;
    const char *next_error = rest ? strstr(rest, ": error: ") : NULL;
    words[0] = '\0';
    if (!note || (next_error && next_error < note) || strncmp(note, ": note: expected ", 17) != 0)
        return;
    format_into(words, size, ": %.*s", (int)strcspn(note + 8, "\n"), note + 8);
    tidy(words);
}

// The engine's calls go wrong when the task's function takes or gives other things.
static source_place blame(const checker *self, const char *message) {
    for (int i = 0; i < self->code->function_count; i++) {
        const token *name = self->code->functions[i].name;
        char quoted[128];
        format_into(quoted, sizeof quoted, "'%.*s'", name->length, name->start);
        if (strstr(message, quoted))
            return place_of(name);
    }
    return place_of_function(self->code, "");
}

void check_read_log(checker *self, const char *log, bool failed) {
    check_report *report = self->report;
    const int errors = report->errors;
    text copy = {0};
    text_add(&copy, "%s", log);
    char *rest = copy.chars;
    for (char *line; (line = next_line(&rest));) {
        source_place place;
        char *message = line[0] == ' ' ? NULL : cut_place(line, &place);
        if (!message || starts_with(&message, "note: "))
            continue;
        // backend_explain_log leaves an error with no label.
        const bool warning = starts_with(&message, "warning: ");
        const bool own = is_task_file(place.file);
        const bool matters = !strstr(message, " within "); // as in a && b || c
        if (warning ? !own || !matters || failed : !failed || (!own && report->errors > errors))
            continue;
        starts_with(&message, "fatal ");
        starts_with(&message, "error: ");
        starts_with(&message, "#error ");
        tidy(message);
        place = own ? place : blame(self, message);
        const char *remedy = remedy_for(message);
        remedy = !own && !remedy[0] ? SIGNATURE : remedy;
        char expected[256];
        find_expected(message, rest, expected, sizeof expected);
        report_add(report, warning ? FOUND_SUSPECT : FOUND_COMPILE, place, NULL, "%s%s.%s%s",
                   message, expected, remedy[0] ? " " : "", remedy);
    }
    if (failed && report->errors == errors)
        report_add(report, FOUND_COMPILE, place_of_function(self->code, ""), NULL,
                   "the task does not compile: %s", log);
    text_destroy(&copy);
}

stampede_status check_take_refusal(checker *self, stampede_status status,
                                   const stampede_error *error) {
    if (status == STAMPEDE_BAD_INPUT && self->report->errors == 0)
        check_read_log(self, error->message, true);
    return status == STAMPEDE_BAD_INPUT ? STAMPEDE_OK : status;
}
