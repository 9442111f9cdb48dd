"""Keeps a model's replies on disk, so that a run can be repeated or resumed at no cost."""

import hashlib
import json
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from egomas_ros import sqlite
from egomas_ros.models.interfaces import Generation, Generator, Pixels
from egomas_ros.settings.models import ModelSettings

_MIGRATIONS = (
    # Two runs may make the file at once.
    """
    CREATE TABLE IF NOT EXISTS replies (
        key TEXT PRIMARY KEY, text TEXT NOT NULL,
        prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL
    );
    """,
)
FORMAT = sqlite.Format("a reply cache", 0x45474F52, _MIGRATIONS)  # "EGOR"


class CachedGenerator:
    """A `Generator` that asks each thing once. A kept reply still reports its tokens."""

    def __init__(self, model: Generator, settings: ModelSettings, path: Path) -> None:
        self.name, self._model = model.name, model
        self._identity = settings.model_dump(include={"name", "url", "thinking", "extra_body"})
        self._file = sqlite.File(path, FORMAT, called=f"the reply cache {path}")
        weakref.finalize(self, self._file.close)  # Nobody closes a generator.

    @property
    def context(self) -> int:
        """The model's context."""
        return self._model.context

    def count_tokens(self, text: str) -> int:
        """Count as the model does."""
        return self._model.count_tokens(text)

    def generate(
        self,
        prompt: str,
        *,
        system: str = "",
        images: Sequence[Pixels] = (),
        schema: Mapping[str, Any] | None = None,
        max_tokens: int = 512,
        timeout: float | None = None,
    ) -> Generation:
        """Give the kept reply, or ask and keep it. Failures are not kept."""
        pictures = [(i.shape, hashlib.sha256(i.tobytes()).hexdigest()) for i in images]
        asked = [self._identity, prompt, system, pictures, schema and dict(schema), max_tokens]
        key = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
        with self._file.using() as db:
            row = db.execute("SELECT * FROM replies WHERE key = ?", [key]).fetchone()
        if row:
            return Generation(*row[1:])
        reply = self._model.generate(
            prompt,
            system=system,
            images=images,
            schema=schema,
            max_tokens=max_tokens,
            timeout=timeout,
        )
        with self._file.transaction() as db:
            db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", [key, *astuple(reply)])
        return reply
