#include "host/engine/rollout_source.h"

#include <inttypes.h>
#include <string.h>

#include "host/engine/form.h"
#include "host/engine/lanes/rewrite.h"
#include "host/engine/player_source.h"
#include "host/task/dialect/write.h"
#include "host/task/parameter_source.h"
#include "host/task/place.h"

typedef struct {
    rollout_program *program;
    const scenario *world;
    const task_spec *task;
    text *out;
    const controller *players[MAX_SEATS + 1];
    size_t starts[MAX_SEATS + 1]; // of each opponent's values in `fixed`
    size_t opponents_start;
    int player_count;
    bool fans; // whether levels have them (kernels/base/level.h)
} glue_writer;

static bool is_pooled(const glue_writer *glue, int player) {
    return glue->world->drawn && player != TRAINEE && player <= glue->world->drawn->pooled;
}

// The grids, the fixed opponents' values, and any lineup.
static stampede_status make_fixed(glue_writer *glue, stampede_error *error) {
    rollout_program *program = glue->program;
    program->fixed_count += grids_word_count(glue->task, glue->fans);
    glue->opponents_start = program->fixed_count;
    for (int player = 1; player < glue->player_count; player++) {
        glue->starts[player] = program->fixed_count;
        if (!is_pooled(glue, player))
            program->fixed_count += (size_t)glue->players[player]->value_count;
    }
    const lineup *drawn = glue->world->drawn;
    if (drawn) {
        program->lineup_start = aligned_values(program->fixed_count);
        program->fixed_count = program->lineup_start + lineup_floats(drawn);
        for (int i = 0; i < drawn->pooled; i++)
            glue->starts[1 + i] = program->lineup_start + MATCH_FLOATS + drawn->offsets[i];
    }
    program->fixed = arena_take(&program->source.pool, program->fixed_count, sizeof(float));
    if (!program->fixed)
        return NO_MEMORY(error);
    grids_write_words(glue->task, glue->fans, program->fixed);
    for (int player = 1 + (drawn ? drawn->pooled : 0); player < glue->player_count; player++)
        controller_express(glue->players[player], glue->players[player]->genes,
                           program->fixed + glue->starts[player]);
    if (drawn)
        lineup_write(drawn, program->fixed + program->lineup_start);
    return STAMPEDE_OK;
}

static void write_sizes(const glue_writer *glue) {
    const explorer_source *explorer = glue->program->explorer;
    const rollout_form *form = &glue->program->form;
    bool holds = false;
    int memory = 0;
    for (int player = 0; player < glue->player_count; player++) {
        const controller *control = glue->players[player];
        holds |= control->decision_ticks > 1;
        memory = controller_memory(control) > memory ? controller_memory(control) : memory;
    }
    const struct {
        const char *name;
        int64_t value;
    } sizes[] = {
        {"LANES", glue->program->lanes},
        {"SEATS", glue->world->seats},
        {"PLAYERS", glue->player_count},
        {"TRAINEE", TRAINEE},
        {"LEARNER_SEATS", glue->world->learner_seat_count},
        {"MAX_TICKS", glue->world->max_ticks},
        {"PROPS", glue->task->props},
        {"PROPS_MOVE", glue->task->props_move},
        {"RANGED", parameters_row_count(glue->task)},
        {"SENSES", glue->task->ports.senses.count},
        {"ACTIONS", glue->task->ports.actions.count},
        {"MASKS", glue->task->mask_count},
        {"TRAINEE_ACTIONS", glue->players[TRAINEE]->actions.count},
        {"TRAINEE_FLAGS", masks_flag_count(&glue->players[TRAINEE]->actions)},
        {"METRICS", glue->task->metrics.count},
        {"VALUES", glue->players[TRAINEE]->value_count},
        {"MEMORY", memory},
        {"VALUES_PER_LANE", glue->program->values_per_lane},
        {"VALUES_ALIGNED", glue->program->values_aligned},
        {"GROUP_INDIVIDUALS", glue->program->group_individuals},
        {"OPPONENTS_START", (int64_t)glue->opponents_start},
        {"OPPONENT_VALUES", (int64_t)(glue->program->fixed_count - glue->opponents_start)},
        {"POOL", glue->world->drawn != NULL},
        {"MATCHES_START", (int64_t)glue->program->lineup_start - (int64_t)glue->opponents_start},
        {"TURNS", glue->world->turns},
        {"JUDGES_ALL", glue->world->judges_all},
        {"LOCATES", glue->world->locates},
        {"LOCATES_BY_DRAWING", task_place_origin(glue->task) == PLACE_FROM_DRAWING},
        {"CREWS", form->family == FORM_SEAT},
        {"TILES", form->family == FORM_TILE},
        {"GROUP_SIZE", form->family == FORM_EPISODE ? 0 : form->group_items},
        {"GROUP_EPISODES", form->group_episodes},
        {"TEAM_IS_LOCAL", !form->team_is_global},
        {"REPLAYS", glue->program->kernels == KERNELS_REPLAY},
        {"SEGMENTS", glue->program->kernels == KERNELS_SEGMENT},
        {"RAY_FANS", glue->fans},
        {"TABLE_ROOM", player_table_room(glue->players, glue->player_count)},
        {"HOLDS_ACTIONS", holds},
        {"EXPLORES", explorer != NULL},
        {"TRACE_WORDS", explorer ? (int64_t)explorer->trace_words : 0},
    };
    for (int i = 0; i < COUNT_OF(sizes); i++)
        text_add(glue->out, "#define %s %" PRId64 "\n", sizes[i].name, sizes[i].value);
}

// Gives the place of the mask's first flag among the senses, or -1 unless the player sets its
// action.
static int first_flag(const glue_writer *glue, const task_mask *mask, int player) {
    return port_find(&glue->players[player]->actions, mask->action) < 0 ? -1 : mask->first_flag;
}

static void write_masks(const glue_writer *glue) {
    const task_spec *task = glue->task;
    if (task->mask_count == 0)
        return;
    text_add(glue->out, "STAMPEDE_FUNCTION lane_float masks_check(int player, const lane_row "
                        "*senses, lane_float closed) {\n");
    for (int player = 0; player < glue->player_count; player++) {
        for (int i = 0; i < task->mask_count; i++) {
            const int first = first_flag(glue, &task->masks[i], player);
            if (first >= 0)
                text_add(
                    glue->out,
                    "    if (player == %d) closed = mask_check(senses + %d, %d, %d, closed);\n",
                    player, first, task->masks[i].flag_count, i);
        }
    }
    text_add(glue->out,
             "    return closed;\n}\nSTAMPEDE_FUNCTION void trainee_flags(const lane_row "
             "*senses, lane_row *flags) {\n");
    masks_emit_flags(&glue->players[TRAINEE]->actions, &task->ports.senses,
                     (flag_copy){"flags", 0, "senses", ""}, glue->out);
    text_add(glue->out, "}\n");
}

// Copies between the task's structs and the engine's arrays.
static void write_ports(const glue_writer *glue) {
    const task_ports *ports = &glue->task->ports;
    const name_list *metrics = &glue->task->metrics;
    text *out = glue->out;
    // A sense that is not stored is not computed, which spares a simple opponent the costly ones.
    text_add(out, "STAMPEDE_FUNCTION void senses_put(const stampede_senses *seen, int player, "
                  "lane_row *senses, int lane) {\n");
    for (int player = 0; player < glue->player_count; player++) {
        const port_list *used = &glue->players[player]->senses;
        text_add(out, "    if (player == %d) {\n", player);
        for (int i = 0; i < used->count; i++) {
            const int sense = port_find(&ports->senses, used->items[i].name);
            text_add(out, "        senses[%d].of[lane] = seen->%s;\n", sense,
                     ports->senses.items[sense].field);
        }
        for (const task_mask *mask = glue->task->masks;
             mask < glue->task->masks + glue->task->mask_count; mask++) {
            const int first = first_flag(glue, mask, player);
            for (int i = 0; first >= 0 && i < mask->flag_count; i++)
                text_add(out, "        senses[%d].of[lane] = seen->%s[%d];\n", first + i,
                         mask->name, i);
        }
        text_add(out, "    }\n");
    }
    text_add(
        out,
        "}\nSTAMPEDE_FUNCTION void actions_get(const float *chosen, stampede_actions *out) {\n");
    for (int i = 0; i < ports->actions.count; i++)
        text_add(out, "    out->%s = chosen[%d];\n", ports->actions.items[i].field, i);
    text_add(out, "}\nSTAMPEDE_FUNCTION void metrics_unset(stampede_metrics *metrics) {\n");
    for (int i = 0; i < metrics->count; i++)
        text_add(out, "    metrics->%s = stampede_bits_float(UNSET_METRIC);\n", metrics->values[i]);
    text_add(
        out,
        "}\nSTAMPEDE_FUNCTION void metrics_get(const stampede_metrics *metrics, float *out) {\n");
    for (int i = 0; i < metrics->count; i++)
        text_add(out, "    out[%d] = metrics->%s;\n", i, metrics->values[i]);
    text_add(out, "}\n");
}

static void write_guests(const glue_writer *glue) {
    const lineup *drawn = glue->world->drawn;
    text_add(glue->out, "STAMPEDE_FUNCTION bool guest_replaces(int guest, int player) {\n");
    for (int i = 0; drawn && i < glue->player_count - 1; i++) {
        if (drawn->replaces[i])
            text_add(glue->out, "    if (guest == %d) return (%uU >> player & 1U) != 0U;\n", 1 + i,
                     drawn->replaces[i] << 1);
    }
    text_add(glue->out, "    return false;\n}\n");
}

static void write_seating(const glue_writer *glue) {
    text *out = glue->out;
    text_add(out, "STAMPEDE_FUNCTION int seat_player(int seat) {\n");
    for (int seat = 1; seat < glue->world->seats; seat++) {
        if (glue->world->players[seat] != glue->world->players[seat - 1])
            text_add(out, "    if (seat < %d) return %d;\n", seat, glue->world->players[seat - 1]);
    }
    text_add(out, "    return %d;\n}\n", glue->world->players[glue->world->seats - 1]);

    text_add(out, "STAMPEDE_FUNCTION int player_decision_ticks(int player) {\n");
    for (int player = 1; player < glue->player_count; player++)
        text_add(out, "    if (player == %d) return %" PRId64 ";\n", player,
                 glue->players[player]->decision_ticks);
    text_add(out, "    return %" PRId64 ";\n}\n", glue->players[TRAINEE]->decision_ticks);

    text_add(
        out,
        "STAMPEDE_FUNCTION void player_act(int player, STAMPEDE_VALUES const float "
        "*learner_values, STAMPEDE_VALUES const float *opponents, uint32_t slot, const tile_room "
        "*tiles, const lane_row *senses, "
        "lane_row *memory, lane_row *actions) {\n");
    for (int player = 1; player < glue->player_count; player++)
        text_add(
            out,
            "    if (player == %d) player_%d(opponents + %zu + (size_t)slot * %zu, senses, memory, "
            "actions); else\n",
            player, player, glue->starts[player] - glue->opponents_start,
            is_pooled(glue, player) ? glue->world->drawn->pool->slot_floats : 0);
    text_add(out, "    player_0(learner_values, %ssenses, memory, actions);\n}\n",
             glue->program->form.family == FORM_TILE ? "tiles, " : "");
}

static stampede_status add_explorer(source_text *source, const explorer_source *explorer,
                                    stampede_error *error) {
    source_mark_generated(source);
    text_add(&source->joined, "%s", explorer->glue);
    TRY(source_add_built_in(source, explorer->file, error));
    return source_add_built_in(source, "kernels/engine/explore.cl", error);
}

static void write_address_spaces(const rollout_program *program, text *out) {
    const bool in_crews = program->form.family == FORM_SEAT;
    const bool is_global = in_crews && program->form.team_is_global;
    text_add(out, "#define STAMPEDE_TEAM_FENCE (CLK_LOCAL_MEM_FENCE%s)\n",
             is_global ? " | CLK_GLOBAL_MEM_FENCE" : "");
    if (in_crews)
        text_add(out, "#define STAMPEDE_TEAM %s\n", is_global ? "__global" : "__local");
    if (program->group_individuals > 0)
        text_add(out, "#define STAMPEDE_VALUES __local\n");
}

static stampede_status add_tiles(rollout_program *program, const controller *trainee,
                                 stampede_error *error) {
    const bool tiled = program->form.family == FORM_TILE;
    if (tiled)
        TRY(source_add_built_in(&program->source, "kernels/engine/tiles.cl", error));
    source_mark_generated(&program->source);
    if (tiled) {
        const network_layers layers = trainee->kind->layers(trainee);
        tiles_emit(&layers, program->form.group_episodes, program->form.group_items,
                   &program->source.joined);
    } else {
        text_add(&program->source.joined, "typedef int tile_room;\n");
    }
    return STAMPEDE_OK;
}

static stampede_status add_kernels(rollout_program *program, stampede_error *error) {
    source_text *source = &program->source;
    if (program->kernels == KERNELS_ROLLOUT)
        TRY(source_add_built_in(source,
                                program->form.family == FORM_EPISODE ? "kernels/engine/rollout.cl"
                                                                     : "kernels/engine/group.cl",
                                error));
    return program->kernels >= KERNELS_REPLAY
               ? STAMPEDE_OK
               : source_add_built_in(source, "kernels/engine/summary.cl", error);
}

stampede_status rollout_source(rollout_program *program, const scenario *world,
                               const controller *trainee, stampede_error *error) {
    source_text *source = &program->source;
    glue_writer glue = {program,         world,     &world->task,
                        &source->joined, {trainee}, .player_count = 1 + world->seated_opponents};
    for (int i = 0; i < world->seated_opponents; i++)
        glue.players[1 + i] = &world->opponents[i];
    glue.fans = program->lanes > 1 && code_mentions(&world->task.code, "stampede_ray_grid");
    TRY(make_fixed(&glue, error));

    write_address_spaces(program, glue.out);
    // The task comes first, so that the engine's macros cannot change it.
    text_add(glue.out, "#define STAMPEDE_ENGINE\n%s%s%s",
             program->lanes == 1 ? "#define STAMPEDE_ONE_LANE\n" : "",
             glue.fans ? "#define STAMPEDE_RAY_FANS\n" : "",
             world->locates ? "#define STAMPEDE_LOCATES_\n" : "");
    TRY(source_add_built_in(source, TASK_HEADER, error));
    TRY(task_add_for_lanes(source, world, program->lanes, error));
    source_mark_generated(source);
    write_sizes(&glue);
    TRY(source_add_built_in(source, "kernels/engine/launch.h", error));
    TRY(add_tiles(program, trainee, error));
    for (int number = 0; number < glue.player_count; number++) {
        const kernel_player player = {number, glue.players[number],
                                      number == TRAINEE || is_pooled(&glue, number)
                                          ? NULL
                                          : program->fixed + glue.starts[number],
                                      number == TRAINEE && program->values_per_lane,
                                      number == TRAINEE && program->form.family == FORM_TILE};
        TRY(player_source(source, &player, &world->task.ports, error));
    }
    if (program->explorer || program->kernels == KERNELS_SEGMENT)
        player_emit_limits(trainee, &world->task.ports, glue.out);
    TRY(source_add_built_in(source, "kernels/engine/curriculum.h", error));
    source_mark_generated(source);
    parameters_emit(&world->task, glue.fans, glue.out);
    write_ports(&glue);
    write_seating(&glue);
    write_guests(&glue);
    TRY(source_add_built_in(source, "kernels/engine/team.cl", error));
    source_mark_generated(source);
    write_masks(&glue);
    if (world->locates)
        task_emit_state_place(&world->task, glue.out);
    if (program->explorer)
        TRY(add_explorer(source, program->explorer, error));
    TRY(source_add_built_in(source, "kernels/engine/tick.cl", error));
    TRY(source_add_built_in(source, "kernels/engine/place.cl", error));
    TRY(source_add_built_in(source, "kernels/engine/episode.cl", error));
    return add_kernels(program, error);
}

stampede_status rollout_program_build(const rollout_program *program, engine *device,
                                      const char *suffix, backend_program **built,
                                      growing_buffer *fixed, stampede_error *error) {
    const stampede_status status =
        engine_build(device, &program->source.joined, suffix, built, error);
    if (status != STAMPEDE_OK) {
        task_restore_names(error->message);
        return status;
    }
    return buffer_send(device->on, fixed, program->fixed, program->fixed_count * sizeof(float),
                       error);
}

stampede_status record_check_masks(const scenario *world, uint32_t return_bits, uint32_t episode,
                                   stampede_error *error) {
    const uint32_t number = return_bits - CLOSED_MASK_RETURN;
    if (number >= (uint32_t)world->task.mask_count)
        return STAMPEDE_OK;
    const task_mask *mask = &world->task.masks[number];
    return token_refuse(
        mask->declared, error,
        "the mask '%s' forbade every choice of '%s', in episode %u. " CLOSED_MASK_REMEDY,
        mask->name, mask->action, episode);
}

size_t record_words_of(const scenario *world) {
    return RECORD_METRICS + 2 * (size_t)world->task.metrics.count +
           (world->locates ? PLACE_WORDS : 0) + (world->judges_all ? SEAT_WORDS : 0);
}

const uint32_t *record_place(const scenario *world, const uint32_t *record) {
    return record + RECORD_METRICS + 2 * (size_t)world->task.metrics.count;
}

uint64_t record_successes(const scenario *world, const uint32_t *record) {
    const uint32_t *words = record + record_words_of(world) - SEAT_WORDS;
    return (uint64_t)words[1] << 32 | words[0];
}
