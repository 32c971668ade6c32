"""The sources that are fitted to gaze: networks, motion and a centre prior."""
