"""What a failing card does to a file."""

import shutil
from pathlib import Path

PAGE = 4096
KINDS = ("zeroed page", "garbled page", "zeroed sector", "bad byte", "cut short", "bad header")


def overwrite(path, at, data):
    with Path(path).open("r+b") as file:
        file.seek(at)
        file.write(data)


def damage(path, kind, draw):
    """Do one of `KINDS` to a file, anywhere."""
    size = path.stat().st_size
    page = draw.randrange(max(size // PAGE, 1)) * PAGE
    if kind == "cut short":
        with path.open("r+b") as file:
            file.truncate(draw.choice([page, draw.randrange(size)]))
    elif kind == "bad byte":
        # Not in the file's label, which would make it one of another kind or format.
        overwrite(path, draw.randrange(100, size), draw.randbytes(1))
    elif kind == "bad header":
        overwrite(path, 0, draw.choice([bytes, draw.randbytes])(draw.choice([16, 100, PAGE])))
    elif kind == "zeroed sector":
        overwrite(path, page + draw.randrange(8) * 512, bytes(512))
    else:
        overwrite(path, page, bytes(PAGE) if kind == "zeroed page" else draw.randbytes(PAGE))


def as_if_killed(folder, copy):
    """Copy open files as a kill would leave them."""
    return Path(shutil.copytree(folder, copy))


def as_the_release_left(path):
    """Take away what the first release did not keep beside a store."""
    for added in (path.with_suffix(".state"), Path(f"{path}.reserve")):
        added.unlink(missing_ok=True)


def drained(outbox):
    """Deliver all that waits."""
    sent = []
    while batch := outbox.batch(100):
        sent += batch.values()
        outbox.acknowledge(batch, {})
    return sent
