"""The page, LaTeX and the screen."""
