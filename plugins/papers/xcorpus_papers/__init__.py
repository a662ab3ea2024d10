"""The studies of Schuller et al. (2010) and Marchi et al. (2012), and feature relevance."""
