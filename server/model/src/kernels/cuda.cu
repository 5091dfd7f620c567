// The decoder's operations between matrix products, fused so that a block takes few launches.
// NVRTC compiles this at load, without headers. HALF is defined when products are in bfloat16.

#ifdef HALF
// Products are bfloat16 for its range. The cache is float16, whose precision keys need.
struct Real {
    unsigned short bits;
    __device__ Real(float x) {
        unsigned u = __float_as_uint(x);
        bits = (u + 0x7fff + (u >> 16 & 1)) >> 16;
    }
    __device__ operator float() const { return __uint_as_float((unsigned)bits << 16); }
};
struct Cached {
    unsigned short bits;
    __device__ Cached(float x) {
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(fminf(fmaxf(x, -65504.f), 65504.f)));
    }
    __device__ operator float() const {
        float x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
        return x;
    }
};
#else
typedef float Real;
typedef float Cached;
#endif

typedef unsigned long long Word;  // Every argument is a pointer or one of these.
#define KERNEL extern "C" __global__ void
#define LOWEST -1e30f

// Combines a value over the block, whose size is a multiple of 32. Every thread gets the result.
template <class Combine>
__device__ float reduce(float x, Combine combine) {
    __shared__ float warps[32];
    for (int gap = 16; gap; gap /= 2) x = combine(x, __shfl_xor_sync(~0u, x, gap));
    __syncthreads();
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = x;
    __syncthreads();
    x = warps[0];
    for (int warp = 1; warp < blockDim.x / 32; warp++) x = combine(x, warps[warp]);
    return x;
}
__device__ float block_sum(float x) { return reduce(x, [](float a, float b) { return a + b; }); }
__device__ float block_max(float x) { return reduce(x, [](float a, float b) { return fmaxf(a, b); }); }

// One block for each row.
KERNEL rms_norm(Real* out, const float* stream, const float* weight, Word width, Word epsilon) {
    stream += blockIdx.x * width;
    out += blockIdx.x * width;
    float squares = 0;
    for (int i = threadIdx.x; i < width; i += blockDim.x) squares += stream[i] * stream[i];
    float scale = rsqrtf(block_sum(squares) / width + __uint_as_float(epsilon));
    for (int i = threadIdx.x; i < width; i += blockDim.x) out[i] = stream[i] * scale * weight[i];
}

// In the next three, blockIdx.x is the row and each thread has one column.
KERNEL add_product(float* out, const float* stream, const Real* change, Word width) {
    Word column = blockIdx.y * blockDim.x + threadIdx.x, i = blockIdx.x * width + column;
    if (column < width) out[i] = stream[i] + change[i];
}

KERNEL add_vector(float* out, const float* stream, const float* change, Word width) {
    Word column = blockIdx.y * blockDim.x + threadIdx.x, i = blockIdx.x * width + column;
    if (column < width) out[i] = stream[i] + change[column];
}

KERNEL swiglu(Real* out, const Real* gate_up, Word width) {
    Word column = blockIdx.y * blockDim.x + threadIdx.x, i = blockIdx.x * width + column;
    if (column >= width) return;
    float gate = gate_up[2 * i - column], up = gate_up[2 * i - column + width];
    out[i] = gate / (1 + __expf(-gate)) * up;
}

// One block for each row and head, be it a query, key or value; one thread for each rotary pair.
// A slot of the cache holds its key heads, then its value heads.
KERNEL rotate(float* queries, Cached* cache, const Real* qkv, const float* bias,
              const float* query_norm, const float* key_norm, const float* rotations,
              Word start, Word heads, Word kv_heads, Word size, Word epsilon) {
    Word row = blockIdx.x, head = blockIdx.y;
    int half = size / 2, pair = threadIdx.x;
    bool live = pair < half, is_query = head < heads, is_value = head >= heads + kv_heads;
    float a = 0, b = 0;
    if (live) {
        const Real* own = qkv + (row * gridDim.y + head) * size;
        a = own[pair], b = own[pair + half];
        if (bias) a += bias[head * size + pair], b += bias[head * size + pair + half];
    }
    if (query_norm && !is_value) {
        const float* weight = is_query ? query_norm : key_norm;
        float scale = rsqrtf(block_sum(a * a + b * b) / size + __uint_as_float(epsilon));
        if (live) a *= scale * weight[pair], b *= scale * weight[pair + half];
    }
    if (!live) return;
    if (!is_value) {
        float cos = rotations[row * size + pair], sin = rotations[row * size + half + pair];
        float first = a * cos - b * sin;
        b = b * cos + a * sin, a = first;
    }
    if (is_query) {
        float* out = queries + (row * heads + head) * size;
        out[pair] = a * rsqrtf(size), out[pair + half] = b * rsqrtf(size);
    } else {
        Cached* out = cache + ((start + row) * 2 * kv_heads + head - heads) * size;
        out[pair] = a, out[pair + half] = b;
    }
}

// One block for each row and query head. A team of threads takes one key at a time, eight
// coordinates each, and keeps a running softmax; the teams are merged at the end.
// `views` has each row's prefix and the bounds, within `views`, of its branch.
#define ATTEND_THREADS 256
struct alignas(16) Eight { Cached at[8]; };

KERNEL attend(Real* out, const float* queries, const Cached* cache, const unsigned* views,
              Word kv_heads, Word size, Word team_size) {
    __shared__ float partial[ATTEND_THREADS * 8];
    int width = team_size, teams = ATTEND_THREADS / width;
    int team = threadIdx.x / width, first = threadIdx.x % width * 8;
    bool live = first < size;
    Word own = ((Word)blockIdx.x * gridDim.y + blockIdx.y) * size;
    const unsigned* view = views + 3 * blockIdx.x;
    int prefix = view[0], count = prefix + view[2] - view[1];
    const unsigned* branch = views + view[1];
    cache += blockIdx.y / (gridDim.y / (int)kv_heads) * size + (live ? first : 0);

    float query[8], sum[8] = {}, peak = LOWEST, total = 0;
    for (int i = 0; i < 8; i++) query[i] = live ? queries[own + first + i] : 0;
#pragma unroll 2
    for (int base = 0; base < count; base += teams) {
        int index = min(base + team, count - 1);
        Word slot = index < prefix ? index : branch[index - prefix];
        Eight key = *(const Eight*)(cache + slot * 2 * kv_heads * size);
        Eight value = *(const Eight*)(cache + (slot * 2 + 1) * kv_heads * size);
        float score = 0;
        for (int i = 0; i < 8; i++) score += query[i] * key.at[i];
        for (int gap = width / 2; gap; gap /= 2) score += __shfl_xor_sync(~0u, score, gap);
        if (base + team < count) {
            float higher = fmaxf(peak, score);
            float decay = __expf(peak - higher), weight = __expf(score - higher);
            total = total * decay + weight, peak = higher;
            for (int i = 0; i < 8; i++) sum[i] = sum[i] * decay + weight * value.at[i];
        }
    }

    float share = __expf(peak - block_max(peak));
    share /= block_sum(first == 0 ? total * share : 0);
    for (int i = 0; i < 8; i++) partial[threadIdx.x * 8 + i] = sum[i] * share;
    __syncthreads();
    if (threadIdx.x < size) {
        float merged = 0;
        for (int other = 0; other < teams; other++) merged += partial[other * width * 8 + threadIdx.x];
        out[own + threadIdx.x] = merged;
    }
}

// One block for each row. At least `wanted` logits reach the `wanted`-th best of the threads' own
// maxima, and few more do. A row of `out` is a count and the log of the sum of exponentials,
// then up to `room` tokens, each with its logit.
#define TOP_THREADS 1024

KERNEL top(unsigned* out, const Real* logits, Word width, Word wanted, Word room) {
    __shared__ float maxima[TOP_THREADS], threshold;
    __shared__ unsigned count;
    logits += blockIdx.x * width;
    out += blockIdx.x * (2 + 2 * room);
    float own = LOWEST;
#pragma unroll 8
    for (int i = threadIdx.x; i < width; i += TOP_THREADS) own = fmaxf(own, logits[i]);
    maxima[threadIdx.x] = own;
    if (threadIdx.x == 0) count = 0;
    float peak = block_max(own);
    int rank = 0;
    for (int i = 0; i < TOP_THREADS; i++) rank += maxima[i] > own || (maxima[i] == own && i < threadIdx.x);
    if (rank == wanted - 1) threshold = own;
    __syncthreads();

    float sum = 0;
#pragma unroll 8
    for (int i = threadIdx.x; i < width; i += TOP_THREADS) sum += __expf(logits[i] - peak);
    // Ties with the threshold come second, so that they cannot crowd out a better token.
    for (int ties = 0; ties < 2; ties++) {
        for (int i = threadIdx.x; own >= threshold && i < width; i += TOP_THREADS) {
            float logit = logits[i];
            if (ties ? logit != threshold : !(logit > threshold)) continue;
            unsigned place = atomicAdd(&count, 1);
            if (place < room) out[2 + 2 * place] = i, out[3 + 2 * place] = __float_as_uint(logit);
        }
        __syncthreads();
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) out[0] = min(count, (unsigned)room), out[1] = __float_as_uint(peak + logf(sum));
}
