#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace fatbin {

// A share of the memory that all threads may use for images. It waits until that much is free, so that many
// cores need no more memory than a few. A thread holds one claim at a time.
class MemoryClaim {
 public:
  explicit MemoryClaim(uint64_t bytes) : bytes_(std::min(bytes, kBudget)) {
    for (uint64_t used = used_;; used = used_) {
      if (used + bytes_ > kBudget) {
        used_.wait(used);
      } else if (used_.compare_exchange_strong(used, used + bytes_)) {
        return;
      }
    }
  }
  MemoryClaim(const MemoryClaim&) = delete;
  MemoryClaim& operator=(const MemoryClaim&) = delete;
  ~MemoryClaim() {
    used_ -= bytes_;
    used_.notify_all();
  }

 private:
  static constexpr uint64_t kBudget = 640 << 20;
  static constinit inline std::atomic<uint64_t> used_ = 0;

  uint64_t bytes_;
};

}  // namespace fatbin
