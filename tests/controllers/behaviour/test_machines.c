// Random nested machines against a plain interpreter of the rules in docs/kinds/behaviour.md. The
// product compiles them to a program without branches, and shares nothing with this.
#include "tests/controllers/character.h"

enum {
    STATES = 14, // the first is the top level
    WAYS = 3,
    SENSES = 4,
    NONE = -1,
};

typedef struct {
    int to, sense, seconds; // it holds while the sense is on, after so long in the state
} way;

typedef struct {
    int parent, start, least;
    way ways[WAYS];
    int way_count;
    int child, age; // while it acts
} node;

static bool is_inside(const node *nodes, int inner, int outer) {
    while (inner != NONE && inner != outer)
        inner = nodes[inner].parent;
    return inner == outer;
}

static void make_machine(node *nodes) {
    for (int i = 0; i < STATES; i++) {
        nodes[i] = (node){i > 0 ? test_below(i) / (1 + test_below(2)) : NONE, NONE,
                          i > 0 && test_below(3) == 0 ? test_below(5) : 0, .child = NONE};
        if (i > 0 && (nodes[nodes[i].parent].start == NONE || test_below(3) == 0))
            nodes[nodes[i].parent].start = i;
        for (int k = 0, to = test_below(STATES - 1); k < WAYS && test_below(4) > 0; k++) {
            to = (to + 1 + test_below(4)) % (STATES - 1);
            nodes[i].ways[nodes[i].way_count++] = (way){1 + to, test_below(SENSES), test_below(4)};
        }
    }
}

static void write_machine(const node *nodes, int index, text *out) {
    const node *self = &nodes[index];
    text_add(out, "{do: {state: %d, age: seconds, all: s0 + s1 + s2 + s3}", index);
    if (self->least > 0)
        text_add(out, ", min_seconds: %d", self->least);
    for (int k = 0; k < self->way_count; k++)
        text_add(out, "%sn%d: s%d and seconds >= %d%s", k == 0 ? ", go_to: {" : "",
                 self->ways[k].to, self->ways[k].sense, self->ways[k].seconds,
                 k + 1 < self->way_count ? ", " : "}");
    if (self->start != NONE)
        text_add(out, ", start: n%d, states: {", self->start);
    for (int child = index + 1; child < STATES; child++) {
        if (nodes[child].parent != index)
            continue;
        text_add(out, "n%d: ", child);
        write_machine(nodes, child, out);
        text_add(out, ",\n");
    }
    text_add(out, "%s}", self->start != NONE ? "}" : "");
}

static int innermost(const node *nodes) {
    int index = 0;
    while (nodes[index].child != NONE)
        index = nodes[index].child;
    return index;
}

static void enter(node *nodes, int index) {
    for (; index != NONE; index = nodes[index].start) {
        nodes[index].age = 0;
        nodes[index].child = NONE;
        if (index > 0)
            nodes[nodes[index].parent].child = index;
    }
}

static void go_to(node *nodes, int to) {
    if (!is_inside(nodes, innermost(nodes), nodes[to].parent))
        go_to(nodes, nodes[to].parent);
    enter(nodes, to);
}

static bool may_leave(const node *nodes, int from, int to) {
    for (int left = from; left == to || !is_inside(nodes, to, left); left = nodes[left].parent) {
        if (nodes[left].age < nodes[left].least)
            return false;
    }
    return true;
}

static void decide(node *nodes, const float *senses) {
    int held = 0; // no transition may lead out of this state
    for (int index = 0; index != NONE; index = nodes[index].child) {
        for (const way *each = nodes[index].ways; each < nodes[index].ways + nodes[index].way_count;
             each++) {
            if (senses[each->sense] == 0 || nodes[index].age < each->seconds ||
                !may_leave(nodes, index, each->to) || !is_inside(nodes, each->to, held))
                continue;
            if (each->to == index || !is_inside(nodes, each->to, index) ||
                !is_inside(nodes, innermost(nodes), each->to)) {
                go_to(nodes, each->to);
                return;
            }
            held = each->to;
        }
    }
}

static void random_machines_act_as_the_manual_says(void **state) {
    (void)state;
    int changes = 0;
    for (int round = 0; round < 400; round++) {
        node nodes[STATES];
        text yaml = {0};
        make_machine(nodes);
        write_machine(nodes, 0, &yaml);
        character one = character_of(yaml.chars);
        enter(nodes, 0);
        for (int tick = 0; tick < 200; tick++) {
            one.senses[test_below(SENSES)] = test_below(5) < 2 ? 1.0f : 0.0f;
            const int before = innermost(nodes);
            if (tick > 0)
                decide(nodes, one.senses);
            const int now = innermost(nodes);
            character_step(&one);
            if (one.actions[0] != (float)now || one.actions[1] != (float)nodes[now].age)
                fail_msg("tick %d: n%g, %g old, is not n%d, %d old, after n%d in %s", tick,
                         one.actions[0], one.actions[1], now, nodes[now].age, before, yaml.chars);
            changes += now != before;
            for (int index = now; index != NONE; index = nodes[index].parent)
                nodes[index].age++;
        }
        stampede_unload(one.model);
        text_destroy(&yaml);
    }
    assert_true(changes > 10000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_machines_act_as_the_manual_says)};
    return RUN_TESTS(tests);
}
