#include "bench/cases/reference.h"

#include "host/base/embedded.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/controllers/mlp/mlp.h"
#include "kernels/base/random.h"

stampede_status reference_read(reference_race *self, const char *const *settings,
                               stampede_error *error) {
    static const char config[] =
        "task: runner\n"
        "parameters: {margin_reward: true}\n"
        "opponents: '" STORED_PREFIX "pacesetter'\n"
        "controller:\n"
        "  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]\n";
    const char *path = "configs/pacesetter.fll";
    TRY(controller_from_text(&self->pacesetter, &fuzzy_kind, path, embedded_find(path), NULL,
                             error));
    self->stored.name = path;
    controller_save(&self->pacesetter, self->pacesetter.genes, &self->stored,
                    "scenario/pacesetter");
    TRY(config_parse(&self->plan.config, "bench", config, error));
    TRY(config_override(&self->plan.config, settings, error));
    return experiment_take(&self->plan, &self->stored, error);
}

void reference_destroy(reference_race *self) {
    experiment_destroy(&self->plan);
    archive_destroy(&self->stored);
    controller_destroy(&self->pacesetter);
}

double weight_count(const controller *control) {
    if (control->kind != &mlp_kind)
        return 0.0;
    const mlp_shape shape = mlp_shape_of(control);
    double count = 0.0;
    for (int layer = 0; layer < shape.layer_count; layer++)
        count += (double)shape.widths[layer] * shape.widths[layer + 1];
    return count;
}

float uniform_at(size_t index) {
    uint32_t words[4] = {(uint32_t)index, 0, 0, 0};
    stampede_philox(1, 0, words);
    return stampede_word_uniform(words[0]);
}

void draw_senses(const controller *control, size_t rows, float *senses) {
    const size_t columns = (size_t)control->senses.count;
    for (size_t i = 0; i < rows * columns; i++) {
        const port *sense = &control->senses.items[i % columns];
        senses[i] = sense->low + uniform_at(i) * (sense->high - sense->low);
    }
}

void draw_weights(controller *control) {
    for (int gene = 0; gene < control->gene_count; gene++)
        control->genes[gene] = uniform_at((size_t)gene) - 0.5f;
}
