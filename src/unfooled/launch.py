"""`python launch.py JOB ARGS...` runs a job with this copy of the package, whatever is installed."""

import os
import sys

if __name__ == "__main__":
    # Python puts a script's own folder first, where the package's modules would hide others.
    package = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [os.path.dirname(package), *(folder for folder in sys.path if folder != package)]

    from unfooled.study.jobs import main

    sys.exit(main())
