"""Makes a pipeline's bind groups from the JSON reports of its stages, with no reflection library.

Copy this file. The same few lines work in any WebGPU API."""

import struct
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
STAGE_BITS = {"vertex": 1, "fragment": 2, "compute": 4}


def merged_bindings(reports: list[Json]) -> list[Json]:
    """One entry for each binding, which serves every stage that has it."""
    merged: dict[tuple[int, int], Json] = {}
    for new in (binding for report in reports for binding in report["bindings"]):
        old = merged.setdefault((new["set"], new["binding"]), dict(new))
        old["stages"] = sorted({*old["stages"], *new["stages"]})
        old["min_size"] = max(old["min_size"], new["min_size"])
        if old["access"] != new["access"]:
            old["access"] = "read-write"
        if new["sample_type"] == "float":
            old["sample_type"] = "float"
        if new["sampler_type"] == "non-filtering":
            old["sampler_type"] = "non-filtering"
    return list(merged.values())


def layout_entry(binding: Json) -> Json:
    entry = {"binding": binding["binding"], "visibility": sum(STAGE_BITS[s] for s in binding["stages"])}
    match binding["kind"]:
        case "uniform-buffer":
            entry["buffer"] = {"type": "uniform", "min_binding_size": binding["min_size"]}
        case "storage-buffer":
            kind = "read-only-storage" if binding["access"] == "read-only" else "storage"
            entry["buffer"] = {"type": kind, "min_binding_size": binding["min_size"]}
        case "sampler":
            entry["sampler"] = {"type": binding["sampler_type"]}
        case "sampled-image":
            entry["texture"] = {
                "sample_type": binding["sample_type"],
                "view_dimension": binding["dimension"],
                "multisampled": binding["multisampled"],
            }
        case "storage-image":
            entry["storage_texture"] = {
                "access": binding["access"],
                "format": binding["webgpu_format"],
                "view_dimension": binding["dimension"],
            }
    return entry


def host_buffer(reports: list[Json], push_constants: bytes, values: dict[str, int]) -> bytes:
    """The contents of the binding that has no "input". `values` has BaseVertex and the like, by name."""
    sizes = [binding["min_size"] for binding in merged_bindings(reports) if not binding["input"]]
    data = bytearray(push_constants.ljust(max(sizes, default=0), b"\0"))
    for value in (each for report in reports for each in report["host_values"]):
        struct.pack_into("<i", data, value["offset"], values[value["name"]])
    return bytes(data)


def create_groups(device: Any, reports: list[Json], resource_for: Callable[[Json], Any]) -> tuple[Any, list]:
    """The pipeline layout, and a bind group for each set. `resource_for` gives what goes at a binding."""
    bindings = merged_bindings(reports)
    layouts, groups = [], []
    for number in range(max((binding["set"] for binding in bindings), default=-1) + 1):
        members = [binding for binding in bindings if binding["set"] == number]
        layouts.append(device.create_bind_group_layout(entries=[layout_entry(each) for each in members]))
        entries = [{"binding": each["binding"], "resource": resource_for(each)} for each in members]
        groups.append(device.create_bind_group(layout=layouts[-1], entries=entries))
    return device.create_pipeline_layout(bind_group_layouts=layouts), groups
