"""Setting two rows, two models or two data sets side by side."""
