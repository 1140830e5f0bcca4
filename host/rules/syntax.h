// What the readers and writers of FLL and FCL share. Messages from here do not say where: a reader
// adds the line of the token that it stopped at.
#ifndef HOST_RULES_SYNTAX_H
#define HOST_RULES_SYNTAX_H

#include "host/base/digest.h"
#include "host/rules/rule_base.h"

// words.c: one thing's name in each language, or null where it has none. A reader takes any of
// them. A table is in the order of its enum, and ends with a row whose `fll` is null.
typedef struct {
    const char *fll, *fuzzylite, *jfuzzylogic, *other;
} spelling;

extern const spelling shape_words[], and_words[], or_words[], defuzzifier_words[], weighted_words[],
    activation_words[], hedge_words[], formula_words[], switch_words[];
// Gives the row, or -1.
int spelling_find(const spelling *table, const char *word);
// The name in the rule base's language, or else FLL's.
const char *spelling_for(const rule_base *base, const spelling *row);
// How many numbers a shape takes, besides its height; 0 if that varies.
int shape_number_count(term_shape shape);
// Where jFuzzyLogic writes the number that FLL writes at `index`.
int shape_number_place(term_shape shape, int index);

typedef struct {
    const char *word; // "" at the end, of which there are several, so a reader may look ahead
    int line;
    bool spaced;   // a blank comes before it
    bool by_comma; // it is a comma between digits, or one of the two words after that
} rule_token;

typedef struct {
    arena *pool;
    rule_base *base;
    const rule_token *at;
    int rule_count, clause_count, number_count; // so far
    stampede_error *error;
} rule_reader;

// Points in->at at the tokens. With `by_blanks`, only blanks and brackets end a word.
stampede_status words_read(rule_reader *in, const char *content, int line, bool by_blanks);
bool word_is(const rule_token *token, const char *word);
bool word_accept(rule_reader *in, const char *word);
stampede_status word_expect(rule_reader *in, const char *word);
stampede_status word_unexpected(const rule_reader *in, const char *wanted);
bool word_is_number(const rule_token *token);
// It may be nan or inf.
stampede_status word_number(rule_reader *in, double *number);
stampede_status word_name(rule_reader *in, const char **name);
// `role` names the setting in a message.
stampede_status word_choice(rule_reader *in, const spelling *table, const char *role, int *choice);

// The settings that one section has had. Starts as {0}.
typedef struct {
    const char *keys[16];
    const rule_token *values[16];
    int count;
} setting_log;

// Refuses a key that the section has had already, with another value.
stampede_status setting_note(const rule_reader *in, setting_log *log, const char *key,
                             const rule_token *value);

// comments.c
typedef struct {
    const char *words;
    int line;
    bool alone; // nothing comes before it on its line
} rule_comment;

typedef struct {
    rule_comment *items;
    int count;
} comment_list;

// Turns the comments of `content` into blanks, and takes a dialect that one of them names.
stampede_status comments_cut(arena *pool, char *content, rule_base *base, comment_list *comments,
                             stampede_error *error);
// Gives each to the variable, term, block or rule that it stands by.
stampede_status comments_place(arena *pool, const comment_list *comments, rule_base *base,
                               stampede_error *error);
// Writes whole lines; `words` may be null.
void comment_write(const rule_base *base, const char *indent, const char *words, text *out);
// Writes the comment beside something, and ends the line.
void comment_end_line(const rule_base *base, const fuzzy_place *place, text *out);

// Applies the comments that are settings, and takes them out of the list.
stampede_status notes_take(rule_reader *in, comment_list *comments);
void notes_write_ticks(const rule_base *base, text *out);
void notes_write_variable(const rule_base *base, const fuzzy_variable *variable, text *out);

// terms.c
stampede_status variable_read(rule_reader *in, bool is_output, fuzzy_variable **variable);
stampede_status range_set(const rule_reader *in, fuzzy_variable *variable, double low, double high);
// Reads a new term's name.
stampede_status term_start(rule_reader *in, fuzzy_variable *variable, fuzzy_term **term);
stampede_status term_add_number(const rule_reader *in, fuzzy_term *term, fuzzy_number number);
// Counts a term that has been read towards MAX_FUZZY_NUMBERS.
stampede_status term_end(rule_reader *in, const fuzzy_term *term);
// Before the rules are read: keeps one of each term that stands twice, or refuses if they differ.
stampede_status terms_drop_repeats(rule_reader *in);
// Reads the numbers that follow a shape's name as fuzzylite writes it.
stampede_status term_read_numbers(rule_reader *in, fuzzy_term *term);
stampede_status formula_read(rule_reader *in, fuzzy_term *term);
void formula_write(const rule_base *base, const fuzzy_term *term, text *out);

// check.c: fills in what a file leaves out, and refuses what cannot run. Its messages say
// where.
stampede_status rule_base_finish(rule_base *base, stampede_error *error);

// text.c
stampede_status block_add(rule_reader *in, const char *name, int line, fuzzy_block **block);
// Reads "if ... then ...", and adds it to the block.
stampede_status rule_read(rule_reader *in, fuzzy_block *block, const char *label, int line);
stampede_status clause_negate(fuzzy_clause *clause, stampede_error *error);

// On failure in->at is the token at fault.
stampede_status fll_read(rule_reader *in, char *content);
stampede_status fcl_read(rule_reader *in, const char *content);
void fll_write(const rule_base *base, text *out);
void fcl_write(const rule_base *base, text *out);

#endif
