// What the stand-in for cuBLAS needs from the driver's double.
#pragma once

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include <functional>
#include <string>

// Ends the process at a misuse that a real driver might let pass.
inline void require(bool holds, const char* rule) {
  if (holds) return;
  fprintf(stderr, "the CUDA test double requires that %s\n", rule);
  _Exit(99);
}

// Returns the environment variable CUDA_DOUBLE_name, or "".
inline std::string variable(const std::string& name) {
  const char* value = getenv(("CUDA_DOUBLE_" + name).c_str());
  return value ? value : "";
}

// Each of these must be called from the thread that has the context.
bool isDeviceMemory(const void* at, size_t size);
CUresult enqueueForLibrary(CUstream stream, const std::string& name, std::function<void()> work);
