import os
import shutil
import subprocess
import sys
from pathlib import Path

import tracker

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


def test_a_cached_kernel_is_renewed_when_a_part_in_another_file_changes(tmp_path):
    junk = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(Path(tracker.__file__).parent, tmp_path / "tracker", ignore=junk)
    program = """
import numpy as np
from tracker.following.colors import colors_of
print(colors_of(np.full((1, 1, 4), 200, np.uint8), 1.0)[0, 0, 0])
"""

    def luma():
        return int(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path))

    assert luma() == 200
    part = copy / "elementary.py"
    part.write_bytes(part.read_bytes().replace(b"return raised if", b"return raised / f32(2) if"))
    assert luma() == 100
