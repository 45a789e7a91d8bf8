/* Long flags that are given by the start of their name. */
#pragma once

/* Sets `first` to the flag that it starts, and `second` to another if there are several. It leaves them
 * otherwise. */
void expand_abbreviation(const char *start, const char **first, const char **second);
