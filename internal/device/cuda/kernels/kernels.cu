// The CUDA kernels of package cuda. `make ptx` compiles them to kernels.ptx.
#include "loss.cuh"
#include "matrix.cuh"
#include "step.cuh"
