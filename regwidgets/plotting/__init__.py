"""The marks, scales and labels that the viewers share. Each is written here once.

scatter        a table's rows as points, with a fit through them, and editing by hand
coefficients   a bar or a marker for each coefficient
error_curves   errors against a slider, with a cursor and flags at chosen values
loss_curve     the loss of one residual
contours       the ellipses of a quadratic loss
matrices       a matrix as a picture, with a colour bar and numbers; the axis of its spectrum
labels         names beside lines, kept apart; titles that change
equations      a fit written as a formula
scales         limits, round numbers, and axes for dates and for signed logarithms
lam_axis       an axis and a slider for λ that reach 0
shapes         many strokes or bars as one artist
palette        each method's colour

A class here adds its artists to the stage when it is made, in a viewer's `_draw`, and moves them
in its `show` method, which the update calls.
"""
