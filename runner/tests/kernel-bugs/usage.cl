// error sub-group
KERNEL(reduction_by_part_of_a_sub_group) {
  if (BUG ? LANE < 5 : get_sub_group_id() < 2) out[ID] = sub_group_reduce_add(data[ID]);
}

// error sub-group
KERNEL(scan_after_some_have_returned) {
  if (BUG && ID >= 250) return;
  int sum = sub_group_scan_inclusive_add(ID < 250 ? data[ID] : 0);
  if (ID < 250) out[ID] = sum;
}

// error sub-group
KERNEL(vote_in_a_loop_of_uneven_length) {
  int turns = BUG ? data[ID] % 3 : sub_group_reduce_max(data[ID] % 3);
  for (int turn = 0; turn < turns; turn++) out[ID] += sub_group_any(data[ID + turn] > 9);
}

// error sub-group
KERNEL(sub_group_barrier_in_a_branch) {
  if (BUG ? LANE % 2 : get_sub_group_id() % 2) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = one;
}

// error broadcast
KERNEL(broadcast_from_beyond_the_sub_group) { out[ID] = sub_group_broadcast(data[ID], (BUG ? 31 : LANES - 1) * one); }

// error broadcast
KERNEL(broadcast_from_beyond_the_group) { out[ID] = work_group_broadcast(data[ID], (size_t)(GROUP - 1 + BUG) * one); }

// error broadcast
KERNEL(broadcast_from_different_lanes) {
  out[ID] = BUG ? sub_group_broadcast(data[ID], LANE ^ 1) : sub_group_shuffle(data[ID], LANE ^ 1);
}

// error wait
KERNEL(copy_that_nobody_waits_for) {
  local int tile[GROUP];
  tile[LID] = data[ID];
  LOCAL_BARRIER;
  event_t copy = async_work_group_copy(out + GID * GROUP, tile, GROUP, 0);
  if (!BUG) wait_group_events(1, &copy);
}

// error printf
KERNEL(format_wants_more_arguments) {
#if BUG
  if (ID == 0) printf("%d of %d\n", one);
#else
  if (ID == 0) printf("%d of %d\n", one, GROUPS);
#endif
}

// error printf
KERNEL(format_wants_a_float) {
#if BUG
  if (ID == 0) printf("%f\n", one);
#else
  if (ID == 0) printf("%f\n", (float)one);
#endif
}

// error printf
KERNEL(format_wants_a_longer_vector) {
#if BUG
  if (ID == 0) printf("%v4hld\n", (int2)(one));
#else
  if (ID == 0) printf("%v2hld\n", (int2)(one));
#endif
}
