"""PCA and k-means: groups of similar items, found without the prior."""

import math
import warnings

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from unpaired.core.arrays import Floats, Ints
from unpaired.core.items import Items, channels_last, image_shape
from unpaired.core.scaling import centre_and_spread, sample_of

DIMENSIONS = 40  # later components are mostly noise, which blurs distances
FIT_ITEMS = 20_000  # about a hundred for each centre
SIDE = 32  # larger images are thinned to about this many pixels a side
BLUR = 0.8  # pixels at that size, and less in a tiny image, whose strokes it would merge
KMEANS_STEPS = 30  # trades time against settled centres, which are only a start
FEW_DIMENSIONS = 8  # with no more than these, direction alone loses too much


def embed(items: Items, indices: Ints, rng: np.random.Generator) -> Floats:
    """The principal components of these items; of images, after a slight blur."""
    sample = sample_of(items, indices, rng)
    centre, spread = centre_and_spread(sample)

    def flatten(batch: Floats) -> Floats:
        return _blurred((batch - centre) / spread).reshape(len(batch), -1)

    flat = flatten(sample)
    pca = PCA(min(DIMENSIONS, *flat.shape), svd_solver="randomized", random_state=_seed(rng))
    with np.errstate(invalid="ignore"):  # identical items have no variance to explain
        pca.fit(flat)
    return np.concatenate([pca.transform(flatten(c)) for c in items.chunks(indices, most=2048)])


def views(points: Floats) -> list[Floats]:
    """Ways to measure distance between the embedded items. None of them is best for all data."""
    half_white = points / np.sqrt(points.std(axis=0) + 1e-6)
    if points.shape[1] <= FEW_DIMENSIONS:
        return [points, half_white, points, half_white]
    leading = points[:, : max(FEW_DIMENSIONS, points.shape[1] // 3)]
    return [normalize(half_white), normalize(points), normalize(half_white), leading]


def cluster(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """The k-means cluster of each point."""
    kmeans = KMeans(count, n_init=1, max_iter=KMEANS_STEPS, random_state=_seed(rng))
    # Threads would add up the centres in a different order each time.
    with threadpool_limits(1, user_api="openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct items than clusters
        kmeans.fit(points[rng.permutation(len(points))[:FIT_ITEMS]])
        return np.asarray(kmeans.predict(points), np.int64)


def _blurred(batch: Floats) -> Floats:
    """Images blurred, so that strokes a pixel apart look alike. Vectors stay as they are."""
    image = image_shape(batch.shape[1:])
    if image is None:
        return batch
    if channels_last(batch.shape[1:]):
        batch = np.moveaxis(batch, -1, 1)
    side = math.sqrt(image[1] * image[2])
    step = max(1, round(side / SIDE))
    blurred: Floats = gaussian_filter(batch, step * min(BLUR, side / 16), axes=(-2, -1))
    return blurred[..., ::step, ::step]


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 31))
