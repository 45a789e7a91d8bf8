"""What a module asks of the application: descriptors, inputs and capabilities."""

import re
from collections import defaultdict
from dataclasses import dataclass

from .tools import disassemble

# VkDescriptorType
SAMPLER, COMBINED_IMAGE_SAMPLER, SAMPLED_IMAGE, STORAGE_IMAGE = range(4)
UNIFORM_TEXEL_BUFFER, STORAGE_TEXEL_BUFFER, UNIFORM_BUFFER, STORAGE_BUFFER = range(4, 8)
ACCELERATION_STRUCTURE = 1000150000

UNBOUNDED_COUNT = 1024


@dataclass(frozen=True)
class Interface:
    entry_points: list[tuple[str, str]]
    """The execution model and the name of each."""
    descriptors: dict[tuple[int, int], tuple[int, int]]
    """From a set and a binding to a VkDescriptorType and a count."""
    inputs: set[str]
    capabilities: set[str]


def _descriptor_type(definition: list[str], is_storage: bool) -> int:
    if definition[0] == "OpTypeImage":
        is_sampled = definition[6] == "1"
        if definition[2] == "Buffer":
            return UNIFORM_TEXEL_BUFFER if is_sampled else STORAGE_TEXEL_BUFFER
        return SAMPLED_IMAGE if is_sampled else STORAGE_IMAGE
    return {
        "OpTypeSampler": SAMPLER,
        "OpTypeSampledImage": COMBINED_IMAGE_SAMPLER,
        "OpTypeAccelerationStructureKHR": ACCELERATION_STRUCTURE,
        "OpTypeStruct": STORAGE_BUFFER if is_storage else UNIFORM_BUFFER,
    }[definition[0]]


def interface_of(module: bytes) -> Interface:
    text = disassemble(module, "--raw-id", "--no-indent").split(" = OpFunction ")[0]
    definitions = {name: words.split() for name, words in re.findall(r"^(%\d+) = (.*)", text, re.MULTILINE)}
    decorations = {
        (name, kind): value
        for name, kind, value in re.findall(r"^OpDecorate (%\d+) (\w+) ?(.*)", text, re.MULTILINE)
    }
    descriptors, inputs = {}, set()
    for name, words in definitions.items():
        if words[0] != "OpVariable":
            continue
        if words[2] == "Input":
            inputs.add(
                decorations.get((name, "BuiltIn")) or f"location {decorations.get((name, 'Location'))}"
            )
        if (name, "Binding") not in decorations:
            continue
        type_, count = definitions[words[1]][2], 1
        while definitions[type_][0] in ("OpTypeArray", "OpTypeRuntimeArray"):
            _, type_, *length = definitions[type_]
            count *= int(definitions[length[0]][2]) if length else UNBOUNDED_COUNT
        is_storage = words[2] == "StorageBuffer" or (type_, "BufferBlock") in decorations
        place = int(decorations.get((name, "DescriptorSet"), 0)), int(decorations[name, "Binding"])
        descriptors[place] = _descriptor_type(definitions[type_], is_storage), count
    return Interface(
        re.findall(r'^OpEntryPoint (\w+) %\d+ "(.*?)"', text, re.MULTILINE),
        descriptors,
        inputs,
        set(re.findall(r"^OpCapability (\w+)", text, re.MULTILINE)),
    )


def visible_effects(module: bytes) -> list:
    """All that reflection sees of variables, specialization constants and the memory model, without ids or names."""
    text = disassemble(module, "--raw-id", "--no-indent").split(" = OpFunction ")[0]
    definitions = dict(re.findall(r"^(%\d+) = (.*)", text, re.MULTILINE))
    decorations = defaultdict(set)
    for name, decoration in re.findall(r"^OpDecorate (%\d+) (.*)", text, re.MULTILINE):
        decorations[name].add(decoration)

    def spelled(name: str) -> str:
        words = definitions[name].split()
        if words[0] == "OpTypeStruct":
            return "struct"
        return " ".join(spelled(word) if word in definitions else word for word in words)

    def described(name: str) -> str:
        return f"{spelled(name)} {sorted(decorations[name])}"

    seen = [
        name
        for name in definitions
        if any(re.match("Binding|SpecId|Location|BuiltIn", each) for each in decorations[name])
    ]
    lists = [
        sorted(described(name) for name in names.split() if name in seen)
        for names in re.findall(r'^OpEntryPoint .*"(.*)', text, re.MULTILINE)
    ]
    return [sorted(map(described, seen)), lists, re.findall(r"^OpMemoryModel \w+ (\w+)", text, re.MULTILINE)]
