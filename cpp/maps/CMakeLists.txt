ecogaze_sources(BINDINGS maps.cpp)
