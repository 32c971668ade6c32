#include "readers/table_writing.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <type_traits>

#include "base/views.hpp"

namespace ecogaze::readers {
namespace {

constexpr std::size_t kLongestNumber = 32;

template <typename Number>
std::size_t length_of(std::span<const Number> values) {
  return values.size();
}
std::size_t length_of(const CodedText& text) { return text.codes.size(); }

template <typename Number>
std::size_t room_for(std::span<const Number> values) {
  return values.size() * (kLongestNumber + 1);
}
std::size_t room_for(const CodedText& text) {
  std::size_t room = 0;
  for (const auto code : text.codes) {
    require(code >= 0 && code < std::ssize(text.words), "a code has no word");
    room += text.words[code].size() + 1;
  }
  return room;
}

// Writes a value of at most three decimals, as trackers give them, faster than the general way.
char* write_thousandths(char* at, std::int64_t thousandths) {
  if (thousandths < 0) *at++ = '-';
  const auto size = std::abs(thousandths);
  at = std::to_chars(at, at + kLongestNumber - 1, size / 1000).ptr;
  *at++ = '.';
  auto rest = size % 1000;
  do {
    *at++ = static_cast<char>('0' + rest / 100);
    rest = rest % 100 * 10;
  } while (rest);
  return at;
}

template <typename Number>
char* write(char* at, std::span<const Number> values, std::size_t row) {
  const Number value = values[row];
  if constexpr (std::is_floating_point_v<Number>) {
    if (std::isnan(value)) return at;
    if (std::abs(value) < 1e12) {
      const auto thousandths = static_cast<std::int64_t>(value * 1e3 + (value < 0 ? -0.5 : 0.5));
      if (static_cast<double>(thousandths) / 1e3 == value)
        return write_thousandths(at, thousandths);
    }
  }
  return std::to_chars(at, at + kLongestNumber, value).ptr;
}
char* write(char* at, const CodedText& text, std::size_t row) {
  const std::string& word = text.words[text.codes[row]];
  return std::copy(word.begin(), word.end(), at);
}

}  // namespace

std::string format_rows(const std::vector<Cells>& columns) {
  require(!columns.empty(), "a table needs a column");
  const auto length = [](const auto& cells) { return length_of(cells); };
  const std::size_t rows = std::visit(length, columns[0]);
  std::size_t room = 0;
  for (const Cells& column : columns) {
    require(std::visit(length, column) == rows, "the columns differ in length");
    room += std::visit([](const auto& cells) { return room_for(cells); }, column);
  }
  std::string text(room, 0);
  char* at = text.data();
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Cells& column : columns) {
      at = std::visit([&](const auto& cells) { return write(at, cells, row); }, column);
      *at++ = ',';
    }
    at[-1] = '\n';
  }
  text.resize(at - text.data());
  return text;
}

}  // namespace ecogaze::readers
