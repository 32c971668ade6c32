// Rows of CSV from columns.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace ecogaze::readers {

struct CodedText {
  std::span<const std::int64_t> codes;
  std::vector<std::string> words;  // as they are to be written, with any quotes
};

using Cells = std::variant<std::span<const double>, std::span<const float>,
                           std::span<const std::int64_t>, CodedText>;

// Numbers take the fewest digits that read back as the same value; NaN is an empty field.
std::string format_rows(const std::vector<Cells>& columns);

}  // namespace ecogaze::readers
