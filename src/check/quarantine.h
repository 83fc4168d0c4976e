/* Pointers that are kept across a structural change. Just before one, each chunk that a pointer was
 * lent into moves to new memory. The old memory is filled with a pattern, forbidden under ASan, and
 * kept for a while, so a kept pointer reads nonsense, hits no bystander, and leaves a trace if it
 * writes. Large chunks move only as often as a budget allows. */
#ifndef FR_CHECK_QUARANTINE_H
#define FR_CHECK_QUARANTINE_H

#include "check/state.h"

/* The pattern suits the type, which may be NULL. */
void fr_poison_fill(char *memory, size_t bytes, const fr_component *component);
bool fr_poison_is_whole(const char *memory, size_t bytes, const fr_component *component);

/* For any of the registry's threads. */
void fr_quarantine_note_loan(fr_checker *checker, const fr_loan *loan);

/* The rest is for the driver, while no pass runs. */

/* For one that is released: its address may go to a chunk of another size. */
void fr_quarantine_forget_chunk(fr_checker *checker, const char *chunk);
/* While no iteration is open, and the library holds no pointer into a chunk but `spared`. */
void fr_quarantine_move_lent(fr_checker *checker, const fr_arguments *spared);
/* Looks for writes: in the chunks that moved last, or in all. The second also renews the budget. */
void fr_quarantine_search_latest(fr_checker *checker);
void fr_quarantine_search_all(fr_checker *checker);
/* Gives all its memory back. */
void fr_quarantine_trim(fr_checker *checker);

#endif
