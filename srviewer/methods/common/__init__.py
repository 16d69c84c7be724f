"""The numerical steps that two or more methods share."""
