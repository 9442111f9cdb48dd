"""What this CPU, and this build of torch, can do."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import torch


def _has(feature: str, older_test: str) -> bool:
    if listing := getattr(torch.cpu, "get_capabilities", None):
        return bool(listing().get(feature))
    return bool(getattr(torch.cpu, older_test, bool)())


def has_vnni() -> bool:
    """Tell whether 8-bit products are summed in 32 bits. Without, pairs of them overflow 16."""
    return _has("avx512_vnni", "_is_vnni_supported")


def has_amx() -> bool:
    """Tell whether 8-bit products are made sixteen rows at a time."""
    return _has("amx_int8", "_is_amx_tile_supported")


def has_bfloat16() -> bool:
    """Tell whether products in bfloat16 are faster than in float32."""
    return _has("avx512_bf16", "_is_avx512_bf16_supported")


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep this thread's torch calls to itself. `torch.set_num_threads` would touch the others."""
    # Through torch's own module, so that these are the OpenMP and MKL that it uses.
    library = ctypes.CDLL(torch._C.__file__)
    set_openmp, set_mkl = (
        getattr(library, name, lambda _: 0)
        for name in ("omp_set_num_threads", "MKL_Set_Num_Threads_Local")
    )
    openmp_before, mkl_before = torch.get_num_threads(), set_mkl(1)
    set_openmp(1)
    try:
        yield
    finally:
        set_openmp(openmp_before)
        set_mkl(mkl_before)
