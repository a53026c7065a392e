"""A viewer outside the live page: figures, files and notebook outputs."""
