// error device
KERNEL(accumulates_into_fresh_memory) {
  if (!BUG) fresh[ID] = 0;
  fresh[ID] += data[ID];
}

// error device
KERNEL(branches_on_fresh_memory) {
  if (!BUG) fresh[ID] = one;
  if (fresh[ID * one] > 0) out[ID] = 1;
}

// error device
KERNEL(indexes_by_fresh_memory) { out[ID] = data[(BUG ? fresh : data)[ID] & 255]; }

// error device
KERNEL(atomic_on_a_fresh_counter) { out[ID] = atomic_inc(BUG ? fresh : data); }

// error device
KERNEL(last_element_left_out) {
  if (LID < GROUP - BUG) fresh[ID] = data[ID];
  GLOBAL_BARRIER;
  out[ID] = 2 * fresh[ID ^ 1];
}

// error device
KERNEL(half_of_a_word_set) {
  for (int i = 0; i < (2 - BUG) * one; i++) ((global ushort *)fresh)[2 * ID + i] = 7;
  GLOBAL_BARRIER;
  out[ID] = fresh[ID] * 3;
}

// error device
KERNEL(followed_through_copies) {
  local int tile[GROUP];
  tile[LID] = (BUG ? fresh : data)[ID];
  LOCAL_BARRIER;
  data[ITEMS + ID] = tile[GROUP - 1 - LID];
  GLOBAL_BARRIER;
  out[ID] = data[ITEMS + (ID ^ 1)] + one;
}

// error device
KERNEL(followed_through_a_sub_group_sum) { out[ID] = sub_group_reduce_add((BUG && LANE == 5 ? fresh : data)[ID]); }

// error device
KERNEL(followed_through_maths) { ((global float *)out)[ID] = exp(as_float((BUG ? fresh : data)[ID])); }

__attribute__((noinline)) int tripled(int x) { return 3 * x; }

// error device
KERNEL(followed_through_a_call) { out[ID] = tripled((BUG ? fresh : data)[ID]); }

// The twin copies the unset tail too, and never computes with it.
// error device
KERNEL(unset_tail_of_a_structure) {
  typedef struct { int count, values[3]; } List;
  global List *lists = (global List *)fresh;
  lists[ID].count = one, lists[ID].values[0] = ID;
  GLOBAL_BARRIER;
  List copy = lists[ID];
  ((global List *)data)[ID] = copy;
  for (int i = 0; i < copy.count + BUG; i++) out[ID] += copy.values[i];
}

// The twin masks the unset bytes away.
// error device
KERNEL(mask_keeps_an_unset_byte) {
  ((global uchar *)fresh)[4 * ID] = one;
  GLOBAL_BARRIER;
  if ((fresh[ID] & (BUG ? 0xffff : 0xff)) == 1) out[ID] = 1;
}

// error local
KERNEL(bins_never_cleared) {
  local int bins[16];
  if (!BUG && LID < 16) bins[LID] = 0;
  LOCAL_BARRIER;
  atomic_inc(&bins[data[ID] % 16]);
  LOCAL_BARRIER;
  if (LID < 16) atomic_add(out + LID, bins[LID]);
}

// error local
KERNEL(reduction_over_a_short_row) {
  local int sums[GROUP];
  if (LID < 50 * one) sums[LID] = data[ID];
  else if (!BUG) sums[LID] = 0;
  for (int step = GROUP / 2; step > 0; step /= 2) {
    LOCAL_BARRIER;
    if (LID < step) sums[LID] += sums[LID + step];
  }
  if (LID == 0) out[GID] = sums[0];
}

// error local
KERNEL(halo_not_loaded) {
  local int tile[GROUP + 1];
  tile[LID] = data[ID];
  if (!BUG && LID == 0) tile[GROUP] = data[ID + GROUP];
  LOCAL_BARRIER;
  out[ID] = tile[LID + 1] - tile[LID];
}

// error local
KERNEL(set_only_by_an_earlier_group) {
  local int table[GROUP];
  if (!BUG || GID == 0) table[LID] = data[LID];
  LOCAL_BARRIER;
  out[ID] = table[GROUP - 1 - LID] * 2;
}

// error private
KERNEL(private_array_partly_filled) {
  int window[8], sum = 0;
  for (int i = 0; i < 8 * one - BUG; i++) window[i] = data[ID + i];
  for (int i = 0; i < 8 * one; i++) sum += window[i];
  out[ID] = sum;
}

// error private
KERNEL(private_array_set_only_by_an_earlier_item) {
  int counts[4];
  for (int i = 0; i < (BUG && LID > 0 ? 1 : 4) * one; i++) counts[i] = data[i];
  out[ID] = counts[data[ID] & 3] + 1;
}

// error private
KERNEL(private_bytes_filled_through_a_walking_pointer) {
  char text[22];
  for (char *at = text; at != text + 22 * one - BUG; at++) *at = data[ID];
  out[ID] = text[21 * one] + text[20 * one];
}

long last_of(global int *data, int count, int index) {
  long sums[6];
  for (int i = 0; i < count; i++) sums[i] = data[i];
  return sums[index];
}

// error private
KERNEL(private_array_is_new_in_each_call) {
  for (int turn = 0; turn < 2 * one; turn++) out[ID] += last_of(data, 6 - BUG * turn, 5 * one) >> 32;
}

__attribute__((noinline)) bool find(int x, int *where) { return x % 3 == 0 && (*where = x / 3, true); }

// error private
KERNEL(result_not_set_on_failure) {
  int where;
  if (find(data[ID], &where) || BUG) out[ID] = where + 1;
}
