"""`python launch.py JOB ARGS...` runs a job with this copy of the package, whatever is installed."""

import os
import sys


def hand_over(addresses: str) -> int | str:
    """Have one of the processes of `study/warm.py` run this job, and give its exit status."""
    import json
    import socket

    by_rule = json.loads(addresses)
    try:
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(by_rule.get(sys.argv[1], by_rule[""]))
            socket.send_fds(server, [b"."], [0, 1, 2])
            server.sendall(json.dumps([sys.argv, dict(os.environ), os.getcwd()]).encode() + b"\n")
            return int(server.recv(8))
    except (OSError, ValueError):
        return (
            "The process that starts jobs was killed, perhaps for lack of memory. Run the same command again."
        )


if __name__ == "__main__":
    # Python puts a script's own folder first, where the package's modules would hide others.
    package = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [os.path.dirname(package), *(folder for folder in sys.path if folder != package)]

    addresses = os.environ.pop("UNFOOLED_WARM", None)
    if sys.argv[1] == "warm":
        from unfooled.study.warm import serve

        serve(list(map(int, sys.argv[2:])))
    elif addresses and os.environ.get("OMP_NUM_THREADS") == "1":  # its libraries are held to one thread
        sys.exit(hand_over(addresses))

    from unfooled.study.jobs import main

    sys.exit(main())
