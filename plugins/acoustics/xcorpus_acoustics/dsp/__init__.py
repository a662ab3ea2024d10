"""The signal processing that descriptors share."""
