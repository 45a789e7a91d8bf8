# What the tests and benchmarks run.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cffi
  - glslang=16.6
  - libvulkan-headers=1.4.341
  - libvulkan-loader=1.4.341
  - lit
  - mesa-lavapipe=26.2
  - meson
  - ml_dtypes
  - numpy=2
  - pip
  - pytest
  - python=3.12
  - spirv-tools=2026.2
  - vulkan-validation-layers=1.4.341
