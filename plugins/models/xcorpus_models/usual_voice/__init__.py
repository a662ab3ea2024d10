"""The starter's method: a speaker's clips are judged against their usual voice."""
