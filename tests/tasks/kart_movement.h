// A kart racer's movement, as a game might have it: it knows nothing of Stampede. kart.c makes a
// task of it.
// NOLINTBEGIN: everyday C is the point.
#pragma once

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DT (1.0 / 30)
#define DEG(angle) ((angle)*M_PI / 180)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define BOOST_TICKS ((int)(1.5 / DT))

typedef struct {
    float x, y;
} Vec2;

typedef enum {
    SURFACE_ROAD,
    SURFACE_KERB,
    SURFACE_GRASS
} Surface;

typedef struct {
    const char *name;
    float grip, drag;
} SurfaceInfo;

static const SurfaceInfo SURFACES[] = {
    [SURFACE_ROAD] = {"road", 9.0, 0.1},
    [SURFACE_KERB] = {"kerb", 7.0, 0.3},
    [SURFACE_GRASS] = {.name = "grass", .grip = 3.5, .drag = 1.2},
};

static const Vec2 TRACK[] = {{0, 0},   {40, 0},  {65, 15},  {65, 45},
                             {40, 60}, {10, 45}, {-20, 45}, {-25, 15}};
static const float ROAD_WIDTH = 6;
static const float WHEELBASE = 1.6f;

enum {
    GATES = ARRAY_SIZE(TRACK)
};

typedef struct Kart {
    Vec2 pos, vel;
    float heading, steer;
    float recent_slip[4];
    uint8_t gear, gate;
    int16_t boost;
    int gates_passed;
    bool drifting;
} Kart;

static inline Vec2 add(Vec2 a, Vec2 b) {
    return (Vec2){a.x + b.x, a.y + b.y};
}

static inline Vec2 scale(Vec2 a, float factor) {
    return (Vec2){a.x * factor, a.y * factor};
}

static inline Vec2 between(const Vec2 *from, const Vec2 *to) {
    return (Vec2){to->x - from->x, to->y - from->y};
}

static inline float dot(Vec2 a, Vec2 b) {
    return a.x * b.x + a.y * b.y;
}

static inline float length(Vec2 a) {
    return sqrt(dot(a, a));
}

static float sign(float x) {
    return x < 0 ? -1 : 1;
}

float wrap_angle(float angle) {
    angle = fmod(angle + M_PI, 2 * M_PI);
    return angle < 0 ? angle + M_PI : angle - M_PI;
}

static float approach(float value, float target, float step) {
    return fabsf(target - value) <= step ? target : value + sign(target - value) * step;
}

static float distance_to_segment(const Vec2 *point, const Vec2 *a, const Vec2 *b) {
    Vec2 along = between(a, b), offset = between(a, point);
    float t = dot(offset, along) / fmaxf(dot(along, along), FLT_EPSILON);
    t = CLAMP(t, 0, 1);
    return hypotf(offset.x - t * along.x, offset.y - t * along.y);
}

float distance_from_line(const Kart *kart) {
    float nearest = FLT_MAX;
    for (size_t i = 0; i < ARRAY_SIZE(TRACK); ++i)
        nearest =
            fminf(nearest, distance_to_segment(&kart->pos, &TRACK[i], &TRACK[(i + 1) % GATES]));
    return nearest;
}

static const SurfaceInfo *surface_under(const Kart *kart) {
    const float away = distance_from_line(kart);
    if (away < ROAD_WIDTH)
        return &SURFACES[SURFACE_ROAD];
    return SURFACES + (away < ROAD_WIDTH * 1.2 ? SURFACE_KERB : SURFACE_GRASS);
}

static float engine_force(Kart *kart, float speed, float throttle) {
    static const float top_speeds[] = {7, 13, 20};
    static const float pulls[] = {11, 8, 5.5};
    assert(kart->gear < ARRAY_SIZE(pulls));
    if (kart->gear < 2 && speed > top_speeds[kart->gear] * 0.9)
        kart->gear++;
    else if (kart->gear > 0 && speed < top_speeds[kart->gear - 1] * 0.7)
        kart->gear--;
    if (throttle < 0)
        return speed > 0 ? 14 * throttle : 0;
    return throttle * pulls[kart->gear] * (1 - powf(speed / top_speeds[kart->gear], 4));
}

static float note_slip(Kart *kart, float slip) {
    memmove(kart->recent_slip + 1, kart->recent_slip, sizeof kart->recent_slip - sizeof(float));
    kart->recent_slip[0] = slip;
    float total = 0;
    for (int i = 0; i < 4; i++)
        total += kart->recent_slip[i];
    return total / 4;
}

void kart_spawn(Kart *kart, float offset, float angle) {
    memset(kart, 0, sizeof *kart);
    kart->pos = add(TRACK[0], (Vec2){.y = offset});
    kart->heading = angle;
    kart->gate = 1;
}

float bearing_to_gate(const Kart *kart, int ahead) {
    Vec2 way = between(&kart->pos, &TRACK[(kart->gate + ahead) % GATES]);
    return wrap_angle(atan2(way.y, way.x) - kart->heading);
}

float distance_to_gate(const Kart *kart) {
    return length(between(&kart->pos, &TRACK[kart->gate]));
}

void kart_update(Kart *kart, float throttle, float wheel) {
    const SurfaceInfo *surface = surface_under(kart);
    const Vec2 forward = {cosf(kart->heading), sinf(kart->heading)};
    const Vec2 right = {forward.y, -forward.x};
    float speed = dot(kart->vel, forward);
    float slide = dot(kart->vel, right);

    kart->steer = approach(kart->steer, wheel * DEG(28) / (1 + 0.05 * fabs(speed)), DEG(120) * DT);
    kart->heading = wrap_angle(kart->heading + speed * tanf(kart->steer) / WHEELBASE * DT);

    speed += engine_force(kart, speed, throttle) * DT;
    if (kart->boost > 0) {
        speed += 6 * DT;
        --kart->boost;
    }
    speed *= exp(-surface->drag * DT);
    slide = approach(slide, 0, 3 * surface->grip * DT);

    const bool was_drifting = kart->drifting;
    kart->drifting = note_slip(kart, fabsf(slide)) > 1.5f;
    if (was_drifting && !kart->drifting && surface == &SURFACES[SURFACE_ROAD])
        kart->boost = BOOST_TICKS;

    kart->vel = add(scale(forward, speed), scale(right, slide));
    kart->pos = add(kart->pos, scale(kart->vel, DT));
    if (distance_to_gate(kart) < ROAD_WIDTH * 1.5) {
        kart->gate = (kart->gate + 1) % GATES;
        kart->gates_passed++;
    }
}
// NOLINTEND
