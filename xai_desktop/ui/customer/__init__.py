"""The pages of the Customer tab."""
