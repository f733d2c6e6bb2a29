"""The libraries: their packages, and how our program for each is built and run."""

from dataclasses import dataclass, field

# Libraries share an environment unless they need different SYCL runtimes. Each line is one `pip install`.
ENVIRONMENTS = {
    "oneapi": [
        "dpnp==0.20.0 scikit-learn-intelex-gpu==2026.2.0 scikit-learn==1.9.1 packaging",
        "impi-rt==2021.18.1 impi-devel==2021.18.1 pyzes==0.1.3",
        # oneCCL asks for a libfabric, which Intel MPI already has.
        "--no-deps oneccl==2022.2.0 onednn==2026.1.0 onednn-devel==2026.1.0",
    ],
    "llama": [
        "cyllama-sycl==0.7.0 gguf intel-sycl-rt==2025.3.2 mkl==2025.3.0 onemkl-sycl-blas==2025.3.0",
        "onednn==2025.3.0 onednn-devel==2025.3.0",
    ],
    "jax": ["jax-oneapi-plugin[with-oneapi]==0.11.2 jax==0.11.2"],
    "compiler": ["--no-deps intel-openmp==2025.3.2 onedpl-devel==2022.10.0"],
}


@dataclass(frozen=True)
class Library:
    """The commands are for the shell, in which $HERE is this folder and $PREFIX the environment."""

    environment: str
    program: str
    build: str = ""
    options: str = ""
    """For `zesim exec`."""
    launcher: str = ""
    ranks: int = 1
    varying: tuple[str, ...] = ()
    """Parts of the lines that differ from run to run, for `zesim compare` to leave out."""
    failing: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The cases that must fail, each with what zesim must then say, and why."""


def python(script: str) -> str:
    return f'python "$HERE/{script}"'


def onednn(environment: str) -> Library:
    build = 'gcc "$HERE/onednn.c" -I "$PREFIX/include" -L "$PREFIX/lib" -ldnnl -Wl,--allow-shlib-undefined -o onednn'
    return Library(environment, "./onednn", build, options="--device skl")


OFFLOAD = "icx -g -O2 -fiopenmp -fopenmp-targets=spir64"
LIBRARIES = {
    "onemkl": Library("oneapi", python("onemkl.py")),
    "onedal": Library("oneapi", python("learning.py")),
    "llama": Library("llama", python("llama.py"), varying=(".gguf", " took ")),
    "jax": Library(
        "jax",
        python("xla.py"),
        failing={"matmul": ("cannot run GPU machine code", "it needs oneDNN's machine code")},
    ),
    "mpi": Library(
        "oneapi",
        "./mpi",
        'gcc "$HERE/mpi.c" -I "$PREFIX/include" -L "$PREFIX/lib" -lmpi -lze_loader -o mpi',
        launcher='env I_MPI_ROOT="$PREFIX" I_MPI_OFFLOAD=1 I_MPI_FABRICS=shm mpiexec -n 2',
        ranks=2,
    ),
    "oneccl": Library(
        "oneapi",
        python("oneccl.py"),
        options="--device dual",
        launcher="mpiexec -n 2",
        ranks=2,
        varying=("CCL_WARN",),
    ),
    "pyzes": Library("oneapi", python("sysman.py"), options='--loader "$DPCPP/lib/libze_loader.so.1"'),
    "onednn-2025": onednn("llama"),
    "onednn-2026": onednn("oneapi"),
    "openmp": Library(
        "compiler",
        "./openmp",
        f'{OFFLOAD} -DLIB -c "$HERE/openmp.c" -o lib.o && ar rcs libscale.a lib.o && '
        f'{OFFLOAD} "$HERE/openmp.c" libscale.a -lm -o openmp',
        launcher="env OMP_TARGET_OFFLOAD=MANDATORY",
        failing={"overrun": ("out-of-bounds write", "it overruns on purpose")},
    ),
    "onedpl": Library(
        "compiler",
        "./onedpl",
        'icpx -fsycl -O2 -fsycl-device-code-split=per_kernel -I "$PREFIX/include" "$HERE/onedpl.cpp" -o onedpl',
    ),
}
