"""Pretrained speech encoders as feature sets."""
