// libFuzzer's entry to the text parsers. The first bytes choose the parser and its settings.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "readers/eyelink.hpp"
#include "readers/numbers.hpp"
#include "readers/table.hpp"
#include "readers/table_writing.hpp"

using namespace ecogaze::readers;

namespace {

void check(bool holds) {
  if (!holds) std::abort();
}

// Feeds pieces as the Python side does, each in a buffer of its exact size for the sanitizer.
template <typename Parser>
void feed(Parser& parser, std::string_view text, std::size_t piece) {
  std::string rest;
  for (std::size_t at = 0; at < text.size() && !parser.fault; at += piece) {
    rest += text.substr(at, piece);
    const std::vector<char> exact(rest.begin(), rest.end());
    const std::size_t used = parser.feed({exact.data(), exact.size()});
    check(used <= rest.size());
    rest.erase(0, used);
  }
}

void check_written_exactly(const std::vector<double>& numbers) {
  const std::string text = format_rows({std::span<const double>(numbers)});
  std::size_t at = 0;
  for (const double number : numbers) {
    const std::size_t newline = text.find('\n', at);
    double value;
    check(read_number(std::string_view(text).substr(at, newline - at), value));
    check(value == number || !std::isfinite(number));
    at = newline + 1;
  }
}

void fuzz_table(std::uint8_t choice, std::uint8_t layout, std::string_view text,
                std::size_t piece) {
  std::string kinds;
  const std::string_view letters = choice & 8 ? "NPIt" : "nit-";
  for (int place = 0; place < 4; ++place) kinds += letters[layout >> 2 * place & 3];
  if (choice & 16) kinds += "-----";
  TableParser parser(kinds, ",;\t |" [choice % 5], { "MSG" }, 1);
  feed(parser, text, piece);
  for (const Column& column : parser.columns) {
    const auto count = column.numbers.size() + column.integers.size() + column.codes.size();
    const std::size_t per_row = column.kind == Kind::kPair ? 2 : column.kind != Kind::kSkipped;
    check(count == per_row * parser.rows);
    for (const auto code : column.codes) check(code < std::ssize(column.words));
    check_written_exactly(column.numbers);
  }
  if (parser.rows) check(parser.line_of(parser.rows - 1) < parser.line);
}

void fuzz_eyelink(std::uint8_t eyes, std::string_view text, std::size_t piece) {
  EyeLinkParser parser(eyes & 1, eyes & 2);
  feed(parser, text, piece);
  if (parser.fault) return;
  check(parser.events.size() % EyeLinkParser::kEventFields == 0);
  check(parser.message_places.size() == 2 * parser.messages.size());
  for (const auto& column : parser.columns) {
    check(column.empty() || std::ssize(column) == parser.rows);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 3, size - 3);
  const std::size_t piece = data[2] + 1;
  if (data[0] & 64) {
    fuzz_eyelink(data[1], text, piece);
  } else {
    fuzz_table(data[0], data[1], text, piece);
  }
  return 0;
}
