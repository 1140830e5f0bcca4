// For a C compiler: sends a task's calls of those maths functions in which libraries differ to
// c_library.h. That lasts until <stampede/task_end.h>, which world.h includes. With gcc and clang,
// it never touches the file that is being compiled, if that has included the task.
#if !defined(STAMPEDE_C_NAMES_H) && !defined(__OPENCL_VERSION__) && !defined(STAMPEDE_FRONT_END_)
#define STAMPEDE_C_NAMES_H

#ifdef __INCLUDE_LEVEL__
// STAMPEDE_AT_LEVEL_0, which task.h may define, puts the plain name in second place.
#define STAMPEDE_SECOND_(first, second, ...) second
#define STAMPEDE_EITHER_(...) STAMPEDE_SECOND_(__VA_ARGS__)
#define STAMPEDE_AT_(level) STAMPEDE_AT_LEVEL_##level
#define STAMPEDE_HERE_(level) STAMPEDE_AT_(level)
#define STAMPEDE_C_(name)                                                                          \
    STAMPEDE_EITHER_(STAMPEDE_HERE_(__INCLUDE_LEVEL__)(name), stampede_c_##name, ~)
#else
#define STAMPEDE_C_(name) stampede_c_##name
#endif

#define sin(...) STAMPEDE_C_(sin)(__VA_ARGS__)
#define sinf(...) STAMPEDE_C_(sinf)(__VA_ARGS__)
#define cos(...) STAMPEDE_C_(cos)(__VA_ARGS__)
#define cosf(...) STAMPEDE_C_(cosf)(__VA_ARGS__)
#define tan(...) STAMPEDE_C_(tan)(__VA_ARGS__)
#define tanf(...) STAMPEDE_C_(tanf)(__VA_ARGS__)
#define asin(...) STAMPEDE_C_(asin)(__VA_ARGS__)
#define asinf(...) STAMPEDE_C_(asinf)(__VA_ARGS__)
#define acos(...) STAMPEDE_C_(acos)(__VA_ARGS__)
#define acosf(...) STAMPEDE_C_(acosf)(__VA_ARGS__)
#define atan(...) STAMPEDE_C_(atan)(__VA_ARGS__)
#define atanf(...) STAMPEDE_C_(atanf)(__VA_ARGS__)
#define atan2(...) STAMPEDE_C_(atan2)(__VA_ARGS__)
#define atan2f(...) STAMPEDE_C_(atan2f)(__VA_ARGS__)
#define sinh(...) STAMPEDE_C_(sinh)(__VA_ARGS__)
#define sinhf(...) STAMPEDE_C_(sinhf)(__VA_ARGS__)
#define cosh(...) STAMPEDE_C_(cosh)(__VA_ARGS__)
#define coshf(...) STAMPEDE_C_(coshf)(__VA_ARGS__)
#define tanh(...) STAMPEDE_C_(tanh)(__VA_ARGS__)
#define tanhf(...) STAMPEDE_C_(tanhf)(__VA_ARGS__)
#define asinh(...) STAMPEDE_C_(asinh)(__VA_ARGS__)
#define asinhf(...) STAMPEDE_C_(asinhf)(__VA_ARGS__)
#define acosh(...) STAMPEDE_C_(acosh)(__VA_ARGS__)
#define acoshf(...) STAMPEDE_C_(acoshf)(__VA_ARGS__)
#define atanh(...) STAMPEDE_C_(atanh)(__VA_ARGS__)
#define atanhf(...) STAMPEDE_C_(atanhf)(__VA_ARGS__)
#define exp(...) STAMPEDE_C_(exp)(__VA_ARGS__)
#define expf(...) STAMPEDE_C_(expf)(__VA_ARGS__)
#define exp2(...) STAMPEDE_C_(exp2)(__VA_ARGS__)
#define exp2f(...) STAMPEDE_C_(exp2f)(__VA_ARGS__)
#define expm1(...) STAMPEDE_C_(expm1)(__VA_ARGS__)
#define expm1f(...) STAMPEDE_C_(expm1f)(__VA_ARGS__)
#define log(...) STAMPEDE_C_(log)(__VA_ARGS__)
#define logf(...) STAMPEDE_C_(logf)(__VA_ARGS__)
#define log2(...) STAMPEDE_C_(log2)(__VA_ARGS__)
#define log2f(...) STAMPEDE_C_(log2f)(__VA_ARGS__)
#define log10(...) STAMPEDE_C_(log10)(__VA_ARGS__)
#define log10f(...) STAMPEDE_C_(log10f)(__VA_ARGS__)
#define log1p(...) STAMPEDE_C_(log1p)(__VA_ARGS__)
#define log1pf(...) STAMPEDE_C_(log1pf)(__VA_ARGS__)
#define pow(...) STAMPEDE_C_(pow)(__VA_ARGS__)
#define powf(...) STAMPEDE_C_(powf)(__VA_ARGS__)
#define cbrt(...) STAMPEDE_C_(cbrt)(__VA_ARGS__)
#define cbrtf(...) STAMPEDE_C_(cbrtf)(__VA_ARGS__)
#define hypot(...) STAMPEDE_C_(hypot)(__VA_ARGS__)
#define hypotf(...) STAMPEDE_C_(hypotf)(__VA_ARGS__)
#define fmin(...) STAMPEDE_C_(fmin)(__VA_ARGS__)
#define fminf(...) STAMPEDE_C_(fminf)(__VA_ARGS__)
#define fmax(...) STAMPEDE_C_(fmax)(__VA_ARGS__)
#define fmaxf(...) STAMPEDE_C_(fmaxf)(__VA_ARGS__)
#define fmod(...) STAMPEDE_C_(fmod)(__VA_ARGS__)
#define fmodf(...) STAMPEDE_C_(fmodf)(__VA_ARGS__)
#define remainder(...) STAMPEDE_C_(remainder)(__VA_ARGS__)
#define remainderf(...) STAMPEDE_C_(remainderf)(__VA_ARGS__)

#endif
