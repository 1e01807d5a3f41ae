/* The AVX-512 width and tile shapes in portable code, so that any machine can test them. */
#define TABLE fastid_emulated512
#define NAME "emulated512"
#define LANES 16
#define REGISTERS 32
#define TARGET
#include "table.h"
