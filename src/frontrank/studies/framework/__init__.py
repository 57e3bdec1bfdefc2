"""What all studies share: their plan, the jobs that run it, the summary and its manifest."""
