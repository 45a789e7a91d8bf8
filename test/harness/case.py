"""Checks one file of test/spv/. docs/testing.md lists the directives."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .config import program
from .llvm_host import HAS_LLVM, run_on_host
from .resources import FORMATS, Buffer, Image
from .tools import DEFAULT_ENV, assemble, disassemble, is_valid, legalize, output_of, refusal, validate
from .translator import check_translation
from .vulkan import Results, run

TYPES = {f"{kind}{bits}": np.dtype(f"{kind}{bits // 8}") for kind in "ui" for bits in (8, 16, 32, 64)}
TYPES |= {f"f{bits}": np.dtype(f"f{bits // 8}") for bits in (16, 32, 64)}
SIMPLE = (
    "what",
    "env",
    "binary",
    "groups",
    "entry",
    "spec",
    "absent",
    "present",
    "error",
    "expect",
    "kernel",
)
EXPECTATIONS = ("unchanged", "changed-again")

DIRECTIVE = re.compile(r"; ([a-z]+)(?:\((\w+)\))?((?: [^\s:]+(?::\d+\S*)?)*): ?(.*)")
RESOURCE = re.compile(r" (?:(\d+):(\d+)(?:\[(\d+)\])? )?(\w+)(?: (\d+)x(\d+)x(\d+))?(?: (in|out))?")


@dataclass
class Variant:
    """One run of the tool on the case."""

    flags: list[str] = field(default_factory=list)
    prefix: str | None = None


def parse_values(text: str, dtype: np.dtype | type) -> np.ndarray:
    number = float if np.dtype(dtype).kind == "f" else lambda word: int(word, 0)
    return np.array([number(word) for word in text.split()], dtype)


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text()
        self.said: dict[str, list[str]] = {name: [] for name in SIMPLE}
        self.variants: list[Variant] = []
        self.inputs: dict = {}
        self.outputs: list[tuple[tuple[int, int], int | None, np.ndarray]] = []
        self.push: list[np.ndarray] = []
        for line in self.text.split("\n\n")[0].splitlines():
            if found := DIRECTIVE.fullmatch(line):
                self._parse_directive(*found.groups())
            elif re.match(r"; (ssbo|ubo|image|push) (\d+:|[uif]\d)", line):
                raise ValueError(f"malformed directive: {line}")
        if unknown := set(self.said["expect"]) - set(EXPECTATIONS):
            raise ValueError(f"unknown expectation: {unknown}")
        self.variants = self.variants or [Variant()]
        self.env = self._last("env", DEFAULT_ENV)
        self.entry = self._last("entry", "main")
        self.groups = tuple(int(count) for count in self._last("groups", "1").split(","))
        pairs = (word.split("=") for line in self.said["spec"] for word in line.split())
        self.spec = {int(number): float(value) if "." in value else int(value, 0) for number, value in pairs}

    def _last(self, name: str, default: str) -> str:
        return (self.said[name] or [default])[-1]

    def _parse_directive(self, name: str, prefix: str | None, subject: str, value: str) -> None:
        if name in ("ssbo", "ubo", "image", "push") and (found := RESOURCE.fullmatch(subject)):
            self._parse_resource(name, found, value)
        elif subject:
            return  # Prose with a colon in it.
        elif name == "flags":
            self.variants.append(Variant(shlex.split(value), prefix))
        elif name in SIMPLE:
            self.said[name].append(value)
        else:
            raise ValueError(f"unknown directive: {name}")

    def _parse_resource(self, name: str, found: re.Match, text: str) -> None:
        set_number, binding, element, kind, width, height, layers, direction = found.groups()
        values = parse_values(text, FORMATS[kind].dtype if name == "image" else TYPES[kind])
        if name == "push":
            self.push.append(values)
            return
        key = (int(set_number), int(binding))
        if direction == "out":
            self.outputs.append((key, element and int(element), values))
            return
        resource: Buffer | Image = Buffer(values, uniform=name == "ubo")
        if name == "image":
            texels = values.reshape(-1, int(height), int(width), FORMATS[kind].channels)
            resource = Image(texels, kind, "2d-array") if int(layers) else Image(texels[0], kind)
        if element is None:
            self.inputs[key] = resource
        else:
            self.inputs.setdefault(key, []).insert(int(element), resource)

    def module(self) -> bytes:
        if self.said["binary"]:
            return (self.path.parent / self.said["binary"][0]).read_bytes()
        return assemble(self.text, self.env)

    def check(self) -> None:
        module = self.module()
        for variant in self.variants:
            try:
                self._check_variant(module, variant)
            except AssertionError as error:
                raise AssertionError(
                    f"with --target-env={self.env} {shlex.join(variant.flags)}: {error}"
                ) from None

    def _check_variant(self, module: bytes, variant: Variant) -> None:
        flags = variant.flags
        if self.said["error"]:
            message = refusal(module, *flags, env=self.env)
            self._check_text(message, variant, self.said["error"])
            return

        output = legalize(module, *flags, env=self.env)
        self._check_text(disassemble(output), variant, [])
        if "unchanged" in self.said["expect"]:
            assert output == module, f"the module changed:\n{disassemble(output)}"
        if "--skip-validation" in flags:
            return
        self._check_output(module, output, flags, "the output")

        # -O is a bounded search, and a frozen specialization constant cannot be frozen again.
        optimized = bool({"-O", "-Os"} & set(flags))
        once_only = optimized or any(flag.startswith("--spec-const") for flag in flags)
        if not once_only and "changed-again" not in self.said["expect"]:
            again = legalize(output, *flags, env=self.env)
            assert again == output, f"a second run changed\n{disassemble(output)}\nto\n{disassemble(again)}"
        if not optimized:
            reference = module if is_valid(module, self.env) else output
            self._check_output(
                reference, legalize(module, *flags, "-O", env=self.env), flags, "the output of -O"
            )

    def _check_text(self, text: str, variant: Variant, also_present: list[str]) -> None:
        for pattern in self.said["present"] + also_present:
            assert re.search(pattern, text), f"/{pattern}/ is not in:\n{text}"
        for pattern in self.said["absent"]:
            assert not re.search(pattern, text), f"/{pattern}/ must not be in:\n{text}"
        prefixes = ["CHECK"] if re.search(r"\bCHECK(-[A-Z0-9-]+)?:", self.text) else []
        prefixes += [variant.prefix] if variant.prefix else []
        if prefixes:
            output_of(program("FileCheck"), f"--check-prefixes={','.join(prefixes)}", self.path, input=text)

    def _check_output(self, reference: bytes, module: bytes, flags: list[str], what: str) -> None:
        validate(module, self.env, *(flag for flag in flags if flag.endswith("-layout")))
        if self.said["kernel"] and HAS_LLVM:
            expected = [int(word) for word in self.said["kernel"][0].split()]
            got = run_on_host(module)[: len(expected)]
            assert got == expected, f"{what} left {got}, not {expected}:\n{disassemble(module)}"
        if self.outputs:
            self._check_values(module, what, self.entry)
            check_translation(
                reference, module, self.env, lambda each: self._check_values(each, what), self.entry
            )

    def _check_values(self, module: bytes, what: str, entry: str = "main") -> None:
        results = run(module, self.inputs, self.groups, self.push, spec=self.spec, entry=entry)
        try:
            self.compare(results, what)
        except AssertionError as error:
            raise AssertionError(f"{error}:\n{disassemble(module)}") from None

    def compare(self, results: Results, what: str) -> None:
        for key, element, expected in self.outputs:
            got = (results[key] if element is None else results[key][element]).ravel().view(expected.dtype)
            if got.shape == expected.shape and expected.dtype.kind == "f":
                same = np.allclose(got, expected, rtol=1e-6, atol=0, equal_nan=True)
            else:
                same = np.array_equal(got, expected)
            assert same, f"{what} left {got} at {key[0]}:{key[1]}, not {expected}"
