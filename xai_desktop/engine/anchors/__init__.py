"""Anchors: if-then rules that keep a prediction, with a certificate."""
