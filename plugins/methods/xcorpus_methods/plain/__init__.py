"""The plain method: select features, classify, and adapt."""
