// The numbers of fields are those of onnx.proto, and each is named where it is used.
#include "host/export/onnx_graph.h"

#include <string.h>

enum {
    TYPE_FLOAT = 1,
    TYPE_INT64 = 7,
    ATTRIBUTE_INT = 2,
};

static void add_varint(text *out, uint64_t number) {
    do {
        const unsigned char byte = (unsigned char)((number & 127) | (number > 127 ? 128 : 0));
        text_add_bytes(out, &byte, 1);
        number >>= 7;
    } while (number > 0);
}

static void add_number(text *out, unsigned field, uint64_t number) {
    add_varint(out, field << 3);
    add_varint(out, number);
}

static void add_bytes(text *out, unsigned field, const void *bytes, size_t size) {
    add_varint(out, field << 3 | 2);
    add_varint(out, size);
    text_add_bytes(out, bytes, size);
}

static void add_string(text *out, unsigned field, const char *string) {
    add_bytes(out, field, string, strlen(string));
}

// Empties `message`.
static void add_message(text *out, unsigned field, text *message) {
    out->failed |= message->failed;
    add_bytes(out, field, text_string(message), message->length);
    text_destroy(message);
}

static onnx_value next_value(onnx_graph *graph) {
    onnx_value value;
    format_into(value.chars, sizeof value.chars, "t%d", graph->value_count++);
    return value;
}

static onnx_value add_constant(onnx_graph *graph, int type, const void *data, size_t rows,
                               size_t columns) {
    const onnx_value value = next_value(graph);
    text tensor = {0};
    if (rows > 0)
        add_number(&tensor, 1, rows); // dims
    add_number(&tensor, 1, columns);
    add_number(&tensor, 2, (uint64_t)type); // data_type
    add_string(&tensor, 8, value.chars);    // name
    add_bytes(&tensor, 9, data,
              (rows > 0 ? rows : 1) * columns * (type == TYPE_FLOAT ? 4 : 8)); // raw_data
    add_message(&graph->fields, 5, &tensor);                                   // initializer
    return value;
}

onnx_value onnx_floats(onnx_graph *graph, const float *values, size_t rows, size_t columns) {
    return add_constant(graph, TYPE_FLOAT, values, rows, columns);
}

onnx_value onnx_integers(onnx_graph *graph, const int64_t *values, size_t count) {
    return add_constant(graph, TYPE_INT64, values, 0, count);
}

static void add_node(onnx_graph *graph, const char *type, const onnx_value *inputs, int input_count,
                     const char *output, const char *attribute, int setting) {
    text node = {0};
    for (int i = 0; i < input_count; i++)
        add_string(&node, 1, inputs[i].chars); // input
    add_string(&node, 2, output);              // output
    add_string(&node, 4, type);                // op_type
    if (attribute) {
        text fields = {0};
        add_string(&fields, 1, attribute);         // name
        add_number(&fields, 3, (uint64_t)setting); // i
        add_number(&fields, 20, ATTRIBUTE_INT);    // type
        add_message(&node, 5, &fields);            // attribute
    }
    add_message(&graph->fields, 1, &node); // node
}

onnx_value onnx_node(onnx_graph *graph, const char *type, const onnx_value *inputs, int input_count,
                     const char *attribute, int setting) {
    const onnx_value output = next_value(graph);
    add_node(graph, type, inputs, input_count, output.chars, attribute, setting);
    return output;
}

static void add_port(onnx_graph *graph, unsigned field, const char *name, int columns) {
    text dimension = {0}, shape = {0}, tensor = {0}, type = {0}, info = {0};
    add_string(&dimension, 2, "characters");      // dim_param
    add_message(&shape, 1, &dimension);           // dim
    add_number(&dimension, 1, (uint64_t)columns); // dim_value
    add_message(&shape, 1, &dimension);
    add_number(&tensor, 1, TYPE_FLOAT); // elem_type
    add_message(&tensor, 2, &shape);    // shape
    add_message(&type, 1, &tensor);     // tensor_type
    add_string(&info, 1, name);         // name
    add_message(&info, 2, &type);       // type
    add_message(&graph->fields, field, &info);
}

onnx_value onnx_input(onnx_graph *graph, const char *name, int columns) {
    onnx_value value;
    format_into(value.chars, sizeof value.chars, "%s", name);
    add_port(graph, 11, name, columns); // input
    return value;
}

void onnx_output(onnx_graph *graph, const char *name, onnx_value value, int columns) {
    add_node(graph, "Identity", &value, 1, name, NULL, 0);
    add_port(graph, 12, name, columns); // output
}

void onnx_finish(onnx_graph *graph, const char *const *metadata, text *out) {
    text fields = {0};
    add_string(&graph->fields, 2, "controller"); // name
    add_message(out, 7, &graph->fields);         // graph
    add_number(&fields, 2, 13);                  // version
    add_message(out, 8, &fields);                // opset_import
    for (; metadata[0]; metadata += 2) {
        add_string(&fields, 1, metadata[0]); // key
        add_string(&fields, 2, metadata[1]); // value
        add_message(out, 14, &fields);       // metadata_props
    }
}
