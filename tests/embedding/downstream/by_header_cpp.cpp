#include "by_header.c"
