// The game's looks. Nearly everything is one soft disc, stretched and tinted.
#ifndef DRAW_H
#define DRAW_H

#include <SDL.h>

#include "world.h"

enum {
    VIEW_WIDTH = 1280,
    VIEW_HEIGHT = 784,
    CHART_POINTS = 120,
};

// What the panel shows.
typedef struct {
    int generation;
    int count;
    float rewards[CHART_POINTS]; // the oldest first
    season seasons[CHART_POINTS];
} chart;

typedef struct {
    SDL_Renderer *renderer;
    SDL_Texture *disc; // goes with the renderer
} canvas;

bool canvas_open(canvas *self, SDL_Window *window);
// `behind_s` is how far the picture lags the last tick, which makes motion smooth.
void canvas_draw(const canvas *self, const world *field, const chart *panel, float behind_s);
// As a BMP file. Call it between drawing and presenting.
bool canvas_save(const canvas *self, const char *path);

#endif
