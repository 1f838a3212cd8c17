/* Prints a tree with no more parentheses than a formula needs, so that precedence is tested too. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formula.h"

__attribute__((format(printf, 2, 3))) static void put(char *text, const char *form, ...) {
    const size_t used = strlen(text), room = MOST_CHARACTERS + 1 - used;
    va_list arguments;
    va_start(arguments, form);
    const int written = vsnprintf(text + used, room, form, arguments);
    va_end(arguments);
    if ((size_t)written >= room) abort();
}

static void put_node(char *text, const node *n, int32_t precedence);

static void put_arguments(char *text, const node *n, const char *brackets) {
    put(text, "%c", brackets[0]);
    for (int32_t k = 0; k < 3 && n->argument[k]; k++) {
        if (k) put(text, ", ");
        put_node(text, n->argument[k], 0);
    }
    put(text, "%c", brackets[1]);
}

/* `precedence` is the lowest that needs no parentheses here. */
static void put_operator(char *text, const node *n, int32_t precedence) {
    const signature *const s = &signatures[n->which];
    if (s->precedence < precedence) put(text, "(");
    if (s->arguments == 1) {
        put(text, "%s", s->name);
        put_node(text, n->argument[0], s->precedence + (n->which == NEGATE)); /* never -- */
    } else if (s->arguments == 2) {
        const bool compares = n->which >= LESS && n->which <= UNEQUAL; /* never a < b < c */
        put_node(text, n->argument[0], s->precedence + compares);
        put(text, " %s ", s->name);
        put_node(text, n->argument[1], s->precedence + 1);
    } else {
        put_node(text, n->argument[0], s->precedence + 1);
        put(text, " ? ");
        put_node(text, n->argument[1], 0);
        put(text, " : ");
        put_node(text, n->argument[2], s->precedence);
    }
    if (s->precedence < precedence) put(text, ")");
}

static void put_node(char *text, const node *n, int32_t precedence) {
    static const char *const axes[] = {"item", "row", "col"};
    static const char *const reductions[] = {"sum", "mean", "max", "min", "argmax", "argmin"};
    switch (n->form) {
    case LITERAL: put(text, "%s", n->text); break;
    case READ: put(text, "%s", n->operand->name); break;
    case POSITION: put(text, "%s()", axes[n->which]); break;
    case LET: put(text, "t%d", n->which); break;
    case ELEMENT:
        put(text, "%s", n->operand->name);
        put_arguments(text, n, "[]");
        break;
    case REDUCTION:
        put(text, "%s%s",
            n->axes == COLS   ? "row_"
            : n->axes == ROWS ? "col_"
                              : "",
            reductions[n->which]);
        put_arguments(text, n, "()");
        break;
    case OPERATION:
        if (signatures[n->which].precedence) {
            put_operator(text, n, precedence);
        } else {
            put(text, "%s", signatures[n->which].name);
            put_arguments(text, n, "()");
        }
    }
}

const char *text_of(const formula *f) {
    char *const text = formula_memory(MOST_CHARACTERS + 1, 1);
    for (int32_t k = 0; k < f->statements; k++) {
        const statement *const s = &f->statement[k];
        if (k) put(text, "; ");
        if (s->output)
            put(text, "%s %s= ", s->output->name,
                s->compound ? signatures[s->value->which].name : "");
        else
            put(text, "let t%d = ", k);
        put_node(text, s->compound ? s->value->argument[1] : s->value, 0);
    }
    return text;
}
