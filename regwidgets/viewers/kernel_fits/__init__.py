"""What SVRTube and KernelRegression share: both fit a sum of bumps, one for each point.

model     the kernel problem, kernel ridge, and the penalties that rounding allows
defaults  a first length scale and penalty, chosen by leave-one-out error
panels    pointing at a row, and the panel of coefficients
readout   the fit as an equation
"""
