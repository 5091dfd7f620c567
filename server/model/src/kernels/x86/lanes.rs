//! The vector instructions that the kernels use, for each instruction set, and the choice among
//! them at run time. One binary serves every processor.
#![allow(unsafe_op_in_unsafe_fn, reason = "the bodies are intrinsics under the trait's contract")]

use std::arch::x86_64::*;

/// An instruction set that this processor has: only `available` makes one.
#[derive(Clone, Copy, Debug)]
pub struct Isa(Level);

#[derive(Clone, Copy, Debug)]
enum Level {
    Avx512Vnni,
    AvxVnni,
    Avx2,
}

/// Work to compile once for each instruction set.
pub trait Job {
    type Output;

    /// Must be `#[inline(always)]`, like all that it calls, or it is compiled for plain x86-64.
    ///
    /// # Safety
    /// The processor has the instructions of `L`.
    unsafe fn run<L: Lanes>(self) -> Self::Output;
}

/// Plain Rust, for the compiler to vectorise.
struct Plain<F>(F);

impl<T, F: FnOnce() -> T> Job for Plain<F> {
    type Output = T;

    #[inline(always)]
    unsafe fn run<L: Lanes>(self) -> T {
        self.0()
    }
}

impl Isa {
    /// Best first.
    pub fn available() -> impl Iterator<Item = Self> {
        let avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c");
        let avx512 = is_x86_feature_detected!("avx512vnni")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl");
        let levels = [
            (Level::Avx512Vnni, avx512),
            (Level::AvxVnni, is_x86_feature_detected!("avxvnni")),
            (Level::Avx2, true),
        ];
        levels.into_iter().filter(move |(_, has)| avx2 && *has).map(|(level, _)| Self(level))
    }

    pub fn run<J: Job>(self, job: J) -> J::Output {
        #[target_feature(enable = "avx512vnni,avx512bw,avx512vl")]
        unsafe fn avx512_vnni<J: Job>(job: J) -> J::Output {
            job.run::<Wide>()
        }
        #[target_feature(enable = "avxvnni,avx2,fma,f16c")]
        unsafe fn avx_vnni<J: Job>(job: J) -> J::Output {
            job.run::<Narrow<true>>()
        }
        #[target_feature(enable = "avx2,fma,f16c")]
        unsafe fn avx2<J: Job>(job: J) -> J::Output {
            job.run::<Narrow<false>>()
        }
        // SAFETY: `available` detected the features of this level.
        unsafe {
            match self.0 {
                Level::Avx512Vnni => avx512_vnni(job),
                Level::AvxVnni => avx_vnni(job),
                Level::Avx2 => avx2(job),
            }
        }
    }

    /// Runs `work`, an `#[inline(always)]` closure, with its loops vectorised.
    pub fn vectorised<T>(self, work: impl FnOnce() -> T) -> T {
        self.run(Plain(work))
    }

    /// The rows of a product whose sums all fit in registers.
    pub fn tile_rows(self) -> usize {
        match self.0 {
            Level::Avx512Vnni => 6,
            Level::AvxVnni | Level::Avx2 => 4,
        }
    }
}

/// Vectors of `N` floats, or of `N` integers that are also `4 * N` bytes.
///
/// Every function needs the instruction set, and pointers that are valid for a whole vector.
pub trait Lanes {
    const N: usize;
    /// Whether `dot::<true>` takes weights as they are stored, 128 too high.
    const BIASED: bool;
    type Floats: Copy;
    type Integers: Copy;

    unsafe fn splat(value: f32) -> Self::Floats;
    unsafe fn load(from: *const f32) -> Self::Floats;
    unsafe fn load_f16(from: *const u8) -> Self::Floats;
    unsafe fn store(to: *mut f32, value: Self::Floats);
    unsafe fn multiply(a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a * b + c`.
    unsafe fn fma(a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;
    unsafe fn sum(value: Self::Floats) -> f32;
    unsafe fn to_floats(value: Self::Integers) -> Self::Floats;
    unsafe fn splat_integer(value: i32) -> Self::Integers;
    unsafe fn load_bytes(from: *const u8) -> Self::Integers;
    unsafe fn nibbles(bytes: Self::Integers, high: bool) -> Self::Integers;
    /// Adds to each integer four products of an unsigned weight and a signed input. Unless
    /// `BYTES`, weights are nibbles.
    unsafe fn dot<const BYTES: bool>(
        sum: Self::Integers,
        weights: Self::Integers,
        inputs: Self::Integers,
    ) -> Self::Integers;
}

macro_rules! inlined {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $output:ty)? $body:block)*) => {
        $(#[inline(always)] unsafe fn $name($($argument: $type),*) $(-> $output)? $body)*
    };
}

struct Wide;

impl Lanes for Wide {
    const N: usize = 16;
    const BIASED: bool = true;
    type Floats = __m512;
    type Integers = __m512i;

    inlined! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn load(from: *const f32) -> __m512 { _mm512_loadu_ps(from) }
        fn load_f16(from: *const u8) -> __m512 { _mm512_cvtph_ps(_mm256_loadu_si256(from.cast())) }
        fn store(to: *mut f32, value: __m512) { _mm512_storeu_ps(to, value) }
        fn multiply(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn fma(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn sum(value: __m512) -> f32 { _mm512_reduce_add_ps(value) }
        fn to_floats(value: __m512i) -> __m512 { _mm512_cvtepi32_ps(value) }
        fn splat_integer(value: i32) -> __m512i { _mm512_set1_epi32(value) }
        fn load_bytes(from: *const u8) -> __m512i { _mm512_loadu_si512(from.cast()) }
        fn nibbles(bytes: __m512i, high: bool) -> __m512i {
            let bytes = if high { _mm512_srli_epi32::<4>(bytes) } else { bytes };
            _mm512_and_si512(bytes, _mm512_set1_epi8(15))
        }
    }

    #[inline(always)]
    unsafe fn dot<const BYTES: bool>(sum: __m512i, weights: __m512i, inputs: __m512i) -> __m512i {
        _mm512_dpbusd_epi32(sum, weights, inputs)
    }
}

struct Narrow<const VNNI: bool>;

impl<const VNNI: bool> Lanes for Narrow<VNNI> {
    const N: usize = 8;
    const BIASED: bool = VNNI;
    type Floats = __m256;
    type Integers = __m256i;

    inlined! {
        fn splat(value: f32) -> __m256 { _mm256_set1_ps(value) }
        fn load(from: *const f32) -> __m256 { _mm256_loadu_ps(from) }
        fn load_f16(from: *const u8) -> __m256 { _mm256_cvtph_ps(_mm_loadu_si128(from.cast())) }
        fn store(to: *mut f32, value: __m256) { _mm256_storeu_ps(to, value) }
        fn multiply(a: __m256, b: __m256) -> __m256 { _mm256_mul_ps(a, b) }
        fn fma(a: __m256, b: __m256, c: __m256) -> __m256 { _mm256_fmadd_ps(a, b, c) }
        fn sum(value: __m256) -> f32 {
            let four = _mm_add_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps::<1>(value));
            let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
        }
        fn to_floats(value: __m256i) -> __m256 { _mm256_cvtepi32_ps(value) }
        fn splat_integer(value: i32) -> __m256i { _mm256_set1_epi32(value) }
        fn load_bytes(from: *const u8) -> __m256i { _mm256_loadu_si256(from.cast()) }
        fn nibbles(bytes: __m256i, high: bool) -> __m256i {
            let bytes = if high { _mm256_srli_epi32::<4>(bytes) } else { bytes };
            _mm256_and_si256(bytes, _mm256_set1_epi8(15))
        }
    }

    #[inline(always)]
    unsafe fn dot<const BYTES: bool>(sum: __m256i, weights: __m256i, inputs: __m256i) -> __m256i {
        if VNNI {
            return _mm256_dpbusd_avx_epi32(sum, weights, inputs);
        }
        let pairs = if BYTES {
            // Whole bytes would saturate the 16-bit pairs, so the weight's sign moves to the input.
            let signed = _mm256_xor_si256(weights, _mm256_set1_epi8(i8::MIN));
            _mm256_maddubs_epi16(_mm256_abs_epi8(signed), _mm256_sign_epi8(inputs, signed))
        } else {
            _mm256_maddubs_epi16(weights, inputs)
        };
        _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
    }
}
