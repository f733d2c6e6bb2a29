# Two devices that cannot share native code; the second has no double precision.
version: 1
per_device:
  - {architecture: pvc}
  - {architecture: tgllp, fp64: false}
