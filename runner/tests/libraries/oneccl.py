"""oneCCL: two ranks, each with a device of its own, add their buffers."""
# mypy: disable-error-code="import-not-found"

import ctypes as c

import dpctl
import dpnp
import numpy as np

from cases import main

WORLD, BYTE, THREAD_MULTIPLE, FLOAT32, SUM = 0x44000000, 0x4C00010D, 3, 7, 0
COUNT = 1024


class UniqueId(c.Structure):
    _fields_ = (("data", c.c_char * 4096),)


def allreduce() -> None:
    mpi, ccl = c.CDLL("libmpi.so.12", c.RTLD_GLOBAL), c.CDLL("libccl.so.2")
    rank, key, communicator = c.c_int(), UniqueId(), c.c_void_p()
    mpi.MPI_Init_thread(None, None, THREAD_MULTIPLE, c.byref(c.c_int()))
    mpi.MPI_Comm_rank(WORLD, c.byref(rank))
    assert rank.value or ccl.onecclGetUniqueId(c.byref(key)) == 0
    mpi.MPI_Bcast(c.byref(key), c.sizeof(key), BYTE, 0, WORLD)
    assert ccl.onecclSetDevice(rank) == 0
    assert ccl.onecclCommInitRank(c.byref(communicator), c.c_size_t(2), key, rank) == 0

    queue = dpctl.SyclQueue(f"level_zero:gpu:{rank.value}", property="in_order")
    own = np.arange(COUNT, dtype="f4") * (rank.value + 1)
    arrays = [dpnp.asarray(own, sycl_queue=queue) for _ in range(2)]
    buffers = [c.c_void_p(array.__sycl_usm_array_interface__["data"][0]) for array in arrays]
    stream = c.c_void_p(queue.addressof_ref())
    assert ccl.onecclAllReduce(*buffers, c.c_size_t(COUNT), FLOAT32, SUM, communicator, stream) == 0
    queue.wait()
    np.testing.assert_array_equal(dpnp.asnumpy(arrays[1]), 3 * np.arange(COUNT))
    assert ccl.onecclCommDestroy(communicator) == 0
    mpi.MPI_Finalize()


main({"allreduce": allreduce})
