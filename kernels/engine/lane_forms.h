// What host/engine/lanes/rewrite.c puts in the place of ordinary C that clang would not vectorise.
// Each form gives exactly the result of the C that it replaces.

// a == b, for integers of up to 32 bits. Two plain tests of one integer become a switch, but tests
// of floats never do.
#define STAMPEDE_SAME_(a, b) (as_float((uint)(a) ^ (uint)(b) ^ 0x3f800000U) == 1.0f)

// if (condition) to = from, with no branch. It goes in floats, as team.cl copies a state, since a
// struct that is copied in any other way stays in memory.
#define STAMPEDE_TAKE_(condition, to, from)                                                        \
    {                                                                                              \
        const bool stampede_takes_ = (condition);                                                  \
        const __auto_type stampede_from_ = (from);                                                 \
        __auto_type stampede_to_ = (to);                                                           \
        union {                                                                                    \
            float words[(sizeof stampede_to_ + 3) / 4];                                            \
            __typeof__((void)0, stampede_to_) whole;                                               \
        } stampede_a_ = {{0}}, stampede_b_ = {{0}};                                                \
        stampede_a_.whole = stampede_from_;                                                        \
        stampede_b_.whole = stampede_to_;                                                          \
        STAMPEDE_FOR(stampede_w_, (int)(sizeof stampede_a_.words / 4)) {                           \
            const float stampede_x_ = stampede_a_.words[stampede_w_];                              \
            const float stampede_y_ = stampede_b_.words[stampede_w_];                              \
            stampede_b_.words[stampede_w_] = stampede_takes_ ? stampede_x_ : stampede_y_;          \
        }                                                                                          \
        (to) = stampede_b_.whole;                                                                  \
    }

// Of each pair of elements that lie `apart`, keeps the one that this bit of the index names.
#define STAMPEDE_HALVE_(length, apart)                                                             \
    STAMPEDE_FOR(stampede_k_, ((length) + (apart)-1) / (2 * (apart)))                              \
    STAMPEDE_TAKE_(stampede_picked_ &(apart), stampede_left_[2 * (apart)*stampede_k_],             \
                   stampede_left_[2 * (apart)*stampede_k_ + (apart)])

// array[index]. An array that is only ever indexed by constants can live in registers, and each of
// those becomes a vector.
#define STAMPEDE_PICK_(array, length, index)                                                       \
    ({                                                                                             \
        const int stampede_picked_ = (index);                                                      \
        __auto_type stampede_first_ = (array)[0];                                                  \
        __typeof__(stampede_first_) stampede_left_[(length) + 1];                                  \
        STAMPEDE_FOR(stampede_k_, length) {                                                        \
            stampede_left_[stampede_k_] = (array)[stampede_k_];                                    \
        }                                                                                          \
        STAMPEDE_HALVE_(length, 1)                                                                 \
        STAMPEDE_HALVE_(length, 2)                                                                 \
        STAMPEDE_HALVE_(length, 4)                                                                 \
        STAMPEDE_HALVE_(length, 8)                                                                 \
        STAMPEDE_HALVE_(length, 16)                                                                \
        STAMPEDE_HALVE_(length, 32)                                                                \
        stampede_left_[0];                                                                         \
    })

// Works out `change`, in which stampede_new_ stands for array[index], and stampede_value_ for
// `value`.
#define STAMPEDE_CHANGE_(array, length, index, value, change)                                      \
    ({                                                                                             \
        const int stampede_changed_ = (index);                                                     \
        const __auto_type stampede_value_ = (value);                                               \
        __auto_type stampede_new_ = STAMPEDE_PICK_(array, length, stampede_changed_);              \
        const __auto_type stampede_result_ = (change);                                             \
        STAMPEDE_FOR(stampede_k_, length)                                                          \
            STAMPEDE_TAKE_(STAMPEDE_SAME_(stampede_changed_, stampede_k_), (array)[stampede_k_],   \
                           stampede_new_)                                                          \
        stampede_result_;                                                                          \
    })
