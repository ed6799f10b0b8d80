"""`starstream-plot`: from files to a picture."""

import argparse
import io
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from starstream import _core, plot
from starstream._common import FileGuard
from starstream._program import finite, new_parser, run_program, stripe_flags
from starstream.bodies import Bodies
from starstream.body_files import read_bodies
from starstream.catalogue import read_table
from starstream.errors import Error, InputError
from starstream.histogram import read_histogram
from starstream.plot.fits import journal_file, sweep_files
from starstream.plot.replays import DEFAULT_BODIES, DEFAULT_FRAMES
from starstream.separation import Stripe
from starstream.workunit import Workunit

_STILLS = (".png", ".pdf", ".svg")
_MOVIE_WRITERS = {".gif": "pillow", ".mp4": "ffmpeg"}


def _positive(word: str) -> float:
    if finite(word) <= 0:
        raise argparse.ArgumentTypeError(f"{word} is not positive")
    return float(word)


def _parser() -> argparse.ArgumentParser:
    top = new_parser("starstream-plot", "Draws streams, histograms, stripes and fits, and saves replays.")
    commands = top.add_subparsers(dest="kind", required=True)

    def command(name: str, purpose: str, suffixes: Sequence[str] = _STILLS) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=purpose, description=purpose)
        default = Path(name + suffixes[0])
        about = f"{', '.join(suffixes)} ({default})"
        parser.add_argument("-o", "--output", type=Path, default=default, metavar="FILE", help=about)
        if name != "replay":
            parser.add_argument("--dpi", type=_positive, default=100, metavar="N", help="dots per inch (100)")
        parser.set_defaults(suffixes=suffixes)
        return parser

    still = command("stream", "bodies on the sky and in the Galaxy")
    still.add_argument("bodies", help="a body file or snapshot")
    movie = command("animation", "the same for each of many snapshots", list(_MOVIE_WRITERS))
    movie.add_argument(
        "snapshots", nargs="+", help="shown by their times, or else by the numbers in their names"
    )
    movie.add_argument("--fps", type=_positive, default=10, metavar="N", help="frames a second (10)")
    for add in (still.add_argument, movie.add_argument):
        add("--reach", type=_positive, metavar="KPC", help="the Galaxy's half-width (enough for most stars)")
        add("--stars-only", action="store_true", help="leave out the dark matter")
        add(
            "--sun-distance",
            type=_positive,
            metavar="KPC",
            help="the workunit's sunGCDist, for a file that does not hold it",
        )

    add = command(
        "replay", "runs a workunit, and saves its view as one page to share", [".html"]
    ).add_argument
    add("workunit", help="the Lua script")
    add("arguments", nargs="*", help="the script's")
    add("--data", metavar="FILE", help="the data's histogram file")
    add("--seed", type=int, default=1, metavar="N", help="the script's argSeed (1)")
    add("--draw", type=int, default=0, metavar="N", help="any but 0 gives the script other random numbers")
    add("--bodies", type=int, default=DEFAULT_BODIES, metavar="N", help="the most to show (%(default)s)")
    add("--frames", type=int, default=DEFAULT_FRAMES, metavar="N", help="the most to keep (%(default)s)")
    add("--backend", choices=("auto", "cpu", "cuda", "opencl"), default="auto", help="(auto)")

    add = command("track", "a model's stars and the data, in the stream's frame").add_argument
    add("bodies", help="a body file or snapshot")
    add("--data", metavar="FILE", help="the data's histogram file")
    add("--catalogue", metavar="FILE", help="a table of observed stars, in any format that astropy reads")
    add("--velocity-unit", metavar="UNIT", help="such as km/s, for a catalogue that does not state it")
    add("--proper-motions", choices=("stream", "icrs"), default="stream", help="their axes (stream)")

    add = command("histogram", "a model's histogram over the data, with residuals").add_argument
    add("data", help="the data's histogram file")
    add("model", help="the model's")
    stripe_flags(command("wedge", "a stripe's stars, coloured by membership"))
    command("convergence", "a fit's progress").add_argument("fit", help="its folder or journal")
    command("sweep", "the likelihood along parameters").add_argument(
        "sweeps", nargs="+", help="files or folders"
    )
    return top


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    options = _parser().parse_args(words)
    return run_program("starstream-plot", lambda: _save(options))


def _save(options: argparse.Namespace) -> None:
    suffix = options.output.suffix.lower()
    if suffix not in options.suffixes:
        raise InputError(f"{options.output} must end in one of {', '.join(options.suffixes)}")
    if options.kind == "replay":
        run = Workunit(
            options.workunit, options.arguments, seed=options.seed, draw=options.draw, data=options.data
        )
        plot.replay(
            run, options.output, bodies=options.bodies, frames=options.frames, backend=options.backend
        )
        return
    if options.dpi > 2400:
        raise InputError("--dpi is 2400 at most")
    files = FileGuard()
    for path in _inputs(options):
        files.protect(path, "an input")
    files.add_output(options.output, "--output")
    if options.kind == "animation":
        content = _movie(options, suffix)
    else:
        picture = io.BytesIO()
        _figure(options).savefig(picture, format=suffix[1:], dpi=options.dpi)
        content = picture.getvalue()
    _core.write_file(options.output, content)


def _inputs(options: argparse.Namespace) -> Sequence[str | Path]:
    match options.kind:
        case "stream":
            return [options.bodies]
        case "animation":
            return list(options.snapshots)
        case "track":
            return [path for path in (options.bodies, options.data, options.catalogue) if path]
        case "histogram":
            return [options.data, options.model]
        case "wedge":
            return [options.astronomy_parameter_file, options.star_points_file]
        case "convergence":
            return [journal_file(options.fit)]
    return sweep_files(options.sweeps)


def _bodies(path: str, options: argparse.Namespace) -> Bodies:
    bodies = read_bodies(path, sun_distance=options.sun_distance)
    return bodies.stars if options.stars_only else bodies


def _figure(options: argparse.Namespace) -> Figure:
    match options.kind:
        case "stream":
            return plot.stream(
                _bodies(options.bodies, options), reach=options.reach, sun_distance=options.sun_distance
            )
        case "track":
            data = read_histogram(options.data) if options.data else None
            stars = read_table(options.catalogue, options.velocity_unit) if options.catalogue else None
            return plot.track(read_bodies(options.bodies), data, stars, proper_motions=options.proper_motions)
        case "histogram":
            return plot.histograms(read_histogram(options.data), read_histogram(options.model, model=True))
        case "wedge":
            files = (options.astronomy_parameter_file, options.star_points_file)
            return plot.wedge(Stripe(*files, modfit=options.modfit, newbg=options.newbg, backend="cpu"))
        case "convergence":
            return plot.convergence(options.fit)
    return plot.sweeps(options.sweeps)


def in_run_order(paths: Sequence[str]) -> list[str]:
    """By the numbers in the names: `initial.out`, 99, 199, 1099, where a shell would put 1099 first."""
    return sorted(paths, key=lambda path: [int(digits) for digits in re.findall(r"\d+", Path(path).name)])


def _movie(options: argparse.Namespace, suffix: str) -> bytes:
    if suffix == ".mp4" and not shutil.which("ffmpeg"):
        raise Error("an MP4 file needs the program ffmpeg; a GIF does not")
    snapshots = [_bodies(path, options) for path in in_run_order(options.snapshots)]
    if all(snapshot.time is not None for snapshot in snapshots):
        snapshots.sort(key=lambda snapshot: snapshot.time or 0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "movie" + suffix)
        movie = plot.animation(
            snapshots, reach=options.reach, fps=options.fps, sun_distance=options.sun_distance
        )
        movie.save(path, writer=_MOVIE_WRITERS[suffix], dpi=options.dpi)
        return path.read_bytes()
