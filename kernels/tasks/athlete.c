// A race between people, from a sprint to an ultramarathon. Each athlete picks an effort every tick
// and pays for it from the runner's three pathways: oxygen, phosphocreatine and glycolysis. Energy
// and power are metabolic, and for each kilogram of the body. See docs/tasks/athlete.md.
#include <stampede/task.h>

#include "track.h"

struct stampede_parameters {
    // The race. A distance of 0 draws one for each episode, evenly on a logarithmic scale.
    STAMPEDE_PARAMETER(distance_m, 0, 0, 100000);
    STAMPEDE_PARAMETER(min_distance_m, 60, 1, 100000);
    STAMPEDE_PARAMETER(max_distance_m, 100000, min_distance_m, 100000);
    STAMPEDE_PARAMETER(split_m, 0, 0, 100000); // between splits; 0 for a tenth of the race
    STAMPEDE_PARAMETER(cutoff_mps, 0.5f, 0.01f, 10);
    STAMPEDE_PARAMETER(win_reward, 0, 0, 100);
    STAMPEDE_PARAMETER(form_spread, 0, 0, 0.5f); // of each seat's leg speed and aerobic power
    // A tick grows with the race, from tick_s to max_tick_s.
    STAMPEDE_PARAMETER(tick_s, 0.05f, 0.005f, 1);
    STAMPEDE_PARAMETER(max_tick_s, 5, tick_s, 5);

    // The conditions.
    STAMPEDE_PARAMETER(tailwind_mps, 0, -15, 15);
    STAMPEDE_PARAMETER(slope, 0, -0.45f, 0.45f); // rise over run
    STAMPEDE_PARAMETER(altitude_m, 0, 0, 5000);
    STAMPEDE_PARAMETER(surface_cost, 1, 0.5f, 4);    // against a track
    STAMPEDE_PARAMETER(grip, 1, 0.05f, 2);           // the coefficient of friction
    STAMPEDE_PARAMETER(bend_radius_m, 36.8f, 0, 60); // of a 400 m track; 0 for a straight course

    // The profile, which `race_times` fits. The fit takes everything above at its default.
    STAMPEDE_PARAMETER(leg_speed_mps, 12, 2, 20);   // at which the legs have no push left
    STAMPEDE_PARAMETER(leg_fatigue, 0.3f, 0, 0.7f); // the share of it that full lactate takes
    STAMPEDE_PARAMETER(leg_lag_s, 1, 0.3f, 4);      // the time constant of a sprint start
    STAMPEDE_PARAMETER(phosphocreatine_j_kg, 400, 100, 3000);
    STAMPEDE_PARAMETER(glycolytic_j_kg, 1258, 100, 5000); // before lactate stops it
    STAMPEDE_PARAMETER(glycolytic_w_kg, 63, 2, 200);
    STAMPEDE_PARAMETER(aerobic_w_kg, 29.1f, 4, 60);
    STAMPEDE_PARAMETER(threshold, 0.835f, 0.4f, 0.97f); // the share of that at which lactate starts
    STAMPEDE_PARAMETER(glycogen_j_kg, 150000, 10000, 1000000);

    // The rest of the body.
    STAMPEDE_PARAMETER(reaction_s, 0.15f, 0, 2);
    STAMPEDE_PARAMETER(push_rise_s, 0.1f, 0.001f, 1); // the time constant of the first push
    STAMPEDE_PARAMETER(resting_w_kg, 1.2f, 0, 3);
    STAMPEDE_PARAMETER(running_j_kg_m, 3.86f, 1, 10);
    STAMPEDE_PARAMETER(air_cost, 0.01f, 0, 0.05f); // J/kg/m for each (m/s)^2 of air speed
    STAMPEDE_PARAMETER(efficiency, 0.25f, 0.1f, 1);
    STAMPEDE_PARAMETER(lactate_cost, 0.05f, 0, 1); // what full lactate adds to the cost of running
    STAMPEDE_PARAMETER(oxygen_lag_s, 30, 10, 120);
    STAMPEDE_PARAMETER(recovery_s, 316, 30, 10000); // lactate's time constant at rest
    STAMPEDE_PARAMETER(fat_share, 0.6f, 0.4f, 1);   // of aerobic power, once glycogen is gone
    STAMPEDE_PARAMETER(shelter, 0.4f, 0, 1);        // the drag that is saved close behind a rival
};

STAMPEDE_SEATS(1, 1, 10);
STAMPEDE_TICK_SECONDS(tick_s);
STAMPEDE_MAX_TICKS(1000000000); // cutoff_mps ends every race

struct stampede_senses {
    STAMPEDE_SENSE(log_time_left, 0, 11); // ln(1 + seconds), were the rest run at aerobic_w_kg
    STAMPEDE_SENSE(speed_mps, 0, 14);
    STAMPEDE_SENSE(phosphocreatine, 0, 1); // these three are shares of the most there can be
    STAMPEDE_SENSE(lactate, 0, 1);
    STAMPEDE_SENSE(glycogen, 0, 1);
    STAMPEDE_SENSE(gap_m, -20, 20);
    STAMPEDE_SENSE(distance_left_m, 0, max_distance_m);
};

struct stampede_actions {
    STAMPEDE_ACTION(effort, 0, 1); // 0 rests, 0.5 asks for aerobic_w_kg, and 1 is all out
};

struct stampede_metrics {
    STAMPEDE_METRIC(finished);
    // The rest are of finishers.
    STAMPEDE_METRIC(time_s);
    STAMPEDE_METRIC(lactate);
    STAMPEDE_METRIC(glycogen);
    STAMPEDE_METRIC(split_1_s);
    STAMPEDE_METRIC(split_2_s);
    STAMPEDE_METRIC(split_3_s);
    STAMPEDE_METRIC(split_4_s);
    STAMPEDE_METRIC(split_5_s);
    STAMPEDE_METRIC(split_6_s);
    STAMPEDE_METRIC(split_7_s);
    STAMPEDE_METRIC(split_8_s);
    STAMPEDE_METRIC(split_9_s);
    STAMPEDE_METRIC(split_10_s);
};

#define NOT_YET STAMPEDE_INFINITY
#define GRAVITY_MPS2 9.81f
#define PHOSPHOCREATINE_S 2.0f // how fast it can be spent
#define SPLITS 10

// A float at 42 km moves in steps of 4 mm, which over a million strides would add up to minutes.
// A tally carries what each addition rounded off into the next.
typedef struct {
    float sum, lost;
} tally;

STAMPEDE_FUNCTION void tally_add(tally *total, float amount) {
    const float owed = amount + total->lost;
    const float sum = total->sum + owed;
    total->lost = owed - (sum - total->sum);
    total->sum = sum;
}

struct stampede_state {
    float distance_m, tick_s, form;
    tally run_m;
    float speed_mps;
    float oxygen_w_kg, phosphocreatine_j_kg;
    float lactate_j_kg;    // what glycolysis has given and oxygen has not yet paid back
    tally burnt_j_kg;      // of glycogen
    float time_s;          // at the line, or NOT_YET
    float split_s[SPLITS]; // 0 until it is passed
    bool out;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    const stampede_parameters *p = episode->parameters;
    const float span = stampede_log(p->max_distance_m / p->min_distance_m);
    const float drawn_m =
        p->min_distance_m * stampede_exp(stampede_shared_random(episode, 0, 0.0f, span));
    me->distance_m = p->distance_m > 0.0f ? p->distance_m : drawn_m;
    me->tick_s = stampede_clamp(me->distance_m / 2500.0f, p->tick_s, p->max_tick_s);
    me->form = 1.0f + stampede_random(episode, 0, -p->form_spread, p->form_spread);
    me->oxygen_w_kg = p->resting_w_kg;
    me->phosphocreatine_j_kg = p->phosphocreatine_j_kg;
    me->time_s = NOT_YET;
}

// What a metre costs without the air, with Minetti's polynomial for the slope.
STAMPEDE_FUNCTION float ground_j_kg_m(const stampede_parameters *p) {
    const float i = p->slope;
    const float rise = ((((155.4f * i - 30.4f) * i - 43.3f) * i + 46.3f) * i + 19.5f) * i;
    return p->running_j_kg_m * p->surface_cost * (1.0f + rise / 3.6f);
}

// What the air adds to a metre. A tailwind that outruns the athlete makes it negative.
STAMPEDE_FUNCTION float air_j_kg_m(const stampede_episode *episode, const stampede_state *me) {
    const stampede_parameters *p = episode->parameters;
    const float air_mps = me->speed_mps - p->tailwind_mps;
    bool sheltered = false;
    STAMPEDE_FOR(seat, episode->seats) {
        const stampede_state rival = stampede_seat_at(episode, seat);
        const float ahead_m = rival.run_m.sum - me->run_m.sum;
        sheltered |= ahead_m > 0.5f && ahead_m < 3.0f && !rival.out && rival.time_s == NOT_YET;
    }
    const float exposed = sheltered && air_mps > 0.0f ? 1.0f - p->shelter : 1.0f;
    const float density = stampede_exp(-p->altitude_m / 8400.0f);
    return p->air_cost * density * exposed * air_mps * stampede_abs(air_mps);
}

STAMPEDE_FUNCTION float lactate(const stampede_parameters *p, const stampede_state *me) {
    return me->lactate_j_kg / p->glycolytic_j_kg;
}

STAMPEDE_FUNCTION float cost_j_kg_m(const stampede_parameters *p, const stampede_state *me,
                                    float air) {
    return stampede_max(ground_j_kg_m(p) * (1.0f + p->lactate_cost * lactate(p, me)) + air, 0.5f);
}

// The most that oxygen gives today, at this altitude, while glycogen lasts.
STAMPEDE_FUNCTION float aerobic_w_kg(const stampede_parameters *p, const stampede_state *me) {
    const float km = 0.001f * p->altitude_m;
    return p->aerobic_w_kg * me->form * (1.0f - (0.0112f * km + 0.019f) * km);
}

STAMPEDE_FUNCTION float glycogen(const stampede_parameters *p, const stampede_state *me) {
    return stampede_max(1.0f - me->burnt_j_kg.sum / p->glycogen_j_kg, 0.0f);
}

// Oxygen can meet all of a demand up to the threshold, which falls as glycogen runs out.
STAMPEDE_FUNCTION float threshold_w_kg(const stampede_parameters *p, const stampede_state *me) {
    const float used = 1.0f - glycogen(p, me);
    return p->threshold * aerobic_w_kg(p, me) * (1.0f - (1.0f - p->fat_share) * used * used);
}

// Over this much more, glycolysis takes a part that grows as a parabola, until oxygen is at its
// most.
STAMPEDE_FUNCTION float heavy_w_kg(const stampede_parameters *p, const stampede_state *me) {
    return 2.0f * threshold_w_kg(p, me) * (1.0f / p->threshold - 1.0f);
}

// What each anaerobic pathway can give in this tick. Both weaken as they are used.
STAMPEDE_FUNCTION float phosphocreatine_offer_w_kg(const stampede_state *me) {
    return me->phosphocreatine_j_kg / stampede_max(me->tick_s, PHOSPHOCREATINE_S);
}

STAMPEDE_FUNCTION float glycolysis_offer_w_kg(const stampede_parameters *p,
                                              const stampede_state *me) {
    const float share = 1.0f - stampede_exp(-me->tick_s * p->glycolytic_w_kg / p->glycolytic_j_kg);
    return (p->glycolytic_j_kg - me->lactate_j_kg) * share / me->tick_s;
}

// All three together. But once glycolysis cannot take its part, the others cannot stand in.
STAMPEDE_FUNCTION float most_w_kg(const stampede_parameters *p, const stampede_state *me) {
    const float glycolysis = glycolysis_offer_w_kg(p, me), heavy = heavy_w_kg(p, me);
    const float all = me->oxygen_w_kg + phosphocreatine_offer_w_kg(me) + glycolysis;
    const float spent = threshold_w_kg(p, me) + stampede_sqrt(2.0f * heavy * glycolysis);
    return glycolysis < 0.5f * heavy ? stampede_min(all, spent) : all;
}

// Pays for one tick: from oxygen, then phosphocreatine, then glycolysis, which leaves lactate.
// Below the threshold, spare oxygen restores those two, and the faster the easier the running is.
STAMPEDE_FUNCTION void pay(const stampede_parameters *p, stampede_state *me, float demand_w_kg) {
    const float threshold = threshold_w_kg(p, me), heavy = heavy_w_kg(p, me);
    const float past = stampede_clamp(demand_w_kg - threshold, 0.0f, heavy);
    const float glycolytic_part = 0.5f * past * past / heavy;
    const float lack = stampede_max(demand_w_kg - me->oxygen_w_kg, 0.0f);
    const float drawn =
        stampede_clamp(lack - glycolytic_part, 0.0f, phosphocreatine_offer_w_kg(me));

    const float ease = stampede_max(1.0f - demand_w_kg / threshold, 0.0f);
    const float can_refill =
        ease * (p->phosphocreatine_j_kg - me->phosphocreatine_j_kg) / p->oxygen_lag_s;
    const float can_clear = ease * me->lactate_j_kg / p->recovery_s;
    const float spare = stampede_max(me->oxygen_w_kg - demand_w_kg, 0.0f);
    const float refilled = stampede_min(spare, can_refill);
    const float cleared = stampede_min(spare - refilled, can_clear);

    const float dt = me->tick_s, soured = lack - drawn - cleared;
    me->phosphocreatine_j_kg =
        stampede_max(me->phosphocreatine_j_kg + (refilled - drawn) * dt, 0.0f);
    me->lactate_j_kg = stampede_min(me->lactate_j_kg + soured * dt, p->glycolytic_j_kg);
    // Fat gives way to sugar as breathing gets harder.
    const float aerobic = demand_w_kg - lack + refilled + cleared;
    const float strain = me->oxygen_w_kg / aerobic_w_kg(p, me);
    tally_add(&me->burnt_j_kg, (aerobic * strain * strain + soured) * dt);
    const float wanted =
        stampede_min(demand_w_kg + can_refill + can_clear, threshold) + past - glycolytic_part;
    me->oxygen_w_kg += (wanted - me->oxygen_w_kg) * dt / p->oxygen_lag_s;
}

// The share of their speed that the legs keep while they also have to turn the body. A race ends at
// the end of a straight, and the shortest are run on that straight's extension.
STAMPEDE_FUNCTION float bend_share(const stampede_parameters *p, const stampede_state *me) {
    const float left_m = me->distance_m - me->run_m.sum;
    const float in_half_lap_m = left_m - 200.0f * stampede_floor(left_m / 200.0f);
    const bool on_bend = p->bend_radius_m > 0.0f && me->distance_m > 110.0f &&
                         in_half_lap_m > 200.0f - STAMPEDE_PI * p->bend_radius_m;
    const float lean =
        on_bend ? me->speed_mps * me->speed_mps / (GRAVITY_MPS2 * p->bend_radius_m) : 0.0f;
    return 1.0f / stampede_sqrt(stampede_sqrt(1.0f + lean * lean));
}

// The speed after a tick of pushing as hard as the legs and the ground allow.
STAMPEDE_FUNCTION float fastest_mps(const stampede_episode *episode, const stampede_state *me,
                                    float air) {
    const stampede_parameters *p = episode->parameters;
    // Muscles take a moment to tense, so only a part of the first ticks counts.
    const float slack = stampede_exp(-(float)episode->tick * me->tick_s / p->push_rise_s);
    const float push_s =
        me->tick_s - slack * p->push_rise_s * (1.0f - stampede_exp(-me->tick_s / p->push_rise_s));
    const float weight = GRAVITY_MPS2 / stampede_sqrt(1.0f + p->slope * p->slope);
    const float against_mps2 = air * p->efficiency + weight * p->slope;
    const float tired = 1.0f - p->leg_fatigue * lactate(p, me) * lactate(p, me);
    const float top_mps =
        p->leg_speed_mps * me->form * tired * bend_share(p, me) - against_mps2 * p->leg_lag_s;
    const float pushed_mps =
        top_mps + (me->speed_mps - top_mps) * stampede_exp(-push_s / p->leg_lag_s);
    return stampede_min(pushed_mps, me->speed_mps + (p->grip * weight - against_mps2) * push_s);
}

// What it takes, beyond resting, to end the tick at this speed. Slowing down gives some back.
STAMPEDE_FUNCTION float work_j_kg(const stampede_parameters *p, const stampede_state *me,
                                  float cost, float speed_mps) {
    const float mean_mps = 0.5f * (me->speed_mps + speed_mps);
    return mean_mps * (cost * me->tick_s + (speed_mps - me->speed_mps) / p->efficiency);
}

// Runs for one tick, and gives the distance covered.
STAMPEDE_FUNCTION float run(const stampede_episode *episode, stampede_state *me, float effort) {
    const stampede_parameters *p = episode->parameters;
    const float air = air_j_kg_m(episode, me);
    const float cost = cost_j_kg_m(p, me, air);
    const float asked_w_kg = aerobic_w_kg(p, me) * effort / stampede_max(1.0f - effort, 0.001f);
    const float budget =
        stampede_max(stampede_min(asked_w_kg, most_w_kg(p, me)) - p->resting_w_kg, 0.0f) *
        me->tick_s;

    // The speed whose work_j_kg is the budget.
    const float drop_mps = 0.5f * p->efficiency * cost * me->tick_s;
    const float coast_mps = me->speed_mps - drop_mps;
    const float afforded_mps =
        stampede_sqrt(coast_mps * coast_mps + 2.0f * p->efficiency * budget) - drop_mps;
    const float speed_mps =
        stampede_max(stampede_min(afforded_mps, fastest_mps(episode, me, air)), 0.0f);
    const float work = work_j_kg(p, me, cost, speed_mps);
    // One who stops within the tick covers only the ground that it paid for.
    const float unpaid_m = speed_mps > 0.0f ? 0.0f : stampede_max(work - budget, 0.0f) / cost;
    const float stride_m = 0.5f * (me->speed_mps + speed_mps) * me->tick_s - unpaid_m;
    pay(p, me, p->resting_w_kg + stampede_clamp(work, 0.0f, budget) / me->tick_s);
    me->speed_mps = speed_mps;
    tally_add(&me->run_m, stride_m);
    return stride_m;
}

// When, in the tick just run, the athlete passed this mark.
STAMPEDE_FUNCTION float passing_s(const stampede_episode *episode, const stampede_state *me,
                                  float stride_m, float mark_m) {
    const float early = stampede_min((me->run_m.sum - mark_m) / stride_m, 1.0f);
    return episode->parameters->reaction_s + ((float)(episode->tick + 1) - early) * me->tick_s;
}

STAMPEDE_FUNCTION float best_rival_time_s(const stampede_episode *episode) {
    float best = NOT_YET;
    STAMPEDE_FOR(seat, episode->seats) {
        if (seat != episode->seat)
            best = stampede_min(stampede_seat_at(episode, seat).time_s, best);
    }
    return best;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    const stampede_parameters *p = episode->parameters;
    const float left_m = me->distance_m - me->run_m.sum;
    float lead_m = 20.0f;
    STAMPEDE_FOR(seat, episode->seats) {
        const stampede_state rival = stampede_seat_at(episode, seat);
        if (seat != episode->seat && !rival.out)
            lead_m = stampede_min(me->run_m.sum - rival.run_m.sum, lead_m);
    }
    senses->log_time_left = stampede_log(1.0f + left_m * ground_j_kg_m(p) / aerobic_w_kg(p, me));
    senses->speed_mps = me->speed_mps;
    senses->phosphocreatine = me->phosphocreatine_j_kg / p->phosphocreatine_j_kg;
    senses->lactate = lactate(p, me);
    senses->glycogen = glycogen(p, me);
    senses->gap_m = stampede_max(lead_m, -20.0f);
    senses->distance_left_m = left_m;
}

// The reward is the logarithm of the mean speed, so 1% counts the same at every distance.
STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    if (me->time_s < NOT_YET) { // by now it sees who else finished in the same tick
        stampede_end(episode);
        return me->time_s < best_rival_time_s(episode) ? p->win_reward : 0.0f;
    }
    const float stride_m = run(episode, me, actions->effort);
    STAMPEDE_FOR(i, SPLITS) {
        const float mark_m = p->split_m > 0.0f ? (float)(i + 1) * p->split_m
                                               : (float)(i + 1) / SPLITS * me->distance_m;
        if (me->split_s[i] == 0.0f && mark_m <= stampede_min(me->run_m.sum, me->distance_m))
            me->split_s[i] = passing_s(episode, me, stride_m, mark_m);
    }
    const float clock_s = (float)(episode->tick + 1) * me->tick_s;
    const bool home = me->run_m.sum >= me->distance_m;
    me->out = !home && clock_s > 60.0f + me->distance_m / p->cutoff_mps;
    if (home) {
        me->time_s = passing_s(episode, me, stride_m, me->distance_m);
        stampede_wait(episode);
    } else if (me->out) {
        stampede_end(episode);
    } else {
        return 0.0f;
    }
    const float covered_m = stampede_clamp(me->run_m.sum, 0.01f * me->distance_m, me->distance_m);
    return stampede_log(covered_m / (home ? me->time_s : clock_s));
}

STAMPEDE_FUNCTION void report_split(float *metric, float split_s) {
    if (split_s > 0.0f)
        *metric = split_s;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->finished = (float)(me->time_s < NOT_YET);
    if (me->time_s < NOT_YET) {
        metrics->time_s = me->time_s;
        metrics->lactate = lactate(episode->parameters, me);
        metrics->glycogen = glycogen(episode->parameters, me);
        report_split(&metrics->split_1_s, me->split_s[0]);
        report_split(&metrics->split_2_s, me->split_s[1]);
        report_split(&metrics->split_3_s, me->split_s[2]);
        report_split(&metrics->split_4_s, me->split_s[3]);
        report_split(&metrics->split_5_s, me->split_s[4]);
        report_split(&metrics->split_6_s, me->split_s[5]);
        report_split(&metrics->split_7_s, me->split_s[6]);
        report_split(&metrics->split_8_s, me->split_s[7]);
        report_split(&metrics->split_9_s, me->split_s[8]);
        report_split(&metrics->split_10_s, me->split_s[9]);
    }
    return me->time_s < best_rival_time_s(episode);
}

STAMPEDE_FUNCTION race_course course_of(const stampede_episode *episode) {
    const float distance_m = stampede_seat_at(episode, 0).distance_m;
    const race_course course = {distance_m, episode->seats, 400,
                                distance_m > 110.0f ? episode->parameters->bend_radius_m : 0};
    return course;
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    const race_course course = course_of(episode);
    draw_course(canvas, &course, "Gauges: phosphocreatine above glycogen");
}

STAMPEDE_FUNCTION race_figure figure_of(const stampede_episode *episode, int seat) {
    const stampede_parameters *p = episode->parameters;
    const stampede_state who = stampede_seat_at(episode, seat);
    const race_figure racer = {stampede_min(who.run_m.sum, who.distance_m + 1),
                               who.time_s < NOT_YET ? 0 : who.speed_mps,
                               who.tick_s,
                               seat,
                               who.out,
                               who.phosphocreatine_j_kg / p->phosphocreatine_j_kg,
                               glycogen(p, &who)};
    return racer;
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    const race_course course = course_of(episode);
    const race_figure racer = figure_of(episode, episode->seat);
    const bool home = me->time_s < NOT_YET;
    draw_racer(episode, canvas, &course, &racer);
    for (int seat = 0; canvas->watched && seat < episode->seats; seat++) {
        const race_figure rival = figure_of(episode, seat);
        draw_gap(canvas, &racer, &rival);
    }
    if (home || me->out)
        draw_verdict(canvas, &racer, home ? me->time_s : 0, home ? " s" : "too slow");
    stampede_plot(canvas, "oxygen_w_kg", me->oxygen_w_kg);
    stampede_plot(canvas, "tick_s", me->tick_s);
}
