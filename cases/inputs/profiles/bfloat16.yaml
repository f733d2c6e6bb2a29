# A device that converts to and from bfloat16 itself.
version: 1
extensions: [ZE_experimental_module_program, ZE_extension_bfloat16_conversions]
