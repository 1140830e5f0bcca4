#include "host/learners/gradient/forms.h"

// An update's cost, below which three launches would take longer than one crew does.
#define LEAST_SPREAD_ON_GPU 1.0e6
#define LEAST_SPREAD_ON_CPU 1.0e7
// Above this, one crew would hold the device for too long.
#define MOST_FOR_A_CREW 4.0e8

// Each list is in order of promise. A name gives a block's rows, columns and staged terms. No form
// needs over 32 KiB of local memory.
static const descent_form for_lanes[] = {
    {"crew", false, 1, 64, 128},
    {"spread-64", true, 1, 64, 128},
    {"spread-16", true, 1, 16, 128},
    {0},
};

static const descent_form for_groups[] = {
    {"crew-256", false, 256, 256, 256},
    {"crew-64", false, 64, 64, 64},
    {"crew-64x64x16", false, 128, 64, 64, 16},
    {"staged-64x128x16", true, 128, 64, 128, 16},
    {"staged-64x128x8", true, 128, 64, 128, 8},
    {"staged-128x128x8", true, 256, 128, 128, 8},
    {"staged-32x128x16", true, 128, 32, 128, 16},
    {"staged-64x64x8", true, 64, 64, 64, 8},
    {"staged-32x64x16", true, 64, 32, 64, 16},
    {"spread-32", true, 256, 32, 256},
    {"spread-16", true, 128, 16, 64},
    {0},
};

double descent_cost(const network_layout *layout) {
    double weights = 256.0;
    for (int i = 0; i < layout->layer_count; i++)
        weights += (layout->layers[i].inputs + 1.0) * layout->layers[i].outputs;
    return 3.0 * (layout->batch + 32.0) * weights;
}

static bool can_run(const descent_form *form, const engine *device, const network_layout *layout) {
    return (size_t)form->crew_items <= device->on->facts.group_items &&
           (form->stage_terms == 0 || layout_can_stage(layout)) &&
           (form->spread || descent_cost(layout) <= MOST_FOR_A_CREW);
}

// Whether most of a staged block would be in use, and a core would have several slices.
static bool suits(const descent_form *form, const engine *device, const network_layout *layout,
                  size_t networks) {
    const int sequences = layout->batch / layout->depth;
    if (form->stage_terms > 0)
        return 2 * layout->widest > form->block_columns && 2 * sequences > form->block_rows;
    return device->wide || form->block_rows <= PADDING || !form->spread ||
           networks * (size_t)(sequences / form->block_rows) >=
               2 * (size_t)device->on->facts.compute_units;
}

int descent_forms(const engine *device, const network_layout *layout, size_t networks,
                  const descent_form *forms[MAX_FORMS]) {
    const bool may_spread =
        descent_cost(layout) >= (device->wide ? LEAST_SPREAD_ON_GPU : LEAST_SPREAD_ON_CPU);
    const bool spreads = may_spread && networks < (size_t)device->on->facts.compute_units;
    // The likely kind, then the other, and then what only --form would choose.
    const int ranks = device->compute.form ? 3 : 2;
    int count = 0;
    for (int rank = 0; rank < ranks; rank++) {
        for (const descent_form *form = device->wide ? for_groups : for_lanes; form->name; form++) {
            const bool worthy =
                suits(form, device, layout, networks) && (may_spread || !form->spread);
            if (can_run(form, device, layout) && rank == (!worthy ? 2 : form->spread != spreads))
                forms[count++] = form;
        }
    }
    return count;
}
