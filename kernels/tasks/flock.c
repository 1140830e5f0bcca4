// Birds fly by Reynolds' rules (separation, alignment and cohesion), swerve round trees and flee
// hawks. The actions are the rules' weights and radii, and the reward says what kind of flock the
// designer wants. See docs/tasks/flock.md.
#include <stampede/task.h>

struct stampede_parameters {
    STAMPEDE_PARAMETER(tick_s, 0.1f, 0.01f, 0.5f);

    STAMPEDE_PARAMETER(radius_m, 0.4f, 0.01f, 10);
    STAMPEDE_PARAMETER(cruise_mps, 10, 0.1f, 100);
    STAMPEDE_PARAMETER(speed_spread, 0.5f, 0, 0.9f);    // either side of cruising, as a share of it
    STAMPEDE_PARAMETER(recovery_s, 1, 0.5f, 100);       // the time constant of a return to cruising
    STAMPEDE_PARAMETER(agility_mps2, 20, 0.1f, 1000);   // the most that a bird can accelerate
    STAMPEDE_PARAMETER(view_rad, 2.5f, 0, STAMPEDE_PI); // to either side of the heading
    STAMPEDE_PARAMETER(sight_m, 30, 1, 1000);
    STAMPEDE_PARAMETER(gust_mps2, 4, 0, 1000); // the most, along each axis, for each bird and tick

    STAMPEDE_PARAMETER(home_m, 50, 1, 10000);       // the radius of the flock's range
    STAMPEDE_PARAMETER(homing_per_m, 0.05f, 0, 10); // the urge to turn back, for each metre beyond
    STAMPEDE_PARAMETER(perch_m, 4, 0.1f, 100);      // between birds at the start, roughly
    STAMPEDE_INTEGER(trees, 10, 0, 32);
    STAMPEDE_PARAMETER(tree_radius_m, 4, 0.1f, 100); // the largest; the smallest is half of it
    STAMPEDE_PARAMETER(berth_m, 1, 0, 100);          // that a bird tries to give a tree

    STAMPEDE_INTEGER(hawks, 1, 0, 4);
    STAMPEDE_PARAMETER(hawk_speed_mps, 16, 0.1f, 200); // in a chase; it glides at half of that
    STAMPEDE_PARAMETER(hawk_turn_radps, 1.2f, 0, 20);
    STAMPEDE_PARAMETER(hawk_reach_m, 1.2f, 0, 100);
    STAMPEDE_PARAMETER(hawk_rest_s, 6, 0, 10000);
    STAMPEDE_PARAMETER(hawk_chase_s, 5, 0, 10000);

    // What the designer asks for. A bird's return is 1, less each cost times its measure.
    STAMPEDE_PARAMETER(wanted_alignment, 1, 0, 1);
    STAMPEDE_PARAMETER(wanted_spacing_m, 2.5f, 0.01f, 1000);
    STAMPEDE_PARAMETER(alignment_cost, 1, 0, 1000);  // of the mean miss
    STAMPEDE_PARAMETER(spacing_cost, 0.2f, 0, 1000); // of the mean miss, as a share of the wish
    STAMPEDE_PARAMETER(collision_cost, 0.1f, 0, 1000);
    STAMPEDE_PARAMETER(caught_cost, 1, 0, 1000);
};

STAMPEDE_SEATS(48, 1, 64);
STAMPEDE_PROPS(trees + hawks);
STAMPEDE_MAX_TICKS(400);
STAMPEDE_TICK_SECONDS(tick_s);

// As the bird found them in its last tick. A distance stops at sight_m.
struct stampede_senses {
    STAMPEDE_SENSE(nearest_m, 0, sight_m);
    STAMPEDE_SENSE(agreement, -1, 1); // of the headings that it aligns with, with its own
    STAMPEDE_SENSE(tree_m, 0, sight_m);
    STAMPEDE_SENSE(hawk_m, 0, sight_m);
};

struct stampede_actions {
    STAMPEDE_ACTION(separation_weight, 0, 5);
    STAMPEDE_ACTION(separation_m, 0, sight_m / 3);
    STAMPEDE_ACTION(alignment_weight, 0, 5);
    STAMPEDE_ACTION(alignment_m, 0, sight_m);
    STAMPEDE_ACTION(cohesion_weight, 0, 5);
    STAMPEDE_ACTION(cohesion_m, 0, sight_m);
    STAMPEDE_ACTION(avoid_weight, 0, 10);
    STAMPEDE_ACTION(avoid_m, 0, sight_m);
    STAMPEDE_ACTION(flee_weight, 0, 10);
    STAMPEDE_ACTION(flee_m, 0, sight_m);
};

struct stampede_metrics {
    STAMPEDE_METRIC(alignment);
    STAMPEDE_METRIC(spacing_m);
    STAMPEDE_METRIC(collisions);
    STAMPEDE_METRIC(caught);
};

// The trees, and then the hawks.
struct stampede_prop {
    stampede_vec2 at;
    float radius_m;        // a tree's
    stampede_vec2 heading; // the rest are a hawk's
    float hunger_s;        // since its last chase
    int prey;              // the seat that it caught in its last tick, or -1
};

struct stampede_state {
    stampede_vec2 at, heading; // a bird that was caught is far away, and has no heading
    float speed_mps;
    float flying; // 1 or 0
    float nearest_m, agreement, tree_m, hawk_m;
    float alignment;                    // of the whole flock
    float alignment_sum, spacing_sum_m; // over the ticks
    int ticks, touching, collisions;
};

#define FAR_AWAY_M 1.0e9f
// Keeps a division finite where a radius or a distance is 0.
#define TINY 1.0e-6f
#define GOLDEN_ANGLE_RAD 2.39996323f

STAMPEDE_FUNCTION stampede_vec2 polar(float length, float angle) {
    return stampede_vec2_rotate(stampede_vec2_of(length, 0), angle);
}

// ---- Trees and hawks

// Trees stand one to a sector, clear of the middle. Hawks start at the edge, facing in.
STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    const stampede_parameters *p = episode->parameters;
    me->prey = -1;
    if (episode->seat < p->trees) {
        const float sector = (float)episode->seat + stampede_random(episode, 0, 0.2f, 0.8f);
        me->at = polar(p->home_m * stampede_random(episode, 1, 0.45f, 1.2f),
                       2 * STAMPEDE_PI * sector / (float)p->trees);
        me->radius_m = p->tree_radius_m * stampede_random(episode, 2, 0.5f, 1);
    } else {
        me->heading = polar(1, stampede_random(episode, 0, -STAMPEDE_PI, STAMPEDE_PI));
        me->at = stampede_vec2_scale(me->heading, -p->home_m);
    }
}

STAMPEDE_FUNCTION bool is_chasing(const stampede_parameters *p, const stampede_prop *hawk) {
    return hawk->hunger_s >= p->hawk_rest_s;
}

// A hawk flies above the trees. It circles over the flock's home while it rests, and then goes for
// whichever bird is nearest, until it has one or tires.
STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    const stampede_parameters *p = episode->parameters;
    if (episode->seat < p->trees)
        return;
    stampede_neighbour bird;
    STAMPEDE_NEAREST_SEATS(&bird, 1, episode, at, me->at, 0.5f * FAR_AWAY_M);
    const bool chasing = is_chasing(p, me);
    const bool catches = chasing && bird.distance < p->hawk_reach_m;
    const stampede_vec2 way = {chasing ? bird.offset.x : -me->at.x,
                               chasing ? bird.offset.y : -me->at.y};
    const float pace = (chasing ? 1.0f : 0.5f) * p->tick_s;
    const float most_rad = p->hawk_turn_radps * pace;
    const float turn_rad =
        stampede_clamp(stampede_vec2_angle(me->heading, way), -most_rad, most_rad);
    me->heading = stampede_vec2_unit(stampede_vec2_rotate(me->heading, turn_rad));
    me->at = stampede_vec2_add_scaled(me->at, me->heading, p->hawk_speed_mps * pace);
    me->prey = catches ? bird.index : -1;
    const bool tired = me->hunger_s >= p->hawk_rest_s + p->hawk_chase_s;
    me->hunger_s = catches || tired ? 0 : me->hunger_s + p->tick_s;
}

// ---- The rules. Each adds to an urge, which at a length of 1 takes all of the bird's agility.

// Sums over the other birds.
typedef struct {
    stampede_vec2 push;     // away from those that are too near
    stampede_vec2 headings; // of those that it aligns with
    stampede_vec2 offsets;  // of those that it coheres with
    float aligning, cohering;
    float nearest_m2;
    stampede_vec2 all_headings; // these two are of the whole flock, itself too
    float all;
} company;

// This loop is nearly all of the task's work, so it compares squares, and takes no roots.
STAMPEDE_FUNCTION company look_round(const stampede_episode *episode, const stampede_state *me,
                                     const stampede_actions *rules) {
    const stampede_parameters *p = episode->parameters;
    const float cosine = stampede_cos(p->view_rad);
    // Rounding must not hide a bird that is dead astern from one that sees all round.
    const float edge = cosine > -1 ? cosine * stampede_abs(cosine) : -2;
    const float at_edge = 1 / stampede_max(rules->separation_m * rules->separation_m, TINY);
    company seen = {{0, 0}, {0, 0}, {0, 0}, 0, 0, p->sight_m * p->sight_m, {0, 0}, 0};
    STAMPEDE_FOR_MANY(seat, episode->seats) {
        const stampede_state other = stampede_seat_at(episode, seat);
        const stampede_vec2 offset = stampede_vec2_sub(other.at, me->at);
        // A bird's own seat counts as far away.
        const float square = stampede_max(stampede_vec2_dot(offset, offset),
                                          seat == episode->seat ? FAR_AWAY_M : TINY);
        const float ahead = stampede_vec2_dot(offset, me->heading);
        const bool in_view = ahead * stampede_abs(ahead) >= edge * square;
        const float aligns =
            (in_view & (square < rules->alignment_m * rules->alignment_m)) ? 1.0f : 0.0f;
        const float coheres =
            (in_view & (square < rules->cohesion_m * rules->cohesion_m)) ? 1.0f : 0.0f;
        seen.push =
            stampede_vec2_add_scaled(seen.push, offset, stampede_min(at_edge - 1 / square, 0));
        seen.headings = stampede_vec2_add_scaled(seen.headings, other.heading, aligns);
        seen.offsets = stampede_vec2_add_scaled(seen.offsets, offset, coheres);
        seen.aligning += aligns;
        seen.cohering += coheres;
        seen.nearest_m2 = stampede_min(square, seen.nearest_m2);
        seen.all_headings = stampede_vec2_add(seen.all_headings, other.heading);
        seen.all += other.flying;
    }
    return seen;
}

STAMPEDE_FUNCTION stampede_vec2 flock_together(const stampede_episode *episode, stampede_state *me,
                                               const stampede_actions *rules) {
    const company seen = look_round(episode, me, rules);
    const stampede_vec2 heading =
        stampede_vec2_scale(seen.headings, 1 / stampede_max(seen.aligning, 1));
    me->nearest_m = stampede_sqrt(seen.nearest_m2);
    me->agreement = stampede_clamp(stampede_vec2_dot(heading, me->heading), -1, 1);
    me->alignment = stampede_vec2_length(seen.all_headings) / seen.all;

    stampede_vec2 urge = stampede_vec2_scale(seen.push, rules->separation_weight);
    urge = stampede_vec2_add_scaled(urge, stampede_vec2_sub(heading, me->heading),
                                    seen.aligning > 0 ? rules->alignment_weight : 0);
    return stampede_vec2_add_scaled(urge, seen.offsets,
                                    rules->cohesion_weight /
                                        stampede_max(seen.cohering * rules->cohesion_m, TINY));
}

// How pressing a thing is: 1 at no distance, and 0 from the radius on.
STAMPEDE_FUNCTION float nearness(float distance_m, float radius_m) {
    return stampede_max(radius_m - distance_m, 0) / stampede_max(radius_m, TINY);
}

// Sideways, away from the middle of the first tree in its path.
STAMPEDE_FUNCTION stampede_vec2 avoid_trees(const stampede_episode *episode, stampede_state *me,
                                            const stampede_actions *rules) {
    const stampede_parameters *p = episode->parameters;
    float side = 0;
    me->tree_m = p->sight_m;
    STAMPEDE_FOR_MANY(i, p->trees) {
        const stampede_prop tree = stampede_prop_at(episode, i);
        const stampede_vec2 offset = stampede_vec2_sub(tree.at, me->at);
        const float hit_m = stampede_ray_circle(me->at, me->heading, me->tree_m, tree.at,
                                                tree.radius_m + p->radius_m + p->berth_m);
        // Within its berth, a tree that is already behind is no danger.
        const bool first = (hit_m < me->tree_m) & (stampede_vec2_dot(offset, me->heading) > 0);
        const float away = stampede_vec2_cross(me->heading, offset) > 0 ? -1.0f : 1.0f;
        side = first ? away : side;
        me->tree_m = first ? hit_m : me->tree_m;
    }
    return stampede_vec2_scale(stampede_vec2_of(-me->heading.y, me->heading.x),
                               side * rules->avoid_weight * nearness(me->tree_m, rules->avoid_m));
}

// Straight away from each hawk that is on a chase.
STAMPEDE_FUNCTION stampede_vec2 flee_hawks(const stampede_episode *episode, stampede_state *me,
                                           const stampede_actions *rules) {
    const stampede_parameters *p = episode->parameters;
    stampede_vec2 urge = {0, 0};
    me->hawk_m = p->sight_m;
    STAMPEDE_FOR(i, p->hawks) {
        const stampede_prop hawk = stampede_prop_at(episode, p->trees + i);
        const stampede_vec2 away = stampede_vec2_sub(me->at, hawk.at);
        const float distance_m = is_chasing(p, &hawk) ? stampede_vec2_length(away) : FAR_AWAY_M;
        urge = stampede_vec2_add_scaled(urge, stampede_vec2_unit(away),
                                        rules->flee_weight * nearness(distance_m, rules->flee_m));
        me->hawk_m = stampede_min(distance_m, me->hawk_m);
    }
    return urge;
}

STAMPEDE_FUNCTION stampede_vec2 turn_home(const stampede_parameters *p, const stampede_state *me) {
    const float beyond_m = stampede_max(stampede_vec2_length(me->at) - p->home_m, 0);
    return stampede_vec2_scale(stampede_vec2_unit(me->at), -p->homing_per_m * beyond_m);
}

// ---- A tick

// Birds take off from a sunflower's spiral, each in its own direction.
STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    const stampede_parameters *p = episode->parameters;
    const float seat = (float)episode->seat;
    me->at = polar(0.6f * p->perch_m * stampede_sqrt(seat + 0.5f), GOLDEN_ANGLE_RAD * seat);
    me->heading = polar(1, stampede_random(episode, 0, -STAMPEDE_PI, STAMPEDE_PI));
    me->speed_mps = p->cruise_mps * (1 - p->speed_spread);
    me->flying = 1;
    me->nearest_m = stampede_min(p->perch_m, p->sight_m);
    me->tree_m = me->hawk_m = p->sight_m;
    me->touching = 1; // an overlap at the start is no collision
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->nearest_m = me->nearest_m;
    senses->agreement = me->agreement;
    senses->tree_m = me->tree_m;
    senses->hawk_m = me->hawk_m;
}

STAMPEDE_FUNCTION void fly(const stampede_episode *episode, stampede_state *me,
                           stampede_vec2 urge) {
    const stampede_parameters *p = episode->parameters;
    const stampede_vec2 gust = {stampede_random(episode, 0, -p->gust_mps2, p->gust_mps2),
                                stampede_random(episode, 1, -p->gust_mps2, p->gust_mps2)};
    const stampede_vec2 push = stampede_vec2_add_scaled(
        gust, urge, p->agility_mps2 / stampede_max(stampede_vec2_length(urge), 1));
    const float speed_mps =
        me->speed_mps + (p->cruise_mps - me->speed_mps) * (p->tick_s / p->recovery_s);
    const stampede_vec2 velocity =
        stampede_vec2_add_scaled(stampede_vec2_scale(me->heading, speed_mps), push, p->tick_s);
    me->heading = stampede_vec2_unit(velocity);
    me->speed_mps =
        stampede_clamp(stampede_vec2_length(velocity), p->cruise_mps * (1 - p->speed_spread),
                       p->cruise_mps * (1 + p->speed_spread));
    me->at = stampede_vec2_add_scaled(me->at, me->heading, me->speed_mps * p->tick_s);
}

// Moves a bird that has flown into a tree back to its rim, and says whether it had to.
STAMPEDE_FUNCTION bool leave_trees(const stampede_episode *episode, stampede_state *me) {
    const stampede_parameters *p = episode->parameters;
    stampede_vec2 out = {0, 0};
    float depth_m = 0;
    STAMPEDE_FOR_MANY(i, p->trees) {
        const stampede_prop tree = stampede_prop_at(episode, i);
        const stampede_vec2 away = stampede_vec2_sub(me->at, tree.at);
        const float inside_m = tree.radius_m + p->radius_m - stampede_vec2_length(away);
        out.x = inside_m > depth_m ? away.x : out.x;
        out.y = inside_m > depth_m ? away.y : out.y;
        depth_m = stampede_max(inside_m, depth_m);
    }
    me->at = stampede_vec2_add_scaled(me->at, stampede_vec2_unit(out), depth_m);
    return depth_m > 0;
}

STAMPEDE_FUNCTION bool is_caught(const stampede_episode *episode) {
    const stampede_parameters *p = episode->parameters;
    bool caught = false;
    STAMPEDE_FOR(i, p->hawks) {
        caught |= stampede_prop_at(episode, p->trees + i).prey == episode->seat;
    }
    return caught;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    stampede_vec2 urge = flock_together(episode, me, actions);
    urge = stampede_vec2_add(urge, avoid_trees(episode, me, actions));
    urge = stampede_vec2_add(urge, flee_hawks(episode, me, actions));
    fly(episode, me, stampede_vec2_add(urge, turn_home(p, me)));

    const bool in_tree = leave_trees(episode, me);
    const int touching = in_tree || me->nearest_m < 2 * p->radius_m ? 1 : 0;
    const int collided = touching & ~me->touching;
    me->touching = touching;
    me->collisions += collided;
    me->alignment_sum += me->alignment;
    me->spacing_sum_m += me->nearest_m;
    me->ticks++;

    const float misses = p->alignment_cost * stampede_abs(me->alignment - p->wanted_alignment) +
                         p->spacing_cost * stampede_abs(me->nearest_m / p->wanted_spacing_m - 1);
    const float reward =
        (1 - misses) / (float)episode->max_ticks - p->collision_cost * (float)collided;
    if (!is_caught(episode))
        return reward;
    me->at.x = FAR_AWAY_M;
    me->heading.x = me->heading.y = me->flying = 0;
    stampede_end(episode);
    return reward - p->caught_cost;
}

// Means are over the ticks in which the bird flew.
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->alignment = me->alignment_sum / (float)me->ticks;
    metrics->spacing_m = me->spacing_sum_m / (float)me->ticks;
    metrics->collisions = (float)me->collisions;
    metrics->caught = 1 - me->flying;
    return me->flying > 0 && me->collisions == 0;
}

// ---- The picture

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    const stampede_parameters *p = episode->parameters;
    const float shown_m = 1.5f * p->home_m;
    stampede_draw_view(canvas, stampede_vec2_of(-shown_m, -shown_m),
                       stampede_vec2_of(shown_m, shown_m));
    stampede_draw_circle(canvas, stampede_vec2_of(0, 0), p->home_m,
                         stampede_fade(STAMPEDE_GROUND, 0.6f));
    for (int i = 0; i < p->trees; i++) {
        const stampede_prop tree = stampede_prop_at(episode, i);
        stampede_draw_circle(canvas, tree.at, tree.radius_m, stampede_fade(STAMPEDE_GREEN, 0.7f));
    }
}

STAMPEDE_FUNCTION void stampede_draw_prop(const stampede_episode *episode, const stampede_prop *me,
                                          stampede_canvas *canvas) {
    const stampede_parameters *p = episode->parameters;
    if (episode->seat < p->trees)
        return;
    const int colour = is_chasing(p, me) ? STAMPEDE_RED : STAMPEDE_GREY;
    stampede_draw_trail(canvas, me->at, 20, colour);
    stampede_draw_pointer(canvas, me->at, me->heading, 6 * p->radius_m, colour);
    if (me->prey >= 0)
        stampede_draw_ring(canvas, me->at, 10 * p->radius_m, STAMPEDE_RED);
}

// Birds are drawn larger than life, and in orange while they touch something.
STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    if (me->flying == 0)
        return;
    const int colour = me->touching && me->ticks > 0 ? STAMPEDE_ORANGE : canvas->colour;
    stampede_draw_trail(canvas, me->at, 12, stampede_fade(canvas->colour, 0.4f));
    stampede_draw_pointer(canvas, me->at, me->heading, 3 * episode->parameters->radius_m, colour);
    if (canvas->watched && me->ticks > 0)
        stampede_plot(canvas, "alignment", me->alignment);
}
