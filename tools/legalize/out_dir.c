#include "legalize/out_dir.h"

#include "legalize/paths.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
