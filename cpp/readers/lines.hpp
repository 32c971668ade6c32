// What the parsers of text files share.
#pragma once

#include <string>
#include <string_view>

#include "base/views.hpp"

namespace ecogaze::readers {

// A line that is no row of data, and how many rows came before it.
struct Aside {
  Index row, line;
  std::string text;
};

// Why parsing stopped. `field` is the place in the row, or -1 if the row as a whole is at fault.
struct Fault {
  Index line, field;
  std::string reason;
};

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

// The text up to and with its last newline. Parsers rely on that newline to stop their scans.
inline std::string_view whole_lines(std::string_view text) {
  return text.substr(0, text.rfind('\n') + 1);
}

inline std::string in_quotes(std::string_view field) {
  constexpr std::size_t kShown = 40;
  return std::string("'").append(field.substr(0, kShown)).append("'");
}

inline std::string not_a_number(std::string_view field) {
  return std::string("expected a number, got ").append(in_quotes(field));
}

}  // namespace ecogaze::readers
