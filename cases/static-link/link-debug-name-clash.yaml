version: 1
title: An export is found although a private function has its name as a debug name
class: spec
rules: [link-debug-name-clash]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs:
        - import-fn.spvasm
        - text: |
            ; spirv-version: 1.2
            OpCapability Addresses
            OpCapability Linkage
            OpCapability Kernel
            OpMemoryModel Physical64 OpenCL
            OpName %private "foo"
            OpDecorate %foo LinkageAttributes "foo" Export
            %u32 = OpTypeInt 32 0
            %t_fn = OpTypeFunction %u32 %u32
            %wrong = OpConstant %u32 0x5a5a0011
            %right = OpConstant %u32 0x5a5a0010
            %private = OpFunction %u32 None %t_fn
            %private_x = OpFunctionParameter %u32
            %private_entry = OpLabel
            OpReturnValue %wrong
            OpFunctionEnd
            %foo = OpFunction %u32 None %t_fn
            %foo_x = OpFunctionParameter %u32
            %foo_entry = OpLabel
            OpReturnValue %right
            OpFunctionEnd
    expect: {imports: false}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
