#include "world.h"

#include <math.h>
#include <stddef.h>

#define PI 3.14159265f
#define SIGHT_M 10.0f
#define SHEEP_RADIUS_M 0.5f
#define SHEEP_SPEED_MPS 7.0f
#define TURN_RATE_RADPS 4.0f
#define ARRIVAL_M 1.5f
#define CAUGHT_PRICE_M 15.0f
#define WOLF_WALK_MPS 2.0f
#define WOLF_SPRINT_MPS 9.0f
#define WOLF_SPRINT_S 3.0f // from full stamina to none
#define WOLF_REST_S 6.0f   // and back

static const struct {
    int rocks;
    float grip_mps2;     // the most that hooves and paws can push
    float crash_price_s; // metres of reward for each m/s of the impact
} seasons[] = {[SUMMER] = {30, 20.0f, 1.0f}, [WINTER] = {60, 3.5f, 6.0f}};

static vec2 add_scaled(vec2 a, vec2 b, float factor) {
    return (vec2){a.x + b.x * factor, a.y + b.y * factor};
}

static vec2 between(vec2 from, vec2 to) {
    return add_scaled(to, from, -1);
}

static float dot(vec2 a, vec2 b) {
    return a.x * b.x + a.y * b.y;
}

static float distance(vec2 a, vec2 b) {
    return sqrtf(dot(between(a, b), between(a, b)));
}

static float clamp(float value, float low, float high) {
    return value < low ? low : value > high ? high : value;
}

static float angle_to(const body *me, vec2 point) {
    const vec2 way = between(me->at, point);
    return atan2f(me->heading.x * way.y - me->heading.y * way.x, dot(me->heading, way));
}

// ---- The field

static float uniform(world *self, float low, float high) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (float)(self->random >> 40) / (float)(1 << 24);
}

static vec2 point_near(world *self, vec2 middle, float radius_m) {
    const float angle = uniform(self, -PI, PI);
    return add_scaled(middle, (vec2){cosf(angle), sinf(angle)},
                      radius_m * sqrtf(uniform(self, 0, 1)));
}

static vec2 anywhere(world *self) {
    const float x = uniform(self, 4, FIELD_WIDTH_M - 4);
    return (vec2){x, uniform(self, 4, FIELD_HEIGHT_M - 4)};
}

static void choose_target(world *self, sheep *me) {
    me->patch = (me->patch + 1 + (int)uniform(self, 0, PATCHES - 1)) % PATCHES;
    me->target = point_near(self, self->patches[me->patch], PATCH_RADIUS_M);
}

static bool has_room(const world *self, rock new_rock) {
    bool room = true;
    for (int i = 0; i < PATCHES; i++)
        room &= distance(new_rock.at, self->patches[i]) > new_rock.radius_m + PATCH_RADIUS_M + 2;
    for (const rock *old = self->rocks; old < self->rocks + self->rock_count; old++)
        room &= distance(new_rock.at, old->at) > new_rock.radius_m + old->radius_m + 3;
    return room;
}

static void fill_square(world *self, int row, int column) {
    square *filled = &self->squares[row][column];
    const vec2 middle = {((float)column + 0.5f) * SQUARE_M, ((float)row + 0.5f) * SQUARE_M};
    filled->count = 0;
    for (int i = 0; i < self->rock_count; i++) {
        if (distance(middle, self->rocks[i].at) < self->rocks[i].radius_m + SIGHT_M + SQUARE_M)
            filled->rocks[filled->count++] = (uint8_t)i;
    }
}

static const square *square_of(const world *self, const body *me) {
    return &self->squares[(int)me->at.y / SQUARE_M][(int)me->at.x / SQUARE_M];
}

void world_change_season(world *self, season next) {
    self->season = next;
    self->random = self->seed * 2 + next; // so that the layout does not depend on the play so far
    for (self->rock_count = 0; self->rock_count < seasons[next].rocks;) {
        const float radius_m = uniform(self, 1.0f, 2.8f);
        const rock new_rock = {anywhere(self), radius_m};
        if (has_room(self, new_rock))
            self->rocks[self->rock_count++] = new_rock;
    }
    for (int i = 0; i < ROWS * COLUMNS; i++)
        fill_square(self, i / COLUMNS, i % COLUMNS);
}

void world_start(world *self, uint64_t seed, season first) {
    static const vec2 patches[PATCHES] = {{16, 22}, {24, 58}, {66, 14}, {84, 58}, {113, 26}};
    *self = (world){.seed = seed, .random = ~seed};
    for (int i = 0; i < PATCHES; i++)
        self->patches[i] = point_near(self, patches[i], 6);
    world_change_season(self, first);
    for (int i = 0; i < SHEEP; i++) {
        self->sheep[i] = (sheep){.body = {anywhere(self), .heading = {1, 0}}, .patch = i % PATCHES};
        choose_target(self, &self->sheep[i]);
    }
    for (int i = 0; i < WOLVES; i++)
        self->wolves[i] = (wolf){{anywhere(self), .heading = {1, 0}}, (float)i / WOLVES, false};
}

// ---- Moving

// Gives the speed at which the body hit a rock, or 0.
static float run(const world *self, body *me, float turn, float speed_mps) {
    const float angle = clamp(turn, -1, 1) * TURN_RATE_RADPS * TICK_S;
    const float facing = atan2f(me->heading.y, me->heading.x) + angle;
    me->heading = (vec2){cosf(facing), sinf(facing)};
    const vec2 wanted = add_scaled((vec2){0, 0}, me->heading, speed_mps);
    const float most_mps = seasons[self->season].grip_mps2 * TICK_S;
    me->velocity = add_scaled(me->velocity, between(me->velocity, wanted),
                              most_mps / fmaxf(distance(me->velocity, wanted), most_mps));
    me->at = add_scaled(me->at, me->velocity, TICK_S);
    me->at = (vec2){clamp(me->at.x, 0, FIELD_WIDTH_M), clamp(me->at.y, 0, FIELD_HEIGHT_M)};

    const square *around = square_of(self, me);
    for (int i = 0; i < around->count; i++) {
        const rock *each = &self->rocks[around->rocks[i]];
        const vec2 outward = between(each->at, me->at);
        const float reach_m = each->radius_m + SHEEP_RADIUS_M;
        if (dot(outward, outward) >= reach_m * reach_m)
            continue;
        const float per_m = 1 / fmaxf(distance(each->at, me->at), 0.01f);
        const float impact_mps = fmaxf(-dot(me->velocity, outward) * per_m, 0);
        me->at = add_scaled(each->at, outward, reach_m * per_m);
        me->velocity = add_scaled(me->velocity, outward, impact_mps * per_m);
        return impact_mps;
    }
    return 0;
}

// Sets a distance and the angle that follows it, and gives the side. `point` may be null.
static float note(const body *me, const vec2 *point, float gap_m, float *senses) {
    const float angle = point ? angle_to(me, *point) : PI;
    senses[0] = gap_m;
    senses[1] = fabsf(angle);
    return !point ? 0.0f : angle < 0 ? -1.0f : 1.0f;
}

void world_look(const world *self, sheep *me, float *senses) {
    const body *eye = &me->body;
    me->target_side =
        note(eye, &me->target, distance(eye->at, me->target), &senses[TARGET_DISTANCE_M]);

    const vec2 *nearest = NULL;
    float least_m = SIGHT_M;
    const square *around = square_of(self, eye);
    for (int i = 0; i < around->count; i++) {
        const rock *each = &self->rocks[around->rocks[i]];
        const float gap_m = distance(eye->at, each->at) - each->radius_m - SHEEP_RADIUS_M;
        if (gap_m < least_m && dot(eye->heading, between(eye->at, each->at)) > 0) {
            nearest = &each->at;
            least_m = gap_m;
        }
    }
    me->rock_side = note(eye, nearest, least_m, &senses[ROCK_DISTANCE_M]);

    nearest = NULL;
    least_m = SIGHT_M;
    for (const wolf *each = self->wolves; each < self->wolves + WOLVES; each++) {
        if (each->sprints && distance(eye->at, each->body.at) < least_m) {
            nearest = &each->body.at;
            least_m = distance(eye->at, *nearest);
        }
    }
    me->wolf_side = note(eye, nearest, least_m, &senses[WOLF_DISTANCE_M]);
}

static bool is_caught(world *self, const sheep *me) {
    for (wolf *each = self->wolves; each < self->wolves + WOLVES; each++) {
        if (each->sprints && distance(each->body.at, me->body.at) < 1.0f) {
            each->stamina = 0; // it stops to eat
            each->sprints = false;
            return true;
        }
    }
    return false;
}

float world_move_sheep(world *self, sheep *me, const float *actions) {
    const float turn = actions[SEEK_TURN] * me->target_side - actions[AVOID_TURN] * me->rock_side -
                       actions[FLEE_TURN] * me->wolf_side;
    const float speed_mps = SHEEP_SPEED_MPS * fminf(actions[SEEK_SPEED], actions[AVOID_SPEED]);
    const float before_m = distance(me->body.at, me->target);
    const float impact_mps = run(self, &me->body, turn, me->dazed_s > 0 ? 0 : speed_mps);
    const float after_m = distance(me->body.at, me->target);
    me->dazed_s -= TICK_S;
    float reward = before_m - after_m;
    if (impact_mps > 1.0f) {
        self->crashes++;
        me->dazed_s = 0.5f;
        reward -= seasons[self->season].crash_price_s * impact_mps;
    }
    if (after_m < ARRIVAL_M) {
        self->meals++;
        choose_target(self, me);
    }
    if (!is_caught(self, me))
        return reward;
    self->catches++;
    me->body.at = point_near(self, self->patches[me->patch], PATCH_RADIUS_M); // a lamb replaces it
    choose_target(self, me);
    return -CAUGHT_PRICE_M;
}

// A wolf stalks the nearest sheep until it has its breath back, and then sprints.
void world_move_wolves(world *self) {
    for (wolf *me = self->wolves; me < self->wolves + WOLVES; me++) {
        const body *prey = &self->sheep[0].body;
        for (const sheep *each = self->sheep; each < self->sheep + SHEEP; each++) {
            if (distance(me->body.at, each->body.at) < distance(me->body.at, prey->at))
                prey = &each->body;
        }
        me->stamina += me->sprints ? -TICK_S / WOLF_SPRINT_S : TICK_S / WOLF_REST_S;
        me->sprints = me->stamina >= 1 || (me->sprints && me->stamina > 0);
        run(self, &me->body, 2 * angle_to(&me->body, add_scaled(prey->at, prey->velocity, 0.3f)),
            me->sprints ? WOLF_SPRINT_MPS : WOLF_WALK_MPS);
    }
}
