#include "model.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fail.h"

#ifdef RUNNER_EMBEDS_MODEL
extern "C" const uint8_t embedded_model[];
extern "C" const size_t embedded_model_size;
#else
static const uint8_t* const embedded_model = nullptr;
static const size_t embedded_model_size = 0;
#endif

namespace runner {

using executorch::runtime::Error;
using executorch::runtime::FreeableBuffer;
using executorch::runtime::Result;

bool Model::is_embedded() { return embedded_model_size > 0; }

Model::Model(const char* path) : data_(embedded_model), size_(embedded_model_size) {
  if (path) {
    name_ = path;
    read(path);
  }
  if (size_ == 0) {
    fail("%s is empty", name_);
  }
  pte_ = is_bundle() ? bundle().program() : Pte(data_, size_);
  if (!is_bundle() && !pte_.has_identifier()) {
    fail("%s is not an ExecuTorch program or bundle: bytes 4 to 7 are not ET12 or BP08", name_);
  }
  if ((is_bundle() && !bundle().is_whole()) || !pte_.has_identifier() || !pte_.is_whole()) {
    fail("%s is cut off or damaged", name_);
  }
}

Model::~Model() { free(allocation_); }

void Model::read(const char* path) {
  constexpr uintptr_t kAlignment = 16;  // of a .pte file's tensors; a small malloc gives only 8

  FILE* file = fopen(path, "rb");
  // A folder opens, and claims to be huge, but fails at its first byte.
  const bool readable = file && (fgetc(file) != EOF || !ferror(file));
  const long length = readable && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  if (length < 0 || fseek(file, 0, SEEK_SET) != 0) {
    fail("cannot read %s: %s", path, strerror(errno));
  }
  allocation_ = malloc(length + kAlignment);
  if (!allocation_) {
    fail("the heap has no room for the %ld bytes of %s", length, path);
  }
  auto* data = reinterpret_cast<uint8_t*>(
      (reinterpret_cast<uintptr_t>(allocation_) + kAlignment - 1) & ~(kAlignment - 1));
  data_ = data;
  size_ = fread(data, 1, length, file);
  if (ferror(file)) {
    fail("cannot read %s: %s", path, strerror(errno));
  }
  fclose(file);
}

Result<FreeableBuffer> Model::load(size_t offset, size_t size, const SegmentInfo&) const {
  if (offset > pte_.size() || size > pte_.size() - offset) {
    return Error::InvalidProgram;
  }
  return FreeableBuffer(pte_.data() + offset, size, /*free_fn=*/nullptr);
}

Error Model::load_into(size_t offset, size_t size, const SegmentInfo& info, void* buffer) const {
  Result<FreeableBuffer> part = load(offset, size, info);
  if (part.ok()) {
    memcpy(buffer, part->data(), size);
  }
  return part.error();
}

}  // namespace runner
