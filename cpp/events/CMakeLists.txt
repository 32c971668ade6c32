ecogaze_sources(BINDINGS events.cpp)
