ecogaze_sources(SOURCES mixture.cpp BINDINGS statistics.cpp)
