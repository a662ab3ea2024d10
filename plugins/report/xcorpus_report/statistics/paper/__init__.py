"""The tables of a paper that proposes a method, each a function of a run."""
