// The kernels between the collecting of a segment (segments.h) and the updates that learn from it:
// values, generalised advantage estimates (Schulman et al., 2016), and their scales.

// How far one segment moves the mean and the variance of the returns.
#define SCALE_RATE 0.1f
#define LEAST_DEVIATION 1.0e-6f

// Both of an agent's workspaces serve its value network, and each slice takes a batch's worth of
// rows apart.
STAMPEDE_FUNCTION void values_task(const network *given, int task, lesson now) {
    const int agent = (int)given->number / AGENT_NETWORKS,
              part = (int)given->number % AGENT_NETWORKS;
    network net = *given;
    net.parts += (size_t)(NETWORK_VALUE - part) * NETWORK_FLOATS;
    const agent_status status = ((STAMPEDE_GLOBAL const agent_status *)now.notes)[agent];
    const floats segment = (floats)now.examples + agent * SEGMENT_FLOATS;
    const slice own = slice_at(task);
    const int rows = (HORIZON + 1) * COLUMNS;
    KEEP_LOOP for (int first = part * SEQUENCES; first + own.first < rows;
                   first += AGENT_NETWORKS * SEQUENCES) {
        FOR_SAMPLES(sample, own) {
            inputs_take(&net, sample,
                        segment + (size_t)least_of(first + sample, rows - 1) * ROW_FLOATS);
        }
        network_forward(&net, own, PART_WEIGHTS);
        FOR_SAMPLES(sample, own) {
            if (first + sample < rows)
                segment[(size_t)(first + sample) * ROW_FLOATS + ROW_VALUE] = stampede_fma(
                    sample_outputs(&net, sample)[0], status.return_deviation, status.return_mean);
        }
    }
}
DESCENT_KERNEL(values, SLICES)

// Goes back through one column. A seat that is waiting when the segment ends has rewards to come
// that nothing estimates, so the decision before that is not learnt from.
STAMPEDE_FUNCTION void advantages_item(uint32_t item, floats segments,
                                       STAMPEDE_GLOBAL const agent_status *agents,
                                       STAMPEDE_GLOBAL column_sums *all_sums) {
    const agent_status status = agents[item / COLUMNS];
    const floats column =
        segments + item / COLUMNS * SEGMENT_FLOATS + (size_t)(item % COLUMNS) * ROW_FLOATS;
    column_sums sums = {0};
    float ahead = 0.0f; // what the row before counts on, after its own reward
    bool is_known = false;
    for (int step = HORIZON; step >= 0; step--) {
        const floats row = column + (size_t)step * COLUMNS * ROW_FLOATS;
        const float value = row[ROW_VALUE];
        if (row[ROW_KIND] >= (float)KIND_WAITING && step < HORIZON) {
            const bool goes_on = row[ROW_GOES_ON] != 0.0f;
            ahead = flushed(stampede_fma(status.discount, goes_on ? ahead : 0.0f, row[ROW_REWARD]),
                            1.0e-20f);
            is_known |= !goes_on;
        }
        if (row[ROW_KIND] == (float)KIND_DECISION && !is_known)
            row[ROW_KIND] = (float)KIND_LOOK;
        if (row[ROW_KIND] == (float)KIND_DECISION) {
            const float advantage = flushed(ahead - value, 1.0e-15f);
            const float above = flushed(ahead - status.return_mean, 1.0e-15f);
            row[ROW_RETURN] = ahead;
            sums.count += 1.0f;
            sums.advantages += advantage;
            sums.squared_advantages += advantage * advantage;
            sums.returns += above;
            sums.squared_returns += above * above;
            ahead = stampede_fma(LAMBDA, advantage, value);
        } else if (row[ROW_KIND] == (float)KIND_LOOK) {
            ahead = value;
            is_known = true;
        }
    }
    all_sums[item] = sums;
}
KERNEL(advantages, no_arguments, 3, (item, b0, b1, b2))

STAMPEDE_FUNCTION float variance_of(float squares, float mean, float count) {
    return stampede_max(0.0f, squares / count - mean * mean);
}

// Adds an agent's columns in order.
STAMPEDE_FUNCTION void scales_item(uint32_t agent, STAMPEDE_GLOBAL agent_status *agents,
                                   STAMPEDE_GLOBAL const column_sums *all_sums) {
    column_sums all = {0};
    UNROLL_LOADS for (int column = 0; column < COLUMNS; column++) {
        const column_sums sums = all_sums[(size_t)agent * COLUMNS + column];
        all.count += sums.count;
        all.advantages += sums.advantages;
        all.squared_advantages += sums.squared_advantages;
        all.returns += sums.returns;
        all.squared_returns += sums.squared_returns;
    }
    agent_status status = agents[agent];
    if (!stampede_is_finite(all.squared_returns + all.squared_advantages)) {
        status.fault = FAULT_RETURN;
    } else if (all.count > 0.0f) {
        status.advantage_mean = all.advantages / all.count;
        status.advantage_factor =
            1.0f / stampede_max(stampede_sqrt(variance_of(all.squared_advantages,
                                                          status.advantage_mean, all.count)),
                                LEAST_DEVIATION);
        const float rate = status.return_deviation > 0.0f ? SCALE_RATE : 1.0f;
        const float shift = flushed(all.returns / all.count, 1.0e-15f);
        const float old = status.return_deviation * status.return_deviation;
        const float variance = (1.0f - rate) * (old + rate * shift * shift) +
                               rate * variance_of(all.squared_returns, shift, all.count);
        status.return_mean += rate * shift;
        status.return_deviation = stampede_max(stampede_sqrt(variance), LEAST_DEVIATION);
    }
    agents[agent] = status;
}
KERNEL(scales, no_arguments, 2, (item, b0, b1))
