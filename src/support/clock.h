/* The time, for reports. */
#pragma once

/* On a clock that only goes forward. */
double seconds_now(void);
