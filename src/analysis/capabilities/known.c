/* A capability belongs here once the grammar and rules.c together state all that needs it. */
#include "analysis/capabilities/required.h"

bool capability_rules_are_known(uint32_t capability)
{
    /* clang-format off */
    static const uint32_t known[] = {
        /* Numbers and their storage. */
        SpvCapabilityFloat16, SpvCapabilityFloat16Buffer, SpvCapabilityFloat64, SpvCapabilityInt8,
        SpvCapabilityInt16, SpvCapabilityInt64, SpvCapabilityInt64Atomics, SpvCapabilityVector16,
        SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityUniformAndStorageBuffer16BitAccess,
        SpvCapabilityStoragePushConstant16, SpvCapabilityStorageInputOutput16,
        SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityUniformAndStorageBuffer8BitAccess,
        SpvCapabilityStoragePushConstant8, SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat32AddEXT,
        SpvCapabilityAtomicFloat64AddEXT, SpvCapabilityAtomicFloat16MinMaxEXT,
        SpvCapabilityAtomicFloat32MinMaxEXT, SpvCapabilityAtomicFloat64MinMaxEXT,
        SpvCapabilityReplicatedCompositesEXT, SpvCapabilityCooperativeVectorNV,
        SpvCapabilityCooperativeVectorTrainingNV,
        /* Pointers and memory. */
        SpvCapabilityVariablePointers, SpvCapabilityVariablePointersStorageBuffer,
        SpvCapabilityGenericPointer, SpvCapabilityAddresses, SpvCapabilityPhysicalStorageBufferAddresses,
        SpvCapabilityVulkanMemoryModelDeviceScope,
        /* Images. */
        SpvCapabilitySampled1D, SpvCapabilityImage1D, SpvCapabilitySampledRect, SpvCapabilityImageRect,
        SpvCapabilitySampledBuffer, SpvCapabilityImageBuffer, SpvCapabilitySampledCubeArray,
        SpvCapabilityImageCubeArray, SpvCapabilityImageMSArray, SpvCapabilityStorageImageMultisample,
        SpvCapabilityStorageImageExtendedFormats, SpvCapabilityStorageImageReadWithoutFormat,
        SpvCapabilityStorageImageWriteWithoutFormat, SpvCapabilityInt64ImageEXT, SpvCapabilityInputAttachment,
        SpvCapabilityImageQuery, SpvCapabilityImageGatherExtended, SpvCapabilityMinLod,
        SpvCapabilitySparseResidency,
        /* Stages and their inputs and outputs. */
        SpvCapabilityKernel, SpvCapabilityLinkage, SpvCapabilityGeometry, SpvCapabilityTessellation,
        SpvCapabilityClipDistance, SpvCapabilityCullDistance, SpvCapabilityDrawParameters,
        SpvCapabilityMultiView, SpvCapabilityTransformFeedback, SpvCapabilityGeometryStreams,
        SpvCapabilityDerivativeControl, SpvCapabilityInterpolationFunction,
        SpvCapabilityDemoteToHelperInvocation, SpvCapabilityStencilExportEXT,
        SpvCapabilityFragmentBarycentricKHR, SpvCapabilityFragmentShadingRateKHR,
        SpvCapabilityFragmentShaderPixelInterlockEXT, SpvCapabilityFragmentShaderSampleInterlockEXT,
        SpvCapabilityFragmentShaderShadingRateInterlockEXT, SpvCapabilityComputeDerivativeGroupLinearKHR,
        SpvCapabilityComputeDerivativeGroupQuadsKHR, SpvCapabilityRayQueryKHR, SpvCapabilityRayTracingKHR,
        SpvCapabilityRayTraversalPrimitiveCullingKHR, SpvCapabilityShaderClockKHR,
        /* Groups. */
        SpvCapabilityGroups, SpvCapabilityGroupNonUniform, SpvCapabilityGroupNonUniformVote,
        SpvCapabilityGroupNonUniformArithmetic, SpvCapabilityGroupNonUniformBallot,
        SpvCapabilityGroupNonUniformShuffle, SpvCapabilityGroupNonUniformShuffleRelative,
        SpvCapabilityGroupNonUniformClustered, SpvCapabilityGroupNonUniformQuad,
        SpvCapabilityGroupNonUniformPartitionedNV, SpvCapabilityGroupNonUniformRotateKHR,
        SpvCapabilityQuadControlKHR,
    };
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i] == capability)
            return true;
    return false;
}
