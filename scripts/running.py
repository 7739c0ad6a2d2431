import sys
from collections.abc import Callable

from joint import JointError


def run(main: Callable[[], None]) -> None:
    """Run a script. A problem that the user can mend ends it with a message, and no traceback."""
    try:
        main()
    except JointError as error:
        sys.exit(str(error))
