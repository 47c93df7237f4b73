"""The widgets and charts of the classroom lessons."""
