version: 1
title: A sub-group operation after an if/else, in a branch that only one sub-group takes
class: advisory
# Not every device has sub-groups of 16.
steps:
  - create:
      name: app
      inputs:
        - text: |
            ; spirv-version: 1.2
            OpCapability Addresses
            OpCapability Kernel
            OpCapability Int64
            OpCapability Groups
            OpCapability SubgroupDispatch
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %k "k" %group_id %lane_id
            OpExecutionMode %k SubgroupSize 16
            OpDecorate %group_id BuiltIn SubgroupId
            OpDecorate %lane_id BuiltIn SubgroupLocalInvocationId
            %void = OpTypeVoid
            %bool = OpTypeBool
            %u32 = OpTypeInt 32 0
            %input = OpTypePointer Input %u32
            %global = OpTypePointer CrossWorkgroup %u32
            %type = OpTypeFunction %void %global
            %zero = OpConstant %u32 0
            %one = OpConstant %u32 1
            %three = OpConstant %u32 3
            %group_id = OpVariable %input Input
            %lane_id = OpVariable %input Input
            %k = OpFunction %void None %type
            %out = OpFunctionParameter %global
            %entry = OpLabel
            %group = OpLoad %u32 %group_id
            %is_first = OpIEqual %bool %group %zero
            OpBranchConditional %is_first %first %end
            %first = OpLabel
            %lane = OpLoad %u32 %lane_id
            %is_low = OpULessThan %bool %lane %three
            OpBranchConditional %is_low %low %high
            %low = OpLabel
            OpBranch %join
            %high = OpLabel
            OpBranch %join
            %join = OpLabel
            %value = OpPhi %u32 %one %low %zero %high
            %sum = OpGroupIAdd %u32 %three Reduce %value
            %cell = OpInBoundsPtrAccessChain %global %out %lane
            OpStore %cell %sum
            OpBranch %end
            %end = OpLabel
            OpReturn
            OpFunctionEnd
  - launch: {module: app, kernel: k, items: 32, group: 32, args: [{u32: {fill: 0, count: 16}, expect: {fill: 3, count: 16}}]}
