// Printing that several commands share.
#include <stdio.h>
#include <string.h>

#include "host/base/os.h"
#include "host/cli/commands.h"

void print_notice(const char *message, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", message);
}

void add_shell_word(text *out, const char *word) {
    if (!word[strcspn(word, os_custom.shell_special)]) {
        text_add(out, "%s", word);
        return;
    }
    const char quote = os_custom.shell_quote;
    text_add(out, "%c", quote);
    for (; *word; word++) {
        if (*word == quote)
            text_add(out, "%c\\%c", quote, quote);
        text_add(out, "%c", *word);
    }
    text_add(out, "%c", quote);
}

void print_shell_word(const char *word) {
    text quoted = {0};
    add_shell_word(&quoted, word);
    fputs(text_string(&quoted), stdout);
    text_destroy(&quoted);
}

stampede_status print_json(json_t *object, stampede_error *error) {
    if (!object)
        return NO_MEMORY(error);
    const int failed = json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    json_decref(object);
    if (failed && !ferror(stdout)) // main explains a write that failed
        return NO_MEMORY(error);
    printf("\n");
    return STAMPEDE_OK;
}

json_t *json_time_split(const stampede_time_split *split) {
    return json_pack("{so so so so}", "kernel_seconds", json_number(split->kernel_seconds),
                     "transfer_seconds", json_number(split->transfer_seconds), "breeding_seconds",
                     json_number(split->breeding_seconds), "checkpoint_seconds",
                     json_number(split->checkpoint_seconds));
}

number_text show_rate(double rate) {
    static const char *const prefixes[] = {"", " k", " M", " G", " T"};
    int prefix = 0;
    for (; rate >= 1000.0 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        rate /= 1000.0;
    number_text shown;
    format_into(shown.chars, sizeof shown.chars, "%.1f%s", rate, prefixes[prefix]);
    return shown;
}
