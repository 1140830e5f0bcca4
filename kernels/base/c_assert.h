// What a task gets for <assert.h>. A checked run defines STAMPEDE_ASSERT; otherwise the condition
// is only worked out, for its effects.
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) STAMPEDE_ASSERT(condition)
#endif
#undef static_assert
#define static_assert _Static_assert
