"""A brow's upper edge: a Bézier curve with the most flow of luminance gradient (Hammal 2006, 2.4.2.2 and 2.4.5.2).

Departures:
- The flow out of the brow's underside counts too. That tells a brow from a fringe or the shadow of the eye's socket.
- The curve starts at the height where that flow is greatest, and not at the darkest row, which is often the lashes.
- Its ends are held near their usual places. The zero crossings of equation 2.10 are lost where a brow fades out.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.curves import bezier, climb, strain
from analysis.classical.interface import Pair, Pixels, Trace
from analysis.classical.level_face import Gradient, Map, Places, mirrored, stage, window
from analysis.classical.tracking import nearness, steadied

_AREA = window(-1.1 - 0.8j, 1.1 + 0.1j)

# Key points of the right brow: outer end, middle, inner end.
_USUAL = np.array([-0.91 - 0.19j, -0.62 - 0.365j, -0.24 - 0.29j])
_SPREAD = np.array([0.03 + 0.04j, 0.03 + 0.025j, 0.03 + 0.04j])
_THICKNESS = np.array([0.06j, 0.11j, 0.1j])
_HEIGHT_SPREAD = 0.08
_STIFFNESS = 0.002
_UNDERSIDE = 0.6
_TRACKED = 0.005
_RAISE = np.array([1j, 1j, 1j])
_MOVES = np.array([0.15 * _RAISE, (0, 0, 0.1j), (0.1j, 0, 0), (0, 0.05j, 0), (0, 0, 0.06), (0.06, 0, 0), (0, 0, 0.05j)])


def fit_brows(face: Pixels, tracked: Pair[Places], trace: Trace) -> Pair[Places]:
    """Return five points along each brow of a level face, from its outer end. The tracked are its ends and middle."""
    grey = cv2.GaussianBlur(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 1.3)
    light = np.log(grey + 10, dtype=np.float32)  # so that light and skin tone cancel from its gradient
    right = steadied(_fit(light, tracked.right), tracked.right)
    left = steadied(mirrored(_fit(light[:, ::-1].copy(), tracked.left)), tracked.left)
    trace.show(lambda: stage("Brows: luminance and key points", light, _AREA, *right, *left))
    trace.show(lambda: stage("Brows: curves with the most flow", face, _AREA, _line(right), _line(left)))
    return Pair(_line(right, 5), _line(left, 5))


def _fit(light: Map, tracked: Places) -> Places:
    """Return the key points of the brow on the picture's left."""
    gradient = Gradient.of(light)

    def score(points: Places) -> NDArray[np.float64]:
        top, underside = gradient.mean_flow(_line(np.stack([points, points + _THICKNESS])))
        drop = (points - _USUAL).imag.mean(axis=-1)
        unusual = strain(points - 1j * drop[:, None], _USUAL, _SPREAD) + (drop / _HEIGHT_SPREAD) ** 2
        near = nearness(points[:, 1].imag, tracked[1].imag)
        return np.asarray(_UNDERSIDE * underside - top - _STIFFNESS * unusual + _TRACKED * near)

    return climb(score, _USUAL - 0.05 * _RAISE, _MOVES)


def _line(points: Places, count: int = 17) -> Places:
    return bezier(points[..., 0], points[..., 1], points[..., 2], count)
