"""What other tools make of the same input, to check results and to time against."""
