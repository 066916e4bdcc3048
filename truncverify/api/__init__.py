"""The public functions, and the steps that they share with the command line."""
