"""`xai-desktop key`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TextIO

from xai_desktop.errors import XaiError
from xai_desktop.lending import signing
from xai_desktop.messages import tr


def add_flags(parser: ArgumentParser) -> None:
    parser.epilog = "Without a flag, it lists the keys whose packages this profile opens."
    add = parser.add_mutually_exclusive_group().add_argument
    add("--out", metavar="KEY", help="make a key in this new file, and print its fingerprint")
    add("--trust", metavar="FINGERPRINT", help="open the packages that this key has signed")
    add("--distrust", metavar="FINGERPRINT", help="stop opening them")
    parser.add_argument("--name", default="", help="whose key it is, with --out or --trust")


def run(arguments: Namespace, out: TextIO) -> int:
    if arguments.name and arguments.out is arguments.trust is None:
        raise XaiError("--name names a key: give --out or --trust too.")
    if arguments.out is not None:
        print(signing.make_key(arguments.out, arguments.name).fingerprint, file=out)
        said = tr(
            "Wrote {file}. Keep it secret: whoever has it can sign packages. Give the branches its "
            "fingerprint, by another route than the packages.",
            file=arguments.out,
        )
    elif arguments.trust is not None:
        signing.trust(arguments.trust, arguments.name)
        said = tr("This profile now opens the packages that this key has signed.")
    elif arguments.distrust is not None:
        signing.distrust(arguments.distrust)
        said = tr("This profile no longer opens the packages that this key has signed.")
    else:
        signers = signing.trusted_signers()
        out.writelines(f"{each}  {name}".rstrip() + "\n" for each, name in signers.items())
        said = "" if signers else tr("This profile trusts no key yet.")
    if said:
        print(said, file=sys.stderr)
    return 0
