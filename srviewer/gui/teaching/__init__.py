"""The teaching views and the lessons."""
