"""The analyses of Validate and Compare, and of the report that is made of them."""
