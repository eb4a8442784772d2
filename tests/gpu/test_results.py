"""Results in f16, with state on the device and the fused ops, from kernels that really run."""

import pytest

from tests.e2e.harness import Host, kl_divergence, kl_limit
from tests.e2e.harness.library import NEWER_HOST, decode, job, log_probabilities
from tests.gpu.instruments import cpu_as_gpu
