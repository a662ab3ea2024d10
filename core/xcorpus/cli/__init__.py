"""The command line. Each command parses, calls the API and prints; it imports when it runs."""
