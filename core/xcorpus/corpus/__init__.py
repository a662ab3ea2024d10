"""From CORPUS arguments to the utterance table. Nothing here decodes audio."""
