"""Giving memory back to the system. Allocators keep what a scan or a table has freed, unless they are asked."""

import ctypes
import gc
import sys
from contextlib import suppress

M_ARENA_MAX = -8  # from malloc.h


def release() -> None:
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)


def share_heaps() -> None:
    """By default glibc gives each thread a heap, and `release` cannot return the free end of any but the first."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
