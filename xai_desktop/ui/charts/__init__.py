"""Charts. Each is a `Chart` that serves the screen, the clipboard, PNG, SVG and PDF."""
