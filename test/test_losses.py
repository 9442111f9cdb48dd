"""What a robot says it has lost."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from egomas_ros.errors import InputError
from egomas_ros.losses import Loss, read_losses, write_losses
from egomas_ros.times import LATEST

STAMPS = st.integers(0, LATEST)
ANY = st.recursive(st.none() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=9)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(STAMPS, STAMPS, st.text(max_size=50)), max_size=5))
def test_what_is_written_is_read(spans):
    losses = [Loss(min(a, b), max(a, b), reason) for a, b, reason in spans]
    assert read_losses(write_losses(losses)) == losses


@settings(derandomize=True, deadline=None)
@given(st.text() | ANY.map(json.dumps) | st.lists(st.tuples(ANY, ANY, ANY)).map(json.dumps))
def test_anything_else_is_refused_or_can_be_stored(text):
    with suppress(InputError):
        assert all(0 <= one.start <= one.end <= LATEST for one in read_losses(text))
