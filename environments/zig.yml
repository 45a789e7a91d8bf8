# The compiler of scripts/cross macos.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - zig=0.15.2
