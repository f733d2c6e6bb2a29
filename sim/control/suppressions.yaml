# Known faults of shipped libraries. Each reason is the evidence that the fault is real and that
# the library's results do not depend on it.
version: 1
suppressions: []
