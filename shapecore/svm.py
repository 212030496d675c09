"""The classifier of CNN-SVM (Hoang, sections 3.3 and 4)."""

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def polynomial_svm(degree: int = 2, gamma: float = 0.001, cost: float = 1.0, standardize: bool = False) -> Pipeline:
    """An unfitted SVM with the kernel `(1 + gamma * x.y) ** degree`, voting one class against one.

    The paper does not say whether the features are scaled first; `standardize` does so.
    """
    svm = SVC(C=cost, kernel="poly", degree=degree, gamma=gamma, coef0=1, decision_function_shape="ovo")
    return make_pipeline(StandardScaler(with_mean=standardize, with_std=standardize), svm)
