"""Runs kernels on the first OpenCL device, in the Python that has PoCL.

Each line of standard input is the path of a module whose kernel `run` takes a global and a local buffer.
Each line of output is what the global one holds afterwards, as JSON, or a string that says what went wrong.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

WORK_ITEMS = 4
INPUT = np.arange(64, dtype=np.int32)


def run(context, queue, module):
    kernel = cl.Kernel(cl.Program(context, module).build(), "run")
    data = INPUT.copy()
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
    kernel(queue, (WORK_ITEMS,), (WORK_ITEMS,), buffer, cl.LocalMemory(INPUT.nbytes))
    cl.enqueue_copy(queue, data, buffer)
    return data.tolist()


def main():
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    for line in sys.stdin:
        try:
            result = run(context, queue, Path(line.rstrip("\n")).read_bytes())
        except cl.Error as error:
            result = str(error)
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
