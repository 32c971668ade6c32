// The samples of an EyeLink ASC file, from text that arrives in pieces.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "readers/lines.hpp"

namespace ecogaze::readers {

class EyeLinkParser {
 public:
  // Parses the whole lines at the start of `text`, up to any fault, and returns their length.
  std::size_t feed(std::string_view text);
  void reserve(Index count);

  // Time in ms, then x, y and pupil of the left and of the right eye. An eye's columns are empty
  // if no block records it, and NaN in the blocks that do not.
  std::array<std::vector<double>, 7> columns;
  std::vector<Aside> asides;  // the START, SAMPLES, END, MSG, BUTTON and EFIX lines
  Index rows = 0, line = 1;
  std::optional<Fault> fault;

 private:
  void read_sample(const char* at);
  void read_other(std::string_view text);
  const char* read_value(const char* at, std::vector<double>& column);

  std::array<bool, 2> in_block_{}, in_file_{};  // by eye
};

}  // namespace ecogaze::readers
