// Carries an earlier table into one with other senses, bins or choices. A row goes to every new
// state that overlaps its own, and a state that several reach takes their mean.
#include <math.h>
#include <stdlib.h>

#include "host/controllers/ports.h"
#include "host/controllers/qtable/qtable.h"
#include "kernels/controllers/qtable.h"

enum {
    MAX_CARRIED_VALUES = 1 << 27
};

// The new bins of one sense that an old state overlaps.
typedef struct {
    int first, count;
} bin_span;

// Fills a span for each of the new table's senses, and gives the number of states in them.
static double find_spans(const controller *self, const controller *earlier, size_t row,
                         bin_span *spans) {
    for (int i = 0; i < self->senses.count; i++)
        spans[i] = (bin_span){0, self->senses.items[i].point_count + 1};
    uint32_t state = stampede_float_bits(earlier->genes[1 + row]);
    for (int i = earlier->senses.count - 1; i >= 0; i--) {
        const port *before = &earlier->senses.items[i];
        const int bin = (int)(state % (uint32_t)(before->point_count + 1));
        state /= (uint32_t)(before->point_count + 1);
        const int place = port_find(&self->senses, before->name);
        if (place < 0)
            continue;
        const port *sense = &self->senses.items[place];
        const float low = bin > 0 ? before->points[bin - 1] : -INFINITY;
        const float high = bin < before->point_count ? before->points[bin] : INFINITY;
        spans[place] = (bin_span){0, 1};
        for (int edge = 0; edge < sense->point_count; edge++) {
            spans[place].first += sense->points[edge] <= low;
            spans[place].count += sense->points[edge] > low && sense->points[edge] < high;
        }
    }
    double states = 1.0;
    for (int i = 0; i < self->senses.count; i++)
        states *= spans[i].count;
    return states;
}

static uint64_t state_in(const controller *self, const bin_span *spans, size_t number) {
    uint64_t state = 0;
    for (int i = 0; i < self->senses.count; i++) {
        state = state * (uint64_t)(self->senses.items[i].point_count + 1) +
                (uint64_t)spans[i].first + number % (size_t)spans[i].count;
        number /= (size_t)spans[i].count;
    }
    return state;
}

// The new choice that is nearest to an old one. A new action takes the value nearest to 0.
static size_t choice_for(const controller *self, const controller *earlier, size_t old) {
    float wanted[MAX_PORTS] = {0};
    for (int i = earlier->actions.count - 1; i >= 0; i--) {
        const port *before = &earlier->actions.items[i];
        const int place = port_find(&self->actions, before->name);
        if (place >= 0)
            wanted[place] = before->points[old % (size_t)before->point_count];
        old /= (size_t)before->point_count;
    }
    size_t choice = 0;
    for (int i = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        choice = choice * (size_t)action->point_count + (size_t)nearest_choice(action, wanted[i]);
    }
    return choice;
}

static int by_state(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return left < right ? -1 : left > right;
}

// Each of the `links` is a new state, then an old row. A choice that several old ones become takes
// the best of them.
static void fill_row(const controller *earlier, const size_t *heirs, const uint64_t *links,
                     size_t link_count, float *values) {
    const size_t choices = qtable_choices(earlier);
    for (size_t choice = 0; choice < choices; choice++) {
        double sum = 0.0, tried = 0.0;
        for (size_t i = 0; i < link_count; i++) {
            const float value =
                qtable_values(earlier->genes, (uint32_t)links[i], (int)choices)[choice];
            sum += isfinite(value) ? value : 0.0;
            tried += isfinite(value) ? 1.0 : 0.0;
        }
        if (tried > 0.0)
            values[heirs[choice]] = fmaxf(values[heirs[choice]], (float)(sum / tried));
    }
}

static stampede_status carry(controller *self, const controller *earlier, size_t link_count,
                             arena *pool, stampede_error *error) {
    const size_t choices = qtable_choices(self);
    uint64_t *links = arena_take(pool, link_count, sizeof *links);
    int64_t *states = arena_take(pool, link_count, sizeof *states);
    float *values = arena_take(pool, link_count, choices * sizeof *values);
    size_t *heirs = arena_take(pool, qtable_choices(earlier), sizeof *heirs);
    if (!links || !states || !values || !heirs)
        return NO_MEMORY(error);
    for (size_t choice = 0; choice < qtable_choices(earlier); choice++)
        heirs[choice] = choice_for(self, earlier, choice);
    bin_span spans[MAX_PORTS];
    for (size_t row = 0, link = 0; row < qtable_rows(earlier->genes); row++) {
        const size_t count = (size_t)find_spans(self, earlier, row, spans);
        for (size_t number = 0; number < count; number++)
            links[link++] = state_in(self, spans, number) << 32 | row;
    }
    qsort(links, link_count, sizeof *links, by_state);
    size_t rows = 0;
    for (size_t first = 0, end = 0; first < link_count; first = end, rows++) {
        while (end < link_count && links[end] >> 32 == links[first] >> 32)
            end++;
        states[rows] = (int64_t)(links[first] >> 32);
        for (size_t choice = 0; choice < choices; choice++)
            values[rows * choices + choice] = STAMPEDE_NAN;
        fill_row(earlier, heirs, links + first, end - first, values + rows * choices);
    }
    self->genes = arena_take(&self->pool, qtable_length(self, rows), sizeof *self->genes);
    if (!self->genes)
        return NO_MEMORY(error);
    qtable_pack(self, &(qtable_content){rows, states, values}, self->genes);
    return STAMPEDE_OK;
}

stampede_status qtable_adopt(controller *self, const controller *earlier, text *notes,
                             stampede_error *error) {
    bin_span spans[MAX_PORTS];
    double links = 0.0;
    for (size_t row = 0; row < qtable_rows(earlier->genes); row++)
        links += find_spans(self, earlier, row, spans);
    if (links * (double)qtable_choices(self) > MAX_CARRIED_VALUES)
        return BAD_INPUT(error,
                         "its rows would be copied to %.3g states, which is too many. Give the new "
                         "senses fewer controller.bins, or leave out --from.",
                         links);
    arena pool = {0};
    const stampede_status status = carry(self, earlier, (size_t)links, &pool, error);
    arena_destroy(&pool);
    TRY(status);
    text_add(notes, "  its %s visited states become %s\n",
             show_count(qtable_rows(earlier->genes)).chars,
             show_count(qtable_rows(self->genes)).chars);
    return STAMPEDE_OK;
}
