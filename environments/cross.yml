# The headers of build.yml, at the same versions, for scripts/cross. Its SPIRV-Tools is for Linux on x86-64.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libvulkan-headers=1.4.341
  - spirv-headers=1.4.350
