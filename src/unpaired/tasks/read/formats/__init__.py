"""A transcript in the formats that archives use."""
