version: 1
title: A program that writes past a buffer, and carries on whatever comes of it
class: spec
modes: [build]
steps:
  - create:
      name: app
      inputs:
        - text: |
            OpCapability Addresses
            OpCapability Kernel
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %fill "fill<b>&"
            %file = OpString "my kernels.cl"
            %void = OpTypeVoid
            %u32 = OpTypeInt 32 0
            %one = OpConstant %u32 1
            %pointer = OpTypePointer CrossWorkgroup %u32
            %signature = OpTypeFunction %void %pointer
            %fill = OpFunction %void None %signature
            %out = OpFunctionParameter %pointer
            %entry = OpLabel
            OpLine %file 2 1
            %past = OpPtrAccessChain %pointer %out %one
            OpStore %past %one
            OpReturn
            OpFunctionEnd
  - launch: {module: app, kernel: "fill<b>&", args: [{u32: [0]}]}
    expect: {result: [SUCCESS, DEVICE_LOST]}
