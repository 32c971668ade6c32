#include "readers/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <locale>
#include <sstream>
#include <string>

namespace ecogaze::readers {
namespace {

constexpr std::size_t kLongestNumber = 64;
constexpr std::string_view kMinusSign = "\xE2\x88\x92";  // U+2212
constexpr std::string_view kMissingWords[] = {"nan",  "",  ".", "na",   "n/a", "#n/a", "null",
                                              "none", "-", "?", "-nan", "inf", "-inf", "<na>"};

// Such as #DIV/0!, #NAME? and #WERT!. Only the words for #N/A lack the last mark.
bool is_spreadsheet_error(std::string_view text) {
  constexpr std::string_view kNotAvailable[] = {"#NV", "#N/D", "#N/B", "#I/T", "#YOK", "#Н/Д"};
  if (!text.starts_with('#')) return false;
  if (std::count(std::begin(kNotAvailable), std::end(kNotAvailable), text)) return true;
  return text.size() > 3 && (text.ends_with('!') || text.ends_with('?')) &&
         std::none_of(text.begin(), text.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

bool means_missing(std::string_view text) {
  if (is_spreadsheet_error(text)) return true;
  const auto same = [](char given, char lower) {
    return (given >= 'A' && given <= 'Z' ? given - 'A' + 'a' : given) == lower;
  };
  return std::any_of(std::begin(kMissingWords), std::end(kMissingWords), [&](auto word) {
    return std::equal(text.begin(), text.end(), word.begin(), word.end(), same);
  });
}

bool convert(const char* first, const char* last, double& value) {
#ifdef __cpp_lib_to_chars
  const auto [end, error] = std::from_chars(first, last, value);
  return error == std::errc() && end == last;
#else  // Apple's library has no from_chars for doubles.
  std::istringstream stream(std::string(first, last));
  stream.imbue(std::locale::classic());
  return stream >> value && stream.eof();
#endif
}

}  // namespace

bool read_number(std::string_view text, double& value) {
  if ((text.empty() || !is_digit(text.back())) && means_missing(text)) {
    value = kMissing;
    return true;
  }
  if (text.starts_with(kMinusSign) && text.size() > kMinusSign.size()) {
    text.remove_prefix(kMinusSign.size());
    if (!is_digit(text[0]) || !read_number(text, value)) return false;
    value = -value;
    return true;
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.size() > kLongestNumber) return false;
  char pointed[kLongestNumber];
  const char* last = std::replace_copy(text.begin(), text.end(), pointed, ',', '.');
  return convert(pointed, last, value);
}

bool read_integer(std::string_view text, std::int64_t& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

bool may_group_thousands(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const auto mark = text.find_first_of(".,");
  return mark >= 1 && mark <= 3 && text.size() == mark + 4 && text[0] != '0';
}

}  // namespace ecogaze::readers
