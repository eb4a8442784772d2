#pragma once

// Integer dot products. `add` gives each lane the products of its four codes with its four signed
// activations; `total` reads the lanes' sums out. A sum may start from any value and wrap around on the way,
// but its final magnitude must not exceed `capacity` for each pair of bytes.

#include "kernels/simd/simd.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

#if KERNELS_VNNI

/// For unsigned codes.
struct Dot {
    using Sums = Ints;
    static constexpr int capacity = 1 << 30;

    // In assembly because GCC 12 copies the sums to another register and back around the intrinsic.
    ALWAYS_INLINE static Sums add(Sums sums, Words codes, Words x) {
#ifdef __AVX512VNNI__
        asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(codes), "v"(x));
#elif defined(__AVXVNNI__)
        asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(codes), "x"(x));
#else
        sums = as<Sums>(emulated_dpbusd(as<Native>(sums), as<Native>(codes), as<Native>(x)));
#endif
        return sums;
    }
    ALWAYS_INLINE static Ints total(Sums sums) { return sums; }
};

using WideDot = Dot;
using ByteDot = Dot;

/// What makes a code of a signed byte.
constexpr int byte_zero = 128;

#else

/// For unsigned codes below 128. Sums stay in 16 bits, which saves a multiplication at each step.
struct Dot {
    using Sums = Shorts;
    static constexpr int capacity = 32767;

    ALWAYS_INLINE static Sums add(Sums sums, Words codes, Words x) {
        sums += as<Sums>(_mm256_maddubs_epi16(as<Native>(codes), as<Native>(x)));
        asm("" : "+x"(sums));  // Or the compiler regroups a chain of additions, and runs out of registers.
        return sums;
    }
    ALWAYS_INLINE static Ints total(Sums sums) {
        return as<Ints>(_mm256_madd_epi16(as<Native>(sums), _mm256_set1_epi16(1)));
    }
};

/// For such codes where 16 bits would not hold a group's sum.
struct WideDot {
    using Sums = Ints;
    static constexpr int capacity = 1 << 30;

    ALWAYS_INLINE static Sums add(Sums sums, Words codes, Words x) {
        sums += Dot::total(as<Shorts>(_mm256_maddubs_epi16(as<Native>(codes), as<Native>(x))));
        asm("" : "+x"(sums));
        return sums;
    }
    ALWAYS_INLINE static Ints total(Sums sums) { return sums; }
};

constexpr int byte_zero = 0;

/// For signed bytes. Adding 128 would saturate the products, so their signs move to the activations.
struct ByteDot : WideDot {
    ALWAYS_INLINE static Sums add(Sums sums, Words codes, Words x) {
        return WideDot::add(sums, as<Words>(_mm256_abs_epi8(as<Native>(codes))),
                            as<Words>(_mm256_sign_epi8(as<Native>(x), as<Native>(codes))));
    }
};

#endif

}  // namespace ggml_openvino::kernels::KERNELS_ISA
