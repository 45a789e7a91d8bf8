/* For the type of a directory entry, which saves a system call for each file. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "legalize/plan.h"

#include "common/escape.h"
#include "common/files.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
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

static void *checked(void *memory)
{
    if (!memory) {
        print_error(stderr, PROGRAM, "out of memory");
        exit(EXIT_FAILED);
    }
    return memory;
}

static char *concat(const char *a, const char *b, const char *c)
{
    char *text = checked(malloc(strlen(a) + strlen(b) + strlen(c) + 1));
    stpcpy(stpcpy(stpcpy(text, a), b), c);
    return text;
}

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static char *join(const char *folder, const char *name)
{
    return concat(folder, !*folder || ends_with(folder, "/") ? "" : "/", name);
}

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

/* Blanks at the end of a line are a slip, unless a file has that very name. */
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

/* `root` has no links in it. A link that leads nowhere could lead anywhere. */
static bool leads_out(const char *path, const char *root)
{
    struct stat info;
    if (lstat(path, &info) != 0 || !S_ISLNK(info.st_mode))
        return false;
    char real[PATH_MAX];
    size_t length = strlen(root);
    return !realpath(path, real) || strncmp(real, root, length) != 0 ||
           (length > 1 && real[length] != '/' && real[length] != 0);
}

static char *escape_problem(const char *link)
{
    return concat("its output would leave --out-dir through the link ", link, "");
}

/* Makes each folder that ends at a slash after path[start]. Returns the problem, if any. */
static char *make_folders(char *path, size_t start, const char *root)
{
    char *problem = NULL;
    for (char *slash = path + start; !problem && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        int error = mkdir(path, 0777) == 0 ? 0 : errno;
        if (error && error != EEXIST) {
            char *start_of_text = concat("cannot make the folder ", path, ": ");
            problem = concat(start_of_text, strerror(error), "");
            free(start_of_text);
        } else if (error && root && leads_out(path, root)) {
            problem = escape_problem(path);
        }
        *slash = '/';
    }
    return problem;
}

/* Where the last folder that two paths share ends, and at least `least`. */
static size_t shared_folder_end(const char *a, const char *b, size_t least)
{
    for (size_t i = least; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            least = i;
    return least;
}

void prepare_outputs(plan *p, const char *out_dir)
{
    char root[PATH_MAX], *prefix = join(out_dir, "");
    bool existed = realpath(out_dir, root) != NULL; /* If not, it holds no links. */
    char *problem = existed ? NULL : make_folders(prefix, 0, NULL);
    const char *previous = prefix;
    for (plan_item *item = p->items; item < p->items + p->count; item++) {
        if (item->problem)
            continue;
        size_t made = shared_folder_end(item->output, previous, strlen(prefix) - 1);
        item->problem =
            problem ? checked(strdup(problem)) : make_folders(item->output, made, existed ? root : NULL);
        if (!item->problem && existed && leads_out(item->output, root))
            item->problem = escape_problem(item->output);
        if (!item->problem)
            previous = item->output;
    }
    free(problem);
    free(prefix);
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
