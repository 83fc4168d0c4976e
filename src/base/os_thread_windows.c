/* Threads, locks and the clock on Windows 7 and later. */
#include "base/os.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <string.h>
#include <windows.h>

#include "base/compiler.h"

/* Reserved, and committed only as it is used. */
#define STACK_BYTES (8U << 20)
#define MOST_GROUPS 64
#define NANOSECONDS 1000000000U
/* Older SDKs lack it. */
#define HIGH_RESOLUTION_TIMER 2

_Static_assert(sizeof(fr_mutex) == sizeof(SRWLOCK) &&
                   sizeof(fr_condition) == sizeof(CONDITION_VARIABLE),
               "each stands for Windows's own");

void fr_mutex_init(fr_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void fr_mutex_destroy(fr_mutex *mutex) {
    (void)mutex;
}

void fr_mutex_lock(fr_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void fr_mutex_unlock(fr_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void fr_condition_init(fr_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void fr_condition_destroy(fr_condition *condition) {
    (void)condition;
}

void fr_condition_wait(fr_condition *condition, fr_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

/* Its timeouts are in milliseconds, which is too long to be of use. */
void fr_condition_wait_briefly(fr_condition *condition, fr_mutex *mutex) {
    fr_condition_wait(condition, mutex);
}

void fr_condition_signal(fr_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

/* The processors that the process may use. Windows divides them into groups of at most 64. */
typedef struct processors {
    KAFFINITY masks[MOST_GROUPS];
    uint32_t group_count;
    uint32_t count;
} processors;

/* A process whose affinity was narrowed keeps to it, as one group. */
static processors find_processors(void) {
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);

    struct {
        SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX first;
        PROCESSOR_GROUP_INFO others[MOST_GROUPS];
    } answer;
    DWORD size = sizeof answer;
    if (allowed != present ||
        !GetLogicalProcessorInformationEx(RelationGroup, &answer.first, &size)) {
        return (processors){{allowed}, 1, fr_count_bits(allowed)};
    }
    const char *groups =
        (char *)&answer + offsetof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX, Group.GroupInfo);
    processors found = {{0}, 0, 0};
    while (found.group_count < answer.first.Group.ActiveGroupCount &&
           found.group_count < MOST_GROUPS) {
        PROCESSOR_GROUP_INFO group;
        memcpy(&group, groups + found.group_count * sizeof group, sizeof group);
        found.masks[found.group_count++] = group.ActiveProcessorMask;
        found.count += fr_count_bits(group.ActiveProcessorMask);
    }
    return found;
}

uint32_t fr_os_cpu_count(void) {
    const uint32_t count = find_processors().count;
    return count > 0 ? count : 1;
}

/* Before Windows 11 a thread stays in its creator's group. The team fills that group first, whose
 * memory is nearest, and then the others in turn. If Windows refuses, the thread runs where it is.
 */
static void choose_group(HANDLE thread, uint32_t index) {
    const processors all = find_processors();
    GROUP_AFFINITY home;
    if (all.group_count < 2 || all.count == 0 ||
        !GetThreadGroupAffinity(GetCurrentThread(), &home) || home.Group >= all.group_count) {
        return;
    }
    uint32_t group = home.Group;
    for (uint32_t place = index % all.count; place >= fr_count_bits(all.masks[group]);) {
        place -= fr_count_bits(all.masks[group]);
        group = (group + 1) % all.group_count;
    }
    if (group != home.Group) {
        const GROUP_AFFINITY chosen = {.Mask = all.masks[group], .Group = (WORD)group};
        SetThreadGroupAffinity(thread, &chosen, NULL);
    }
}

static unsigned __stdcall run_thread(void *argument) {
    const fr_os_thread *thread = argument;
    thread->main(thread->argument);
    return 0;
}

bool fr_os_thread_start(fr_os_thread *thread, uint32_t index, void *(*main)(void *),
                        void *argument) {
    *thread = (fr_os_thread){NULL, main, argument};
    thread->handle = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle == NULL) {
        return false;
    }
    choose_group(thread->handle, index);
    return true;
}

void fr_os_thread_join(fr_os_thread thread) {
    WaitForSingleObject(thread.handle, INFINITE);
    CloseHandle(thread.handle);
}

void fr_os_yield(void) {
    SwitchToThread();
}

/* Sleep(1) may last 15 ms, but it is all that there is before Windows 10. */
void fr_os_nap(void) {
    const LARGE_INTEGER due = {.QuadPart = -500}; /* from now, in tenths of a microsecond */
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    if (timer != NULL && SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep(1);
    }
    if (timer != NULL) {
        CloseHandle(timer);
    }
}

uint32_t fr_os_forks(void) {
    return 0;
}

/* Whole seconds are converted apart, or the product would overflow in half an hour. */
uint64_t fr_os_now(void) {
    LARGE_INTEGER counter;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    const uint64_t ticks = (uint64_t)counter.QuadPart;
    const uint64_t rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * NANOSECONDS + ticks % rate * NANOSECONDS / rate;
}

#endif
