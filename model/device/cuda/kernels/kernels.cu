// The CUDA kernels of package cuda. `make ptx` compiles them to kernels.ptx.
#include "adamw.cuh"
#include "copies.cuh"
#include "images.cuh"
#include "loss.cuh"
#include "lstm.cuh"
#include "products.cuh"
