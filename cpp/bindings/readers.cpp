#include <pybind11/stl.h>

#include "bindings/arrays.hpp"
#include "readers/eyelink.hpp"
#include "readers/runs.hpp"
#include "readers/table.hpp"
#include "readers/table_writing.hpp"

namespace ecogaze::bindings {
namespace {

using namespace readers;

// The reason goes as bytes, because it may quote a field that is cut within a character.
py::object tuple_of(const std::optional<Fault>& fault) {
  if (!fault) return py::none();
  return py::make_tuple(fault->line, fault->field, py::bytes(fault->reason));
}

template <typename Parser>
py::class_<Parser> bind_parser(py::module_& module, const char* name) {
  return py::class_<Parser>(module, name)
      .def("feed", &Parser::feed, py::call_guard<py::gil_scoped_release>())
      .def("reserve", &Parser::reserve)
      .def_readonly("rows", &Parser::rows)
      .def_readonly("line", &Parser::line)
      .def_property_readonly("fault", [](const Parser& parser) { return tuple_of(parser.fault); });
}

py::tuple take_column(TableParser& parser, std::size_t place) {
  Column& column = parser.columns.at(place);
  py::object values;
  if (column.kind == Kind::kText) {
    values = array_from(std::move(column.codes));
  } else if (column.kind == Kind::kInteger) {
    values = array_from(std::move(column.integers));
  } else {
    values = array_from(std::move(column.numbers));
  }
  return py::make_tuple(values, column.words);
}

template <typename T>
std::span<const T> borrowed(py::handle values) {
  if (!py::isinstance<Array<T>>(values)) throw py::type_error("unexpected type of column");
  return span_of(py::reinterpret_borrow<Array<T>>(values));
}

Cells cells_of(py::handle column) {
  if (py::isinstance<Array<double>>(column)) return borrowed<double>(column);
  if (py::isinstance<Array<float>>(column)) return borrowed<float>(column);
  if (!py::isinstance<py::tuple>(column)) return borrowed<std::int64_t>(column);
  const auto pair = py::reinterpret_borrow<py::tuple>(column);
  return CodedText{borrowed<std::int64_t>(pair[0]), pair[1].cast<std::vector<std::string>>()};
}

}  // namespace

void bind_readers(py::module_ module) {
  bind_parser<TableParser>(module, "TableParser")
      .def(py::init<std::string_view, char, std::vector<std::string>, Index>())
      .def_property_readonly("doubt",
                             [](const TableParser& self) { return tuple_of(self.doubt()); })
      .def("rejects",
           [](const TableParser& self) {
             py::list rejects;
             for (const auto& [aside, fault] : self.rejects) {
               rejects.append(py::make_tuple(aside.row, aside.text, tuple_of(fault)));
             }
             return rejects;
           })
      .def("line_of", &TableParser::line_of)
      .def("take", &take_column);
  bind_parser<EyeLinkParser>(module, "EyeLinkParser")
      .def(py::init<bool, bool>())
      .def("asides",
           [](const EyeLinkParser& self) {
             py::list asides;
             for (const auto& [row, line, text] : self.asides) {
               asides.append(py::make_tuple(row, line, text));
             }
             return asides;
           })
      .def("take_events", [](EyeLinkParser& self) { return array_from(std::move(self.events)); })
      .def("take_messages",
           [](EyeLinkParser& self) {
             return py::make_tuple(array_from(std::move(self.message_places)),
                                   std::exchange(self.messages, {}));
           })
      .def("take", [](EyeLinkParser& self, std::size_t place) {
        return array_from(std::move(self.columns.at(place)));
      });
  module.def("run_starts", [](const Array<std::uint8_t>& rows) {
    const auto bytes = plane_of(rows);
    return array_from(without_gil([&] { return run_starts(bytes); }));
  });
  module.def("format_rows", [](const py::tuple& columns) {
    std::vector<Cells> cells;
    for (const py::handle column : columns) cells.push_back(cells_of(column));
    return py::bytes(without_gil([&] { return format_rows(cells); }));
  });
}

}  // namespace ecogaze::bindings
