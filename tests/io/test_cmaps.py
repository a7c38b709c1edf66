import io

import numpy as np
from pdfminer.cmapdb import CMapParser, FileUnicodeMap

from unpaired.io.cmaps import write_cmap


def test_a_map_is_read_by_pdfminer_as_it_was_written():
    rng = np.random.default_rng(0)
    codes = rng.integers(1 << 16, size=250).tolist()
    texts = {code: str(rng.choice(["a", "ffi", "𝑥", "�"])) for code in codes}
    CMapParser(found := FileUnicodeMap(), io.BytesIO(write_cmap(texts, 2))).run()
    assert found.cid2unichr == texts
