"""What makes a local model fast and small: its weights' form, its image size and its limits."""

import ctypes
import gc
import logging
import platform
import re
import sys
import warnings
from collections import deque
from typing import Any

from egomas_ros.settings.models import ModelSettings

logger = logging.getLogger(__name__)

# These layers take in a few very large values, which leave int8 no steps for the rest.
_NOT_INT8 = re.compile(r"down_proj|fc2|connector|merger|projector")
_GROW_AFTER = 100
_NOT_INT4 = ["lm_head", "visual", "vision_model", "vision_tower", "connector"]
# On a Jetson the GPU shares the system's memory, and running out of it has other names.
_NO_MEMORY = re.compile(r"out of memory|ALLOC_FAILED|NVML_SUCCESS == r|can't allocate memory")


class BatchLimit:
    """A batch size that halves when memory runs out, and grows back after a long good run."""

    def __init__(self, most: int) -> None:
        self.size = self._most = most
        self._good = 0

    def failed(self, size: int) -> None:
        """Note that a batch of this size did not fit."""
        self.size, self._good = max(size // 2, 1), 0

    def worked(self) -> None:
        """Note that a batch fitted."""
        self._good += 1
        if self._good % _GROW_AFTER == 0:
            self.size = min(self.size * 2, self._most)


def set_limits(settings: ModelSettings, device: str) -> None:
    """Apply `threads` and `gpu_memory`. torch has one of each for the whole process."""
    import torch

    if settings.threads:
        torch.set_num_threads(settings.threads)
    if settings.gpu_memory and device.startswith("cuda"):
        index = torch.device(device).index or 0
        total = torch.cuda.get_device_properties(index).total_memory
        torch.cuda.set_per_process_memory_fraction(
            min(settings.gpu_memory * 1e9 / total, 1.0), index
        )


def int4_options(device: str, dtype: Any) -> dict[str, Any]:
    """Give the loading options for 4-bit weights. The vision tower keeps its own."""
    import transformers

    make: Any = transformers.BitsAndBytesConfig
    config = make(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_compute_dtype=dtype,
        llm_int8_skip_modules=[f"{at}{name}" for name in _NOT_INT4 for at in ("", "model.")],
    )
    return {"quantization_config": config, "device_map": {"": device}}


def has_int8() -> bool:
    """Tell whether torch has FBGEMM, its kernels for small weights, which need x86 with AVX2."""
    import torch

    engine = getattr(getattr(torch.backends, "quantized", None), "engine", "")
    # Arm builds name that engine too, and then fail in its first kernel.
    return engine in ("x86", "fbgemm") and platform.machine().lower() in ("x86_64", "amd64")


def pack_for_cpu(model: Any, *, int8: bool) -> None:
    """Store the linear layers' weights in 16 bits, or most in 8, where torch has x86 kernels.

    Writing a token is mostly reading weights. With 16 bits the sums are still done in 32.
    """
    import torch

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Deprecated, but its successor needs a compiler.
        tools: Any = getattr(getattr(torch, "ao", None), "quantization", None)
        if not hasattr(tools, "quantize_dynamic") or not has_int8():
            logger.info(
                "This torch has no kernels for small weights on this CPU; using full weights."
            )
            return
        chosen = {
            name: tools.per_channel_dynamic_qconfig
            if int8 and not _NOT_INT8.search(name)
            else tools.float16_dynamic_qconfig
            for name, layer in model.named_modules()
            if type(layer) is torch.nn.Linear
        }
        tools.quantize_dynamic(model, chosen, inplace=True)


def set_image_side(processor: Any, config: Any, side: int) -> None:
    """Give a model one view of each image, and SmolVLM a smaller one with fewer tokens."""
    pictures = getattr(processor, "image_processor", None)
    if pictures is None or not hasattr(pictures, "do_image_splitting"):
        return
    pictures.do_image_splitting = False  # Tiles cost five times as much.
    if hasattr(config, "scale_factor") and hasattr(pictures, "max_image_size"):
        step, own = config.vision_config.patch_size * config.scale_factor, config.vision_config
        tokens = max(min(side or own.image_size, own.image_size) // step, 1)
        pictures.max_image_size = {"longest_edge": tokens * step}
        pictures.size = {"longest_edge": tokens * step}  # Or it first scales up, for the tiles.
        processor.image_seq_len = tokens**2


def remember_last_images(model: Any) -> None:
    """Let the vision tower rest when one image is shown again, as looking again does."""
    inner = getattr(model, "model", None)
    if inner is None or not (encode := getattr(inner, "get_image_features", None)):
        return
    last: deque[tuple[Any, Any]] = deque(maxlen=2)  # A frame is checked in two views.

    def remembering(pixel_values: Any, *more: Any, **options: Any) -> Any:
        for shown, features in last:
            if shown.shape == pixel_values.shape and shown.equal(pixel_values):
                return features
        last.append((pixel_values, encode(pixel_values, *more, **options)))
        return last[-1][1]

    inner.get_image_features = remembering


def ran_out_of_memory(error: BaseException | None) -> bool:
    """Tell whether a smaller batch might do."""
    return isinstance(error, MemoryError) or bool(_NO_MEMORY.search(str(error)))


def return_free_memory() -> None:
    """Give the system what loading left unused, which glibc would keep for the process."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def free_memory(device: str) -> None:
    """Hand back what a failed call had taken."""
    import torch

    gc.collect()
    if device.startswith("cuda"):
        torch.cuda.empty_cache()
