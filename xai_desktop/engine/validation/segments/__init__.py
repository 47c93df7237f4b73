"""Short rules for rows that stand out: found on some rows, and confirmed on the others."""
