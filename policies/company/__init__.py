"""What the handbooks and roles of the company servers have alike."""
