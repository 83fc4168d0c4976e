#include "base/cpu.h"

#include "base/compiler.h"

#if defined(FR_HAS_CPUID) && !FR_STRESS

/* It takes AVX-512, with the OS's consent. VBMI2 marks the processors that keep their clock speed
 * when they use it. */
static bool has_wide_stores(void) {
    const uint32_t os_saves_state = 1U << 27;
    const uint32_t wide_registers = 0xe6;
    const uint32_t avx512 = 1U << 16;
    const uint32_t vbmi2 = 1U << 6;
    if (fr_cpu_identify(0).a < 7 || (fr_cpu_identify(1).c & os_saves_state) == 0) {
        return false;
    }
    const fr_cpu_words features = fr_cpu_identify(7);
    return (fr_cpu_saved_state() & wide_registers) == wide_registers &&
           (features.b & avx512) != 0 && (features.c & vbmi2) != 0;
}

static bool is_amd(void) {
    const uint32_t first_letters = 0x68747541; /* of "AuthenticAMD" */
    return fr_cpu_identify(0).b == first_letters;
}

/* Asking the processor is slow in a virtual machine, so the answer is kept. */
bool fr_cpu_has(fr_cpu_trait trait) {
    const unsigned asked = 1U << 31;
    static atomic_uint known;
    unsigned traits = atomic_load_explicit(&known, memory_order_relaxed);
    if (FR_UNLIKELY(traits == 0)) {
        traits = asked | (has_wide_stores() ? FR_CPU_WIDE_STORES : 0U) |
                 (is_amd() ? FR_CPU_DEEP_FETCHES : 0U);
        atomic_store_explicit(&known, traits, memory_order_relaxed);
    }
    return (traits & trait) != 0;
}

#else

bool fr_cpu_has(fr_cpu_trait trait) {
    (void)trait;
    return false;
}

#endif
