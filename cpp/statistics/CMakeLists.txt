ecogaze_sources(BINDINGS statistics.cpp)
