"""Lessons, and the numbers behind the teaching views, which all come from what methods record."""
