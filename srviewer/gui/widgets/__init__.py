"""Controls that know nothing of the comparison on show."""
