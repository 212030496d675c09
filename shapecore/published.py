"""Other people's figures, each with its source. Accuracies and mAP are in percent."""

from typing import NamedTuple

YIN, HOANG = "Yin et al. 2020", "Hoang et al. 2020"
PRINCETON = "ModelNet leaderboard, 2019"
MVCNN = "Su et al. 2015, second-hand"


class Published(NamedTuple):
    method: str
    dataset: str
    accuracy: float
    map: float | None
    source: str


PUBLISHED = [
    Published("3V-DepthPano", "modelnet10", 89.83, None, YIN),
    Published("CNN-SVM", "modelnet10", 91.08, None, HOANG),
    Published("DeepPano", "modelnet10", 88.66, None, HOANG),
    Published("DeepPano", "modelnet10", 85.45, 84.18, PRINCETON),
    Published("PanoView", "modelnet10", 89.80, None, f"worked out from {HOANG}"),
    Published("3D ShapeNets", "modelnet10", 83.54, 68.3, f"{HOANG}; mAP: {PRINCETON}"),
    Published("PointNet (Garcia-Garcia)", "modelnet10", 77.60, None, HOANG),
    Published("GIFT", "modelnet10", 92.35, 91.12, PRINCETON),
    Published("PANORAMA-ENN", "modelnet10", 96.85, 93.28, PRINCETON),
    Published("3V-DepthPano", "modelnet40", 88.95, None, YIN),
    Published("CNN-SVM", "modelnet40", 85.82, None, HOANG),
    Published("DeepPano", "modelnet40", 82.54, None, HOANG),
    Published("DeepPano", "modelnet40", 77.63, 76.81, PRINCETON),
    Published("PanoView", "modelnet40", 82.47, None, f"worked out from {HOANG}"),
    Published("3D ShapeNets", "modelnet40", 77.32, 49.2, f"{HOANG}; mAP: {PRINCETON}"),
    Published("SPH", "modelnet40", 68.2, 33.3, MVCNN),
    Published("LFD", "modelnet40", 75.5, 40.9, MVCNN),
    Published("MVCNN, 12 views", "modelnet40", 89.9, 70.1, MVCNN),
    Published("MVCNN, 80 views", "modelnet40", 90.1, 70.4, MVCNN),
    Published("PointNet (Qi), 1,024 points", "modelnet40", 89.2, None, PRINCETON),
    Published("PANORAMA-ENN", "modelnet40", 95.56, 86.34, PRINCETON),
]

# The published method that each of our experiments stands for.
METHOD_OF = {
    "cnn-svm": "CNN-SVM",
    "depthpano-alexnet": "3V-DepthPano",
    "depthpano-alexnet-scratch": "3V-DepthPano",
    "depthpano-resnet18": "3V-DepthPano",
    "deeppano": "DeepPano",
}

# Hoang's Table 2: the shapes in each class of ModelNet40.
MODELNET40_SIZES = {
    "airplane": 726, "bathtub": 156, "bed": 615, "bench": 193, "bookshelf": 672, "bottle": 435, "bowl": 84,
    "car": 297, "chair": 989, "cone": 187, "cup": 99, "curtain": 158, "desk": 286, "door": 129, "dresser": 286,
    "flower_pot": 169, "glass_box": 271, "guitar": 255, "keyboard": 165, "lamp": 144, "laptop": 169,
    "mantel": 384, "monitor": 565, "night_stand": 286, "person": 108, "piano": 331, "plant": 340, "radio": 124,
    "range_hood": 215, "sink": 148, "sofa": 780, "stairs": 144, "stool": 110, "table": 492, "tent": 183,
    "toilet": 444, "tv_stand": 367, "vase": 575, "wardrobe": 107, "xbox": 123,
}  # fmt: skip
