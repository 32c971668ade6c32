ecogaze_sources(SOURCES shapes.cpp stays.cpp BINDINGS areas.cpp)
