"""One viewer a file: its parameters, and plain matplotlib drawing."""
