// Runs a controller on rows of senses, with no task. Senses lie as [block][sense][lane], and
// actions likewise; each item takes `item_blocks` of the `blocks`. With MEMORY there
// is one item and one lane.
KERNEL_BODY void infer_item(uint32_t item, uint32_t blocks, uint32_t item_blocks,
                            STAMPEDE_GLOBAL const float *restrict values,
                            STAMPEDE_GLOBAL const lane_float *restrict all_senses,
                            STAMPEDE_GLOBAL lane_float *restrict all_actions,
                            STAMPEDE_GLOBAL lane_float *restrict kept) {
    lane_row memory[MEMORY + 1];
    for (int word = 0; word < MEMORY; word++)
        memory[word].all = kept[word];
    const size_t first = (size_t)item * item_blocks;
    for (size_t block = first; block < first + item_blocks && block < blocks; block++) {
        lane_row senses[SENSES];
        lane_row actions[ACTIONS];
        STAMPEDE_FOR(sense, SENSES) {
            senses[sense].all = all_senses[block * SENSES + sense];
        }
        player_0(values, senses, memory, actions);
        STAMPEDE_FOR(action, ACTIONS) {
            all_actions[block * ACTIONS + action] = actions[action].all;
        }
    }
    for (int word = 0; word < MEMORY; word++)
        kept[word] = memory[word].all;
}

typedef struct {
    uint32_t blocks, item_blocks;
} infer_arguments;
KERNEL(infer, infer_arguments, 4, (item, launch.blocks, launch.item_blocks, b0, b1, b2, b3))
