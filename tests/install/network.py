"""Watches a command's system calls, and so sees native code, threads and child processes too."""

import re

# Every connection is also refused, so that a faulty app reaches nobody from a test.
_CALLS = "connect,sendto,sendmsg,sendmmsg"
# A name look-up may go through a local service's socket.
_NETWORK = re.compile(r"AF_INET|AF_PACKET|/resolve/")


def watched(command, log):
    follow = ["--follow-forks", "--seccomp-bpf", "-qq", "--signal=none", f"--output={log}"]
    refuse = f"--inject={_CALLS}:error=ENETUNREACH"
    return ["strace", *follow, f"--trace=socket,{_CALLS}", refuse, *command]


def network_calls(log):
    return list(filter(_NETWORK.search, log.read_text("utf-8").splitlines()))
