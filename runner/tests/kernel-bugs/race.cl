// Local memory

// error local
KERNEL(read_after_write) {
  local int tile[GROUP];
  tile[LID] = data[ID];
  if (!BUG) LOCAL_BARRIER;
  out[ID] = tile[GROUP - 1 - LID];
}

// error local
KERNEL(tile_overwritten_in_next_turn) {
  local int tile[GROUP];
  int sum = 0;
  for (int turn = 0; turn < 3 * one; turn++) {
    tile[LID] = data[turn * GROUP + LID];
    LOCAL_BARRIER;
    sum += tile[(LID + 32) % GROUP];
    if (!BUG) LOCAL_BARRIER;
  }
  out[ID] = sum;
}

// error local
KERNEL(one_branch_reads_what_the_other_writes) {
  local int tile[GROUP];
  tile[LID] = data[ID];
  LOCAL_BARRIER;
  if (LID < 32 * one) out[ID] = tile[BUG ? LID + 32 : 31 - LID];
  else tile[LID] = 0;
  LOCAL_BARRIER;
  data[ID] = tile[GROUP - 1 - LID];
}

// error local
KERNEL(double_buffer_writes_the_wrong_half) {
  local int front[GROUP], back[GROUP];
  front[LID] = data[ID];
  LOCAL_BARRIER;
  int other = front[GROUP - 1 - LID];
  local int *next = one == BUG ? front : back;
  next[LID] = other;
  LOCAL_BARRIER;
  out[ID] = next[LID ^ 32];
}

// error local
KERNEL(leader_sets_flag_that_comes_out_right) {
  local int scale;
  if (LID == 0) scale = data[GID];
  if (!BUG) LOCAL_BARRIER;
  out[ID] = scale;
}

// error local
KERNEL(scan_in_place) {
  local int sums[GROUP];
  sums[LID] = data[ID];
  for (int step = 1; step < GROUP; step *= 2) {
    LOCAL_BARRIER;
    int before = LID >= step ? sums[LID - step] : 0;
    if (!BUG) LOCAL_BARRIER;
    sums[LID] += before;
  }
  out[ID] = sums[LID];
}

// error local
KERNEL(local_counter_without_atomic) {
  local int count;
  if (LID == 0) count = 0;
  LOCAL_BARRIER;
  if (LANE == 0) BUG ? count++ : atomic_inc(&count);
  LOCAL_BARRIER;
  out[ID] = count;
}

// error local
KERNEL(plain_read_beside_atomics) {
  local int count;
  if (LID == 0) count = 0;
  LOCAL_BARRIER;
  atomic_add(&count, data[ID]);
  if (!BUG) LOCAL_BARRIER;
  if (LID == GROUP - 1) out[GID] = count;
}

// error local
KERNEL(barrier_for_global_memory_only) {
  local int tile[GROUP];
  tile[LID] = data[ID];
  barrier(BUG ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
  out[ID] = tile[GROUP - 1 - LID];
}

// error local
KERNEL(sub_group_barrier_between_sub_groups) {
  local int tile[GROUP];
  tile[LID] = data[ID];
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = tile[LID ^ (BUG ? LANES : LANES - 1)];
}

// error local
KERNEL(fence_for_a_barrier) {
  local int tile[GROUP];
  tile[LID] = data[ID];
  if (BUG) mem_fence(CLK_LOCAL_MEM_FENCE);
  else LOCAL_BARRIER;
  out[ID] = tile[GROUP - 1 - LID];
}

// Global memory

// error
KERNEL(barrier_for_local_memory_only) {
  fresh[ID] = data[ID];
  barrier(BUG ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
  out[ID] = fresh[ID ^ 32];
}

// error
KERNEL(barrier_between_groups) {
  data[ID] += one;
  GLOBAL_BARRIER;
  out[ID] = data[ID ^ (BUG ? GROUP : GROUP / 2)];
}

// error
KERNEL(stencil_in_place) {
  global int *to = BUG ? data : out;
  if (LID == 0 && GID > 0) to[GID] = data[GID - 1] + data[GID + 1];
}

// error
KERNEL(total_without_atomic) {
  int sum = work_group_reduce_add(data[ID]);
  if (LID == 0) BUG ? out[0] += sum : atomic_add(out, sum);
}

// error
KERNEL(index_without_the_group) { out[BUG ? LID : ID] = ID + one; }

// error
KERNEL(counter_cleared_in_the_same_launch) {
  if (ID == 0) out[BUG ? 0 : 1] = 0;
  atomic_fetch_add_explicit(ATOMIC(out), one, RELAXED, DEVICE);
}

// error
KERNEL(neighbouring_bytes) {
  global uchar *bytes = (global uchar *)out;
  if (LID == 0) bytes[2 * GID] = GID + 1, bytes[2 * GID + one + BUG] = 9;
}

// error
KERNEL(bit_fields_share_a_word) {
  if (LID == 0) BUG ? out[0] |= one << GID : atomic_or(out, one << GID);
}

// error
KERNEL(vectors_overlap) {
  if (LID == 0) vstore4((int4)(GID + one), 0, out + GID * (BUG ? 3 : 4));
}

// error
KERNEL(structure_copied_while_written) {
  typedef struct { int values[40]; } Block;
  global Block *blocks = (global Block *)data;
  if (ID == 0) blocks[1] = blocks[0];
  if (ID == GROUP) blocks[BUG ? 0 : 2].values[39] = -1;
}

// warning
KERNEL(all_write_the_same_flag) {
  if (LID == 0 && data[ID] >= 0) BUG ? out[0] = one : atomic_xchg(out, one);
}

// warning local
KERNEL(all_clear_the_same_local) {
  local int count;
  if (BUG ? LANE == 0 : LID == 0) count = one - 1;
  LOCAL_BARRIER;
  out[ID] = count;
}

// Scopes, orders and fences

// error
KERNEL(atomic_of_a_group_across_groups) {
  if (LID == 0) atomic_fetch_add_explicit(ATOMIC(out), one, ACQ_REL, BUG ? WORK_GROUP : DEVICE);
}

// error
KERNEL(atomic_of_a_sub_group_across_sub_groups) {
  if (LANE == 0) atomic_fetch_add_explicit(ATOMIC(out + GID), one, RELAXED, BUG ? SUB_GROUP : WORK_GROUP);
}

static void pass_message(global int *out, global int *data, memory_order store, memory_order load) {
  if (ID == 0) {
    data[0] = 42;
    atomic_store_explicit(ATOMIC(out + 1), 1, store, DEVICE);
  } else if (ID == GROUP) {
    while (!atomic_load_explicit(ATOMIC(out + 1), load, DEVICE)) {}
    out[0] = data[0];
  }
}

// error
KERNEL(message_without_release) { pass_message(out, data, BUG ? RELAXED : RELEASE, ACQUIRE); }

// error
KERNEL(message_without_acquire) { pass_message(out, data, RELEASE, BUG ? RELAXED : ACQUIRE); }

// error
KERNEL(message_written_after_release) {
  if (ID == 0) {
    if (!BUG) data[0] = 42;
    atomic_store_explicit(ATOMIC(out + 1), 1, RELEASE, DEVICE);
    if (BUG) data[0] = 42;
  } else if (ID == GROUP) {
    while (!atomic_load_explicit(ATOMIC(out + 1), ACQUIRE, DEVICE)) {}
    out[0] = data[0];
  }
}

// The translator takes only constants for a fence.
#define PASS_BY_FENCES(scope, acquires) \
  if (ID == 0) { \
    data[0] = 42; \
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, RELEASE, scope); \
    atomic_store_explicit(ATOMIC(out + 1), 1, RELAXED, DEVICE); \
  } else if (ID == GROUP) { \
    while (!atomic_load_explicit(ATOMIC(out + 1), RELAXED, DEVICE)) {} \
    if (acquires) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, ACQUIRE, DEVICE); \
    out[0] = data[0]; \
  }

// error
KERNEL(fence_too_narrow) { PASS_BY_FENCES(BUG ? WORK_GROUP : DEVICE, true) }

// error
KERNEL(fence_on_one_side) { PASS_BY_FENCES(DEVICE, !BUG) }

// error
KERNEL(volatile_flag) {
  if (ID == 0) BUG ? (void)(*(volatile global int *)out = one) : atomic_store_explicit(ATOMIC(out), one, RELAXED, DEVICE);
  if (ID == GROUP) out[1] = BUG ? *(volatile global int *)out : atomic_load_explicit(ATOMIC(out), RELAXED, DEVICE);
}

// The last group to finish adds up what all have left, with all its work-items.
static void reduce_in_last(global int *out, global int *data, local int *is_last, int writer, memory_order order, bool waits) {
  int sum = work_group_reduce_add(data[ID]);
  if (LID == writer) data[ITEMS + GID] = sum;
  if (waits) GLOBAL_BARRIER;
  if (LID == 0) *is_last = atomic_fetch_add_explicit(ATOMIC(out + 1), 1, order, DEVICE) == GROUPS - 1;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (*is_last && LID < GROUPS) atomic_add(out, data[ITEMS + LID]);
}

// error
KERNEL(last_group_with_relaxed_ticket) {
  local int is_last;
  reduce_in_last(out, data, &is_last, 0, BUG ? RELAXED : ACQ_REL, false);
}

// error
KERNEL(last_group_ticket_before_the_writer) {
  local int is_last;
  reduce_in_last(out, data, &is_last, GROUP - 1, ACQ_REL, !BUG);
}

// error
KERNEL(look_back_scan) {
  enum { EMPTY, OWN, INCLUSIVE };
  global int *states = out + ITEMS, *own = data + ITEMS, *inclusive = own + GROUPS;
  int sum = work_group_reduce_add(data[ID]), before = 0;
  if (LID == 0) {
    own[GID] = sum;
    atomic_store_explicit(ATOMIC(states + GID), OWN, RELEASE, DEVICE);
    for (int other = GID - 1; other >= 0;) {
      int state = atomic_load_explicit(ATOMIC(states + other), BUG ? RELAXED : ACQUIRE, DEVICE);
      if (state == OWN) before += own[other--];
      else if (state == INCLUSIVE) before += inclusive[other], other = -1;
    }
    inclusive[GID] = before + sum;
    atomic_store_explicit(ATOMIC(states + GID), INCLUSIVE, RELEASE, DEVICE);
  }
  out[ID] = work_group_broadcast(before, 0) + work_group_scan_inclusive_add(data[ID]);
}

static void add_under_lock(global int *lock, global int *total, memory_order unlock) {
  while (atomic_exchange_explicit(ATOMIC(lock), 1, ACQUIRE, DEVICE)) {}
  *total += GID + 1;
  atomic_store_explicit(ATOMIC(lock), 0, unlock, DEVICE);
}

// error
KERNEL(unlock_without_release) {
  if (LID == 0) add_under_lock(out, data, BUG ? RELAXED : RELEASE);
}

// error
KERNEL(two_locks_for_one_total) {
  if (LID == 0) add_under_lock(out + (BUG ? GID % 2 : 0), data, RELEASE);
}

// Asynchronous copies

// error local
KERNEL(read_before_the_copy_is_waited_for) {
  local int tile[GROUP];
  event_t copy = async_work_group_copy(tile, data + GID * GROUP, GROUP, 0);
  if (BUG) out[ID] = tile[LID];
  wait_group_events(1, &copy);
  if (!BUG) out[ID] = tile[LID];
}

// error local
KERNEL(copy_before_all_have_written) {
  local int tile[GROUP];
  tile[LID] = data[ID];
  if (!BUG) LOCAL_BARRIER;
  event_t copy = async_work_group_copy(out + GID * GROUP, tile, GROUP, 0);
  wait_group_events(1, &copy);
}

// Habits that need a sub-group to run in step

// error in step
KERNEL(last_steps_without_a_barrier) {
  local int sums[GROUP];
  volatile local int *shared = sums;
  sums[LID] = data[ID];
  for (int step = GROUP / 2; step >= LANES; step /= 2) {
    LOCAL_BARRIER;
    if (LID < step) sums[LID] += sums[LID + step];
  }
  LOCAL_BARRIER;
  for (int step = LANES / 2; step > 0; step /= 2) {
    if (LID < step) shared[LID] += shared[LID + step];
    if (!BUG) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (LID == 0) out[GID] = shared[0];
}

// error in step
KERNEL(broadcast_through_local_memory) {
  local int boxes[GROUP / LANES];
  volatile local int *box = boxes + get_sub_group_id();
  if (LANE == 0) *box = data[ID];
  if (!BUG) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = *box;
}
