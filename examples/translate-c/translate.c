// The paper's Example, Parts 3 and 4: which of the tuples that F3 dropped could have led to the
// missing result? graph.json is its Figure 1, from the two aggregates on. After `make dist`:
//
//   cc examples/translate-c/translate.c -Idist/include -Ldist/lib -lerebus -o translate
//   LD_LIBRARY_PATH=dist/lib ./translate "$(cat examples/translate-c/graph.json)"

#include <erebus.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char EXPECTED[] = "rowtime >= '2013-08-31 22:00' AND rowtime < '2013-09-01 00:20:01'"
                               " AND diff > 4 AND plugUsage < 30";

static void exit_on(ErebusError *error) {
  if (error) {
    fprintf(stderr, "%s\n", erebus_error_message(error));
    erebus_error_free(error);
    exit(EXIT_FAILURE);
  }
}

static void describe(const ErebusPredicate *predicate) {
  static const char *const MATCHES[] = {[EREBUS_MATCH_EXACT] = "EXACT",
                                        [EREBUS_MATCH_PARTIAL] = "PARTIAL",
                                        [EREBUS_MATCH_NONE] = "NONE"};
  printf("F3: %s\n", erebus_predicate_text(predicate));
  printf("match: %s\n", MATCHES[erebus_predicate_match(predicate)]);
  int64_t from, to;
  if (erebus_predicate_time_range(predicate, &from, &to)) {
    printf("range: %" PRId64 " to %" PRId64 "\n", from, to);
  }
  const char *condition;
  for (size_t i = 0; (condition = erebus_predicate_ignored_condition(predicate, i)); i++) {
    printf("not checked: %s (%s)\n", condition, erebus_predicate_ignored_reason(predicate, i));
  }
}

static void report(const ErebusPredicate *predicate, const char *name, const char *tuple) {
  ErebusError *error;
  int compatible = erebus_predicate_test(predicate, tuple, &error);
  exit_on(error);
  printf("%s %s have led to the result\n", name, compatible ? "could" : "could not");
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: translate GRAPH_JSON\n");
    return EXIT_FAILURE;
  }
  ErebusError *error;
  ErebusTranslator *translator = erebus_translator_new(argv[1], &error);
  exit_on(error);
  ErebusTranslation *translation = erebus_translate(translator, EXPECTED, NULL, &error);
  exit_on(error);
  ErebusPredicate *at_f3 = erebus_translation_at(translation, "F3", &error);
  exit_on(error);

  describe(at_f3);
  report(at_f3, "t1",
         "{\"rowtime\": \"2013-08-31 23:50\", \"house\": 14, \"plug\": 7, \"usage\": 0.4}");
  report(at_f3, "t2",
         "{\"rowtime\": \"2013-08-31 18:59\", \"house\": 14, \"plug\": 7, \"usage\": 0.3}");

  erebus_predicate_free(at_f3);
  erebus_translation_free(translation);
  erebus_translator_free(translator);
  return EXIT_SUCCESS;
}
