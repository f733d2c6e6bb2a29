/* Intel MPI: two ranks on one machine send and add device buffers. */
#include <level_zero/ze_api.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
enum { N = 1 << 18 };
static int h[N];
int main(int argc, char **argv) {
  if (argc > 1 && !strcmp(argv[1], "list")) return puts("exchange"), 0;
  int rank; uint32_t one = 1; void *buf, *sum;
  ze_driver_handle_t drv; ze_device_handle_t dev; ze_context_handle_t ctx; ze_command_list_handle_t list;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (zeInit(0) || zeDriverGet(&one, &drv) || zeDeviceGet(drv, &one, &dev)) return puts("no device"), 1;
  zeContextCreate(drv, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &ctx);
  ze_command_queue_desc_t q = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
  zeCommandListCreateImmediate(ctx, dev, &q, &list);
  ze_device_mem_alloc_desc_t m = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  zeMemAllocDevice(ctx, &m, sizeof h, 64, dev, &buf);
  zeMemAllocDevice(ctx, &m, sizeof h, 64, dev, &sum);
  for (int i = 0; i < N; i++) h[i] = rank ? 0 : i;
  zeCommandListAppendMemoryCopy(list, buf, h, sizeof h, 0, 0, 0);
  if (rank == 0) MPI_Send(buf, N, MPI_INT, 1, 0, MPI_COMM_WORLD);
  else MPI_Recv(buf, N, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Allreduce(buf, sum, N, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  zeCommandListAppendMemoryCopy(list, h, sum, sizeof h, 0, 0, 0);
  int ok = 1;
  for (int i = 0; i < N; i++) ok &= h[i] == 2 * i;
  fputs(ok ? "PASS\n" : "FAIL\n", stdout);
  MPI_Finalize();
  return !ok;
}
