"""Times MediaPipe's FaceMesh for `frame_rate`, which runs this file in a Python that has mediapipe==0.10.21.

For each line on stdin it goes through the frames once, and prints the seconds of CPU that took.
"""

import sys
import time

import mediapipe
import numpy as np


def main() -> None:
    frames = np.load(sys.argv[1])
    with mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=1, refine_landmarks=True) as mesh:
        for _ in sys.stdin:
            mesh.process(frames[0])  # finds the face, so that the rest are tracked
            start_s = time.process_time()
            found = [mesh.process(frame).multi_face_landmarks is not None for frame in frames]
            print(time.process_time() - start_s, flush=True)
            if not all(found):
                sys.exit("MediaPipe lost the face.")


if __name__ == "__main__":
    main()
