#include "readers/eyelink.hpp"

#include <algorithm>
#include <cstring>

#include "readers/numbers.hpp"

namespace ecogaze::readers {
namespace {

constexpr int kFieldsPerEye = 3;
constexpr std::string_view kEyeWords[] = {"LEFT", "RIGHT"};
constexpr std::string_view kKeptLines[] = {"MSG", "EFIX", "START", "SAMPLES", "END", "BUTTON"};

bool ends_field(char c) { return is_blank(c) || c == '\n'; }

}  // namespace

std::size_t EyeLinkParser::feed(std::string_view text) {
  text = whole_lines(text);
  const char *at = text.data(), *const end = at + text.size();
  for (; at != end && !fault; ++line) {
    const auto* newline = static_cast<const char*>(std::memchr(at, '\n', end - at));
    if (is_digit(*at)) {
      read_sample(at);
    } else {
      read_other({at, static_cast<std::size_t>(newline - at)});
    }
    at = newline + 1;
  }
  return at - text.data();
}

// What follows the eyes' fields (velocities, flags, the head target) varies, and is not read.
void EyeLinkParser::read_sample(const char* at) {
  if (!in_block_[0] && !in_block_[1]) {
    // Before the first block, this is the rest of a message of several lines.
    if (in_file_[0] || in_file_[1]) fault = Fault{line, -1, "the block names no eye"};
    return;
  }
  at = read_value(at, columns[0]);
  for (int eye = 0; eye < 2; ++eye) {
    if (!in_file_[eye]) continue;
    for (int field = 1; field <= kFieldsPerEye && !fault; ++field) {
      std::vector<double>& column = columns[eye * kFieldsPerEye + field];
      if (in_block_[eye]) {
        at = read_value(at, column);
      } else {
        column.push_back(kMissing);
      }
    }
  }
  ++rows;
}

const char* EyeLinkParser::read_value(const char* at, std::vector<double>& column) {
  while (is_blank(*at)) ++at;
  double value = kMissing;
  const char* after = read_decimal(at, '.', value);
  if (!after || !ends_field(*after)) {
    for (after = at; !ends_field(*after);) ++after;
    const std::string_view field(at, after - at);
    if (field.empty()) {
      fault = Fault{line, -1, "the sample is cut short"};
    } else if (!read_number(field, value)) {
      fault = Fault{line, -1, not_a_number(field)};
    }
  }
  column.push_back(value);
  return after;
}

void EyeLinkParser::read_other(std::string_view text) {
  const std::string_view word(text.begin(), std::find_if(text.begin(), text.end(), is_blank));
  if (std::find(std::begin(kKeptLines), std::end(kKeptLines), word) == std::end(kKeptLines)) return;
  asides.push_back({rows, line, std::string(text)});
  if (word != "START" && word != "SAMPLES") return;
  for (int eye = 0; eye < 2; ++eye) {
    in_block_[eye] = text.find(kEyeWords[eye]) != text.npos;
    if (!in_block_[eye] || in_file_[eye]) continue;
    in_file_[eye] = true;
    for (int field = 1; field <= kFieldsPerEye; ++field) {
      columns[eye * kFieldsPerEye + field].assign(rows, kMissing);
    }
  }
}

void EyeLinkParser::reserve(Index count) {
  for (std::vector<double>& column : columns) {
    if (!column.empty()) column.reserve(count);
  }
}

}  // namespace ecogaze::readers
