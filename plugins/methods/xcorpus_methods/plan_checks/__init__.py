"""What a run checks and remarks on before it trains."""
