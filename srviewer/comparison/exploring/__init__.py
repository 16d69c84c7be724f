"""The numbers behind the teaching views. All of them come from the records of the real computation."""
