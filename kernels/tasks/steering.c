// Vehicles drive from one destination to the next among rocks, walls, moving obstacles, hills and
// each other, or along a route through a level. The senses and actions are those of Gerdelan's two
// fuzzy modules: one avoids the nearest obstacle, and one seeks the target. See
// docs/tasks/steering.md.
#include <stampede/task.h>

struct stampede_parameters {
    STAMPEDE_PARAMETER(tick_s, 0.2f, 0.01f, 0.5f);

    STAMPEDE_OPTION(vehicle, car, bus, tank);
    // For each of these, 0 keeps the vehicle's own.
    STAMPEDE_PARAMETER(radius_m, 0, 0, 10);
    STAMPEDE_PARAMETER(acceleration_mps2, 0, 0, 100);
    STAMPEDE_PARAMETER(braking_mps2, 0, 0, 100);
    STAMPEDE_PARAMETER(turn_rate_radps, 0, 0, 10);
    STAMPEDE_PARAMETER(turn_radius_m, 0, 0, 100);
    STAMPEDE_PARAMETER(top_speed_mps, 30 / 3.6, 0.1f, 50);
    STAMPEDE_PARAMETER(turn_drag, 0.15f, 0, 10); // as a share of the sideways acceleration
    STAMPEDE_PARAMETER(give_m, 1, 0, 10);        // the overlap at which an obstacle turns solid
    STAMPEDE_PARAMETER(sight_m, 40, 1, 1000);

    STAMPEDE_INTEGER(landscape, 0, 0, 1000000000); // 0 for a new one in each episode
    STAMPEDE_PARAMETER(field_m, 320, 160, 10000);
    STAMPEDE_INTEGER(walls, 4, 0, 32);
    STAMPEDE_PARAMETER(wall_length_m, 50, 0, 1000); // the longest; the shortest is half of it
    STAMPEDE_PARAMETER(wall_width_m, 3, 0.1f, 10);
    STAMPEDE_INTEGER(rocks, 20, 0, 64);
    STAMPEDE_PARAMETER(rock_radius_m, 6, 0.1f, 10); // the largest; the smallest is a quarter of it
    STAMPEDE_INTEGER(movers, 6, 0, 32);
    STAMPEDE_PARAMETER(mover_radius_m, 1.5f, 0.1f, 10);
    STAMPEDE_PARAMETER(mover_speed_mps, 2, 0, 50);
    STAMPEDE_PARAMETER(hill_height_m, 5, 0, 100); // from a hollow to a top
    STAMPEDE_PARAMETER(hill_spacing_m, 100, 10, 10000);
    STAMPEDE_PARAMETER(gravity_mps2, 9.81f, 0, 100);

    // A level takes the place of the field and its walls, rocks and movers.
    STAMPEDE_GRID(level);
    STAMPEDE_PARAMETER(cell_m, 5, 1, 100);
    STAMPEDE_PARAMETER(clearance_m, 10, 0, 100);
    STAMPEDE_PARAMETER(trip_m, 120, 1, 1000000);
    STAMPEDE_WALLS(level_walls, level);
    STAMPEDE_ROUTE(route, level, clearance_m / cell_m, trip_m / cell_m);

    STAMPEDE_PARAMETER(arrival_m, 6, 0.1f, 100);
    STAMPEDE_PARAMETER(passing_m, 15, 0, 1000);
    STAMPEDE_PARAMETER(stuck_m, 2, 0, 100);
    STAMPEDE_PARAMETER(stuck_s, 15, 0.1f, 1000000);
    STAMPEDE_PARAMETER(reversal_radps, 0.05f, 0, 10); // a gentler turn has no side

    // The return is that speed's share of the top speed, less each cost times its measure: the mean
    // squared overlap, the collisions in a second and the reversals in a second.
    STAMPEDE_OPTION(rewarded_speed, route, ground);
    STAMPEDE_PARAMETER(crash_cost, 1, 0, 1000);
    STAMPEDE_PARAMETER(collision_cost, 0, 0, 1000);
    STAMPEDE_PARAMETER(reversal_cost, 0, 0, 1000);
};

STAMPEDE_SEATS(40, 1, 40);
STAMPEDE_PROPS(walls + rocks + movers);
STAMPEDE_MAX_TICKS(600);
STAMPEDE_TICK_SECONDS(tick_s);

// Angles have no side, as in the paper. Bearings have one.
struct stampede_senses {
    STAMPEDE_SENSE(obstacle_angle_rad, 0, STAMPEDE_PI);
    STAMPEDE_SENSE(obstacle_distance_m, 0, sight_m);
    STAMPEDE_SENSE(target_angle_rad, 0, STAMPEDE_PI);
    STAMPEDE_SENSE(target_distance_m, 0, sight_m);
    STAMPEDE_SENSE(obstacle_bearing_rad, -STAMPEDE_PI, STAMPEDE_PI);
    STAMPEDE_SENSE(target_bearing_rad, -STAMPEDE_PI, STAMPEDE_PI);
    STAMPEDE_SENSE(speed_mps, 0, top_speed_mps);
};

// Shares of the vehicle's turn rate and top speed. The turns add up, and the lower speed counts.
struct stampede_actions {
    STAMPEDE_ACTION(avoid_turn, 0, 1); // away from the obstacle
    STAMPEDE_ACTION(avoid_speed, 0, 1);
    STAMPEDE_ACTION(seek_turn, 0, 1); // toward the target
    STAMPEDE_ACTION(seek_speed, 0, 1);
};

struct stampede_metrics {
    STAMPEDE_METRIC(paper_fitness);
    STAMPEDE_METRIC(arrivals);
    STAMPEDE_METRIC(arrived_share);
    STAMPEDE_METRIC(collisions);
    STAMPEDE_METRIC(stuck);
    STAMPEDE_METRIC(reversals_per_s);
    STAMPEDE_METRIC(crash_m2);
    STAMPEDE_METRIC(speed_mps);
    STAMPEDE_METRIC(route_speed_mps);
};

// A box with round corners: a wall if the box is a line, and a disc if it is a point.
struct stampede_prop {
    stampede_vec2 low, high, velocity;
    float radius_m;
};

// A disc as one vehicle sees it. Of a wall, that is the nearest part. If there is none in sight,
// the offset is 0 and the gap is as far as the vehicle sees.
typedef struct {
    stampede_vec2 offset;
    float gap_m; // between the two bodies; negative if they overlap
} obstacle;

struct stampede_state {
    stampede_vec2 at, heading, target, hill_phase;
    float speed_mps;
    stampede_vec2 obstacle_at; // where it was seen in the last tick
    float obstacle_reach_m;    // how far from there they touch; not above 0 if it saw none
    int waypoint;
    stampede_vec2 rest_at; // it has stayed near here for rest_s
    float rest_s;
    float turn_side; // of its last turn: -1 or 1, or 0 before the first
    int touching, ticks, arrivals, collisions, reversals;
    float crash_m2, driven_m, progress_m; // sums over the ticks
};

#define BY_ROUTE_SPEED 0 // of the option `rewarded_speed`

enum {
    // The field is PLOTS x PLOTS plots. Obstacles that stand still leave the plots' inner corners
    // clear, and those are the starts and the destinations.
    PLOTS = 8,
    CORNERS = (PLOTS - 1) * (PLOTS - 1),
};

#define FAR_AWAY_M 1.0e9f

typedef struct {
    float radius_m, acceleration_mps2, braking_mps2, turn_rate_radps, turn_radius_m;
} vehicle_type;

// In the order of the option `vehicle`. A tank turns on the spot.
static const vehicle_type vehicle_types[] = {
    {1.5f, 3.0f, 6.0f, 1.5f, 4.0f},
    {3.0f, 1.5f, 3.0f, 0.8f, 8.0f},
    {2.5f, 2.0f, 4.0f, 1.0f, 0.01f},
};

STAMPEDE_FUNCTION float given_or(float given, float otherwise) {
    return given > 0 ? given : otherwise;
}

STAMPEDE_FUNCTION vehicle_type vehicle_of(const stampede_parameters *p) {
    const vehicle_type own = vehicle_types[p->vehicle];
    const vehicle_type type = {given_or(p->radius_m, own.radius_m),
                               given_or(p->acceleration_mps2, own.acceleration_mps2),
                               given_or(p->braking_mps2, own.braking_mps2),
                               given_or(p->turn_rate_radps, own.turn_rate_radps),
                               given_or(p->turn_radius_m, own.turn_radius_m)};
    return type;
}

STAMPEDE_FUNCTION bool has_level(const stampede_parameters *p) {
    return p->level.width > 0;
}

// ---- The world

STAMPEDE_FUNCTION float landscape_random(const stampede_episode *episode, int index, float low,
                                         float high) {
    const int landscape = episode->parameters->landscape;
    return landscape > 0 ? stampede_fixed_random(episode, landscape, index, low, high)
                         : stampede_random(episode, index, low, high);
}

STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    const stampede_parameters *p = episode->parameters;
    const float plot_m = p->field_m / PLOTS;
    stampede_vec2 middle = {
        (stampede_floor(landscape_random(episode, 0, 0, PLOTS)) + 0.5f) * plot_m,
        (stampede_floor(landscape_random(episode, 1, 0, PLOTS)) + 0.5f) * plot_m};
    stampede_vec2 reach = {0, 0};
    const float angle = landscape_random(episode, 2, -STAMPEDE_PI, STAMPEDE_PI);
    const stampede_vec2 direction = stampede_vec2_rotate(stampede_vec2_of(1, 0), angle);
    if (episode->seat < p->walls) {
        const float reach_m = p->wall_length_m * landscape_random(episode, 3, 0.25f, 0.5f);
        reach = stampede_vec2_of(angle < 0 ? reach_m : 0, angle < 0 ? 0 : reach_m);
        me->radius_m = 0.5f * p->wall_width_m;
    } else if (episode->seat < p->walls + p->rocks) {
        me->radius_m = p->rock_radius_m * landscape_random(episode, 3, 0.25f, 1);
        const float room_m = 0.5f * plot_m - me->radius_m;
        middle =
            stampede_vec2_add_scaled(middle, direction, landscape_random(episode, 4, 0, room_m));
    } else {
        me->radius_m = p->mover_radius_m;
        me->velocity = stampede_vec2_scale(direction, p->mover_speed_mps);
    }
    me->low = stampede_vec2_sub(middle, reach);
    me->high = stampede_vec2_add(middle, reach);
}

// Movers go straight, and bounce off the fence.
STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    const stampede_parameters *p = episode->parameters;
    const stampede_vec2 next = stampede_vec2_add_scaled(me->low, me->velocity, p->tick_s);
    const bool moves = episode->seat >= p->walls + p->rocks;
    me->velocity.x *= next.x < 0 || next.x > p->field_m ? -1.0f : 1.0f;
    me->velocity.y *= next.y < 0 || next.y > p->field_m ? -1.0f : 1.0f;
    me->low = next;
    me->high.x = moves ? next.x : me->high.x;
    me->high.y = moves ? next.y : me->high.y;
}

// The rise for each metre along the heading. The ground's height is a sine in x plus one in y.
STAMPEDE_FUNCTION float slope_ahead(const stampede_parameters *p, const stampede_state *me) {
    const float per_m = 2 * STAMPEDE_PI / p->hill_spacing_m;
    const stampede_vec2 phase = stampede_vec2_add_scaled(me->hill_phase, me->at, per_m);
    const stampede_vec2 rise = {stampede_cos(phase.x), stampede_cos(phase.y)};
    return 0.25f * p->hill_height_m * per_m * stampede_vec2_dot(rise, me->heading);
}

// ---- Targets

STAMPEDE_FUNCTION int waypoint_count(const stampede_parameters *p) {
    return has_level(p) ? p->route.height : CORNERS;
}

STAMPEDE_FUNCTION stampede_waypoint waypoint_of(const stampede_parameters *p, int index) {
    if (has_level(p)) {
        stampede_waypoint found = stampede_waypoint_at(&p->route, index);
        found.at = stampede_vec2_scale(found.at, p->cell_m);
        return found;
    }
    const int row = index / (PLOTS - 1);
    const stampede_vec2 corner = {(float)(1 + index - row * (PLOTS - 1)), (float)(1 + row)};
    const stampede_waypoint found = {stampede_vec2_scale(corner, p->field_m / PLOTS), 0};
    return found;
}

// The route's next waypoint, or any other corner of the field.
STAMPEDE_FUNCTION int next_waypoint(const stampede_episode *episode, int index) {
    const stampede_parameters *p = episode->parameters;
    const int next =
        index + (has_level(p) ? 1 : 1 + (int)stampede_random(episode, 0, 0, CORNERS - 1));
    return next < waypoint_count(p) ? next : next - waypoint_count(p);
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    const stampede_parameters *p = episode->parameters;
    const int count = waypoint_count(p);
    // Vehicles are spread evenly over the waypoints, from a drawn one.
    const int first = (int)stampede_shared_random(episode, 0, 0, (float)count);
    const int start = (first + episode->seat * count / episode->seats) % count;
    me->waypoint = next_waypoint(episode, start);
    me->target = waypoint_of(p, me->waypoint).at;
    me->at = waypoint_of(p, start).at;
    me->heading = stampede_vec2_rotate(stampede_vec2_of(1, 0),
                                       stampede_random(episode, 1, -STAMPEDE_PI, STAMPEDE_PI));
    if (has_level(p)) {
        // A route passes a doorway many times, and starts on its waypoints would coincide.
        const stampede_vec2 leg = stampede_vec2_sub(me->target, me->at);
        me->at = stampede_vec2_add_scaled(me->at, leg, stampede_random(episode, 2, 0, 1));
        me->heading = stampede_vec2_unit(leg);
    }
    if (p->landscape == 0)
        me->hill_phase = stampede_vec2_of(stampede_shared_random(episode, 1, 0, 2 * STAMPEDE_PI),
                                          stampede_shared_random(episode, 2, 0, 2 * STAMPEDE_PI));
    me->rest_at = me->at;
    me->touching = 1; // an overlap at the start is no collision
}

// Whether the vehicle is beyond the end of the route's leg to its target.
STAMPEDE_FUNCTION bool has_passed(const stampede_parameters *p, const stampede_state *me) {
    const int last = (me->waypoint > 0 ? me->waypoint : waypoint_count(p)) - 1;
    return stampede_vec2_dot(stampede_vec2_sub(me->at, me->target),
                             stampede_vec2_sub(me->target, waypoint_of(p, last).at)) > 0;
}

// A destination must be reached. A waypoint on the way is not worth turning back for.
STAMPEDE_FUNCTION void follow_route(const stampede_episode *episode, stampede_state *me) {
    const stampede_parameters *p = episode->parameters;
    const bool is_destination = waypoint_of(p, me->waypoint).left == 0;
    const float reach_m =
        stampede_max(!is_destination && has_passed(p, me) ? p->passing_m : 0, p->arrival_m);
    const bool reached = stampede_vec2_distance(me->at, me->target) < reach_m;
    me->arrivals += reached && is_destination ? 1 : 0;
    me->waypoint = reached ? next_waypoint(episode, me->waypoint) : me->waypoint;
    me->target = waypoint_of(p, me->waypoint).at;
}

// ---- Obstacles

typedef struct {
    obstacle ahead;    // the nearest in front of the vehicle
    float least_gap_m; // to anything, on any side
} surroundings;

STAMPEDE_FUNCTION void consider(surroundings *seen, stampede_vec2 heading, stampede_vec2 offset,
                                float gap_m) {
    const bool nearer = (stampede_vec2_dot(offset, heading) > 0) & (gap_m < seen->ahead.gap_m);
    seen->ahead.offset.x = nearer ? offset.x : seen->ahead.offset.x;
    seen->ahead.offset.y = nearer ? offset.y : seen->ahead.offset.y;
    seen->ahead.gap_m = nearer ? gap_m : seen->ahead.gap_m;
    seen->least_gap_m = stampede_min(gap_m, seen->least_gap_m);
}

STAMPEDE_FUNCTION void consider_disc(surroundings *seen, const stampede_state *me, stampede_vec2 at,
                                     float reach_m) {
    const stampede_vec2 offset = stampede_vec2_sub(at, me->at);
    consider(seen, me->heading, offset, stampede_vec2_length(offset) - reach_m);
}

// Vehicles are all of one size, so they are compared by squared distance, with one root at the end.
STAMPEDE_FUNCTION surroundings nearest_vehicles(const stampede_episode *episode,
                                                const stampede_state *me, float reach_m) {
    const float sight_m = episode->parameters->sight_m + reach_m;
    surroundings seen = {{{0, 0}, sight_m * sight_m}, sight_m * sight_m};
    STAMPEDE_FOR(seat, episode->seats) {
        const stampede_vec2 offset = stampede_vec2_sub(stampede_seat_at(episode, seat).at, me->at);
        const float square = stampede_vec2_dot(offset, offset);
        consider(&seen, me->heading, offset, square > 0 ? square : FAR_AWAY_M);
    }
    seen.ahead.gap_m = stampede_sqrt(seen.ahead.gap_m) - reach_m;
    seen.least_gap_m = stampede_sqrt(seen.least_gap_m) - reach_m;
    return seen;
}

STAMPEDE_FUNCTION surroundings look_around(const stampede_episode *episode,
                                           const stampede_state *me, float radius_m) {
    const stampede_parameters *p = episode->parameters;
    surroundings seen = nearest_vehicles(episode, me, 2 * radius_m);
    if (has_level(p)) {
        const stampede_vec2 wall =
            stampede_nearest_wall(&p->level_walls, stampede_vec2_scale(me->at, 1 / p->cell_m));
        consider_disc(&seen, me, stampede_vec2_scale(wall, p->cell_m), radius_m);
        return seen;
    }
    STAMPEDE_FOR(i, episode->props) {
        const stampede_prop prop = stampede_prop_at(episode, i);
        consider_disc(&seen, me,
                      i < p->walls ? stampede_vec2_clamp(me->at, prop.low, prop.high) : prop.low,
                      prop.radius_m + radius_m);
    }
    STAMPEDE_FOR(side, 2) {
        const float fence_m = (float)side * p->field_m;
        consider_disc(&seen, me, stampede_vec2_of(fence_m, me->at.y), radius_m);
        consider_disc(&seen, me, stampede_vec2_of(me->at.x, fence_m), radius_m);
    }
    return seen;
}

// What is left of a stride once the obstacle ahead has given all that it will. The rest slides.
STAMPEDE_FUNCTION stampede_vec2 stride_allowed(const stampede_parameters *p, stampede_vec2 from,
                                               stampede_vec2 stride, obstacle ahead) {
    const stampede_vec2 inward = stampede_vec2_unit(ahead.offset);
    const float excess_m = stampede_vec2_dot(stride, inward) - (ahead.gap_m + p->give_m);
    stride = stampede_vec2_add_scaled(stride, inward, -stampede_max(excess_m, 0));
    // Something nearer may hide a wall or the fence, but no vehicle's middle enters those.
    const stampede_vec2 to = stampede_vec2_add(from, stride);
    const bool open =
        has_level(p) ? stampede_cell_at(&p->level, stampede_vec2_scale(to, 1 / p->cell_m), 1) == 0
                     : stampede_min(to.x, to.y) > 0 && stampede_max(to.x, to.y) < p->field_m;
    return stampede_vec2_scale(stride, open ? 1.0f : 0.0f);
}

// ---- A tick

STAMPEDE_FUNCTION bool sees_obstacle(const stampede_state *me) {
    return me->obstacle_reach_m > 0;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    const float sight_m = episode->parameters->sight_m;
    const stampede_vec2 to_obstacle = stampede_vec2_sub(me->obstacle_at, me->at);
    const stampede_vec2 to_target = stampede_vec2_sub(me->target, me->at);
    const float gap_m = stampede_vec2_length(to_obstacle) - me->obstacle_reach_m;
    const float bearing = stampede_vec2_angle(me->heading, to_obstacle);
    senses->obstacle_bearing_rad = sees_obstacle(me) ? bearing : STAMPEDE_PI;
    senses->obstacle_angle_rad = stampede_abs(senses->obstacle_bearing_rad);
    senses->obstacle_distance_m = sees_obstacle(me) ? stampede_clamp(gap_m, 0, sight_m) : sight_m;
    senses->target_bearing_rad = stampede_vec2_angle(me->heading, to_target);
    senses->target_angle_rad = stampede_abs(senses->target_bearing_rad);
    senses->target_distance_m = stampede_min(stampede_vec2_length(to_target), sight_m);
    senses->speed_mps = me->speed_mps;
}

STAMPEDE_FUNCTION float side_of(const stampede_state *me, stampede_vec2 point) {
    return stampede_vec2_cross(me->heading, stampede_vec2_sub(point, me->at)) < 0 ? -1.0f : 1.0f;
}

// Sets the speed and the heading, within the vehicle's limits, and gives the rate of turn.
STAMPEDE_FUNCTION float drive(const stampede_parameters *p, stampede_state *me,
                              const stampede_actions *actions) {
    const vehicle_type type = vehicle_of(p);
    const float avoid_turn = sees_obstacle(me) ? actions->avoid_turn : 0;
    const float wanted_radps =
        type.turn_rate_radps *
        (actions->seek_turn * side_of(me, me->target) - avoid_turn * side_of(me, me->obstacle_at));
    const float wanted_mps =
        p->top_speed_mps * stampede_min(actions->avoid_speed, actions->seek_speed);
    const float drag_mps2 =
        p->gravity_mps2 * slope_ahead(p, me) +
        p->turn_drag * me->speed_mps *
            stampede_min(stampede_abs(wanted_radps),
                         stampede_min(type.turn_rate_radps, me->speed_mps / type.turn_radius_m));
    const float push_mps2 = stampede_clamp((wanted_mps - me->speed_mps) / p->tick_s + drag_mps2,
                                           -type.braking_mps2, type.acceleration_mps2);
    me->speed_mps =
        stampede_clamp(me->speed_mps + (push_mps2 - drag_mps2) * p->tick_s, 0, p->top_speed_mps);
    const float most_radps = stampede_min(type.turn_rate_radps, me->speed_mps / type.turn_radius_m);
    const float turn_radps = stampede_clamp(wanted_radps, -most_radps, most_radps);
    me->heading = stampede_vec2_unit(stampede_vec2_rotate(me->heading, turn_radps * p->tick_s));
    return turn_radps;
}

// Gives 1 if the turn is to the other side than the last one.
STAMPEDE_FUNCTION int note_turn(const stampede_parameters *p, stampede_state *me,
                                float turn_radps) {
    const float side = turn_radps < 0 ? -1.0f : 1.0f;
    const bool turns = stampede_abs(turn_radps) > p->reversal_radps;
    const int reversed = turns && side == -me->turn_side ? 1 : 0;
    me->turn_side = turns ? side : me->turn_side;
    me->reversals += reversed;
    return reversed;
}

STAMPEDE_FUNCTION bool is_stuck(const stampede_parameters *p, const stampede_state *me) {
    return me->rest_s >= p->stuck_s;
}

// A stuck vehicle is taken away, so the episodes of a controller that stalls are short.
STAMPEDE_FUNCTION void note_rest(stampede_episode *episode, stampede_state *me) {
    const stampede_parameters *p = episode->parameters;
    const bool left = stampede_vec2_distance(me->at, me->rest_at) > p->stuck_m;
    me->rest_at.x = left ? me->at.x : me->rest_at.x;
    me->rest_at.y = left ? me->at.y : me->rest_at.y;
    me->rest_s = left ? 0 : me->rest_s + p->tick_s;
    if (is_stuck(p, me)) {
        me->at.x = FAR_AWAY_M;
        stampede_end(episode);
    }
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    const surroundings seen = look_around(episode, me, vehicle_of(p).radius_m);
    const float overlap_m = stampede_max(-seen.least_gap_m, 0);
    const int collided = overlap_m > 0 && !me->touching ? 1 : 0;
    me->collisions += collided;
    me->touching = overlap_m > 0 ? 1 : 0;

    const int reversed = note_turn(p, me, drive(p, me, actions));
    me->obstacle_at = stampede_vec2_add(me->at, seen.ahead.offset);
    me->obstacle_reach_m = stampede_vec2_length(seen.ahead.offset) - seen.ahead.gap_m;
    const float wanted_m = me->speed_mps * p->tick_s;
    const stampede_vec2 stride =
        stride_allowed(p, me->at, stampede_vec2_scale(me->heading, wanted_m), seen.ahead);
    // Being pushed aside is not driving, and a crash takes half of the speed that it blocks.
    const float driven_m = stampede_clamp(stampede_vec2_dot(stride, me->heading), 0, wanted_m);
    me->speed_mps -= 0.5f * (wanted_m - driven_m) / p->tick_s;
    const float before_m = stampede_vec2_distance(me->at, me->target);
    me->at = stampede_vec2_add(me->at, stride);
    const float progress_m = before_m - stampede_vec2_distance(me->at, me->target);

    me->ticks++;
    me->crash_m2 += overlap_m * overlap_m;
    me->driven_m += driven_m;
    me->progress_m += progress_m;
    follow_route(episode, me);
    note_rest(episode, me);

    const float rewarded_m = p->rewarded_speed == BY_ROUTE_SPEED ? progress_m : driven_m;
    const float event_costs =
        p->collision_cost * (float)collided + p->reversal_cost * (float)reversed;
    const float crash_cost = p->crash_cost * overlap_m * overlap_m;
    return ((rewarded_m / p->top_speed_mps - event_costs) / p->tick_s - crash_cost) /
           (float)episode->max_ticks;
}

// Equation 2 of the paper, with both weights 1. Lower is better.
STAMPEDE_FUNCTION float paper_fitness(float crash_m2, float speed, float top_speed) {
    return crash_m2 + (1 - speed / top_speed);
}

// Means are over the whole time limit, so a stuck vehicle counts as standing still for the rest.
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    const stampede_parameters *p = episode->parameters;
    const float limit_s = (float)episode->max_ticks * p->tick_s;
    metrics->crash_m2 = me->crash_m2 / (float)episode->max_ticks;
    metrics->speed_mps = me->driven_m / limit_s;
    metrics->route_speed_mps = me->progress_m / limit_s;
    metrics->paper_fitness = paper_fitness(metrics->crash_m2, metrics->speed_mps, p->top_speed_mps);
    metrics->arrivals = (float)me->arrivals;
    // The destination that it is still driving to counts as missed.
    metrics->arrived_share = (float)me->arrivals / (float)(me->arrivals + 1);
    metrics->collisions = (float)me->collisions;
    metrics->stuck = is_stuck(p, me) ? 1.0f : 0.0f;
    metrics->reversals_per_s = (float)me->reversals / ((float)me->ticks * p->tick_s);
    return me->arrivals > 0 && !is_stuck(p, me);
}

// ---- Drawing, with y down as in a level's file

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    const stampede_parameters *p = episode->parameters;
    const stampede_vec2 size = {has_level(p) ? (float)p->level.width * p->cell_m : p->field_m,
                                has_level(p) ? (float)p->level.height * p->cell_m : p->field_m};
    stampede_draw_view(canvas, stampede_vec2_of(0, size.y), stampede_vec2_of(size.x, 0));
    stampede_draw_box(canvas, stampede_vec2_of(0, 0), size, STAMPEDE_GROUND);
    stampede_draw_grid(canvas, &p->level, p->cell_m, STAMPEDE_GREY);
    for (int i = 0; !has_level(p) && i < p->walls + p->rocks; i++) {
        const stampede_prop prop = stampede_prop_at(episode, i);
        if (i < p->walls)
            stampede_draw_line(canvas, prop.low, prop.high, 2 * prop.radius_m, STAMPEDE_GREY);
        else
            stampede_draw_circle(canvas, prop.low, prop.radius_m, STAMPEDE_GREY);
    }
}

STAMPEDE_FUNCTION void stampede_draw_prop(const stampede_episode *episode, const stampede_prop *me,
                                          stampede_canvas *canvas) {
    const stampede_parameters *p = episode->parameters;
    if (!has_level(p) && episode->seat >= p->walls + p->rocks)
        stampede_draw_circle(canvas, me->low, me->radius_m, STAMPEDE_PURPLE);
}

// A vehicle is red while it touches something, and a ring marks where one got stuck.
STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    const stampede_parameters *p = episode->parameters;
    const float radius_m = vehicle_of(p).radius_m;
    if (is_stuck(p, me)) {
        stampede_draw_ring(canvas, me->rest_at, radius_m, STAMPEDE_RED);
        return;
    }
    if (canvas->watched) {
        const float reach_m = 20 + 8 * radius_m;
        stampede_draw_view(canvas, stampede_vec2_of(me->at.x - reach_m, me->at.y + reach_m),
                           stampede_vec2_of(me->at.x + reach_m, me->at.y - reach_m));
        stampede_draw_circle(canvas, me->target, p->arrival_m, stampede_fade(STAMPEDE_GREEN, 0.3f));
        stampede_draw_line(canvas, me->at, me->target, 0, stampede_fade(STAMPEDE_GREEN, 0.6f));
        if (sees_obstacle(me))
            stampede_draw_arrow(canvas, me->at, me->obstacle_at, STAMPEDE_ORANGE);
        stampede_draw_ring(canvas, me->at, 1.7f * radius_m, canvas->colour);
        stampede_plot(canvas, "arrivals", (float)me->arrivals);
        stampede_plot(canvas, "collisions", (float)me->collisions);
    }
    stampede_draw_trail(canvas, me->at, canvas->watched ? 150 : 15, canvas->colour);
    stampede_draw_pointer(canvas, me->at, me->heading, 1.2f * radius_m,
                          me->touching && me->ticks > 0 ? STAMPEDE_RED : canvas->colour);
}
