// Fits networks to one batch of examples by least squares: the simplest lesson, for the benchmark
// to time and for the tests to check. An example is its inputs, then its targets.
#include "lesson.cl"

STAMPEDE_FUNCTION void lesson_errors(const network *net, slice own, const lesson *now) {
    FOR_SAMPLES(sample, own) {
        const const_floats example = now->examples + (size_t)sample * (INPUTS + OUTPUTS);
        for (int input = 0; input < INPUTS; input++)
            sample_inputs(net, sample)[input] = example[input];
    }
    network_forward(net, own, PART_WEIGHTS);
    FOR_SAMPLES(sample, own) {
        const const_floats targets = now->examples + (size_t)sample * (INPUTS + OUTPUTS) + INPUTS;
        for (int output = 0; output < OUTPUTS; output++)
            sample_errors(net, sample)[output] =
                sample_outputs(net, sample)[output] - targets[output];
    }
}

STAMPEDE_FUNCTION bool lesson_sets_target(const network *net, const lesson *now) {
    return false;
}
