// The CUDA kernels of package cuda. `make ptx` compiles them to kernels.ptx.
#include "images.cuh"
#include "loss.cuh"
#include "lstm.cuh"
#include "matrix.cuh"
#include "adamw.cuh"
