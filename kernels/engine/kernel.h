// Defines kernels that both an OpenCL device and the plain-C twin can launch
// (host/device/backend.h).
#ifndef STAMPEDE_KERNEL_H
#define STAMPEDE_KERNEL_H

#include "../base/exact_math.h"

// Makes the kernel stampede_NAME. It takes the number of work-items that have work, a struct of
// the type `arguments`, and `count` buffers. Each of those items runs NAME_item with `call`, which
// may name `item`, `launch` and the buffers b0, b1 and so on:
//
//   KERNEL(scale, scale_arguments, 2, (item, &launch, b0, b1))
//
// A kernel whose items meet at barriers is OpenCL's alone. It starts with KERNEL_HEAD, and must
// itself keep the items that pad the last work-group from doing harm.
#ifdef __OPENCL_VERSION__
#define KERNEL_BUFFER(number) , __global void *b##number
#define KERNEL_HEAD(name, arguments, count)                                                        \
    __kernel void stampede_##name(uint32_t items, arguments launch BUFFERS_##count)
#define KERNEL(name, arguments, count, call)                                                       \
    KERNEL_HEAD(name, arguments, count) {                                                          \
        const uint32_t item = (uint32_t)get_global_id(0);                                          \
        if (item < items)                                                                          \
            name##_item call;                                                                      \
    }
#define shared_add(word, amount) atomic_add(word, amount)
#define shared_swap_if(word, expected, wanted) atomic_cmpxchg(word, expected, wanted)
#else
#define KERNEL_BUFFER(number) void *const b##number = buffers[number];
#define KERNEL(name, arguments, count, call)                                                       \
    void stampede_##name(uint32_t item, uint32_t items, const void *given, void *const *buffers) { \
        const arguments launch = *(const arguments *)given;                                        \
        BUFFERS_##count name##_item call;                                                          \
    }
// Atomic operations on a word that work-items share. Each gives its old value.
#define shared_add(word, amount) __atomic_fetch_add(word, amount, __ATOMIC_RELAXED)
#define shared_swap_if(word, expected, wanted) __sync_val_compare_and_swap(word, expected, wanted)
#endif

// For a kernel that is launched with none.
typedef uint32_t no_arguments;

#define BUFFERS_1 KERNEL_BUFFER(0)
#define BUFFERS_2 BUFFERS_1 KERNEL_BUFFER(1)
#define BUFFERS_3 BUFFERS_2 KERNEL_BUFFER(2)
#define BUFFERS_4 BUFFERS_3 KERNEL_BUFFER(3)
#define BUFFERS_5 BUFFERS_4 KERNEL_BUFFER(4)
#define BUFFERS_6 BUFFERS_5 KERNEL_BUFFER(5)
#define BUFFERS_7 BUFFERS_6 KERNEL_BUFFER(6)
#define BUFFERS_8 BUFFERS_7 KERNEL_BUFFER(7)
#define BUFFERS_9 BUFFERS_8 KERNEL_BUFFER(8)
#define BUFFERS_10 BUFFERS_9 KERNEL_BUFFER(9)
#define BUFFERS_11 BUFFERS_10 KERNEL_BUFFER(10)
#define BUFFERS_12 BUFFERS_11 KERNEL_BUFFER(11)
#define BUFFERS_13 BUFFERS_12 KERNEL_BUFFER(12)
#define BUFFERS_14 BUFFERS_13 KERNEL_BUFFER(13)
#define BUFFERS_15 BUFFERS_14 KERNEL_BUFFER(14)
#define BUFFERS_16 BUFFERS_15 KERNEL_BUFFER(15)

// Starts the NAME_item of a large kernel. PoCL makes three entry points of each kernel, and would
// compile an inlined body once for each.
#if defined(__OPENCL_VERSION__) && defined(STAMPEDE_POCL)
#define KERNEL_BODY static __attribute__((noinline, unused))
#else
#define KERNEL_BODY STAMPEDE_FUNCTION
#endif

// Starts a function that does all the work between two of a work-group's barriers. PoCL 3.1
// miscompiles loops that only some items of a group enter, unless they are behind a call; and it
// crashes if that is to a static function, into which the address of local memory has been folded.
#if defined(__OPENCL_VERSION__) && defined(STAMPEDE_POCL)
#define BETWEEN_BARRIERS __attribute__((noinline))
#else
#define BETWEEN_BARRIERS STAMPEDE_FUNCTION
#endif

#endif
