#include <cstring>

#include "bindings/arrays.hpp"
#include "statistics/mixture.hpp"

namespace ecogaze::bindings {
namespace {

// A Row is a struct of doubles, one for each column.
template <typename Row>
constexpr Index kColumns = sizeof(Row) / sizeof(double);

template <typename Row>
std::vector<Row> rows_of(const Array<double>& array) {
  const auto table = plane_of(array);
  require(table.rows > 0 && table.columns == kColumns<Row>, "the table has the wrong shape");
  std::vector<Row> rows(table.rows);
  std::memcpy(rows.data(), table.data, rows.size() * sizeof(Row));
  return rows;
}

}  // namespace

void bind_statistics(py::module_ area) {
  area.def("bin_values", [](const Array<double>& sorted, int most) {
    const auto values = span_of(sorted);
    return table_of(without_gil([&] { return bin_values(values, most); }));
  });
  area.def("refine_mixture", [](const Array<double>& bin_table, const Array<double>& start,
                                int passes, double tolerance) {
    const auto bins = rows_of<Bin>(bin_table);
    auto components = rows_of<StudentComponent>(start);
    const double bound =
        without_gil([&] { return refine_mixture(bins, components, passes, tolerance); });
    return py::make_tuple(bound, table_of(components));
  });
}

}  // namespace ecogaze::bindings
