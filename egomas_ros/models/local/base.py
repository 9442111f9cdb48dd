"""What every model that runs in this process shares: its device, loading, turns and errors."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from egomas_ros.errors import one_line
from egomas_ros.models.interfaces import ModelError
from egomas_ros.models.local import fitness
from egomas_ros.models.local.tuning import (
    has_int8,
    int4_options,
    pack_for_cpu,
    return_free_memory,
    set_limits,
)
from egomas_ros.settings.models import ModelSettings

logger = logging.getLogger(__name__)

# An idle thread of torch's would spin, on a core that another model or the robot needs. This is
# read as torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

_RETRY_LOADING_AFTER = 60.0  # Seconds. Each try may wait for a network that is not there.
# transformers' lazy imports and its default dtype are shared by all threads.
_loading = threading.RLock()


class LimitClock:
    """The clock of default time limits. It stands still while any model is waited for to load."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self.waiting = 0  # Threads inside `stopped`.
        self._since = self._before = 0.0

    def seconds_stopped(self) -> float:
        """Give how long it has stood still in all."""
        with self._guard:
            return self._before + (time.monotonic() - self._since if self.waiting else 0)

    def now(self) -> float:
        """Give steady seconds, as `time.monotonic` does."""
        return time.monotonic() - self.seconds_stopped()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Stand still for the length of a block."""
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        with self._guard:
            now = time.monotonic()
            if self.waiting:
                self._before += now - self._since
            self._since, self.waiting = now, self.waiting + change


limit_clock = LimitClock()
_at_work: set[int] = set()  # The threads that are inside a model.


def is_any_busy() -> bool:
    """Tell whether a model of this process is loading or running."""
    return bool(limit_clock.waiting or _at_work)


def choose_device(wanted: str = "auto") -> tuple[str, Any]:
    """Give the device and its dtype: half precision on CUDA, full elsewhere."""
    import torch

    if wanted == "auto":
        wanted = "cuda" if torch.cuda.is_available() else "cpu"
    if not wanted.startswith("cuda"):
        return wanted, torch.float32
    if lack := fitness.lack_of_cuda():
        raise ModelError(f"device is {wanted}, but {lack}")
    has_bfloat = torch.cuda.get_device_capability(wanted)[0] >= 8
    return wanted, torch.bfloat16 if has_bfloat else torch.float16


def from_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """Load from a folder or the cache. Only what is missing there is asked of the network."""
    folder = Path(name).expanduser()
    if name.startswith(("/", ".", "~")) and not folder.is_dir():
        raise ModelError(f"there is no model folder {name}")
    source = str(folder) if folder.is_dir() else name
    options["trust_remote_code"] = False
    try:
        return loader.from_pretrained(source, local_files_only=True, **options)
    except (OSError, ValueError, TypeError, AttributeError):  # Each is seen on a partial cache.
        if folder.is_dir():
            raise
    from egomas_ros.models import hub

    hub.check_answers(name)
    logger.info("Downloading %s.", name)
    return loader.from_pretrained(source, **options)


def _quieten() -> None:
    # Without this, transformers asks a web service to convert a repository of pickles.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "true")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars
    from transformers.utils import logging as chatter

    chatter.set_verbosity(chatter.log_levels.get(os.environ["TRANSFORMERS_VERBOSITY"], 40))
    hidden = are_progress_bars_disabled()
    chatter.disable_progress_bar()  # type: ignore[no-untyped-call]
    if not hidden and os.isatty(2):
        enable_progress_bars()  # A download is worth a bar; reading the cache is not.


class LocalModel:
    """Loads at the first call, and serves one call at a time.

    A subclass sets itself up in `load`, and does its work inside `with self.running():`.
    """

    def __init__(self, settings: ModelSettings) -> None:
        self.settings, self.name = settings, settings.name
        self.device = "cpu"
        self._turn, self._own_loading = threading.Lock(), threading.RLock()
        self._loaded = False
        self._failure, self._retry_at = "", 0.0

    def check_machine(self) -> None:
        """Raise `UnfitModelError` if it can never load here. Nothing is fetched or loaded."""
        fitness.require(self.settings)

    def fetch(self) -> None:
        """Do what is slow before `load`. Other models can load meanwhile."""

    def load(self) -> None:
        """Load the tokenizer with `from_pretrained` and the weights with `load_weights`."""
        raise NotImplementedError

    def finish(self) -> None:
        """Do what is slow after `load`, without transformers. Other models can load meanwhile."""

    def time_allowed(self, timeout: float | None) -> float:
        """Give the seconds for one call: the caller's or the setting's, whichever is less."""
        return self.settings.timeout if timeout is None else min(timeout, self.settings.timeout)

    def load_weights(self, loader: Any, **options: Any) -> Any:
        """Load safetensors with a transformers class, onto the chosen device.

        transformers gives it torch's fused attention wherever the model supports that.
        """
        self.device, dtype = choose_device(self.settings.device)
        set_limits(self.settings, self.device)
        options |= {"use_safetensors": True, "dtype": dtype}
        if self.settings.weights == "int4" and self.device.startswith("cuda"):
            options |= int4_options(self.device, dtype)
            return from_pretrained(loader, self.name, **options).eval()
        if self.settings.weights == "int4":
            logger.warning("%s takes 32 bits, since `weights: int4` needs CUDA.", self.name)
        if self.settings.weights == "auto" and self.device == "cpu" and has_int8():
            from egomas_ros.models.local.kernels.towers import speed_up

            # As they are stored, so that there is never a float32 copy of them all.
            model = from_pretrained(loader, self.name, **options | {"dtype": "auto"}).eval()
            speed_up(model)
            return model
        model = from_pretrained(loader, self.name, **options).to(self.device).eval()
        if self.settings.weights in ("half", "int8") and self.device == "cpu":
            pack_for_cpu(model, int8=self.settings.weights == "int8")
        return model

    def ensure_loaded(self) -> None:
        """Load now if that has not happened, or raise `ModelError`."""
        if self._loaded:
            return
        with limit_clock.stopped(), self._own_loading:
            if self._loaded:
                return
            if time.monotonic() < self._retry_at:
                raise ModelError(self._failure)
            self.check_machine()
            try:
                self.fetch()
                with _loading:
                    _quieten()
                    self.load()
                self.finish()
            except Exception as error:  # The libraries raise many kinds for a bad or absent model.
                self._failure = (
                    f"the model {self.name} could not be loaded: {one_line(error)[:300]}"
                )
                self._retry_at = time.monotonic() + _RETRY_LOADING_AFTER
                raise ModelError(self._failure) from error
            return_free_memory()
            self._loaded = True

    @contextmanager
    def running(self, timeout: float | None = None) -> Iterator[None]:
        """Load, wait up to `timeout` for a turn, and report what goes wrong as a `ModelError`."""
        self.ensure_loaded()
        import torch

        if not self._turn.acquire(timeout=-1 if timeout is None else max(timeout, 0)):
            raise ModelError(f"the model {self.name} was busy until the time ran out")
        _at_work.add(threading.get_ident())
        try:
            with torch.inference_mode():
                yield
        except TimeoutError as error:
            raise ModelError(f"the model {self.name} did not finish in time") from error
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            raise ModelError(f"the model {self.name} failed: {one_line(error)[:300]}") from error
        finally:
            _at_work.discard(threading.get_ident())
            self._turn.release()
