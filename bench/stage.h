#ifndef BENCH_STAGE_H
#define BENCH_STAGE_H

/* Closes the worlds, ends the crowd and removes the scratch directory. */
void bench_strike_stage(void);

#endif
