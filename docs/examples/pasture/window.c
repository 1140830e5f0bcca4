// The game in a window: the main loop, the keys, and reloading the controller when its file
// changes.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "draw.h"
#include "flock.h"

enum {
    TICKS_PER_POINT = 50, // of the chart
    FAST_FORWARD = 20,
};

typedef struct {
    world field;
    flock minds;
    chart panel;
    canvas view;
    struct stat loaded; // the controller's file, when it was last read
    long ticks;
    float reward_sum;
    bool fast, wants_picture, over;
} game;

static void reload_if_changed(game *self) {
    struct stat now;
    if (stat(self->minds.path, &now) != 0 ||
        (now.st_mtime == self->loaded.st_mtime && now.st_ino == self->loaded.st_ino))
        return;
    self->loaded = now;
    if (flock_load(&self->minds))
        fprintf(stderr, "reloaded %s\n", self->minds.path);
}

static void tick(game *self) {
    chart *panel = &self->panel;
    self->reward_sum += flock_tick(&self->minds, &self->field);
    panel->generation = flock_generation(&self->minds);
    if (++self->ticks % 5 == 0)
        reload_if_changed(self);
    if (self->ticks % TICKS_PER_POINT != 0)
        return;
    if (panel->count == CHART_POINTS) {
        panel->count--;
        memmove(panel->rewards, panel->rewards + 1, sizeof panel->rewards - sizeof(float));
        memmove(panel->seasons, panel->seasons + 1, sizeof panel->seasons - sizeof(season));
    }
    panel->rewards[panel->count] = self->reward_sum / TICKS_PER_POINT;
    panel->seasons[panel->count++] = self->field.season;
    self->reward_sum = 0;
}

static void take_events(game *self) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        const SDL_Keycode key =
            event.type == SDL_KEYDOWN && !event.key.repeat ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (key == SDLK_s)
            world_change_season(&self->field, self->field.season == SUMMER ? WINTER : SUMMER);
        if (key == SDLK_r)
            flock_forget(&self->minds);
        self->fast ^= key == SDLK_f;
        self->wants_picture |= key == SDLK_p;
        self->over |= key == SDLK_ESCAPE || event.type == SDL_QUIT;
    }
}

// With `seconds` above 0, it plays so long at full speed, saves a picture and ends.
static bool play(game *self, double seconds) {
    double due_s = seconds;
    self->over = self->wants_picture = seconds > 0;
    Uint64 last_ms = SDL_GetTicks64();
    do {
        take_events(self);
        const Uint64 now_ms = SDL_GetTicks64();
        due_s += (double)SDL_min(now_ms - last_ms, 100) / 1000 * (self->fast ? FAST_FORWARD : 1);
        last_ms = now_ms;
        while (due_s > 0) {
            tick(self);
            due_s -= TICK_S;
        }
        canvas_draw(&self->view, &self->field, &self->panel, (float)-due_s);
        if (self->wants_picture && !canvas_save(&self->view, "pasture.bmp"))
            return false;
        self->wants_picture = false;
        SDL_RenderPresent(self->view.renderer);
        SDL_Delay(1);
    } while (!self->over);
    return true;
}

int main(int count, char **arguments) {
    static game self;
    if (count < 3 || count > 4) {
        fprintf(stderr, "usage: pasture CONTROLLER.h5 FOLDER [SECONDS]\n");
        return 2;
    }
    world_start(&self.field, 1, SUMMER);
    self.minds.path = arguments[1];
    self.minds.folder = arguments[2];
    stat(self.minds.path, &self.loaded);
    if (!flock_load(&self.minds))
        return 2;
    SDL_Window *window =
        SDL_Init(SDL_INIT_VIDEO) == 0
            ? SDL_CreateWindow("Pasture", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                               VIEW_WIDTH, VIEW_HEIGHT, SDL_WINDOW_RESIZABLE)
            : NULL;
    const bool played = window && canvas_open(&self.view, window) &&
                        play(&self, count > 3 ? strtod(arguments[3], NULL) : 0);
    if (!played)
        fprintf(stderr, "pasture: %s\n", SDL_GetError());
    if (self.view.renderer)
        SDL_DestroyRenderer(self.view.renderer);
    SDL_Quit();
    flock_unload(&self.minds);
    return played ? 0 : 1;
}
