# For a machine that has no C compiler, CMake, Python or build tool of its own.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.22
  - ninja
  - python=3.12
