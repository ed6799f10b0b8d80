"""Matplotlib figures of streams, histograms, stripes and fits, and replays. `starstream-plot` saves them."""

from starstream.plot.fits import convergence, sweeps
from starstream.plot.histograms import histograms
from starstream.plot.replays import replay
from starstream.plot.streams import animation, stream
from starstream.plot.stripes import wedge
from starstream.plot.tracks import track

__all__ = ["animation", "convergence", "histograms", "replay", "stream", "sweeps", "track", "wedge"]
