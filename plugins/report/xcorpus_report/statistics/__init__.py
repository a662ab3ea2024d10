"""What is computed from a run, before it is worded or drawn."""
