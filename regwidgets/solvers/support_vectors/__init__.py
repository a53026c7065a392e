"""How `svr` is solved, in reading order.

dual        the problem in β, and the test of whether a β solves it
problem     one data set: keeps K and recent answers, and turns a β into a fit
solver      from any start to the one answer, by the four methods below
smoothing   a rough β from nothing, by Newton's method
active_set  from a rough or nearby β to an exact one
path        from a nearby β to an exact one, more quickly if few points are free
shortest    of several exact β, the shortest
"""
