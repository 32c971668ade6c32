// The samples, events and messages of an EyeLink ASC file, from text that arrives in pieces.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readers/lines.hpp"

namespace ecogaze::readers {

class EyeLinkParser {
 public:
  // An event is its kind (1 fixation, 2 saccade, 3 blink), its eye (0 left, 1 right), the number
  // of asides before it, and the first numbers of its line, from the start time on.
  static constexpr int kEventNumbers = 9, kEventFields = 3 + kEventNumbers;

  // The eyes are those of a file that has no START line to name them.
  EyeLinkParser(bool left, bool right) : in_block_{left, right}, in_file_{left, right} {}

  // Parses the whole lines at the start of `text`, up to any fault, and returns their length.
  std::size_t feed(std::string_view text);
  void reserve(Index count);

  // Time in ms, then x, y and pupil of the left and of the right eye. An eye's columns are empty
  // if no block records it, and NaN in the blocks that do not, and where it was lost.
  std::array<std::vector<double>, 7> columns;
  std::vector<Aside> asides;  // the START, SAMPLES, EVENTS, END and BUTTON lines
  std::vector<double> events;
  std::vector<std::string> messages;
  std::vector<double> message_places;  // for each, its time less its offset, and the asides before
  Index rows = 0, line = 1;
  std::optional<Fault> fault;

 private:
  void read_sample(const char* at);
  void read_other(std::string_view text);
  void read_event(int kind, const char* at);
  void read_message(const char* at, const char* end);
  const char* read_value(const char* at, double& value);

  std::array<bool, 2> in_block_, in_file_;  // by eye
};

}  // namespace ecogaze::readers
