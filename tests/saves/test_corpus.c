/* Replays the fuzzer's corpus. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"
#include "forge.h"
#include "trial.h"

static void every_input_loads_soundly_or_changes_nothing(void **state) {
    (void)state;
    size_t outcomes[FR_ERROR_FORMAT + 1] = {0};
    DIR *folder = opendir(SAVES_FOLDER "/corpus");
    assert_non_null(folder);
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        if (entry->d_name[0] != '.') {
            char path[4096];
            snprintf(path, sizeof path, "%s/corpus/%s", SAVES_FOLDER, entry->d_name);
            const fr_bytes input = read_whole_file(path);
            outcomes[trial_run(input.data, input.size)]++;
            free(input.data);
        }
    }
    closedir(folder);
    /* Otherwise the inputs no longer get past the first checks. */
    assert_true(outcomes[FR_OK] >= 20);
    assert_true(outcomes[FR_ERROR_FORMAT] >= 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_input_loads_soundly_or_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
