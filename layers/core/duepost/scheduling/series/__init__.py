"""Posts that repeat. A series makes ordinary posts a little ahead of their dates."""
