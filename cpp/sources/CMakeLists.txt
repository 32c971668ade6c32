ecogaze_sources(BINDINGS sources.cpp)
