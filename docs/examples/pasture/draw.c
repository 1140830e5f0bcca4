#include "draw.h"

#include <math.h>
#include <stdio.h>

#define PIXELS_PER_M ((float)VIEW_WIDTH / FIELD_WIDTH_M)
#define SHADOW 0x10201830U

enum {
    DISC_SIZE = 128,
    PANEL_TOP = 720,
};

// Colours are 0xRRGGBBAA.
static const struct {
    const char *name;
    Uint32 ground, mottle, tuft, patch, clover, flower, rock_top, wool;
} palettes[] = {
    [SUMMER] = {"SUMMER", 0x6FA850FF, 0x84BA5C50, 0x578F42FF, 0x3F8446A0, 0x2F7040FF, 0xF6C8E0FF,
                0xB4B2A8FF, 0xFFFDF4FF},
    [WINTER] = {"WINTER", 0x8FB4CEFF, 0xB4D2E660, 0xDDECF6FF, 0x4F8478A0, 0x3A6E62FF, 0xF0F8FFFF,
                0xF0F6FAFF, 0xFFF4D8FF},
};

bool canvas_open(canvas *self, SDL_Window *window) {
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    self->renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_PRESENTVSYNC);
    self->disc = self->renderer ? SDL_CreateTexture(self->renderer, SDL_PIXELFORMAT_RGBA8888,
                                                    SDL_TEXTUREACCESS_STATIC, DISC_SIZE, DISC_SIZE)
                                : NULL;
    if (!self->disc)
        return false;
    Uint32 pixels[DISC_SIZE][DISC_SIZE];
    const float middle = (DISC_SIZE - 1) / 2.0f;
    for (int y = 0; y < DISC_SIZE; y++) {
        for (int x = 0; x < DISC_SIZE; x++) {
            const float inside = (middle - hypotf((float)x - middle, (float)y - middle)) / 6;
            pixels[y][x] = 0xFFFFFF00U | (Uint32)(255 * SDL_clamp(inside, 0, 1));
        }
    }
    SDL_UpdateTexture(self->disc, NULL, pixels, sizeof pixels[0]);
    SDL_SetTextureBlendMode(self->disc, SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawBlendMode(self->renderer, SDL_BLENDMODE_BLEND);
    SDL_RenderSetLogicalSize(self->renderer, VIEW_WIDTH, VIEW_HEIGHT);
    return true;
}

bool canvas_save(const canvas *self, const char *path) {
    SDL_Rect view = {0};
    SDL_GetRendererOutputSize(self->renderer, &view.w, &view.h);
    SDL_Surface *shot =
        SDL_CreateRGBSurfaceWithFormat(0, view.w, view.h, 24, SDL_PIXELFORMAT_BGR24);
    const bool saved = shot &&
                       SDL_RenderReadPixels(self->renderer, &view, SDL_PIXELFORMAT_BGR24,
                                            shot->pixels, shot->pitch) == 0 &&
                       SDL_SaveBMP(shot, path) == 0;
    SDL_FreeSurface(shot);
    return saved;
}

// ---- Shapes

static SDL_Color unpack(Uint32 rgba) {
    return (SDL_Color){(Uint8)(rgba >> 24), (Uint8)(rgba >> 16), (Uint8)(rgba >> 8), (Uint8)rgba};
}

static SDL_FPoint on_screen(vec2 at, float dx, float dy) {
    return (SDL_FPoint){(at.x + dx) * PIXELS_PER_M, (at.y + dy) * PIXELS_PER_M};
}

static void triangle(const canvas *self, SDL_FPoint a, SDL_FPoint b, SDL_FPoint c, Uint32 colour) {
    const SDL_Color flat = unpack(colour);
    const SDL_Vertex corners[] = {{a, flat, {0, 0}}, {b, flat, {0, 0}}, {c, flat, {0, 0}}};
    SDL_RenderGeometry(self->renderer, NULL, corners, 3, NULL, 0);
}

// An ellipse on the body, so far ahead and to the right, with these radii. All are in metres.
static void part(const canvas *self, const body *on, float ahead, float right, float length,
                 float width, Uint32 colour) {
    SDL_Vertex corners[4];
    for (int i = 0; i < 4; i++) {
        const SDL_FPoint corner = {i & 1 ? 1.0f : 0.0f, i & 2 ? 1.0f : 0.0f};
        const float x = ahead + (2 * corner.x - 1) * length;
        const float y = right + (2 * corner.y - 1) * width;
        const vec2 way = on->heading;
        const SDL_FPoint at = on_screen(on->at, x * way.x - y * way.y, x * way.y + y * way.x);
        corners[i] = (SDL_Vertex){at, unpack(colour), corner};
    }
    SDL_RenderGeometry(self->renderer, self->disc, corners, 4, (const int[]){0, 1, 2, 1, 3, 2}, 6);
}

static void spot(const canvas *self, vec2 at, float dx, float dy, float radius, Uint32 colour) {
    part(self, &(body){at, .heading = {1, 0}}, dx, dy, radius, radius, colour);
}

static void box(const canvas *self, float x, float y, float width, float height, Uint32 colour) {
    const SDL_Color parts = unpack(colour);
    SDL_SetRenderDrawColor(self->renderer, parts.r, parts.g, parts.b, parts.a);
    SDL_RenderFillRectF(self->renderer, &(SDL_FRect){x, y, width, height});
}

// A glyph is five rows of three dots: an octal digit for each row.
static void label(const canvas *self, float x, float y, float dot, const char *words,
                  Uint32 colour) {
    static const char letters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ./";
    static const int glyphs[] = {075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122,
                                 075757, 075717, 025755, 065656, 034443, 065556, 074647, 074644,
                                 034553, 055755, 072227, 011152, 055655, 044447, 057755, 075555,
                                 075557, 065644, 025563, 065655, 034216, 072222, 055557, 055552,
                                 055775, 055255, 055222, 071247, 000002, 011244};
    for (int place = 0; words[place]; place++) {
        const char *found = SDL_strchr(letters, words[place]);
        for (int row = 0; found && row < 5; row++) {
            for (int column = 0; column < 3; column++) {
                if (glyphs[found - letters] >> (14 - 3 * row - column) & 1)
                    box(self, x + dot * (float)(4 * place + column), y + dot * (float)row, dot, dot,
                        colour);
            }
        }
    }
}

// The same number from 0 to 1 for the same index, so the scenery stays put.
static float scatter(int index) {
    Uint32 bits = (Uint32)(index + 1) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return (float)((bits ^ bits >> 13) & 0xFFFFU) / 0xFFFF;
}

// ---- The field

static void draw_ground(const canvas *self, const world *field) {
    const season now = field->season;
    box(self, 0, 0, VIEW_WIDTH, PANEL_TOP, palettes[now].ground);
    for (int i = 0; i < 500; i++) {
        const body place = {{scatter(3 * i) * FIELD_WIDTH_M, scatter(3 * i + 1) * FIELD_HEIGHT_M},
                            .heading = {1, 0}};
        const float size = scatter(3 * i + 2);
        if (i < 40)
            part(self, &place, 0, 0, 8 + 12 * size, 4 + 6 * size, palettes[now].mottle);
        else
            part(self, &place, 0, 0, 0.15f + 0.2f * size, 0.15f, palettes[now].tuft);
    }
    for (const vec2 *patch = field->patches; patch < field->patches + PATCHES; patch++) {
        spot(self, *patch, 0, 0, PATCH_RADIUS_M + 1.5f, palettes[now].patch);
        for (int i = 0; i < 90; i++) {
            const float out_m = 0.6f * sqrtf((float)i) + 0.3f * scatter(i);
            spot(self, *patch, out_m * cosf(2.4f * (float)i), out_m * sinf(2.4f * (float)i),
                 i % 4 ? 0.4f : 0.2f, i % 4 ? palettes[now].clover : palettes[now].flower);
        }
    }
}

// A fan of flat faces round a summit, lit from the top left.
static void draw_rock(const canvas *self, const rock *me, int number, Uint32 top) {
    enum {
        FACES = 8
    };
    const float size = me->radius_m;
    spot(self, me->at, 0.2f * size, 0.25f * size, 1.15f * size, SHADOW + 0x10);
    SDL_FPoint rim[FACES];
    SDL_FPoint crown[FACES];
    for (int i = 0; i < FACES; i++) {
        const float angle = ((float)i + 0.6f * scatter(FACES * number + i)) * 6.283f / FACES;
        const float out = size * (1.0f + 0.2f * scatter(-FACES * number - i));
        const vec2 way = {out * cosf(angle), out * sinf(angle)};
        rim[i] = on_screen(me->at, way.x, way.y);
        crown[i] = on_screen(me->at, 0.55f * way.x - 0.1f * size, 0.55f * way.y - 0.14f * size);
    }
    for (int i = 0; i < FACES; i++) {
        const int next = (i + 1) % FACES;
        const Uint32 light = (Uint32)(30 - 30 * cosf(((float)i - 0.2f) * 6.283f / FACES));
        const Uint32 side = 0x585C64FFU + light * 0x01010100U;
        triangle(self, rim[i], rim[next], crown[i], side);
        triangle(self, crown[i], rim[next], crown[next], side);
        triangle(self, crown[0], crown[i], crown[next], top);
    }
}

static body a_moment_ago(body me, float behind_s) {
    me.at = (vec2){me.at.x - me.velocity.x * behind_s, me.at.y - me.velocity.y * behind_s};
    return me;
}

static void draw_sheep(const canvas *self, const sheep *me, float behind_s, Uint32 wool) {
    const body now = a_moment_ago(me->body, behind_s);
    spot(self, now.at, 0.2f, 0.25f, 0.7f, SHADOW);
    part(self, &now, 0, 0, 0.72f, 0.55f, me->dazed_s > 0 ? 0xFFD060FF : wool);
    part(self, &now, 0.55f, 0, 0.13f, 0.45f, 0x38302EFF);
    part(self, &now, 0.72f, 0, 0.34f, 0.26f, 0x38302EFF);
}

static void draw_wolf(const canvas *self, const wolf *me, float behind_s) {
    const body now = a_moment_ago(me->body, behind_s);
    for (int i = 1; me->sprints && i < 5; i++) // dust
        spot(self, a_moment_ago(now, 0.2f + 0.1f * (float)i).at, 0, 0, 0.3f + 0.15f * (float)i,
             0xF4E8C8B0U - 0x20U * (Uint32)i);
    spot(self, now.at, 0.25f, 0.3f, 1.2f, SHADOW);
    part(self, &now, -1.7f, 0, 0.8f, 0.32f, 0x34323EFF);
    part(self, &now, -0.1f, 0, 1.35f, 0.68f, 0x24222CFF);
    part(self, &now, -0.1f, 0, 0.95f, 0.3f, 0x4C4A5AFF);
    part(self, &now, 1.3f, 0, 0.62f, 0.58f, 0x34323EFF);
    part(self, &now, 1.9f, 0, 0.5f, 0.26f, 0x34323EFF);
    for (int side = -1; side <= 1; side += 2) {
        part(self, &now, 0.95f, 0.52f * (float)side, 0.36f, 0.22f, 0x24222CFF);
        part(self, &now, 1.5f, 0.25f * (float)side, 0.15f, 0.13f, 0xFF5A3CFF);
    }
    const float x = now.at.x * PIXELS_PER_M - 14;
    const float y = now.at.y * PIXELS_PER_M - 30;
    box(self, x - 1, y - 1, 30, 6, 0x1C2028FF);
    box(self, x, y, 28 * SDL_clamp(me->stamina, 0, 1), 4, me->sprints ? 0xFF5A3CFF : 0xF0C850FF);
}

static void draw_panel(const canvas *self, const world *field, const chart *panel) {
    char words[80];
    box(self, 0, PANEL_TOP, VIEW_WIDTH, VIEW_HEIGHT - PANEL_TOP, 0x1C2028FF);
    snprintf(words, sizeof words, "%s  GENERATION %d", palettes[field->season].name,
             panel->generation);
    label(self, 16, PANEL_TOP + 12, 4, words, 0xF4F0E4FF);
    label(self, 16, PANEL_TOP + 43, 2, "S SEASON    R FORGET    F FAST    P PICTURE", 0x8C96A8FF);
    snprintf(words, sizeof words, "%.2f M/S", panel->count ? panel->rewards[panel->count - 1] : 0);
    label(self, 500, PANEL_TOP + 12, 4, words, 0xF4F0E4FF);
    label(self, 500, PANEL_TOP + 43, 2, "TOWARD THE CLOVER", 0x8C96A8FF);
    box(self, 660, PANEL_TOP + 4, 5 * CHART_POINTS + 8, 56, 0x282E3AFF);
    for (int i = 0; i < panel->count; i++) {
        const float height = SDL_clamp(16 * (panel->rewards[i] - 3), 3, 54);
        const Uint32 colour = palettes[panel->seasons[i]].ground;
        box(self, (float)(664 + 5 * i), VIEW_HEIGHT - 4 - height, 5, height, colour & 0xFFFFFF40U);
        box(self, (float)(664 + 5 * i), VIEW_HEIGHT - 4 - height, 5, 3, colour);
    }
}

void canvas_draw(const canvas *self, const world *field, const chart *panel, float behind_s) {
    SDL_SetRenderDrawColor(self->renderer, 0, 0, 0, 255);
    SDL_RenderClear(self->renderer);
    draw_ground(self, field);
    for (int i = 0; i < field->rock_count; i++)
        draw_rock(self, &field->rocks[i], i, palettes[field->season].rock_top);
    for (int i = 0; i < SHEEP; i++)
        draw_sheep(self, &field->sheep[i], behind_s, palettes[field->season].wool);
    for (int i = 0; i < WOLVES; i++)
        draw_wolf(self, &field->wolves[i], behind_s);
    draw_panel(self, field, panel);
}
