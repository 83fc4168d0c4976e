/* A thread's floating-point mode: rounding, and flushing denormals to zero. <fenv.h> can only
 * read the latter together with the whole environment, which is too slow to do for each pass. */
#ifndef FR_BASE_OS_FLOAT_H
#define FR_BASE_OS_FLOAT_H

#include <stdint.h>

typedef uint32_t fr_float_mode;

#if defined(__x86_64__)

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

#elif defined(__aarch64__)

static inline fr_float_mode fr_float_mode_get(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return (fr_float_mode)control;
}

static inline void fr_float_mode_set(fr_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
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

#endif
