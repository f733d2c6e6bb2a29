kernel void fill(global uint *out) {
  out[1] = 1; // <img src=x onerror="document.title='run'">
}
