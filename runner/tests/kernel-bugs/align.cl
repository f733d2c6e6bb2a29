// error 16
KERNEL(vector_through_a_cast) {
  int4 four = BUG ? *(global int4 *)(data + 4 * LID + one) : vload4(LID, data + one);
  ((global int4 *)out)[ID] = four;
}

// error 4
KERNEL(word_at_an_odd_byte) { *(global int *)((global char *)out + 4 * ID + BUG * one) = ID; }

// error 8
KERNEL(long_after_an_odd_count_of_words) { ((global long *)(out + (2 - BUG) * one))[ID] = ID; }

// error 8
KERNEL(wide_atomic) { atom_add((global long *)(out + (2 - BUG) * one), 1); }

// error local
KERNEL(local_bytes_carved_into_words) {
  local int pool[GROUP + 1];
  local int *words = (local int *)((local char *)pool + (BUG ? 2 : 4) * one);
  words[LID] = ID;
  LOCAL_BARRIER;
  out[ID] = words[GROUP - 1 - LID];
}

// error 4
KERNEL(vector_load_needs_its_element) {
  ((global int2 *)out)[ID] = vload2(ID, (global int *)((global short *)data + (2 - BUG) * one));
}

// error 4
KERNEL(member_of_a_packed_structure) {
  typedef struct __attribute__((packed)) { char tag; int value; } Packed;
  global Packed *record = (global Packed *)data + LID;
  out[ID] = BUG ? *(global int *)((global char *)record + one) : record->value;
}
