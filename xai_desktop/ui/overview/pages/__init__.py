"""One module a page. Each reads what the analyses have found so far, and shows it."""
