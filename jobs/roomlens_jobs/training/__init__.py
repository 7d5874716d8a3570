"""Around the training loop: its data, its workers, and the judging of what it makes."""
