"""What simulation and analysis share: gaze, its files, and the stimulus that it lies on."""
