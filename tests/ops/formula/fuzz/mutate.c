/* Drives the fuzzer's target without libFuzzer, so that a seed gives the same texts everywhere. */
#include "../seeds.h"
#include "support/random.h"
#include "target.h"

enum { MOST_LINES = 200, LINE = 200, ROOM = 5000 };

typedef struct {
    char line[MOST_LINES][LINE];
    int64_t count;
} lines;

/* Without the dictionary's quotation marks. */
static const lines *lines_of(const char *path) {
    lines *const all = test_memory(sizeof *all);
    FILE *const file = fopen(path, "r");
    if (!file) fail_at(HERE, "cannot read %s", path);
    for (char line[LINE]; all->count < MOST_LINES && fgets(line, LINE, file);) {
        const char *const start = line + (*line == '"');
        memcpy(all->line[all->count++], start, strcspn(start, "\"\n"));
    }
    (void)fclose(file);
    return all;
}

static const char *any_of(const lines *all) { return all->line[between(0, all->count - 1)]; }

/* Puts `word` in place of `length` characters, if there is room. */
static void splice(char *text, size_t at, size_t length, const char *word) {
    char old[ROOM];
    const size_t size = strlen(text);
    if (size + strlen(word) >= ROOM) return;
    memcpy(old, text, size + 1);
    (void)sprintf(text + at, "%s%s", word, old + at + length);
}

static void mutate(char *text, const lines *corpus, const lines *words) {
    static const char letters[] = "ABLZKExybijvnapq";
    size_t at = (size_t)between(0, (int64_t)strlen(text));
    if (!one_in(8)) at += strcspn(text + at, " ([,;)]");
    if (text[at] && one_in(2)) at++;
    const size_t token = strcspn(text + at, " ([,;)]");
    char part[LINE + 2] = "";
    switch (between(0, 7)) {
    case 0: splice(text, at, 0, any_of(words)); break;
    case 1: splice(text, at, token, any_of(words)); break;
    case 2: splice(text, at, token ? token : text[at] != '\0', ""); break;
    case 3:
        (void)sprintf(part, "; %s", any_of(corpus));
        splice(text, strlen(text), 0, part);
        break;
    case 4:
        (void)snprintf(part, (size_t)between(2, 30), "%s", text + at);
        for (int64_t k = between(1, one_in(10) ? 300 : 3); k; k--) splice(text, at, 0, part);
        break;
    case 5:
        part[0] = (char)between(1, 255);
        splice(text, at, 0, part);
        break;
    default:
        at += strcspn(text + at, letters);
        if (text[at]) text[at] = letters[between(0, COUNT_OF(letters) - 2)];
    }
}

TEST(the_corpus_is_accepted) {
    const lines *const corpus = lines_of(FOLDER "/corpus.txt");
    for (int64_t k = 0; k < corpus->count; k++)
        if (!try_text(corpus->line[k])) fail_at(HERE, "refused: %s", corpus->line[k]);
}

TEST(any_text_gets_an_answer_or_a_refusal) {
    const lines *const corpus = lines_of(FOLDER "/corpus.txt"), *const words =
                                                                    lines_of(FOLDER "/words.dict");
    uint64_t cases = 0, accepted = 0;
    for (; start_case(cases, 4000); cases++) {
        char text[ROOM] = "";
        splice(text, 0, 0, any_of(corpus));
        for (int64_t k = between(1, 4); k; k--) mutate(text, corpus, words);
        accepted += try_text(text);
    }
    assert_true(accepted >= cases / 50);
}
