"""Start XAI Desktop from a checkout; the same as the `xai-desktop` command."""

import sys

from xai_desktop.cli import main

if __name__ == "__main__":
    sys.exit(main())
