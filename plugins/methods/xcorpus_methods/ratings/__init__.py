"""The method that predicts ratings."""
