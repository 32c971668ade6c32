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

// A pair is one field such as "(0.5, 0.25)", and gives two numbers.
enum class Kind : char { kSkipped = '-', kNumber = 'n', kPair = 'p', kInteger = 'i', kText = 't' };

// A line that was passed over, and why it is no row.
struct Reject {
  Aside aside;
  Fault fault;
};

struct Column {
  Kind kind = Kind::kSkipped;
  bool tells_rows = false;  // a line without its kind of value here may be something else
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
  // tabs. If any kind is in upper case, a line goes to `rejects` that is faulty there or has too
  // few fields, or that is faulty anywhere and starts with one of `prefixes`.
  TableParser(std::string_view kinds, char separator, std::vector<std::string> prefixes,
              Index first_line);

  // Parses the whole rows at the start of `text`, up to any fault, and returns their length.
  std::size_t feed(std::string_view text);
  void reserve(Index count);
  Index line_of(Index row) const;
  // A number such as 1,234 whose mark, going by all rows so far, may be there to group thousands.
  std::optional<Fault> doubt() const;

  std::vector<Column> columns;
  std::vector<Reject> rejects;
  Index rows = 0, line;
  std::optional<Fault> fault;

 private:
  struct Mark {
    bool is_decimal = false;
    std::optional<Fault> doubt;
  };

  const char* read_row(const char* at, const char* end);
  const char* read_field(const char* at, const char* end, std::string_view& field);
  const char* field_end(const char* at, const char* end) const;
  void store(Index place, std::string_view field);
  void note_mark(Index place, std::string_view field);
  void fail(Index place, std::string reason);
  bool is_comment(std::string_view text) const;
  bool may_reject(std::string_view text) const;
  bool read_pair(std::string_view field, std::vector<double>& numbers) const;
  void drop_unfinished_row();
  bool ends_field(char c) const { return c == separator_ || c == other_separator_ || c == '\n'; }
  bool is_padding(char c) const { return is_blank(c) && (c != separator_ || c == ' '); }

  char separator_, other_separator_;
  std::vector<std::string> prefixes_;
  std::string unquoted_;
  bool rejects_lines_ = false;
  Index needed_fields_ = 0, quoted_newlines_ = 0;
  Mark point_, comma_;
  char quick_mark_ = 0;  // numbers with this mark can skip `note_mark`
  std::vector<std::pair<Index, Index>> line_offsets_;  // from this row on, line = row + offset
};

}  // namespace ecogaze::readers
