#include "legalize/out_dir.h"

#include "legalize/paths.h"
#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* `root` is a real path that ends in a slash. A link that leads nowhere could lead anywhere. */
static bool leads_out(const char *path, const char *root)
{
    if (!is_link(path))
        return false;
    char *real = real_path(path), *with_slash = real ? join(real, "") : NULL;
    bool is_inside = real && strncmp(with_slash, root, strlen(root)) == 0;
    free(with_slash);
    free(real);
    return !is_inside;
}

static char *escape_problem(const char *link)
{
    return concat("its output would leave --out-dir through the link ", link, "");
}

static char *folder_problem(const char *path, int error)
{
    char *start = concat("cannot make the folder ", path, ": ");
    char *problem = concat(start, error_text(error), "");
    free(start);
    return problem;
}

/* Makes the folder, after any missing ones above it. It starts from the end of the path, since the start may
 * be a drive or a server. Returns the problem, if any. */
static char *make_out_dir(const char *path)
{
    int error = make_folder(path);
    size_t name_start = (size_t)(last_name(path) - path);
    if (error == ENOENT && name_start > 1) {
        char *parent = duplicate(path);
        parent[name_start - 1] = 0;
        char *problem = make_out_dir(parent);
        free(parent);
        if (problem)
            return problem;
        error = make_folder(path);
    }
    return error && error != EEXIST ? folder_problem(path, error) : NULL;
}

/* Makes each folder that ends at a slash after path[start]. Returns the problem, if any. */
static char *make_folders(char *path, size_t start, const char *root)
{
    char *problem = NULL;
    for (char *slash = path + start; !problem && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        int error = make_folder(path);
        if (error && error != EEXIST)
            problem = folder_problem(path, error);
        else if (error && root && leads_out(path, root))
            problem = escape_problem(path);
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
    char *prefix = join(out_dir, ""), *real = real_path(out_dir);
    char *root = real ? join(real, "") : NULL; /* NULL for a new folder, which holds no links. */
    char *problem = real ? NULL : make_out_dir(out_dir);
    const char *previous = prefix;
    for (plan_item *item = p->items; item < p->items + p->count; item++) {
        if (item->problem)
            continue;
        size_t made = shared_folder_end(item->output, previous, strlen(prefix) - 1);
        item->problem = problem ? duplicate(problem) : make_folders(item->output, made, root);
        if (!item->problem && root && leads_out(item->output, root))
            item->problem = escape_problem(item->output);
        if (!item->problem)
            previous = item->output;
    }
    free(problem);
    free(root);
    free(real);
    free(prefix);
}
