// Numbers in text, read exactly and without regard to the locale.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

namespace ecogaze::readers {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

// Reads a plain decimal such as -12.5 and returns its end, or null if only `read_number` can tell.
// A character that is no part of a number must follow, as the newline of a whole line does.
inline const char* read_decimal(const char* at, char mark, double& value) {
  // Both operands of the division are exact, so the quotient is correctly rounded.
  constexpr int kExactDigits = 15;
  static constexpr double kPowers[kExactDigits + 1] = {
      1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool negative = *at == '-';
  at += negative;
  const char* const first = at;
  std::uint64_t digits = 0;
  for (; is_digit(*at); ++at) digits = digits * 10 + (*at - '0');
  const auto whole = at - first;
  std::ptrdiff_t decimals = 0;
  if (*at == mark) {
    for (++at; is_digit(*at); ++at, ++decimals) digits = digits * 10 + (*at - '0');
  }
  if (whole == 0 || whole + decimals > kExactDigits) return nullptr;
  double size = static_cast<double>(static_cast<std::int64_t>(digits));
  if (decimals) size /= kPowers[decimals];
  value = negative ? -size : size;
  return at;
}

// Reads any number, with a decimal point or comma. A word for "missing", or nothing, gives NaN.
bool read_number(std::string_view text, double& value);

bool read_integer(std::string_view text, std::int64_t& value);

// Whether the mark in a number such as 1,234 or 1.234 could be there to group thousands.
bool may_group_thousands(std::string_view text);

}  // namespace ecogaze::readers
