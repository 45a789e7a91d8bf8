/* For the type of a directory entry, which saves a system call for each file. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "legalize/plan.h"

#include "common/files.h"
#include "legalize/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    plan plan;
    const char *out_dir;
    struct stat out_dir_info;
    bool out_dir_exists;
} planner;

static plan_item *add_item(plan *p, const char *input)
{
    if (p->count == p->capacity) {
        p->capacity = 2 * p->capacity + 64;
        p->items = checked(realloc(p->items, p->capacity * sizeof *p->items));
    }
    p->items[p->count] = (plan_item){.input = checked(strdup(input))};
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

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Links to folders are not followed, since they can form loops. Nor is the output folder entered, or a second
 * run would take the outputs of the first. */
static bool is_input_folder(const planner *p, const struct dirent *entry, const char *path)
{
    struct stat info;
    if ((entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN) || strcmp(entry->d_name, ".") == 0 ||
        strcmp(entry->d_name, "..") == 0 || lstat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return false;
    return !p->out_dir_exists || info.st_dev != p->out_dir_info.st_dev ||
           info.st_ino != p->out_dir_info.st_ino;
}

/* Not a pipe or device that happens to have the name: nobody asked us to wait on it. */
static bool is_module_file(const struct dirent *entry, const char *path)
{
    struct stat info;
    return ends_with(entry->d_name, ".spv") &&
           (entry->d_type == DT_REG || stat(path, &info) != 0 || S_ISREG(info.st_mode));
}

/* The system's limit on a path's length bounds the recursion. */
static void add_folder(planner *p, const char *folder,
                       const char *below_out_dir) /* NOLINT(misc-no-recursion) */
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0) {
        add_problem(p, folder, "cannot read it: ", strerror(errno));
        return;
    }
    for (int i = 0; i < count; i++) {
        char *path = join(folder, entries[i]->d_name), *below = join(below_out_dir, entries[i]->d_name);
        if (is_input_folder(p, entries[i], path))
            add_folder(p, path, below);
        else if (is_module_file(entries[i], path))
            add_file(p, path, below);
        free(path);
        free(below);
        free(entries[i]);
    }
    free(entries);
}

/* A file keeps only its own name, so no `..` in its path can lead out of the output folder. */
static void add_path(planner *p, const char *path)
{
    struct stat info;
    if (strcmp(path, "-") == 0 && !p->out_dir) {
        add_file(p, path, path);
    } else if (stat(path, &info) != 0) {
        add_problem(p, path, "cannot read it: ", strerror(errno));
    } else if (S_ISDIR(info.st_mode)) {
        size_t before = p->plan.count;
        add_folder(p, path, "");
        if (p->plan.count == before)
            add_problem(p, path, "there is no .spv file in this folder or below it", "");
    } else {
        const char *slash = strrchr(path, '/');
        add_file(p, path, slash ? slash + 1 : path);
    }
}

/* Blanks at the end of a line are a mistake, unless a file has that very name. */
static void add_line(planner *p, char *line)
{
    char *end = line + strlen(line);
    while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    if (*end && access(line, F_OK) != 0)
        *end = 0;
    if (*line)
        add_path(p, line);
}

static void add_list(planner *p, const char *list)
{
    const size_t limit = (size_t)256 << 20;
    file_data data;
    int error = read_file(list, limit, &data);
    if (error) {
        add_problem(p, list, "cannot read this list: ", strerror(error));
    } else if (strlen(data.bytes) != data.size) {
        add_problem(p, list, "this list is not UTF-8 text with one path on each line; is it UTF-16?", "");
    } else {
        char *text = data.bytes + (strncmp(data.bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0), *rest;
        for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
            add_line(p, line);
    }
    free(data.bytes);
}

static int by_output(const void *a, const void *b)
{
    const plan_item *x = *(plan_item *const *)a, *y = *(plan_item *const *)b;
    int order = strcmp(x->output, y->output);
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
        if (strcmp(sorted[i - 1]->output, sorted[i]->output) == 0) {
            set_clash(sorted[i - 1], sorted[i]);
            set_clash(sorted[i], sorted[i - 1]);
        }
    free(sorted);
}

plan make_plan(const command *c)
{
    planner p = {.out_dir = c->out_dir};
    p.out_dir_exists = c->out_dir && stat(c->out_dir, &p.out_dir_info) == 0;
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
