"""Random numbers that are a function of their purpose, so that no action shifts the draws of anything else."""

import hashlib
import struct

_EIGHT = struct.Struct("<8I").unpack


def draws(seed: int, purpose: str, when: object, entity: object = "") -> list[float]:
    """Eight independent numbers from 0 up to 1."""
    digest = hashlib.blake2s(f"{seed}/{purpose}/{when}/{entity}".encode()).digest()
    return [number / 2**32 for number in _EIGHT(digest)]


def between(draw: float, lowest: int, highest: int) -> int:
    return lowest + int(draw * (highest - lowest + 1))
