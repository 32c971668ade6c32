ecogaze_sources(BINDINGS readers.cpp)
