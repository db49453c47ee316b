import os
import subprocess
import sys

PROGRAM = """
import zlib, cv2, numpy as np
from tracker import optical_flow
from tracker.following.motion import Flow
picture = cv2.GaussianBlur(np.random.default_rng(0).random((90, 120), np.float32), (0, 0), 2)
flow = optical_flow(picture, cv2.resize(picture, (123, 92))[:90, :120])
print(zlib.crc32(flow), zlib.crc32(Flow(flow).fit(np.ones(picture.shape, bool), 0.5)))
"""


def test_fresh_and_cached_kernels_agree_to_the_bit(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (
        subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment) for _ in range(2)
    )
    assert any(tmp_path.rglob("*.nbc"))
    assert fresh == cached
