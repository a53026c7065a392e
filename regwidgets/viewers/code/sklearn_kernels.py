"""Our kernels in scikit-learn's terms."""

from regwidgets.kernels import RBF, Kernel, Laplacian, Linear, Periodic, Polynomial, Scaled, Sum
from regwidgets.viewers.code.source import literal


def sklearn_kernel(kernel: Kernel, columns: int) -> tuple[str, tuple[str, ...]]:
    """The arguments that give `kernel` to SVR, KernelRidge or KernelPCA, and their imports."""
    match kernel:
        case Linear():
            return 'kernel="linear"', ()
        case Polynomial(degree, c):
            return f'kernel="poly", degree={degree}, gamma=1, coef0={c!r}', ()
        case RBF(length_scale):
            return f'kernel="rbf", gamma=1 / (2 * {length_scale!r}**2)', ()
    imports = ("from sklearn.gaussian_process import kernels",)
    return f"kernel={_as_object(kernel, columns)}", imports


def _as_object(kernel: Kernel, columns: int) -> str:
    """Only the kernel objects of Gaussian processes add and multiply; any estimator takes them."""
    if kernel.parts:
        sign = " + " if isinstance(kernel, Sum) else " * "
        return f"({sign.join(_as_object(part, columns) for part in kernel.parts)})"
    match kernel:
        case Scaled(inner, weight):
            return f"{weight!r} * {_as_object(inner, columns)}"
        case Linear():
            return "kernels.DotProduct(0)"
        case Polynomial(degree, c):
            return f"kernels.DotProduct({c!r}**0.5) ** {degree}"
        case RBF(length_scale):
            return f"kernels.RBF({length_scale!r})"
        case Laplacian(length_scale):
            return f'kernels.PairwiseKernel(1 / {length_scale!r}, metric="laplacian")'
        case Periodic(period, length_scale) if columns == 1:
            return f"kernels.ExpSineSquared({length_scale!r}, {period!r})"
    pair = f"{literal(kernel, 'kernel')}([x], [z]).item()"
    return f"kernels.PairwiseKernel(metric=lambda x, z, gamma: {pair})"
