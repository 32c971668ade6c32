#include "readers/eyelink.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "readers/numbers.hpp"

namespace ecogaze::readers {
namespace {

constexpr int kFieldsPerEye = 3, kMostOffsetDigits = 9;
constexpr std::string_view kEyeWords[] = {"LEFT", "RIGHT"};
constexpr std::string_view kKeptLines[] = {"START", "SAMPLES", "EVENTS", "END", "BUTTON"};
constexpr std::string_view kEventLines[] = {"EFIX", "ESACC", "EBLINK"};
constexpr int kNeededNumbers[] = {5, 3, 3};

bool ends_field(char c) { return is_blank(c) || c == '\n'; }

const char* after_blanks(const char* at) {
  while (is_blank(*at)) ++at;
  return at;
}

// The converter can be told to write a far number, or zeros, in place of its usual dot.
bool is_lost(double x, double y, double pupil) {
  return !(x != -32768 && x < 1e8) || std::isnan(y) || (x == 0 && pupil == 0);
}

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
  at = read_value(at, columns[0].emplace_back());
  for (int eye = 0; eye < 2 && !fault; ++eye) {
    if (!in_file_[eye]) continue;
    double x = kMissing, y = kMissing, pupil = kMissing;
    if (in_block_[eye]) at = read_value(read_value(read_value(at, x), y), pupil);
    if (is_lost(x, y, pupil)) x = y = kMissing;
    std::vector<double>* const own = &columns[1 + eye * kFieldsPerEye];
    own[0].push_back(x);
    own[1].push_back(y);
    own[2].push_back(pupil > 0 ? pupil : kMissing);
  }
  ++rows;
}

const char* EyeLinkParser::read_value(const char* at, double& value) {
  at = after_blanks(at);
  const char* after = read_decimal(at, '.', value);
  if (!after || !ends_field(*after)) {
    for (after = at; !ends_field(*after);) ++after;
    const std::string_view field(at, after - at);
    if (fault) return after;
    if (field.empty()) {
      fault = Fault{line, -1, "the line is cut short"};
    } else if (!read_number(field, value)) {
      fault = Fault{line, -1, not_a_number(field)};
    }
  }
  return after;
}

void EyeLinkParser::read_other(std::string_view text) {
  const std::string_view word(text.begin(), std::find_if(text.begin(), text.end(), is_blank));
  const char* const rest = text.data() + word.size();
  if (word == "MSG") return read_message(rest, text.data() + text.size());
  for (int kind = 0; kind < std::ssize(kEventLines); ++kind) {
    if (word == kEventLines[kind]) return read_event(kind, rest);
  }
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

void EyeLinkParser::read_event(int kind, const char* at) {
  at = after_blanks(at);
  if (*at != 'L' && *at != 'R') {
    fault = Fault{line, -1, "the event names no eye"};
    return;
  }
  events.insert(events.end(), {kind + 1.0, *at++ == 'R' ? 1.0 : 0.0, 1.0 * asides.size()});
  for (int place = 0; place < kEventNumbers; ++place) {
    double& value = events.emplace_back(kMissing);
    at = after_blanks(at);
    if (*at != '\n' || place < kNeededNumbers[kind]) at = read_value(at, value);
  }
}

// A whole number before the text is how much earlier the thing happened than it was reported.
void EyeLinkParser::read_message(const char* at, const char* end) {
  double time = kMissing, offset = 0;
  at = after_blanks(read_value(at, time));
  while (end > at && is_blank(end[-1])) --end;
  const char* const digits = at + (*at == '-' || *at == '+');
  const char* after = digits;
  while (is_digit(*after)) ++after;
  if (after != digits && after - digits <= kMostOffsetDigits && after < end && is_blank(*after)) {
    read_number({at, after}, offset);
    at = after_blanks(after);
  }
  messages.emplace_back(at, end);
  message_places.insert(message_places.end(), {time - offset, 1.0 * asides.size()});
}

void EyeLinkParser::reserve(Index count) {
  for (std::vector<double>& column : columns) {
    if (!column.empty()) column.reserve(count);
  }
}

}  // namespace ecogaze::readers
