# Two equal devices.
version: 1
devices: 2
