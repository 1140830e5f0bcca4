// What host/engine/lanes/rewrite.c puts in the place of ordinary C that clang would not vectorise.
// Each form gives exactly the result of the C that it replaces.

// a == b. Two plain tests of one integer become a switch, but tests of floats never do.
#define STAMPEDE_IS_WORD_(a) (__builtin_classify_type(a) <= 4 && sizeof(a) <= 4)
#define STAMPEDE_SAME_(a, b)                                                                       \
    __builtin_choose_expr(STAMPEDE_IS_WORD_(a) && STAMPEDE_IS_WORD_(b),                            \
                          as_float((uint)(a) ^ (uint)(b) ^ 0x3f800000U) == 1.0f, (a) == (b))

// An index as an int. A float is still refused, as it is on a GPU and in a game.
#define STAMPEDE_INDEX_(index)                                                                     \
    ({                                                                                             \
        const __auto_type stampede_index_ = +(index);                                              \
        (void)sizeof(((char *)0)[stampede_index_]);                                                \
        (int)stampede_index_;                                                                      \
    })

#define STAMPEDE_IS_POINTER_(array)                                                                \
    __builtin_types_compatible_p(__typeof__(array), __typeof__(&(array)[0]))

// How many elements to choose among: 0 for a pointer or a long array, which is indexed as ever.
#define STAMPEDE_LENGTH_(array)                                                                    \
    (STAMPEDE_IS_POINTER_(array) || sizeof(array) > 64 * sizeof((array)[0])                        \
         ? 0                                                                                       \
         : (int)(sizeof(array) / sizeof((array)[0])))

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
#define STAMPEDE_HALVE_(array, apart)                                                              \
    STAMPEDE_FOR(stampede_k_, (STAMPEDE_LENGTH_(array) + (apart)-1) / (2 * (apart)))               \
    STAMPEDE_TAKE_(stampede_picked_ &(apart), stampede_left_[2 * (apart)*stampede_k_],             \
                   stampede_left_[2 * (apart)*stampede_k_ + (apart)])

// array[index]. An array that is only ever indexed by constants can live in registers, and each of
// those becomes a vector.
#define STAMPEDE_PICK_(array, index)                                                               \
    ({                                                                                             \
        const int stampede_picked_ = STAMPEDE_INDEX_(index);                                       \
        __auto_type stampede_first_ = (array)[STAMPEDE_LENGTH_(array) ? 0 : stampede_picked_];     \
        __typeof__(stampede_first_) stampede_left_[STAMPEDE_LENGTH_(array) + 1];                   \
        stampede_left_[0] = stampede_first_;                                                       \
        STAMPEDE_FOR(stampede_k_, STAMPEDE_LENGTH_(array)) {                                       \
            stampede_left_[stampede_k_] = (array)[stampede_k_];                                    \
        }                                                                                          \
        STAMPEDE_HALVE_(array, 1)                                                                  \
        STAMPEDE_HALVE_(array, 2)                                                                  \
        STAMPEDE_HALVE_(array, 4)                                                                  \
        STAMPEDE_HALVE_(array, 8)                                                                  \
        STAMPEDE_HALVE_(array, 16)                                                                 \
        STAMPEDE_HALVE_(array, 32)                                                                 \
        stampede_left_[0];                                                                         \
    })

// BEFORE array[index] AFTER, which changes the element: ++ and .count, say, or nothing and
// .x += stampede_value_.
#define STAMPEDE_CHANGE_(before, array, index, after, value)                                       \
    ({                                                                                             \
        const int stampede_changed_ = STAMPEDE_INDEX_(index);                                      \
        const __auto_type stampede_value_ = (value);                                               \
        __auto_type stampede_new_ = STAMPEDE_PICK_(array, stampede_changed_);                      \
        const __auto_type stampede_result_ = (before stampede_new_ after);                         \
        if (STAMPEDE_LENGTH_(array) == 0)                                                          \
            (array)[stampede_changed_] = stampede_new_;                                            \
        STAMPEDE_FOR(stampede_k_, STAMPEDE_LENGTH_(array))                                         \
            STAMPEDE_TAKE_(STAMPEDE_SAME_(stampede_changed_, stampede_k_), (array)[stampede_k_],   \
                           stampede_new_)                                                          \
        stampede_result_;                                                                          \
    })

// Makes array[row][column] into (*stampede_cells_)[stampede_cell_]. The rows of a true array are
// joined into one; with a pointer in either place, the one row is taken.
#define STAMPEDE_JOINS_(array) (!STAMPEDE_IS_POINTER_(array) && !STAMPEDE_IS_POINTER_((array)[0]))
#define STAMPEDE_CELLS_IN_(array, part)                                                            \
    (STAMPEDE_JOINS_(array) ? (int)(sizeof(part) / sizeof((array)[0][0])) : 1)
#define STAMPEDE_JOIN_(array, row, column)                                                         \
    const int stampede_row_ = STAMPEDE_INDEX_(row);                                                \
    const int stampede_cell_ =                                                                     \
        STAMPEDE_INDEX_(column) +                                                                  \
        (STAMPEDE_JOINS_(array) ? stampede_row_ * STAMPEDE_CELLS_IN_(array, (array)[0]) : 0);      \
    const __auto_type stampede_cells_ = __builtin_choose_expr(                                     \
        STAMPEDE_JOINS_(array),                                                                    \
        (__typeof__((array)[0][0])(*)[STAMPEDE_CELLS_IN_(array, array)])(array)[0],                \
        &(array)[stampede_row_]);

#define STAMPEDE_PICK_CELL_(array, row, column)                                                    \
    ({                                                                                             \
        STAMPEDE_JOIN_(array, row, column)                                                         \
        STAMPEDE_PICK_((*stampede_cells_), stampede_cell_);                                        \
    })

#define STAMPEDE_CHANGE_CELL_(before, array, row, column, after, value)                            \
    ({                                                                                             \
        STAMPEDE_JOIN_(array, row, column)                                                         \
        STAMPEDE_CHANGE_(before, (*stampede_cells_), stampede_cell_, after, value);                \
    })
