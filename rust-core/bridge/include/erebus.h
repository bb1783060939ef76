// Erebus: translates a predicate on a query's results into one for each operator upstream.
//
// Handles   You own each one that a function gives you, and free it once with its _free function,
//           in any order: none needs the one it came from. Freeing NULL does nothing.
// Strings   Yours are NUL-terminated UTF-8, and are read only during the call. Ours belong to the
//           handle that they came from, and last until it is freed.
// Errors    A function that can fail takes `error` last, and sets *error to NULL or to an error
//           that you own. Pass NULL if you do not want it. A NULL argument is an error, not a crash.
// Threads   Handles never change, so any number of threads may use one until it is freed.

#ifndef EREBUS_H
#define EREBUS_H

// Written by cbindgen from rust-core/bridge/src/c/api.rs. Do not edit.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How much of a predicate survived translation.
typedef enum ErebusMatch {
  // Every condition.
  EREBUS_MATCH_EXACT = 0,
  // Some were ignored.
  EREBUS_MATCH_PARTIAL = 1,
  // No condition on an attribute.
  EREBUS_MATCH_NONE = 2,
} ErebusMatch;

// Why a call failed.
typedef struct ErebusError ErebusError;

// The translated predicate at one input.
typedef struct ErebusPredicate ErebusPredicate;

// One predicate, translated for every input of a graph.
typedef struct ErebusTranslation ErebusTranslation;

// A checked query graph.
typedef struct ErebusTranslator ErebusTranslator;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// What is wrong, with its position and advice where there are any. NULL if `error` is.
const char *erebus_error_message(const struct ErebusError *error);

void erebus_error_free(struct ErebusError *error);

// Reads the text of a graph file. NULL on failure.
struct ErebusTranslator *erebus_translator_new(const char *graph_json, struct ErebusError **error);

// The name of an input, such as "F3" or "J1.left", upstream first from 0. NULL past the last.
const char *erebus_translator_input(const struct ErebusTranslator *translator, size_t index);

void erebus_translator_free(struct ErebusTranslator *translator);

// Translates a SQL condition on the output of the operator `of`, or if that is NULL, on what
// reaches the one sink that it fits. NULL on failure.
struct ErebusTranslation *erebus_translate(const struct ErebusTranslator *translator,
                                           const char *predicate,
                                           const char *of,
                                           struct ErebusError **error);

// The translated predicate at an input, such as "F3" or "J1.left". NULL on failure.
struct ErebusPredicate *erebus_translation_at(const struct ErebusTranslation *translation,
                                              const char *input,
                                              struct ErebusError **error);

void erebus_translation_free(struct ErebusTranslation *translation);

// A SQL condition on the input's attributes and `rowtime`. NULL if `predicate` is.
const char *erebus_predicate_text(const struct ErebusPredicate *predicate);

// EREBUS_MATCH_NONE if `predicate` is NULL.
enum ErebusMatch erebus_predicate_match(const struct ErebusPredicate *predicate);

// Gives the range [from, to) of epoch milliseconds outside which nothing matches; INT64_MIN and
// INT64_MAX stand for no bound. Either pointer may be NULL. Returns false, and writes nothing, if
// the predicate is unsatisfiable or NULL.
bool erebus_predicate_time_range(const struct ErebusPredicate *predicate,
                                 int64_t *from,
                                 int64_t *to);

// A condition that is not checked at this input, counting from 0. NULL past the last.
const char *erebus_predicate_ignored_condition(const struct ErebusPredicate *predicate,
                                               size_t index);

// Why that condition is not checked, in words. NULL past the last.
const char *erebus_predicate_ignored_reason(const struct ErebusPredicate *predicate, size_t index);

// Tests a tuple: a JSON object of the input's attributes and "rowtime", which is epoch
// milliseconds or a date. An attribute that is left out is SQL's NULL; with no "rowtime", time
// does not exclude the tuple. Returns 1 if it could lead to a matching result, 0 if it cannot,
// and -1 on failure.
int32_t erebus_predicate_test(const struct ErebusPredicate *predicate,
                              const char *tuple_json,
                              struct ErebusError **error);

void erebus_predicate_free(struct ErebusPredicate *predicate);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* EREBUS_H */
