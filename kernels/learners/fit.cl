// Fits networks to one batch of examples by least squares: backprop.cl with nothing around it, for
// the benchmark to time and for the tests to check. An example is its inputs, then its targets.
KERNEL_BODY void fit_item(uint32_t item, const update_arguments *launch, floats parts,
                          floats workspaces, STAMPEDE_GLOBAL const network_status *statuses,
                          STAMPEDE_GLOBAL const float *restrict examples) {
    if (crew_of(item) >= launch->networks)
        return;
    const network net = network_at(crew_of(item), parts, workspaces, statuses);
    for (uint32_t done = 0U; done < launch->updates; done++) {
        FOR_SHARE(sample, BATCH) {
            for (int input = 0; input < INPUTS; input++)
                sample_inputs(&net, sample)[input] = examples[sample * (INPUTS + OUTPUTS) + input];
        }
        crew_wait();
        network_forward(&net, PART_WEIGHTS);
        FOR_SHARE(sample, BATCH) {
            for (int output = 0; output < OUTPUTS; output++)
                sample_outputs(&net, sample)[output] -=
                    examples[sample * (INPUTS + OUTPUTS) + INPUTS + output];
        }
        crew_wait();
        network_backward(&net);
        network_optimise(&net, launch->first_update + done);
    }
}
KERNEL(fit, update_arguments, 4, (item, &launch, b0, b1, b2, b3))
