"""An instance's parts, and how to vary them."""
