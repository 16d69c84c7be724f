"""What all work runs on: the thread pool, tasks and their priority, compiled loops, and safe writing."""
