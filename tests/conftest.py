import signal
import sys
from pathlib import Path

from hypothesis import settings

import pcteach

# publish/ is not packaged. Add the clone to sys.path only if that hides no installed pcteach.
CLONE = Path(__file__).resolve().parent.parent
if Path(pcteach.__file__).resolve().parent.parent == CLONE:
    sys.path.append(str(CLONE))
else:
    collect_ignore = ["publish", "course/test_browser.py"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A job that a shell starts in the background ignores SIGINT, which several tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)
