# The libraries that building needs. Keep spirv-tools at the version of test.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libvulkan-headers=1.4.341
  - spirv-headers=1.4.350
  - spirv-tools=2026.2
