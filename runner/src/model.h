#pragma once

#include <executorch/runtime/core/data_loader.h>

#include "bundle.h"
#include "pte.h"

namespace runner {

// A whole .pte or .bpte file in memory, which the runtime reads in place.
class Model final : public executorch::runtime::DataLoader {
 public:
  static bool is_embedded();

  // Reads `path`, or takes the embedded model if that is null. Ends the program if the file is
  // missing, empty, foreign or cut off.
  explicit Model(const char* path);
  Model(const Model&) = delete;
  ~Model() override;

  const char* name() const { return name_; }
  bool is_bundle() const { return bundle().has_identifier(); }
  Bundle bundle() const { return {data_, size_}; }
  Pte pte() const { return pte_; }  // the file, or the program in a bundle

  executorch::runtime::Result<executorch::runtime::FreeableBuffer> load(
      size_t offset, size_t size, const SegmentInfo&) const override;
  executorch::runtime::Error load_into(
      size_t offset, size_t size, const SegmentInfo&, void* buffer) const override;
  executorch::runtime::Result<size_t> size() const override { return pte_.size(); }

 private:
  void read(const char* path);

  const char* name_ = "the embedded model";
  void* allocation_ = nullptr;
  const uint8_t* data_ = nullptr;
  size_t size_ = 0;
  Pte pte_{nullptr, 0};
};

}  // namespace runner
