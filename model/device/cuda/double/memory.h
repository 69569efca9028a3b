// The double's memory. Device memory is poisoned when fresh, ends at a guard page,
// and cannot be touched at all except while the device works.
#pragma once

#include <string.h>
#include <sys/mman.h>

#include <iterator>
#include <map>

#include "threads.h"

class Pool {
 public:
  explicit Pool(bool hidden) : hidden_(hidden) {}

  char* allocate(size_t size) {
    const size_t padded = roundUp(size, kAlignment), mapped = roundUp(padded, kPage);
    void* pages = mmap(nullptr, mapped + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char* guard = static_cast<char*>(pages);
    require(guard != MAP_FAILED, "the host has the memory");
    const Block block{guard + kPage, mapped, size};
    block.protect(true);
    memset(block.pages, kPoison, mapped);
    block.protect(!hidden_);
    used_ += size;
    return blocks_.emplace(block.pages + mapped - padded, block).first->first;
  }

  void free(const void* at) {
    const auto found = blocks_.find(static_cast<char*>(const_cast<void*>(at)));
    require(found != blocks_.end(), "only an allocation is freed, and once");
    used_ -= found->second.size;
    munmap(found->second.pages - kPage, found->second.mapped + 2 * kPage);
    blocks_.erase(found);
  }

  bool holds(const void* at, size_t size) const {
    char* start = static_cast<char*>(const_cast<void*>(at));
    const auto next = blocks_.upper_bound(start);
    if (next == blocks_.begin()) return false;
    const auto& [blockStart, block] = *std::prev(next);
    return start + size <= blockStart + block.size;
  }

  // Lets the device work, and then checks that the padding is untouched.
  void during(const std::function<void()>& work) const {
    for (const auto& [start, block] : blocks_) block.protect(true);
    work();
    for (const auto& [start, block] : blocks_) {
      for (char* p = start + block.size; p < block.pages + block.mapped; p++) {
        require(*p == kPoison, "nothing is written past an allocation");
      }
      for (char* p = start - 1; p >= block.pages && p >= start - kAlignment; p--) {
        require(*p == kPoison, "nothing is written before an allocation");
      }
      block.protect(false);
    }
  }

  size_t used() const { return used_; }

 private:
  static constexpr size_t kPage = 4096, kAlignment = 256;
  static constexpr char kPoison = char(0xff);  // NaN as a float or a double, and −1 as an index

  struct Block {
    char* pages;
    size_t mapped, size;
    void protect(bool open) const { mprotect(pages, mapped, open ? PROT_READ | PROT_WRITE : PROT_NONE); }
  };

  static size_t roundUp(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

  const bool hidden_;
  std::map<char*, Block> blocks_;
  size_t used_ = 0;
};
