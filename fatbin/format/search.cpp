#include "fatbin/format/search.h"

#include "fatbin/format/cubin.h"
#include "fatbin/support/lanes.h"
#include "fatbin/support/limits.h"

namespace fatbin {
namespace {

// Serves reads from the block being searched where it can. It also bounds the reading that false magic
// numbers can cause, which would otherwise grow with the square of the file's size.
class SearchWindow final : public Source {
 public:
  explicit SearchWindow(const Source& source)
      : Source(source.size(), source.seeks_freely()),
        source_(source),
        allowance_(16 * source.size() + (16 << 20)) {}

  // Some bytes from `offset` on: at least four, if there are that many.
  Bytes block_at(uint64_t offset) {
    if (offset < start_ || !fits(offset - start_, 4, block_.size())) {
      // After a jump the next container is often at hand, and a long read would be wasted.
      const bool continues = offset <= start_ + block_.size();
      const uint64_t length = continues ? std::clamp<uint64_t>(2 * block_.size(), 4096, 128 << 10) : 4096;
      block_ = source_.view(offset, std::min(length, size() - offset), buffer_);
      start_ = offset;
    }
    return block_.substr(offset - start_);
  }

  void charge(uint64_t cost) const {
    if (cost > allowance_) fail("holds too many false starts of containers, around offset {}", start_);
    allowance_ -= cost;
  }

 private:
  Bytes fetch(uint64_t offset, uint64_t length, std::string& buffer) const override {
    charge(length);
    if (offset >= start_ && fits(offset - start_, length, block_.size())) {
      return block_.substr(offset - start_, length);
    }
    return source_.view(offset, length, buffer);
  }

  const Source& source_;
  mutable uint64_t allowance_;
  std::string buffer_;
  Bytes block_;
  uint64_t start_ = 0;
};

Container bare_container(uint64_t offset, Image image) {
  kImageBytes.enforce(image.raw_bytes);
  image.offset = offset;
  image.payload_bytes = image.stored_bytes;
  return {.offset = offset, .bytes = image.stored_bytes, .images = {image}, .is_bare = true};
}

std::optional<Container> plain_cubin_at(const Source& source, uint64_t offset) {
  const std::string head = source.read_up_to(offset, kCubinHeaderBytes);
  if (!is_cubin_header(head)) return std::nullopt;
  const SliceSource rest(source, offset, source.size() - offset);
  const Elf cubin(rest);
  if (cubin.sections().empty()) return std::nullopt;
  const uint64_t length = cubin.length();
  return bare_container(
      offset,
      {.arch = cubin_arch(cubin), .version = cubin_abi(head), .stored_bytes = length, .raw_bytes = length});
}

std::optional<Container> zstd_cubin_at(const Source& source, uint64_t offset) {
  const ZstdFrame frame(source, offset);
  const std::string head = frame.start(kCubinHeaderBytes);
  if (!is_cubin_header(head)) return std::nullopt;
  const uint64_t stored_bytes = frame.stored_bytes();
  if (!fits(offset, stored_bytes, source.size())) return std::nullopt;
  return bare_container(offset, {.arch = arch_in_cubin_header(head).value_or(Arch{}),
                                 .codec = Codec::zstd,
                                 .version = cubin_abi(head),
                                 .stored_bytes = stored_bytes,
                                 .raw_bytes = frame.raw_bytes()});
}

std::optional<Container> container_at(const SearchWindow& window, uint64_t offset, Bytes magic) {
  try {
    if (magic == kElfMagic) return plain_cubin_at(window, offset);
    if (load<uint32_t>(magic, 0) == kZstdMagic) return zstd_cubin_at(window, offset);
    if (load<uint32_t>(magic, 0) == kContainerMagic) return read_container(window, offset);
  } catch (const Damaged&) {
    constexpr uint64_t cost_of_exception = 4096;
    window.charge(cost_of_exception);
  }
  return std::nullopt;
}

// Looks at two bytes of each magic number; the rest is checked on a hit.
size_t find_magic(Bytes block) {
  return find_lane<2>(block, 0, [](const char* bytes) {
    const Lanes first = lanes_at(bytes);
    const Lanes third = lanes_at(bytes + 2);
    const auto starts = [&](uint32_t magic) {
      return (first == static_cast<signed char>(magic)) & (third == static_cast<signed char>(magic >> 16));
    };
    return starts(kContainerMagic) | starts(kZstdMagic) | starts(0x464C457F);
  });
}

}  // namespace

void search_containers(const Source& source, uint64_t from, uint64_t to,
                       const std::function<void(Container)>& visit) {
  SearchWindow window(source);
  uint64_t found = 0;
  for (uint64_t at = from; at < to && fits(at, 4, source.size());) {
    const Bytes block = window.block_at(at);
    const size_t hit = find_magic(block);
    if (!fits(hit, 4, block.size())) {
      at += block.size() - 3;
      continue;
    }
    at += hit;
    if (at >= to) break;
    auto container = container_at(window, at, block.substr(hit, 4));
    at = container ? container->end() : at + 1;
    if (!container) continue;
    kImageCount.enforce(found += 1 + container->images.size());
    visit(std::move(*container));
  }
}

}  // namespace fatbin
