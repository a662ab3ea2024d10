"""`xc inspect`, and the checks that runs share with it."""
