"""The steps of `tools/train.py`."""
