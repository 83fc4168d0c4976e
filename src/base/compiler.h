/* Every GNU extension that the library uses, each beside what standard C11 does in its place.
 * FR_PORTABLE forces the latter. Also the switch for the test build. */
#ifndef FR_BASE_COMPILER_H
#define FR_BASE_COMPILER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if (defined(__GNUC__) || defined(__clang__)) && !defined(FR_PORTABLE)
#define FR_GNU 1
#else
#define FR_GNU 0
#endif

#if defined(__SSE2__) || defined(_M_X64) || (defined(_M_IX86_FP) && _M_IX86_FP >= 2)
#define FR_SSE2 1
#else
#define FR_SSE2 0
#endif

/* ---- What the target must be ---- */

/* The compiler would drop the checks for NaN, and reorder the sums that time pipelines. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST) ||              \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Freyr needs exact floating point: compile its sources with -fno-fast-math"
#endif

/* The x87 keeps more digits than other processors do, so pipelines would run at other moments. */
#if defined(__i386__) && !defined(__SSE2_MATH__)
#error "On 32-bit x86, compile Freyr and the game with -msse2 -mfpmath=sse"
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Freyr needs a little-endian target: values are hashed and saved as they lie in memory"
#endif

/* ---- Hints ---- */

#define FR_CACHE_LINE 64

#if FR_GNU
#define FR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define FR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* For the few helpers that the per-entity calls are made of. */
#define FR_INLINE static inline __attribute__((always_inline))
/* Keeps a rare path, and the registers it needs, out of its caller. */
#define FR_NOINLINE __attribute__((noinline))
#define FR_COLD __attribute__((cold, noinline))
/* Starts a function on a cache line, so that the speed of a tight loop in it does not depend on
 * where the linker puts it. */
#define FR_LINE_ALIGNED __attribute__((aligned(64)))
/* The address need not be valid. */
#define FR_PREFETCH(address) __builtin_prefetch(address)
/* Also takes the line from other cores that have read it. On x86-64 the builtin does that only with
 * a flag, which a game that compiles these sources itself would not know of. */
#if defined(__x86_64__)
#define FR_PREFETCH_TO_WRITE(address) __asm__ volatile("prefetchw (%0)" : : "r"(address))
#else
#define FR_PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)
#endif
/* Into an outer cache, which can wait for more lines at once than the nearest. */
#define FR_PREFETCH_FOR_LATER(address) __builtin_prefetch(address, 0, 1)
#define FR_UNROLLED _Pragma("GCC unroll 8")
/* For checked mode: about where the stack ends, and a function that sanitizers leave alone. */
#define FR_STACK_END() ((uintptr_t)__builtin_frame_address(0))
#define FR_UNSANITIZED __attribute__((no_sanitize("address", "thread")))
#else
#define FR_LIKELY(condition) (!!(condition))
#define FR_UNLIKELY(condition) (!!(condition))
#define FR_INLINE static inline
#define FR_NOINLINE
#define FR_COLD
#define FR_LINE_ALIGNED
#define FR_PREFETCH(address) ((void)(address))
#define FR_PREFETCH_TO_WRITE(address) ((void)(address))
#define FR_PREFETCH_FOR_LATER(address) ((void)(address))
#define FR_UNROLLED
#define FR_STACK_END() ((uintptr_t) & (char){0})
#define FR_UNSANITIZED
#endif

#if FR_GNU && defined(__MINGW32__) && !defined(__clang__)
#define FR_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif FR_GNU
#define FR_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define FR_PRINTF(text, first)
#endif

/* For a function that the program may lack: its address is then NULL. Not defined elsewhere. */
#if FR_GNU && defined(__ELF__)
#define FR_WEAK __attribute__((weak))
#endif

/* For a variable that other files of the library reach without a table of addresses. */
#if FR_GNU && defined(__ELF__)
#define FR_INTERNAL __attribute__((visibility("hidden")))
#else
#define FR_INTERNAL
#endif

/* An address that is the calling thread's own. Not defined elsewhere. */
#if FR_GNU && defined(__linux__) && defined(__x86_64__) && defined(__LP64__)
#define FR_HAS_THREAD_POINTER
FR_INLINE uintptr_t fr_thread_pointer(void) {
    uintptr_t pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}
#endif

/* ---- Bits ---- */

static inline uint32_t fr_count_bits(uint64_t bits) {
#if FR_GNU
    return (uint32_t)__builtin_popcountll(bits);
#else
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
#endif
}

/* The place of the lowest bit that is set. There is one. */
static inline uint32_t fr_lowest_bit(uint64_t bits) {
#if FR_GNU
    return (uint32_t)__builtin_ctzll(bits);
#else
    return fr_count_bits(~bits & (bits - 1));
#endif
}

/* `value` is not 0. */
static inline uint32_t fr_log2_floor(uint64_t value) {
#if FR_GNU
    return 63U ^ (uint32_t)__builtin_clzll(value);
#else
    for (uint32_t shift = 1; shift < 64; shift *= 2) {
        value |= value >> shift;
    }
    return fr_count_bits(value) - 1;
#endif
}

#if FR_GNU && defined(__SIZEOF_INT128__)
#define FR_HAS_TWO_WORDS
__extension__ typedef unsigned __int128 fr_two_words;
#endif

/* The two halves of the full product, xored. */
FR_INLINE uint64_t fr_folded_product(uint64_t a, uint64_t b) {
#ifdef FR_HAS_TWO_WORDS
    const fr_two_words product = (fr_two_words)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    const uint64_t inner = (a >> 32) * (uint32_t)b + ((a & UINT32_MAX) * (uint32_t)b >> 32);
    const uint64_t outer = (a & UINT32_MAX) * (b >> 32) + (uint32_t)inner;
    return a * b ^ ((a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32));
#endif
}

/* Whether one number of two words is below another, without a branch. */
FR_INLINE bool fr_words_below(uint64_t high, uint64_t low, uint64_t other_high,
                              uint64_t other_low) {
#ifdef FR_HAS_TWO_WORDS
    return ((fr_two_words)high << 64 | low) < ((fr_two_words)other_high << 64 | other_low);
#else
    return ((high < other_high) | ((high == other_high) & (low < other_low))) != 0;
#endif
}

/* ---- A word of the game's, which the public header cannot declare atomic ---- */

static inline uint32_t fr_load_acquire(const uint32_t *word) {
#if FR_GNU
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
#else
    return atomic_load_explicit((_Atomic uint32_t *)word, memory_order_acquire);
#endif
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic store writes it */
static inline void fr_store_release(uint32_t *word, uint32_t value) {
#if FR_GNU
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
#else
    atomic_store_explicit((_Atomic uint32_t *)word, value, memory_order_release);
#endif
}

/* ---- What an x86-64 processor says of itself: see base/cpu.h ---- */

#if FR_GNU && FR_SSE2 && defined(__x86_64__)
#define FR_HAS_CPUID 1

typedef struct fr_cpu_words {
    uint32_t a, b, c, d;
} fr_cpu_words;

static inline fr_cpu_words fr_cpu_identify(uint32_t leaf) {
    fr_cpu_words words;
    __asm__ volatile("cpuid"
                     : "=a"(words.a), "=b"(words.b), "=c"(words.c), "=d"(words.d)
                     : "a"(leaf), "c"(0));
    return words;
}

/* The registers that the OS keeps for each thread. Only where it says that it keeps any. */
static inline uint32_t fr_cpu_saved_state(void) {
    uint32_t saved;
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    return saved;
}

#ifndef _WIN32
/* For a function that runs only with FR_CPU_WIDE_STORES. Not defined elsewhere. */
#define FR_WIDE_STORES __attribute__((target("avx512f")))
#endif

#endif

/* ---- A thread's floating-point mode ---- */

/* Rounding, and flushing denormals to zero. <fenv.h> can only read the latter together with the
 * whole environment, which is too slow to do for each pass. */
typedef uint32_t fr_float_mode;

#if FR_GNU && FR_SSE2 && (defined(__x86_64__) || defined(__i386__))

/* The SSE control bits, under the x87 control word. */
static inline fr_float_mode fr_float_mode_get(void) {
    uint32_t sse;
    uint16_t x87;
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(sse), "=m"(x87));
    return (sse & 0xffc0U) | (uint32_t)x87 << 16;
}

static inline void fr_float_mode_set(fr_float_mode mode) {
    const uint32_t sse = mode & 0xffffU;
    const uint16_t x87 = (uint16_t)(mode >> 16);
    __asm__ volatile("ldmxcsr %0\n\tfnclex\n\tfldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

#elif FR_GNU && defined(__aarch64__)

static inline fr_float_mode fr_float_mode_get(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return (fr_float_mode)control;
}

static inline void fr_float_mode_set(fr_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}

#elif FR_SSE2

#include <fenv.h>
#include <xmmintrin.h>

/* The SSE control bits, under the x87's rounding. */
static inline fr_float_mode fr_float_mode_get(void) {
    return (_mm_getcsr() & 0xffc0U) | (uint32_t)fegetround() << 16;
}

static inline void fr_float_mode_set(fr_float_mode mode) {
    fesetround((int)(mode >> 16));
    _mm_setcsr(mode & 0xffffU);
}

#else

#include <fenv.h>

static inline fr_float_mode fr_float_mode_get(void) {
    return (fr_float_mode)fegetround();
}

static inline void fr_float_mode_set(fr_float_mode mode) {
    fesetround((int)mode);
}

#endif

/* ---- Test builds ---- */

#if defined(__SANITIZE_THREAD__)
#define FR_TSAN 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define FR_TSAN 1
#endif
#endif
#ifndef FR_TSAN
#define FR_TSAN 0
#endif

/* A stress build has tiny thresholds, so that small tests reach the rare paths. */
#ifndef FR_STRESS
#define FR_STRESS 0
#endif

#endif
