#include "host/engine/tiles.h"

enum {
    ROW_ALIGNMENT = 8 // floats: the widest tile's
};

// Smaller tiles keep more of a group's items busy, and larger ones load less for each sum.
static const struct { int rows, columns; } shapes[] = {{1, 4}, {1, 8}, {4, 4}, {4, 8}, {8, 8}};

static int padded(int width) {
    return (width + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
}

static int tile_count(int shape, int samples, int outputs) {
    const int columns = shapes[shape].columns;
    return samples / shapes[shape].rows * ((outputs + columns - 1) / columns);
}

int tiles_width(const network_layers *layers) {
    int width = layers->widths[0];
    for (int layer = 1; layer <= layers->count; layer++)
        width = padded(layers->widths[layer]) > width ? padded(layers->widths[layer]) : width;
    return width;
}

int tiles_items(const network_layers *layers, int samples, int tile) {
    int shape = COUNT_OF(shapes) - 1;
    while (shapes[shape].rows > samples || shapes[shape].rows * shapes[shape].columns > tile)
        shape--;
    int items = 1;
    for (int layer = 1; layer <= layers->count; layer++) {
        const int count = tile_count(shape, samples, layers->widths[layer]);
        items = count > items ? count : items;
    }
    return items;
}

pack_arguments tiles_packing(const network_layers *layers, int layer) {
    pack_arguments all = {0};
    for (int each = 0; each < layers->count; each++) {
        const uint32_t rows = (uint32_t)layers->widths[each] + 1;
        const int outputs = layers->widths[each + 1];
        if (each == layer)
            all = (pack_arguments){
                all.values,        all.packed_values,        all.values, all.packed_values, rows,
                (uint32_t)outputs, (uint32_t)padded(outputs)};
        all.values += rows * (uint32_t)outputs;
        all.packed_values += rows * (uint32_t)padded(outputs);
    }
    return all;
}

void tiles_emit(const network_layers *layers, int samples, int items, text *out) {
    text_add(out,
             "#define TILE_WIDTH %d\n#define PACKED_VALUES %u\n"
             "STAMPEDE_FUNCTION void network_tiled(const tile_room *room, const float *inputs, "
             "float *outputs) {\n    tile_put(room, inputs, %d);\n",
             tiles_width(layers), tiles_packing(layers, 0).packed_values, layers->widths[0]);
    for (int layer = 0; layer < layers->count; layer++) {
        const int outputs = layers->widths[layer + 1];
        int shape = 0;
        while (shape + 1 < COUNT_OF(shapes) && tile_count(shape, samples, outputs) > items)
            shape++;
        text_add(out, "    tile_layer(room, %u, %d, %d, %d, %d, %d, ",
                 tiles_packing(layers, layer).packed_start, layers->widths[layer], outputs,
                 padded(outputs), shapes[shape].rows,
                 shapes[shape].columns < outputs ? shapes[shape].columns : outputs);
        text_add(out, layer + 1 < layers->count ? "%d);\n" : "TILE_LINEAR);\n", layers->activation);
    }
    text_add(out, "    tile_get(room, outputs, %d);\n}\n", layers->widths[layers->count]);
}
