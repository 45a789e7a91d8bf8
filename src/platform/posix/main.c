#include "platform/output.h"
#include "platform/process.h"

int main(int argc, char **argv)
{
    guard_writes();
    return program_main(argc, argv);
}
