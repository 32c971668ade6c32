ecogaze_sources(
  SOURCES eyelink.cpp numbers.cpp runs.cpp table.cpp table_writing.cpp
  BINDINGS readers.cpp)
