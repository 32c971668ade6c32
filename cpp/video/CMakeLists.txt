ecogaze_sources(BINDINGS video.cpp)
