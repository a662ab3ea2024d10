"""From predictions to scores, comparisons and the run folder."""
