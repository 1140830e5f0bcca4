// Drawing a task, for the replays of `stampede report` and for a game's debug view. task.h includes
// this file. Training never calls a drawing function, so one may use any loop. See
// docs/guide/report.md. `stampede eval` takes a character's place from stampede_draw.
//
// A task may define any of these, with STAMPEDE_FUNCTION in front. They are painted in this order.
//
//   void stampede_draw_scene(const stampede_episode *, stampede_canvas *)
//       once, after the resets: what never changes, such as a track or a level
//   void stampede_draw_prop(const stampede_episode *, const stampede_prop *me, stampede_canvas *)
//   void stampede_draw(const stampede_episode *, const stampede_state *me, stampede_canvas *)
//       for each prop and each seat, before every tick and after the last
//
// Places and lengths are in the task's own units.
#ifndef STAMPEDE_DRAW_H
#define STAMPEDE_DRAW_H

#include "kernels/base/level.h"
#include "kernels/base/vec3.h"

// A string in quotes, which OpenCL keeps in an address space of its own.
typedef STAMPEDE_IN_TABLE_ const char *stampede_text;

// A colour is 0xRRGGBB. A report shows the named ones in shades that suit a light or a dark page.
enum {
    STAMPEDE_INK = 0x1f2937,    // as text
    STAMPEDE_GREY = 0x8a94a3,   // walls and marks
    STAMPEDE_GROUND = 0xe3e7ed, // floors and tracks
    STAMPEDE_PAPER = 0xfdfdfe,  // as the background
    STAMPEDE_BLUE = 0x2563eb,
    STAMPEDE_ORANGE = 0xea7317,
    STAMPEDE_GREEN = 0x16a05a,
    STAMPEDE_RED = 0xdc2f3c,
    STAMPEDE_PURPLE = 0x9347e0,
    STAMPEDE_YELLOW = 0xe0b000,
};

enum {
    STAMPEDE_PANES = 4,
    STAMPEDE_TEXT_BYTES = 40, // with the closing 0; a longer text is cut
};

// What a shape is, and the fields that it uses besides its colour. A later release may add kinds.
enum {
    STAMPEDE_SHAPE_CIRCLE,   // a, size
    STAMPEDE_SHAPE_RING,     // a, size
    STAMPEDE_SHAPE_LINE,     // a, b, size
    STAMPEDE_SHAPE_ARROW,    // a, b
    STAMPEDE_SHAPE_BOX,      // a, b
    STAMPEDE_SHAPE_TRIANGLE, // a, b, c
    STAMPEDE_SHAPE_POINTER,  // a, b (its tip)
    STAMPEDE_SHAPE_TRAIL,    // a, size (in ticks)
    STAMPEDE_SHAPE_LABEL,    // a, text
    STAMPEDE_SHAPE_NUMBER,   // a, size (the number), text
    STAMPEDE_SHAPE_VIEW,     // a, b
    STAMPEDE_SHAPE_TITLE,    // text: the pane's
    STAMPEDE_SHAPE_PLOT,     // size (the value), text
    STAMPEDE_SHAPE_KINDS,
};

typedef struct {
    int kind, pane;
    int owner;  // the canvas's
    int colour; // 0xTTRRGGBB, in which TT is transparency, from 0 to 127
    stampede_vec2 a, b, c;
    float size;
    char text[STAMPEDE_TEXT_BYTES];
    // 1 for a shape in space, whose a, b and c have these heights. A circle is then a sphere, and a
    // ring's c is its axis, as long as its radius. A painter that ignores this sees from above.
    int spatial;
    float a_z, b_z, c_z;
} stampede_shape;

typedef struct {
    // For a task to read.
    int colour;   // the seat's: blue for the learner's seats, and others for opponents
    bool watched; // the one seat that a report follows; draw rays and other detail only for it

    // For whoever owns the canvas.
    STAMPEDE_GLOBAL stampede_shape *shapes;
    int capacity;
    int count; // of the shapes drawn; those beyond the capacity are not kept
    int pane, owner;
#ifdef STAMPEDE_LOCATES_
    void *finder_;
#endif
} stampede_canvas;

// An empty canvas. A game passes it to the task's functions, and then paints the shapes itself.
STAMPEDE_FUNCTION stampede_canvas stampede_canvas_of(STAMPEDE_GLOBAL stampede_shape *shapes,
                                                     int capacity) {
    const stampede_canvas canvas = {STAMPEDE_BLUE, true, shapes, capacity, 0, 0, 0};
    return canvas;
}

// The colour with an opacity from 0 to 1.
STAMPEDE_FUNCTION int stampede_fade(int colour, float opacity) {
    const int transparency = 127 - (int)(stampede_clamp(opacity, 0.0f, 1.0f) * 127.0f + 0.5f);
    return (colour & 0xffffff) | transparency << 24;
}

#ifdef STAMPEDE_LOCATES_
// The trainer defines these itself, where it wants only a character's place.
STAMPEDE_FUNCTION void stampede_canvas_add_(stampede_canvas *canvas, int kind, int colour,
                                            const float *numbers, stampede_text words);
STAMPEDE_FUNCTION void stampede_raise_(stampede_canvas *canvas, float a_z, float b_z, float c_z);
#else
// Not inlined, so that a task with many shapes still compiles quickly.
#if defined(__GNUC__) || defined(__clang__)
__attribute__((noinline, unused))
#endif
static void
stampede_canvas_add_(stampede_canvas *canvas, int kind, int colour, const float *numbers,
                     stampede_text words) {
    if (canvas->count++ >= canvas->capacity)
        return;
    STAMPEDE_GLOBAL stampede_shape *shape = canvas->shapes + canvas->count - 1;
    shape->kind = kind;
    shape->pane = canvas->pane;
    shape->owner = canvas->owner;
    shape->colour = colour;
    shape->a.x = numbers[0], shape->a.y = numbers[1];
    shape->b.x = numbers[2], shape->b.y = numbers[3];
    shape->c.x = numbers[4], shape->c.y = numbers[5];
    shape->size = numbers[6];
    shape->spatial = 0;
    shape->a_z = shape->b_z = shape->c_z = 0.0f;
    for (int i = 0; i < STAMPEDE_TEXT_BYTES; i++) {
        const bool more = i < STAMPEDE_TEXT_BYTES - 1 && *words;
        shape->text[i] = (char)(more ? *words++ : 0);
    }
}

// Gives heights to the shape that was just drawn.
STAMPEDE_FUNCTION void stampede_raise_(stampede_canvas *canvas, float a_z, float b_z, float c_z) {
    if (canvas->count > canvas->capacity)
        return;
    STAMPEDE_GLOBAL stampede_shape *shape = canvas->shapes + canvas->count - 1;
    shape->spatial = 1;
    shape->a_z = a_z, shape->b_z = b_z, shape->c_z = c_z;
}
#endif

STAMPEDE_FUNCTION void stampede_draw_shape_(stampede_canvas *canvas, int kind, int colour,
                                            stampede_vec2 a, stampede_vec2 b, float size,
                                            stampede_text words) {
    const float numbers[7] = {a.x, a.y, b.x, b.y, 0.0f, 0.0f, size};
    stampede_canvas_add_(canvas, kind, colour, numbers, words);
}

STAMPEDE_FUNCTION void stampede_draw_circle(stampede_canvas *canvas, stampede_vec2 centre,
                                            float radius, int colour) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_CIRCLE, colour, centre, centre, radius, "");
}

// A circle's outline.
STAMPEDE_FUNCTION void stampede_draw_ring(stampede_canvas *canvas, stampede_vec2 centre,
                                          float radius, int colour) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_RING, colour, centre, centre, radius, "");
}

// With round ends, so a wide one serves as a limb or a capsule. A width of 0 is a thin line.
STAMPEDE_FUNCTION void stampede_draw_line(stampede_canvas *canvas, stampede_vec2 from,
                                          stampede_vec2 to, float width, int colour) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_LINE, colour, from, to, width, "");
}

STAMPEDE_FUNCTION void stampede_draw_arrow(stampede_canvas *canvas, stampede_vec2 from,
                                           stampede_vec2 to, int colour) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_ARROW, colour, from, to, 0.0f, "");
}

// Filled, between two opposite corners.
STAMPEDE_FUNCTION void stampede_draw_box(stampede_canvas *canvas, stampede_vec2 corner,
                                         stampede_vec2 opposite, int colour) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_BOX, colour, corner, opposite, 0.0f, "");
}

STAMPEDE_FUNCTION void stampede_draw_triangle(stampede_canvas *canvas, stampede_vec2 a,
                                              stampede_vec2 b, stampede_vec2 c, int colour) {
    const float numbers[7] = {a.x, a.y, b.x, b.y, c.x, c.y, 0.0f};
    stampede_canvas_add_(canvas, STAMPEDE_SHAPE_TRIANGLE, colour, numbers, "");
}

// An arrowhead, for a bird or a vehicle. `heading` may have any length.
STAMPEDE_FUNCTION void stampede_draw_pointer(stampede_canvas *canvas, stampede_vec2 centre,
                                             stampede_vec2 heading, float radius, int colour) {
    const stampede_vec2 unit = stampede_vec2_unit(heading);
    const bool still = unit.x == 0.0f && unit.y == 0.0f;
    const stampede_vec2 tip = {centre.x + radius * (still ? 1.0f : unit.x),
                               centre.y + radius * unit.y};
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_POINTER, colour, centre, tip, 0.0f, "");
}

// A fading line through where this call put `at` in the last `ticks` ticks. A seat's or a prop's
// trails are told apart by their order.
STAMPEDE_FUNCTION void stampede_draw_trail(stampede_canvas *canvas, stampede_vec2 at, int ticks,
                                           int colour) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_TRAIL, colour, at, at, (float)ticks, "");
}

// A level bar such as stamina's, full to a `share` from 0 to 1.
STAMPEDE_FUNCTION void stampede_draw_gauge(stampede_canvas *canvas, stampede_vec2 centre,
                                           float length, float share, int colour) {
    const stampede_vec2 low = {centre.x - 0.5f * length, centre.y - 0.06f * length};
    const float top = centre.y + 0.06f * length;
    stampede_draw_box(canvas, low, stampede_vec2_of(low.x + length, top),
                      stampede_fade(STAMPEDE_GREY, 0.35f));
    stampede_draw_box(canvas, low,
                      stampede_vec2_of(low.x + length * stampede_clamp(share, 0.0f, 1.0f), top),
                      colour);
}

// Centred on `at`, in the page's own size of type.
STAMPEDE_FUNCTION void stampede_draw_label(stampede_canvas *canvas, stampede_vec2 at,
                                           stampede_text words, int colour) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_LABEL, colour, at, at, 0.0f, words);
}

// A label that starts with a number, such as 12.5 and then " m".
STAMPEDE_FUNCTION void stampede_draw_number(stampede_canvas *canvas, stampede_vec2 at, float number,
                                            stampede_text words, int colour) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_NUMBER, colour, at, at, number, words);
}

// Whether the cells of row y from `left` up to `right` are one whole run of cells that are not 0.
STAMPEDE_FUNCTION bool stampede_is_run_(const stampede_grid *grid, int left, int right, int y) {
    bool whole = true;
    for (int x = left - 1; whole && x <= right; x++)
        whole = (stampede_cell(grid, x, y, 0.0f) != 0.0f) == (x >= left && x < right);
    return whole;
}

// Boxes over the cells that are not 0, each `cell_size` across. It belongs in stampede_draw_scene.
STAMPEDE_FUNCTION void stampede_draw_grid(stampede_canvas *canvas, const stampede_grid *grid,
                                          float cell_size, int colour) {
    for (int y = 0; y < grid->height; y++) {
        for (int left = 0, right = 0; left < grid->width; left = ++right) {
            while (stampede_cell(grid, right, y, 0.0f) != 0.0f)
                right++;
            if (right == left || stampede_is_run_(grid, left, right, y - 1))
                continue;
            int end = y + 1;
            while (stampede_is_run_(grid, left, right, end))
                end++;
            stampede_draw_box(
                canvas, stampede_vec2_of((float)left * cell_size, (float)y * cell_size),
                stampede_vec2_of((float)right * cell_size, (float)end * cell_size), colour);
        }
    }
}

// Shows at least the box between these corners of the picture, with x and y at one scale. For a
// level, whose y points down, give (0, height) and (width, 0). A view from the watched seat is a
// camera that follows it, shown beside any view from the scene. With none, all shapes are shown.
STAMPEDE_FUNCTION void stampede_draw_view(stampede_canvas *canvas, stampede_vec2 bottom_left,
                                          stampede_vec2 top_right) {
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_VIEW, 0, bottom_left, top_right, 0.0f, "");
}

// Sends what this function draws next to one of STAMPEDE_PANES pictures, each with its own view:
// from above and from the side, say. Every function starts in pane 0. The title may be "".
STAMPEDE_FUNCTION void stampede_draw_pane(stampede_canvas *canvas, int pane, stampede_text title) {
    const stampede_vec2 none = {0.0f, 0.0f};
    canvas->pane = pane < 0 ? 0 : pane < STAMPEDE_PANES ? pane : STAMPEDE_PANES - 1;
    if (*title)
        stampede_draw_shape_(canvas, STAMPEDE_SHAPE_TITLE, 0, none, none, 0.0f, title);
}

// Shapes in space, where z is up. A report shows a pane that has any from a slant, with shadows on
// the ground at z = 0, and from the side. The pane's flat shapes lie on that ground.

STAMPEDE_FUNCTION void stampede_draw_sphere(stampede_canvas *canvas, stampede_vec3 centre,
                                            float radius, int colour) {
    stampede_draw_circle(canvas, stampede_vec3_xy(centre), radius, colour);
    stampede_raise_(canvas, centre.z, centre.z, 0.0f);
}

// A hoop round `axis`, which may have any length. With a zero axis it is level.
STAMPEDE_FUNCTION void stampede_draw_ring3(stampede_canvas *canvas, stampede_vec3 centre,
                                           stampede_vec3 axis, float radius, int colour) {
    const stampede_vec3 c = stampede_vec3_scale(stampede_vec3_unit(axis), radius);
    const float numbers[7] = {centre.x, centre.y, centre.x, centre.y, c.x, c.y, radius};
    stampede_canvas_add_(canvas, STAMPEDE_SHAPE_RING, colour, numbers, "");
    stampede_raise_(canvas, centre.z, centre.z, c.z);
}

STAMPEDE_FUNCTION void stampede_draw_line3(stampede_canvas *canvas, stampede_vec3 from,
                                           stampede_vec3 to, float width, int colour) {
    stampede_draw_line(canvas, stampede_vec3_xy(from), stampede_vec3_xy(to), width, colour);
    stampede_raise_(canvas, from.z, to.z, 0.0f);
}

STAMPEDE_FUNCTION void stampede_draw_arrow3(stampede_canvas *canvas, stampede_vec3 from,
                                            stampede_vec3 to, int colour) {
    stampede_draw_arrow(canvas, stampede_vec3_xy(from), stampede_vec3_xy(to), colour);
    stampede_raise_(canvas, from.z, to.z, 0.0f);
}

STAMPEDE_FUNCTION void stampede_draw_box3(stampede_canvas *canvas, stampede_vec3 corner,
                                          stampede_vec3 opposite, int colour) {
    stampede_draw_box(canvas, stampede_vec3_xy(corner), stampede_vec3_xy(opposite), colour);
    stampede_raise_(canvas, corner.z, opposite.z, 0.0f);
}

STAMPEDE_FUNCTION void stampede_draw_triangle3(stampede_canvas *canvas, stampede_vec3 a,
                                               stampede_vec3 b, stampede_vec3 c, int colour) {
    stampede_draw_triangle(canvas, stampede_vec3_xy(a), stampede_vec3_xy(b), stampede_vec3_xy(c),
                           colour);
    stampede_raise_(canvas, a.z, b.z, c.z);
}

STAMPEDE_FUNCTION void stampede_draw_pointer3(stampede_canvas *canvas, stampede_vec3 centre,
                                              stampede_vec3 heading, float radius, int colour) {
    stampede_vec3 unit = stampede_vec3_unit(heading);
    unit.x = stampede_vec3_dot(unit, unit) == 0.0f ? 1.0f : unit.x;
    const stampede_vec3 tip = stampede_vec3_add_scaled(centre, unit, radius);
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_POINTER, colour, stampede_vec3_xy(centre),
                         stampede_vec3_xy(tip), 0.0f, "");
    stampede_raise_(canvas, centre.z, tip.z, 0.0f);
}

STAMPEDE_FUNCTION void stampede_draw_trail3(stampede_canvas *canvas, stampede_vec3 at, int ticks,
                                            int colour) {
    stampede_draw_trail(canvas, stampede_vec3_xy(at), ticks, colour);
    stampede_raise_(canvas, at.z, at.z, 0.0f);
}

STAMPEDE_FUNCTION void stampede_draw_label3(stampede_canvas *canvas, stampede_vec3 at,
                                            stampede_text words, int colour) {
    stampede_draw_label(canvas, stampede_vec3_xy(at), words, colour);
    stampede_raise_(canvas, at.z, at.z, 0.0f);
}

STAMPEDE_FUNCTION void stampede_draw_number3(stampede_canvas *canvas, stampede_vec3 at,
                                             float number, stampede_text words, int colour) {
    stampede_draw_number(canvas, stampede_vec3_xy(at), number, words, colour);
    stampede_raise_(canvas, at.z, at.z, 0.0f);
}

// A view that also says which heights to show. A flat view shows all that the pane's shapes reach.
STAMPEDE_FUNCTION void stampede_draw_view3(stampede_canvas *canvas, stampede_vec3 low,
                                           stampede_vec3 high) {
    stampede_draw_view(canvas, stampede_vec3_xy(low), stampede_vec3_xy(high));
    stampede_raise_(canvas, low.z, high.z, 0.0f);
}

// In stampede_draw: a value to plot against time beside the senses, such as one that is hidden.
STAMPEDE_FUNCTION void stampede_plot(stampede_canvas *canvas, stampede_text name, float value) {
    const stampede_vec2 none = {0.0f, 0.0f};
    stampede_draw_shape_(canvas, STAMPEDE_SHAPE_PLOT, 0, none, none, value, name);
}

#endif
