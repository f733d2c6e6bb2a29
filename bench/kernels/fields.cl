// Kernels from other fields, written as their users would and tuned for no device.
// kernels.cl explains the `work` lines.
// work raytrace float 32 1024 512 262144
// work align uint 256 256 32768 32768
// work kmeans uint 1024 1024 131072 131072
// work bilateral float 32 1024 512 262144
// work molecules float 1024 1024 131072 131072
// work fft float 2048 2048 524288 524288
// work search uint 4096 4096 524288 524288
// work sort float 2048 2048 524288 524288
// work crc uint 1024 1024 262144 262144
// work layer_norm float 2048 2048 524288 524288
// work fluid float 64 4096 512 262144
// work great_circle float 2048 2048 524288 524288
// work walk uint 512 512 131072 131072
// work colour uint 8192 8192 1048576 1048576
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Graphics: the nearest of some spheres, lit by one lamp.
typedef struct { float3 centre; float radius; } Sphere;

static bool hits(Sphere sphere, float3 origin, float3 direction, float *distance) {
  float3 to_centre = sphere.centre - origin;
  float along = dot(to_centre, direction);
  float gap = sphere.radius * sphere.radius - (dot(to_centre, to_centre) - along * along);
  if (along < 0 || gap < 0) return false;
  *distance = along - sqrt(gap);
  return true;
}

kernel void raytrace(global const float *in, global float *out, int n) {
  int pixel = get_global_id(0);
  float3 eye = (float3)(6, 6, -20);
  float3 direction = normalize((float3)((pixel & (n - 1)) / (float)n - 0.5f, pixel / n / (float)n - 0.5f, 1.2f));
  float nearest = INFINITY;
  float3 normal = 0;
  for (int s = 0; s < 13; s++) {
    Sphere sphere = {(float3)(in[s], in[s * 3 + 1], in[s * 5 + 2]), 1 + 0.1f * in[s + 7]};
    float distance;
    if (hits(sphere, eye, direction, &distance) && distance < nearest) {
      nearest = distance;
      normal = normalize(eye + distance * direction - sphere.centre);
    }
  }
  float diffuse = fmax(dot(normal, (float3)(0.48f, 0.6f, -0.64f)), 0.0f);
  out[pixel] = isinf(nearest) ? 0.5f : 0.5f + diffuse + 0.3f * pow(diffuse, 16.0f);
}

// Genomics: the Smith-Waterman score of two reads.
kernel void align(global const float *in, global uint *out, int n) {
  enum { LENGTH = 24 };
  int pair = get_global_id(0), best = 0, row[LENGTH + 1];
  char query[LENGTH];
  for (int j = 0; j < LENGTH; j++) query[j] = (int)in[pair + j * 3] & 3;
  for (int j = 0; j <= LENGTH; j++) row[j] = 0;
  for (int i = 0; i < LENGTH; i++) {
    char base = (int)in[pair * 2 + i] & 3;
    int diagonal = 0;
    for (int j = 1; j <= LENGTH; j++) {
      int score = max(max(diagonal + (base == query[j - 1] ? 2 : -1), 0), max(row[j], row[j - 1]) - 1);
      diagonal = row[j];
      row[j] = score;
      best = max(best, score);
    }
  }
  out[pair] = best;
}

// Data mining: each point's nearest cluster.
kernel void kmeans(global const float *in, global uint *out, int n) {
  enum { FEATURES = 16, CLUSTERS = 12 };
  int point = get_global_id(0), nearest = 0;
  float least = MAXFLOAT;
  for (int cluster = 0; cluster < CLUSTERS; cluster++) {
    float distance = 0;
    for (int f = 0; f < FEATURES; f++) {
      float difference = in[point * FEATURES + f] - in[cluster * 40 + f * 2];
      distance += difference * difference;
    }
    if (distance < least) least = distance, nearest = cluster;
  }
  out[point] = nearest;
}

// Photography: smoothing that keeps edges.
kernel void bilateral(global const float *in, global float *out, int n) {
  int x = get_global_id(0) & (n - 1), y = get_global_id(0) / n;
  float centre = in[y * n + x], sum = 0, weights = 0;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      float value = in[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
      float weight = exp(-(dx * dx + dy * dy) / 8.0f - (value - centre) * (value - centre) / 50.0f);
      sum += weight * value;
      weights += weight;
    }
  }
  out[y * n + x] = sum / weights;
}

// Chemistry: Lennard-Jones forces from a list of neighbours, with a cut-off.
kernel void molecules(global const float *in, global float *out, int n) {
  int atom = get_global_id(0);
  float4 own = vload4(atom, in), force = 0;
  for (int k = 1; k <= 32; k++) {
    float4 apart = own - vload4((atom + k * k) & (n - 1), in);
    float square = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z + 1;
    if (square < 60) {
      float inverse = 1 / square, sixth = inverse * inverse * inverse;
      force += apart * (inverse * sixth * (48 * sixth - 24));
    }
  }
  out[atom] = length(force.xyz);
}

// Signals: the spectrum of each 128 samples, in local memory.
kernel void fft(global const float *in, global float *out, int n) {
  local float2 data[128];
  int l = get_local_id(0), first = get_group_id(0) * 128;
  data[l] = (float2)(in[first + l], 0);
  data[l + 64] = (float2)(in[first + l + 64], 0);
  for (int span = 64; span > 0; span >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int k = l & (span - 1), low = 2 * (l - k) + k;
    float angle = -M_PI_F * k / span, c = cos(angle), s = sin(angle);
    float2 a = data[low], b = data[low + span], d = a - b;
    data[low] = a + b;
    data[low + span] = (float2)(d.x * c - d.y * s, d.x * s + d.y * c);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[first + l] = length(data[l]);
  out[first + l + 64] = length(data[l + 64]);
}

// Databases: a binary search in a sorted column, whose value at `i` is 16 i + in[i].
kernel void search(global const float *in, global uint *out, int n) {
  uint key = (uint)get_global_id(0) * 2654435761u & (16 * n - 1);
  int low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    uint value = 16 * middle + (uint)in[middle];
    if (value == key) {
      low = middle;
      break;
    }
    if (value < key) low = middle + 1;
    else high = middle;
  }
  out[get_global_id(0)] = low;
}

// A bitonic sort of each group's values.
kernel void sort(global const float *in, global float *out, int n) {
  local float keys[64];
  uint l = get_local_id(0);
  keys[l] = in[get_global_id(0)] + (l * 37 & 15);
  for (uint size = 2; size <= 64; size *= 2) {
    for (uint stride = size / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint partner = l ^ stride;
      if (partner > l) {
        float a = keys[l], b = keys[partner];
        if ((a > b) == ((l & size) == 0)) keys[l] = b, keys[partner] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = keys[l];
}

// Networks: the CRC-32 of packets of different lengths, by bytes and a table.
constant uint CRC_NIBBLES[16] = {
    0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
    0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};

kernel void crc(global const float *in, global uint *out, int n) {
  size_t packet = get_global_id(0);
  global const uchar *bytes = (global const uchar *)in + packet * 60;
  uint sum = ~0u;
  for (int i = 0, length = 36 + 2 * (int)in[packet]; i < length; i++) {
    sum ^= bytes[i];
    sum = sum >> 4 ^ CRC_NIBBLES[sum & 15];
    sum = sum >> 4 ^ CRC_NIBBLES[sum & 15];
  }
  out[packet] = ~sum >> 12;
}

// Neural networks: each group normalises a row of 256 and applies GELU.
static float group_sum(local float *partial, float value) {
  int l = get_local_id(0);
  partial[l] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int active = get_local_size(0) / 2; active > 0; active >>= 1) {
    if (l < active) partial[l] += partial[l + active];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  value = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

kernel void layer_norm(global const float *in, global float *out, int n) {
  enum { WIDTH = 256 };
  local float partial[64];
  size_t row = get_group_id(0) * WIDTH;
  float sum = 0, squares = 0;
  for (int i = get_local_id(0); i < WIDTH; i += get_local_size(0)) sum += in[row + i], squares += in[row + i] * in[row + i];
  float mean = group_sum(partial, sum) / WIDTH;
  float scale = rsqrt(group_sum(partial, squares) / WIDTH - mean * mean + 1e-5f);
  for (int i = get_local_id(0); i < WIDTH; i += get_local_size(0)) {
    float x = (in[row + i] - mean) * scale;
    out[row + i] = 0.5f * x * (1 + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
  }
}

// Fluids: one step of the lattice Boltzmann method, with obstacles.
constant int DX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, DY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant float SHARES[9] = {4 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 36.f, 1 / 36.f, 1 / 36.f, 1 / 36.f};

kernel void fluid(global const float *in, global float *out, int n) {
  int cell = get_global_id(0), x = cell & (n - 1), y = cell / n;
  float f[9], density = 0;
  float2 velocity = 0;
  for (int d = 0; d < 9; d++) {
    f[d] = 1 + in[d * n * n + ((y - DY[d]) & (n - 1)) * n + ((x - DX[d]) & (n - 1))];
    density += f[d];
    velocity += f[d] * (float2)(DX[d], DY[d]);
  }
  velocity /= density;
  if (in[cell] == 0) {
    for (int d = 0; d < 9; d++) out[d * n * n + cell] = f[OPPOSITE[d]];
    return;
  }
  for (int d = 0; d < 9; d++) {
    float along = DX[d] * velocity.x + DY[d] * velocity.y;
    float balance = SHARES[d] * density * (1 + 3 * along + 4.5f * along * along - 1.5f * dot(velocity, velocity));
    out[d * n * n + cell] = f[d] + 0.6f * (balance - f[d]);
  }
}

// Maps: the haversine distance between two places, in doubles.
kernel void great_circle(global const float *in, global float *out, int n) {
  size_t i = get_global_id(0);
  double from = radians(in[i] * 6.5), to = radians(in[i + 2] * -5.25), apart = radians(in[i + 5] * 13.0 + i * 1e-5);
  double north = sin((to - from) / 2), east = sin(apart / 2);
  double a = north * north + cos(from) * cos(to) * east * east;
  out[i] = 12742 * atan2(sqrt(a), sqrt(1 - a));
}

// Statistics: a random walk from a 64-bit generator, until it leaves a square.
kernel void walk(global const float *in, global uint *out, int n) {
  ulong state = get_global_id(0) * 0x9e3779b97f4a7c15ul + 1;
  int x = 0, y = 0;
  uint steps = 0;
  while (abs(x) < 8 && abs(y) < 8) {
    state = state * 6364136223846793005ul + 1442695040888963407ul;
    int step = (int)(state >> 62 & 1) * 2 - 1;
    if (state >> 63) x += step;
    else y += step;
    steps++;
  }
  out[get_global_id(0)] = steps;
}

// Video: YUV with shared chroma to RGB, in bytes.
kernel void colour(global const float *in, global uint *out, int n) {
  size_t pixel = get_global_id(0);
  global const uchar *planes = (global const uchar *)in;
  int y = 298 * (planes[pixel] - 16), u = planes[n + pixel / 2] - 128, v = planes[2 * n + pixel / 2] - 128;
  int3 rgb = (int3)(y + 409 * v, y - 100 * u - 208 * v, y + 516 * u);
  ((global uchar4 *)out)[pixel] = (uchar4)(convert_uchar3_sat((rgb + 128) >> 8), 0);
}
