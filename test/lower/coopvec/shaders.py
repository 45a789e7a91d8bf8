"""Pieces of the generated GLSL shaders."""

import functools
import os
import re

import numpy as np

from harness import Address, Buffer, assemble, compile_glsl, disassemble, legalize, run, validate
from harness.connection import Connection, use_device
from harness.layer import VALIDATION, layer_environment

# COOPVEC_SEEDS=100 makes a long run of the random tests.
SEEDS = int(os.environ.get("COOPVEC_SEEDS", "0"))

HEADER = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shared_memory_block : enable
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require
"""

# glslang cannot store 64-bit components, or name an array in a struct: test/spv/lower/coopvec has those.
GLSL = {f"f{bits}": f"float{bits}_t" for bits in (16, 32)}
GLSL |= {f"s{bits}": f"int{bits}_t" for bits in (8, 16, 32)}
GLSL |= {f"u{bits}": f"uint{bits}_t" for bits in (8, 16, 32)}


@functools.cache
def layer_runner(sums, matrix_format):
    return Connection(layer_environment(VALIDATION, sums=sums, matrix_format=matrix_format, force=1))


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def lower(module, *flags, env="vulkan1.3"):
    lowered = legalize(module, *flags, env=env)
    validate(lowered, env)
    text = disassemble(lowered, "--raw-id")
    assert not re.search(r"Op\w*(Cooperative|VectorId|Replicate)|Capability Cooperative|\"SPV_NV_coop", text)
    assert "-O" in flags or legalize(lowered, *flags, env=env) == lowered
    return lowered


def without_denorm_preserve(module):
    """lavapipe keeps subnormals, but does not offer the mode that says so."""
    return assemble(re.sub(r".*DenormPreserve.*\n", "", disassemble(module)))


class Shader:
    """Collects declarations, statements and resources. `id` is the invocation's index."""

    through_layer = False  # See conftest.py.

    def __init__(self, invocations, groups=1, matrix_format=1):
        self.invocations, self.groups, self.matrix_format = invocations, groups, matrix_format
        self.declarations, self.statements = [], []
        self.bindings, self.addresses, self.spec = {}, [], {}

    def constant(self, value, specialized, default=1):
        """A literal, or a specialization constant that has another value until the pipeline is made."""
        if not specialized:
            return str(value).lower()
        number = len(self.spec)
        self.spec[number] = value if isinstance(value, bool) else int(value)
        kind, default = ("bool", "false") if isinstance(value, bool) else ("int", default)
        self.declarations.append(f"layout(constant_id = {number}) const {kind} c{number} = {default};")
        return f"c{number}"

    def at_run_time(self, value):
        """An expression with that value, which no compiler can know."""
        return f"(gl_NumWorkGroups.z * {value})"

    def memory(self, data, kind="buffer", element="uint", skip=0, qualifier=""):
        """An array that holds the bytes of `data` from `skip` bytes into its block on.

        Returns its GLSL name, and a function from the results of a run to its bytes."""
        name = f"m{len(self.declarations)}"
        data = np.ascontiguousarray(data).reshape(-1).view(np.uint8)
        buffer = Buffer(np.concatenate([np.zeros(skip, np.uint8), data]))
        members = f"layout(offset = {skip}) {element} data[];"
        binding = len(self.bindings)
        if kind == "physical":
            self.declarations.append(f"layout(buffer_reference) {qualifier} buffer B{name} {{ {members} }};")
            self.addresses.append((name, Address(buffer, 0)))
            array = f"push.{name}.data"
        elif kind == "descriptors":
            self.declarations.append(
                f"layout(binding = {binding}) {qualifier} buffer B{name} {{ {members} }} {name}[2];"
            )
            self.bindings[binding] = [Buffer(np.zeros(4, np.uint32)), buffer]
            array = f"{name}[nonuniformEXT({self.at_run_time(1)})].data"
        else:
            array = f"{name}.data"
            self.declarations.append(
                f"layout(binding = {binding}) {qualifier} buffer B{name} {{ {members} }} {name};"
            )
            self.bindings[binding] = buffer
        return array, lambda results: results[buffer][skip:]

    def source(self):
        lines = [HEADER, f"layout(local_size_x = {self.invocations}) in;", *self.declarations]
        if self.addresses:
            members = " ".join(f"B{name} {name};" for name, _ in self.addresses)
            lines.append(f"layout(push_constant) uniform Push {{ {members} }} push;")
        return "\n".join(
            [*lines, "void main() {", "uint id = gl_GlobalInvocationID.x;", *self.statements, "}"]
        )

    def run(self, *flags, env="vulkan1.3", frozen=False, debug=False):
        spec = self.spec
        if self.matrix_format != 1:
            flags += (f"--coopvec-matrix-format={self.matrix_format}",)
        if frozen:
            flags += tuple(f"--spec-const={number}={str(value).lower()}" for number, value in spec.items())
            spec = {}
        module = compile_glsl(self.source(), "comp", env, *(["-gV"] if debug else []))
        self.lowered = lower(module, *flags, env=env)
        push = [each for _, each in self.addresses]
        if self.through_layer and not any("align" in flag for flag in flags):
            sums = "f16" if "--coopvec-sums=f16" in flags else "f32"
            with use_device(layer_runner(sums, self.matrix_format)):
                return run(module, self.bindings, self.groups, push, spec=self.spec)
        has_mode = any("DenormPreserve" in flag for flag in flags)
        runnable = without_denorm_preserve(self.lowered) if has_mode else self.lowered
        return run(runnable, self.bindings, self.groups, push, spec=spec)


ELEMENT_SIZES = {"uint8_t": 1, "float16_t": 2, "int16_t": 2, "uint": 4, "int": 4, "float": 4, "f16vec2": 4}
ELEMENT_SIZES |= {"double": 8, "uint64_t": 8, "uvec4": 16, "vec4": 16, "vec3": 16, "u8vec4": 4}


def random_memory(rng, shader, data, qualifier="", elements=tuple(ELEMENT_SIZES)):
    """Any kind of buffer, element type and position in the block."""
    element = pick(rng, *elements)
    skip = pick(rng, 0, 0, 64, ELEMENT_SIZES[element])
    kind = pick(rng, "buffer", "buffer", "physical", "descriptors")
    return shader.memory(data, kind, element, skip, qualifier)
