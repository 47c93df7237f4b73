"""Credit decisions: a lender's policy, the reasons and options that follow, and the letter."""
