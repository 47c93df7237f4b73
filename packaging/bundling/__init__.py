"""What xai-desktop.spec and the installer's build are made from."""
