"""Legalizing and optimizing DXC's output for a shader of 96 functions. The peer is slow, and runs once."""

import tempfile
from pathlib import Path

import numpy as np
from measuring import compare_commands, duration, size, table, usage, verdict

from harness import SPV_LEGALIZE, assemble, legalize, program, run, validate
from harness.large_modules import HEADER, function, main

INPUT = Path(__file__).parent / "inputs" / "material-graph.spv"
ENV = "vulkan1.1"


def shade(module: bytes) -> np.ndarray:
    albedo, detail = np.random.default_rng(1).random((2, 4, 4), np.float32)
    albedo[0, 0] = 0.5  # The roughness: above 1, nodes return before they call their children.
    return run(module, {0: albedo, 1: detail, 2: np.zeros((4, 4), np.float32)})[2]


def call_tree(depth: int) -> bytes:
    """Each function passes a pointer into a buffer, typed as a local one, to the next function twice."""
    text = HEADER + main(f"%call = OpFunctionCall %void %f{depth} %word") + function(0, "OpStore %p0 %three")
    for i in range(1, depth + 1):
        calls = (f"%{side}{i} = OpFunctionCall %void %f{i - 1} %p{i}" for side in ("left", "right"))
        text += function(i, "\n".join(calls))
    return assemble(text, ENV)


def compare_optimizing() -> None:
    with tempfile.TemporaryDirectory() as folder:
        our_path, peer_path = Path(folder, "ours.spv"), Path(folder, "peer.spv")
        (ours,) = compare_commands([SPV_LEGALIZE, f"--target-env={ENV}", "-O", INPUT, "-o", our_path])
        flags = ["--skip-validation", "--legalize-hlsl", "-O"]
        peer = usage([program("spirv-opt"), *flags, INPUT, "-o", peer_path])
        sizes = our_path.stat().st_size, peer_path.stat().st_size
    times = {"time": (ours.seconds, peer.seconds), "CPU time": (ours.cpu_seconds, peer.cpu_seconds)}
    table(
        ["", "spv-legalize -O, validating", f"spirv-opt {' '.join(flags)}", "theirs over ours"],
        [[name, duration(a), duration(b), verdict(b / a, at_least=100)] for name, (a, b) in times.items()]
        + [["output", *map(size, sizes), f"{sizes[1] / sizes[0]:.1f}"]],
    )


def measure() -> None:
    with tempfile.TemporaryDirectory() as folder:
        our_path, peer_path = Path(folder, "ours.spv"), Path(folder, "peer.spv")
        (ours,) = compare_commands([SPV_LEGALIZE, f"--target-env={ENV}", INPUT, "-o", our_path])
        flags = ["--skip-validation", "--legalize-hlsl", "--trim-capabilities"]
        peer = usage([program("spirv-opt"), *flags, INPUT, "-o", peer_path])
        our_module, peer_module = our_path.read_bytes(), peer_path.read_bytes()

    rows = [
        ("time", duration, ours.seconds, peer.seconds, 50),
        ("CPU time", duration, ours.cpu_seconds, peer.cpu_seconds, 50),
        ("peak memory", size, ours.peak_bytes, peer.peak_bytes, 3),
        ("output", size, len(our_module), len(peer_module), 4),
    ]
    table(
        ["", "spv-legalize, validating", f"spirv-opt {' '.join(flags)}", "theirs over ours"],
        [[name, show(a), show(b), verdict(b / a, at_least=goal)] for name, show, a, b, goal in rows],
    )

    compare_optimizing()

    tree = call_tree(24)
    growth = len(legalize(tree, env=ENV)) / len(tree)
    print(f"A call tree of 2^24 paths, output over input: {verdict(growth, at_most=3)}", flush=True)

    print("Running both outputs. The driver inlines every call, which takes lavapipe minutes.", flush=True)
    validate(our_module, ENV)
    got, expected = shade(our_module), shade(peer_module)
    assert expected.all()
    np.testing.assert_allclose(got, expected, rtol=1e-5)
    print(f"Both outputs give the same results: they differ by at most {abs(got - expected).max():.2g}.\n")
