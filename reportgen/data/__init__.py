"""Files and DataFrames in, feature matrices out."""
