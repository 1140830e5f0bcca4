// A test task that uses every ray cast and both searches for neighbours. Scouts feel their way east
// through a level, past drifting posts, a crate and a fence, and keep their distance from each
// other.
#include <stampede/task.h>

enum {
    RAYS = 3,
    NEAR = 2,
};

struct stampede_parameters {
    STAMPEDE_GRID(level);
    STAMPEDE_INTEGER(posts, 3, 0, 8);
    STAMPEDE_PARAMETER(sight, 5, 1, 100);
    STAMPEDE_PARAMETER(stride, 0.5f, 0.1f, 1);
    STAMPEDE_PARAMETER(drift, 0.05f, -1, 1);
};

STAMPEDE_SEATS(3, 1, 16);
STAMPEDE_PROPS(posts);
STAMPEDE_MAX_TICKS(30);

struct stampede_senses {
    STAMPEDE_SENSE_ARRAY(clear, RAYS, 0, sight);
    STAMPEDE_SENSE(second_scout, 0, 100);
    STAMPEDE_SENSE(nearest_heading, -1, 1);
    STAMPEDE_SENSE(stride, 0, stride);
};

struct stampede_actions {
    STAMPEDE_CHOICE(turn_rad, -0.4f, 0, 0.4f);
};

struct stampede_metrics {
    STAMPEDE_METRIC(stride);
};

struct stampede_state {
    stampede_vec2 at, heading;
};

struct stampede_prop {
    stampede_vec2 at;
};

STAMPEDE_FUNCTION stampede_vec2 anywhere(const stampede_episode *episode) {
    const stampede_grid *level = &episode->parameters->level;
    return stampede_vec2_of(stampede_random(episode, 0, 0, (float)level->width),
                            stampede_random(episode, 1, 0, (float)level->height));
}

STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    me->at = anywhere(episode);
}

STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    stampede_neighbour post;
    STAMPEDE_NEAREST_PROPS(&post, 1, episode, at, me->at, STAMPEDE_INFINITY);
    me->at =
        stampede_vec2_add_scaled(me->at, post.offset, episode->parameters->drift / post.distance);
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->at = anywhere(episode);
    me->heading = stampede_vec2_of(1, 0);
}

STAMPEDE_FUNCTION float clear_along(const stampede_episode *episode, stampede_vec2 from,
                                    stampede_vec2 way) {
    const stampede_parameters *p = episode->parameters;
    float clear = stampede_ray_grid(from, way, p->sight, &p->level);
    STAMPEDE_FOR(post, episode->props) {
        clear = stampede_ray_circle(from, way, clear, stampede_prop_at(episode, post).at, 2);
    }
    clear = stampede_ray_box(from, way, clear, stampede_vec2_of(20, 18), stampede_vec2_of(26, 24));
    return stampede_ray_segment(from, way, clear, stampede_vec2_of(5, 5), stampede_vec2_of(40, 35));
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    STAMPEDE_FOR(ray, RAYS) {
        senses->clear[ray] =
            clear_along(episode, me->at, stampede_vec2_rotate(me->heading, (float)(ray - 1)));
    }
    stampede_neighbour near[NEAR];
    STAMPEDE_NEAREST_SEATS(near, NEAR, episode, at, me->at, 100);
    senses->second_scout = near[1].distance;
    if (near[0].index >= 0)
        senses->nearest_heading = stampede_seat_at(episode, near[0].index).heading.y;
    senses->stride = episode->parameters->stride;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    me->heading = stampede_vec2_rotate(me->heading, actions->turn_rad);
    const float clear = clear_along(episode, me->at, me->heading);
    const float stride = stampede_min(episode->parameters->stride, 0.5f * clear);
    stampede_neighbour near[NEAR];
    STAMPEDE_NEAREST_SEATS(near, NEAR, episode, at, me->at, 100);
    me->at = stampede_vec2_add_scaled(me->at, me->heading, stride);
    if (clear < 0.1f)
        stampede_end(episode);
    return stride * me->heading.x + 0.01f * clear + 0.001f * (near[0].distance + near[1].offset.y);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->stride = episode->parameters->stride;
    return me->heading.x > 0;
}
