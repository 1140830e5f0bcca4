// Writes an ONNX graph. The format is Protocol Buffers, of which this needs so little that a schema
// compiler and ONNX's C++ library would be far more than the code that they save.
#ifndef HOST_EXPORT_ONNX_GRAPH_H
#define HOST_EXPORT_ONNX_GRAPH_H

#include "host/base/text.h"

// A model's first bytes: IR version 7, and its producer.
#define ONNX_MARK "\010\007\022\010stampede"

// A tensor's name.
typedef struct {
    char chars[24];
} onnx_value;

// Starts as {0}.
typedef struct {
    text fields;
    int value_count;
} onnx_graph;

// Constants of float32 or int64. With no `rows` it is a vector.
onnx_value onnx_floats(onnx_graph *graph, const float *values, size_t rows, size_t columns);
onnx_value onnx_integers(onnx_graph *graph, const int64_t *values, size_t count);

// Adds an operator of operator set 13, and gives its output. `attribute` is null, or names an
// integer.
onnx_value onnx_node(onnx_graph *graph, const char *type, const onnx_value *inputs, int input_count,
                     const char *attribute, int setting);

// The graph's inputs and outputs are float32 [any rows][columns].
onnx_value onnx_input(onnx_graph *graph, const char *name, int columns);
void onnx_output(onnx_graph *graph, const char *name, onnx_value value, int columns);

// Adds the model, after ONNX_MARK, and frees the graph. `metadata` is null-ended keys and values.
void onnx_finish(onnx_graph *graph, const char *const *metadata, text *out);

#endif
