"""τ²-bench's data and recorded results, which lie beside the checkout and are no part of it."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("WORKFLOOR_TEST_TAU2") or Path(__file__).parents[3] / "shared" / "tau2")

needs_tau2 = pytest.mark.skipif(not SHARED.is_dir(), reason="τ²-bench's data is not in ../shared/tau2")
