#include "readers/table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "readers/numbers.hpp"

namespace ecogaze::readers {
namespace {

constexpr char kNoMark = '0';  // never follows a number's digits, so that only whole ones are read
constexpr Index kMostRejectsBeyondRows = 10'000, kFewFields = 3;

const char* find(const char* at, const char* end, char wanted) {
  return static_cast<const char*>(std::memchr(at, wanted, end - at));
}

std::int32_t code_for(Column& column, std::string_view word) {
  if (!column.codes.empty()) {
    // Words come in runs, or else in turn.
    const std::int32_t last = column.codes.back();
    if (column.words[last] == word) return last;
    const std::int32_t next = last + 1 < std::ssize(column.words) ? last + 1 : 0;
    if (column.words[next] == word) return next;
  }
  const auto [entry, is_new] =
      column.code_of.try_emplace(std::string(word), static_cast<std::int32_t>(column.words.size()));
  if (is_new) column.words.emplace_back(word);
  return entry->second;
}

}  // namespace

TableParser::TableParser(std::string_view kinds, char separator, std::vector<std::string> prefixes,
                         Index first_line)
    : line(first_line),
      separator_(separator),
      other_separator_(separator == ' ' ? '\t' : separator),
      prefixes_(std::move(prefixes)) {
  require(!kinds.empty(), "a table needs a column");
  require(kinds.find_first_not_of("-npitNPI") == kinds.npos, "unknown kind of column");
  require(std::string_view(",;|\t ").find(separator) != kinds.npos, "unknown separator");
  for (const char kind : kinds) {
    Column& column = columns.emplace_back();
    column.tells_rows = kind >= 'A' && kind <= 'Z';
    column.kind = static_cast<Kind>(column.tells_rows ? kind - 'A' + 'a' : kind);
    rejects_lines_ |= column.tells_rows;
  }
  needed_fields_ = static_cast<Index>(kinds.find_last_not_of('-') + 1);
}

std::size_t TableParser::feed(std::string_view text) {
  text = whole_lines(text);
  const char *at = text.data(), *const end = at + text.size();
  while (at != end && !fault) {
    const char* content = at;
    while (*content == separator_ || is_blank(*content) || *content == '"') ++content;
    const char* next = content + 1;
    quoted_newlines_ = 0;
    if (*content != '\n') {
      next = read_row(at, end);
      if (next && !fault) {
        if (line_offsets_.empty() || line_offsets_.back().second != line - rows) {
          line_offsets_.emplace_back(rows, line - rows);
        }
        ++rows;
      } else {
        drop_unfinished_row();
        const char* const newline = find(content, end, '\n');
        const std::string_view whole(at, newline - at);
        if (!is_comment({content, newline})) {
          if (!may_reject(whole)) break;
          rejects.push_back({{rows, line, std::string(whole)}, *fault});
        }
        fault.reset();
        next = newline + 1;
        quoted_newlines_ = 0;
      }
    }
    line += 1 + quoted_newlines_;
    at = next;
  }
  return at - text.data();
}

// Given all of its fields, a line that starts with "#1" or "#DIV/0!" is a row, if a faulty one.
bool TableParser::is_comment(std::string_view text) const {
  if (!text.starts_with('#') && !text.starts_with('%')) return false;
  return separator_ == ' ' || text.substr(1).starts_with(' ') ||
         std::count(text.begin(), text.end(), separator_) + 1 < std::max<Index>(needed_fields_, 2);
}

bool TableParser::may_reject(std::string_view text) const {
  // With so many, the file is something else, and is not read to its end.
  if (!rejects_lines_ || !fault || std::ssize(rejects) > rows + kMostRejectsBeyondRows)
    return false;
  return fault->field < 0 || columns[fault->field].tells_rows ||
         std::any_of(
             prefixes_.begin(), prefixes_.end(),
             [text](const std::string& prefix) { return text.starts_with(prefix); });
}

bool TableParser::read_pair(std::string_view field, std::vector<double>& numbers) const {
  const auto trimmed = [](std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of("([ "), text.size()));
    return text.substr(0, text.find_last_not_of(")] ") + 1);
  };
  field = trimmed(field);
  const auto between = field.find(field.find(',') == field.npos ? ' ' : ',');
  double first = kMissing, second = kMissing;
  const bool is_read =
      read_number(trimmed(field.substr(0, between)), first) &&
      (between == field.npos ? std::isnan(first)
                             : read_number(trimmed(field.substr(between + 1)), second));
  numbers.insert(numbers.end(), {first, second});
  return is_read;
}

// Returns the start of the next row, or null at a fault or if a quoted field outlasts the text.
const char* TableParser::read_row(const char* at, const char* end) {
  const auto count = std::ssize(columns);
  Index place = 0;
  for (;; ++place, ++at) {
    if (place == needed_fields_ && separator_ != ' ' && count - place > kFewFields) {
      // Nothing more is wanted, so unless a quote hides some, the fields need only be counted.
      const char* const newline = find(at, end, '\n');
      if (!find(at, newline, '"') && std::count(at, newline, separator_) < count - place) {
        return newline + 1;
      }
    }
    while (is_padding(*at)) ++at;
    if (separator_ == ' ' && *at == '\n') break;
    const Kind kind = place < count ? columns[place].kind : Kind::kText;
    double value;
    const char* after = nullptr;
    if (kind == Kind::kNumber || kind == Kind::kInteger) {
      after = read_decimal(at, kind == Kind::kNumber && quick_mark_ ? quick_mark_ : kNoMark, value);
    }
    if (after && ends_field(*after)) {
      if (kind == Kind::kNumber) columns[place].numbers.push_back(value);
      if (kind == Kind::kInteger)
        columns[place].integers.push_back(static_cast<std::int64_t>(value));
      at = after;
    } else if (kind == Kind::kSkipped && *at != '"') {
      at = field_end(at, end);
    } else {
      std::string_view field;
      at = read_field(at, end, field);
      if (!at) return nullptr;
      if (place < count) {
        store(place, field);
      } else if (!field.empty()) {
        fail(-1, "the row has more than " + std::to_string(count) + " fields");
      }
      if (fault) return nullptr;
    }
    if (*at == '\n') {
      ++place;
      break;
    }
  }
  if (place < needed_fields_) {
    fail(-1, "the row has " + std::to_string(place) + " of " + std::to_string(count) + " fields");
  }
  return at + 1;
}

// Looks at eight characters at a time, as most of an export's text is in columns that nobody wants.
const char* TableParser::field_end(const char* at, const char* end) const {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (; std::endian::native == std::endian::little && end - at >= 8; at += 8) {
    std::uint64_t word, found = 0;
    std::memcpy(&word, at, sizeof word);
    for (const char mark : {separator_, other_separator_, '\n'}) {
      const std::uint64_t differing = word ^ kOnes * mark;
      found |= (differing - kOnes) & ~differing & kOnes << 7;
    }
    if (found) return at + std::countr_zero(found) / 8;
  }
  while (!ends_field(*at)) ++at;
  return at;
}

// Returns the separator or newline after the field.
const char* TableParser::read_field(const char* at, const char* end, std::string_view& field) {
  if (*at != '"') {
    const char* const first = at;
    at = field_end(at, end);
    field = {first, static_cast<std::size_t>(at - first)};
    while (!field.empty() && is_blank(field.back())) field.remove_suffix(1);
    return at;
  }
  unquoted_.clear();
  for (;;) {
    const char* const quote = find(at + 1, end, '"');
    if (!quote) return nullptr;
    unquoted_.append(at + 1, quote);
    at = quote + 1;
    if (*at != '"') break;
    unquoted_ += '"';
  }
  quoted_newlines_ += std::count(unquoted_.begin(), unquoted_.end(), '\n');
  for (; !ends_field(*at); ++at) {
    if (!is_blank(*at)) unquoted_ += *at;
  }
  field = unquoted_;
  return at;
}

void TableParser::store(Index place, std::string_view field) {
  Column& column = columns[place];
  switch (column.kind) {
    case Kind::kSkipped:
      return;
    case Kind::kText:
      return column.codes.push_back(code_for(column, field));
    case Kind::kPair:
      if (read_pair(field, column.numbers)) return;
      return fail(place, "expected a pair such as (0.5, 0.25), got " + in_quotes(field));
    case Kind::kInteger:
      if (read_integer(field, column.integers.emplace_back())) return;
      return fail(place, not_a_number(field) + ", which is not whole");
    case Kind::kNumber:
      if (read_number(field, column.numbers.emplace_back())) return note_mark(place, field);
      return fail(place, not_a_number(field));
  }
}

void TableParser::note_mark(Index place, std::string_view field) {
  const auto found =
      std::find_if(field.begin(), field.end(), [](char c) { return c == '.' || c == ','; });
  if (found == field.end() || field.size() == 1) return;
  Mark& mark = *found == '.' ? point_ : comma_;
  if (!may_group_thousands(field)) {
    mark.is_decimal = true;
  } else if (!mark.doubt) {
    mark.doubt = Fault{line, place,
                       in_quotes(field) +
                           " may have decimals or thousands; save the file with "
                           "decimal points and no thousands separators"};
  }
  if (comma_.is_decimal && separator_ != ',') {
    quick_mark_ = ',';
  } else {
    quick_mark_ = point_.is_decimal || point_.doubt ? '.' : 0;
  }
}

std::optional<Fault> TableParser::doubt() const {
  if (!comma_.is_decimal) return comma_.doubt;
  return point_.is_decimal ? std::nullopt : point_.doubt;
}

void TableParser::fail(Index place, std::string reason) {
  fault = Fault{line, place, std::move(reason)};
}

void TableParser::drop_unfinished_row() {
  for (Column& column : columns) {
    const Index count = column.kind == Kind::kPair ? 2 * rows : rows;
    const auto shorten = [=](auto& values) { values.resize(std::min(std::ssize(values), count)); };
    shorten(column.numbers);
    shorten(column.integers);
    shorten(column.codes);
  }
}

void TableParser::reserve(Index count) {
  for (Column& column : columns) {
    if (column.kind == Kind::kNumber) column.numbers.reserve(count);
    if (column.kind == Kind::kPair) column.numbers.reserve(2 * count);
    if (column.kind == Kind::kInteger) column.integers.reserve(count);
    if (column.kind == Kind::kText) column.codes.reserve(count);
  }
}

Index TableParser::line_of(Index row) const {
  const auto after = std::partition_point(line_offsets_.begin(), line_offsets_.end(),
                                          [row](const auto& entry) { return entry.first <= row; });
  require(after != line_offsets_.begin() && row < rows, "no such row");
  return row + std::prev(after)->second;
}

}  // namespace ecogaze::readers
