"""What was decided, and which factors are its reasons."""
