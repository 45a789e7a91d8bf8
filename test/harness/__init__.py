"""What the tests and benchmarks share. docs/testing.md is the guide."""

from .config import BUILD, ROOT, SHARED, SPV_COOPVEC_MATRIX, SPV_LEGALIZE, program, seeds
from .connection import DeviceError, device
from .resources import Address, Buffer, Image, Sampler, TexelBuffer
from .tools import (
    ToolError,
    assemble,
    compile_glsl,
    disassemble,
    execute,
    is_valid,
    legalize,
    output_of,
    refusal,
    spv_coopvec_matrix,
    spv_legalize,
    validate,
)
from .translator import check_translation
from .vulkan import Session, run
