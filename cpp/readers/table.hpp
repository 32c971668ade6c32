// Columns from delimited text that arrives in pieces.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "readers/lines.hpp"

namespace ecogaze::readers {

enum class Kind : char { kSkipped = '-', kNumber = 'n', kInteger = 'i', kText = 't' };

struct Column {
  Kind kind = Kind::kSkipped;
  std::vector<double> numbers;
  std::vector<std::int64_t> integers;
  std::vector<std::int32_t> codes;  // of text, as places in `words`
  std::vector<std::string> words;
  std::unordered_map<std::string, std::int32_t> code_of;
};

// Empty rows are passed over, and so are lines that start with # or % and are not valid rows.
class TableParser {
 public:
  // `kinds` has a `Kind` for each field. A blank as `separator` stands for any run of blanks and
  // tabs. Lines that contain `aside_marker`, unless that is empty, go to `asides`.
  TableParser(std::string_view kinds, char separator, std::string aside_marker, Index first_line);

  // Parses the whole rows at the start of `text`, up to any fault, and returns their length.
  std::size_t feed(std::string_view text);
  void reserve(Index count);
  Index line_of(Index row) const;
  // A number such as 1,234 whose mark, going by all rows so far, may be there to group thousands.
  std::optional<Fault> doubt() const;

  std::vector<Column> columns;
  std::vector<Aside> asides;
  Index rows = 0, line;
  std::optional<Fault> fault;

 private:
  struct Mark {
    bool is_decimal = false;
    std::optional<Fault> doubt;
  };

  const char* read_row(const char* at, const char* end);
  const char* read_field(const char* at, const char* end, std::string_view& field);
  void store(Index place, std::string_view field);
  void note_mark(Index place, std::string_view field);
  void fail(Index place, std::string reason);
  bool is_comment(std::string_view text) const;
  void drop_unfinished_row();
  bool ends_field(char c) const { return c == separator_ || c == other_separator_ || c == '\n'; }
  bool is_padding(char c) const { return is_blank(c) && (c != separator_ || c == ' '); }

  char separator_, other_separator_;
  std::string aside_marker_, unquoted_;
  Index needed_fields_ = 0, quoted_newlines_ = 0;
  Mark point_, comma_;
  char quick_mark_ = 0;  // numbers with this mark can skip `note_mark`
  std::vector<std::pair<Index, Index>> line_offsets_;  // from this row on, line = row + offset
};

}  // namespace ecogaze::readers
