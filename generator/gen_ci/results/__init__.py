"""What a job found, and every report that renders from it."""
