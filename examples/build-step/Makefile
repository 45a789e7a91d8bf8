# The same with Make, for tools on PATH.
all: square.legal.spv negate.legal.spv

%.legal.spv: %.spv ; spv-legalize --target-env=vulkan1.3 -O $< -o $@

%.spv: %.comp ; glslang --quiet --target-env vulkan1.3 $< -o $@
