"""Matplotlib figures of streams, histograms, stripes and fits. `starstream-plot` saves them."""

from starstream.plot.fits import convergence, sweeps
from starstream.plot.histograms import histograms
from starstream.plot.streams import animation, stream
from starstream.plot.stripes import wedge

__all__ = ["animation", "convergence", "histograms", "stream", "sweeps", "wedge"]
