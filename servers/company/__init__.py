"""What the tools of the company servers have alike."""
