"""Finding what could mislead a model or flatter its score."""
