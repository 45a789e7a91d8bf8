/* The program around a kernel that llvm_host.py has compiled: its buffers, and the built-ins that it calls.
 */
#include <stddef.h>
#include <stdio.h>

enum { WORDS = 64 };
static int in_global[WORDS], in_local[WORDS];

void run(int *global, int *local);
size_t get_local_id(unsigned dimension) __asm__("_Z12get_local_idj");
int *to_global(int *pointer) __asm__("__to_global");
int *to_local(int *pointer) __asm__("__to_local");

size_t get_local_id(unsigned dimension)
{
    (void)dimension;
    return 0;
}

int *to_global(int *pointer)
{
    return pointer >= in_global && pointer < in_global + WORDS ? pointer : NULL;
}

int *to_local(int *pointer)
{
    return pointer >= in_local && pointer < in_local + WORDS ? pointer : NULL;
}

int main(void)
{
    for (int i = 0; i < WORDS; i++)
        in_global[i] = i;
    run(in_global, in_local);
    for (int i = 0; i < WORDS; i++)
        printf("%d\n", in_global[i]);
    return 0;
}
