# Runs kernels. Apart from test.yml, because PoCL needs an older SPIRV-Tools.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pocl-cpu=7.1
  - pyopencl
