// A foot race on a straight track or an oval, after Nkya (2008). Each runner picks an acceleration
// every tick and pays for it from three energy pathways. The defaults are the reference race:
// docs/tasks/runner.md.
#include <stampede/task.h>

#include "track.h"

struct stampede_parameters {
    STAMPEDE_PARAMETER(tick_s, 0.22f, 0.01f, 1);
    STAMPEDE_PARAMETER(min_distance_m, 50, 1, 100000);
    STAMPEDE_PARAMETER(max_distance_m, 300, min_distance_m, 100000);
    STAMPEDE_PARAMETER(mass_kg, 60, 1, 1000);
    STAMPEDE_PARAMETER(min_adp_j, 5000, 1, 1e7f);
    STAMPEDE_PARAMETER(max_adp_j, 10000, min_adp_j, 1e7f);
    STAMPEDE_PARAMETER(min_glycogen_j, 3000, 1, 1e7f);
    STAMPEDE_PARAMETER(max_glycogen_j, 5000, min_glycogen_j, 1e7f);
    STAMPEDE_PARAMETER(fresh_efficiency, 0.75f, 0.01f, 1);
    STAMPEDE_PARAMETER(min_efficiency, 0.05f, 0.001f, fresh_efficiency);
    STAMPEDE_PARAMETER(drag_per_s, 0.09f, 0, 10);
    STAMPEDE_PARAMETER(friction_mps2, 0.098f, 0, 10);
    STAMPEDE_PARAMETER(braking_cost, 0.2f, 0, 10); // against speeding up as hard
    STAMPEDE_PARAMETER(oxygen_energy, 177777, 0, 1e9f);
    STAMPEDE_PARAMETER(breathing_rate, 0.0132f, 0, 10);
    STAMPEDE_PARAMETER(glycogen_power_w, 600, 0, 1e6f);
    STAMPEDE_PARAMETER(fat_power_w, 88, 0, 1e6f);
    STAMPEDE_PARAMETER(fat_below_glycogen_j, 5000, 0, 1e7f);
    STAMPEDE_PARAMETER(fatigue_per_j, 4e-5f, 0, 1); // efficiency lost to work without oxygen
    STAMPEDE_PARAMETER(min_speed_mps, 2, 0, 100);
    STAMPEDE_PARAMETER(grace_s, 3, 0, 1e6f); // before min_speed_mps is enforced
    STAMPEDE_PARAMETER(far_m, 5, 0, 1e6f);   // the gap that makes a win or a loss a large one
    STAMPEDE_SWITCH(oval, false);
    STAMPEDE_PARAMETER(lap_m, 400, 10, 10000);
    STAMPEDE_PARAMETER(bend_radius_m, 36.8f, 1, lap_m / (2 * STAMPEDE_PI)); // of the inside lane
    STAMPEDE_PARAMETER(lane_width_m, 1.22f, 0, 100);
    STAMPEDE_PARAMETER(passing_m, 3, 0.1f, 100); // runners nearer than this cannot share a lane
    STAMPEDE_SWITCH(margin_reward, false);
    STAMPEDE_PARAMETER(speed_reward, 0, 0, 100); // for each m/s of a finisher's mean speed
    STAMPEDE_SWITCH(time_halves, false);
};

#define MOST_RUNNERS 10

STAMPEDE_SEATS(3, 1, MOST_RUNNERS);
STAMPEDE_PROPS(time_halves ? MOST_RUNNERS : 0);
STAMPEDE_TICK_SECONDS(tick_s);
STAMPEDE_MAX_TICKS(10000000); // min_speed_mps ends every race long before

struct stampede_senses {
    STAMPEDE_BINNED_SENSE(distance_left_m, 0, max_distance_m, 1, 2, 3, 4, 5, 10, 20, 60, 100, 200,
                          300, 400, 600, 800, 1000, 1500, 3000, 5000, 10000);
    STAMPEDE_BINNED_SENSE(speed_mps, 0, 20, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
                          17, 18, 19, 20);
    STAMPEDE_BINNED_SENSE(gap_m, -250, 250, -200, -100, -50, -10, -5, -0.5f, 0.5f, 5, 10);
    STAMPEDE_BINNED_SENSE(adp_j, 0, max_adp_j, 1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000,
                          10000);
    STAMPEDE_BINNED_SENSE(glycogen_j, 0, max_glycogen_j, 500, 1000, 1500, 2000, 2500, 3000, 3500,
                          4000, 4500, 5000);
    STAMPEDE_BINNED_SENSE(efficiency, 0, fresh_efficiency, 0.05f, 0.1f, 0.15f, 0.2f, 0.25f, 0.3f,
                          0.35f, 0.4f, 0.45f, 0.5f, 0.55f, 0.6f, 0.65f, 0.7f, 0.75f);
    STAMPEDE_SENSE(energy_j, 0, max_adp_j + max_glycogen_j);
    STAMPEDE_SENSE(lane, 0, 9);
    STAMPEDE_SENSE(on_bend, 0, 1);
};

struct stampede_actions {
    STAMPEDE_CHOICE(acceleration_mps2, -2, -1, 0, 1, 2);
};

struct stampede_metrics {
    STAMPEDE_METRIC(finished);
    STAMPEDE_METRIC(time_s);        // of finishers
    STAMPEDE_METRIC(energy_left_j); // of finishers
    STAMPEDE_METRIC(blacked_out);
    STAMPEDE_METRIC(too_slow);
    STAMPEDE_METRIC(could_not_stop);
    STAMPEDE_METRIC(extra_m);    // that finishers ran on the bends' outer lanes
    STAMPEDE_METRIC(kick);       // a finisher's speed at the line, over its mean speed
    STAMPEDE_METRIC(first_half); // as a share of a finisher's time, with time_halves
};

// Those after FINISHED are disqualifications.
enum {
    RUNNING,
    FINISHED,
    BLACKED_OUT,
    TOO_SLOW,
    COULD_NOT_STOP,
};

#define NOT_YET STAMPEDE_INFINITY

struct stampede_state {
    int standing;
    float distance_m, left_m, speed_mps;
    float adp_j, glycogen_j, efficiency;
    float time_s;          // at the line, or NOT_YET
    float deciding_lead_m; // over the best rival in the tick when the winner crossed, or NOT_YET
    int lane;              // from 0, the inside
    float extra_m;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    const stampede_parameters *p = episode->parameters;
    me->distance_m = stampede_shared_random(episode, 0, p->min_distance_m, p->max_distance_m);
    me->left_m = me->distance_m;
    me->adp_j = stampede_random(episode, 0, p->min_adp_j, p->max_adp_j);
    me->glycogen_j = stampede_random(episode, 1, p->min_glycogen_j, p->max_glycogen_j);
    me->efficiency = p->fresh_efficiency;
    me->time_s = NOT_YET;
    me->deciding_lead_m = NOT_YET;
    if (p->oval) { // lanes are drawn, so that no seat has the inside every time
        const int turn = (int)stampede_shared_random(episode, 1, 0, (float)episode->seats);
        me->lane = (episode->seat + turn) % episode->seats;
    }
}

// A stopwatch for each runner. As props, they cost nothing in a race that has none.
struct stampede_prop {
    float halfway_s;
};

STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    (void)episode;
    me->halfway_s = 0.0f;
}

STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    const int seat = episode->seat < episode->seats ? episode->seat : 0;
    const stampede_state runner = stampede_seat_at(episode, seat);
    if (runner.left_m > 0.5f * runner.distance_m)
        me->halfway_s = ((float)episode->tick + 0.5f) * episode->parameters->tick_s;
}

// Every race ends at the end of a straight, so each half lap before the line is a bend and then
// one.
STAMPEDE_FUNCTION bool on_bend(const stampede_parameters *p, float left_m) {
    const float half_lap_m = 0.5f * p->lap_m;
    const float to_straights_end_m = left_m - half_lap_m * stampede_floor(left_m / half_lap_m);
    return p->oval && to_straights_end_m > half_lap_m - STAMPEDE_PI * p->bend_radius_m;
}

// A runner keeps as far in as it can: just outside the nearby rivals who were inside it, and those
// whom it is catching up. So it passes only on the outside, and cuts in once it is clear.
STAMPEDE_FUNCTION int choose_lane(const stampede_episode *episode, const stampede_state *me) {
    const float passing_m = episode->parameters->passing_m;
    int lane = 0;
    STAMPEDE_FOR(seat, episode->seats) {
        const stampede_state rival = stampede_seat_at(episode, seat);
        const float ahead_m = me->left_m - rival.left_m;
        const bool in_front = ahead_m > 0.0f || (ahead_m == 0.0f && seat < episode->seat);
        const bool inside = rival.lane < me->lane || (rival.lane == me->lane && in_front) ||
                            (ahead_m > 0.5f * passing_m && me->speed_mps > rival.speed_mps);
        if (seat != episode->seat && rival.standing == RUNNING && inside &&
            stampede_abs(ahead_m) < passing_m && rival.lane >= lane)
            lane = rival.lane + 1;
    }
    return lane < episode->seats ? lane : episode->seats - 1;
}

// How far this runner is ahead of the best rival who is not disqualified.
STAMPEDE_FUNCTION float lead_m(const stampede_episode *episode, const stampede_state *me) {
    float lead = 1.0e6f;
    STAMPEDE_FOR(seat, episode->seats) {
        const stampede_state rival = stampede_seat_at(episode, seat);
        if (seat != episode->seat && rival.standing <= FINISHED)
            lead = stampede_min(rival.left_m - me->left_m, lead);
    }
    return lead;
}

STAMPEDE_FUNCTION float best_rival_time_s(const stampede_episode *episode) {
    float best = NOT_YET;
    STAMPEDE_FOR(seat, episode->seats) {
        if (seat != episode->seat)
            best = stampede_min(stampede_seat_at(episode, seat).time_s, best);
    }
    return best;
}

STAMPEDE_FUNCTION bool any_running(const stampede_episode *episode) {
    bool any = false;
    STAMPEDE_FOR(seat, episode->seats) {
        any |= stampede_seat_at(episode, seat).standing == RUNNING;
    }
    return any;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->distance_left_m = me->left_m;
    senses->speed_mps = me->speed_mps;
    senses->gap_m = stampede_clamp(lead_m(episode, me), -250.0f, 250.0f);
    senses->adp_j = me->adp_j;
    senses->glycogen_j = me->glycogen_j;
    senses->efficiency = me->efficiency;
    senses->energy_j = me->adp_j + me->glycogen_j;
    senses->lane = (float)me->lane;
    senses->on_bend = (float)on_bend(episode->parameters, me->left_m);
}

// What breathing can burn in one tick.
STAMPEDE_FUNCTION float oxygen_supply_j(const stampede_parameters *p, const stampede_state *me) {
    const float pace = stampede_max(me->speed_mps, 1.0f);
    return p->oxygen_energy * p->breathing_rate * p->tick_s / (pace * pace);
}

// Pays for one tick's work: from glucose with oxygen, then ADP, then glucose without oxygen, whose
// lactic acid lowers efficiency. Says whether the demand was met.
STAMPEDE_FUNCTION bool pay(const stampede_parameters *p, stampede_state *me, float demand_j) {
    const float oxygen_j = oxygen_supply_j(p, me);
    const float fat_j = me->glycogen_j < p->fat_below_glycogen_j ? p->fat_power_w * p->tick_s : 0;
    const float released_j = stampede_min(me->glycogen_j, p->glycogen_power_w * p->tick_s);
    float glucose_j = released_j + fat_j;

    const float aerobic_j = stampede_min(demand_j, stampede_min(glucose_j, oxygen_j));
    glucose_j -= aerobic_j;
    demand_j -= aerobic_j;
    const float from_adp_j = stampede_min(demand_j, me->adp_j);
    demand_j -= from_adp_j;
    const float anaerobic_j = stampede_min(demand_j, glucose_j);

    me->adp_j -= from_adp_j;
    me->glycogen_j = (me->glycogen_j - released_j) + (glucose_j - anaerobic_j);
    me->efficiency =
        stampede_max(me->efficiency - p->fatigue_per_j * anaerobic_j, p->min_efficiency);
    return demand_j <= glucose_j;
}

STAMPEDE_FUNCTION bool can_stop(const stampede_parameters *p, const stampede_state *me) {
    const float work_j = 0.5f * p->braking_cost * p->mass_kg * me->speed_mps * me->speed_mps;
    return (me->adp_j + me->glycogen_j) * me->efficiency >= work_j;
}

// Moves the runner through one tick, and gives its new standing.
STAMPEDE_FUNCTION int run(const stampede_episode *episode, stampede_state *me, float effort_mps2) {
    const stampede_parameters *p = episode->parameters;
    const float net_mps2 = effort_mps2 - p->drag_per_s * me->speed_mps - p->friction_mps2;
    const float stride_m =
        stampede_max(me->speed_mps * p->tick_s + net_mps2 * (0.5f * p->tick_s * p->tick_s), 0.0f);
    const float force_n =
        effort_mps2 * (effort_mps2 < 0.0f ? -p->braking_cost * p->mass_kg : p->mass_kg);
    const bool paid = pay(p, me, force_n * stride_m / me->efficiency);
    const float before_m = me->left_m;
    float progress_m = stride_m;
    if (p->oval)
        me->lane = choose_lane(episode, me);
    if (on_bend(p, before_m)) {
        progress_m *= p->bend_radius_m / (p->bend_radius_m + (float)me->lane * p->lane_width_m);
        me->extra_m += stride_m - progress_m;
    }
    me->left_m -= progress_m;
    me->speed_mps = stampede_max(me->speed_mps + net_mps2 * p->tick_s, 0.0f);

    // Here and in stampede_step, choices stand in for early returns. In vector code each return is
    // one more mask to apply to the whole state.
    const bool enforced = (float)(episode->tick + 1) * p->tick_s > p->grace_s;
    const float least_mps = enforced ? p->min_speed_mps : 0.0f;
    const int at_line = can_stop(p, me) ? FINISHED : COULD_NOT_STOP;
    const int on_track = me->speed_mps < least_mps ? TOO_SLOW : RUNNING;
    const int if_paid = me->left_m <= 0.0f ? at_line : on_track;
    const int standing = paid ? if_paid : BLACKED_OUT;
    if (standing == FINISHED)
        me->time_s = ((float)episode->tick + before_m / progress_m) * p->tick_s;
    return standing;
}

STAMPEDE_FUNCTION float finisher_reward(const stampede_parameters *p, const stampede_state *me,
                                        float rival_time_s) {
    const bool far_apart = stampede_abs(me->deciding_lead_m) > p->far_m;
    float reward =
        me->time_s < rival_time_s ? (far_apart ? 1.0f : 0.5f) : (far_apart ? -0.5f : -0.1f);
    // The floor keeps the worst finish above a disqualification.
    if (p->margin_reward && rival_time_s < NOT_YET)
        reward += stampede_max(rival_time_s / me->time_s - 1.0f, -0.49f);
    if (p->speed_reward > 0.0f)
        reward += p->speed_reward * me->distance_m / me->time_s;
    return reward;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const float rival_time_s = best_rival_time_s(episode);
    if (me->deciding_lead_m == NOT_YET && stampede_min(me->time_s, rival_time_s) < NOT_YET)
        me->deciding_lead_m = lead_m(episode, me);

    // A finisher learns its place a tick later, and its margin when the next runner is home.
    const bool was_home = me->standing == FINISHED;
    const bool no_rival_home = episode->parameters->margin_reward && rival_time_s == NOT_YET;
    const bool placed = was_home && !(no_rival_home && any_running(episode));
    const float prize = placed ? finisher_reward(episode->parameters, me, rival_time_s) : 0.0f;
    if (!was_home)
        me->standing = run(episode, me, actions->acceleration_mps2);
    if (me->standing == FINISHED)
        stampede_wait(episode);
    if (me->standing > FINISHED)
        stampede_end(episode);
    if (placed)
        stampede_end(episode);
    return me->standing > FINISHED ? -1.0f : prize;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->finished = (float)(me->standing == FINISHED);
    metrics->blacked_out = (float)(me->standing == BLACKED_OUT);
    metrics->too_slow = (float)(me->standing == TOO_SLOW);
    metrics->could_not_stop = (float)(me->standing == COULD_NOT_STOP);
    if (me->standing == FINISHED) {
        metrics->time_s = me->time_s;
        metrics->extra_m = me->extra_m;
        metrics->kick = me->speed_mps * me->time_s / me->distance_m;
        if (episode->props > 0)
            metrics->first_half = stampede_prop_at(episode, episode->seat).halfway_s / me->time_s;
        metrics->energy_left_j = me->adp_j + me->glycogen_j;
    }
    return me->time_s < best_rival_time_s(episode);
}

STAMPEDE_FUNCTION race_course course_of(const stampede_episode *episode) {
    const stampede_parameters *p = episode->parameters;
    const race_course course = {stampede_seat_at(episode, 0).distance_m, episode->seats, p->lap_m,
                                p->oval ? p->bend_radius_m : 0};
    return course;
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    const race_course course = course_of(episode);
    draw_course(canvas, &course, "Gauges: ADP above glycogen");
}

STAMPEDE_FUNCTION race_figure figure_of(const stampede_episode *episode, int seat) {
    const stampede_parameters *p = episode->parameters;
    const stampede_state who = stampede_seat_at(episode, seat);
    const race_figure racer = {who.distance_m - who.left_m,
                               who.standing == RUNNING ? who.speed_mps : 0,
                               p->tick_s,
                               p->oval ? who.lane : seat,
                               who.standing > FINISHED,
                               who.adp_j / p->max_adp_j,
                               who.glycogen_j / p->max_glycogen_j};
    return racer;
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    const stampede_parameters *p = episode->parameters;
    const race_course course = course_of(episode);
    const race_figure racer = figure_of(episode, episode->seat);
    draw_racer(episode, canvas, &course, &racer);
    for (int seat = 0; canvas->watched && seat < episode->seats; seat++) {
        const race_figure rival = figure_of(episode, seat);
        draw_gap(canvas, &racer, &rival);
    }
    if (me->standing == FINISHED)
        draw_verdict(canvas, &racer, me->time_s, " s");
    else if (me->standing != RUNNING)
        draw_verdict(canvas, &racer, 0,
                     me->standing == BLACKED_OUT ? "blacked out"
                     : me->standing == TOO_SLOW  ? "too slow"
                                                 : "could not stop");
    // A slow runner breathes far more than it has glucose to burn, which would dwarf the rest.
    stampede_plot(
        canvas, "oxygen_w",
        stampede_min(oxygen_supply_j(p, me) / p->tick_s, p->glycogen_power_w + p->fat_power_w));
}
