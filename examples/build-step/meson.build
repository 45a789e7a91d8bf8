# The same with Meson, for tools on PATH.
project('build-step')

foreach shader : ['square', 'negate']
  spv = custom_target(input: shader + '.comp', output: shader + '.spv', command: ['glslang', '--quiet', '--target-env', 'vulkan1.3', '@INPUT@', '-o', '@OUTPUT@'])
  custom_target(input: spv, output: '@BASENAME@.legal.spv', command: ['spv-legalize', '--target-env=vulkan1.3', '-O', '@INPUT@', '-o', '@OUTPUT@'], build_by_default: true)
endforeach
