"""Labelled faces and voices for fitting and evaluating: imported, recorded with the camera, or cut from sessions."""
