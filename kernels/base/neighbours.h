// The few nearest of many things, for tasks: a short array that is kept in order as each is
// offered. STAMPEDE_NEAREST_SEATS and STAMPEDE_NEAREST_PROPS (task.h) offer all of the seats or
// props.
#ifndef STAMPEDE_NEIGHBOURS_H
#define STAMPEDE_NEIGHBOURS_H

#include "vec2.h"

// An empty place has the index -1, the reach as its distance, and an offset of 0.
typedef struct {
    int index;
    float distance;
    stampede_vec2 offset; // to the neighbour
} stampede_neighbour;

// Empties an array of `count` places, a constant. Only what is nearer than `reach` can take one.
STAMPEDE_FUNCTION void stampede_neighbours_clear(stampede_neighbour *found, int count,
                                                 float reach) {
    STAMPEDE_FOR(place, count) {
        found[place].index = -1;
        found[place].distance = reach;
        found[place].offset.x = 0.0f;
        found[place].offset.y = 0.0f;
    }
}

// Keeps the nearest first, and of two equally near, the one that was offered first. An index below
// 0 offers nothing, which is the quickest way to leave something out.
STAMPEDE_FUNCTION void stampede_neighbours_offer(stampede_neighbour *found, int count, int index,
                                                 stampede_vec2 offset) {
    stampede_neighbour held = {index, stampede_vec2_length(offset), {offset.x, offset.y}};
    const float distance = index < 0 ? STAMPEDE_INFINITY : held.distance;
    // From the place that it takes, each neighbour moves down one. Fields are chosen one by one,
    // since a choice between whole structs would stop the lane loop from vectorising.
    STAMPEDE_FOR(place, count) {
        const stampede_neighbour old = {found[place].index,
                                        found[place].distance,
                                        {found[place].offset.x, found[place].offset.y}};
        const bool moves = distance < old.distance;
        found[place].index = moves ? held.index : old.index;
        found[place].distance = moves ? held.distance : old.distance;
        found[place].offset.x = moves ? held.offset.x : old.offset.x;
        found[place].offset.y = moves ? held.offset.y : old.offset.y;
        held.index = moves ? old.index : held.index;
        held.distance = moves ? old.distance : held.distance;
        held.offset.x = moves ? old.offset.x : held.offset.x;
        held.offset.y = moves ? old.offset.y : held.offset.y;
    }
}

#endif
