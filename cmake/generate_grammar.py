"""Turns SPIRV-Headers' grammar files into the C tables behind src/ir/grammar.h.

Usage: generate_grammar.py DIRECTORY OUTPUT
"""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The grammar files do not say under which name a set is imported. A name that ends in a dot is a prefix.
IMPORT_NAMES = {
    "glsl.std.450": "GLSL.std.450",
    "opencl.std.100": "OpenCL.std",
    "debuginfo": "DebugInfo",
    "opencl.debuginfo.100": "OpenCL.DebugInfo.100",
    "nonsemantic.shader.debuginfo": "NonSemantic.Shader.DebugInfo.",
    "nonsemantic.shader.debuginfo.100": "NonSemantic.Shader.DebugInfo.",
    "nonsemantic.clspvreflection": "NonSemantic.ClspvReflection.",
    "nonsemantic.vkspreflection": "NonSemantic.VkspReflection.",
    "nonsemantic.debugprintf": "NonSemantic.DebugPrintf",
    "nonsemantic.debugbreak": "NonSemantic.DebugBreak",
    "tosa.001000.1": "TOSA.001000.1",
    "arm.motion-engine.100": "Arm.MotionEngine.100",
}

FORMS = {
    "Id": "ID",
    "Literal": "LITERAL",
    "ValueEnum": "VALUE_ENUM",
    "BitEnum": "BIT_ENUM",
    "LiteralString": "STRING",
    "LiteralContextDependentNumber": "NUMBER",
    "LiteralExtInstInteger": "EXT_OPCODE",
    "LiteralSpecConstantOpInteger": "SPEC_OPCODE",
    "PairLiteralIntegerIdRef": "LITERAL_ID",
    "PairIdRefLiteralInteger": "ID_LITERAL",
    "PairIdRefIdRef": "ID_ID",
}

CLASSES = {
    "Type-Declaration": "TYPE",
    "Constant-Creation": "CONSTANT",
    "Annotation": "ANNOTATION",
    "Debug": "DEBUG",
    "Memory": "MEMORY",
    "Image": "IMAGE",
    "Conversion": "CONVERSION",
    "Composite": "COMPOSITE",
    "Arithmetic": "ARITHMETIC",
    "Bit": "BIT",
    "Relational_and_Logical": "RELATIONAL",
    "Derivative": "DERIVATIVE",
    "Control-Flow": "CONTROL_FLOW",
    "Atomic": "ATOMIC",
    "Barrier": "BARRIER",
    "Group": "GROUP",
    "Non-Uniform": "GROUP",
}

QUANTITIES = {None: "GRAMMAR_ONE", "?": "GRAMMAR_OPTIONAL", "*": "GRAMMAR_ANY"}


def value_of(item: Json) -> int:
    return int(str(item.get("opcode", item.get("value"))), 0)


def class_of(item: Json) -> str:
    """Vendors' types and constants are filed as reserved, so their names decide."""
    name = item.get("opname", "")
    if name.startswith("OpType"):
        return "TYPE"
    if name.startswith(("OpConstant", "OpSpecConstant")):
        return "CONSTANT"
    return CLASSES.get(item.get("class", ""), "OTHER")


def version_of(item: Json) -> int:
    version = item.get("version", "1.0")
    if version == "None":
        return 0xFFFFFFFF
    major, minor = version.split(".")
    return int(major) << 16 | int(minor) << 8


class Tables:
    def __init__(self, core: Json) -> None:
        self.text = bytearray()
        self.strings: dict[str, int] = {}
        self.operands: list[str] = []
        self.numbers: list[int] = []
        self.entries: list[str] = []
        self.aliases: list[str] = []
        self.kinds: list[str] = []
        capabilities = next(k for k in core["operand_kinds"] if k["kind"] == "Capability")
        self.capabilities = {
            name: value_of(e)
            for e in capabilities["enumerants"]
            for name in [e["enumerant"], *e.get("aliases", [])]
        }

    def string(self, text: str) -> int:
        if text not in self.strings:
            self.strings[text] = len(self.text)
            self.text += text.encode() + b"\0"
        return self.strings[text]

    def add_entry(self, item: Json, kinds: dict[str, int]) -> None:
        listed: list[Json] = item.get("operands") or item.get("parameters") or []
        names = [operand["kind"] for operand in listed]
        operands = [
            f"{{{kinds[operand['kind']]},{QUANTITIES[operand.get('quantifier')]}}}"
            for operand in listed
            if operand["kind"] not in ("IdResultType", "IdResult")
        ]
        capabilities = [
            self.capabilities[name] for name in item.get("capabilities", []) if name in self.capabilities
        ]
        extensions = [self.string(name) for name in item.get("extensions", [])]
        self.aliases += [f"{{{self.string(alias)},{len(self.entries)}}}" for alias in item.get("aliases", [])]
        fields: list[int | str] = [
            f"{value_of(item)}u",
            self.string(item.get("opname") or item["enumerant"]),
            f"{version_of(item)}u",
            len(self.operands),
            len(self.numbers),
            len(self.numbers) + len(capabilities),
            len(operands),
            len(capabilities),
            len(extensions),
            f"GRAMMAR_CLASS_{class_of(item)}",
            int("IdResultType" in names),
            int("IdResult" in names),
        ]
        self.entries.append("{" + ",".join(map(str, fields)) + "}")
        self.operands += operands
        self.numbers += capabilities + extensions

    def add_kind(self, name: str, form: str, items: list[Json], kinds: dict[str, int]) -> None:
        first = len(self.entries)
        for item in sorted(items, key=value_of):
            self.add_entry(item, kinds)
        self.kinds.append(f"{{{self.string(name)},{first},{len(items)},GRAMMAR_{form}}}")

    def add_operand_kinds(self, listed: list[Json], outer: dict[str, int]) -> dict[str, int]:
        kinds = outer | {kind["kind"]: len(self.kinds) + i for i, kind in enumerate(listed)}
        for kind in listed:
            form = FORMS.get(kind["kind"]) or FORMS[kind["category"]]
            self.add_kind(kind["kind"], form, kind.get("enumerants", []), kinds)
        return kinds


def array(declaration: str, items: list[str] | list[int]) -> str:
    return f"const {declaration}[] = {{\n" + ",\n".join(map(str, items)) + "};\n"


def generate(directory: Path) -> str:
    core = json.loads((directory / "spirv.core.grammar.json").read_bytes())
    tables = Tables(core)
    # src/ir/grammar.h fixes the numbers of these two kinds. The other kinds of id come next.
    fixed = {"LiteralInteger": 0, "IdRef": 1}
    listed = sorted(core["operand_kinds"], key=lambda k: (fixed.get(k["kind"], 2), k["category"] != "Id"))
    kinds = tables.add_operand_kinds(listed, {})
    id_kind_count = sum(kind["category"] == "Id" for kind in listed)

    by_opcode = [0] * (max(map(value_of, core["instructions"])) + 1)
    for instruction in core["instructions"]:
        by_opcode[value_of(instruction)] = len(tables.entries) + 1
        tables.add_entry(instruction, kinds)

    stems = [
        path.name[len("extinst.") : -len(".grammar.json")]
        for path in directory.glob("extinst.*.grammar.json")
    ]
    for stem in sorted(stems):
        grammar = json.loads((directory / f"extinst.{stem}.grammar.json").read_bytes())
        name = IMPORT_NAMES.get(stem, stem.replace("spv-amd-", "SPV_AMD_").replace("-", "_"))
        own_kinds = tables.add_operand_kinds(grammar.get("operand_kinds", []), kinds)
        tables.add_kind(name, "EXT_OPCODE", grammar["instructions"], own_kinds)

    return (
        '/* Generated by generate_grammar.py. */\n#include "ir/grammar.h"\n'
        + array("char grammar_text", list(tables.text))
        + array("grammar_operand grammar_operand_table", tables.operands)
        + array("uint32_t grammar_number_table", tables.numbers)
        + array("grammar_entry grammar_entry_table", tables.entries)
        + array("grammar_alias grammar_alias_table", tables.aliases)
        + array("grammar_kind grammar_kind_table", tables.kinds)
        + array("uint16_t grammar_opcode_table", by_opcode)
        + f"const uint32_t grammar_alias_count = {len(tables.aliases)};\n"
        + f"const uint32_t grammar_kind_count = {len(tables.kinds)};\n"
        + f"const uint32_t grammar_id_kind_count = {id_kind_count};\n"
        + f"const uint32_t grammar_opcode_count = {len(by_opcode)};\n"
    )


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(generate(Path(sys.argv[1])))
