#pragma once

#include <bit>
#include <span>
#include <string>

#include <openssl/evp.h>

namespace seam::console {

/// Of the values' bytes, which a page reads back as a typed array.
template <typename Values>
std::string base64(const Values& values) {
  static_assert(std::endian::native == std::endian::little);
  const std::size_t bytes = std::span(values).size_bytes();
  std::string text(4 * ((bytes + 2) / 3), '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(values.data()), static_cast<int>(bytes));
  return text;
}

}  // namespace seam::console
