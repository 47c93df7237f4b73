"""Grad-CAM and Integrated Gradients, which read a network's slopes and hide no part."""
