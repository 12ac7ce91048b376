"""Every sentence and every printed number."""
