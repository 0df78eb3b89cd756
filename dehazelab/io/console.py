"""What users see in a terminal. Results go to standard output, all else to standard error."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console

from dehazelab.errors import UserError

# Without markup, a file named "[red].jpg" stays text.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_UNWRAPPED = 1000


def warn(message: str) -> None:
    err.print(f"Warning: {message}", style="yellow")


def fail(message: str) -> None:
    err.print(f"Error: {message}", style="red")


def progress[T](items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate under a progress bar that disappears when it is done."""
    if not err.is_terminal:
        return items
    from rich.progress import track  # imported on use, as it would slow every command's start

    return track(items, description, total=total, console=err, transient=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    """Print a table whose cells are never cut short, in a terminal or in a pipe."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    if title:
        out.print(title, style="bold")
    table = Table(box=box.SIMPLE_HEAD)
    for name in header:
        table.add_column(Text(name), overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    wide = out if out.is_terminal else Console(width=_UNWRAPPED)
    wide.print(table, soft_wrap=False)


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """End the program with a short message on a user's mistake, a full disk or the like."""
    try:
        yield
    except BrokenPipeError:
        raise SystemExit(1) from None
    except (UserError, OSError) as error:
        fail(str(error))
        raise SystemExit(1) from None
