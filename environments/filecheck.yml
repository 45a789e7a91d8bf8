# Only llvmdev has FileCheck, and it cannot share an environment with lavapipe's LLVM.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - llvmdev=22.1
