// Ray casts, for tasks. A ray leaves `from` along `direction`, which has length 1. Each cast gives
// the distance to what it hits: 0 if it starts inside, and `reach` if there is no hit before that.
// So one cast's result, as the next one's reach, finds the nearest of several things.
#ifndef STAMPEDE_RAY_H
#define STAMPEDE_RAY_H

#include "level.h"
#include "vec3.h"

// A direction with less than this along an axis runs parallel to the other. Rounding it to 0 keeps
// denormals, and 0 times infinity, out of the results.
#define STAMPEDE_PARALLEL_ 1.0e-20f

// In cells. A longer cast in a grid would take too long to compile if it were unrolled.
#define STAMPEDE_QUICK_REACH 32.0f

STAMPEDE_FUNCTION float stampede_ray_circle(stampede_vec2 from, stampede_vec2 direction,
                                            float reach, stampede_vec2 centre, float radius) {
    const stampede_vec2 offset = stampede_vec2_sub(centre, from);
    const float along = stampede_vec2_dot(offset, direction);
    const float aside = stampede_vec2_cross(direction, offset);
    // Half of the chord, squared. Unlike the quadratic's discriminant, it is accurate far away.
    const float square = (radius - aside) * (radius + aside);
    const float half_chord = stampede_sqrt(stampede_max(square, 0.0f));
    const bool hits = (square >= 0.0f) & (along + half_chord > 0.0f);
    return hits ? stampede_min(stampede_max(along - half_chord, 0.0f), reach) : reach;
}

// From either side. No ray slips between two segments that share an end.
STAMPEDE_FUNCTION float stampede_ray_segment(stampede_vec2 from, stampede_vec2 direction,
                                             float reach, stampede_vec2 a, stampede_vec2 b) {
    const stampede_vec2 to_a = stampede_vec2_sub(a, from);
    const stampede_vec2 to_b = stampede_vec2_sub(b, from);
    const float aside_a = stampede_vec2_cross(direction, to_a);
    const float aside_b = stampede_vec2_cross(direction, to_b);
    const float along_a = stampede_vec2_dot(direction, to_a);
    const float along_b = stampede_vec2_dot(direction, to_b);
    const bool in_line = aside_a == aside_b;
    const float share = aside_a / (in_line ? 1.0f : aside_a - aside_b);
    const float crossing = stampede_fma(share, along_b - along_a, along_a);
    const float first = in_line ? stampede_min(along_a, along_b) : crossing;
    const float last = in_line ? stampede_max(along_a, along_b) : crossing;
    const float right = stampede_min(aside_a, aside_b);
    const float left = stampede_max(aside_a, aside_b);
    const bool hits = (right <= 0.0f) & (left >= 0.0f) & (last >= 0.0f);
    return hits ? stampede_min(stampede_max(first, 0.0f), reach) : reach;
}

// Where a ray enters (x) and leaves (y) the band from `low` to `high` along one axis.
STAMPEDE_FUNCTION stampede_vec2 stampede_ray_band_(float from, float direction, float low,
                                                   float high) {
    const bool parallel = stampede_abs(direction) < STAMPEDE_PARALLEL_;
    const float pace = 1.0f / (parallel ? 1.0f : direction);
    const float to_low = (low - from) * pace;
    const float to_high = (high - from) * pace;
    const bool within = (from >= low) & (from <= high);
    const float always = within ? STAMPEDE_INFINITY : -STAMPEDE_INFINITY;
    return stampede_vec2_of(parallel ? -always : stampede_min(to_low, to_high),
                            parallel ? always : stampede_max(to_low, to_high));
}

// The box lies along the axes, from its `low` corner to its `high` one.
STAMPEDE_FUNCTION float stampede_ray_box(stampede_vec2 from, stampede_vec2 direction, float reach,
                                         stampede_vec2 low, stampede_vec2 high) {
    const stampede_vec2 x = stampede_ray_band_(from.x, direction.x, low.x, high.x);
    const stampede_vec2 y = stampede_ray_band_(from.y, direction.y, low.y, high.y);
    const float enters = stampede_max(x.x, y.x);
    const float leaves = stampede_min(x.y, y.y);
    const bool hits = (enters <= leaves) & (leaves > 0.0f);
    return hits ? stampede_min(stampede_max(enters, 0.0f), reach) : reach;
}

// In space, a ray with a zero direction gives 0 from inside and otherwise `reach`, and one with a
// NaN in its start gives `reach`.
STAMPEDE_FUNCTION float stampede_ray_sphere(stampede_vec3 from, stampede_vec3 direction,
                                            float reach, stampede_vec3 centre, float radius) {
    const stampede_vec3 offset = stampede_vec3_sub(centre, from);
    const float along = stampede_vec3_dot(offset, direction);
    const stampede_vec3 aside = stampede_vec3_add_scaled(offset, direction, -along);
    // Half of the chord, squared, as for a circle.
    const float square = radius * radius - stampede_vec3_dot(aside, aside);
    const float half_chord = stampede_sqrt(stampede_max(square, 0.0f));
    const bool hits = (square >= 0.0f) & (along + half_chord > 0.0f);
    return hits ? stampede_min(stampede_max(along - half_chord, 0.0f), reach) : reach;
}

// The box lies along the axes, from its `low` corner to its `high` one. A ray along a face hits it.
STAMPEDE_FUNCTION float stampede_ray_box3(stampede_vec3 from, stampede_vec3 direction, float reach,
                                          stampede_vec3 low, stampede_vec3 high) {
    const stampede_vec2 x = stampede_ray_band_(from.x, direction.x, low.x, high.x);
    const stampede_vec2 y = stampede_ray_band_(from.y, direction.y, low.y, high.y);
    const stampede_vec2 z = stampede_ray_band_(from.z, direction.z, low.z, high.z);
    const float enters = stampede_max(stampede_max(x.x, y.x), z.x);
    const float leaves = stampede_min(stampede_min(x.y, y.y), z.y);
    // The maximum and minimum keep a NaN only from z.
    const bool hits = (x.x <= x.y) & (y.x <= y.y) & (enters <= leaves) & (leaves > 0.0f);
    return hits ? stampede_min(stampede_max(enters, 0.0f), reach) : reach;
}

// The plane passes through `point`, and is solid behind, like the ground. Its `normal` points out,
// and need not have length 1. A ray that starts on the plane hits only if it points in, so one who
// stands on the ground can look along it.
STAMPEDE_FUNCTION float stampede_ray_plane(stampede_vec3 from, stampede_vec3 direction, float reach,
                                           stampede_vec3 point, stampede_vec3 normal) {
    const float height = stampede_vec3_dot(stampede_vec3_sub(from, point), normal);
    const float descent = -stampede_vec3_dot(direction, normal);
    const bool nears = descent >= STAMPEDE_PARALLEL_;
    const float distance = stampede_abs(height) / (nears ? descent : 1.0f);
    const float outside = nears ? stampede_min(distance, reach) : reach;
    return height < 0.0f ? 0.0f : outside;
}

// A ray's way through a grid, along one axis.
typedef struct {
    int first, step; // the cell that it starts in, and -1 or 1
    float gap;       // from its start to the next edge that it crosses
    float pace;      // its length for each cell
} stampede_ray_axis_;

STAMPEDE_FUNCTION stampede_ray_axis_ stampede_ray_axis_of_(float from, float direction, int cells) {
    from = stampede_clamp(from, -1.0f, (float)cells);
    const float cell = stampede_floor(from);
    const bool back = direction <= -STAMPEDE_PARALLEL_;
    const stampede_ray_axis_ axis = {
        (int)cell, back ? -1 : 1, back ? from - cell : (cell + 1.0f) - from,
        1.0f / stampede_max(stampede_abs(direction), STAMPEDE_PARALLEL_)};
    return axis;
}

// Crosses the nearer edge, and gives its distance. At a corner that is the next column's, and then
// the next row's, so no ray slips between two cells that touch there.
STAMPEDE_FUNCTION float stampede_ray_cross_(stampede_ray_axis_ *x, stampede_ray_axis_ *y,
                                            int *columns) {
    const float to_column = x->gap * x->pace;
    const float to_row = y->gap * y->pace;
    const bool column = to_column <= to_row;
    x->gap += column ? 1.0f : 0.0f;
    y->gap += column ? 0.0f : 1.0f;
    *columns += column ? 1 : 0;
    return stampede_min(to_row, to_column);
}

#ifdef STAMPEDE_RAY_FANS
// The same cast with no loop left and few look-ups, for the lane loop. See STAMPEDE_FAN_CELLS.
STAMPEDE_FUNCTION float stampede_ray_fans_(stampede_ray_axis_ x, stampede_ray_axis_ y, float reach,
                                           int cells, const stampede_grid *grid) {
    STAMPEDE_GLOBAL const uint32_t *fans =
        (STAMPEDE_GLOBAL const uint32_t *)grid->cells + (size_t)grid->width * (size_t)grid->height;
    const int quadrant = (x.step < 0 ? 1 : 0) + (y.step < 0 ? 2 : 0);
    float hit = reach;
    float distance = 0.0f;
    uint32_t fan = 0U;
    int columns = 0;
    int columns_before = 0; // the fan's first cell
    STAMPEDE_FOR(cell, cells) {
        const int depth = cell % STAMPEDE_FAN_CELLS;
        if (depth == 0) {
            const int column = x.first + x.step * columns;
            const int row = y.first + y.step * (cell - columns);
            const bool inside = ((uint32_t)column < (uint32_t)grid->width) &
                                ((uint32_t)row < (uint32_t)grid->height);
            // With no branch round it, which would be slow to compile.
            const uint32_t found = fans[inside ? 4 * (row * grid->width + column) + quadrant : 0];
            fan = inside ? found : 1U;
            columns_before = columns;
        }
        const uint32_t blocked =
            fan >> (columns - columns_before) & 1U << STAMPEDE_FAN_BIT(depth, 0);
        hit = blocked ? stampede_min(distance, hit) : hit;
        distance = stampede_ray_cross_(&x, &y, &columns);
    }
    return hit;
}
#endif

// The cast as a loop. Where there are fans it is seldom needed, and a copy of it for every ray
// would be slow to compile.
#ifdef STAMPEDE_RAY_FANS
static
    __attribute__((noinline, pure, unused))
#else
STAMPEDE_FUNCTION
#endif
    float
    stampede_ray_walk_(stampede_ray_axis_ x, stampede_ray_axis_ y, float reach, int cells,
                       STAMPEDE_GLOBAL const float *level, int width, int height) {
    stampede_grid grid;
    grid.cells = level;
    grid.width = width;
    grid.height = height;
    float distance = 0.0f;
    for (int cell = 0, columns = 0; cell < cells && distance < reach; cell++) {
        if (stampede_cell(&grid, x.first + x.step * columns, y.first + y.step * (cell - columns),
                          1.0f) != 0.0f)
            return distance;
        distance = stampede_ray_cross_(&x, &y, &columns);
    }
    return reach;
}

// Against the cells that are not 0, and all beyond the grid's edges. Lengths are in cells. For the
// task to vectorise, `reach` is a constant of at most STAMPEDE_QUICK_REACH.
STAMPEDE_FUNCTION float stampede_ray_grid(stampede_vec2 from, stampede_vec2 direction, float reach,
                                          const stampede_grid *grid) {
    stampede_ray_axis_ x = stampede_ray_axis_of_(from.x, direction.x, grid->width);
    stampede_ray_axis_ y = stampede_ray_axis_of_(from.y, direction.y, grid->height);
    // A diagonal meets the most cells: the root of 2 for each unit of its length.
    const int cells =
        3 + (int)stampede_clamp(1.415f * reach, 0.0f, (float)(grid->width + grid->height));
#ifdef STAMPEDE_RAY_FANS
    const bool has_fans = grid->fanned_width > 0 && grid->fanned_width == grid->width &&
                          grid->fanned_height == grid->height && grid->fanned_cells == grid->cells;
    if (has_fans && reach <= STAMPEDE_QUICK_REACH)
        return stampede_ray_fans_(x, y, reach, cells, grid);
#endif
    return stampede_ray_walk_(x, y, reach, cells, grid->cells, grid->width, grid->height);
}

#endif
