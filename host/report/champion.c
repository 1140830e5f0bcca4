#include "host/report/champion.h"

#include <stdlib.h>

#include "host/controllers/kinds.h"
#include "host/report/plots.h"
#include "host/report/report.h"
#include "host/report/rules.h"
#include "host/report/shapes.h"
#include "host/train/eval/ranged.h"
#include "host/train/eval/summary.h"
#include "kernels/base/random.h"

enum {
    // For one replay. A page with more than FEW_RUNS gives each of them fewer shapes.
    MOST_FRAMES = 2000,
    MOST_SHAPES = 100000,
    FEW_RUNS = 4,
    FEW_GROUPS = 2, // of failures of each kind, which have a replay on a page of few runs
    // For the rules' overall figures.
    TALLIED_EPISODES = 32,
    TALLIED_FRAMES = 256,
    MOST_NODES = 2000,
    MOST_SUMMARY_BYTES = 64 << 10,
};

typedef struct {
    const champion_request *request;
    const scenario *world;
    replayer *player;
    replay played;
    rule_watcher *rules; // null unless it is a rule base
    json_t *replays;
    int numbered; // while episodes are replayed by their numbers, how many share the room of a few
    stampede_error *error;
} champion_writer;

static stampede_status play(champion_writer *self, const controller *control, uint32_t episode,
                            int most_frames) {
    const int sharers = self->request->sharers * (self->numbered > 0 ? self->numbered : 1);
    const replay_request request = {
        .genes = control->genes,
        .seed = self->request->seed,
        .stream = STAMPEDE_STREAM_EVALUATION,
        .episode = episode,
        .most_frames = most_frames,
        .most_shapes = sharers > FEW_RUNS ? MOST_SHAPES * FEW_RUNS / sharers : MOST_SHAPES,
        .watches_failure = self->numbered > 0};
    replay_destroy(&self->played);
    return replayer_play(self->player, &request, &self->played, self->error);
}

// Its place in the config's list of levels.
static int level_of(const champion_writer *self, uint32_t episode) {
    ranged_set ranged;
    double values[MAX_PARAMETERS];
    ranged_find(&ranged, &self->world->task, self->request->seed);
    ranged_draw(&ranged, episode, values);
    return ranged.level < 0 ? 0 : (int)values[ranged.level];
}

static stampede_status add_replay(champion_writer *self, const controller *control,
                                  const char *role, uint32_t episode) {
    const replay *played = &self->played;
    TRY(play(self, control, episode, MOST_FRAMES));
    json_t *out =
        json_pack("{ss sI so si si si si si si}", "role", role, "episode", (json_int_t)episode,
                  "return", json_number(stampede_bits_float(played->record[RECORD_RETURN])),
                  "successes", (int)played->record[RECORD_SUCCESSES], "ticks", played->ticks,
                  "stride", played->stride, "frames", played->frame_count, "watched",
                  played->watched, "lost_shapes", played->lost_shapes);
    TRY(json_add(self->replays, out, self->error));
    TRY(json_put(out, "level", json_integer(level_of(self, episode)), self->error));
    TRY(shapes_describe(played, out, self->error));
    TRY(plots_describe(played, self->world, control, out, self->error));
    if (self->rules && control == &self->request->run->controller)
        TRY(rules_follow(self->rules, played, out, self->error));
    return STAMPEDE_OK;
}

// The episodes that were asked for, and then an example of each of the first groups of failures.
static stampede_status add_numbered(champion_writer *self) {
    const champion_request *request = self->request;
    uint32_t episodes[MAX_REPLAYED + MOST_SHOWN_GROUPS];
    int count = request->replayed_count;
    for (int i = 0; i < count; i++)
        episodes[i] = request->replayed[i];
    if (request->sharers <= FEW_RUNS)
        count += failures_examples(request->failures,
                                   request->shows_all_failures ? SHOWN_GROUPS : FEW_GROUPS,
                                   episodes + count);
    self->numbered = count;
    for (int i = 0; i < count; i++) {
        int earlier = 0;
        while (episodes[earlier] != episodes[i])
            earlier++;
        if (earlier < i)
            continue;
        char role[32];
        format_into(role, sizeof role, "episode %u", episodes[i]);
        TRY(add_replay(self, &request->run->controller, role, episodes[i]));
        TRY(json_put(json_array_get(self->replays, json_array_size(self->replays) - 1),
                     "is_example", json_boolean(i >= request->replayed_count), self->error));
    }
    self->numbered = 0;
    return STAMPEDE_OK;
}

static stampede_status put_rules(champion_writer *self, json_t *out) {
    uint32_t tallied = 0;
    for (bool more = true;
         more && tallied < TALLIED_EPISODES && tallied < self->request->episodes;) {
        TRY(play(self, &self->request->run->controller, tallied++, TALLIED_FRAMES));
        more = rules_tally(self->rules, &self->played);
    }
    TRY(json_put(out, "tallied_episodes", json_integer(tallied), self->error));
    return rules_describe(self->rules, out, self->error);
}

// Nodes are [parent, role, label, edge], and links [from, to, label].
static stampede_status put_diagram(const controller *control, diagram *drawn, json_t *out,
                                   stampede_error *error) {
    static const char *const roles[] = {[NODE_GROUP] = "group",
                                        [NODE_OPERATOR] = "operator",
                                        [NODE_INPUT] = "input",
                                        [NODE_CONSTANT] = "constant",
                                        [NODE_STATE] = "state"};
    TRY(control->kind->draw(control, control->genes, drawn, error));
    json_t *nodes = json_array();
    json_t *links = json_array();
    TRY(json_put(out, "diagram",
                 json_pack("{so so si}", "nodes", nodes, "links", links, "size", drawn->node_count),
                 error));
    for (int i = 0; i < drawn->node_count && i < MOST_NODES; i++) {
        const diagram_node *node = &drawn->nodes[i];
        TRY(json_add(nodes,
                     json_pack("[i s o o]", node->parent, roles[node->role], json_text(node->label),
                               json_text(node->edge ? node->edge : "")),
                     error));
    }
    for (int i = 0; i < drawn->link_count; i++) {
        const diagram_link *link = &drawn->links[i];
        if (link->from < MOST_NODES && link->to < MOST_NODES)
            TRY(json_add(links,
                         json_pack("[i i o]", link->from, link->to,
                                   json_text(link->label ? link->label : "")),
                         error));
    }
    return STAMPEDE_OK;
}

// What `inspect` prints, cut at a line's end if it is long.
static json_t *summary_of(const controller *control) {
    text words = {0};
    controller_describe(control, &words);
    if (words.length > MOST_SUMMARY_BYTES) {
        for (words.length = MOST_SUMMARY_BYTES;
             words.length > 0 && words.chars[words.length] != '\n';)
            words.length--;
        text_add(&words, "\n... ('stampede inspect' prints the rest)\n");
    }
    json_t *summary = words.failed ? NULL : json_text(text_string(&words));
    text_destroy(&words);
    return summary;
}

// A page gets passed on, so it shows what a controller file would hold: no comments, and no paths.
static stampede_status put_text(const controller *control, diagram *drawn, json_t *out,
                                stampede_error *error) {
    archive store = {.name = control->name};
    controller plain = {0};
    controller_save(control, control->genes, &store, "controller");
    stampede_status status =
        store.failed ? NO_MEMORY(error) : controller_load(&plain, &store, "controller", error);
    if (status == STAMPEDE_OK)
        status = json_put(out, "summary", summary_of(&plain), error);
    if (status == STAMPEDE_OK && plain.kind->draw)
        status = put_diagram(&plain, drawn, out, error);
    controller_destroy(&plain);
    archive_destroy(&store);
    return status;
}

static stampede_status add_stranger(champion_writer *self, const controller *control,
                                    const char *role, uint32_t episode) {
    replayer_destroy(self->player);
    self->player = NULL;
    TRY(replayer_create(self->request->device, self->world, control, true, &self->player,
                        self->error));
    return add_replay(self, control, role, episode);
}

// All play the champion's typical episode, so that they compare.
static stampede_status add_cells(champion_writer *self) {
    const champion_request *whole = self->request;
    champion_request shared = *whole;
    shared.sharers *= whole->styles->replayed_count;
    self->request = &shared;
    stampede_status status = STAMPEDE_OK;
    for (int i = 0; status == STAMPEDE_OK && i < shared.styles->replayed_count; i++) {
        const number_text name = styles_seat(shared.styles, i);
        status = (i == 0 ? add_stranger : add_replay)(self, &shared.styles->player, name.chars,
                                                      shared.picked[1]);
    }
    self->request = whole;
    return status;
}

static stampede_status add_pairings(champion_writer *self) {
    const standings *league = self->request->league;
    role_seating *seating = malloc(sizeof *seating);
    stampede_status status = seating ? STAMPEDE_OK : NO_MEMORY(self->error);
    for (int i = 0; status == STAMPEDE_OK && i < league->pairing_count; i++) {
        const controller player = standings_seat(league, i, seating);
        self->world = &seating->world;
        status = add_stranger(self, &player, standings_pairing_name(league, i).chars, 0);
        replayer_destroy(self->player);
        self->player = NULL;
    }
    free(seating);
    return status;
}

static stampede_status describe(champion_writer *self, diagram *drawn, json_t *out) {
    static const char *const roles[] = {"best", "typical", "worst"};
    const champion_request *request = self->request;
    const controller *control = &request->run->controller;
    TRY(json_put(out, "replays", self->replays, self->error));
    TRY(put_text(control, drawn, out, self->error));
    if (self->rules)
        TRY(rules_open(self->rules, request->run, self->error));
    TRY(replayer_create(request->device, self->world, control, true, &self->player, self->error));
    for (int i = 0; i < COUNT_OF(roles); i++)
        TRY(add_replay(self, control, roles[i], request->picked[i]));
    TRY(add_numbered(self));
    if (self->rules)
        TRY(put_rules(self, out));
    TRY(add_stranger(self, request->baseline, "baseline", request->picked[1]));
    TRY(add_cells(self));
    return add_pairings(self);
}

stampede_status champion_describe(const champion_request *request, json_t *out,
                                  stampede_error *error) {
    rule_watcher rules = {0};
    diagram drawn = {0};
    champion_writer self = {.request = request,
                            .world = &request->run->plan.world,
                            .rules = rules_can_watch(&request->run->controller) ? &rules : NULL,
                            .replays = json_array(),
                            .error = error};
    const stampede_status status = describe(&self, &drawn, out);
    replay_destroy(&self.played);
    replayer_destroy(self.player);
    arena_destroy(&drawn.pool);
    arena_destroy(&rules.pool);
    return status;
}
