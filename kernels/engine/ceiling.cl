// The most that a device can do: multiply-adds alone, and reading memory alone.

// Each item does rounds * CHAINS * LANES multiply-adds.
STAMPEDE_FUNCTION void multiply_add_item(uint32_t item, uint32_t rounds,
                                         STAMPEDE_GLOBAL lane_float *results) {
    const lane_float factor = lane_all(0.5f + 1.0f / (float)rounds);
    lane_float sums[CHAINS];
    STAMPEDE_FOR(chain, CHAINS) {
        sums[chain] = results[item] + (float)chain;
    }
    for (uint32_t round = 0U; round < rounds; round += 8U) {
        STAMPEDE_FOR(step, 8 * CHAINS) {
            sums[step % CHAINS] = lane_fma(sums[step % CHAINS], factor, factor);
        }
    }
    STAMPEDE_FOR(chain, CHAINS - 1) {
        sums[0] += sums[chain + 1];
    }
    results[item] = sums[0];
}
KERNEL(multiply_add, uint32_t, 1, (item, launch, b0))

// Each item reads so many vectors. A GPU's neighbouring items read neighbouring ones.
STAMPEDE_FUNCTION void read_memory_item(uint32_t item, uint32_t items, uint32_t vectors,
                                        STAMPEDE_GLOBAL lane_float *results,
                                        STAMPEDE_GLOBAL const uint4 *memory) {
    const size_t first = LANES == 1 ? item : (size_t)item * vectors;
    const size_t stride = LANES == 1 ? items : 1U;
    uint4 seen = 0U;
    for (uint32_t job = 0U; job < vectors; job += 8U) {
        STAMPEDE_FOR(step, 8) {
            seen ^= memory[first + (job + step) * stride];
        }
    }
    results[item] = lane_all((float)(seen.x ^ seen.y ^ seen.z ^ seen.w));
}
KERNEL(read_memory, uint32_t, 2, (item, items, launch, b0, b1))
