"""A user's own corpus as a table, and the tables that other tools export."""
