"""Arrays in, result shapes out: no files and no prose."""
