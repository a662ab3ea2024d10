"""The one fitted method that runs and models share. It works on arrays, and sees no test label."""
