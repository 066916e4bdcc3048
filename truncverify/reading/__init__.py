"""From the text that users write to claims."""
