"""What is shown: findings, workings, charts and histories."""
