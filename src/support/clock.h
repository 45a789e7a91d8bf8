/* The time, for reports. */
#ifndef SPVL_SUPPORT_CLOCK_H
#define SPVL_SUPPORT_CLOCK_H

/* On a clock that only goes forward. */
double seconds_now(void);

#endif
