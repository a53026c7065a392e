"""What an instructor might type in a lecture. `@rw.live` and `interact` run the same functions."""

import numpy as np

LAST = 120
_rng = np.random.default_rng(0)
X = np.sort(_rng.uniform(0, 6, 200))
Y = np.sin(X) + _rng.normal(0, 0.25, 200)
GRID = np.linspace(0, 6, 200)
U, V = np.meshgrid(np.linspace(-3, 3, 60), np.linspace(-3, 3, 60))


def line(ax, i):
    ax.scatter(X, Y, color="grey")
    ax.plot(GRID, np.sin(GRID * (1 + i / LAST)), label="guess")
    ax.set(xlim=(0, 6), ylim=(-2, 2), xlabel="x", title=f"step {i}")


def band(ax, i):
    guess = np.sin(GRID * (1 + i / LAST))
    ax.scatter(X, Y, color="grey", label="data")
    ax.plot(GRID, guess, label="guess")
    ax.fill_between(GRID, guess - 0.3, guess + 0.3, alpha=0.2, label=r"$\pm\epsilon$")
    ax.set(xlabel="$x$", ylabel="$y$", title=rf"$\omega = {1 + i / LAST:.3f}$")
    ax.legend()


def contours(ax, i):
    loss = (U - 1) ** 2 + 2 * (V - 1) ** 2 + i / 30 * (np.abs(U) + np.abs(V))
    ax.figure.colorbar(ax.contourf(U, V, loss, 10), label="loss")
    ax.plot(U.flat[loss.argmin()], V.flat[loss.argmin()], "wo")
    ax.set(xlabel="$w_1$", ylabel="$w_2$", title=rf"$\lambda = {i / 30:.2f}$")


def one_panel(fig, i):
    line(fig.subplots(), i)


def two_panels(fig, i):
    left, right = fig.subplots(1, 2)
    line(left, i)
    right.hist(Y - np.sin(X * (1 + i / LAST)), 20)
    right.set_title("residuals")


ON_AX = {draw.__name__: draw for draw in (line, band, contours)}
ON_FIG = {draw.__name__: draw for draw in (one_panel, two_panels)}
