ecogaze_sources(SOURCES dispatch.cpp threads.cpp BINDINGS base.cpp)
