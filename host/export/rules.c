// A rule base as FLL or FCL.
#include "host/base/file.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/export/formats.h"
#include "host/train/notice.h"

typedef struct {
    text content, warnings;
} rule_texts;

static stampede_status write_texts(subject *source, const export_options *options, bool to_fcl,
                                   rule_texts *out, stampede_error *error) {
    fuzzy_dialect dialect;
    TRY(dialect_find(options->dialect, &dialect, error));
    if (options->config || (options->settings && options->settings[0]))
        return BAD_INPUT(error, "%s: a rule base holds no world. Leave out --config and --set.",
                         options->output);
    const bool is_older = fuzzy_runs_stored_program(&source->controller);
    subject_take_source(source, options->controller);
    rule_base base;
    TRY(fuzzy_rule_base(&source->controller, &source->file.pool, &base, error));
    TRY(rule_base_convert(&source->file.pool, &base, to_fcl,
                          dialect == DIALECT_DETECT ? base.dialect : dialect, &out->warnings,
                          error));
    rule_base_export(&base, &out->content);
    TRY(text_status(&out->content, error));
    TRY(file_replace_text(options->output, &out->content, error));
    char *rest = out->warnings.chars;
    for (const char *line; rest && (line = next_line(&rest));)
        notice(&options->listener, "%s", line);
    if (is_older)
        notice(&options->listener,
               "note: %s acts as the release that wrote it read its rules, and %s is read by "
               "today's. The changelog lists what differs.",
               options->controller, options->output);
    if (to_fcl)
        notice(&options->listener, "%s is written in the dialect %s", options->output,
               dialect_names[base.dialect]);
    return STAMPEDE_OK;
}

static stampede_status write_rules(subject *source, const export_options *options,
                                   stampede_error *error) {
    rule_texts texts = {0};
    const stampede_status status =
        write_texts(source, options, path_ends_with(options->output, ".fcl"), &texts, error);
    text_destroy(&texts.content);
    text_destroy(&texts.warnings);
    return status;
}

const export_format fll_format = {&fuzzy_kind, "rules", .write_files = write_rules};
const export_format fcl_format = {&fuzzy_kind, "rules", .write_files = write_rules,
                                  .has_dialects = true};
