#include "legalize/plan.h"

#include "common/files.h"
#include "legalize/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    plan plan;
    const char *out_dir;
    entry_info out_dir_info;
    bool out_dir_exists;
} planner;

static plan_item *add_item(plan *p, const char *input)
{
    if (p->count == p->capacity) {
        p->capacity = 2 * p->capacity + 64;
        p->items = checked(realloc(p->items, p->capacity * sizeof *p->items));
    }
    p->items[p->count] = (plan_item){.input = duplicate(input)};
    return &p->items[p->count++];
}

static void add_problem(planner *p, const char *input, const char *problem, const char *detail)
{
    add_item(&p->plan, input)->problem = concat(problem, detail, "");
}

static void add_file(planner *p, const char *input, const char *below_out_dir)
{
    add_item(&p->plan, input)->output = p->out_dir ? join(p->out_dir, below_out_dir) : NULL;
}

typedef struct {
    char *name;
    entry_kind kind;
} entry;

typedef struct {
    entry *items;
    size_t count, capacity;
} entry_list;

static void add_entry(void *context, const char *name, entry_kind kind)
{
    entry_list *list = context;
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->items = checked(realloc(list->items, list->capacity * sizeof *list->items));
    }
    list->items[list->count++] = (entry){duplicate(name), kind};
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->name, ((const entry *)b)->name);
}

static bool is_out_dir(const planner *p, const char *path)
{
    entry_info info;
    return p->out_dir_exists && inspect_path(path, &info) == 0 && info.device == p->out_dir_info.device &&
           info.number == p->out_dir_info.number;
}

/* Not a pipe or device that happens to have the name: nobody asked us to wait on it. */
static bool is_module_file(const entry *e, const char *path)
{
    entry_info info;
    return has_extension(e->name, ".spv") &&
           (e->kind == ENTRY_FILE || inspect_path(path, &info) != 0 || info.kind == ENTRY_FILE);
}

/* Links to folders are not followed, since they can form loops. Nor is the output folder entered, or a second
 * run would take the outputs of the first. The system's limit on a path's length bounds the recursion. */
static void add_folder(planner *p, const char *folder, const char *below_out_dir)
{
    entry_list entries = {0};
    int error = list_folder(folder, add_entry, &entries);
    if (error)
        add_problem(p, folder, "cannot read it: ", error_text(error));
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, by_name);
    for (size_t i = 0; i < entries.count; i++) {
        const entry *e = &entries.items[i];
        char *path = join(folder, e->name), *below = join(below_out_dir, e->name);
        if (e->kind == ENTRY_FOLDER && !is_out_dir(p, path))
            add_folder(p, path, below);
        else if (is_module_file(e, path))
            add_file(p, path, below);
        free(path);
        free(below);
        free(e->name);
    }
    free(entries.items);
}

/* A file keeps only its own name, so no `..` in its path can lead out of the output folder. */
static void add_path(planner *p, const char *path)
{
    if (strcmp(path, "-") == 0 && !p->out_dir) {
        add_file(p, path, path);
        return;
    }
    entry_info info;
    int error = inspect_path(path, &info);
    if (error) {
        add_problem(p, path, "cannot read it: ", error_text(error));
    } else if (info.kind == ENTRY_FOLDER) {
        size_t before = p->plan.count;
        add_folder(p, path, "");
        if (p->plan.count == before)
            add_problem(p, path, "there is no .spv file in this folder or below it", "");
    } else {
        add_file(p, path, last_name(path));
    }
}

/* Drops blanks from the end, and then the quotes that Windows' "Copy as path" adds. */
static void trim(char **start, char **end)
{
    while (*end > *start && ((*end)[-1] == ' ' || (*end)[-1] == '\t'))
        --*end;
    if (*end - *start >= 2 && **start == '"' && (*end)[-1] == '"') {
        ++*start;
        --*end;
    }
}

/* A line is trimmed, unless a file has that very name. */
static void add_line(planner *p, char *line)
{
    char *start = line, *end = line + strlen(line);
    trim(&start, &end);
    entry_info info;
    if (start == end)
        return;
    if (*end && inspect_path(line, &info) != 0) {
        *end = 0;
        line = start;
    }
    add_path(p, line);
}

static void add_list(planner *p, const char *list)
{
    const size_t limit = (size_t)256 << 20;
    file_data data;
    int error = read_text_file(list, limit, &data);
    if (error == EILSEQ)
        add_problem(p, list, "this list is not UTF-8 text with one path on each line; is it UTF-16?", "");
    else if (error)
        add_problem(p, list, "cannot read this list: ", error_text(error));
    for (size_t at = 0, length; at < data.size; at += length + 1) {
        length = strcspn(data.bytes + at, "\r\n");
        data.bytes[at + length] = 0;
        add_line(p, data.bytes + at);
    }
    free(data.bytes);
}

static int by_output(const void *a, const void *b)
{
    const plan_item *x = *(plan_item *const *)a, *y = *(plan_item *const *)b;
    int order = compare_paths(x->output, y->output);
    return order ? order : (x > y) - (x < y);
}

static void set_clash(plan_item *item, const plan_item *other)
{
    if (item->problem)
        return;
    char *start = concat("its output ", item->output, " is also the output of ");
    item->problem = concat(start, other->input, "");
    free(start);
}

/* Neither input is written: either choice could be the wrong one. */
static void refuse_clashes(plan *p)
{
    plan_item **sorted = checked(calloc(p->count + 1, sizeof(plan_item *)));
    size_t count = 0;
    for (size_t i = 0; i < p->count; i++)
        if (p->items[i].output)
            sorted[count++] = &p->items[i];
    qsort(sorted, count, sizeof(plan_item *), by_output);
    for (size_t i = 1; i < count; i++)
        if (compare_paths(sorted[i - 1]->output, sorted[i]->output) == 0) {
            set_clash(sorted[i - 1], sorted[i]);
            set_clash(sorted[i], sorted[i - 1]);
        }
    free(sorted);
}

plan make_plan(const command *c)
{
    planner p = {.out_dir = c->out_dir};
    p.out_dir_exists = c->out_dir && inspect_path(c->out_dir, &p.out_dir_info) == 0;
    for (int i = 0; i < c->input_count; i++) {
        if (c->inputs[i][0] == '@')
            add_list(&p, c->inputs[i] + 1);
        else
            add_path(&p, c->inputs[i]);
    }
    refuse_clashes(&p.plan);
    return p.plan;
}

void free_plan(plan *p)
{
    for (size_t i = 0; i < p->count; i++) {
        free(p->items[i].input);
        free(p->items[i].output);
        free(p->items[i].problem);
    }
    free(p->items);
}
