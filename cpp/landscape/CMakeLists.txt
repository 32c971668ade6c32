ecogaze_sources(BINDINGS landscape.cpp)
