"""The dark channel prior as it is usually written with OpenCV: what ours is measured against."""

import math

import cv2
import numpy as np


def dehaze_with_opencv(rgb: np.ndarray) -> np.ndarray:
    image = rgb.astype(np.float32) / 255
    window = np.ones((15, 15), np.uint8)

    def dark_channel(colours: np.ndarray) -> np.ndarray:
        red, green, blue = cv2.split(colours)
        return cv2.erode(cv2.min(cv2.min(red, green), blue), window)

    def box(plane: np.ndarray) -> np.ndarray:
        return cv2.blur(plane, (121, 121))

    count = math.ceil(image[..., 0].size / 1000)
    haziest = image.reshape(-1, 3)[np.argpartition(dark_channel(image).ravel(), -count)[-count:]]
    airlight = np.maximum(haziest[haziest.sum(1).argmax()], 1 / 255)
    coarse = 1 - 0.95 * dark_channel(image / airlight)

    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    mean_grey, mean_coarse = box(grey), box(coarse)
    slope = (box(grey * coarse) - mean_grey * mean_coarse) / (box(grey**2) - mean_grey**2 + 1e-3)
    transmission = box(slope) * grey + box(mean_coarse - slope * mean_grey)

    clear = (image - airlight) / transmission.clip(0.1, 1)[..., None] + airlight
    return np.rint(255 * clear.clip(0, 1)).astype(np.uint8)
