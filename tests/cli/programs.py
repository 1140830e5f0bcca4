"""Generates ordinary C programs from a seed, and holds the trainer to what a game makes of them.

    /usr/bin/python3 tests/cli/programs.py [COUNT [FIRST_SEED]]

Many programs share one task, and each feeds a metric. None has undefined behaviour.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from support import ROOT, STAMPEDE

PER_TASK = 125
METRICS = 25
TICKS = 24
WAYS = (["--backend", "c"], ["--lanes", "1"], ["--lanes", "16"])
# OpenCL has each of these names.
NAMES = "sign step clamp length dot mix select distance normalize half local cross any".split()

PRELUDE = """#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stampede/task.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define CALL(f, ...) f(__VA_ARGS__)
#define JOIN(a, b) a##b
#define SWAP(type, a, b) do { type kept = a; a = b; b = kept; } while (0)
static const float DT = 0.1f;
static const double RATE = 1 / 60.0;
typedef struct { float x, y; } vec;
typedef struct { vec at; int8_t hits[2]; } body;
static uint32_t bits(float x) { uint32_t u; memcpy(&u, &x, sizeof u); return x == x ? u : 1; }
static uint32_t wide(double x) { union { double d; uint64_t u; } w = {x};
    return isnan(x) ? 1 : w.u ^ w.u >> 32; }
static float sum(const vec *v) { return v->x + 2 * v->y; }
"""

EXPRESSIONS = {
    "I": """(I + I); (I - I); (I * I); (I / (I | 1)); (I % 7); (I >> 1); abs(I); MIN(I, I); (F < F)
        (D >= F); (I == 2); (I != I); (U > I); !F; (F && I); (F ? I : I); (int)fmodf(R, 50); ~I
        (int)(D > 0 && R < 99); (signed char)U; (int)(15 / DT - 100); (int)floor(R * 0.3); 'a'
        (int)lroundf(R); (int)(RATE * 600); (-1 < 1u); (int)sizeof(long long); JOIN(1, 2)""",
    "U": """(U + U); (U * U); (U ^ U >> 7); (U / (U | 1)); (U << (I & 15)); (U - I); UINT_MAX
        (unsigned)(U * 0x9E3779B97F4A7C15ULL >> 40); (uint8_t)U * 1u; (unsigned)(I * 5LL - U)
        (unsigned)fabs(R); (U % 10 ? U : I); 0xFFFFFFF0; (unsigned)((int64_t)I >> 35)""",
    "F": """(F + F); (F - I); (F * F); (F / F); (-F); (float)D; (float)U; sqrtf(fabsf(F))
        floorf(F); ceilf(F); roundf(F); truncf(F); fminf(F, F); fmaxf(F, I); fmodf(F, 2.5f)
        sinf(F); cosf(D); atan2f(F, F); expf(R / 9); powf(R, 2); hypotf(F, F); logf(F); rintf(F)
        (I ? F : I); CALL(sum, &(vec){F, D}); FLT_EPSILON; (F * DT); copysignf(F, R)""",
    "D": """(D + F); (D - D); (D * I); (F / D); (F * 0.1); (-D); (U + 0.5); sqrt(fabs(D)); M_PI
        floor(D); ceil(F); round(D); fmod(D, 2 * M_PI); sin(D); atan2(F, D); fmin(D, F); RATE
        (F > 0 ? D : F); (double)I; trunc(D)""",
}

# @ is the program's own function, and $ its number. X, N, H and W are its variables.
STATEMENTS = """X += F;
X *= D; N -= I;
W /= F; W -= I; W++;
H ^= U; H += W > 0;
N += R * 0.5 - N; X = N--;
if (F) X = D; else if (I > 3) N = I; else W = U;
for (int i = 0; i < 3; i++) { if (i == N) continue; X += i * F; }
switch (I & 7) { case 0: N++; case 1 + 1: X = F; break; default: W = D; case 5: H = U; }
{ float a[4] = {F, [2] = D}; a[U % 4] += F; X = a[U % COUNT(a)] + a[1]; }
{ short g[2][3] = {1, 2, 3, {I & 63}}; g[H & 1][U % 3]++; N = g[U % 2][1] + g[1][U % 3]; }
{ body b[2] = {{.at.y = F}, {{D, I}, {3}}}; b[H & 1].at.x -= D; X = sum(&b[1].at) + b[U % 2].at.x; }
{ body b[2] = {0}; int8_t *p = b[H & 1].hits; p[1] = I; N = b[0].hits[1] - b[1].hits[U % 2]; }
{ static const float t[] = {0.1, 2, 1 / 3.0, -DT}; const float *p = t + 1; X = p[U % 3] * F; }
{ static const vec t[2] = {{1, 0.3}, {5, 7}}; vec v = {F, 1}; X = sum(&t[H & 1]) - sum(&v); }
{ enum { A = 2, B }; static const struct { int k; const char *s; } t[] = {{A, "ab"}, {B, "c"}};\
 N = t[H & 1].k + t[U % 2].s[0]; }
{ float a[3] = {F, 2, 3}, c[3]; memcpy(c, a, sizeof a); memset(a, 0, 8); X = c[U % 3] + a[1]; }
{ int a[3] = {1, I, 3}; memmove(a + 1, a, 2 * sizeof(int)); N = a[U % 3]; }
{ float y = F; SWAP(float, X, y); W = y; assert(H + 1 != H); }
{ unsigned long long s = H; s = s * 6364136223846793005ULL + 1; H = s * 3ULL >> 33; W = s; }
X = CALL(@, F) + @(D);
{ const float *p = table$(); X += p[U % 3]; }
{ double a[2] = {D, F}; a[H++ & 1] *= 1.5; W = a[0] - a[1]; }
{ bool b = F; N = b + (bool)D; }
N = (X = F, I);""".splitlines()


class Program:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.names = dict(zip("XNHW", self.random.sample(NAMES, 4)))
        self.function = f"helper{seed}"

    def leaf(self, kind: str) -> str:
        number = self.random.randint(1, 99)
        names = self.names
        return self.random.choice(
            {
                "I": [names["N"], names["N"], "tick", str(number), f"(-{number})"],
                "U": [names["H"], names["H"], f"{number * 40503}u"],
                "F": [names["X"], "x", f"{number / 10}f"],
                "D": [names["W"], f"{number / 7:.3f}", f"({number / 10} * x)"],
                "R": ["x", f"(x - {number / 4}f)"],  # small and finite
            }[kind]
        )

    def fill(self, form: str, depth: int) -> str:
        """Replaces each capital that stands alone. Integers stay small enough not to overflow."""
        out = ""
        for before, letter, after in zip(" " + form, form, form[1:] + " "):
            alone = not any(c.isalnum() or c == "_" for c in before + after)
            if alone and letter in "XNHW":
                letter = self.names[letter]
            elif alone and letter in "IUFDR":
                letter = self.expression(letter, depth)
            out += letter
        return out

    def expression(self, kind: str, depth: int) -> str:
        if kind == "R" or depth == 0 or self.random.random() < 0.35:
            return self.leaf(kind)
        forms = EXPRESSIONS[kind].replace("\n", ";").split(";")
        return self.fill(self.random.choice(forms).strip(), depth - 1)

    def text(self) -> str:
        chosen = self.random.sample(STATEMENTS, 2)
        body = "\n    ".join(self.fill(statement, 2) for statement in chosen)
        body = body.replace("@", self.function).replace("$", str(self.seed))
        head = ""
        if self.function in body:
            head += f"static float {self.function}(float x) {{ return x < 0 ? -1 : x * 0.7; }}\n"
        if f"table{self.seed}" in body:
            head += (
                f"const float *table{self.seed}(void) "
                f"{{ static const float t[] = {{3, 0.7, {self.seed}}}; return t; }}\n"
            )
        start = self.fill("float X = x; int8_t N = tick * 5; uint32_t H = seed; double W = x;", 0)
        end = self.fill("return (bits(X) + N) * 31 + H + wide(W);", 0)
        return (
            f"{head}static uint32_t program{self.seed}(int tick, float x, uint32_t seed) {{\n"
            f"    {start}\n    {body}\n    {end}\n}}\n"
        )


def task_text(seeds: range) -> str:
    metrics = range(METRICS)
    calls = "".join(
        f"    me->of[{seed % METRICS}] = me->of[{seed % METRICS}] * 33 + program{seed}(t, x, h);\n"
        for seed in seeds
    )
    told = "".join(f"m->m{i} = (me->of[{i}] ^ me->of[{i}] >> 12) & 0xfffff; " for i in metrics)
    return f"""{PRELUDE}{"".join(Program(seed).text() for seed in seeds)}
struct stampede_senses {{ STAMPEDE_SENSE(s, 0, 1); }};
struct stampede_actions {{ STAMPEDE_ACTION(a, 0, 1); }};
struct stampede_metrics {{ {"".join(f"STAMPEDE_METRIC(m{i}); " for i in metrics)}}};
struct stampede_state {{ uint32_t of[{METRICS}]; }};
STAMPEDE_MAX_TICKS({TICKS});
static void stampede_reset(const stampede_episode *e, stampede_state *me) {{}}
static void stampede_observe(const stampede_episode *e, const stampede_state *me,
                             stampede_senses *s) {{}}
static float stampede_step(stampede_episode *e, stampede_state *me, const stampede_actions *a) {{
    const int t = e->tick;
    const float x = (t * 7 % 23 - 11) * 0.75f;
    const uint32_t h = t * 2654435761u >> 3;
{calls}    return 0;
}}
static bool stampede_judge(const stampede_episode *e, const stampede_state *me,
                           stampede_metrics *m) {{ {told}return true; }}
"""


GAME = f"""#include "task.c"
#include <stdio.h>
int main(void) {{
    stampede_episode episode = {{0}};
    stampede_state me = {{0}};
    union {{ stampede_metrics whole; float of[{METRICS}]; }} told;
    for (; episode.tick < {TICKS}; episode.tick++)
        stampede_step(&episode, &me, NULL);
    stampede_judge(&episode, &me, &told.whole);
    for (int i = 0; i < {METRICS}; i++)
        printf("%.0f\\n", told.of[i]);
}}
"""


def output(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout


def disagreements(seeds: range, folder: Path, ways: tuple[list[str], ...] = WAYS) -> list[str]:
    (folder / "task.c").write_text(task_text(seeds))
    (folder / "game.c").write_text(GAME)
    (folder / "task.yaml").write_text("task: task.c\n")
    (folder / "idle.yaml").write_text("states:\n  idle:\n    do: {a: 0}\n")
    includes = [f"-I{ROOT}", f"-I{ROOT}/include"]
    output(folder, os.environ.get("CC", "cc"), "-w", *includes, "game.c", "-lm", "-o", "game")
    wanted = [float(line) for line in output(folder, "./game").split()]
    play = [STAMPEDE, "eval", "idle.yaml", "--config", "task.yaml", "--episodes", "1", "--json"]
    found = []
    for way in ways:
        got = json.loads(output(folder, *play, *way))["metrics"]
        found += [
            f"{' '.join(way)}: one of {[seed for seed in seeds if seed % METRICS == i]}"
            for i in range(METRICS)
            if got[f"m{i}"] != wanted[i]
        ]
    return found


def main(count: int = 2000, first: int = 0) -> None:
    wrong = []
    for start in range(first, first + count, PER_TASK):
        seeds = range(start, min(start + PER_TASK, first + count))
        with tempfile.TemporaryDirectory() as folder:
            found = disagreements(seeds, Path(folder))
        print(f"programs {seeds[0]} to {seeds[-1]}:", "; ".join(found) or "all agree", flush=True)
        wrong += found
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
